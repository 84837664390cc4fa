"""Are the residuals independent, normal and equally spread?"""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...core import durbin_watson
from ...core.durbin_watson import Stretch
from ...core.moments import Array, Moments
from ...core.ols import OLS
from ...core.rank import independent_predictors, rounding_noise
from ...model.fit import Fit, FittedRows

# The normality test sorts its residuals, so past this many it takes every second, third, … one.
NORMALITY_ROWS = 1_000_000
# Dallal and Wilkinson's formula holds up to this many rows, and up to this p.
LILLIEFORS_ROWS, LILLIEFORS_P = 100, 0.1
TESTS = ["durbin_watson", "lilliefors", "breusch_pagan"]


@dataclass(frozen=True)
class Result:
    statistic: float = np.nan
    p: float = np.nan
    method: str = "undefined: the residuals hold too little information"


def residual_tests(fit: Fit) -> pd.DataFrame:
    results = [Result()] * len(TESTS) if fit.perfect or fit.df < 2 else _results(fit)
    return pd.DataFrame(results, index=pd.Index(TESTS, name="test"))


def durbin_watson_bounds(fit: Fit, test: pd.Series) -> pd.Series:
    """The test as tables of dL and dU give it: one-sided in each direction, at 1 − `fit.level`.

    No bounds hold where the rows have breaks, so there the p decides.
    """
    lower = upper = np.nan
    conclusion, statistic = "undefined", test.statistic
    found = f"{'positive' if statistic < 2 else 'negative'} autocorrelation"
    if not np.isnan(statistic) and _adjacent(fit) is not None:
        conclusion = found if test.p / 2 < 1 - fit.level else "no evidence of autocorrelation"
    elif not np.isnan(statistic):
        lower, upper = durbin_watson.bounds(fit.n, fit.parameters, 1 - fit.level, fit.intercept)
        nearer = min(statistic, 4 - statistic)
        conclusion = "inconclusive" if nearer <= upper else "no evidence of autocorrelation"
        if nearer < lower:
            conclusion = found
    values = {"statistic": statistic, "d_lower": lower, "d_upper": upper, "conclusion": conclusion}
    return pd.Series(values, name="durbin_watson")


def _results(fit: Fit) -> list[Result]:
    stride = -(-fit.n // NORMALITY_ROWS)
    pieces = fit.each(partial(_evidence, fit.kept))
    serial, errors, spread = next(pieces)
    sample, seen = [errors[::stride].copy()], len(errors)
    for stretch, errors, squares in pieces:
        serial, spread = serial + stretch, Moments.pooled([spread, squares])
        sample.append(errors[-seen % stride :: stride].copy())
        seen += len(errors)
    return [_durbin_watson(fit, serial), _lilliefors(np.concatenate(sample), fit.n), _breusch_pagan(spread)]


def _evidence(kept: list[int], piece: FittedRows) -> tuple[Stretch, Array, Moments]:
    errors = piece.influence.errors
    columns = piece.rows.matrix.T[[*kept, -1]]
    columns[-1] = errors**2
    return Stretch.of(np.vstack([piece.influence.basis.T, errors]).T), errors, Moments.from_rows(columns.T)


def _adjacent(fit: Fit) -> np.ndarray | None:
    """Whether each row is next to the one before: one step on, in the same groups. None if all simply are."""
    design, steps = fit.specification.design, fit.dependence.steps
    adjacent = np.diff(steps) == 1 if steps is not None and not design.evidence else None
    if fit.model.absorbed is None:
        return None if adjacent is None or adjacent.all() else adjacent
    groups = fit.model.absorbed.effects.groupings
    within = max((np.diff(codes) == 0 for codes in groups), key=np.count_nonzero)
    return within if adjacent is None else within & adjacent


def _across_breaks(fit: Fit, adjacent: np.ndarray) -> Result:
    """The statistic is scaled to a mean of 2, which the missing pairs would lower."""
    if adjacent.sum() <= 2 * fit.parameters:
        return Result()
    parts = fit.each(lambda piece: np.vstack([piece.influence.basis.T, piece.influence.errors]))
    squares = np.array([np.sum(np.diff(column)[adjacent] ** 2) for column in np.hstack(list(parts))])
    null = durbin_watson.broken_distribution(adjacent, squares[:-1].sum(), fit.df)
    below = null.cdf(squares[-1] / fit.ols.rss)
    method = "two-sided, on neighbours within a group and with no gap between them, beta approximation"
    return Result(2 * squares[-1] / (fit.sigma**2 * null.total), 2 * min(below, 1 - below), method)


def _durbin_watson(fit: Fit, whole: Stretch) -> Result:
    if (adjacent := _adjacent(fit)) is not None:
        return _across_breaks(fit, adjacent)
    statistic = float(whole.steps[-1, -1] / fit.ols.rss)
    if fit.n <= durbin_watson.EXACT_ROWS:
        basis = np.concatenate(list(fit.each(lambda piece: piece.influence.basis)))
        below, method = durbin_watson.exact_distribution(basis).cdf(statistic), "exact"
    else:
        below = durbin_watson.approximate_distribution(whole, fit.n).cdf(statistic)
        method = "beta approximation with exact mean and variance"
    return Result(statistic, 2 * min(below, 1 - below), f"two-sided, {method}")


def _lilliefors(errors: Array, n: int) -> Result:
    from statsmodels.stats._lilliefors import get_lilliefors_table, ksstat, pval_lf

    if len(errors) < 4:
        return Result()
    statistic = float(ksstat((errors - errors.mean()) / errors.std(ddof=1), "norm"))
    # Dallal and Wilkinson go past their 100 rows by a power of n that drifts. But √n·D + 1/(6√n) has nearly
    # one distribution at any n, so it gives the distance that would be as unusual in 100 rows.
    rows, root = min(len(errors), LILLIEFORS_ROWS), np.sqrt(len(errors))
    distance = (root * statistic + 1 / (6 * root)) / np.sqrt(rows) - 1 / (6 * rows)
    if (p := pval_lf(distance, rows)) > LILLIEFORS_P:
        p = get_lilliefors_table().prob(distance, rows)
    sampled = f", on an evenly spaced sample of {len(errors):,} rows" if len(errors) < n else ""
    return Result(statistic, float(p), f"Dallal–Wilkinson approximation{sampled}")


def _breusch_pagan(squares: Moments) -> Result:
    """Koenker's form: n times the R² of the squared residuals on the predictors."""
    from scipy.special import chdtrc

    squares = squares.subset(independent_predictors(squares))
    if not squares.p or squares.norms[-1] <= 1e3 * rounding_noise(squares)[-1]:
        return Result()
    statistic = float(squares.n * OLS(squares).r2)
    return Result(statistic, chdtrc(squares.p, statistic), "studentised (Koenker)")
