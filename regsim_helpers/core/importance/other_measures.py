"""The rivals of Shapley's shares, for one data set. Each is net of the predictors that are always in."""

from functools import cached_property

import numpy as np

from ..echelon import REVIVAL, echelon
from ..moments import Array, Moments
from ..term_sets import TermColumns, Terms, members
from .orders import is_wide
from .sampled_shapley import GRAM_VIF, in_term_order


class OtherMeasures:
    """Each method gives one number a term. They share one factorisation."""

    def __init__(self, moments: Moments, terms: TermColumns = None) -> None:
        self.moments, self.terms = moments, Terms.of(moments, terms)
        self.reduced = in_term_order(moments, self.terms)
        self._skip = len(self.terms.always)

    def first_and_last(self) -> tuple[Array, Array]:
        """What each term adds to R² when it enters as early as it may, and as late."""
        terms, factor, entangled = self.terms, self.reduced.factor[0], self.reduced.entangled[0]
        starts = self._skip + np.cumsum([0, *terms.widths])
        first, last = np.zeros((2, len(terms)))
        for term, width in enumerate(terms.widths):
            own, waiting = np.arange(starts[term], starts[term + 1]), members(terms.needed_by[term])
            if terms.needs[term] or width != 1 or entangled[own].any():
                first[term] = self._gain(members(terms.needs[term]), term)
            else:
                column, response = factor[self._skip :, own[0]], factor[self._skip :, -1]
                first[term] = (column @ response) ** 2 / (column @ column)
            later = [j for other in waiting for j in range(starts[other], starts[other + 1])]
            if not entangled[[*later, *own]].any():
                # Rows of R⁻¹ span what their columns alone can explain, which spares a refit.
                basis = np.linalg.qr(self.reduced.inverse[0, [*later, *own]].T).Q
                last[term] = np.sum((factor[:-1, -1] @ basis[:, len(later) :]) ** 2)
            elif later or width > 1:
                last[term] = self._gain([i for i in range(len(terms)) if i not in (term, *waiting)], term)
        return first, last

    def pratt(self) -> Array:
        """Correlation times beta, summed over a term's columns.

        Exactly collinear terms have no slopes of their own. They take the shortest that fit, as ridge
        regression does in the limit, so twins share equally.
        """
        rows, effects, owners = self._net
        if len(rows) == len(owners):
            return self._by_term(np.linalg.solve(rows, effects) * (effects @ rows))
        # Orthonormal columns within each term keep "shortest" free of units and reference levels.
        rows = rows.copy()
        for term in np.flatnonzero(np.bincount(owners) > 1):
            basis, values, turn = np.linalg.svd(rows[:, owners == term], full_matrices=False)
            rows[:, owners == term] = basis * (values > REVIVAL) @ turn
        basis, upper = np.linalg.qr(rows.T)
        return self._by_term(basis @ np.linalg.solve(upper.T, effects) * (effects @ rows))

    def car_and_johnson(self) -> tuple[Array, Array]:
        """Both start from the uncorrelated columns that lie nearest to the standardised predictors.

        CAR is each one's squared correlation with the response. Johnson's weights hand those back to the
        predictors, by their squared correlations with them.
        """
        rows, effects, _ = self._net
        if is_wide(self.terms) and self.reduced.vif.max() < GRAM_VIF:
            squares, left = np.linalg.eigh(rows @ rows.T)
            values = np.sqrt(squares)
            right = left.T @ rows / values[:, None]
        else:
            left, values, right = np.linalg.svd(rows, full_matrices=False)
        car = (effects @ left @ right) ** 2
        scaled = right * np.sqrt(values)[:, None]
        return self._by_term(car), self._by_term((scaled.T @ scaled) ** 2 @ car)

    def _by_term(self, values: Array) -> Array:
        return np.bincount(self._net[2], values, len(self.terms)).astype(float)

    def _gain(self, before: list[int], term: int) -> float:
        earlier = self.terms.positions(before)
        factor = echelon(self.moments, [*earlier, *self.terms.columns[term]]).factor
        return float(np.sum(factor[0, len(earlier) : -1, -1] ** 2))

    @cached_property
    def _net(self) -> tuple[Array, Array, np.ndarray]:
        """The terms' factor in independent rows and unit columns, the response's, and each column's owner."""
        factor = self.reduced.factor[0, self._skip : -1, self._skip :]
        factor = factor[np.diagonal(factor) != 0]
        lengths = np.linalg.norm(factor[:, :-1], axis=0)
        useful = lengths > self.reduced.noise[0, self._skip :]
        owners = np.repeat(np.arange(len(self.terms)), self.terms.widths)
        return factor[:, :-1][:, useful] / lengths[useful], factor[:, -1], owners[useful]
