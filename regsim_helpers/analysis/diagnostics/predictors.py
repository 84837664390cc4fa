"""Tables about the predictors: the paper's indicators, correlations and collinearity."""

import numpy as np
import pandas as pd

from ...core import collinearity
from ...core.indicators import INDICATORS
from ...core.reference_matrix import reference_correlations, reference_matrix
from ...model.fit import Fit

PLAIN_MEANS = "(none)"


def indicators(fit: Fit) -> pd.DataFrame:
    columns = {name: indicator(fit.ols) for name, indicator in INDICATORS.items()}
    if not fit.intercept:
        columns["rm_r"] = reference_correlations(fit.centred)
    return pd.DataFrame(columns, index=pd.Index(fit.names, name="term"))


def reference_table(fit: Fit) -> pd.DataFrame:
    return pd.DataFrame(
        np.roll(reference_matrix(fit.centred), 1, axis=1),
        index=pd.Index([PLAIN_MEANS, *fit.names], name="weighted_by"),
        columns=[fit.specification.response.name, *fit.names],
    )


def pairwise(fit: Fit, matrix: np.ndarray) -> pd.DataFrame:
    """A matrix over all model columns and the response, with the response moved to the front."""
    names = [fit.specification.response.name, *fit.model.coding.names]
    return pd.DataFrame(np.roll(matrix, 1, axis=(0, 1)), index=names, columns=names)


def condition_indices(fit: Fit, centred: bool) -> pd.DataFrame:
    factor = fit.moments.factor[:-1, :-1] if centred else collinearity.model_factor(fit.moments)
    indices, proportions = collinearity.belsley(factor)
    return pd.DataFrame(
        np.column_stack([indices, proportions]),
        index=pd.RangeIndex(1, len(indices) + 1, name="dimension"),
        columns=["condition_index", *(fit.names if centred else fit.coefficient_names)],
    )


def collinear_groups(fit: Fit) -> list[tuple[str, ...]]:
    """By term. The columns of one factor always move together, so they are no group on their own."""
    groups: list[set[str]] = []
    for columns in collinearity.collinear_groups(fit.ols):
        group = {term.name for term in fit.terms if not set(columns).isdisjoint(term.columns)}
        joined = group.union(*(other for other in groups if other & group))
        groups = [*(other for other in groups if not other & group), joined]
    return [
        tuple(term.name for term in fit.terms if term.name in group) for group in groups if len(group) > 1
    ]
