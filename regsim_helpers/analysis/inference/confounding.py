"""One term's coefficient before and after adjustment, and within strata."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from ...errors import InputError, Note, find, warn
from ...model.estimates import COLUMNS
from ...model.fit import Fit
from ...model.hierarchy import predictor_called, predictors, sources
from ...model.specification import Specification, Variable, level_name
from ...reading import Chunk
from ...text import listing, number, quoted
from .refitting import comparable_coefficients, restricted

# A number with more distinct values than this is cut at its quartiles.
MOST_NUMERIC_STRATA = 6


def confounding(fit: Fit, exposure: str, by: str | Sequence[str] | None) -> pd.DataFrame:
    specification = fit.specification
    known, built_from = predictors(fit), sources(specification)
    own = predictor_called(exposure, known)
    others = {name: found for name, found in built_from.items() if own.sources.isdisjoint(found)}
    # A variable goes by the name of its column, and by that of any of its forms.
    others |= {source: (source,) for found in others.values() for source in found}
    if not others:
        raise InputError(f"The model holds nothing to adjust {quoted(own.name)} for.")
    names = others if by is None else [find("other predictor", n, others) for n in np.atleast_1d(by).tolist()]
    adjusting = {source for name in names for source in others[name]}
    if higher := [other.name for other in known.values() if own.sources < other.sources]:
        raise InputError(
            f"The effect of {quoted(own.name)} is not one number in a model with {quoted(higher[0])}. "
            "Leave the interaction out: the strata show how the effect varies."
        )
    if not adjusting:
        raise InputError("by must name a predictor to adjust for.")
    # The variables stay, so that every model loses the same rows to gaps.
    fewer = tuple(t for t in specification.terms if all(adjusting.isdisjoint(built_from[v]) for v in t))
    intercept = fit.intercept or not adjusting.isdisjoint(built_from.get(constant_factor(fit), ()))
    models = {
        "unadjusted": replace(specification, terms=fewer, intercept=intercept),
        "adjusted": specification,
    }
    if len(adjusting) == 1:
        # A stratum may lack another factor's reference level, which does not matter to the exposure.
        variables = {
            name: replace(variable, reference=None) if name in others else variable
            for name, variable in specification.variables.items()
        }
        forms = [name for name, found in built_from.items() if set(found) == adjusting]
        for label, stays in _strata(fit, variables[min(forms, key=len)]):
            stratum = restricted(fit, "being in another stratum", stays)
            models[label] = replace(stratum, terms=fewer, variables=variables, intercept=intercept)
    coding, wanted = fit.model.coding, {term.name for term in own.terms}
    columns = [coding.names[j] for term in coding.terms if term.name in wanted for j in term.columns]
    tables = {label: _estimates(fit, model, columns) for label, model in models.items()}
    if empty := [label for label, table in tables.items() if table.estimate.isna().any()]:
        why = "too few rows or clusters" if fit.dependence.clusters else "too few rows"
        message = f"{quoted(own.name)} is NaN for {listing(empty)}: {why}, or it does not vary there."
        warn([Note("strata", message)])
    return pd.concat(tables, names=["model", "term"]).reset_index("term")


def constant_factor(fit: Fit) -> str:
    """The factor, if any, that has a column for every level, as in `y ~ x + g - 1`.

    It stands in for the intercept: a model that merely left it out would pass through the origin.
    """
    coding = fit.model.coding
    whole = (t.name for t in coding.terms if len(t.columns) == len(coding.present.get(t.name, ())) > 0)
    return "" if fit.intercept else next(whole, "")


def _estimates(parent: Fit, specification: Specification, columns: list[str]) -> pd.DataFrame:
    try:
        fit = parent if specification is parent.specification else parent.like(specification)
    except InputError:
        return pd.DataFrame(np.nan, index=columns, columns=[*COLUMNS, "n"])
    return comparable_coefficients(fit, parent).reindex(columns).assign(n=fit.n)


def _strata(fit: Fit, variable: Variable) -> Iterator[tuple[str, Callable[[Chunk], np.ndarray]]]:
    name = variable.name
    if variable.levels is not None:
        for code in fit.model.coding.present[name]:
            yield f"{name} = {variable.levels[code]}", partial(_between, variable, code - 1, code)
    elif not variable.parts:
        values = np.concatenate(list(fit.model.each_chunk(lambda seen: seen.values.get(name, np.empty(0)))))
        edges = np.unique(values)
        few = len(edges) <= MOST_NUMERIC_STRATA
        if not few:
            edges = np.unique(np.quantile(values, [0.25, 0.5, 0.75, 1], method="lower"))
        for low, high in pairwise([-np.inf, *edges]):
            start = number(values[values > low].min(), 4)
            label = f"{name} = {level_name(float(high))}" if few else f"{name} {start} to {number(high, 4)}"
            yield label, partial(_between, variable, low, high)


def _between(variable: Variable, low: float, high: float, chunk: Chunk) -> np.ndarray:
    values = variable.read(chunk.values)
    return (values > low) & (values <= high)
