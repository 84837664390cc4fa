"""Rules that keep the terms to which the lasso gives a slope."""

from itertools import combinations
from math import comb

import numpy as np

from ..moments import Array
from ..ols import OLS
from .candidates import Candidates, Choice, Mask, ranked
from .cross_validation import mean_rows
from .paths import elastic_net, lars, solving
from .products import matrix_vector

# This many halves give how often a term is kept to within about 0.05.
HALVES = 100
# Well above a half, which a term would reach by chance at the edge of the penalty.
STABLE = 0.8
# The penalty when there is no noise to set it by.
LEAST_PENALTY = 1e-6


def by_lasso(candidates: Candidates) -> Choice:
    """The first terms to enter the path; on its own, those in it at the cross-validated penalty."""

    def first_to_enter(size: int) -> Mask:
        with solving():
            entries = np.array([_entry_penalties(rows) for rows in mean_rows(candidates.moments)])
        return candidates.places(candidates.by_term(entries, np.maximum)) < size

    def cross_validated() -> Mask:
        chosen = candidates.by_term(candidates.cross_validation.tuned("lasso").slopes != 0, np.logical_or)
        return chosen | candidates.needed_by(chosen)

    return Choice(first_to_enter, cross_validated)


def by_stability(candidates: Candidates) -> Choice:
    """How often the lasso keeps a term on half of the rows; on its own, in 80% of the halves or more.

    The penalty is the standard error that a lone slope has on a half. Terms that are kept equally often
    are ranked by the lasso's pull on them: the slope's size, plus the tie to the residuals.
    """
    folds, sigma = candidates.folds, OLS(candidates.moments).sigma
    parts = halves(folds.shape[0])
    kept, pull = np.zeros((2, len(sigma), len(candidates)))
    with solving():
        for part in parts:
            half = folds[part].merged()
            rows = mean_rows(half)
            penalties = np.maximum(sigma / np.sqrt(half.weight), LEAST_PENALTY)[:, None]
            slopes = np.concatenate(
                [elastic_net(*one, l1_ratio=1) for one in zip(rows, penalties, strict=True)]
            )
            ties = matrix_vector(rows[..., :-1].mT, rows[..., -1] - matrix_vector(rows[..., :-1], slopes))
            kept += candidates.by_term(slopes != 0, np.logical_or)
            pull += candidates.by_term(np.abs(slopes) + np.abs(ties), np.maximum)
    frequency = kept / len(parts)
    return ranked(candidates, frequency, lambda: frequency >= STABLE, tiebreak=pull / len(parts))


def halves(folds: int) -> np.ndarray:
    """Sets of half the folds: all of them if they are few, else a fixed draw of disjoint pairs.

    The rows were dealt to the folds at random, so any fixed set of folds is a random half.
    """
    size = folds // 2
    if comb(folds, size) <= HALVES:
        return np.array(list(combinations(range(folds), size)))
    orders = np.random.default_rng(0).permuted(np.tile(np.arange(folds), (HALVES // 2, 1)), axis=1)
    return orders[:, : 2 * size].reshape(HALVES, size)


def _entry_penalties(rows: Array) -> Array:
    """The penalty at which each column first gets a slope; zero if it never does."""
    penalties, slopes = lars(rows)
    return ((slopes[1:] != 0) * penalties[:-1, None]).max(axis=0, initial=0)
