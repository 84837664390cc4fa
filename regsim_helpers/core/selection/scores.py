"""Rules that rank the terms by one look at the full model."""

import numpy as np

from ..indicators import contributions, efficiency
from ..moments import Array
from ..ols import OLS, f_p_value
from ..reference_matrix import standardised_reference_correlations
from .candidates import PERFECT, Candidates, Choice, ranked, settled
from .submodel import Submodel

# The customary level, whatever that of the intervals.
SIGNIFICANCE = 0.05


def by_t(candidates: Candidates) -> Choice:
    """The smallest p-values in the full model; on its own, those below 0.05."""
    full, widths = Submodel(candidates, full=True), candidates.widths
    f = full.changes() / widths / (np.maximum(full.rss, PERFECT)[:, None] / candidates.df)
    p = f_p_value(f, widths, candidates.df)
    if candidates.tests is not None:
        given_f, given_p = candidates.tests()
        f, p = np.where(np.isnan(given_p), f, given_f), np.where(np.isnan(given_p), p, given_p)
    # Past the smallest p-value that a float holds, the statistic itself keeps the order.
    evidence = np.where(p > 1e-300, -np.log(np.maximum(p, 1e-300)), 700 + np.log1p(f * widths))
    return ranked(candidates, np.log1p(evidence), lambda: p < SIGNIFICANCE)


def by_ei(candidates: Candidates) -> Choice:
    return ranked(candidates, efficiency(candidates.term_correlation))


def by_reference_matrix(candidates: Candidates) -> Choice:
    """With every mean and SD at 1, as in the paper's design, so that no origin matters."""
    return ranked(candidates, standardised_reference_correlations(candidates.term_correlation))


def by_contribution(candidates: Candidates) -> Choice:
    return ranked(candidates, _contributions(candidates))


def by_ei_and_contribution(candidates: Candidates) -> Choice:
    """The sum of the two ranks. Among equal sums, the larger contribution wins."""
    contribution = _contributions(candidates)
    ranks = _ranks(efficiency(candidates.term_correlation)) + _ranks(contribution)
    return ranked(candidates, ranks, tiebreak=contribution)


def _contributions(candidates: Candidates) -> Array:
    return candidates.by_term(contributions(OLS(candidates.moments)))


def _ranks(score: Array) -> Array:
    """How many terms each one beats. An equal counts as half."""
    score = settled(score)
    mine, others = score[:, :, None], score[:, None]
    return (mine > others).sum(axis=-1) + (mine == others).sum(axis=-1) / 2
