"""Means over simulated data sets, with their Monte Carlo errors."""

from collections.abc import Sequence

import pandas as pd

from ..text import with_error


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


def mean_of(values: pd.Series) -> pd.Series:
    """The mean of one named measure and its `…_mcse`, as a row for `stated`."""
    return pd.Series({values.name: values.mean(), f"{values.name}_mcse": values.sem()})


def stated(row: pd.Series, measure: str, percent: bool = False) -> str:
    """A row's measure in words, with its Monte Carlo error: `0.543 ± 0.016`, or `54.3 ± 1.6%`."""
    scale = 100 if percent else 1
    return with_error(scale * row[measure], scale * row[f"{measure}_mcse"]) + "%" * percent
