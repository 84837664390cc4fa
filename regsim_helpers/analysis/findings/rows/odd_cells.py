"""Values far from the rest of their column: a wrong unit, a slipped decimal point, a code for "missing"."""

from dataclasses import dataclass, replace

import numpy as np

from ....core.moments import Array
from ....core.ols import critical_t
from ....model.fit import Fit
from .separation import threshold

# No value is odd within this many standard deviations, nor where one normal column in a hundred reaches.
NEAREST, CHANCE = 4, 0.01
# One side of a column is this many times as long as the other. Chance gives the first at 60 rows one time in
# five, so it counts as no skew. From the second the skew counts in full.
SLIGHT_SKEW, PLAIN_SKEW = 1.3, 2
# The skew that is assumed where half of a column is one value, as for a rare count.
UNKNOWN_SKEW = 5
# A positive value this many times smaller than the lowest decile is odd, if that decile is not near zero.
TINY, NEAR_ZERO = 100, 0.25


@dataclass(frozen=True)
class Spread:
    """The usual values of a variable.

    Attributes:
        low, high: About its first and last decile.
        score: How many standard deviations these lie from the median, in a normal column.
        odd: The values below and above which a cell is odd.
    """

    low: float
    median: float
    high: float
    score: float
    odd: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(cls, values: Array, rows: int) -> "Spread | None":
        """From a sample of `rows` rows. None if nearly all values are the same."""
        ordered, count = np.sort(values), len(values)
        # A column with one usual value has its range in the tails.
        for tail in (0.1, 0.03):
            outside = int(np.ceil(tail * (count - 1)))
            low, high = float(ordered[outside]), float(ordered[-1 - outside])
            if low < high:
                break
        else:
            return None
        median = float(ordered[(count - 1) // 2] + ordered[count // 2]) / 2
        spread = cls(low, median, high, float(critical_t(np.inf, 1 - (2 * outside + 1) / count)))
        # Deciles estimate a spread as well as half so many rows do.
        limit = max(NEAREST, float(critical_t(count / 2, 1 - CHANCE / rows)))
        tails = ordered[: outside + 1], ordered[-1 - outside :]
        below, above = (threshold(spread.sizes(end), limit, outside, whole=count == rows) for end in tails)
        tiny = low / TINY if ordered[0] > 0 and low > NEAR_ZERO * median else -np.inf
        return replace(spread, odd=(max(spread.value(-below), tiny), spread.value(above)))

    def is_odd(self, values: Array) -> np.ndarray:
        return (values < self.odd[0]) | (values > self.odd[1])

    def sizes(self, values: Array, skewed: bool = True) -> Array:
        """Distances from the median in standard deviations, on the scale that evens out any skew."""
        distances = values - self.median
        sizes = np.empty(len(values))
        for side, chosen in [(-1, distances < 0), (1, distances >= 0)]:
            reach, skew = self._side(side)
            scaled = np.abs(distances[chosen]) / reach
            sizes[chosen] = np.log1p((skew - 1) * scaled) / np.log(skew) if skewed and skew > 1 else scaled
        return self.score * sizes

    def value(self, size: float) -> float:
        """The value of this size: below the median if it is negative."""
        reach, skew = self._side(size)
        scaled = abs(size) / self.score
        with np.errstate(over="ignore"):
            scaled = np.expm1(scaled * np.log(skew)) / (skew - 1) if skew > 1 else scaled
        return self.median + float(np.copysign(reach * scaled, size))

    def _side(self, side: float) -> tuple[float, float]:
        """The reach of this side's decile, and its ratio to the other's, which fixes a shifted log-normal."""
        above, below = self.high - self.median, self.median - self.low
        own, other = (above, below) if side > 0 else (below, above)
        skew = own / other if other > 0 else UNKNOWN_SKEW
        if side > 0 and self.low > 0:
            # A positive column that spans a wide ratio is usually skewed, whatever a few rows show.
            skew = max(skew, np.sqrt(skew * np.sqrt(self.high / self.low)))
        counted = np.interp(skew, [SLIGHT_SKEW, PLAIN_SKEW], [0, 1])
        return max(own, (own + other) / 2), float(skew**counted)


def spreads(fit: Fit) -> dict[str, Spread]:
    """For the response and each numeric variable. Of several made from one column, only the first."""
    specification, found, seen = fit.specification, {}, set[str]()
    for variable in [*specification.variables.values(), specification.response]:
        if variable.levels is None and not variable.parts and not seen.issuperset(variable.inputs):
            seen.update(variable.inputs)
            if spread := Spread.of(fit.sample.rows.values(variable.name), fit.n):
                found[variable.name] = spread
    return found
