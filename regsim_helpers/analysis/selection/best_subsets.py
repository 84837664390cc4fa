"""The best model of every size."""

import numpy as np
import pandas as pd

from ... import limits
from ...core import criteria
from ...core.echelon import echelon
from ...core.subsets import best as subsets
from ...core.threads import one_thread
from ...errors import InputError
from ...model.fit import Fit
from ...model.hierarchy import grouped
from ...progress import progress_bar


def best_subsets(fit: Fit) -> pd.DataFrame:
    by_name, terms = grouped(fit)
    if (count := len(terms)) > limits.BEST_SUBSET_TERMS:
        raise InputError(
            f"Best subsets can take up to {limits.BEST_SUBSET_TERMS} terms, and the model has {count:,}. "
            'Use select("stepwise") or select("lasso"), or name fewer predictors.'
        )
    moments = fit.candidates
    owners = {term.name: i for i, (predictor,) in enumerate(by_name.values()) for term in predictor.terms}
    with one_thread(), progress_bar(2.0**count, "Best subsets", " subsets") as bar:
        best, unexplained = subsets.best_subsets(moments, terms, bar.update)
        best, unexplained = best[1:], unexplained[1:]
        ranks = [_rank(fit, terms.positions(chosen)) for chosen in best]
    parameters, r2, rss = (
        np.array(ranks) + fit.intercept + fit.absorbed,
        1 - unexplained,
        unexplained * moments.norms[-1] ** 2,
    )
    loglik = criteria.log_likelihood(rss, fit.n, _log_weights(fit))
    cp = criteria.mallows_cp(rss, parameters, fit.n, fit.sigma**2)
    if fit.specification.design.survey:
        loglik = cp = np.full(count, np.nan)
    columns = {
        "terms": [tuple(term.name for term in fit.terms if owners[term.name] in chosen) for chosen in best],
        "r2": r2,
        "adj_r2": criteria.adjusted_r2(r2, fit.n - fit.absorbed, parameters - fit.absorbed, fit.intercept),
        "cp": cp,
        "aic": criteria.aic(loglik, parameters),
        "bic": criteria.bic(loglik, parameters, fit.n),
        "parameters": parameters,
    }
    return pd.DataFrame(columns, index=pd.RangeIndex(1, count + 1, name="size"))


def _rank(fit: Fit, columns: list[int]) -> int:
    if len(fit.kept) == fit.candidates.p:
        return len(columns)
    return int(np.count_nonzero(echelon(fit.candidates, columns).vif))


def _log_weights(fit: Fit) -> float:
    if fit.specification.weights is None:
        return 0.0
    return sum(fit.model.each_chunk(lambda held: 0.0 if held.weights is None else np.log(held.weights).sum()))
