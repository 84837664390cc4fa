"""Shapley (LMG) shares of R²: what each term adds, averaged over the orders in which they can enter."""

from collections.abc import Callable
from math import comb

import numpy as np

from ..moments import Array, Moments
from ..subsets.every import every_subset
from ..term_sets import TermColumns, Terms, membership
from .orders import odds


def shapley(
    moments: Moments, terms: TermColumns = None, advance: Callable[[float], object] | None = None
) -> Array:
    """Exact shares, `(..., terms)`. They sum to R², less that of any predictors that are always in.

    `advance` is told how many more subsets have been fitted.
    """
    terms = Terms.of(moments, terms)
    count = len(terms)
    # The chance that a term follows exactly a given set of each size.
    chance = np.array([*(1 / (count * comb(count - 1, size)) for size in range(count)), 0])
    hierarchy = odds(terms) if any(terms.needs) else None
    shares = np.zeros((int(np.prod(moments.shape)), count))
    for batch, sets, unexplained in every_subset(moments, terms):
        sizes, inside = np.bitwise_count(sets).astype(np.intp), membership(sets, count)
        # A set's 1 − R² counts for the term that comes next, and against the one that came last.
        next_in, last_in = unexplained.T * chance[sizes], unexplained.T * chance[sizes - 1]
        if hierarchy is None:
            shares[batch] += next_in.sum(axis=1, keepdims=True) - (next_in + last_in) @ inside.astype(float)
        else:
            weights = hierarchy.of(sets)
            shares[batch] += next_in @ weights - (next_in + last_in) @ (weights * inside)
        if advance:
            advance(unexplained.size)
    return np.maximum(shares, 0).reshape(*moments.shape, count)
