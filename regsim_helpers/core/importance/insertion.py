"""What each term adds to R² wherever in an order it is inserted, from one factorisation of that order.

Among hundreds of terms, few are ever drawn first, where a term gains most. The gains in the drawn orders
would then miss most of a share, and so would their standard error. Here every term is tried at every depth.
"""

from itertools import pairwise

import numpy as np

from ..moments import Array
from ..term_sets import Terms

# An order is cut at about this many depths. More cost time, and no longer lower the error.
CUTS = 24


def inserted_gains(lower: Array, terms: Terms, turns: np.ndarray, singular: np.ndarray) -> Array:
    """For each term, an unbiased estimate of its mean gain over the places that it may take among the others.

    Args:
        lower: The lower triangular factor of the columns in this order, the response last.
        terms: The terms.
        turns: Each term's turn.
        singular: The terms whose columns cannot be solved for together. They get their gain in this order.
    """
    from scipy.linalg.lapack import dtrtri

    effects, factor, widths = lower[-1, :-1], lower[:-1, :-1], np.array(terms.widths)
    starts = np.append(0, np.cumsum(widths[np.argsort(turns)]))
    explained = np.append(0, np.cumsum(effects**2))
    own = explained[starts[turns + 1]] - explained[starts[turns]]
    cuts, weights = _cuts(turns)
    spans = list(pairwise([0, *starts[cuts], len(effects)]))
    dual = dtrtri(factor.T)[0]
    gains = np.tile(own, (len(cuts), 1))
    for width in np.unique(widths[(widths > 0) & ~singular]):
        alike = np.flatnonzero((widths == width) & ~singular)
        rows = starts[turns[alike], None] + np.arange(width)
        inside = turns[alike] < cuts[:, None]
        # A term past the cut adds what is left of it there. One before the cut would take away its dual.
        adding = _projections(factor, rows, effects, spans[:0:-1], ~inside[::-1])[::-1]
        gains[:, alike] = adding + _projections(dual, rows, effects, spans[:-1], inside)
    first, last = _allowed_cuts(terms, turns)
    allowed = (cuts[:, None] >= first) & (cuts[:, None] <= last)
    return own + weights @ ((gains - own) * allowed) / (last - first)


def _cuts(turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """One depth from each of some ranges, which are narrow where gains change fast, and the ranges' sizes."""
    edges = np.unique(np.rint(np.geomspace(1, len(turns) + 2, CUTS)).astype(int)) - 1
    # The order is the seed, so that a resample in the same order has the same cuts.
    return np.random.default_rng(turns.astype(np.uint32)).integers(edges[:-1], edges[1:]), np.diff(edges)


def _projections(
    vectors: Array, rows: np.ndarray, effects: Array, spans: list[tuple[int, int]], wanted: np.ndarray
) -> Array:
    """`(spans, terms)`: the squared length of `effects` along each term's `rows`, over the spans so far."""
    count, width = rows.shape
    gram, inner = np.zeros((count, width, width)), np.zeros((count, width, 1))
    lengths = np.zeros(wanted.shape)
    for i, (start, stop) in enumerate(spans):
        part = vectors[rows, start:stop]
        gram += part @ part.mT
        inner += part @ effects[start:stop, None]
        some = wanted[i]
        solved = inner[some] / gram[some] if width == 1 else np.linalg.solve(gram[some], inner[some])
        lengths[i, some] = np.sum(inner[some] * solved, axis=(1, 2))
    return lengths


def _allowed_cuts(terms: Terms, turns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and last depth at which each term is after all that it needs, and before all that need it."""
    first, last = np.zeros(len(turns), int), np.full(len(turns), len(turns))
    later, earlier = terms.pairs
    np.maximum.at(first, later, turns[earlier] + 1)
    np.minimum.at(last, earlier, turns[later])
    return first, last
