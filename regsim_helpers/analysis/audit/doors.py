"""Methods of `Analysis`."""

from functools import cached_property

import pandas as pd

from ...model.fit import Fit
from ..effects.segments import Segments
from ..effects.tables import Effects
from .result import Audit


class Interpreting:
    engine: Fit

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each variable's average slope, however many terms it enters. A factor has a row for each level.

        `change` is what the move from `from_value` to `to_value`, the quartiles, does to the response. A log
        response adds `percent` and `change_percent`. Each has its interval.
        """
        return self._effects.table()

    def effect_curve(self, variable: str) -> pd.DataFrame:
        """The average prediction (`fit conf_low conf_high`) with every row at each value of a variable.

        A transformed response adds the same in its own units, as `typical typical_low typical_high`.
        """
        return self._effects.curve(variable)

    def audit(self, term: str, seed: int = 1) -> Audit:
        """How far one slope depends on the errors, a few rows, an omitted confounder and the other terms.

        Args:
            term: A model column such as `"sex[Male]"`, or a term that has only one.
            seed: For the simulated tables, and for the sets of more than 20 terms.
        """
        return Audit(self.engine, term, seed)

    def by(self, column: str) -> Segments:
        """The slopes and shares in each segment of a column, and a test of whether the slopes differ."""
        from ..imputed import analysis_of

        return Segments(self.engine, column, analysis_of)

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self.engine)
