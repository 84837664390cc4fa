"""Methods of `Analysis`."""

from functools import cached_property
from typing import Any

import pandas as pd

from ...errors import Note
from ...model.fit import Fit
from ...summary import Summary
from ..findings import Finding, examine, findings_table
from ..overview import overview


class Judging:
    engine: Fit
    notes: list[Note]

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
        return examine(self)
