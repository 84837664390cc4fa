"""The best subset of each size that a search has met so far."""

import numpy as np

from ..moments import Array
from ..term_sets import Terms
from .every import TIE


class Records:
    """By size: `sets`, and what they leave `unexplained`. Of two that tie, the smaller integer holds."""

    def __init__(self, terms: Terms, nothing: float) -> None:
        self.terms, self.nothing = terms, nothing
        self.unexplained = np.full(len(terms) + 1, np.inf)
        self.sets = np.zeros(len(terms) + 1, np.int64)

    def beaten(self, sizes: np.ndarray, sets: np.ndarray, unexplained: Array) -> np.ndarray:
        """Whether each of these would take the record for its size."""
        below, above = (
            self.unexplained * (1 - TIE) - self.nothing,
            self.unexplained * (1 + TIE) + self.nothing,
        )
        return unexplained < np.where(sets < self.sets[sizes], above[sizes], below[sizes])

    def offer(self, sets: np.ndarray, unexplained: Array) -> None:
        """Take any records among these sets. One that lacks a term that it needs does not count."""
        sizes = np.bitwise_count(sets)
        better = self.beaten(sizes, sets, unexplained)
        for term, needs in enumerate(self.terms.needs):
            if needs:
                better &= (sets >> term & 1 == 0) | self.terms.may_enter(term, sets)
        sets, sizes, unexplained = sets[better], sizes[better], unexplained[better]
        for size in set(sizes.tolist()):
            rivals, values = sets[sizes == size], unexplained[sizes == size]
            self.unexplained[size] = values.min()
            self.sets[size] = rivals[values <= values.min() * (1 + TIE) + self.nothing].min()
