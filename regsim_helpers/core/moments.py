"""The row count, means and centred cross-products of `[X y]`: all that a regression needs of its rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from .threads import one_thread

Array = NDArray[np.floating[Any]]

# Rows are reduced in pieces of about this many numbers, which stay in the processor's cache.
PIECE = 2**16
# Summing products loses about this factor of the 16 digits, where it is the largest VIF of any column, the
# response too. A design past it is reduced by QR.
PRODUCTS_VIF = 1e4


@dataclass(frozen=True, eq=False)
class Moments:
    """The moments of one data set, or of a batch of them along leading axes. The response is last.

    Attributes:
        n: The number of rows, the same for the whole batch or one for each data set.
        weight: The sum of the rows' weights; `n` if they have none.
        means: `(..., p + 1)`.
        factor: `(..., p + 1, p + 1)`, upper triangular. `factor.T @ factor` is the matrix of centred
            cross-products, which is never stored because it holds half the digits.
        intercept: False once `through_origin` has put the means back into the factor.
        folds: The disjoint sets of rows that these moments were merged from, on a first axis of their own.
            Present only where they were asked for, to cross-validate.
        absorbed: The degrees of freedom that were spent on the rows before they were reduced.
    """

    n: Any
    weight: Any
    means: Array
    factor: Array
    intercept: bool = True
    folds: "Moments | None" = field(default=None, repr=False)
    absorbed: int = 0

    @classmethod
    def from_rows(cls, rows: Array, weights: Array | None = None) -> "Moments":
        """Reduce `rows`, shaped `(..., n, p + 1)`, with optional `(..., n)` precision weights."""
        n, width = rows.shape[-2:]
        if n > piece_rows(width):
            pieces = spans(n, width)
            with one_thread():
                return cls.pooled(
                    cls.from_rows(rows[..., piece, :], None if weights is None else weights[..., piece])
                    for piece in pieces
                )
        weight = n if weights is None else weights.sum(axis=-1)
        shares = (np.ones(n) if weights is None else weights) / _positive(weight)[..., None]
        means = (shares[..., None, :] @ rows)[..., 0, :]
        centred = np.subtract(rows.mT, means[..., None], order="C").mT
        # A second pass recovers the digits that the first mean lost, so a constant centres to zero.
        drift = (shares[..., None, :] @ centred)[..., 0, :]
        centred -= drift[..., None, :]
        if weights is not None:
            centred *= np.sqrt(weights)[..., None]
        return cls(n, weight, means + drift, triangle(centred))

    @classmethod
    def from_pieces(cls, pieces: Callable[[], Iterator[tuple[Array, Array | None]]]) -> "Moments":
        """Reduce one data set, whose pieces of rows and weights can be visited twice, and overwritten.

        Several pieces are first tried by summing their products, which is over twice as quick as QR.
        """
        visit = pieces()
        first, second = next(visit), next(visit, None)
        if second is None:
            return cls.from_rows(*first)
        origin, n, ones = first[0].mean(axis=0), 0, np.ones(len(first[0]))
        products = np.zeros((len(origin) + 1, len(origin) + 1))
        with np.errstate(all="ignore"):
            for rows, weights in chain([first, second], visit):
                roots = ones[: len(rows)] if weights is None else np.sqrt(weights)
                rows -= origin
                if weights is not None:
                    rows *= roots[:, None]
                products[0, 0] += roots @ roots
                products[0, 1:] += roots @ rows
                products[1:, 1:] += rows.T @ rows
                n += len(rows)
            products[1:, 0] = products[0, 1:]
            root = _exact_root(products)
        if root is None:
            return cls.pooled(cls.from_rows(*piece) for piece in pieces())
        return cls(n, products[0, 0], origin + products[0, 1:] / products[0, 0], root[1:, 1:])

    @classmethod
    def pooled(cls, parts: Iterable["Moments"]) -> "Moments":
        """The moments of all the parts' rows. Only a few parts are held at a time."""
        held: list[Moments] = []
        for part in parts:
            held.append(part)
            if len(held) > max(PIECE // part.factor.size, 1):
                held = [cls.stack(held).merged()]
        return held[0] if len(held) == 1 else cls.stack(held).merged()

    @classmethod
    def stack(cls, parts: Sequence["Moments"]) -> "Moments":
        """One batch with the parts along a new first axis."""
        return cls(
            np.stack([np.broadcast_to(part.n, part.shape) for part in parts]),
            np.stack([np.broadcast_to(part.weight, part.shape) for part in parts]),
            np.stack([part.means for part in parts]),
            np.stack([part.factor for part in parts]),
            parts[0].intercept,
        )

    def merged(self, counts: Array | None = None) -> "Moments":
        """The moments of all the rows along the first axis, each part taken `counts` times (default once).

        `counts` is `(..., parts)`: a matrix of them resamples or cross-validates one data set's parts.
        """
        parts = len(self.means)
        counts = np.ones(parts) if counts is None else counts
        n, weight = (np.moveaxis(np.broadcast_to(x, self.shape), 0, -1) for x in (self.n, self.weight))
        means, factors = np.moveaxis(self.means, 0, -2), np.moveaxis(self.factor, 0, -3)
        weight = weight * counts
        total = weight.sum(axis=-1)
        # Offsets from one part's mean keep their digits when the means are large.
        origin = np.take_along_axis(
            np.broadcast_to(means, (*weight.shape, self.p + 1)), weight.argmax(-1)[..., None, None], axis=-2
        )
        offsets = means - origin
        centre = (weight / _positive(total)[..., None])[..., None, :] @ offsets
        within = np.sqrt(counts)[..., None, None] * factors
        between = np.sqrt(weight)[..., None] * (offsets - centre)
        stacked = np.concatenate([within.reshape(*within.shape[:-3], -1, self.p + 1), between], axis=-2)
        rows = np.rint((n * counts).sum(axis=-1)).astype(np.int64)
        return Moments(rows, total, (origin + centre)[..., 0, :], triangle(stacked), self.intercept)

    def __getitem__(self, index: Any) -> "Moments":
        """Some data sets of the batch, without their folds."""
        n, weight = (np.broadcast_to(x, self.shape)[index] for x in (self.n, self.weight))
        return Moments(
            n, weight, self.means[index], self.factor[index], self.intercept, absorbed=self.absorbed
        )

    def subset(self, predictors: Sequence[int] | NDArray[np.intp]) -> Self:
        """The moments of the model with only these predictors, by position and in this order."""
        columns = [*predictors, self.p]
        folds = None if self.folds is None else self.folds.subset(predictors)
        factor = triangle(self.factor[..., columns])
        return replace(self, means=self.means[..., columns], factor=factor, folds=folds)

    def through_origin(self) -> "Moments":
        """The moments for a model with no intercept: cross-products about zero, and means of zero."""
        shift = np.sqrt(self.weight)[..., None, None] * self.means[..., None, :]
        factor = triangle(np.concatenate([self.factor, shift], axis=-2))
        return Moments(self.n, self.weight, np.zeros_like(self.means), factor, intercept=False)

    @property
    def shape(self) -> tuple[int, ...]:
        """The batch's leading axes; `()` for one data set."""
        return self.means.shape[:-1]

    @property
    def p(self) -> int:
        """The number of predictors."""
        return self.means.shape[-1] - 1

    @cached_property
    def cross_products(self) -> Array:
        """Centred sums of squares and products, `(..., p + 1, p + 1)`."""
        return np.ascontiguousarray(self.factor.mT) @ self.factor

    @cached_property
    def norms(self) -> Array:
        """The root of each column's centred sum of squares, `(..., p + 1)`."""
        return np.sqrt(np.einsum("...ij,...ij->...j", self.factor, self.factor))

    @cached_property
    def correlation(self) -> Array:
        """`(..., p + 1, p + 1)`; NaN for a constant column."""
        return ratio(self.cross_products, self.norms[..., :, None] * self.norms[..., None, :])

    @property
    def covariance(self) -> Array:
        """`(..., p + 1, p + 1)`, with weights scaled to a mean of 1."""
        return self.cross_products / np.asarray(self.weight * (self.n - 1) / self.n)[..., None, None]


def piece_rows(width: int) -> int:
    """How many rows of this width to work on at once."""
    return max(PIECE // width, 4 * width)


def spans(n: int, width: int) -> list[slice]:
    """`n` rows in such pieces."""
    step = piece_rows(width)
    if n > step:
        keep_freed_memory()
    return [slice(start, min(start + step, n)) for start in range(0, n, step)]


def keep_freed_memory() -> None:
    """Halve the time of work in pieces, by freeing one block of 30 MB that is never touched.

    glibc returns each piece's memory to the system, only to fault it in again, until it has seen a larger
    block freed (M_MMAP_THRESHOLD in mallopt(3)).
    """
    np.empty(30 * 2**20, np.uint8)


def triangle(rows: Array) -> Array:
    """The square triangular factor R of `rows = QR`, for `(..., n, k)`."""
    n, width = rows.shape[-2:]
    if n < width:
        rows = np.concatenate([rows, np.zeros((*rows.shape[:-2], width - n, width))], axis=-2)
    return np.asarray(np.linalg.qr(rows, mode="r"))


def ratio(numerator: Any, denominator: Any) -> Array:
    """The quotient, with NaN where the denominator is zero."""
    return numerator / np.where(denominator == 0, np.nan, denominator)


def _exact_root(products: Array) -> Array | None:
    """The triangular factor of these cross-products, unless they have lost too many digits."""
    lengths = np.sqrt(products.diagonal())
    try:
        root = np.linalg.cholesky(products / np.outer(lengths, lengths), upper=True)
        inflation = np.sum(np.linalg.inv(root) ** 2, axis=1).max()
    except np.linalg.LinAlgError:
        return None
    return root * lengths if inflation < PRODUCTS_VIF else None


def _positive(weight: Any) -> Array:
    """No rows have means of zero, which merge without effect."""
    return np.where(weight > 0, weight, 1.0)
