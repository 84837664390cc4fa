"""Tables of estimates and tests."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...core import criteria
from ...core.collinearity import generalised_vif
from ...core.covariance import KINDS
from ...core.groups import group_count
from ...core.moments import Array, ratio
from ...errors import Note, warn
from ...model.fit import Fit
from ...model.usable_rows import SINGLETON
from ...text import listing, quoted
from ..diagnostics.rows import Totals


def coefficients(fit: Fit) -> pd.DataFrame:
    table = fit.estimates.table()
    if fit.errors != "classical" and not fit.perfect and table["se"].hasnans:
        unknown = map(quoted, table.index[table["se"].isna()])
        one = "a single cluster" if KINDS[fit.errors].needs == "cluster" else "a row of leverage 1"
        message = f"The {fit.covariance.label} errors are NaN for {listing(unknown)}, which {one} decides."
        warn([Note("leverage", message)])
    return table


def joint_test(fit: Fit, columns: Sequence[int], ignoring: Sequence[int] = ()) -> tuple[float, float]:
    """F and p for these columns of `fit.names` together, in the model without the columns `ignoring`."""
    return fit.test(_directions(fit, columns, ignoring))


def term_tests(fit: Fit) -> pd.DataFrame:
    """Type II: each term against the model of all terms that do not contain it."""
    interactions, effects = [term for term in fit.terms if len(term.variables) > 1], fit.effects
    tested = []
    for term in fit.terms:
        higher = [j for other in interactions if term.variables < other.variables for j in other.columns]
        tested.append(_directions(fit, term.columns, higher))
    # A wide model has thousands of one-column terms, which are tested in one batch.
    single = np.concatenate([np.empty((0, fit.parameters)), *(one for one in tested if len(one) == 1)])
    singly = zip(*fit.covariance.test_each(single, single @ effects), strict=True)
    rows = []
    for term, directions in zip(fit.terms, tested, strict=True):
        df = len(term.columns)
        gvif = generalised_vif(fit.ols, term.columns) if df else np.nan
        squares = np.sum((directions @ effects) ** 2) if df else np.nan
        test = next(singly) if df == 1 else fit.test(directions)
        rows.append((squares, df, *test, gvif, gvif ** (1 / (2 * df or 1))))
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
    n, design, absorbed, parameters = fit.n, fit.specification.design, fit.model.absorbed, fit.n - fit.df
    r2 = fit.ols.r2 if absorbed is None else 1 - fit.ols.rss / absorbed.lengths[-1] ** 2
    f, f_p = overall_test(fit)
    loglik = np.nan if design.survey else criteria.log_likelihood(fit.ols.rss, n, totals.log_weights)
    if design.survey:
        warn(
            [Note("likelihood", "Under survey weights the likelihood is undefined, so AIC and BIC are NaN.")]
        )
    statistics = {
        "n": n,
        "dropped": fit.losses.reasons.total(),
        "n_advised": 50 + 8 * fit.moments.p,
        "df": fit.df,
        "r": np.sqrt(r2),
        "r2": r2,
        "adj_r2": criteria.adjusted_r2(r2, n, parameters, fit.intercept),
        "sigma": fit.typical_error if design.survey else fit.sigma,
        "f": f,
        "f_p": f_p,
        "loglik": loglik,
        "aic": criteria.aic(loglik, parameters),
        "aicc": criteria.aicc(loglik, parameters, n),
        "bic": criteria.bic(loglik, parameters, n),
        "mae": totals.absolute / totals.count,
        "mpe": 100 * totals.relative / totals.count,
        "mape": 100 * totals.absolute_relative / totals.count,
        "press": totals.press,
        "uncentred": not fit.intercept,
    }
    if absorbed is not None:
        singletons = fit.losses.reasons[SINGLETON]
        statistics |= {"within_r2": fit.ols.r2, "absorbed": fit.absorbed + 1, "singletons": singletons}
    if fit.dependence.clusters:
        statistics["clusters"] = min(map(group_count, fit.dependence.clusters))
    return pd.Series(np.array(list(statistics.values()), dtype=float), index=list(statistics), name="fit")


def _directions(fit: Fit, columns: Sequence[int], ignoring: Sequence[int]) -> Array:
    rows = fit.to_coefficients[[j + fit.intercept for j in [*ignoring, *columns]]]
    return np.linalg.qr(rows.T).Q.T[len(ignoring) :]
