"""How strong an omitted confounder must be to remove a slope (Cinelli and Hazlett, 2020).

A strength is a pair of partial R²: with the slope's column given the other terms, and with the response given
all terms. The bias that follows is algebra, and holds under any kind of errors.
"""

from collections.abc import Mapping
from math import sqrt

import numpy as np
import pandas as pd

from ...core.moments import ratio
from ...core.ols import critical_t
from ...model.fit import Fit


class Confounder:
    """Attributes:
    f: Cohen's partial f of the slope.
    """

    def __init__(self, fit: Fit, term: str) -> None:
        self.fit, self.column = fit, fit.names.index(term)
        slope = fit.estimates.table().loc[term]
        self.estimate, self._unit = slope.estimate, float(fit.ols.se[self.column]) * sqrt(fit.df)
        self.f = abs(self.estimate) / self._unit
        # The margin of the errors in use, once a confounder has taken one more degree of freedom.
        before, after = critical_t(np.array([fit.df, fit.df - 1]), fit.level)
        self._margin = (
            (slope.conf_high - slope.estimate) * after / before * np.sqrt(ratio(fit.df, fit.df - 1))
        )

    def table(self, benchmarks: pd.DataFrame) -> pd.Series:
        f, critical = self.f, self._margin / self._unit
        to_noise = (f**2 - critical**2) / (1 + f**2) if f * critical > 1 and f > critical else None
        nearest = (
            benchmarks.dropna(subset="estimate")
            .iloc[:1]
            .reindex(columns=["estimate", "conf_low", "conf_high"])
        )
        values = {
            "partial_r2": f**2 / (1 + f**2),
            "robustness_value": _robustness(f),
            "robustness_value_alpha": to_noise or _robustness(np.maximum(f - critical, 0)),
        }
        bounds = dict(
            zip(["bound", "bound_low", "bound_high"], [*nearest.to_numpy(), [np.nan] * 3][0], strict=True)
        )
        return pd.Series(values | bounds, dtype=float, name="confounder")

    def benchmarks(self, others: Mapping[str, list[int]]) -> pd.DataFrame:
        """The worst that a confounder as strong as each other term could do, from the worst down."""
        ols, found = self.fit.ols, []
        own, effects = ols.inverse_factor[self.column], self.fit.moments.factor[:-1, -1]
        for columns in others.values():
            basis = np.linalg.qr(ols.inverse_factor[columns].T).Q
            explained = np.sum((effects @ basis) ** 2)
            found.append((np.sum((own @ basis) ** 2) / (own @ own), explained / (explained + ols.rss)))
        seen_term, seen_response = np.reshape(found, (-1, 2)).T
        # The confounder is unrelated to the other terms, so its partial R² are larger than theirs.
        with_term = ratio(seen_term, 1 - seen_term)
        with_term = np.where(with_term < 1, with_term, np.nan)
        with_response = np.minimum(
            (1 + with_term) / (1 - with_term) * ratio(seen_response, 1 - seen_response), 1
        )
        bias = self._unit * np.sqrt(with_response * with_term / (1 - with_term))
        estimate = self.estimate - np.copysign(bias, self.estimate)
        # One that would explain all of the response leaves no noise to give an interval.
        left = np.where(with_response < 1, 1 - with_response, np.nan)
        margin = self._margin * np.sqrt(left / (1 - with_term))
        worst = {"r2_term": with_term, "r2_response": with_response, "estimate": estimate}
        table = pd.DataFrame(worst | {"conf_low": estimate - margin, "conf_high": estimate + margin})
        table.index = pd.Index(list(others), name="as strong as")
        return table.iloc[np.argsort(-np.nan_to_num(bias, nan=np.inf), kind="stable")]


def _robustness(f: float) -> float:
    """(√(f⁴ + 4f²) − f²) / 2, without the subtraction."""
    return float(2 * f / (f + np.hypot(f, 2)))
