"""Twenty imputations of a survey, fitted and pooled, beside R's mice."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import regsim_helpers as rs

from .inputs import folder
from .timing import Race, Seconds, in_r

SKIPPED = 0.15


def ours(data: pd.DataFrame) -> pd.DataFrame:
    return rs.analyze(data, "feels_blue", gaps="impute").coefficients


def mice(data: pd.DataFrame, method: str) -> Seconds:
    """With mice's default of five rounds, against our ten."""
    path = folder() / "survey.csv"
    data.to_csv(path, index=False)
    timed = f"""tables <- complete(mice(d, m = 20, method = "{method}", printFlag = FALSE), "all")
        summary(pool(lapply(tables, function(table) lm(feels_blue ~ ., table))))"""
    return in_r(f'd <- read.csv("{path.as_posix()}")', timed, "mice")


def races() -> Iterator[Race]:
    items = rs.datasets.personality().iloc[:, :25]
    data = items.mask(np.random.default_rng(1).random(items.shape) < SKIPPED)
    # Both sides keep all 2,800 rows and impute the same cells, since we never impute a response.
    data["feels_blue"] = items.feels_blue.fillna(items.feels_blue.median())
    job = f"20 imputations of 2,800 × 25 with {SKIPPED:.0%} gaps"
    yield Race(job, partial(ours, data), "mice", partial(mice, data, "pmm"), 5)
    yield Race(job, partial(ours, data), 'mice, method = "norm"', partial(mice, data, "norm"))
