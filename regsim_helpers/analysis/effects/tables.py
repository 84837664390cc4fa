"""Average effects, and the average prediction along one variable."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.moments import Array
from ...core.rank import Relation, relations
from ...errors import find
from ...model.fit import Fit
from ..inference.smearing import observed_name
from .averaging import Request, averages, mean_fitted, plain_means
from .variables import Focus, user_variables

INTERVAL = ["estimate", "conf_low", "conf_high"]
CHANGE = ["change", "change_low", "change_high"]
# A curve is drawn through this many even steps, and as many quantiles, which catch a sharp bend.
CURVE_POINTS = 30
# What a contrast leaves of an exact relation below this share of its parts is rounding.
ESTIMABLE = 1e-6


class Effects:
    """A fit's effects. Each is a contrast of its coefficients."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.variables = fit, user_variables(fit)

    def table(self) -> pd.DataFrame:
        fit, width = self.fit, self.fit.everything.p + 1
        requests = [Request(f, self._compared(f), f.continuous) for f in self.variables.values()]
        labels: list[tuple] = []
        changes: list[Array] = [np.empty((0, width))]
        slopes = changes.copy()
        for request, rows in zip(requests, self._averages(requests), strict=True):
            focus, (low, high, *_) = request.focus, [*request.settings, np.nan]
            if focus.levels:
                others = [level for level in focus.levels if level != focus.reference]
                labels += [
                    (f"{focus.name}[{k}]", focus.name, k, focus.reference, np.nan, np.nan) for k in others
                ]
                change = rows[1:] - rows[0]
            else:
                labels.append((focus.name, focus.name, None, None, low, high))
                change = rows[1:2] - rows[0] if low < high else np.full((1, width), np.nan)
            changes.append(self._if_estimable(focus, change))
            slopes.append(self._if_estimable(focus, rows[-1:]) if request.slope else changes[-1])
        about = pd.DataFrame(labels, columns=["effect", "variable", "level", "reference", "low", "high"])
        table = self._contrasts(np.concatenate(slopes))
        table[CHANGE] = self._contrasts(np.concatenate(changes))[INTERVAL]
        table[["from_value", "to_value"]] = about[["low", "high"]].astype(float)
        response = fit.specification.response
        # Under log(y + 1), a change is no fixed percentage of y.
        if response.log_base and response.inverse and response.inverse(np.array(-np.inf)) == 0:
            for name, columns in [("percent", INTERVAL), ("change_percent", CHANGE)]:
                with np.errstate(over="ignore"):
                    ratios = response.inverse(table[columns].to_numpy()) / response.inverse(np.array(0.0))
                table[[name, f"{name}_low", f"{name}_high"]] = 100 * (ratios - 1)
        return table.join(about[["variable", "level", "reference"]]).set_axis(pd.Index(about.effect))

    def curve(self, variable: str) -> pd.DataFrame:
        fit, focus = self.fit, self.variables[find("variable", variable, self.variables)]
        settings = np.array(list(focus.levels.values())) if focus.levels else self._grid(focus)
        (rows,) = self._averages([Request(focus, settings)])
        # Only differences between the settings can break a relation that the variable is in.
        known = ~np.isnan(self._if_estimable(focus, rows[1:] - rows[0])).any(axis=1)
        names = {form.name for form in focus.forms}
        own = [j for term in fit.model.coding.terms if term.variables & names for j in term.columns]
        own += [-1] if fit.specification.offset and fit.specification.offset.name in names else []
        whole = np.tile(self._means, (len(rows), 1))
        whole[:, own] = rows[:, own]
        whole[~np.append(known.any(), known)] = np.nan
        if fit.model.absorbed is not None:
            # The absorbed effects have no error, so the band is that of the distance from the mean row.
            whole[:, :-1] -= self._means[:-1]
            whole[:, -1] += np.mean([mean_fitted(table) for table in fit.completed])
        table = self._contrasts(whole, constant=1)[INTERVAL].rename(columns={"estimate": "fit"})
        response = fit.specification.response
        if response.inverse is not None:
            with np.errstate(all="ignore"):
                middle, ends = (
                    response.inverse(table.fit.to_numpy()),
                    response.inverse(table.to_numpy()[:, 1:]),
                )
            table = table.assign(typical=middle, typical_low=ends.min(axis=1), typical_high=ends.max(axis=1))
        table.index = pd.Index(list(focus.levels) or settings, name=focus.name)
        table.attrs = {
            "response": _in_own_units(fit),
            "continuous": focus.continuous,
            "deciles": np.quantile(focus.sample, np.arange(11) / 10).tolist() if focus.continuous else [],
        }
        return table

    @cached_property
    def _means(self) -> Array:
        return np.mean([plain_means(fit) for fit in self.fit.completed], axis=0)

    def _averages(self, requests: list[Request]) -> list[Array]:
        """Under imputation, over all the completed tables."""
        by_table = [averages(fit, requests) for fit in self.fit.completed]
        return [sum(rows[1:], rows[0]) / len(rows) for rows in zip(*by_table, strict=True)]

    @cached_property
    def _dropped(self) -> list[tuple[frozenset[str], int, Relation]]:
        """Each aliased column, with the variables of its term and the relation that it obeys."""
        fit = self.fit
        found = relations(fit.candidates, fit.kept) if len(fit.kept) < fit.everything.p else {}
        return [(t.variables, j, found[j]) for t in fit.model.coding.terms for j in t.columns if j in found]

    def _compared(self, focus: Focus) -> np.ndarray:
        """A factor's reference and then its other levels; 0 and 1; or the quartiles."""
        if focus.levels:
            return np.array(
                [focus.levels[k] for k in sorted(focus.levels, key=lambda k: k != focus.reference)]
            )
        if not focus.continuous:
            return np.array([0.0, 1.0])
        if self.fit.specification.design.survey:
            return np.quantile(
                focus.sample, [0.25, 0.75], weights=self.fit.sample.rows.weights, method="inverted_cdf"
            )
        return np.quantile(focus.sample, [0.25, 0.75])

    def _grid(self, focus: Focus) -> np.ndarray:
        if not focus.continuous:
            return np.array([0.0, 1.0])
        quantiles = np.quantile(focus.sample, np.linspace(0, 1, CURVE_POINTS), method="lower")
        return np.union1d(quantiles, np.linspace(quantiles[0], quantiles[-1], CURVE_POINTS))

    def _if_estimable(self, focus: Focus, rows: Array) -> Array:
        """NaN for a change that needs the slope of one of the variable's own aliased columns."""
        names = {form.name for form in focus.forms}
        unknown = np.full(len(rows), focus.name in self.fit.specification.design.absorb)
        for variables, column, relation in self._dropped:
            if variables & names:
                parts = relation.parts(rows)
                unknown |= np.abs(parts.sum(axis=1) - rows[:, column]) > ESTIMABLE * np.abs(parts).sum(axis=1)
        return np.where(unknown[:, None], np.nan, rows)

    def _contrasts(self, rows: Array, constant: float = 0) -> pd.DataFrame:
        """The table of these rows of all model columns and the offset."""
        estimates, kept = self.fit.estimates, self.fit.kept
        known = np.isfinite(rows).all(axis=1)
        matrix = np.full((known.sum(), len(estimates.names)), float(constant))
        matrix[:, len(estimates.names) - len(kept) :] = rows[known][:, kept]
        found = estimates.contrast(matrix, list(map(str, range(len(matrix)))))
        table = replace(found, values=found.values + rows[known, -1]).table()
        return table.set_axis(np.flatnonzero(known)).reindex(range(len(rows)))


def _in_own_units(fit: Fit) -> str:
    """`y` for `log(y + 1)`, and `y / n` for `log(y / n)`."""
    response, name = fit.specification.response, observed_name(fit)
    if response.inverse is None:
        return name
    read = [key for key in response.inputs if key in name]
    return read[0] if len(read) == 1 else name.partition("(")[2].rpartition(")")[0]
