"""The rivals of Shapley's shares, for one data set. Each is net of the predictors that are always in."""

import numpy as np

from ..echelon import REVIVAL, echelon
from ..moments import Array, Moments
from ..term_sets import Terms, members


def first_and_last(moments: Moments, terms: Terms) -> tuple[Array, Array]:
    """What each term adds to R² when it enters as early as it may, and as late."""
    everyone = range(len(terms))
    whole = echelon(moments, terms.positions(everyone))
    starts = len(terms.always) + np.cumsum([0, *terms.widths])
    first, last = np.zeros((2, len(terms)))
    for term in everyone:
        own = slice(starts[term], starts[term + 1])
        if terms.needs[term] or terms.widths[term] != 1 or whole.entangled[0, own].any():
            first[term] = _gain(moments, terms, members(terms.needs[term]), term)
        else:
            column, response = whole.factor[0, starts[0] :, [own.start, -1]]
            first[term] = (column @ response) ** 2 / (column @ column)
        if terms.needed_by[term] or whole.entangled[0, own].any():
            before = [i for i in everyone if i != term and not terms.needed_by[term] >> i & 1]
            last[term] = _gain(moments, terms, before, term)
        else:
            # Its rows of R⁻¹ span what the term alone can explain, which spares a refit.
            last[term] = np.sum((whole.factor[0, :-1, -1] @ np.linalg.qr(whole.inverse[0, own].T).Q) ** 2)
    return first, last


def pratt(moments: Moments, terms: Terms) -> Array:
    """Correlation times beta, summed over a term's columns.

    Exactly collinear terms have no slopes of their own. They take the shortest that fit, as ridge
    regression does in the limit, so twins share equally.
    """
    rows, effects, owners = _net(moments, terms)
    # Orthonormal columns within each term keep "shortest" free of units and reference levels.
    for term in np.flatnonzero(np.bincount(owners) > 1) if len(rows) < len(owners) else ():
        basis, values, turn = np.linalg.svd(rows[:, owners == term], full_matrices=False)
        rows[:, owners == term] = basis * (values > REVIVAL) @ turn
    left, values, right = np.linalg.svd(rows, full_matrices=False)
    betas = (effects @ left / values) @ right
    return _by_term(betas * (effects @ rows), owners, terms)


def car_and_johnson(moments: Moments, terms: Terms) -> tuple[Array, Array]:
    """Both start from the uncorrelated columns that lie nearest to the standardised predictors.

    CAR is each one's squared correlation with the response. Johnson's weights hand those back to the
    predictors, by their squared correlations with them.
    """
    rows, effects, owners = _net(moments, terms)
    left, values, right = np.linalg.svd(rows, full_matrices=False)
    car = (effects @ left @ right) ** 2
    johnson = (right.T * values @ right) ** 2 @ car
    return _by_term(car, owners, terms), _by_term(johnson, owners, terms)


def _by_term(values: Array, owners: np.ndarray, terms: Terms) -> Array:
    return np.bincount(owners, values, len(terms)).astype(float)


def _gain(moments: Moments, terms: Terms, before: list[int], term: int) -> float:
    earlier = terms.positions(before)
    effects = echelon(moments, [*earlier, *terms.columns[term]]).factor[0, len(earlier) : -1, -1]
    return float(effects @ effects)


def _net(moments: Moments, terms: Terms) -> tuple[Array, Array, np.ndarray]:
    """The terms' factor in independent rows and unit columns, the response's, and each column's owner."""
    skip = len(terms.always)
    reduced = echelon(moments, terms.positions(range(len(terms))))
    factor = reduced.factor[0, skip:-1, skip:]
    factor = factor[np.diagonal(factor) != 0]
    lengths = np.linalg.norm(factor[:, :-1], axis=0)
    useful = lengths > reduced.noise[0, skip:]
    owners = np.repeat(np.arange(len(terms)), terms.widths)
    return factor[:, :-1][:, useful] / lengths[useful], factor[:, -1], owners[useful]
