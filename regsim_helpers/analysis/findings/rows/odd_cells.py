"""Values far from the rest of their column: a wrong unit, a slipped decimal point, a code for "missing"."""

from dataclasses import dataclass

import numpy as np

from ....core.moments import Array
from ....core.ols import critical_t
from ....model.fit import Fit
from .separation import threshold

# From the median to a decile of a normal column, in standard deviations.
DECILE = 1.2816
# No value is odd within this many standard deviations, nor where one normal column in a hundred reaches.
NEAREST, CHANCE = 4, 0.01
# At 60 rows chance alone makes one side of a symmetric column this many times as long, one time in ten.
CHANCE_SKEW = 1.5
# The skew that is assumed where the lower half of a column is one value, as for a rare count.
UNKNOWN_SKEW = 5
# A positive value this many times smaller than the lowest decile is odd, if that decile is not near zero.
TINY, NEAR_ZERO = 100, 0.25


@dataclass(frozen=True)
class Spread:
    """The usual values of a variable: its median, each decile's distance from it, and what is `odd`."""

    median: float
    below: float
    above: float
    odd: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(cls, values: Array, rows: int) -> "Spread | None":
        """From a sample of `rows` rows. None if nearly all values are the same."""
        ordered, last = np.sort(values), len(values) - 1
        median = float(ordered[last // 2] + ordered[(last + 1) // 2]) / 2
        # A column with one usual value has its range in the tails.
        for tail in (0.1, 0.03):
            inward = int(np.ceil(tail * last))
            if ordered[inward] < ordered[last - inward]:
                break
        else:
            return None
        spread = cls(median, median - ordered[inward], ordered[last - inward] - median)
        limit = max(NEAREST, float(critical_t(np.inf, 1 - CHANCE / rows)))
        tails = ordered[: inward + 1], ordered[last - inward :]
        ends = [threshold(spread.sizes(end), limit, inward, whole=len(values) == rows) for end in tails]
        lowest = median - spread.below
        tiny = lowest / TINY if ordered[0] > 0 and lowest > NEAR_ZERO * median else -np.inf
        low, high = spread.value(-ends[0]), spread.value(ends[1])
        return cls(median, spread.below, spread.above, (max(low, tiny), high))

    def is_odd(self, values: Array) -> np.ndarray:
        return (values < self.odd[0]) | (values > self.odd[1])

    def sizes(self, values: Array, skewed: bool = True) -> Array:
        """Distances from the median in standard deviations, on the scale that evens out any skew."""
        distances = values - self.median
        sizes = np.empty(len(values))
        for side, chosen in [(-1, distances < 0), (1, distances >= 0)]:
            reach, skew = self._side(side)
            scaled = np.abs(distances[chosen]) / reach
            sizes[chosen] = DECILE * (
                np.log1p((skew - 1) * scaled) / np.log(skew) if skewed and skew > 1 else scaled
            )
        return sizes

    def value(self, size: float) -> float:
        """The value of this size: below the median if it is negative."""
        reach, skew = self._side(size)
        scaled = abs(size) / DECILE
        with np.errstate(over="ignore"):
            scaled = np.expm1(scaled * np.log(skew)) / (skew - 1) if skew > 1 else scaled
        return self.median + float(np.copysign(reach * scaled, size))

    def _side(self, side: float) -> tuple[float, float]:
        """The reach of this side's decile, and its ratio to the other's, which fixes a shifted log-normal."""
        own, other = (self.above, self.below) if side > 0 else (self.below, self.above)
        skew = own / other / CHANCE_SKEW if other > 0 else UNKNOWN_SKEW
        return max(own, (own + other) / 2), skew


def spreads(fit: Fit) -> dict[str, Spread]:
    """For the response and each numeric variable. Of several made from one column, only the first."""
    specification, found, seen = fit.specification, {}, set[str]()
    for variable in [*specification.variables.values(), specification.response]:
        if variable.levels is None and not variable.parts and not seen.issuperset(variable.inputs):
            seen.update(variable.inputs)
            if spread := Spread.of(fit.sample.rows.values(variable.name), fit.n):
                found[variable.name] = spread
    return found
