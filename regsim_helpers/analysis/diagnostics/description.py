"""What plots and reports need to know of a model, apart from its tables."""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from math import floor, isclose, log10
from pathlib import Path

import numpy as np

from ...model.coding import Term
from ...model.design import Design
from ...model.fit import Fit
from ...model.gaps import PooledFit
from ...model.hierarchy import predictors
from ...model.specification import Variable, column_name

# Between these standard deviations, a slope reads well for one unit.
UNIT_SPREADS = 0.1, 100


@dataclass(frozen=True)
class Description:
    """A model in plain values.

    Attributes:
        source: The table's name.
        path: The file that it was read from, if any.
        slopes: The model columns that have a slope.
        swallowed: Those that vary only with the absorbed effects.
        logged: If the response is the logarithm of a column: that column and the base.
        r2: Within the absorbed effects, if there are any.
        typical_error: The root mean square of the residuals, in the response's units whatever the weights.
        references: The level that each factor's other levels are compared with.
    """

    response: str
    logged: tuple[str, float] | None
    source: str
    path: Path | None
    n: int
    df: int
    slopes: list[str]
    swallowed: list[str]
    intercept: bool
    perfect: bool
    design: Design
    level: float
    imputations: int
    r2: float
    typical_error: float
    references: dict[str, str]


@dataclass(frozen=True)
class Slope:
    """One model column, and how its coefficient can be read.

    Attributes:
        term: The term that it belongs to.
        variable: What `effects` calls the one column of the table behind it. None for an interaction.
        step: If it is a column of the table, and no other term changes with it: a round change that is
            not far from its spread.
        log_base: It is the logarithm of such a column, to this base.
        level: The level that it compares with the `reference`, if no other term changes with it.
        between: The variables of an interaction whose lower terms are all in the model.
    """

    name: str
    term: str
    variable: str | None
    step: float | None = None
    log_base: float | None = None
    level: str | None = None
    reference: str | None = None
    between: tuple[str, ...] = ()

    @property
    def stands_alone(self) -> bool:
        return (self.step, self.log_base, self.level) != (None, None, None)


def describe(fit: Fit) -> Description:
    specification = fit.specification
    response, absorbed = specification.response, fit.model.absorbed
    return Description(
        response=response.name,
        logged=(column_name(response.inputs[0]), base) if (base := _log_base(response)) else None,
        source=specification.source,
        path=specification.path,
        n=fit.n,
        df=fit.df,
        slopes=fit.names,
        swallowed=[] if absorbed is None else [fit.model.coding.names[j] for j in absorbed.swallowed],
        intercept=fit.intercept,
        perfect=fit.perfect,
        design=specification.design,
        level=fit.level,
        imputations=fit.imputation.count if isinstance(fit, PooledFit) else 0,
        r2=float(fit.ols.r2),
        typical_error=fit.typical_error,
        references={
            name: specification.level(name, level)
            for name, level in fit.model.coding.references.items()
            if level is not None
        },
    )


def slopes_by_predictor(fit: Fit) -> dict[str, list[Slope]]:
    """By the name that it has in the table of importance. A column that was dropped is not among them."""
    variables, kept = fit.specification.variables, set(fit.names)
    present = {term.variables for term in fit.terms}
    uses = Counter(c for term in fit.terms for name in term.variables for c in set(variables[name].inputs))

    def slopes(term: Term) -> list[Slope]:
        names = [fit.model.coding.names[j] for j in term.columns]
        inputs = [column for name in term.variables for column in variables[name].inputs]
        columns = {column_name(key).strip() for key in inputs}
        slope = partial(Slope, term=term.name, variable=columns.pop() if len(columns) == 1 else None)
        if len(term.variables) > 1 and all(term.variables - {name} in present for name in term.variables):
            between = tuple(name for name in variables if name in term.variables)
            return [slope(name, between=between) for name in names]
        if len(term.variables) > 1 or any(uses[column] > 1 for column in inputs):
            return [slope(name) for name in names]
        if not term.has_factor:
            # A ratio of two columns, say, is a quantity of its own.
            if inputs == names or (len(inputs) > 1 and len(names) == 1 and not variables[term.name].log_base):
                return [slope(term.name, step=_round_step(fit, term.columns[0]))]
            return [slope(name, log_base=_log_base(variables[term.name])) for name in names]
        others = [fit.specification.level(term.name, k) for k in fit.model.coding.present[term.name]]
        if len(others) == len(names):
            return [slope(name) for name in names]
        reference = fit.specification.level(term.name, fit.model.coding.references[term.name] or 0)
        others.remove(reference)
        return [slope(n, level=level, reference=reference) for n, level in zip(names, others, strict=True)]

    return {
        name: [slope for term in predictor.terms for slope in slopes(term) if slope.name in kept]
        for name, predictor in predictors(fit, fit.model.coding.terms).items()
    }


def _log_base(variable: Variable) -> float | None:
    """What one more of the variable multiplies its column by, if that is fixed: not for `log(y + 1)`."""
    if not (variable.log_base and variable.inverse and len(variable.inputs) == 1):
        return None
    limit, start, end = variable.inverse(np.array([-np.inf, 0, 1]))
    return float(end / start) if limit == 0 else None


def _round_step(fit: Fit, column: int) -> float:
    """A power of ten. A dummy keeps 1 however rare it is, as does what may be one before absorbing."""
    moments = fit.everything
    mean, variance = moments.means[column], moments.norms[column] ** 2 / moments.weight
    spread, dummy = variance**0.5, isclose(variance, mean * (1 - mean)) or fit.model.absorbed is not None
    small, large = UNIT_SPREADS
    return 10.0 ** floor(log10(spread)) if spread >= large or (0 < spread < small and not dummy) else 1.0
