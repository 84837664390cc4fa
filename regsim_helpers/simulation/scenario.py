"""Normal predictors with any correlation, and any noise."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.moments import Array, Moments
from ..errors import InputError, one_of
from ..text import counted, quoted
from .dependence import Dependence
from .design import Design, name_of, not_tiny, number, numbers

# Each turns standard normal errors into errors of variance 1, given the first predictor's z-score.
NOISES: dict[str, Callable[[Array, Array, np.random.Generator], Array]] = {
    "normal": lambda errors, first, rng: errors,
    "heavy_tailed": lambda errors, first, rng: errors * np.sqrt(3 / rng.chisquare(5, len(errors))),
    "heteroscedastic": lambda errors, first, rng: errors * np.exp(first / 2 - 1 / 4),
}


class Scenario(Design):
    """Rows with normal predictors and `y = intercept + X · coefficients + noise`.

    Args:
        coefficients: The true slopes.
        correlation: The predictors' correlation matrix, or one number for every pair.
        sigma: The standard deviation of the noise.
        n: Rows in a data set.
        means: The predictors' means: one each, or one for all.
        sds: Their standard deviations, likewise.
        noise: `"normal"`, `"heavy_tailed"` (Student's t with 5 degrees of freedom) or `"heteroscedastic"`
            (its variance grows e-fold with each SD of the first predictor). Overall its SD is `sigma`.
            Or your own `noise(rng, x)`: from a NumPy generator and the `(n, p)` predictors to `n` errors,
            which are multiplied by `sigma`.
        groups: How many groups of equal size the rows fall into.
        icc: The share of the variance that a group has in common, as a normal effect. One number serves the
            predictors and the noise; a pair gives each its own.
        serial: The correlation of neighbours in time (AR(1)), within each group if there are any. One number
            or a pair, likewise. With `icc`, it is that of what the group's effect leaves.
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
        noise: str | Callable[[np.random.Generator, Array], ArrayLike] = "normal",
        groups: int | None = None,
        icc: ArrayLike = 0.0,
        serial: ArrayLike = 0.0,
        intercept: float = 0.0,
        names: Sequence[str] | None = None,
        labels: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(coefficients, sigma, n, names, labels)
        self.correlation = _correlation_matrix(correlation, self.p)
        self.means = _one_each("means", means, self.p)
        self.sds = not_tiny("sds", _one_each("sds", sds, self.p))
        if (self.sds <= 0).any():
            raise InputError(f"sds must be positive, but one is {self.sds.min():g}.")
        self.noise = noise if callable(noise) else one_of("kind of noise", str(noise), NOISES)
        self._dependence = Dependence(self.n, groups, icc, serial)
        self.grouped = groups is not None
        self.drawn_whole = callable(noise) or bool(self._dependence.settings())
        self.exact = noise == "normal" and not self.drawn_whole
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
        others = {"sigma": self.sigma, "n": self.n, "noise": self.noise, "intercept": self.intercept}
        return arrays | others | self._dependence.settings()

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
        scores = rng.standard_normal((self.p + 1, self.n))
        self._dependence.impose(scores[:-1], False, rng)
        if callable(self.noise):
            scores[-1] = self._checked(self.noise(rng, self.means + scores[:-1].T @ self._root[:-1, :-1]))
        else:
            scores[-1] = NOISES[self.noise](scores[-1], scores[0], rng)
        self._dependence.impose(scores[-1:], True, rng)
        columns = self._root.T @ scores
        columns += self._centre[:, None]
        return columns.T

    def layout(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        return self._dependence.layout()

    def _checked(self, errors: ArrayLike) -> Array:
        name = f"What the noise {quoted(name_of(self.noise))} returns"
        array = numbers(name, errors)
        if array.shape != (self.n,):
            raise InputError(f"{name} must be {self.n:,} numbers, one a row, but has shape {array.shape}.")
        return array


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
