"""Least squares from moments (eq. 5–10 and 16)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .moments import Array, Moments, ratio


@dataclass(frozen=True, eq=False)
class OLS:
    """The fit of each data set in `moments`. Slopes and their statistics are `(..., p)`."""

    moments: Moments

    @cached_property
    def inverse_factor(self) -> Array:
        """R⁻¹ of the predictors, so that (X′X)⁻¹ = R⁻¹R⁻ᵀ. NaN where R has a zero on its diagonal."""
        factor = self.moments.factor[..., :-1, :-1]
        singular = (np.diagonal(factor, axis1=-2, axis2=-1) == 0).any(axis=-1)
        if singular.any():
            factor = np.where(singular[..., None, None], np.nan, factor)
        return np.linalg.inv(factor)

    @cached_property
    def slopes(self) -> Array:
        return np.einsum("...ij,...j->...i", self.inverse_factor, self.moments.factor[..., :-1, -1])

    @property
    def intercept(self) -> Array:
        means = self.moments.means
        return means[..., -1] - np.vecdot(means[..., :-1], self.slopes)

    @property
    def rss(self) -> Array:
        """The residual sum of squares."""
        return self.moments.factor[..., -1, -1] ** 2

    @property
    def explained(self) -> Array:
        """The sum of squares that the predictors explain."""
        column = self.moments.factor[..., :-1, -1]
        return np.vecdot(column, column)

    @property
    def r2(self) -> Array:
        return ratio(self.explained, self.explained + self.rss)

    @property
    def df(self) -> Any:
        """Residual degrees of freedom."""
        return self.moments.n - self.moments.p - self.moments.intercept - self.moments.absorbed

    @cached_property
    def sigma(self) -> Array:
        return np.sqrt(ratio(self.rss, self.df))

    @cached_property
    def unscaled_variance(self) -> Array:
        """The diagonal of (X′X)⁻¹."""
        return np.einsum("...ij,...ij->...i", self.inverse_factor, self.inverse_factor)

    @cached_property
    def se(self) -> Array:
        return self.sigma[..., None] * np.sqrt(self.unscaled_variance)

    @cached_property
    def t(self) -> Array:
        return ratio(self.slopes, self.se)


def relative_deviation(estimate: Array, true: Array) -> Array:
    """RD (eq. 17) as a signed fraction; NaN where the true coefficient is zero."""
    return ratio(estimate, true) - 1


def critical_t(df: Any, level: float = 0.95) -> Array:
    """How many standard errors a two-sided interval reaches on each side."""
    from scipy.special import stdtrit

    return stdtrit(df, (1 + level) / 2)


def t_p_value(t: Array, df: Any) -> Array:
    """Two-sided."""
    from scipy.special import stdtr

    return 2 * stdtr(df, -np.abs(t))


def f_p_value(f: Any, df_tested: Any, df_residual: Any) -> Array:
    from scipy.special import fdtrc

    return fdtrc(df_tested, df_residual, f)
