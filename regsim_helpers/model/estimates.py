"""Named quantities that are linear in the coefficients, with their uncertainty."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.covariance import Covariance
from ..core.moments import Array, ratio
from ..core.ols import critical_t, t_p_value

COLUMNS = pd.Index(["estimate", "se", "t", "p", "conf_low", "conf_high"])


@dataclass(frozen=True, eq=False)
class Estimates:
    """`values` are `directions` times Q′y, whose covariance is `covariance`."""

    names: Sequence[str]
    values: Array
    directions: Array
    covariance: Covariance
    level: float

    def table(self) -> pd.DataFrame:
        variance, df = self.covariance.spread(self.directions)
        se = np.sqrt(variance)
        t, margin = ratio(self.values, se), critical_t(df, self.level) * se
        columns = np.array([self.values, se, t, t_p_value(t, df), self.values - margin, self.values + margin])
        return pd.DataFrame(columns.T, pd.Index(self.names, name="term"), COLUMNS.view(), copy=False)

    def contrast(self, matrix: Array, names: Sequence[str]) -> "Estimates":
        """Each row of `matrix` times the values."""
        return replace(self, names=names, values=matrix @ self.values, directions=matrix @ self.directions)

    def test(self, matrix: Array | None = None) -> tuple[float, float]:
        """F and p for the hypothesis that these independent contrasts, or else all values, are zero."""
        tested = self if matrix is None else self.contrast(matrix, [])
        basis, triangle = np.linalg.qr(tested.directions.T)
        return self.covariance.test(basis.T, np.linalg.solve(triangle.T, tested.values))
