"""The exact distribution of an estimate under normal noise, with no simulation.

Given the predictors, an estimate is normal with variance σ² / S, where S is the sum of squares that the
other predictors leave of its own. For normal predictors S is a multiple of χ² with n − p degrees of
freedom, which makes the estimate Student's t; for fixed predictors S is a constant.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ..core.indicators import INDICATORS
from ..core.moments import Array, ratio
from ..core.ols import OLS, critical_t
from ..errors import InputError, fraction
from .design import Design
from .fixed import FixedDesign
from .performance import BatchEstimates
from .scenario import Scenario

# The search for the rows needed gives up here.
MOST_ROWS = 10**12


class Theory:
    """What holds exactly for the slopes of a `Scenario` with normal noise, or of a `FixedDesign`.

    Args:
        design: The design.
        design_effect: How many times its variance each estimate has, if the rows are not as the design
            says. The results are then approximate.
        units_per_row: In that case, for each slope: its degrees of freedom plus 1, over the rows. For
            clusters of 20 rows it is 1/20.
    """

    def __init__(self, design: Design, design_effect: Any = 1.0, units_per_row: Any = 1.0) -> None:
        if not (design.exact and isinstance(design, Scenario | FixedDesign) and design.sigma > 0):
            raise InputError(
                "Exact theory needs one block of independent rows with normal noise. Simulate this design."
            )
        self.design = design
        self._fixed = isinstance(design, FixedDesign)
        self._truth = OLS(design.population())
        # Each predictor's variance once the others are taken out.
        self._unique = 1 / (design_effect * self._truth.unscaled_variance * (design.n - (not self._fixed)))
        self._units_per_row = units_per_row
        # A test needs a degree of freedom, and so two clusters.
        self.least_rows = np.broadcast_to(
            np.maximum(np.ceil(np.round(2 / units_per_row, 6)), design.p + 2), design.p
        ).astype(int)

    def table(self) -> pd.DataFrame:
        """By term: the estimate's `sd`, its chance of the `wrong_sign`, `power`, and the true indicators."""
        true, df, scale = self.design.coefficients, self._estimate_df(self.design.n), self.scale()
        columns = {
            "true": true,
            "sd": scale / np.sqrt(np.where(df > 2, 1 - 2 / df, np.nan)),
            "wrong_sign": np.where(true == 0, np.nan, special.stdtr(df, -np.abs(true) / scale)),
            "power": self.power(),
        }
        columns |= {name: INDICATORS[name](self._truth) for name in ["r", "vif", "ei", "contribution"]}
        return pd.DataFrame(columns, index=pd.Index(self.design.names, name="term"))

    def scale(self, n: Any = None) -> Array:
        """The scale of each estimate's distribution: its standard deviation, for all but small `n`."""
        n = self.design.n if n is None else n
        return self.design.sigma / np.sqrt(self._unique * (n if self._fixed else n - self.design.p))

    def distribution(self, term: str) -> Any:
        """The distribution of one estimate, as a frozen `scipy.stats` distribution."""
        from scipy import stats

        j = self.design.names.index(term)
        return stats.t(self._estimate_df(self.design.n), self.design.coefficients[j], self.scale()[j])

    def power(self, n: Any = None, level: float = 0.95) -> Array:
        """The chance that each two-sided t test rejects zero, with `n` rows (one number, or one a term)."""
        n = self.design.n if n is None else n
        shift = np.abs(self.design.coefficients) / self.scale(n)
        weights = np.ones(1)
        if not self._fixed:
            # Average over S, at the χ² quantiles of Gauss–Hermite nodes.
            nodes, weights = special.roots_hermitenorm(24)
            df = self._estimate_df(n)
            shift = shift * np.sqrt(special.chdtri(df, special.ndtr(nodes)[:, None]) / df)
        df = self._residual_df(n)
        missed = special.ncfdtr(1, df, np.clip(shift**2, 1e-300, 1e6), critical_t(df, level) ** 2)
        return 1 - np.average(np.atleast_2d(np.nan_to_num(missed)), axis=0, weights=weights)

    def margin(self, n: Any = None, level: float = 0.95) -> Array:
        """The typical half-width of each confidence interval."""
        n = self.design.n if n is None else n
        return critical_t(self._residual_df(n), level) * self.scale(n)

    def draw(self, rng: np.random.Generator, reps: int, level: float) -> BatchEstimates:
        """Each slope from its own distribution, without its correlation with the others."""
        shape, sd, df = (reps, self.design.p), self.scale(), self._residual_df(self.design.n)
        if not self._fixed:
            spread_df = self._estimate_df(self.design.n)
            sd = sd / np.sqrt(rng.chisquare(spread_df, shape) / spread_df)
        values = self.design.coefficients + sd * rng.standard_normal(shape)
        return BatchEstimates.with_t(values, sd * np.sqrt(rng.chisquare(df, shape) / df), df, level)

    def rows_needed(self, power: float = 0.8, precision: float = 0.5, level: float = 0.95) -> pd.DataFrame:
        """The fewest rows that give each term the `power`, and a margin of `precision` times its coefficient.

        NaN where no number of rows does, as for a coefficient of zero.
        """
        power, level = fraction("power", power), fraction("level", level)
        if not precision > 0:
            raise InputError(f"precision must be above zero, not {precision!r}.")
        size = np.abs(self.design.coefficients)
        columns = {
            "n_for_power": self._fewest(lambda n: (self.power(n, level) >= power) & (size > 0)),
            "n_for_precision": self._fewest(lambda n: ratio(self.margin(n, level), size) <= precision),
        }
        return pd.DataFrame(columns, index=pd.Index(self.design.names, name="term"))

    def _fewest(self, enough: Any) -> Array:
        low, high = self.least_rows - 1, np.full(self.design.p, MOST_ROWS)
        while (high - low > 1).any():
            middle = (low + high + 1) // 2
            reached = enough(middle)
            low, high = np.where(reached, low, middle), np.where(reached, middle, high)
        return np.where(high < MOST_ROWS, high, np.nan)

    def _estimate_df(self, n: Any) -> Any:
        return np.inf if self._fixed else n - self.design.p

    def _residual_df(self, n: Any) -> Any:
        return np.minimum(n - self.design.p - self._truth.moments.intercept, n * self._units_per_row - 1)
