"""Errors for rows that come in groups."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from ..conjugate_gradients import conjugate_gradients
from ..groups import block_sums, blocks, crossed, group_count, group_sums
from ..influence import FULL_LEVERAGE
from ..moments import Array
from .matrix import Covariance, Residuals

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
    visit, count = _blocks(rows, codes), group_count(codes)

    def multiply(vectors: Array) -> Array:
        by_cluster = np.zeros((count, rows.width + 1))
        by_cluster[:, :-1] = vectors.T
        fitted = (
            block_sums(block, own, count, np.einsum("ij,ij->i", block, by_cluster.take(own, axis=0)))
            for block, own in visit()
        )
        return vectors - np.asarray(sum(fitted))[:, :-1].T

    scores, leverage = np.zeros((count, rows.width)).T, np.zeros(count)
    for block, own in visit():
        scores += block_sums(block, own, count, np.ascontiguousarray(block[:, -1]))[:, :-1].T
        leverage += np.bincount(own, np.einsum("ij,ij->i", block[:, :-1], block[:, :-1]), count)
    lengths = np.linalg.norm(scores, axis=0)
    moves = conjugate_gradients(multiply, scores, TOLERANCE * lengths + 1e-13 * np.linalg.norm(lengths))
    # What the other clusters cannot recover of an arbitrary vector is what this cluster alone decides.
    heavy = leverage > FULL_LEVERAGE
    if not heavy.any():
        return moves, np.zeros((rows.width, rows.width))
    probes = np.random.default_rng(0).normal(size=(rows.width, 1)) * heavy
    lost = probes - conjugate_gradients(multiply, multiply(probes), np.full(count, 1e-11))
    return moves, lost @ lost.T


def _blocks(rows: Residuals, codes: np.ndarray) -> Callable[[], Iterator[tuple[Array, np.ndarray]]]:
    """A way to visit the rows of `[Q e]`, with their clusters, again and again."""

    def visit() -> Iterator[tuple[Array, np.ndarray]]:
        pieces = rows.each(lambda piece: np.vstack([piece.basis.T, piece.errors]))
        if rows.effects is not None:
            columns = np.hstack(list(pieces))
            columns[0] = 0  # The effects stand in for the intercept.
            pieces = iter([rows.effects.held_out(columns, codes)])
        return blocks(pieces, codes, group_count(codes))

    return list(visit()).__iter__ if rows.effects or rows.n * rows.width <= KEPT else visit
