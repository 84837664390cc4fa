"""A covariance, and the residuals that one is estimated from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ..absorbing import FixedEffects
from ..groups import group_sums
from ..influence import Influence
from ..moments import Array, ratio
from ..ols import critical_t, f_p_value

Correction = Literal["usual", "each", "none"]


@dataclass(frozen=True, eq=False)
class Residuals:
    """A fit's rows.

    Attributes:
        each: A function of each piece of rows, in order.
        width: The columns of Q.
        clusters: One or two groupings of the rows.
        steps: Each row's place in time. Neighbours differ by 1.
        lags: For Newey and West's estimator.
        correction: For a small sample. `"each"` corrects two clusterings separately, as statsmodels does.
    """

    each: Callable[[Callable[[Influence], Any]], Iterator[Any]]
    n: int
    width: int
    df: int
    sigma: float
    clusters: tuple[np.ndarray, ...] = ()
    steps: np.ndarray | None = None
    lags: int | None = None
    effects: FixedEffects | None = None
    correction: Correction = "usual"

    @classmethod
    def of(cls, rows: Influence, **design: Any) -> "Residuals":
        """Rows that are all in memory."""
        n, width = rows.basis.shape
        return cls(lambda function: iter([function(rows)]), n, width, rows.df, rows.sigma, **design)

    def scores(self, codes: np.ndarray, count: int) -> Array:
        """Each group's part of the estimates' error, `(width, count)`."""
        return group_sums(self.each(lambda rows: rows.basis.T * rows.errors), codes, count)


@dataclass(frozen=True, eq=False)
class Covariance:
    """The covariance of Q′y.

    Attributes:
        label: The kind in words, as in "with … errors".
        df: For t and F.
        pinned: The square of the directions that one row or cluster alone decides. Their error is unknown.
        own_df: Some directions, and the degrees of freedom of each. Any other takes those of the nearest.
        rivals: Other estimates. Where one gives a wider interval, it holds.
        few_parts: Whether the matrix is a sum over about `df` parts, such as clusters. A joint test then
            takes Hotelling's distribution, since F would reject far too often.
    """

    kind: str
    label: str
    matrix: Array
    df: float
    pinned: Array | None = None
    own_df: tuple[Array, Array] | None = None
    rivals: tuple["Covariance", ...] = ()
    few_parts: bool = False

    def spread(self, directions: Array) -> tuple[Array, Array]:
        """The variance along each direction, and its degrees of freedom."""
        variance = np.maximum(_quadratic(directions, self.matrix), 0)
        variance, df = np.where(self._unknown(directions), np.nan, variance), self._df(directions)
        for rival in self.rivals:
            theirs, their_df = rival.spread(directions)
            wider = theirs * critical_t(their_df) ** 2 > variance * critical_t(df) ** 2
            variance, df = np.where(wider, theirs, variance), np.where(wider, their_df, df)
        return variance, df

    def test(self, directions: Array, along: Array) -> tuple[float, float]:
        """F and p for the hypothesis that the parts `along` these orthonormal directions are all zero."""
        if len(along) == 1:
            (single,), (p,) = self.test_each(directions, along)
            return float(single), float(p)
        if not len(along) or self._unknown(directions).any():
            return np.nan, np.nan
        whitened = whitening(directions @ self.matrix @ directions.T)
        reference = self._reference(len(along), self._df(directions).min())
        if whitened is None or reference is None:
            return np.nan, np.nan
        f, (scale, df) = float(np.mean((along @ whitened) ** 2)), reference
        return self._weakest(directions, along, f, f_p_value(scale * f, len(along), df))

    def test_each(self, directions: Array, along: Array) -> tuple[Array, Array]:
        """The same for each direction alone."""
        variance, df = self.spread(directions)
        f = ratio(along**2, variance)
        return f, f_p_value(f, 1, df)

    def _reference(self, count: int, df: float) -> tuple[float, float] | None:
        """What a joint F is multiplied by, and its df. None if the parts are too few for so many tests."""
        if not self.few_parts:
            return 1, df
        left = self.df - count + 1
        return None if left < 1 else (left / self.df, left)

    def _weakest(self, directions: Array, along: Array, f: float, p: Any) -> tuple[float, float]:
        """This test or a rival's, whichever has the larger p."""
        tests = [(f, float(p)), *(rival.test(directions, along) for rival in self.rivals)]
        return max(tests, key=lambda test: test[1])

    def _df(self, directions: Array) -> Array:
        if self.own_df is None:
            return np.full(len(directions), float(self.df))
        known, df = self.own_df
        return df[np.abs(directions @ (known.T / np.linalg.norm(known, axis=1))).argmax(axis=1)]

    def _unknown(self, directions: Array) -> np.ndarray:
        if self.pinned is None or not self.pinned.any():
            return np.zeros(len(directions), dtype=bool)
        return _quadratic(directions, self.pinned) > 1e-12 * np.einsum("ij,ij->i", directions, directions)


def whitening(matrix: Array) -> Array | None:
    """What takes parts with this covariance to uncorrelated ones of variance 1. None if it is singular."""
    sizes, axes = np.linalg.eigh(matrix)
    return None if sizes[0] <= 1e-13 * sizes[-1] else axes / np.sqrt(sizes)


def _quadratic(directions: Array, matrix: Array) -> Array:
    return np.einsum("ij,ij->i", directions @ matrix, directions)
