"""A fitted statsmodels result as the input of an analysis."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, Note
from ..reading import open_table
from .design import Design
from .fit import Fit
from .formula.parsing import from_formula
from .specification import Specification, from_columns

WEIGHTS = "(weights)"


def is_result(data: object) -> bool:
    return type(data).__module__.startswith("statsmodels.")


def from_result(result: Any) -> tuple[Specification, str, list[Note]]:
    """The specification, the kind of errors, and a note if the result's own kind is not one of ours."""
    from statsmodels.regression.linear_model import OLS, WLS, RegressionResultsWrapper

    if not (isinstance(result, RegressionResultsWrapper) and isinstance(result.model, WLS)):
        raise InputError(
            f"From statsmodels, only a fitted OLS or WLS result can be used, not {type(result).__name__}."
        )
    model = result.model
    weights = {} if isinstance(model, OLS) else {WEIGHTS: np.broadcast_to(model.weights, len(model.endog))}
    notes = []
    if result.cov_type not in {"nonrobust", "HC3"}:
        message = (
            f"The result has {result.cov_type} errors. These tables use classical or HC3 errors instead."
        )
        notes.append(Note("errors", message))
    errors = "hc3" if result.cov_type.startswith("HC") else "classical"
    return _by_formula(result, weights) or _by_matrix(model, weights), errors, notes


def _by_formula(result: Any, weights: dict[str, Any]) -> Specification | None:
    """The result's own formula keeps factors whole, but may call functions that only its author has."""
    model = result.model
    frame, formula = getattr(model.data, "frame", None), getattr(model, "formula", None)
    if not (isinstance(frame, pd.DataFrame) and isinstance(formula, str)):
        return None
    if weights and frame.index.is_unique:
        frame = frame.assign(**{WEIGHTS: pd.Series(weights[WEIGHTS], index=model.data.row_labels)})
    with suppress(InputError):
        specification = from_formula(open_table(frame, []), formula, Design(WEIGHTS if weights else None))
        fit = Fit(specification)
        # The user may have edited the frame since. Columns come in another order, so compare them sorted.
        ours, theirs = np.sort([*fit.values, fit.ols.rss]), np.sort([*result.params, result.ssr])
        if fit.df == result.df_resid and _alike(ours, theirs):
            return specification
    return None


def _alike(ours: np.ndarray, theirs: np.ndarray) -> bool:
    """Statsmodels gives a level with no rows a coefficient of zero, where we give it none."""
    ours, theirs = (values[np.abs(values) > 1e-12] for values in (ours, theirs))
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-6, atol=0)


def _by_matrix(model: Any, weights: dict[str, Any]) -> Specification:
    frame = pd.DataFrame(model.exog, index=model.data.row_labels, columns=list(map(str, model.exog_names)))
    ones = (frame == 1).all()
    frame, response = frame.loc[:, ~ones], str(model.endog_names)
    table = open_table(frame.assign(**{response: model.endog}, **weights), [response])
    specification = from_columns(table, response, list(frame), Design(WEIGHTS if weights else None))
    if ones.any():
        return specification
    formula = f"`{response}` ~ 0 + " + " + ".join(f"`{name}`" for name in specification.variables)
    return replace(specification, intercept=False, formula=formula)
