"""What a row's group, and the rows next to it in time, say about it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..groups import group_count
from ..moments import Array


@dataclass(frozen=True, eq=False)
class Fellows:
    """The other rows of each row's group."""

    codes: np.ndarray

    @cached_property
    def _others(self) -> Array:
        return np.maximum(np.bincount(self.codes) - 1.0, 1)[self.codes]

    def means(self, columns: Array) -> Array:
        """Their mean of each of `(rows, k)` columns; zero for a row that is alone."""
        count = group_count(self.codes)
        sums = np.column_stack([np.bincount(self.codes, column, count) for column in columns.T])
        return (sums[self.codes] - columns) / self._others[:, None]


@dataclass(frozen=True, eq=False)
class Adjacent:
    """The row before and the row after. `linked` tells which rows have the next one in their own series."""

    linked: np.ndarray

    def means(self, columns: Array) -> Array:
        sums, counts = np.zeros_like(columns), np.zeros(len(columns))
        before = np.flatnonzero(self.linked)
        for own, other in [(before, before + 1), (before + 1, before)]:
            sums[own] += columns[other]
            counts[own] += 1
        return sums / np.maximum(counts, 1)[:, None]


Neighbours = Fellows | Adjacent
