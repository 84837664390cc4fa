"""What needs the rows again: residuals, leverage and influence."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...core.indicators import row_contributions
from ...core.moments import Array, ratio
from ...core.ols import critical_t, t_p_value
from ...errors import Note, warn
from ...model.fit import Fit, FittedRows
from ...model.matrix import joined
from ...text import listing, quoted


@dataclass(frozen=True)
class Totals:
    """Sums over the rows, for the statistics of fit that moments cannot give."""

    count: float
    absolute: float
    relative: float
    absolute_relative: float
    press: float
    log_weights: float


def totals(fit: Fit) -> Totals:
    parts = list(fit.each(partial(_totals, fit)))
    result = Totals(*np.sum([sums for sums, _ in parts], axis=0))
    _tell_of_full_leverage(fit, [label for _, labels in parts for label in labels])
    if np.isnan(result.relative):
        name = quoted(fit.specification.response.name)
        warn(
            [Note("zero_response", f"MPE and MAPE are NaN: they divide by {name}, which is 0 in some rows.")]
        )
    return result


def row_table(fit: Fit) -> pd.DataFrame:
    parts = list(fit.each(partial(_row_measures, fit, _whitening(fit))))
    columns = {name: np.concatenate([part.pop(name) for part in parts]) for name in list(parts[0])}
    columns["influential"] = columns["cooks"] > fit.cooks_limit
    labels = fit.model.labels()
    _tell_of_full_leverage(fit, list(labels[columns["leverage"] == 1]))
    return pd.DataFrame(columns, index=labels, copy=False)


def dfbetas(fit: Fit) -> pd.DataFrame:
    names, directions = fit.estimates.names, fit.estimates.directions
    parts = fit.each(lambda piece: (piece.rows.labels, piece.influence.dfbetas(directions)))
    labels, values = zip(*parts, strict=True)
    return pd.DataFrame(np.concatenate(values), index=joined(labels), columns=pd.Index(names), copy=False)


def model_matrix(fit: Fit) -> pd.DataFrame:
    values = np.concatenate(list(fit.model.each(lambda rows: rows.matrix[:, [-1, *fit.kept]])))
    columns = [fit.specification.response.name, *fit.names]
    return pd.DataFrame(values, index=fit.model.labels(), columns=columns, copy=False)


def bonferroni_p(studentized: Array, n: int, df: int) -> Array:
    """The chance that the most extreme of `n` ordinary rows lies this far out, at most."""
    p = np.where(np.isnan(studentized), np.nan, 1.0)
    extreme = np.abs(studentized) > critical_t(df - 1, 1 - 1 / n)
    p[extreme] = np.minimum(n * t_p_value(studentized[extreme], df - 1), 1)
    return p


def _totals(fit: Fit, piece: FittedRows) -> tuple[list[Any], list[object]]:
    """Percentages are of the response in its own units. Survey weights count in the averages."""
    weights, influence = piece.rows.weights, piece.influence
    observed, back = fit.observed(piece.rows), fit.specification.response.inverse
    with np.errstate(over="ignore"):
        missed = piece.residuals if back is None else back(observed) - back(observed - piece.residuals)
    relative = ratio(missed, observed if back is None else back(observed))
    counts = weights if weights is not None and fit.specification.design.survey else np.ones(len(observed))
    sums = [
        counts.sum(),
        counts @ np.abs(piece.residuals),
        counts @ relative,
        counts @ np.abs(relative),
        influence.deleted @ influence.deleted,
        0.0 if weights is None else np.log(weights).sum(),
    ]
    pinned = influence.leverage == 1
    return sums, list(piece.rows.labels[pinned]) if pinned.any() else []


def _whitening(fit: Fit) -> Array | None:
    """With no intercept, leverage is measured from zero, so distance from the means needs its own matrix."""
    if fit.intercept:
        return None
    lengths = fit.moments.norms[:-1]
    return np.linalg.pinv(fit.centred.factor[:-1, :-1] / lengths, rtol=1e-12) / lengths[:, None]


def _row_measures(fit: Fit, whitening: Array | None, piece: FittedRows) -> dict[str, np.ndarray]:
    influence, moments = piece.influence, fit.moments
    weights = 1.0 if piece.rows.weights is None else piece.rows.weights
    if whitening is None:
        distance = np.maximum((influence.leverage - influence.absorbed) / weights - 1 / moments.weight, 0)
    else:
        centred = piece.rows.matrix[:, fit.kept] - fit.centred.means[:-1]
        distance = np.sum((centred @ whitening) ** 2, axis=1)
    shares = row_contributions(piece.response, piece.fitted, moments.means[-1], moments.norms[-1] ** 2)
    altered = fit.model.absorbed or fit.specification.offset
    return {
        "fitted": fit.observed(piece.rows) - piece.residuals if altered else piece.fitted,
        "residual": piece.residuals,
        "leverage": influence.leverage,
        "standardized": influence.standardized,
        "studentized": influence.studentized,
        "outlier_p": bonferroni_p(influence.studentized, fit.n, fit.df),
        "cooks": influence.cooks,
        "dffits": influence.dffits,
        "mahalanobis": distance * moments.weight * (fit.n - 1) / fit.n,
        "r2_contribution": weights * shares,
        "beyond_3sd": np.abs(influence.errors) > 3 * fit.sigma,
    }


def _tell_of_full_leverage(fit: Fit, labels: list[object]) -> None:
    if labels:
        message = (
            f"Leverage is 1 in {'rows' if len(labels) > 1 else 'row'} {listing(labels)}. Such a row alone "
            "decides a coefficient, so its scaled residuals and influence, and PRESS, are NaN."
        )
        warn([Note("leverage", message)])
