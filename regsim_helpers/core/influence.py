"""What each row does to a fit, from closed forms: no model is refitted."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .moments import Array, ratio

# Past this, 1 − leverage is rounding error: the row alone fixes a coefficient.
FULL_LEVERAGE = 1 - 1e-10


def cooks_limit(parameters: int, df: int) -> float:
    """Past this distance, the median of F, one row moves the estimates out of their 50% region."""
    from scipy.special import fdtri

    return float(fdtri(parameters, df, 0.5))


@dataclass(frozen=True, eq=False)
class Influence:
    """Leave-one-out measures of some rows of a fit. They are NaN at leverage 1, and in a perfect fit.

    Attributes:
        basis: `(rows, parameters)`: the rows of Q in the model matrix's QR decomposition.
        errors: The residuals, each times the root of its weight.
        sigma: The whole fit's residual standard deviation.
        df: Its residual degrees of freedom.
        absorbed: The leverage that fixed effects add.
    """

    basis: Array
    errors: Array
    sigma: float
    df: int
    absorbed: Array | float = 0.0

    @cached_property
    def leverage(self) -> Array:
        squares = np.einsum("...ij,...ij->...i", self.basis, self.basis) + self.absorbed
        return np.where(squares > FULL_LEVERAGE, 1.0, squares)

    @cached_property
    def deleted(self) -> Array:
        """Each row's error when the model is fitted without it."""
        return ratio(self.errors, 1 - self.leverage)

    @cached_property
    def standardized(self) -> Array:
        return ratio(self.errors, self.sigma * np.sqrt(1 - self.leverage))

    @cached_property
    def sigma_without(self) -> Array:
        """The residual standard deviation without each row."""
        left = self.df - self.standardized**2
        return self.sigma * np.sqrt(ratio(np.where(left < 1e-12 * self.df, 0, left), self.df - 1))

    @cached_property
    def studentized(self) -> Array:
        """Infinite where the other rows fit perfectly."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return self.standardized * self.sigma / self.sigma_without

    @property
    def cooks(self) -> Array:
        """For the coefficients alone, and not for any absorbed effects."""
        own = ratio(self.leverage - self.absorbed, 1 - self.leverage)
        return self.standardized**2 * own / self.basis.shape[1]

    @property
    def dffits(self) -> Array:
        return self.studentized * np.sqrt(ratio(self.leverage, 1 - self.leverage))

    def coefficient_changes(self, to_coefficients: Array) -> Array:
        """How much each row adds to each coefficient, given R⁻¹ of the model matrix."""
        return (self.basis @ to_coefficients.T) * self.deleted[:, None]

    def dfbetas(self, to_coefficients: Array) -> Array:
        """The same, in standard errors."""
        scale = self.sigma_without[:, None] * np.linalg.norm(to_coefficients, axis=1)
        return ratio(self.coefficient_changes(to_coefficients), scale)
