"""Methods of `Analysis`."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ...errors import Note
from ...model.fit import Fit
from ...summary import Summary
from ..findings import Finding, checks_table, examine, findings_table
from ..findings.case import Case
from ..findings.suspects import suspects
from ..overview import overview
from .verdicts import verdicts

# By the most model columns that it is used for. A wider model is not resampled, which would take minutes.
RESAMPLES = {40: 1000, 150: 200}


class Judging:
    engine: Fit
    notes: list[Note]

    @cached_property
    def trust(self: Any) -> pd.DataFrame:
        """Each slope's `estimate conf_low conf_high verdict reason cause rows_needed`."""
        return verdicts(Case(self.repaired), self._examined)

    @cached_property
    def checks(self: Any) -> pd.DataFrame:
        """By topic, each `check`, its `outcome` ("passed", "found" or "not run") and a `detail`."""
        return checks_table(self._examined, self.engine.perfect)

    @cached_property
    def flagged(self: Any) -> pd.DataFrame:
        """The rows that the findings name, the most influential first."""
        found = suspects(Case(self))
        why = np.where(found.far, "odd cell", np.where(found.outlying, "outlier", "influential"))
        rows = self.rows.assign(position=range(self.engine.n))
        rows = rows[~rows.index.duplicated()].loc[found.index]
        measures = rows[["position", "fitted", "residual", "standardized", "leverage", "cooks"]]
        return measures.assign(name=list(map(str, found.index)), why=why)

    @cached_property
    def shares(self: Any) -> pd.DataFrame:
        """The one table of importance that the report draws on, resampled where that is quick.

        :meta private:
        """
        counts = [count for widest, count in RESAMPLES.items() if self.engine.everything.p <= widest]
        return self.repaired.importance(counts[0] if counts and self.engine.df >= 5 else 0)

    @property
    def findings(self: Any) -> pd.DataFrame:
        """What to know before trusting the model, in plain words, most serious first.

        Each has a `topic` and a `title`, what was `seen`, its `meaning` and the `advice`. It is `serious` if
        taking the coefficient table at face value would mislead. Every warning so far is among them.
        """
        return findings_table(self._examined, self.notes)

    def summary(self: Any) -> Summary:
        """The model, its notes and its coefficients, as a notebook or a terminal shows an analysis."""
        coefficients = self.coefficients.join(self.indicators[["vif", "ei", "contribution"]])
        return overview(self.engine, {"coefficients": coefficients})

    def __repr__(self: Any) -> str:
        return repr(self.summary())

    def _repr_html_(self: Any) -> str:
        return self.summary()._repr_html_()

    @cached_property
    def _examined(self: Any) -> list[Finding]:
        return examine(self.repaired)
