"""A triangular factor that stays meaningful when predictors are exactly collinear."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .moments import Array, Moments, triangle
from .rank import rounding_noise

# A column that is collinear in the whole model counts in a smaller one once this part of it is new.
REVIVAL = 1e-9


@dataclass(frozen=True)
class Echelon:
    """A flat batch of data sets, with every column scaled to length 1 and the response last.

    Attributes:
        factor: `(batch, p + 1, p + 1)`, upper triangular. The row of a column that earlier ones make up is
            zero, so the squares of the last column are what each predictor adds to R², then 1 − R².
        noise: `(batch, p)`. For such a column, the length below which a part of it is rounding; else 0.
        inverse: `(batch, p, p)`, of the predictors' factor without those columns, which hold zeros.
        entangled: `(batch, p)`. The columns in any exact relation: they have no slope of their own.
        constant_response: `(batch,)`. Where there is nothing to explain.
    """

    factor: Array
    noise: Array
    inverse: Array
    entangled: np.ndarray
    constant_response: np.ndarray

    @property
    def betas(self) -> Array:
        """Standardised slopes, with dependent columns dropped."""
        return (self.inverse @ self.factor[:, :-1, -1:])[..., 0]

    @property
    def vif(self) -> Array:
        """Among the independent columns; 0 for the others."""
        return np.vecdot(self.inverse, self.inverse)


def echelon(moments: Moments, columns: Sequence[int] | None = None) -> Echelon:
    """The factor of these predictors, in this order. Rank is judged as in `rank.is_dependent`."""
    if columns is not None and list(columns) != list(range(moments.p)):
        moments = moments.subset(columns)
    p = moments.p
    norms, rounding = moments.norms.reshape(-1, p + 1), rounding_noise(moments).reshape(-1, p + 1)
    constant = norms <= rounding
    scale = 1 / np.where(constant, np.inf, norms)
    factor, rounding = moments.factor.reshape(-1, p + 1, p + 1) * scale[:, None], rounding * scale
    inverse, noise = np.zeros((len(factor), p, p)), np.zeros((len(factor), p))
    entangled = np.zeros(noise.shape, dtype=bool)
    for j in range(p):
        slopes = (inverse[:, :j, :j] @ factor[:, :j, j, None])[..., 0]
        error = rounding[:, j] + np.vecdot(np.abs(slopes), rounding[:, :j])
        dependent = np.abs(factor[:, j, j]) <= error
        inverse[:, j, j] = 1 / np.where(dependent, np.inf, factor[:, j, j])
        inverse[:, :j, j] = -slopes * inverse[:, j, j, None]
        if dependent.any():
            where = np.flatnonzero(dependent)
            factor[where, j + 1 :, j + 1 :] = triangle(factor[where, j:, j + 1 :])
            factor[where, j] = 0
            noise[where, j] = np.maximum(error[where], REVIVAL)
            reach = np.linalg.norm(inverse[where, :j, :j], axis=-1)
            entangled[where, :j] |= np.abs(slopes[where]) > error[where, None] * reach
            entangled[where, j] = True
    return Echelon(factor, noise, inverse, entangled, constant[:, -1])
