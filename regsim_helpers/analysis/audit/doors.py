"""Methods of `Analysis`."""

from functools import cached_property

import pandas as pd

from ...model.fit import Fit
from ..effects.tables import Effects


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

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self.engine)
