"""A model that terms enter and leave, for a batch of data sets at once."""

import numpy as np

from ..moments import Array
from ..ols import OLS
from .candidates import Candidates, Mask
from .products import matrix_vector


class Submodel:
    """The empty or the full model to begin with. Each move costs one pass over the triangular factor.

    Every column has a vector. Outside the model, it is what the model leaves of the column. Inside, it is
    the column's row of the pseudo-inverse. Either way it points along what the column alone adds, and no
    cross-product matrix is formed. The response is last, and always outside.
    """

    def __init__(self, candidates: Candidates, full: bool) -> None:
        self.candidates = candidates
        self._columns = candidates.moments.factor.mT
        self._vectors = self._columns.copy()
        self._inside = np.zeros(self._columns.shape[:-1], dtype=bool)
        if full:
            self._vectors[:, :-1, :-1] = OLS(candidates.moments).inverse_factor
            self._vectors[:, -1, :-1] = 0
            self._inside[:, :-1] = True

    @property
    def chosen(self) -> Mask:
        return self._inside[:, self.candidates.firsts]

    @property
    def rss(self) -> Array:
        """As a share of the total, like the changes."""
        return np.vecdot(self._vectors[:, -1], self._vectors[:, -1])

    def movable(self) -> Mask:
        """The terms that can leave or enter without parting an interaction from its main effects."""
        chosen = self.chosen
        held, lacking = self.candidates.needed_by(chosen), self.candidates.needing(~chosen)
        return ~np.where(chosen, held, lacking)

    def changes(self) -> Array:
        """How far the residual sum of squares would move if each term left or entered."""
        vectors, response = self._vectors, self._columns[:, -1]
        inner, outer = matrix_vector(vectors, response), matrix_vector(vectors, vectors[:, -1])
        along = inner * self._inside + outer * ~self._inside
        changes = (along**2 / np.maximum(np.vecdot(vectors, vectors), 1e-300))[:, self.candidates.firsts]
        for term, columns in self.candidates.wide_terms:
            basis = np.linalg.qr(vectors[:, columns].mT).Q
            changes[:, term] = np.sum(matrix_vector(basis.mT, response) ** 2, axis=-1)
        return changes

    def inflations(self) -> Array:
        """The VIF of each term inside the model; for several columns, the df-th root of the GVIF."""
        inflations = np.vecdot(self._vectors, self._vectors)[:, self.candidates.firsts]
        for term, columns in self.candidates.wide_terms:
            own, dual = self._columns[:, columns], self._vectors[:, columns]
            volume = np.linalg.slogdet(own @ own.mT).logabsdet + np.linalg.slogdet(dual @ dual.mT).logabsdet
            inflations[:, term] = np.exp(volume / len(columns))
        return inflations

    def move(self, terms: np.ndarray, moving: Mask) -> None:
        """In each data set that is `moving`, let its term leave if it is inside, and enter if not."""
        widths = self.candidates.widths[terms] * moving
        for step in range(widths.max()):
            sets = np.flatnonzero(widths > step)
            self._move_column(sets, self.candidates.firsts[terms[sets]] + step)

    def _move_column(self, sets: np.ndarray, columns: np.ndarray) -> None:
        some = slice(None) if len(sets) == len(self._inside) else sets
        vectors, inside = self._vectors[some], self._inside[some]
        pivot, leaving = self._vectors[sets, columns], self._inside[sets, columns][:, None]
        reciprocal = pivot / np.vecdot(pivot, pivot)[:, None]
        across = np.where(
            leaving,
            -matrix_vector(self._columns[some], pivot),
            matrix_vector(vectors, self._columns[sets, columns]),
        )
        amounts = np.where(inside == leaving, matrix_vector(vectors, pivot), across)
        self._vectors[some] -= amounts[..., None] * reciprocal[:, None]
        self._vectors[sets, columns] = reciprocal
        self._inside[sets, columns] ^= True
