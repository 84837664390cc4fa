"""One fit from the fits to several completed tables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...core.covariance.pooled import Pooled
from ...core.moments import Array, Moments, triangle
from ...core.threads import one_thread
from ...errors import InputError, Note
from ...text import counted, listing, quoted
from ..fit import Fit, FittedRows, Result
from ..specification import Specification, column_name
from ..usable_rows import GAPS, MANY, Losses
from .completing import completions
from .gappy import IMPUTATIONS, Gappy

# Imputations × rows × model columns × those with gaps: so many take a few seconds.
CHECK_WORK = 10**8
# With fewer, the variance between the tables is too unsure to overturn a verdict.
FEWEST_TO_CHECK = 5


@dataclass(frozen=True)
class Imputation:
    """How gaps were filled.

    Attributes:
        filled: How many, by column.
        rows: How many rows had one.
        losses: The rows that were left out even so.
    """

    count: int
    seed: int
    filled: dict[str, int]
    rows: int
    losses: Losses


class PooledFit(Fit):
    """`values`, `effects` and `covariance` follow Rubin's rules, and the moments are the tables' mean.

    `specification` keeps its gaps. `model`, `each` and `sample` give the rows of the first completed table.
    """

    def __init__(self, specification: Specification, fits: Sequence[Fit], imputation: Imputation) -> None:
        first, self._fits, self.imputation = fits[0], tuple(fits), imputation
        _check_alike(fits)
        reduction = replace(
            first.reduction,
            losses=imputation.losses,
            everything=_mean([fit.everything for fit in fits]),
            candidates=_mean([fit.candidates for fit in fits]),
            moments=_mean([fit.moments for fit in fits]),
        )
        super().__init__(first.specification, first.asked, first.level, reduction)
        self.specification = replace(specification, design=first.specification.design)

    @property
    def completed(self) -> tuple[Fit, ...]:
        return self._fits

    def like(self, specification: Specification) -> Fit:
        """A model with fewer terms keeps the completed tables. Any other has its gaps imputed afresh."""
        ours, imputation = self.specification, self.imputation
        changed = {name for name, value in vars(specification).items() if value is not getattr(ours, name)}
        fewer = (
            set(specification.terms) <= set(ours.terms)
            and specification.variables.items() <= ours.variables.items()
        )
        if not fewer or changed - {"terms", "variables", "intercept", "formula"}:
            return pool(specification, self.asked, self.level, imputation.count, imputation.seed)
        tables = (replace(specification, dataset=fit.specification.dataset, filters=()) for fit in self._fits)
        return PooledFit(specification, _fitted(tables, self.asked, self.level), imputation)

    def with_errors(self, errors: str) -> Fit:
        if errors == self.asked:
            return self
        first = self._fits[0].with_errors(errors)
        design = first.specification.design
        others = (
            Fit(replace(f.specification, design=design), errors, f.level, f.reduction) for f in self._fits[1:]
        )
        return PooledFit(self.specification, [first, *others], self.imputation)

    @cached_property
    def notes(self) -> list[Note]:
        imputation = self.imputation
        by_count = sorted(imputation.filled.items(), key=lambda item: -item[1])
        columns = listing((f"{quoted(name)} ({count:,})" for name, count in by_count), most=5)
        message = (
            f"Imputed {imputation.count} times: {counted(sum(imputation.filled.values()), 'gap')} in "
            f"{imputation.rows:,} of {counted(self.n, 'row')}, in {columns}."
        )
        return [*super().notes, Note("gaps", message)]

    @cached_property
    def values(self) -> Array:
        return np.mean([fit.values for fit in self._fits], axis=0)

    @property
    def effects(self) -> Array:
        return self._effects.mean(axis=0)

    @cached_property
    def covariance(self) -> Pooled:
        return Pooled.of([fit.covariance for fit in self._fits], self._bases, self._effects)

    def basis(self, matrix: Array) -> tuple[Array, Array]:
        basis, _ = super().basis(matrix)
        return basis, basis @ self.effects - self.moments.means[-1]

    def each(self, function: Callable[[FittedRows], Result]) -> Iterator[Result]:
        return self._fits[0].each(function)

    @cached_property
    def sample(self) -> FittedRows:
        return self._fits[0].sample

    @cached_property
    def _bases(self) -> list[Array]:
        """What takes each table's Q′y to the pooled basis."""
        from scipy.linalg import solve_triangular

        return [solve_triangular(self.to_coefficients, fit.to_coefficients) for fit in self._fits]

    @cached_property
    def _effects(self) -> Array:
        return np.array([basis @ fit.effects for basis, fit in zip(self._bases, self._fits, strict=True)])


