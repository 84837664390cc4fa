"""The fitted model that every table is drawn from."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np
import pandas as pd

from ..core.covariance import KINDS, Covariance, Residuals, covariance
from ..core.influence import Influence, cooks_limit
from ..core.moments import Array, Moments
from ..core.ols import OLS
from ..core.threads import one_thread
from ..errors import Note, find
from ..reading import labels_key
from .auto_errors import INDEX, is_clock, search
from .cautions import cautions
from .coding import INTERCEPT, Term
from .dependence import AUTO, Dependence, described, guarded, kind_for
from .design import Design
from .estimates import Estimates
from .matrix import Model, Rows
from .reduction import Reduction, reduce
from .sampling import sample_share, sampled
from .specification import Specification
from .usable_rows import LEVERAGE

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class FittedRows:
    """Rows with their fitted values, residuals and influence. Absorbed effects are in none of these."""

    rows: Rows
    fitted: Array
    residuals: Array
    influence: Influence

    @property
    def response(self) -> Array:
        return self.rows.matrix[:, -1]


class Fit:
    """Least squares for a specification, with one kind of errors. It never changes once it is made.

    Attributes:
        everything, candidates, kept, moments, perfect, losses: As in `Reduction`.
        names: Those of the kept columns.
        parameters: How many coefficients there are. `absorbed` more went to fixed effects.
        asked: The errors that the user named, if any. `errors` is the kind in use.
    """

    def __init__(
        self,
        specification: Specification,
        errors: str | None = None,
        level: float = 0.95,
        reduction: Reduction | None = None,
    ) -> None:
        self.asked = None if errors is None else find("kind of errors", errors, [*KINDS, AUTO])
        self.errors = kind_for(specification.design, self.asked)
        self.specification, self.level, self.intercept = specification, level, specification.intercept
        self.reduction = reduction = reduction or reduce(Model(specification))
        self.model, self.losses, self.perfect = reduction.model, reduction.losses, reduction.perfect
        self.everything, self.candidates = reduction.everything, reduction.candidates
        self.kept, self.moments, self.ols = reduction.kept, reduction.moments, OLS(reduction.moments)
        self.names = [self.model.coding.names[j] for j in self.kept]
        self.coefficient_names = [INTERCEPT] * self.intercept + self.names
        self.n, self.df, self.sigma = int(self.moments.n), int(self.ols.df), float(self.ols.sigma)
        self.parameters, self.absorbed = len(self.coefficient_names), self.moments.absorbed
        design = specification.design
        if self.asked == AUTO and not (design.cluster or design.time or design.evidence):
            self.specification = replace(specification, design=self._searched())
            self.errors = kind_for(self.specification.design, AUTO)
        self.dependence = Dependence.of(self.specification, self.model)

    @property
    def completed(self) -> tuple["Fit", ...]:
        """The fit to each completed table, if gaps were imputed."""
        return (self,)

    def like(self, specification: Specification) -> "Fit":
        """Another specification, with the same errors and level."""
        return Fit(specification, self.asked, self.level)

    def with_errors(self, errors: str) -> "Fit":
        """The same slopes with another kind of errors."""
        return self if errors == self.asked else Fit(self.specification, errors, self.level, self.reduction)

    @cached_property
    def repaired(self) -> "Fit":
        """The same slopes with the errors that the user named, or else with those that the data call for."""
        design = self.specification.design
        return self if self.asked or design.cluster or design.time else self.with_errors(AUTO)

    @property
    def choice(self) -> str:
        """What the errors allow for, and the evidence if the data chose them."""
        design = self.specification.design
        why = f": {design.evidence}" if self.asked == AUTO and design.evidence else ""
        return f"{described(design, self.errors, self.dependence)}{why}."

    @cached_property
    def notes(self) -> list[Note]:
        """What the user must know at once."""
        return cautions(self.reduction)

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
        """The coefficients, as in `coefficient_names`."""
        slopes = self.ols.slopes
        return np.concatenate([[self.ols.intercept], slopes]) if self.intercept else slopes

    @cached_property
    def to_coefficients(self) -> Array:
        """R⁻¹ of the model matrix: it takes `effects` to `values`."""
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

    @property
    def typical_error(self) -> float:
        """The residual SD in the response's units: that of a row of average weight."""
        return self.sigma * float(np.sqrt(self.n / self.moments.weight))

    @property
    def cooks_limit(self) -> float:
        return cooks_limit(self.parameters, self.df)

    @cached_property
    def covariance(self) -> Covariance:
        """That of `effects`."""
        design, absorbed = self.specification.design, self.model.absorbed
        rows = Residuals(
            lambda function: self.each(lambda piece: function(piece.influence)),
            *(self.n, self.parameters, self.df, self.sigma, self.dependence.clusters, self.dependence.steps),
            *(design.lags, absorbed.effects if absorbed else None, design.correction),
        )
        if self.errors == "classical":
            return covariance(self.errors, rows)
        with one_thread():
            if self.asked == AUTO and design.evidence:
                return guarded(self.errors, rows, self.to_coefficients)
            return covariance(self.errors, rows)

    @cached_property
    def estimates(self) -> Estimates:
        """The coefficients. Absorbed effects take the intercept's place."""
        shown = slice(self.model.absorbed is not None, None)
        names, values, directions = self.coefficient_names, self.values, self.to_coefficients
        return Estimates(names[shown], values[shown], directions[shown], self.covariance, self.level)

    def test(self, directions: Array) -> tuple[float, float]:
        """F and p for the hypothesis that `effects` has no part along these orthonormal rows."""
        return self.covariance.test(directions, directions @ self.effects)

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

    @cached_property
    def sample(self) -> FittedRows:
        """All fitted rows of a short table, or a random sample of a long one, in order."""
        return self._apply(lambda piece: piece, sampled(self.model, sample_share(self.n, self.parameters)))

    @cached_property
    def unused(self) -> pd.DataFrame:
        """The table's columns that the model does not read, for the rows of `sample`."""
        return self._peek(self.specification.unused)

    def observed(self, rows: Rows) -> Array:
        """The response as the user wrote it, with any offset and absorbed effects still in it."""
        response, offset = rows.values(self.specification.response.name), self.specification.offset
        return response if offset is None else response + rows.values(offset.name)

    def _peek(self, names: list[str]) -> pd.DataFrame:
        table, rows = self.specification.table, self.sample.rows
        return table.peek(names, rows.places) if table and names else pd.DataFrame(index=rows.labels)

    def _searched(self) -> Design:
        specification, sample = self.specification, self.sample
        clocks = [name for v in specification.variables.values() for name in v.inputs if is_clock(name)]
        columns = dict(self.unused.items()) | dict(self._peek(list(dict.fromkeys(clocks))).items())
        if specification.table and (index := specification.table.index_times(sample.rows.places)) is not None:
            columns[INDEX] = pd.Series(index)
        absorbed = {name: sample.rows.values(labels_key(name)) for name in specification.design.absorb}
        return search(specification.design, sample.influence.errors, sample.rows.matrix, columns, absorbed)

    def _apply(self, function: Callable[[FittedRows], Result], rows: Rows) -> Result:
        basis, shift = self.basis(rows.matrix)
        mean = self.moments.means[-1]
        residuals: Array = np.zeros(len(shift)) if self.perfect else (rows.matrix[:, -1] - mean) - shift
        errors: Array = residuals
        if rows.weights is not None:
            roots = np.sqrt(rows.weights)
            basis, errors = basis * roots[:, None], residuals * roots
        absorbed = rows.values(LEVERAGE) if self.model.absorbed else 0.0
        influence = Influence(basis, errors, self.sigma, self.df, absorbed)
        return function(FittedRows(rows, mean + shift, residuals, influence))
