"""Rows in groups. A grouping gives each row a code, from 0 up, with no code unused."""

import numpy as np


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
