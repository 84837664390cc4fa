"""The orders in which terms may enter: all of them equally likely, counted or drawn."""

from dataclasses import dataclass
from math import comb

import numpy as np

from ..moments import Array
from ..term_sets import Terms, members, set_of

# The most orders in a round.
ROUND = 32
# Past this many columns, orders are too slow for each term to be drawn at every turn. See `insertion`.
WIDE = 100
# Gibbs sweeps: the tests find the allowed orders equally likely after this many.
SWEEPS = 60


@dataclass(frozen=True)
class Odds:
    """How much likelier each step is when some orders are forbidden than when none is.

    Attributes:
        bound: The terms that need another or are needed.
        sets: The sets of them that can stand in a model, sorted.
        table: `(sets, terms)`: the odds that a term is the last into the set, or if absent the next.
    """

    bound: int
    sets: np.ndarray
    table: Array

    def of(self, sets: np.ndarray) -> Array:
        return self.table[np.searchsorted(self.sets, sets & self.bound)]


def bound_terms(terms: Terms) -> list[int]:
    """Those that need another or are needed, each after all that it needs."""
    bound = [i for i in range(len(terms)) if terms.needs[i] or terms.needed_by[i]]
    return sorted(bound, key=lambda i: terms.needs[i].bit_count())


def allowed_sets(terms: Terms, most: float = np.inf) -> np.ndarray | None:
    """The sets of bound terms that can stand in a model; None if there are more than `most`."""
    sets = np.zeros(1, np.int64)
    for term in bound_terms(terms):
        sets = np.concatenate([sets, sets[terms.may_enter(term, sets)] | 1 << term])
        if len(sets) > most:
            return None
    return np.sort(sets)


def odds(terms: Terms) -> Odds:
    """Count the orders that lead to each set, and those that lead on from it."""
    bound, sets = bound_terms(terms), allowed_sets(terms)
    assert sets is not None
    count, sizes = len(bound), np.bitwise_count(sets)
    steps = []
    for size in range(count):
        layer = np.flatnonzero(sizes == size)
        for term in bound:
            before = layer[terms.may_enter(term, sets[layer]) & (sets[layer] >> term & 1 == 0)]
            steps.append((size, term, before, np.searchsorted(sets, sets[before] | 1 << term)))
    to, onward = np.zeros((2, len(sets)))
    to[0] = onward[-1] = 1
    for *_, before, after in steps:
        to[after] += to[before]
    for *_, before, after in reversed(steps):
        onward[before] += onward[after]
    to /= onward[0]
    free = np.array([comb(count, size) for size in range(count + 1)])[sizes] * to * onward
    table = np.outer(free, [term not in bound for term in range(len(terms))])
    for size, term, before, after in steps:
        chance = to[before] * onward[after]
        table[before, term] = table[after, term] = count * comb(count - 1, size) * chance
    return Odds(set_of(bound), sets, table)


def is_wide(terms: Terms) -> bool:
    return sum(terms.widths) > WIDE


def round_size(terms: Terms) -> int:
    return 1 if is_wide(terms) else min(len(terms), ROUND)


def draw_orders(terms: Terms, rounds: int, rng: np.random.Generator) -> np.ndarray:
    """`(rounds, round_size, terms)`: each term's turn in each order. Rounds are independent.

    A round is rows of a random Latin square, so that every term has early and late turns in it.
    """
    count, size = len(terms), round_size(terms)
    starts, relabelled = rng.permuted(np.broadcast_to(np.arange(count), (2, rounds, count)), axis=-1)
    shifted = (starts[:, None] + np.arange(size)[:, None]) % count
    turns = np.take_along_axis(relabelled[:, None], shifted, axis=-1)
    turns = turns.astype(np.int16)
    if not (bound := bound_terms(terms)):
        return turns
    # The bound terms keep their turns among them, and share them out in an order that is allowed.
    ranks = _allowed_times(terms, rounds * size, rng).argsort(axis=-1).argsort(axis=-1)
    turns[..., bound] = np.take_along_axis(np.sort(turns[..., bound]), ranks.reshape(rounds, size, -1), -1)
    return turns


def _allowed_times(terms: Terms, draws: int, rng: np.random.Generator) -> Array:
    """A time for each bound term, uniform given that each comes after its needs, by Gibbs sampling."""
    bound = bound_terms(terms)
    neighbours = [(i, members(terms.needs[i]), members(terms.needed_by[i])) for i in bound]
    times = np.zeros((len(terms), draws))
    times[bound] = np.linspace(0, 1, len(bound) + 2)[1:-1, None]
    for _ in range(SWEEPS):
        for term, earlier, later in neighbours:
            low, high = times[earlier].max(axis=0, initial=0), times[later].min(axis=0, initial=1)
            times[term] = low + (high - low) * rng.random(draws)
    return times[bound].T
