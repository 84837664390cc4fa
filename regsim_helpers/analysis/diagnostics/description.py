"""What plots and reports need to know of a model, apart from its tables."""

from collections import Counter
from dataclasses import dataclass
from math import sqrt
from pathlib import Path

from ...model.coding import Term
from ...model.fit import Fit
from ...model.hierarchy import predictors


@dataclass(frozen=True)
class Description:
    """A model in plain values.

    Attributes:
        source: The table's name.
        path: The file that it was read from, if any.
        slopes: The model columns that have a slope.
        errors: The kind of standard errors, in words.
        typical_error: The root mean square of the residuals, in the response's units whatever the weights.
        references: The level that each factor's other levels are compared with.
    """

    response: str
    source: str
    path: Path | None
    n: int
    df: int
    slopes: list[str]
    intercept: bool
    perfect: bool
    weights: str | None
    level: float
    errors: str
    r2: float
    typical_error: float
    references: dict[str, str]


@dataclass(frozen=True)
class Slope:
    """One model column, and how its coefficient can be read.

    Attributes:
        term: The term that it belongs to.
        per_unit: It is a column of the table, and no other term changes with it.
        level: The level that it compares with the `reference`, if no other term changes with it.
    """

    name: str
    term: str
    per_unit: bool = False
    level: str | None = None
    reference: str | None = None


def describe(fit: Fit) -> Description:
    specification = fit.specification
    return Description(
        response=specification.response.name,
        source=specification.source,
        path=specification.path,
        n=fit.n,
        df=fit.df,
        slopes=fit.names,
        intercept=fit.intercept,
        perfect=fit.perfect,
        weights=specification.weights,
        level=fit.level,
        errors=fit.errors,
        r2=float(fit.ols.r2),
        typical_error=fit.sigma * sqrt(fit.n / fit.moments.weight),
        references={
            name: specification.level(name, level)
            for name, level in fit.model.coding.references.items()
            if level is not None
        },
    )


def slopes_by_predictor(fit: Fit) -> dict[str, list[Slope]]:
    """By the name that it has in the table of importance. A column that was dropped is not among them."""
    variables, kept = fit.specification.variables, set(fit.names)
    uses = Counter(c for term in fit.terms for name in term.variables for c in set(variables[name].inputs))

    def slopes(term: Term) -> list[Slope]:
        names = [fit.model.coding.names[j] for j in term.columns]
        inputs = [column for name in term.variables for column in variables[name].inputs]
        if len(term.variables) > 1 or any(uses[column] > 1 for column in inputs):
            return [Slope(name, term.name) for name in names]
        if not term.has_factor:
            return [Slope(name, term.name, per_unit=inputs == [name]) for name in names]
        others = [fit.specification.level(term.name, k) for k in fit.model.coding.present[term.name]]
        if len(others) == len(names):
            return [Slope(name, term.name) for name in names]
        reference = fit.specification.level(term.name, fit.model.coding.references[term.name] or 0)
        others.remove(reference)
        return [Slope(n, term.name, False, level, reference) for n, level in zip(names, others, strict=True)]

    return {
        name: [slope for term in predictor.terms for slope in slopes(term) if slope.name in kept]
        for name, predictor in predictors(fit, fit.model.coding.terms).items()
    }
