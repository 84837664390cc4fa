"""The units that enter and leave a model whole. A set of them is an integer with bit i for term i."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .moments import Moments


@dataclass(frozen=True)
class Terms:
    """Predictors, factors or groups of them: each counts as one term.

    Attributes:
        columns: Each term's positions among the predictors.
        needs: For each term, the set of all that must enter before it, as an interaction's main effects.
        always: The positions of predictors that are in every model.
    """

    columns: Sequence[Sequence[int]]
    needs: Sequence[int]
    always: Sequence[int] = ()

    @classmethod
    def of(cls, moments: Moments, terms: "TermColumns") -> "Terms":
        if isinstance(terms, Terms):
            return terms
        columns = [[j] for j in range(moments.p)] if terms is None else terms
        return cls(columns, [0] * len(columns))

    def __len__(self) -> int:
        return len(self.columns)

    @cached_property
    def needed_by(self) -> list[int]:
        """For each term, the set of all that must wait for it."""
        waiting = [0] * len(self)
        for term, other in self.pairs.T.tolist():
            waiting[other] |= 1 << term
        return waiting

    @cached_property
    def pairs(self) -> np.ndarray:
        """`(2, needs)`: each term that needs another, and that other."""
        found = [(term, other) for term, needs in enumerate(self.needs) for other in members(needs)]
        return np.array(found, dtype=int).reshape(-1, 2).T

    @cached_property
    def widths(self) -> list[int]:
        return [len(columns) for columns in self.columns]

    def positions(self, terms: Iterable[int]) -> list[int]:
        """The predictors of the model with these terms, in their order, after those always in."""
        return [*self.always, *(j for term in terms for j in self.columns[term])]

    def may_enter(self, term: int, sets: np.ndarray, undecided: int = 0) -> np.ndarray:
        """Whether each set holds all that `term` needs, or may yet."""
        needs = self.needs[term] & ~undecided
        return sets & needs == needs

    def may_leave(self, term: int, sets: np.ndarray) -> np.ndarray:
        """Whether each set holds nothing that needs `term`."""
        return sets & self.needed_by[term] == 0


# Lists of column positions, or None for one term a predictor.
TermColumns = Terms | Sequence[Sequence[int]] | None


def members(terms: int) -> list[int]:
    """The terms in a set."""
    return [i for i in range(terms.bit_length()) if terms >> i & 1]


def set_of(terms: Iterable[int]) -> int:
    return sum(1 << int(term) for term in set(terms))


def membership(sets: np.ndarray, count: int) -> np.ndarray:
    """`(..., count)`: whether each term is in each set."""
    octets = np.ascontiguousarray(sets[..., None], dtype="<i8").view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=count, bitorder="little").view(bool)
