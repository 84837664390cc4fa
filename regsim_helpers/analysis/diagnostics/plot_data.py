"""The numbers behind the plots of an analysis."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...core.moments import Array, ratio
from ...errors import InputError, unknown
from ...model.coding import Term
from ...model.fit import Fit
from .plot_rows import EXTREMES, PlotRows, grid_tops, largest


def standardised_slopes(fit: Fit, coefficients: pd.DataFrame) -> pd.DataFrame:
    """Each slope and its interval, in standard deviations of the response per one of the predictor."""
    scale = fit.moments.norms[:-1] / fit.moments.norms[-1]
    return coefficients.loc[fit.names, ["estimate", "conf_low", "conf_high"]].mul(scale, axis=0)


def strongest(strength: Array, most: int) -> np.ndarray:
    """The positions of the `most` largest absolute values, in their own order."""
    return np.sort(largest(np.abs(strength), most))


def named_columns(terms: Sequence[Term], names: Sequence[str], wanted: str | Sequence[str]) -> list[int]:
    """The positions in `names` of the wanted terms or model columns."""
    known = {name: (j,) for j, name in enumerate(names)} | {t.name: t.columns for t in terms if t.columns}
    wanted = list(map(str, [wanted] if isinstance(wanted, str | int) else wanted))
    if not wanted:
        raise InputError("terms is empty. Name at least one, or leave it out.")
    for name in wanted:
        if name not in known:
            raise unknown("fitted term called", name, list(known))
    return list(dict.fromkeys(j for name in wanted for j in known[name]))


def predictor_values(fit: Fit, rows: PlotRows) -> dict[str, tuple[tuple[int, ...], Array | pd.Categorical]]:
    """By name: the model columns that it stands for, and each row's value. A factor is put back together."""
    coding = fit.model.coding
    found: dict[str, tuple[tuple[int, ...], Array | pd.Categorical]] = {}
    for term in coding.terms:
        if term.has_factor and len(term.variables) == 1 and term.columns:
            levels = fit.specification.variables[term.name].levels or ()
            names = [levels[k] for k in coding.present[term.name]]
            dummies = rows.matrix[:, term.columns]
            if len(term.columns) < len(names):
                reference = coding.present[term.name].index(coding.references[term.name] or 0)
                dummies = np.insert(dummies, reference, 1 - dummies.sum(axis=1), axis=1)
            found[term.name] = term.columns, pd.Categorical.from_codes(dummies.argmax(axis=1), names)
        else:
            found |= {coding.names[j]: ((j,), rows.matrix[:, j]) for j in term.columns}
    return found


def simple_line(fit: Fit, column: int) -> tuple[float, float]:
    """The intercept and slope of the response on one model column alone, over all rows."""
    moments = fit.everything
    slope = moments.correlation[column, -1] * moments.norms[-1] / (moments.norms[column] or np.nan)
    return moments.means[-1] - slope * moments.means[column], slope


def added_variable(fit: Fit, rows: PlotRows, column: int) -> tuple[Array, Array]:
    """What the other predictors leave unexplained of one kept column, and of the response. No refit."""
    direction = fit.to_coefficients[column + fit.intercept]
    own = fit.basis(rows.matrix)[0] @ direction / (direction @ direction)
    return own, rows["residual"] + fit.ols.slopes[column] * own


def pull_on_slope(rows: PlotRows, own: Array) -> Array:
    """How far each row moves a slope, up to a factor. `own` is from `added_variable`."""
    return np.abs(ratio(rows["weight"] * own * rows["residual"], 1 - rows["leverage"]))


def smooth(x: Array, y: Array) -> tuple[Array, Array]:
    """The local mean of y along x: lowess, or each value's own mean where x takes only a few."""
    from statsmodels.nonparametric.smoothers_lowess import lowess

    if len(x) < 10 or not np.ptp(x):
        return x[:0], y[:0]
    unit = (x - x.min()) / np.ptp(x)
    _, group, counts = np.unique(unit.round(9), return_inverse=True, return_counts=True)
    if len(counts) < 8:
        return np.bincount(group, x) / counts, np.bincount(group, y) / counts
    # The window must reach past the commonest value of x.
    window = min(max(3 / len(x) ** (1 / 3), 0.3) + counts.max() / len(x), 1)
    # No robust passes: they would turn the mean of a skewed quantity, such as a square, into its median.
    curve = lowess(y, unit, frac=window, it=0, delta=0.02)
    return x.min() + np.ptp(x) * curve[:, 0], curve[:, 1]


def normal_quantiles(rows: PlotRows, level: float) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The points of a Q-Q plot, and the band that holds each with chance `level` if the noise is normal.

    Of a long table, the points are the most extreme rows and, between them, exact quantiles of all rows.
    `row` is a point's position in `rows`, or −1 for such a quantile.
    """
    from scipy.special import betaincinv, ndtr, ndtri

    n = int(rows.counts.sum())
    row = np.argsort(rows["standardized"], kind="stable")[: np.isfinite(rows["standardized"]).sum()]
    value, rank = rows["standardized"][row], np.arange(1, len(row) + 1)
    if len(row) < n:
        below = np.cumsum(rows.counts)
        inner = (rows.counts > 0) & (below > EXTREMES) & (below <= n - EXTREMES)
        value = np.r_[value[:EXTREMES], grid_tops()[inner], value[-EXTREMES:]]
        row = np.r_[row[:EXTREMES], np.full(inner.sum(), -1), row[-EXTREMES:]]
        rank = np.r_[rank[:EXTREMES], below[inner], n + 1 - rank[:EXTREMES][::-1]]
    points = pd.DataFrame({"expected": ndtri((rank - 0.5) / n), "value": value, "row": row})
    expected = np.linspace(points.expected.min(), points.expected.max(), 80)
    # The k-th smallest of n uniform draws is Beta(k, n + 1 − k).
    k = n * ndtr(expected) + 0.5
    low, high = ndtri(betaincinv(k, n + 1 - k, [[(1 - level) / 2], [(1 + level) / 2]]))
    return points, pd.DataFrame({"expected": expected, "low": low, "high": high})


def influence_limits(fit: Fit) -> tuple[float, float, float]:
    """Twice the mean leverage, Bonferroni's bound on a studentised residual, and the median of F."""
    from scipy.special import fdtri, stdtrit

    outlier = -stdtrit(fit.df - 1, (1 - fit.level) / (2 * fit.n))
    return 2 * fit.parameters / fit.n, float(outlier), float(fdtri(fit.parameters, fit.df, 0.5))
