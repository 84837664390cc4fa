"""Fixed effects, swept out of the columns without a dummy for any level."""

from functools import cached_property
from itertools import combinations
from typing import Any

import numpy as np

from .conjugate_gradients import conjugate_gradients
from .groups import connected_sets, crossed, group_count, is_nested
from .moments import Array

# The effects are solved for until what they leave in a column is this share of its length.
TOLERANCE = 1e-11


class FixedEffects:
    """One effect for each group of each grouping. Time and memory grow with rows plus levels."""

    def __init__(self, groupings: list[np.ndarray], weights: Array | None = None) -> None:
        self.groupings, self.weights = groupings, weights
        self.totals = [np.bincount(codes, weights).astype(float) for codes in groupings]
        self._order = sorted(range(len(groupings)), key=lambda i: -len(self.totals[i]))

    @cached_property
    def parameters(self) -> int:
        """The degrees of freedom that they spend besides the intercept's.

        Exact for two groupings. Of more, it may count a few that three of them share.
        """
        ordered = [self.groupings[i] for i in self._order]
        shared = [
            max(connected_sets(many, few) for many in ordered[:i]) for i, few in enumerate(ordered) if i
        ]
        return sum(map(len, self.totals)) - sum(shared) - 1

    def parameters_across(self, clusterings: tuple[np.ndarray, ...]) -> int:
        """Those of the groupings that no clustering contains."""
        across = [codes for codes in self.groupings if not any(is_nested(codes, c) for c in clusterings)]
        return min(sum(group_count(codes) - 1 for codes in across), self.parameters)

    @cached_property
    def leverage(self) -> Array:
        """What they add to the intercept's. Exact for one grouping, and for balanced ones."""
        weights = 1.0 if self.weights is None else self.weights
        pairs = zip(self.groupings, self.totals, strict=True)
        left = np.prod([1 - weights / total[codes] for codes, total in pairs], axis=0)
        return np.maximum(1 - left - weights / self.totals[0].sum(), 0)

    def sweep(self, columns: Array, lengths: Array) -> list[Array]:
        """Take the effects out of centred `(k, rows)` columns, in place, and return each `(k, levels)`.

        The grouping with the most levels goes by its means, and the others are solved for.
        """
        sums = [np.empty((len(columns), len(total))) for total in self.totals]
        for j, column in enumerate(columns):
            weighted = column if self.weights is None else column * self.weights
            for own, codes in zip(sums, self.groupings, strict=True):
                own[j] = np.bincount(codes, weighted)
        largest, *others = self._order
        effects = {largest: sums[largest] / self.totals[largest]}
        if others:
            effects = self._solved(effects[largest], np.hstack([sums[i] for i in others]), lengths)
        for j, column in enumerate(columns):
            for i, values in effects.items():
                column -= values[j].take(self.groupings[i], mode="clip")
        return [effects[i] for i in range(len(effects))]

    def held_out(self, columns: Array, clusters: np.ndarray) -> Array:
        """Swept `(k, rows)` columns, times the weights' roots, as the jackknife over clusters needs them.

        Leaving a cluster out moves each effect that other clusters share with it. This allows for that:
        exactly for one such grouping or for balanced ones, and closely otherwise.
        """
        roots = np.ones(len(clusters)) if self.weights is None else np.sqrt(self.weights)
        for codes, total in zip(self.groupings, self.totals, strict=True):
            if is_nested(codes, clusters):
                continue
            cells = crossed(codes, clusters)
            own = np.bincount(cells, roots**2)[cells]
            outside = 1 - own / total[codes]
            gain = roots * (np.where(outside > 1e-12, outside, 1) ** -0.5 - 1) / own
            columns = np.array([c + gain * np.bincount(cells, roots * c)[cells] for c in columns])
        return columns

    def _solved(self, means: Array, sums: Array, lengths: Array) -> dict[int, Array]:
        largest, *others = self._order
        starts = np.cumsum([0, *(len(self.totals[i]) for i in others)])
        placed = [self.groupings[i] + start for i, start in zip(others, starts, strict=False)]
        totals = np.concatenate([self.totals[i] for i in others])[:, None]
        size, within = len(totals), self.totals[largest][:, None]
        shared = self._overlap([(self.groupings[largest], codes) for codes in placed], (len(within), size))
        mutual = self._overlap(list(combinations(placed, 2)), (size, size)) if len(others) > 1 else None
        scale = (len(others) * totals) ** -0.5

        def multiply(scaled: Array) -> Array:
            values = scale * scaled
            product = totals * values - shared.T @ (shared @ values / within)
            return scale * (product if mutual is None else product + mutual @ values + mutual.T @ values)

        targets = scale * (sums.T - shared.T @ means.T)
        solved = scale * conjugate_gradients(multiply, targets, TOLERANCE * lengths)
        parts = np.split(np.ascontiguousarray(solved.T), starts[1:-1], axis=1)
        return {largest: means - (shared @ solved / within).T} | dict(zip(others, parts, strict=True))

    def _overlap(self, pairs: list[tuple[np.ndarray, np.ndarray]], shape: tuple[int, int]) -> Any:
        """The weight of the rows that each two groups share, as a sparse matrix."""
        from scipy.sparse import coo_array

        weights = np.ones(len(self.groupings[0])) if self.weights is None else self.weights
        places = tuple(np.concatenate(side, dtype=np.int32) for side in zip(*pairs, strict=True))
        return coo_array((np.tile(weights, len(pairs)), places), shape=shape).tocsr()
