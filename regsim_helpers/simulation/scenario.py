"""Normal predictors with any correlation, and three kinds of noise."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.moments import Array, Moments
from ..errors import InputError, one_of
from ..text import counted
from .design import Design, number, numbers

# Each turns standard normal errors into errors of variance 1, given the first predictor's z-score.
NOISES: dict[str, Callable[[Array, Array, np.random.Generator], Array]] = {
    "normal": lambda errors, first, rng: errors,
    "heavy_tailed": lambda errors, first, rng: errors * np.sqrt(3 / rng.chisquare(5, len(errors))),
    "heteroscedastic": lambda errors, first, rng: errors * np.exp(first / 2 - 1 / 4),
}


class Scenario(Design):
    """Independent rows with normal predictors and `y = intercept + X · coefficients + noise`.

    Args:
        coefficients: The true slopes.
        correlation: The predictors' correlation matrix, or one number for every pair.
        sigma: The standard deviation of the noise.
        n: Rows in a data set.
        means: The predictors' means: one each, or one for all.
        sds: Their standard deviations, likewise.
        noise: `"normal"`, `"heavy_tailed"` (Student's t with 5 degrees of freedom) or `"heteroscedastic"`
            (its variance grows e-fold with each SD of the first predictor). Overall its SD is `sigma`.
        intercept: The true intercept.
        names: The predictors' names; `x1`, `x2`, … by default.
        labels: Columns that mark this scenario's rows in a study, such as `{"rho": 0.3}`.
    """

    def __init__(
        self,
        coefficients: ArrayLike,
        correlation: ArrayLike = 0.0,
        sigma: float = 1.0,
        n: int = 100,
        *,
        means: ArrayLike = 1.0,
        sds: ArrayLike = 1.0,
        noise: str = "normal",
        intercept: float = 0.0,
        names: Sequence[str] | None = None,
        labels: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(coefficients, sigma, n, names, labels)
        self.correlation = _correlation_matrix(correlation, self.p)
        self.means = _one_each("means", means, self.p)
        self.sds = _one_each("sds", sds, self.p)
        if (self.sds <= 0).any():
            raise InputError(f"sds must be positive, but one is {self.sds.min():g}.")
        self.noise = one_of("kind of noise", noise, NOISES)
        self.exact = noise == "normal"
        self.intercept = number("intercept", intercept)
        predictors = np.linalg.cholesky(self.correlation).T * self.sds
        # A row of [X y] is `_centre + z @ _root` for standard normal z.
        self._root = np.block(
            [[predictors, (predictors @ self.coefficients)[:, None]], [np.zeros(self.p), self.sigma]]
        )
        self._centre = np.append(self.means, self.intercept + self.means @ self.coefficients)

    def population(self) -> Moments:
        return Moments(self.n, self.n, self._centre, np.sqrt(self.n - 1) * self._root)

    def settings(self) -> dict[str, Any]:
        arrays = {key: getattr(self, key).tolist() for key in ["coefficients", "correlation", "means", "sds"]}
        return arrays | {"sigma": self.sigma, "n": self.n, "noise": self.noise, "intercept": self.intercept}

    def draw_moments(self, rng: np.random.Generator, reps: int) -> Moments:
        """Bartlett's decomposition of the Wishart cross-products, and an independent normal mean."""
        width = self.p + 1
        order = np.arange(width)
        df = self.n - 1 - order
        # Two streams, so that asking for more replications leaves the first ones as they were.
        normal_rng, chi_rng = rng.spawn(2)
        above = order[:, None] < order
        normals = normal_rng.standard_normal((reps, above.sum() + width))
        factor = np.zeros((reps, width, width))
        factor[:, above] = normals[:, width:]
        factor[:, order, order] = np.sqrt(chi_rng.chisquare(np.maximum(df, 1), (reps, width)))
        # A fold can have fewer rows than columns.
        factor[:, df < 1] = 0
        means = self._centre + (normals[:, None, :width] @ self._root)[:, 0] / np.sqrt(max(self.n, 1))
        return Moments(self.n, self.n, means, factor @ self._root)

    def draw_rows(self, rng: np.random.Generator) -> Array:
        scores = _standard_normal(rng, (self.p + 1) * self.n).reshape(self.p + 1, self.n)
        scores[-1] = NOISES[self.noise](scores[-1], scores[0], rng)
        columns = self._root.T @ scores
        columns += self._centre[:, None]
        return columns.T


def _standard_normal(rng: np.random.Generator, count: int) -> Array:
    """Box and Muller's pairs. Making rows is mostly this, and it takes half the time of NumPy's ziggurat."""
    pairs = -(-count // 2)
    radius = np.sqrt(2 * rng.standard_exponential(pairs))
    angle = rng.random(pairs, dtype=np.float32) * np.float32(2 * np.pi)
    normals = np.empty((pairs, 2))
    np.multiply(radius, np.cos(angle), out=normals[:, 0])
    np.multiply(radius, np.sin(angle), out=normals[:, 1])
    return normals.ravel()[:count]


def _one_each(name: str, values: ArrayLike, p: int) -> Array:
    array = numbers(name, values)
    if array.shape not in [(), (p,)]:
        raise InputError(f"{name} has length {array.size}, but there are {counted(p, 'coefficient')}.")
    return np.broadcast_to(array, p)


def _correlation_matrix(values: ArrayLike, p: int) -> Array:
    matrix = numbers("correlation", values)
    if matrix.ndim == 0:
        matrix = numbers("correlation", np.where(np.eye(p), 1.0, matrix))
    if matrix.shape != (p, p):
        raise InputError(
            f"correlation has shape {matrix.shape}, but {counted(p, 'coefficient')} need a {p} × {p} matrix."
        )
    if np.abs(matrix - matrix.T).max() > 1e-8:
        raise InputError("The correlation matrix is not symmetric.")
    if np.abs(matrix.diagonal() - 1).max() > 1e-8:
        raise InputError("The correlation matrix must have 1 on its diagonal. Give the scales as sds.")
    if (smallest := np.linalg.eigvalsh(matrix)[0]) < 1e-14 * p:
        raise InputError(
            f"The correlation matrix is not positive definite (its smallest eigenvalue is "
            f"{round(smallest, 12) + 0:.3g}): no set of distinct predictors has these correlations."
        )
    return matrix
