"""Methods of `Analysis`."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import pandas as pd

from ...model.fit import Fit
from ...summary import Summary
from ..findings import Examination, examine
from ..findings.case import Case
from ..findings.rows.flagged import SHOWN
from ..overview import overview
from .verdicts import verdicts

# By the most model columns that it is used for. A wider model is not resampled, which would take minutes.
RESAMPLES = {40: 1000, 150: 200}


class Judging:
    engine: Fit

    @cached_property
    def trust(self) -> pd.DataFrame:
        """Each slope's `estimate conf_low conf_high`, its `verdict` and the `reason`.

        The intervals have the errors that were named, or else those that the data call for. A verdict is
        `"solid"`, `"fragile"`, `"negligible"` or `"unclear"`. Its `cause` is the topic of the finding that
        overturns the slope, or `"noise"`, `"overlap"` or `"no interval"`; `rows_needed` would settle it.
        """
        return verdicts(self._case, self._examination.findings)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What to know before trusting the model, in plain words, most serious first.

        Each has a `topic` and a `title`, what was `seen`, its `meaning`, the `advice`, and the slopes that it
        `overturns`. It is `serious` if the slopes and intervals of `trust`, taken alone, would mislead.
        """
        return self._examination.findings_table()

    @cached_property
    def checks(self) -> pd.DataFrame:
        """By topic: each `check`, its `outcome` (`"passed"`, `"found"` or `"not run"`) and a `detail`."""
        return self._examination.checks_table()

    @cached_property
    def flagged(self) -> pd.DataFrame:
        """The rows that the findings name and the figures mark, and `why`: at most 1,000, worst first."""
        return self._case.flagged.table[SHOWN]

    @cached_property
    def shares(self: Any) -> pd.DataFrame:
        """The one table of importance that the report draws on, resampled where that is quick.

        :meta private:
        """
        counts = [count for widest, count in RESAMPLES.items() if self.engine.everything.p <= widest]
        return self.repaired.importance(counts[0] if counts and self.engine.df >= 5 else 0)

    def summary(self: Any, tables: Mapping[str, pd.DataFrame] | None = None, notes: bool = True) -> Summary:
        """The model, its verdicts and its coefficients, as a notebook or a terminal shows an analysis.

        Args:
            tables: What to show in their place, by name. `"trust"` and `"findings"` are put into words.
            notes: Whether to list the notes.
        """
        if tables is None:
            coefficients = self.coefficients.join(self.indicators[["vif", "ei", "contribution"]])
            tables = {"trust": self.trust, "coefficients": coefficients}
        return overview(self.engine, tables, notes, self._examination if "trust" in tables else None)

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    @cached_property
    def _case(self) -> Case:
        return Case(self.engine.repaired)

    @cached_property
    def _examination(self) -> Examination:
        return examine(self._case)
