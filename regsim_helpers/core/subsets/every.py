"""The fit of every subset of the terms, for a batch of data sets.

Terms are decided one at a time, which doubles the models in hand. Each model holds the triangular factor
of the undecided columns, net of those it took. Taking the next term is a slice of that factor, and
leaving it out is a few rotations. No cross-products are formed, so ill-conditioned designs keep their digits.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from ..echelon import echelon
from ..moments import Array, Moments, triangle
from ..term_sets import TermColumns, Terms, membership, set_of

# How many numbers to work on at once: few enough for the processor's cache, enough to keep NumPy busy.
PIECE = 2**17
SHORTEST_VECTOR = 2**10
LARGEST_PIECE = 2**22
# From this many columns, one QR leaves a term out sooner than a rotation for each of its cells.
WIDE_TERM = 16
# Two models tie if what they leave unexplained differs by this fraction, or is rounding in both.
TIE, NOTHING = 1e-9, 1e-22


def best_of_each_size(moments: Moments, terms: TermColumns = None) -> tuple[np.ndarray, Array]:
    """Each data set's best subsets, by trying all. Ties go to the earlier terms.

    Returns:
        Who is in, `(..., sizes, terms)`, and R², `(..., sizes)`. Sizes run from 0 to all terms.
    """
    terms = Terms.of(moments, terms)
    count, flat = len(terms), flattened(moments)
    sizes = np.bitwise_count(np.arange(2**count))
    of_size = [np.flatnonzero(sizes == size) for size in range(count + 1)]
    best, r2 = np.zeros((len(flat.means), count + 1), np.int64), np.zeros((len(flat.means), count + 1))
    step = max(LARGEST_PIECE // 4 >> count, 1)
    for start in range(0, len(best), step):
        part = flat[start : start + step]
        table = np.full((2**count, len(part.means)), np.inf)
        for batch, sets, unexplained in every_subset(part, terms):
            table[sets, batch] = unexplained
        for size, sets in enumerate(of_size):
            rivals = table[sets]
            least = rivals.min(axis=0)
            best[start : start + step, size] = sets[(rivals <= least * (1 + TIE) + NOTHING).argmax(axis=0)]
            r2[start : start + step, size] = 1 - least
    return membership(best.reshape(*moments.shape, -1), count), r2.reshape(*moments.shape, -1)


def work(terms: Terms) -> float:
    """The effort of trying every subset of one data set, in subsets of single predictors."""
    widths = np.sort(terms.widths)[::-1]
    remaining = widths.sum() - widths.cumsum() + 1
    return float(2.0 ** np.arange(len(widths)) @ (widths * remaining**2)) / 6


def flattened(moments: Moments) -> Moments:
    """The same data sets along exactly one axis."""
    return moments[np.ones(moments.shape, dtype=bool)] if len(moments.shape) != 1 else moments


def every_subset(moments: Moments, terms: Terms) -> Iterator[tuple[slice, np.ndarray, Array]]:
    """In pieces: a slice of the flattened batch, some sets, and their 1 − R² as `(sets, data sets)`."""
    return ((batch, sets, factors[0, 0]) for batch, sets, factors in every_factor(moments, terms))


def every_factor(
    moments: Moments, terms: Terms, carried: Sequence[int] = ()
) -> Iterator[tuple[slice, np.ndarray, Array]]:
    """The same with the factor of the `carried` predictors and the response, net of each set.

    It is laid out as in `_decide`, and every column is scaled to length 1.
    """
    # Wide terms go first, while the models are few.
    order = sorted(range(len(terms)), key=lambda term: -terms.widths[term])
    columns, skip, flat = [*terms.positions(order), *carried], len(terms.always), flattened(moments)
    step = max(min(SHORTEST_VECTOR, LARGEST_PIECE // (len(columns) + 1) ** 2), 1)
    for start in range(0, len(flat.means), step):
        batch = slice(start, start + step)
        reduced = echelon(flat[batch], columns)
        factors = np.moveaxis(reduced.factor[:, skip:, skip:], 0, -1)[:, :, None].copy()
        factors[-1, -1] = np.where(reduced.constant_response, np.nan, factors[-1, -1] ** 2)
        noise = [column if column.any() else None for column in reduced.noise.T[skip:]]
        for sets, left in _decide(factors, np.zeros(1, np.int64), order, terms, noise):
            yield batch, sets, left


def _decide(
    factors: Array, sets: np.ndarray, order: list[int], terms: Terms, noise: list[Array | None]
) -> Iterator[tuple[np.ndarray, Array]]:
    """`factors` is `(columns, columns, sets, data sets)`, with its last corner squared: it is 1 − R²."""
    if not order:
        yield sets, factors
        return
    models = factors[0, 0].size
    crowded = models > SHORTEST_VECTOR and max(factors.size, models << len(order)) > PIECE
    if len(sets) > 1 and (crowded or factors.size > LARGEST_PIECE):
        for half in (slice(len(sets) // 2), slice(len(sets) // 2, None)):
            yield from _decide(factors[:, :, half], sets[half], order, terms, noise)
        return
    term, rest = order[0], order[1:]
    width = terms.widths[term]
    without = terms.may_leave(term, sets) if terms.needed_by[term] else slice(None)
    taking = terms.may_enter(term, sets, set_of(rest)) if terms.needs[term] else slice(None)
    remaining, leaving = factors[width:, width:], sets[without]
    doubled = np.concatenate([remaining[:, :, without], remaining[:, :, taking]], axis=2)
    if width >= WIDE_TERM and all(floor is None for floor in noise[width:]):
        doubled[:, :, : len(leaving)] = _refactored(factors[:, width:, without])
    else:
        for row in factors[:width, width:, without]:
            _absorb(doubled[:, :, : len(leaving)], row.copy(), noise[width:])
    sets = np.concatenate([leaving, sets[taking] | 1 << term])
    yield from _decide(doubled, sets, rest, terms, noise[width:])


def _refactored(rows: Array) -> Array:
    """The triangular factor of more rows than columns, laid out as in `_decide`."""
    matrices = np.moveaxis(rows, (0, 1), (-2, -1)).copy()
    corner, matrices[..., -1, -1] = rows[-1, -1], 0
    factors = triangle(matrices)
    factors[..., -1, -1] = factors[..., -1, -1] ** 2 + corner
    return np.moveaxis(factors, (-2, -1), (0, 1))


def _absorb(factors: Array, row: Array, noise: list[Array | None]) -> None:
    """Rotate one more row into each factor, in place. A collinear column's row stays zero while it can."""
    for j, floor in enumerate(noise):
        pivot, entry = factors[j, j], row[j]
        length = np.sqrt(pivot * pivot + entry * entry)
        if floor is None:
            cos, sin = pivot / length, entry / length
        else:
            idle = length <= floor
            divisor = np.where(idle, np.inf, length)
            cos, sin, length = pivot / divisor + idle, entry / divisor, np.where(idle, 0, length)
        pivot[...] = length
        upper, lower = factors[j, j + 1 :], row[j + 1 :]
        turned = sin * upper
        upper *= cos
        upper += sin * lower
        lower *= cos
        lower -= turned
    factors[-1, -1] += row[-1] * row[-1]
