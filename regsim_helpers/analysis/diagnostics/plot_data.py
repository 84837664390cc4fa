"""The numbers behind the plots of an analysis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.moments import Array
from ...errors import InputError, find
from ...model.coding import Term
from ...model.fit import Fit
from .plot_rows import EXTREMES, PlotRows, grid_tops, largest, plot_rows

Names = str | Sequence[str]
# With fewer dots than this to a group, the eye cannot tell a shared error from chance.
ROWS_A_GROUP = 3


@dataclass(frozen=True)
class Relation:
    """The drawn rows' values of one predictor, and the intercept and slope of the response on it alone.

    A factor is put back together, and has no line. `strength` is its columns' largest absolute correlation
    with the response.
    """

    values: Array | pd.Categorical
    line: tuple[float, float] | None
    strength: float


class PlotData:
    """What the plots of one fit share."""

    def __init__(self, fit: Fit, flagged: Callable[[], pd.DataFrame]) -> None:
        self._fit, self._flagged = fit, flagged

    @cached_property
    def rows(self) -> PlotRows:
        return plot_rows(self._fit, self._flagged())

    @cached_property
    def flagged_names(self) -> dict[int, str]:
        """The names of the rows that the findings flag, worst first, by their place among `rows`."""
        flagged = self._flagged()
        places = np.searchsorted(self.rows["position"], flagged.position)
        return dict(zip(places.tolist(), flagged["name"], strict=True))

    @property
    def standardising(self) -> pd.Series:
        """What turns each slope into standard deviations of the response per one of the predictor."""
        norms = self._fit.moments.norms
        return pd.Series(norms[:-1] / norms[-1], self._fit.names)

    def standardised(self, coefficients: pd.DataFrame) -> pd.DataFrame:
        own = coefficients.loc[self._fit.names, ["estimate", "conf_low", "conf_high"]]
        return own.mul(self.standardising, axis=0)

    def slopes_called(self, wanted: Names) -> list[str]:
        """The model columns of these terms, or these columns themselves."""
        return [self._fit.names[j] for j in _named_columns(self._fit.terms, self._fit.names, wanted)]

    def relations(self, wanted: Names | None) -> dict[str, Relation]:
        """By the name of a factor or a model column; all of them, if none is wanted."""
        coding, moments = self._fit.model.coding, self._fit.everything
        correlation = moments.correlation[-1]
        owners: dict[int, tuple[str, Relation]] = {}
        for term in coding.terms:
            strengths = np.abs(np.nan_to_num(correlation[list(term.columns)]))
            if term.has_factor and len(term.variables) == 1 and term.columns:
                whole = term.name, Relation(self._levels(term), None, strengths.max())
                owners |= dict.fromkeys(term.columns, whole)
                continue
            for j, strength in zip(term.columns, strengths, strict=True):
                slope = correlation[j] * moments.norms[-1] / (moments.norms[j] or np.nan)
                line = moments.means[-1] - slope * moments.means[j], slope
                owners[j] = coding.names[j], Relation(self.rows.matrix[:, j], line, strength)
        columns = owners if wanted is None else _named_columns(coding.terms, coding.names, wanted)
        return dict(owners[j] for j in columns)

    def added_variable(self, name: str) -> tuple[Array, Array, float]:
        """What the other predictors leave unexplained of one column and of the response, and the slope."""
        fit, column = self._fit, self._fit.names.index(name)
        direction, slope = fit.to_coefficients[column + fit.intercept], fit.ols.slopes[column]
        own = fit.basis(self.rows.matrix)[0] @ direction / (direction @ direction)
        return own, self.rows["residual"] + slope * own, slope

    def dependence(self) -> tuple[str, np.ndarray] | None:
        """For the drawn rows, "cluster" and their codes, or "time" and their steps, if either shows."""
        repaired, drawn = self._fit.repaired, self.rows["position"]
        design, clusters, steps = (
            repaired.specification.design,
            repaired.dependence.clusters,
            repaired.dependence.steps,
        )
        if not clusters:
            return None if steps is None else ("time", steps[drawn] - steps.min())
        codes = clusters[0][drawn]
        # The residuals of an absorbed group average zero.
        hidden = design.cluster[0] in design.absorb or len(codes) < ROWS_A_GROUP * len(np.unique(codes))
        return None if hidden else ("cluster", codes)

    def influence_limits(self) -> tuple[float, float]:
        """Twice the mean leverage, and Bonferroni's bound on a studentised residual."""
        from scipy.special import stdtrit

        fit = self._fit
        return 2 * (fit.n - fit.df) / fit.n, float(-stdtrit(fit.df - 1, (1 - fit.level) / (2 * fit.n)))

    def _levels(self, term: Term) -> pd.Categorical:
        coding = self._fit.model.coding
        present, dummies = coding.present[term.name], self.rows.matrix[:, term.columns]
        if len(term.columns) < len(present):
            reference = present.index(coding.references[term.name] or 0)
            dummies = np.insert(dummies, reference, 1 - dummies.sum(axis=1), axis=1)
        names = [self._fit.specification.level(term.name, k) for k in present]
        return pd.Categorical.from_codes(dummies.argmax(axis=1), pd.Index(names))


def strongest(strength: Array, most: int) -> np.ndarray:
    """The positions of the `most` largest absolute values, in their own order."""
    return np.sort(largest(np.abs(strength), most))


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


def _named_columns(terms: Sequence[Term], names: Sequence[str], wanted: Names) -> list[int]:
    """The positions in `names` of the wanted terms or model columns."""
    known = {name: (j,) for j, name in enumerate(names)} | {t.name: t.columns for t in terms if t.columns}
    wanted = [wanted] if isinstance(wanted, str | int) else list(wanted)
    if not wanted:
        raise InputError("terms is empty. Name at least one, or leave it out.")
    return list(dict.fromkeys(j for name in wanted for j in known[find("fitted term called", name, known)]))
