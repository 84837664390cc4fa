"""How well a study's estimates did, with Monte Carlo errors, from sums that add across batches."""

from typing import Any, NamedTuple

import numpy as np

from ..core.moments import Array, ratio
from ..core.ols import critical_t

MEASURES = ["bias", "emp_se", "rmse", "coverage", "power", "wrong_sign", "type_s", "exaggeration"]
# The measures that are shown only where methods are compared.
COMPARING = ["width", "kept", "failed"]


class BatchEstimates(NamedTuple):
    """A method's slopes, standard errors and intervals, each `(data sets, p)`. NaN if it has none."""

    values: Array
    se: Array
    low: Array
    high: Array

    @classmethod
    def with_t(cls, values: Array, se: Array, df: Any, level: float) -> "BatchEstimates":
        # The quantile is slow, and data sets share few degrees of freedom.
        distinct = np.unique(df)
        reach = critical_t(distinct, level)[np.searchsorted(distinct, df)] * se
        return cls(values, se, values - reach, values + reach)


def tally(found: BatchEstimates, true: Array) -> Array:
    """The sums over a batch of data sets that `performance` needs, `(sums, p)`."""
    estimated = np.isfinite(found.values)
    values = np.where(estimated, found.values, 0)
    width = found.high - found.low
    bounded = estimated & ~np.isnan(width)
    width = np.where(bounded, width, 0)
    error = (values - true) * estimated
    covered = bounded & (found.low <= true) & (true <= found.high)
    significant = bounded & ((found.low > 0) | (found.high < 0))
    wrong = values * true < 0
    size, square = significant * np.abs(values), error * error
    counts = [np.ones_like(error), estimated, bounded]
    events = [covered, significant, wrong, significant & wrong, values != 0]
    powers = [error, square, square * error, square * square, size, size * size, width, width * width]
    return np.array([*counts, *events, *powers]).sum(axis=1)


def performance(sums: Array, true: Array) -> dict[str, Array]:
    """Each measure and its `_mcse`. Those about signs and sizes are NaN where the truth is zero."""
    tried, reps, intervals, covered, significant, wrong, significant_wrong, kept = sums[:8]
    *powers, size, size_squared, width, width_squared = sums[8:]
    m1, m2, m3, m4 = (ratio(power, reps) for power in powers)
    variance = _variance(m1, m2, reps)
    fourth = m4 - 4 * m1 * m3 + 6 * m1**2 * m2 - 3 * m1**4
    # The fourth moment keeps this right for heavy tails, where the usual normal formula is too small.
    variance_mcse = np.sqrt(ratio(np.maximum(fourth - variance**2 * ratio(reps - 3, reps - 1), 0), reps))
    signed = np.where(true == 0, np.nan, 1.0)
    measures = {
        "bias": _mean(powers[0], powers[1], reps),
        "emp_se": (np.sqrt(variance), ratio(variance_mcse, 2 * np.sqrt(variance))),
        "rmse": (np.sqrt(m2), ratio(_mean(powers[1], powers[3], reps)[1], 2 * np.sqrt(m2))),
        "coverage": rate(covered, intervals),
        "power": rate(significant, intervals),
        "wrong_sign": rate(wrong * signed, reps),
        "type_s": rate(significant_wrong * signed, significant),
        "exaggeration": tuple(ratio(v, np.abs(true)) for v in _mean(size, size_squared, significant)),
        "width": _mean(width, width_squared, intervals),
        "kept": rate(kept, reps),
        "failed": rate(tried - np.where(intervals > 0, intervals, reps), tried),
    }
    return {
        name + suffix: value
        for name, pair in measures.items()
        for suffix, value in zip(["", "_mcse"], pair, strict=True)
    }


def rate(events: Array, trials: Array) -> tuple[Array, Array]:
    """A proportion and its Monte Carlo standard error."""
    share = ratio(events, trials)
    return share, np.sqrt(ratio(share * (1 - share), trials))


def _mean(total: Array, squares: Array, count: Array) -> tuple[Array, Array]:
    mean = ratio(total, count)
    return mean, np.sqrt(ratio(_variance(mean, ratio(squares, count), count), count))


def _variance(mean: Array, mean_square: Array, count: Array) -> Array:
    return np.maximum(mean_square - mean**2, 0) * ratio(count, count - 1)
