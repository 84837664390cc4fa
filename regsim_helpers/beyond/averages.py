"""Means over simulated data sets, with their Monte Carlo errors."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..text import minus, with_error

# A smaller error is rounded up to this, so that no sentence carries more than four decimals.
LEAST_ERROR = 0.0002


@dataclass(frozen=True)
class Estimate:
    """A simulated value, which prints as `value ± Monte Carlo standard error`."""

    value: float
    mcse: float
    percent: bool = False

    def __str__(self) -> str:
        if np.isnan(self.value):
            return "undefined"
        scale, unit = (100, "%") if self.percent else (1, "")
        error = max(self.mcse, LEAST_ERROR) if self.mcse > 0 else 0
        text = with_error(scale * self.value, scale * error) + unit
        return minus(text).replace(" ", "\N{NO-BREAK SPACE}")


def mean_of(
    values: pd.Series | np.ndarray, percent: bool = False, scenarios: pd.Series | None = None
) -> Estimate:
    """The mean of independent values.

    Where they come from several `scenarios`, the gaps between those are by design and add no error.
    """
    series = pd.Series(values, dtype=float)
    if scenarios is None:
        return Estimate(series.mean(), series.sem(), percent)
    variances = series.groupby(scenarios).transform("var")
    return Estimate(series.mean(), np.sqrt(variances.mean() / len(series)), percent)


def stated(row: pd.Series | Estimate, measure: str, percent: bool = False) -> str:
    """A table row's `measure`, or an `Estimate` of it, in words: `0.543 ± 0.016`, or `54.3 ± 1.6%`."""
    estimate = row if isinstance(row, Estimate) else Estimate(row[measure], row[f"{measure}_mcse"])
    return str(replace(estimate, percent=percent))


def averaged(draws: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """For each group of `by`, in order of appearance: each measure's mean, and its `…_mcse`."""
    groups = draws.groupby(list(by), sort=False)[list(measures)]
    return groups.mean().join(groups.sem().add_suffix("_mcse"))


def root_mean_square(draws: pd.DataFrame, by: Sequence[str], measures: Sequence[str]) -> pd.DataFrame:
    """Like `averaged`, for the root of the mean square."""
    table = averaged(draws.assign(**{name: draws[name] ** 2 for name in measures}), by, measures)
    for name in measures:
        table[name] **= 0.5
        table[f"{name}_mcse"] /= 2 * table[name]
    return table


def mean_and_sd(draws: pd.DataFrame, by: Sequence[str], measure: str) -> pd.DataFrame:
    """`averaged` for one measure, with its `sd` between data sets and `sd_mcse`."""
    groups = draws.groupby(list(by))[measure]
    count = groups.transform("count")
    deviations = (draws[measure] - groups.transform("mean")) * (count / (count - 1)) ** 0.5
    return averaged(draws, by, [measure]).join(root_mean_square(draws.assign(sd=deviations), by, ["sd"]))
