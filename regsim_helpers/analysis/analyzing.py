"""`analyze`: from what the user typed to an analysis."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from ..errors import InputError, Note, fraction, one_of, warn
from ..model.design import Design
from ..model.fit import Fit
from ..model.formula.parsing import from_formula, words
from ..model.specification import Specification, from_columns, read_options
from ..model.statsmodels_input import from_result, is_result
from ..reading import ReadOptions, open_table
from .result import Analysis

ERRORS = ["classical", "hc3"]


def analyze(
    data: Any,
    response: str | None = None,
    predictors: Iterable[str] | None = None,
    *,
    weights: str | None = None,
    errors: str | None = None,
    level: float = 0.95,
    reference: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Analysis:
    """Fit a linear regression, and warn at once of anything that was left out.

    Args:
        data: A pandas or Dask DataFrame; the path of a CSV, TSV, xlsx or Parquet file; or a fitted
            statsmodels OLS or WLS result, which needs no response.
        response: A column's name, or a formula such as `"np.log(Price) ~ Horsepower * Origin"`.
            A formula is run as Python, so take one only from someone you trust.
        predictors: Columns by name, never parsed or evaluated. By default, every other usable column.
        weights: A column of precision weights, as in R's `lm`.
        errors: `"classical"`, the default, or `"hc3"`, which allows for unequal variance in every test
            and confidence interval.
        level: The confidence level of intervals.
        reference: The reference level of some factors, such as `{"sex": "Male"}`.
        **reading: For a file that is ambiguous: `sheet`, `separator`, `decimal`, `encoding` and the other
            fields of `ReadOptions`.

    Raises:
        InputError: If the table or the model cannot be used. The message names the cause.
    """
    level = fraction("level", level)
    errors = errors and one_of("kind of errors", str(errors).lower(), ERRORS)
    notes: list[Note] = []
    if is_result(data):
        if response is not None or predictors is not None or weights is not None or reading:
            raise InputError("A statsmodels result brings its own response, predictors and weights.")
        specification, own_errors, notes = from_result(data)
        errors = errors or own_errors
    else:
        specification = _specification(data, response, predictors, weights, read_options(reading))
    if isinstance(data, str | PathLike):
        specification = replace(specification, path=Path(data).expanduser().absolute())
    if not isinstance(reference, Mapping | None):
        raise InputError('reference must name the factor too, as in {"sex": "Male"}.')
    if reference:
        specification = specification.with_references(reference)
    analysis = Analysis(Fit(specification, errors or "classical", level))
    analysis.notes.extend(notes)
    warn(analysis.notes)
    return analysis


def _specification(
    data: Any, response: Any, predictors: Any, weights: Any, options: ReadOptions
) -> Specification:
    if not isinstance(response, str | int):
        raise InputError('Name the response, as in analyze(data, "price"), or give a formula.')
    if not isinstance(weights, str | int | None):
        raise InputError("weights must be the name of a column.")
    response = str(response)
    if predictors is not None:
        predictors = [
            str(name) for name in ([predictors] if isinstance(predictors, str | int) else predictors)
        ]
    maybe_formula = "~" in response
    table = open_table(
        data, [response, *(words(response) if maybe_formula else []), *(predictors or [])], options
    )
    design = Design(None if weights is None else str(weights)).resolved(table)
    if maybe_formula and response.strip().casefold() not in {name.casefold() for name in table.names}:
        if predictors is not None:
            raise InputError("Give a formula or a list of predictors, not both.")
        return from_formula(table, response, design)
    return from_columns(table, response, predictors, design)
