"""The null distribution of the Durbin–Watson statistic.

It is a ratio Σ λ z² / Σ z² of normal z, where the λ are eigenvalues that depend on the predictors.
"""

from dataclasses import dataclass

import numpy as np

from .moments import Array

# Up to this many rows the λ are computed. Past it, their mean and variance give a beta distribution.
EXACT_ROWS = 1000


@dataclass(frozen=True)
class ExactRatio:
    eigenvalues: Array

    def cdf(self, value: float) -> float:
        """By Imhof's integral."""
        from scipy.integrate import quad

        shifted = self.eigenvalues - value
        shifted = shifted / (np.linalg.norm(shifted) or 1)

        def integrand(u: float) -> float:
            scaled = shifted * u
            return np.sin(np.arctan(scaled).sum() / 2) / u * np.exp(-np.log1p(scaled**2).sum() / 4)

        area = quad(integrand, 0, np.inf, epsabs=1e-12, epsrel=1e-11, limit=200, full_output=True)[0]
        return float(np.clip(0.5 - area / np.pi, 0, 1))

    def quantile(self, level: float) -> float:
        from scipy.optimize import brentq

        return brentq(lambda value: self.cdf(value) - level, 0, 4, xtol=1e-8)


@dataclass(frozen=True)
class BetaRatio:
    """The beta distribution on [0, 4] with the ratio's mean and variance, from Σ λ and Σ λ²."""

    total: float
    squares: float
    df: int

    def cdf(self, value: float) -> float:
        from scipy.special import betainc

        return float(betainc(*self._shapes(), value / 4))

    def quantile(self, level: float) -> float:
        from scipy.special import betaincinv

        return float(4 * betaincinv(*self._shapes(), level))

    def _shapes(self) -> tuple[float, float]:
        mean = self.total / self.df
        variance = 2 * (self.squares - self.total * mean) / (self.df * (self.df + 2))
        both = mean * (4 - mean) / variance - 1
        return both * mean / 4, both * (1 - mean / 4)


@dataclass(frozen=True)
class Stretch:
    """What the test needs of consecutive rows of `[Q e]`. Adding two stretches joins them, in order.

    Attributes:
        head: Its first two rows.
        tail: Its last two.
        steps: The cross-products of the differences between neighbouring rows.
        bends: The sum of the squared second differences of Q.
    """

    head: Array
    tail: Array
    steps: Array
    bends: float

    @classmethod
    def of(cls, rows: Array) -> "Stretch":
        steps = np.diff(rows, axis=0)
        bends = np.diff(steps[:, :-1], axis=0)
        return cls(rows[:2].copy(), rows[-2:].copy(), steps.T @ steps, np.einsum("ij,ij->", bends, bends))

    def __add__(self, other: "Stretch") -> "Stretch":
        step = other.head[0] - self.tail[-1]
        seam = np.diff(np.concatenate([self.tail, other.head])[:, :-1], 2, axis=0)
        return Stretch(
            np.concatenate([self.head, other.head])[:2],
            np.concatenate([self.tail, other.tail])[-2:],
            self.steps + other.steps + np.outer(step, step),
            self.bends + other.bends + float(np.sum(seam**2)),
        )


def exact_distribution(basis: Array) -> ExactRatio:
    """For the model whose Q is `basis`."""
    residual_space = np.linalg.qr(basis, mode="complete").Q[:, basis.shape[1] :]
    steps = np.diff(residual_space, axis=0)
    return ExactRatio(np.linalg.eigvalsh(steps.T @ steps))


def approximate_distribution(whole: Stretch, n: int) -> BetaRatio:
    """For the model whose `n` rows make up `whole`."""
    steps = whole.steps[:-1, :-1]
    ends = np.diff([whole.head, whole.tail], axis=1)[..., :-1]
    total, squares = _all_eigenvalues(n)
    squares_left = squares - 2 * (whole.bends + np.sum(ends**2)) + np.sum(steps**2)
    return BetaRatio(total - steps.trace(), float(squares_left), n - len(steps))


def broken_distribution(adjacent: np.ndarray, basis_steps: float, df: int) -> BetaRatio:
    """Where only some consecutive rows are `adjacent`, and Q's squared steps between those sum to this."""
    neighbours = np.append(adjacent, 0) + np.append(0, adjacent)
    total = neighbours.sum() - basis_steps
    # The columns of Q are taken to remove typical eigenvalues, which bears only on the spread.
    squares = (neighbours @ (neighbours + 1.0)) * total / neighbours.sum()
    return BetaRatio(float(total), float(squares), df)


def bounds(n: int, parameters: int, alpha: float = 0.05, intercept: bool = True) -> tuple[float, float]:
    """dL and dU: whatever the predictors, the one-sided critical value at `alpha` lies between them."""

    def critical(left_out: Array) -> float:
        if n <= EXACT_ROWS:
            return ExactRatio(np.delete(_eigenvalues(np.arange(n), n), left_out.astype(int))).quantile(alpha)
        total, squares = _all_eigenvalues(n)
        values = _eigenvalues(left_out, n)
        return BetaRatio(total - values.sum(), squares - float(values @ values), n - parameters).quantile(
            alpha
        )

    # The intercept takes up eigenvalue 0; the other columns take the largest ones, or the smallest.
    largest = np.r_[np.zeros(int(intercept)), np.arange(n - parameters + intercept, n)]
    return critical(largest), critical(np.arange(float(parameters)))


def _eigenvalues(index: np.ndarray, n: int) -> Array:
    return 2 - 2 * np.cos(np.pi * index / n)


def _all_eigenvalues(n: int) -> tuple[float, float]:
    """The sum of all n of them, and of their squares."""
    return 2 * n - 2, 6 * n - 8
