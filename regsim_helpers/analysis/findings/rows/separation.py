"""Telling values that stand apart from the end of a long tail."""

import numpy as np

from ....core.moments import Array

# A break leaves the next size this many times smaller. In a Pareto tail of index 2, k times the log of the
# ratio after the k-th largest is exponential with a mean of a half, so a large group needs a smaller break.
BREAK, LARGE_GROUP_BREAK = 1.5, 8
# The rows that a sample missed reach further than its own, but seldom this many times as far.
UNSAMPLED_REACH = 2


def threshold(sizes: Array, limit: float, most: int, whole: bool) -> float:
    """The size beyond which at most `most` values lie past `limit`, with a break before the rest.

    `whole` says that `sizes` are those of all rows, and not of a sample.
    """
    most = min(most, int(np.count_nonzero(sizes > limit)), len(sizes) - 1)
    largest = np.maximum(np.sort(np.partition(sizes, -most - 1)[-most - 1 :])[::-1], 1e-300)
    steps = np.diff(-np.log(largest))
    breaks = np.flatnonzero((steps >= np.log(BREAK)) | (steps * np.arange(1, most + 1) >= LARGE_GROUP_BREAK))
    if len(breaks):
        return max(limit, float(np.sqrt(largest[breaks[-1]] * largest[breaks[-1] + 1])))
    return np.inf if whole else max(limit, UNSAMPLED_REACH * float(largest[0]))
