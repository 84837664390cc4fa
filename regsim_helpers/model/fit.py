"""The fitted model that every table is drawn from.

Inference works in the orthonormal basis Q of the model matrix, X = QR. There the estimates are independent
under the classical assumptions, and no badly conditioned matrix is ever formed.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from ..core.influence import Influence
from ..core.moments import Array, Moments, ratio
from ..core.ols import OLS, f_p_value
from ..core.rank import (
    COARSE_ERROR,
    INPUT_ERROR,
    independent_predictors,
    input_error,
    is_dependent,
    relations,
    rounding_noise,
    stored_digits,
)
from ..core.threads import one_thread
from ..errors import InputError, Note, warn
from ..text import counted, quoted
from .coding import INTERCEPT, Term
from .matrix import Model, Rows
from .specification import Specification
from .usable_rows import Losses

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class FittedRows:
    """A piece of rows with its fitted values, its residuals and its influence."""

    rows: Rows
    fitted: Array
    residuals: Array
    influence: Influence

    @property
    def response(self) -> Array:
        return self.rows.matrix[:, -1]


class Fit:
    """Least squares for a specification.

    Attributes:
        everything: The centred moments of all model columns (`model.coding.names`), aliased ones too.
        candidates: The same, through the origin if there is no intercept.
        kept: The positions of the columns that are not aliased.
        names: Their names.
        moments: Their moments, through the origin if there is no intercept.
        notes: What the user must know. Passes over the rows may add to them.
    """

    def __init__(self, specification: Specification, errors: str = "classical", level: float = 0.95) -> None:
        self.specification, self.errors, self.level = specification, errors, level
        self.intercept = specification.intercept
        self.model = Model(specification)
        self._reduce()
        self.n = int(self.everything.n)
        self.kept = list(range(self.everything.p))
        self.perfect = False
        self.moments = self.candidates
        if is_dependent(self.candidates, COARSE_ERROR).any():
            self._settle_rank()
        if not (self.kept or self.intercept):
            raise InputError("Every predictor is zero in every row, and the model has no intercept.")
        self.ols = OLS(self.moments)
        self.names = [self.model.coding.names[j] for j in self.kept]
        self.coefficient_names = [INTERCEPT] * self.intercept + self.names
        self.parameters = len(self.coefficient_names)
        self.df = self.n - self.parameters
        self.sigma = float(self.ols.sigma)
        self.notes: list[Note] = []

    @cached_property
    def repaired(self) -> "Fit":
        """The same slopes with the errors that the user named, or else with those that the data call for."""
        return self if self.errors != "classical" else Fit(self.specification, "hc3", self.level)

    @cached_property
    def terms(self) -> list[Term]:
        """The terms, with `columns` as positions in `names`. A wholly aliased term has none."""
        position = {column: i for i, column in enumerate(self.kept)}
        return [
            replace(term, columns=tuple(position[j] for j in term.columns if j in position))
            for term in self.model.coding.terms
        ]

    @cached_property
    def centred(self) -> Moments:
        """The kept columns' moments about their means, with or without an intercept."""
        return self.moments if self.intercept else self.everything.subset(self.kept)

    @cached_property
    def values(self) -> Array:
        slopes = self.ols.slopes
        return np.concatenate([[self.ols.intercept], slopes]) if self.intercept else slopes

    @cached_property
    def to_coefficients(self) -> Array:
        """R⁻¹ of the model matrix: it takes `effects` to `estimates`."""
        inverse = self.ols.inverse_factor
        if not self.intercept:
            return inverse
        whole = np.zeros((self.parameters, self.parameters))
        whole[0, 0] = 1 / np.sqrt(self.moments.weight)
        whole[0, 1:] = -self.moments.means[:-1] @ inverse
        whole[1:, 1:] = inverse
        return whole

    @property
    def effects(self) -> Array:
        """Q′y."""
        mean = [np.sqrt(self.moments.weight) * self.moments.means[-1]] * self.intercept
        return np.concatenate([mean, self.moments.factor[:-1, -1]])

    @cached_property
    def robust_covariance(self) -> Array:
        """The HC3 covariance of `effects`. A row of leverage 1 adds nothing to it."""
        return self._robust[0]

    def variances(self, directions: Array, errors: str | None = None) -> Array:
        """The variance of each row of `directions` times `effects`."""
        if (errors or self.errors) == "classical":
            return self.sigma**2 * np.einsum("ij,ij->i", directions, directions)
        variances = np.einsum("ij,ij->i", directions @ self.robust_covariance, directions)
        return np.where(self._unknowable(directions), np.nan, np.maximum(variances, 0))

    def test(self, directions: Array) -> tuple[float, float]:
        """F and p for the hypothesis that `effects` has no part along these orthonormal rows."""
        along = directions @ self.effects
        if self.perfect or not len(along):
            return np.nan, np.nan
        if self.errors == "classical":
            scaled: Array = along / self.sigma**2
        else:
            covariance = directions @ self.robust_covariance @ directions.T
            if self._unknowable(directions).any() or np.linalg.matrix_rank(covariance) < len(along):
                return np.nan, np.nan
            scaled = np.linalg.solve(covariance, along)
        f = float(along @ scaled / len(along))
        return f, float(f_p_value(f, len(along), self.df))

    def basis(self, matrix: Array) -> tuple[Array, Array]:
        """For rows of the model matrix: their rows of Q at weight 1, and fitted values less the mean."""
        columns = matrix.T[:-1] if len(self.kept) == self.everything.p else matrix.T[self.kept]
        centred = columns - self.moments.means[:-1, None]
        basis = np.empty((self.parameters, len(matrix)))
        basis[: self.intercept] = 1 / np.sqrt(self.moments.weight)
        np.matmul(self.ols.inverse_factor.T, centred, out=basis[self.intercept :])
        return basis.T, self.ols.slopes @ centred

    def each(self, function: Callable[[FittedRows], Result]) -> Iterator[Result]:
        """`function` of each piece of fitted rows, in order: one pass over the table."""
        return self.model.each(partial(self._apply, function))

    def _reduce(self) -> None:
        with one_thread():
            everything, self.losses = self.model.reduce()
        self.everything = _checked(everything, self.model, self.losses)
        self.candidates = self.everything if self.intercept else self.everything.through_origin()

    def _settle_rank(self) -> None:
        """Some column may depend on the others, so it is worth a pass to see how many digits they hold."""
        digits = self.model.each(lambda rows: stored_digits(rows.matrix[:: len(rows.matrix) // 200 + 1]))
        error = input_error(np.max(list(digits), axis=0))
        self.kept = independent_predictors(self.candidates, error)
        if (error > INPUT_ERROR).any() and self.kept != independent_predictors(self.candidates):
            # Otherwise shares and subsets would fit the rounding error as if it were a predictor.
            self.model.relations = relations(self.candidates, self.kept, error)
            self._reduce()
        self.moments = self.candidates.subset(self.kept)
        self.perfect = bool(is_dependent(self.moments)[-1])
        if self.perfect:
            factor = self.moments.factor.copy()
            factor[-1, -1] = 0
            self.moments = replace(self.moments, factor=factor)

    def _apply(self, function: Callable[[FittedRows], Result], rows: Rows) -> Result:
        basis, shift = self.basis(rows.matrix)
        mean = self.moments.means[-1]
        residuals: Array = np.zeros(len(shift)) if self.perfect else (rows.matrix[:, -1] - mean) - shift
        errors: Array = residuals
        if rows.weights is not None:
            roots = np.sqrt(rows.weights)
            basis, errors = basis * roots[:, None], residuals * roots
        influence = Influence(basis, errors, self.sigma, self.df)
        return function(FittedRows(rows, mean + shift, residuals, influence))

    @cached_property
    def _robust(self) -> tuple[Array, Array]:
        def part(piece: FittedRows) -> Array:
            influence = piece.influence
            scores = influence.basis * np.nan_to_num(influence.deleted)[:, None]
            pinned = influence.basis[influence.leverage == 1]
            return np.stack([scores.T @ scores, pinned.T @ pinned])

        covariance, pinned = sum(self.each(part), np.zeros((2, 1, 1)))
        if pinned.any() and self.errors == "hc3":
            warn([Note("leverage", "HC3 errors are NaN for whatever a row of leverage 1 alone decides.")])
        return covariance, pinned

    def _unknowable(self, directions: Array) -> np.ndarray:
        """Which directions rest on a row of leverage 1, whose variance HC3 cannot estimate."""
        on_pinned = np.einsum("ij,ij->i", directions @ self._robust[1], directions)
        return ratio(on_pinned, np.einsum("ij,ij->i", directions, directions)) > 1e-12


def _checked(moments: Moments | None, model: Model, losses: Losses) -> Moments:
    specification = model.specification
    n = 0 if moments is None else int(moments.n)
    parameters = max(len(model.coding.names) + specification.intercept, 1)
    if moments is None or n <= parameters:
        why = " ".join(note.message for note in losses.notes(n))
        raise InputError(
            f"Too few rows: {n:,} can be used, and {counted(parameters, 'coefficient')} "
            f"need at least {parameters + 1:,}. {why}".strip()
        )
    for j in np.flatnonzero(~(moments.norms + np.abs(moments.means) < 1e150)):
        name = [*model.coding.names, specification.response.name][j]
        raise InputError(f"The values of {quoted(name)} are too large to square. Change its unit.")
    if moments.norms[-1] <= rounding_noise(moments)[-1]:
        raise InputError(
            f"The response {quoted(specification.response.name)} is constant ({moments.means[-1]:.10g} in "
            "every usable row), so there is nothing to explain."
        )
    return moments
