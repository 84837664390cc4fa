"""Rows in groups. A grouping gives each row a code, from 0 up, with no code unused."""

from collections.abc import Iterable, Iterator

import numpy as np

from .moments import PIECE, Array


def compact(codes: np.ndarray) -> np.ndarray:
    """The same groups, in the same order, without the codes that no row has."""
    used = np.bincount(codes) > 0
    return codes if used.all() else (np.cumsum(used, dtype=codes.dtype) - 1)[codes]


def group_count(codes: np.ndarray) -> int:
    return int(codes.max()) + 1


def crossed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The groups of rows that share both codes."""
    return np.unique(first.astype(np.int64) * group_count(second) + second, return_inverse=True)[1]


def outer_codes(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """For each inner group, the outer code of one of its rows."""
    codes = np.empty(group_count(inner), outer.dtype)
    codes[inner] = outer
    return codes


def is_nested(inner: np.ndarray, outer: np.ndarray) -> bool:
    """Whether each inner group lies within one outer group."""
    return inner is outer or bool((outer_codes(inner, outer)[inner] == outer).all())


def group_sums(pieces: Iterable[Array], codes: np.ndarray, count: int) -> Array:
    """The sums by group of consecutive `(k, rows)` pieces: `(k, count)`."""
    return np.asarray(sum(block_sums(rows, own, count) for rows, own in blocks(pieces, codes, count))).T


def blocks(pieces: Iterable[Array], codes: np.ndarray, count: int) -> Iterator[tuple[Array, np.ndarray]]:
    """The pieces as `(rows, k)` blocks with their codes. A block is long enough to be worth `count` sums."""
    block, start, filled = None, 0, 0
    for piece in pieces:
        if block is not None and filled + piece.shape[1] > len(block):
            yield block[:filled], codes[start : start + filled]
            block, start, filled = None, start + filled, 0
        if block is None:
            size = max(2 * count, PIECE // len(piece), piece.shape[1])
            block = np.empty((min(size, len(codes) - start), len(piece)))
        block[filled : filled + piece.shape[1]] = piece.T
        filled += piece.shape[1]
    if block is not None:
        yield block[:filled], codes[start : start + filled]


def block_sums(rows: Array, codes: np.ndarray, count: int, weights: Array | None = None) -> Array:
    """`(count, k)`."""
    from scipy.sparse import csc_array

    weights = np.ones(len(rows)) if weights is None else weights
    return csc_array((weights, codes, np.arange(len(rows) + 1)), shape=(count, len(rows))) @ rows


def singletons(groupings: list[np.ndarray]) -> np.ndarray:
    """The rows that are alone in some group, or would be once the others like them are gone."""
    alone = np.zeros(len(groupings[0]), dtype=bool)
    sizes = [np.bincount(codes) for codes in groupings]
    while any((size == 1).any() for size in sizes):
        new = ~alone & np.any(
            [(size == 1)[codes] for size, codes in zip(sizes, groupings, strict=True)], axis=0
        )
        alone |= new
        for size, codes in zip(sizes, groupings, strict=True):
            np.subtract.at(size, codes[new], 1)
    return alone


def connected_sets(many: np.ndarray, few: np.ndarray) -> int:
    """Into how many sets two groupings fall, where a row ties its two groups together."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    count = group_count(few)
    ties = outer_codes(many, few)[many].astype(np.int64) * count + few
    if count**2 <= len(few):
        ties = np.flatnonzero(np.bincount(ties))
    graph = coo_array((np.ones(len(ties), dtype=bool), np.divmod(ties, count)), shape=(count, count))
    return int(connected_components(graph, directed=False)[0])
