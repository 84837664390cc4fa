"""The moments of resampled data, without building the resamples."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from .echelon import echelon
from .moments import Array, Moments, triangle

PIECE = 2**22
# A resample whose cross-products are worse conditioned than this, in the data's own orthonormal basis, has
# lost the only rows that vary in some direction. It is reduced from its rows instead.
RECIPROCAL_CONDITION = 1e-3


def augmented(rows: Array, weights: Array | None, intercept: bool) -> Array:
    """Rows whose plain cross-products are the model's: a leading 1 for an intercept, and weights applied."""
    rows = np.concatenate([np.ones((len(rows), int(intercept))), rows], axis=1)
    return rows if weights is None else rows * np.sqrt(weights)[:, None]


def blocks_of(pieces: Iterable[Array], owners: np.ndarray, width: int) -> Array:
    """The rows of each owner as a triangular factor: `(owners, width, width)`."""
    count, start = int(owners.max()) + 1, 0
    blocks = np.zeros((count, width, width))
    for rows in gathered(pieces, max(PIECE // width, count * width)):
        rows, own, start = np.ascontiguousarray(rows), owners[start : start + len(rows)], start + len(rows)
        ends = np.bincount(own, minlength=count).cumsum()[:-1]
        for block, chosen in zip(blocks, np.split(np.argsort(own, kind="stable"), ends), strict=True):
            block[...] = triangle(np.concatenate([block, rows.take(chosen, axis=0)]))
    return blocks


def resampled(parts: Array, whole: Moments, resamples: int, rng: np.random.Generator) -> Iterator[Moments]:
    """Batches of resamples, each of as many parts as there are, drawn with replacement.

    Args:
        parts: `(parts, rows, columns)`: single `augmented` rows, or `blocks_of` them.
        whole: The moments of them all.
        resamples: How many in all.
        rng: The source of the draws.
    """
    from scipy.linalg.lapack import dpotrf, dtrcon

    count, _, width = parts.shape
    live = np.flatnonzero([True] * whole.intercept + list(np.diagonal(echelon(whole).factor[0]) != 0))
    flat = parts.reshape(-1, width)
    # In an orthonormal basis a resample's cross-products are near the identity, and lose no digits.
    basis = np.linalg.qr(flat[:, live]).Q
    coordinates = np.where(live[:, None] <= np.arange(width), basis.T @ flat, 0)
    basis = basis.reshape(count, -1, len(live))
    step = max(PIECE // max(count, width**2), 1)
    for start in range(0, resamples, step):
        counts = draw_counts(count, min(step, resamples - start), rng)
        factors = np.zeros((len(counts), width, width))
        for factor, taken, gram in zip(factors, counts, _cross_products(basis, counts), strict=True):
            root, failed = dpotrf(gram)
            if failed or dtrcon(root)[0] < RECIPROCAL_CONDITION:
                drawn = np.flatnonzero(taken)
                factor[...] = triangle(
                    (parts[drawn] * np.sqrt(taken[drawn])[:, None, None]).reshape(-1, width)
                )
            else:
                factor[live] = root @ coordinates
        yield replace(_moments(factors, whole), absorbed=whole.absorbed)


def draw_counts(count: int, resamples: int, rng: np.random.Generator) -> Array:
    """How often each part is drawn, `(resamples, count)`."""
    drawn = rng.integers(count, size=(resamples, count)) + count * np.arange(resamples)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def _cross_products(basis: Array, counts: Array) -> Array:
    """Upper triangles only, which halves the work."""
    width = basis.shape[-1]
    grams = np.zeros((len(counts), width, width))
    for j in range(width):
        grams[:, j, j:] = counts @ np.einsum("kh,khi->ki", basis[..., j], basis[..., j:])
    return grams


def _moments(factors: Array, whole: Moments) -> Moments:
    if not whole.intercept:
        return Moments(whole.n, whole.weight, np.zeros(factors.shape[:2]), factors, intercept=False)
    root = factors[:, 0, :1]
    return Moments(whole.n, root[:, 0] ** 2, factors[:, 0, 1:] / root, factors[:, 1:, 1:])


def gathered(pieces: Iterable[Array], size: int) -> Iterator[Array]:
    """The same rows in pieces of exactly `size`, and then the rest."""
    held: list[Array] = []
    count = 0
    for piece in pieces:
        while count + len(piece) >= size:
            yield np.concatenate([*held, piece[: size - count]])
            held, count, piece = [], 0, piece[size - count :]
        held.append(piece)
        count += len(piece)
    if count:
        yield np.concatenate(held)
