"""A fitted statsmodels result as the input of an analysis."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError
from ..reading import ReadOptions
from ..text import quoted
from .design import Design
from .fit import Fit
from .opening import specify
from .specification import Specification

WEIGHTS, CLUSTER, TIME = "(weights)", "(cluster)", "(time)"


def is_result(data: object) -> bool:
    return type(data).__module__.startswith("statsmodels.")


def from_result(result: Any, errors: str | None) -> tuple[Specification, str | None]:
    """The specification, and the kind of errors: the result's own, unless others are named."""
    from statsmodels.regression.linear_model import OLS, WLS, RegressionResults

    if not (
        isinstance(getattr(result, "_results", result), RegressionResults) and isinstance(result.model, WLS)
    ):
        raise InputError(
            f"From statsmodels, only a fitted OLS or WLS result can be used, not {type(result).__name__}."
        )
    model = result.model
    own, design, columns = _errors_of(result)
    if not isinstance(model, OLS):
        design, columns[WEIGHTS] = (
            replace(design, weights=WEIGHTS),
            model.weights + np.zeros(len(model.endog)),
        )
    specification = _by_formula(result, design, columns) or _by_matrix(model, design, columns)
    if errors is None and result.cov_type != "nonrobust":
        fit = Fit(specification, own)
        # With an aliased column, statsmodels' coefficients are not ours, so neither are their errors.
        comparable = len(fit.kept) == fit.everything.p
        if own is None or (comparable and not _alike(fit.estimates.table().se, result.bse)):
            raise InputError(
                f"The result's {quoted(result.cov_type)} errors, with its options, are of no kind that "
                "regsim has. Name the errors to use, or give the table itself with cluster or time."
            )
    return specification, errors or own


def _errors_of(result: Any) -> tuple[str | None, Design, dict[str, Any]]:
    """Our name for the result's errors, if they are robust and we have one; their design; its columns."""
    kind, options = result.cov_type.lower(), getattr(result, "cov_kwds", {})
    if kind == "cluster":
        groups = pd.DataFrame(np.asarray(options["groups"]))
        columns = {f"{CLUSTER} {j + 1}" if groups.shape[1] > 1 else CLUSTER: groups[j].array for j in groups}
        correction: Any = "each" if options.get("use_correction", True) else "none"
        return "cr1", Design(cluster=tuple(columns), correction=correction), columns
    if kind == "hac" and options.get("maxlags") is not None:
        correction = "usual" if options.get("use_correction") else "none"
        design = Design(time=TIME, lags=int(options["maxlags"]), correction=correction)
        return "hac", design, {TIME: np.arange(len(result.model.endog))}
    return kind if kind in {"hc0", "hc1", "hc2", "hc3"} else None, Design(), {}


def _by_formula(result: Any, design: Design, columns: dict[str, Any]) -> Specification | None:
    """The result's own formula keeps factors whole, but may call functions that only its author has."""
    model = result.model
    frame, formula = getattr(model.data, "frame", None), getattr(model, "formula", None)
    if not (isinstance(frame, pd.DataFrame) and isinstance(formula, str)):
        return None
    if columns and frame.index.is_unique:
        frame = frame.assign(
            **{name: pd.Series(v, index=model.data.row_labels) for name, v in columns.items()}
        )
    with suppress(InputError):
        specification = specify(frame, formula, None, design, ReadOptions())
        fit = Fit(specification)
        # The user may have edited the frame since.
        if fit.df == result.df_resid and _alike([*fit.values, fit.ols.rss], [*result.params, result.ssr]):
            return specification
    return None


def _alike(ours: Any, theirs: Any) -> bool:
    """Columns come in another order, and statsmodels gives a level with no rows a zero where we give none."""
    ours, theirs = (np.sort(v[np.abs(v) > 1e-12]) for v in (np.asarray(ours), np.asarray(theirs)))
    return ours.shape == theirs.shape and np.allclose(ours, theirs, rtol=1e-6, atol=0)


def _by_matrix(model: Any, design: Design, columns: dict[str, Any]) -> Specification:
    frame = pd.DataFrame(model.exog, index=model.data.row_labels, columns=list(map(str, model.exog_names)))
    ones = (frame == 1).all()
    frame, response = frame.loc[:, ~ones], str(model.endog_names)
    whole = frame.assign(**{response: model.endog}, **columns)
    specification = specify(whole, response, list(frame), design, ReadOptions())
    if ones.any():
        return specification
    formula = f"`{response}` ~ 0 + " + " + ".join(f"`{name}`" for name in specification.variables)
    return replace(specification, intercept=False, formula=formula)
