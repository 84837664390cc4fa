"""A model's columns with its fixed effects swept out."""

from collections.abc import Mapping, Sequence

import numpy as np

from ..core.absorbing import FixedEffects
from ..core.groups import compact
from ..core.moments import Array

# What is left of a column below this share of its length is the sweep's own error, and no variation.
SWALLOWED = 1e-8


class Absorbed:
    """The swept columns keep their means, so that the rest of the package sees a model with an intercept.

    Attributes:
        columns: `(k, rows)`: every model column, then the response.
        lengths: The root of each one's centred sum of squares before the sweep.
        swallowed: The positions of those that varied, but only with the effects.
    """

    def __init__(self, columns: Array, groupings: Mapping[str, np.ndarray], weights: Array | None) -> None:
        self.effects = FixedEffects([compact(codes) for codes in groupings.values()], weights)
        self._groupings, self.columns = groupings, columns
        means = np.average(columns, axis=1, weights=weights)[:, None]
        columns -= means
        self.lengths = _lengths(columns, weights)
        self._values = self.effects.sweep(columns, self.lengths)
        gone = _lengths(columns, weights) <= SWALLOWED * self.lengths
        self.swallowed = np.flatnonzero(gone & (self.lengths > 0)).tolist()
        columns[gone] = 0
        columns += means

    def by_level(self, kept: Sequence[int], slopes: Array) -> dict[str, dict[int, float]]:
        """For each absorbed column, what each of its levels adds to a prediction."""
        return {
            name: dict(zip(np.unique(codes).tolist(), values[-1] - slopes @ values[list(kept)], strict=True))
            for (name, codes), values in zip(self._groupings.items(), self._values, strict=True)
        }


def _lengths(columns: Array, weights: Array | None) -> Array:
    return np.sqrt(
        np.array([column @ (column if weights is None else column * weights) for column in columns])
    )