def pool(specification: Specification, errors: str | None, level: float, count: int, seed: int) -> Fit:
    """The fit with its predictors' gaps imputed `count` times; a plain one if they have none."""
    gappy = Gappy.of(specification, count)
    if not gappy.missing:
        return Fit(specification, errors, level)
    with one_thread():
        fits = _fitted(completions(gappy, count, seed), errors, level)
    for fit in fits:
        if fit.losses.undefined:
            raise InputError(
                f"No imputed value keeps {listing(map(quoted, fit.losses.undefined))} defined in every row. "
                "Make it a column of its own."
            )
    filled = {column_name(key): int(lacking.sum()) for key, lacking in gappy.missing.items()}
    rows = int(np.any(list(gappy.missing.values()), axis=0).sum())
    return PooledFit(specification, fits, Imputation(count, seed, filled, rows, gappy.losses))


def costly(fit: Fit) -> bool:
    """Whether gaps that imputation could fill cost over a tenth of the rows."""
    losses, specification = fit.losses, fit.specification
    inputs = {column_name(key) for v in specification.variables.values() if v.row_by_row for key in v.inputs}
    beyond_help = max((count for name, count in losses.missing.items() if name not in inputs), default=0)
    lost = losses.reasons[GAPS]
    return len(fit.completed) == 1 and lost - beyond_help > MANY * (fit.n + lost)


def imputed(fit: Fit) -> Fit:
    """The same model, errors and level, with the gaps imputed as often as a few seconds allow."""
    variables, lacking = fit.specification.variables, fit.losses.missing
    gappy = {name for name, v in variables.items() if any(column_name(key) in lacking for key in v.inputs)}
    redrawn = sum(len(term.columns) for term in fit.model.coding.terms if term.variables & gappy)
    work = (fit.n + fit.losses.reasons[GAPS]) * (fit.everything.p + 1) * max(redrawn, 1)
    if (count := min(CHECK_WORK // work, IMPUTATIONS)) < FEWEST_TO_CHECK:
        raise InputError('Imputing a table of this size is slow, so it is done only with gaps="impute".')
    return pool(fit.specification, fit.asked, fit.level, count, seed=1)


def _fitted(tables: Iterator[Specification], errors: str | None, level: float) -> list[Fit]:
    """Under "auto" the first table is searched, and the others take the design that it calls for."""
    first = Fit(next(tables), errors, level)
    return [first, *(first.like(replace(table, design=first.specification.design)) for table in tables)]


def _mean(parts: list[Moments]) -> Moments:
    """The moments whose cross-products are the mean of these, with the signs of the first one's factor."""
    factor = triangle(np.concatenate([part.factor for part in parts])) / np.sqrt(len(parts))
    factor *= np.where(factor.diagonal() * parts[0].factor.diagonal() < 0, -1, 1)[:, None]
    return replace(parts[0], means=np.mean([part.means for part in parts], axis=0), factor=factor)


def _check_alike(fits: Sequence[Fit]) -> None:
    names = [set(fit.names) for fit in fits]
    if unsure := sorted(set.union(*names) - set.intersection(*names)):
        raise InputError(
            f"Imputed values alone decide whether {listing(map(quoted, unsure))} can be estimated. "
            "Merge rare levels, or leave the term out."
        )
