"""Rules that weigh every subset of the terms."""

from functools import cache, partial

import numpy as np

from ... import limits
from ...errors import InputError
from ...progress import progress_bar
from ..importance.method import is_exact, sampled_turns, usual_orders
from ..importance.sampled_shapley import SampledShapley, in_term_order
from ..importance.shapley import shapley
from ..moments import Array
from ..subsets.best import FEW, best_subsets
from ..subsets.every import best_of_each_size, every_subset
from ..term_sets import membership
from .candidates import Candidates, Choice, Mask, criterion, ranked, settled

# A ranking needs less precision than the shares themselves, so it takes this part of the usual orders.
ORDERS_TO_RANK = 0.2
# Up to this many terms, a model with factors has the BIC of every subset tried.
ALL_TRIED = 25


def by_shapley(candidates: Candidates) -> Choice:
    """The largest shares of R². Past the limit for exact shares, they come from sampled orders."""
    moments, terms, count = candidates.moments, candidates.terms, len(candidates)
    if is_exact(terms):
        with progress_bar(len(candidates.n) * 2**count, "Sharing R²", " subsets") as bar:
            return ranked(candidates, shapley(moments, terms, bar.update))
    turns = sampled_turns(terms, ORDERS_TO_RANK * usual_orders(terms), candidates.seed)
    with progress_bar(len(candidates.n) * turns[..., 0].size, "Sharing R²", " orders") as bar:
        samples = [
            SampledShapley.of(in_term_order(moments[i], terms), terms, turns, bar.update)
            for i in range(len(candidates.n))
        ]
    return ranked(candidates, np.array([sample.shares for sample in samples]))


def by_best_subset(candidates: Candidates) -> Choice:
    """The highest R² of a size; on its own, the subset with the least BIC."""
    if len(candidates) > limits.BEST_SUBSET_TERMS:
        raise InputError(
            f"{len(candidates):,} terms are past the limit of {limits.BEST_SUBSET_TERMS} for best subsets. "
            'Use the rule "stepwise" or "lasso".'
        )
    best = cache(partial(_best_of_each_size, candidates))

    def least_bic() -> Mask:
        if candidates.wide_terms and len(candidates) <= ALL_TRIED:
            return _least_bic_of_all(candidates)
        inside, unexplained = best()
        return inside[np.arange(len(inside)), candidates.least_bic(unexplained, inside @ candidates.widths)]

    return Choice(lambda size: best()[0][:, size], least_bic)


def _least_bic_of_all(candidates: Candidates) -> Mask:
    """A factor with many levels wins each size by its columns alone, so BIC must see the losers too."""
    best, least = np.zeros(len(candidates.n), np.int64), np.full(len(candidates.n), np.inf)
    for batch, sets, unexplained in every_subset(candidates.moments, candidates.terms):
        n, columns = candidates.n[batch], membership(sets, len(candidates)) @ candidates.widths
        scores = np.column_stack([least[batch], settled(criterion(unexplained.T, columns, n, np.log(n)))])
        rivals = np.column_stack([best[batch], np.broadcast_to(sets, unexplained.T.shape)])
        least[batch] = scores.min(axis=1)
        best[batch] = rivals.min(axis=1, where=scores == least[batch, None], initial=2**ALL_TRIED)
    return membership(best, len(candidates))


def _best_of_each_size(candidates: Candidates) -> tuple[Mask, Array]:
    moments, terms, count = candidates.moments, candidates.terms, len(candidates)
    if count <= FEW:
        inside, r2 = best_of_each_size(moments, terms)
        return inside, 1 - r2
    with progress_bar(len(candidates.n) * 2**count, "Searching", " subsets") as bar:
        found = [best_subsets(moments[i], terms, bar.update) for i in range(len(candidates.n))]
    flags = [[np.isin(np.arange(count), chosen) for chosen in sizes] for sizes, _ in found]
    return np.array(flags), np.array([unexplained for _, unexplained in found])
