"""`analyze`: from what the user typed to an analysis."""

from collections.abc import Mapping
from typing import Any

from .. import limits
from ..errors import InputError, find, fraction, warn, whole_number
from ..model.design import Design
from ..model.fit import Fit
from ..model.gaps import IMPUTATIONS, pool
from ..model.opening import Names, design_of, read_options, specify
from ..model.statsmodels_input import from_result, is_result
from .imputed import analysis_of
from .result import Analysis


def analyze(
    data: Any,
    response: str | None = None,
    predictors: Names = None,
    *,
    where: str | None = None,
    weights: str | None = None,
    survey_weights: str | None = None,
    cluster: Names = None,
    absorb: Names = None,
    time: str | None = None,
    lags: int | None = None,
    errors: str | None = None,
    gaps: str = "drop",
    imputations: int = IMPUTATIONS,
    seed: int = 1,
    level: float = 0.95,
    reference: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Analysis:
    """Fit a linear regression, and warn at once of anything that was left out.

    Args:
        data: A pandas, Polars or Dask DataFrame, an Arrow table, or the path of a file; or a fitted
            statsmodels OLS or WLS result, which needs no response and keeps its errors.
        response: A column's name, or a formula such as `"log(Price) ~ Horsepower * Origin"`.
        predictors: Columns by name, never parsed. By default, every other usable column.
        where: A condition that picks the rows, such as `"age >= 18"`.
        weights: A column of precision weights, as in R's `lm`.
        survey_weights: A column that says how many people each row stands for.
        cluster: One column or two that put the rows in groups.
        absorb: Columns whose fixed effects are swept out, like those after `|` in a formula.
        time: The column that orders the rows, within each cluster if there is one.
        lags: With `time`, for Newey–West errors.
        errors: `"classical"`, `"hc0"` to `"hc3"`, `"cr1"`, `"cr3"`, `"hac"`, or `"auto"` for what the data
            call for. By default `"cr3"` with clusters, `"hac"` with a time, `"hc3"` with survey weights, and
            otherwise `"classical"`.
        gaps: `"drop"` leaves out a row that lacks a value. `"impute"` keeps it if it has a response: the
            predictors' gaps are filled several times, and the fits are pooled by Rubin's rules.
        imputations: How many times.
        seed: One seed gives one set of imputations.
        level: The confidence level of intervals.
        reference: The reference level of some factors, such as `{"sex": "Male"}`.
        **reading: For a table that is ambiguous: `sheet`, `decimal`, `recode` and the other fields of
            `ReadOptions`.

    Raises:
        InputError: If the table or the model cannot be used. The message names the cause.
    """
    level = fraction("level", level)
    impute = find("way to treat gaps called", gaps, ["drop", "impute"]) == "impute"
    imputations, seed = whole_number("imputations", imputations, 2), whole_number("seed", seed, 0)
    if imputations > limits.IMPUTATIONS:
        raise InputError(f"imputations may be at most {limits.IMPUTATIONS:,}, not {imputations:,}.")
    design = design_of(weights, survey_weights, cluster, absorb, time, lags, where)
    if not isinstance(reference, Mapping | None):
        raise InputError('reference must name the factor too, as in {"sex": "Male"}.')
    if not is_result(data):
        specification = specify(data, response, predictors, design, read_options(reading))
    elif response is None and predictors is None and design == Design() and not (reading or impute):
        specification, errors = from_result(data, errors)
    else:
        raise InputError(
            "A statsmodels result brings its own rows, response, predictors, weights and design."
        )
    if reference:
        specification = specification.with_references(reference)
    asked = specification, errors or None, level
    analysis = analysis_of(pool(*asked, imputations, seed) if impute else Fit(*asked))
    warn(analysis.notes)
    return analysis
