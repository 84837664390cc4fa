"""The result of a simulation."""

from collections.abc import Sequence
from functools import cached_property

import pandas as pd

from .. import limits
from ..errors import InputError
from ..summary import Summarised, Summary, with_errors
from ..text import counted
from .replication import Outcome
from .results import Results

HEADLINES = ["bias", "emp_se", "coverage", "power", "wrong_sign", "exaggeration"]
HEADLINES_OF_METHODS = ["bias", "rmse", "coverage", "width", "power", "kept", "failed"]


class Study(Summarised):
    """What `simulate` returns. Each table starts with `scenario`, its position, and the scenario's labels.

    Attributes:
        scenarios: The designs that were simulated.
        reps: Data sets for each of them.
        seed: The seed that reproduces the study.
        notes: Why some values are NaN, and what else to know about the study.
    """

    def __init__(self, results: Results) -> None:
        self.results = results
        self.scenarios, self.reps, self.seed = results.designs, results.reps, results.seed
        self.notes = results.notes

    @cached_property
    def draws(self) -> pd.DataFrame:
        """One row a scenario, `rep` and `term`, with the estimate, its error `rd`, and the indicators.

        With `methods`, one row a `method` too, and its `conf_low` and `conf_high`.
        """
        return self.results.draws(self._kept())

    @cached_property
    def models(self) -> pd.DataFrame:
        """One row a data set, with `r2`, `proper` (every `|t|` reaches 1.96) and `max_rd`."""
        return self.results.models(self._kept())

    @cached_property
    def performance(self) -> pd.DataFrame:
        """One row a scenario and `term`. Each measure has its Monte Carlo standard error in `…_mcse`.

        `bias`, `emp_se` and `rmse` describe the estimates; `coverage` the interval; `power` how often it
        leaves out zero. `wrong_sign` counts all estimates. `type_s` (the share with the wrong sign) and
        `exaggeration` (mean size over the true size) count the significant ones only.

        With `methods`, one row a `method` too, with the interval's mean `width`, how often the slope is
        `kept` (not zero), and how often the method `failed` to give its estimate or interval.
        """
        return self.results.performance()

    def summary(self, most_rows: int | None = 30) -> Summary:
        """The main performance measures, each as `value ± Monte Carlo error`."""
        table = self.performance
        keys = ["term", "method"] if self.results.methods else ["term"]
        names = HEADLINES_OF_METHODS if self.results.methods else HEADLINES
        # A column that says the same of every method is left out.
        usual = {"kept": 1, "failed": 0}
        names = [name for name in names if name not in usual or (table[name] != usual[name]).any()]
        shown = with_errors(table[[*keys, "true", *(name + end for name in names for end in ["", "_mcse"])]])
        sections = {
            f"Scenario {number}: {self.scenarios[number]}": _by_term(rows).set_index(keys)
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

    def _kept(self) -> Sequence[Outcome]:
        if not self.results.outcomes:
            raise InputError(
                f"This study kept only its performance. Up to {limits.KEPT_DRAWS:,} draws (data sets × "
                "terms) stay in memory; simulate's output= writes any number to Parquet files."
            )
        return self.results.outcomes


def _by_term(rows: pd.DataFrame) -> pd.DataFrame:
    """Each term's methods together, and the terms in the design's order."""
    return rows.iloc[rows.term.factorize()[0].argsort(kind="stable")]
