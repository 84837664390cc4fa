"""The result of a simulation."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from .. import limits
from ..core.moments import Array
from ..errors import InputError, Note
from ..summary import Summary, with_errors
from ..text import counted
from .frames import Frames
from .replication import Outcome

HEADLINES = ["bias", "emp_se", "coverage", "power", "wrong_sign", "exaggeration"]


class Study:
    """What `simulate` returns. Each table starts with `scenario`, its position, and the scenario's labels.

    Attributes:
        scenarios: The designs that were simulated.
        reps: Data sets for each of them.
        seed: The seed that reproduces the study.
        notes: Why some values are NaN, and what else to know about the study.
    """

    def __init__(
        self,
        frames: Frames,
        reps: int,
        seed: int,
        sums: Sequence[Array],
        outcomes: Sequence[Outcome],
        notes: Sequence[Note],
    ) -> None:
        self.scenarios = list(frames.designs)
        self.reps = reps
        self.seed = seed
        self.notes = list(notes)
        self._frames = frames
        self._sums = sums
        self._outcomes = outcomes

    @cached_property
    def draws(self) -> pd.DataFrame:
        """One row a scenario, `rep` and `term`, with the estimate, its error `rd`, and the indicators."""
        return self._frames.draws(self._kept())

    @cached_property
    def models(self) -> pd.DataFrame:
        """One row a data set, with `r2`, `proper` (every `|t|` reaches 1.96) and `max_rd`."""
        return self._frames.models(self._kept())

    @cached_property
    def performance(self) -> pd.DataFrame:
        """One row a scenario and `term`. Each measure has its Monte Carlo standard error in `…_mcse`.

        `bias`, `emp_se` and `rmse` describe the estimates; `coverage` the 95% interval; `power` the t test
        at 5%. `wrong_sign` counts all estimates. `type_s` (the share with the wrong sign) and `exaggeration`
        (mean size over the true size) count the significant ones only.
        """
        return self._frames.performance(self._sums)

    def summary(self, most_rows: int | None = 30) -> Summary:
        """The main performance measures, each as `value ± Monte Carlo error`."""
        table = self.performance
        shown = with_errors(
            table[["term", "true", *(name + end for name in HEADLINES for end in ["", "_mcse"])]]
        )
        sections = {
            f"Scenario {number}: {self.scenarios[number]}": rows.set_index("term")
            for number, rows in shown.groupby(table.scenario)
            if most_rows is None or rows.index[0] < most_rows
        }
        lines = [
            f"{counted(len(self.scenarios), 'scenario')}, {counted(self.reps, 'data set')} each, "
            f"seed {self.seed}. ± is the Monte Carlo standard error."
        ]
        if len(sections) < len(self.scenarios):
            lines.append(f"The first {len(sections)} are shown; .performance holds them all.")
        return Summary(lines, sections)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def _kept(self) -> Sequence[Outcome]:
        if not self._outcomes:
            raise InputError(
                f"This study kept only its performance. Up to {limits.KEPT_DRAWS:,} draws (data sets × "
                "terms) stay in memory; output= writes any number to Parquet files."
            )
        return self._outcomes
