"""Errors for rows that come in groups."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..conjugate_gradients import conjugate_gradients
from ..groups import crossed, group_count
from ..influence import FULL_LEVERAGE
from ..moments import Array
from .matrix import Covariance, Residuals, group_sums

# The jackknife passes over the rows several times, and keeps them between passes up to this many numbers.
KEPT = 2**24
# Each fit without a cluster is solved for to this share of its distance from the whole fit.
TOLERANCE = 1e-9


def cr1(rows: Residuals) -> Covariance:
    """Liang and Zeger's estimator, with the correction of Stata and fixest."""
    fewest = min(map(group_count, rows.clusters))
    parameters = rows.width + (rows.effects.parameters_across(rows.clusters) if rows.effects else 0)

    def one_way(codes: np.ndarray) -> Covariance:
        scores = rows.scores(codes, group_count(codes))
        count = group_count(codes) if rows.correction == "each" else fewest
        factor = (
            1 if rows.correction == "none" else count / (count - 1) * (rows.n - 1) / (rows.n - parameters)
        )
        return Covariance("cr1", "clustered (CR1)", factor * scores @ scores.T, fewest - 1)

    return replace(_combined(one_way, rows.clusters), rivals=())


def cr3(rows: Residuals) -> Covariance:
    """The jackknife: how far the estimates move as each cluster is left out."""
    fewest = min(map(group_count, rows.clusters))

    def one_way(codes: np.ndarray) -> Covariance:
        moves, pinned = _moves(rows, codes)
        count = group_count(codes)
        return Covariance(
            "cr3",
            "clustered (jackknife)",
            (count - 1) / count * moves @ moves.T,
            fewest - 1,
            pinned,
            few_parts=True,
        )

    return _combined(one_way, rows.clusters)


def effective_clusters(rows: Residuals, directions: Array) -> Array:
    """Degrees of freedom along each direction: few, where a few clusters carry the weight."""
    fewest = min(rows.clusters, key=group_count)
    squares = rows.each(lambda piece: (directions @ piece.basis.T) ** 2)
    shares = group_sums(squares, fewest, group_count(fewest))
    return np.clip(shares.sum(axis=1) ** 2 / np.sum(shares**2, axis=1), 1, group_count(fewest) - 1)


def _combined(one_way: Callable[[np.ndarray], Covariance], clusters: tuple[np.ndarray, ...]) -> Covariance:
    """Two clusterings add, less what they share. That can fall short of either, which are its rivals."""
    first, *others = map(one_way, clusters)
    if not others:
        return first
    (second,) = others
    sizes, axes = np.linalg.eigh(first.matrix + second.matrix - one_way(crossed(*clusters)).matrix)
    pinned = None if first.pinned is None or second.pinned is None else first.pinned + second.pinned
    return replace(first, matrix=axes * np.maximum(sizes, 0) @ axes.T, pinned=pinned, rivals=(first, second))


def _moves(rows: Residuals, codes: np.ndarray) -> tuple[Array, Array]:
    """The move for each cluster, `(width, clusters)`, and the square of the directions that one decides.

    A move solves (I − Q′Q) move = Q′e on the cluster's own rows. Conjugate gradients do that for all clusters
    in a few passes, with no matrix for any of them.
    """
    pieces, count = _pieces(rows, codes), group_count(codes)

    def multiply(vectors: Array) -> Array:
        def products() -> Iterator[Array]:
            start = 0
            for basis, _ in pieces():
                own, start = codes[start : start + basis.shape[1]], start + basis.shape[1]
                yield basis * np.einsum("ij,ij->j", basis, vectors.take(own, axis=1))

        return vectors - group_sums(products(), codes, count)

    scaled = (np.vstack([basis * errors, np.einsum("ij,ij->j", basis, basis)]) for basis, errors in pieces())
    sums = group_sums(scaled, codes, count)
    scores, leverage = sums[:-1], sums[-1]
    lengths = np.linalg.norm(scores, axis=0)
    moves = conjugate_gradients(multiply, scores, TOLERANCE * lengths + 1e-13 * np.linalg.norm(lengths))
    # What the other clusters cannot recover of an arbitrary vector is what this cluster alone decides.
    heavy = leverage > FULL_LEVERAGE
    if not heavy.any():
        return moves, np.zeros((rows.width, rows.width))
    probes = np.random.default_rng(0).normal(size=(rows.width, 1)) * heavy
    lost = probes - conjugate_gradients(multiply, multiply(probes), np.full(count, 1e-11))
    return moves, lost @ lost.T


def _pieces(rows: Residuals, codes: np.ndarray) -> Callable[[], Iterator[tuple[Array, Array]]]:
    """A way to visit Q′ and the errors again and again."""

    def visit() -> Iterator[tuple[Array, Array]]:
        return rows.each(lambda piece: (piece.basis.T, piece.errors))

    if rows.effects is not None:
        columns = np.hstack([np.vstack(piece) for piece in visit()])
        columns[0] = 0  # The effects stand in for the intercept.
        columns = rows.effects.held_out(columns, codes)
        return [(columns[:-1], columns[-1])].__iter__
    return list(visit()).__iter__ if rows.n * rows.width <= KEPT else visit
