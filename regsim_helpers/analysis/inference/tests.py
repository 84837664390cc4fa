"""Tables of estimates and tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...core import criteria
from ...core.collinearity import generalised_vif
from ...core.moments import Array, ratio
from ...core.ols import critical_t, t_p_value
from ...model.fit import Fit
from ..diagnostics.rows import Totals

COEFFICIENT_COLUMNS = pd.Index(["estimate", "se", "t", "p", "conf_low", "conf_high"])


def coefficients(fit: Fit, errors: str | None = None) -> pd.DataFrame:
    estimate = fit.values
    se = np.sqrt(fit.variances(fit.to_coefficients, errors))
    t = ratio(estimate, se)
    margin = critical_t(fit.df, fit.level) * se
    values = np.array([estimate, se, t, t_p_value(t, fit.df), estimate - margin, estimate + margin])
    index = pd.Index(fit.coefficient_names, name="term")
    return pd.DataFrame(values.T, index=index, columns=COEFFICIENT_COLUMNS.view(), copy=False)


def joint_test(fit: Fit, columns: Sequence[int], ignoring: Sequence[int] = ()) -> tuple[float, float]:
    """F and p for these columns of `fit.names` together, in the model without the columns `ignoring`."""
    return fit.test(_directions(fit, columns, ignoring))


def term_tests(fit: Fit) -> pd.DataFrame:
    """Type II: each term against the model of all terms that do not contain it."""
    rows = []
    interactions = [term for term in fit.terms if len(term.variables) > 1]
    for term in fit.terms:
        higher = [j for other in interactions if term.variables < other.variables for j in other.columns]
        directions = _directions(fit, term.columns, higher)
        df = len(term.columns)
        gvif = generalised_vif(fit.ols, term.columns) if df else np.nan
        squares = np.sum((directions @ fit.effects) ** 2) if df else np.nan
        rows.append((squares, df, *fit.test(directions), gvif, gvif ** (1 / (2 * df or 1))))
    index = pd.Index([term.name for term in fit.terms], name="term")
    return pd.DataFrame(rows, index=index, columns=["sum_sq", "df", "f", "p", "gvif", "interval_inflation"])


def anova(fit: Fit) -> pd.DataFrame:
    f, p = overall_test(fit)
    squares = np.array([fit.ols.explained, fit.ols.rss, fit.ols.explained + fit.ols.rss])
    df = np.array([fit.moments.p, fit.df, fit.moments.p + fit.df])
    columns = {"sum_sq": squares, "df": df, "mean_sq": ratio(squares, df)}
    tests = {"f": [f, np.nan, np.nan], "p": [p, np.nan, np.nan]}
    return pd.DataFrame(columns | tests, index=pd.Index(["model", "residual", "total"], name="source"))


def overall_test(fit: Fit) -> tuple[float, float]:
    return fit.test(np.eye(fit.parameters)[fit.intercept :])


def fit_statistics(fit: Fit, totals: Totals) -> pd.Series:
    n, r2 = fit.n, fit.ols.r2
    f, f_p = overall_test(fit)
    loglik = criteria.log_likelihood(fit.ols.rss, n, totals.log_weights)
    statistics = {
        "n": n,
        "dropped": fit.losses.reasons.total(),
        "n_advised": 50 + 8 * fit.moments.p,
        "df": fit.df,
        "r": np.sqrt(r2),
        "r2": r2,
        "adj_r2": criteria.adjusted_r2(r2, n, fit.parameters, fit.intercept),
        "sigma": fit.sigma,
        "f": f,
        "f_p": f_p,
        "loglik": loglik,
        "aic": criteria.aic(loglik, fit.parameters),
        "aicc": criteria.aicc(loglik, fit.parameters, n),
        "bic": criteria.bic(loglik, fit.parameters, n),
        "mae": totals.absolute / n,
        "mpe": 100 * totals.relative / n,
        "mape": 100 * totals.absolute_relative / n,
        "press": totals.press,
        "uncentred": not fit.intercept,
    }
    return pd.Series(np.array(list(statistics.values()), dtype=float), index=list(statistics), name="fit")


def _directions(fit: Fit, columns: Sequence[int], ignoring: Sequence[int]) -> Array:
    rows = fit.to_coefficients[[j + fit.intercept for j in [*ignoring, *columns]]]
    return np.linalg.qr(rows.T).Q.T[len(ignoring) :]
