"""The specification curve, beside a statsmodels loop."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import statsmodels.api as sm

import regsim_helpers as rs

from .inputs import table
from .timing import Race, Seconds, best_time

TIMED_SETS = 256


def loop(data: pd.DataFrame) -> Seconds:
    """A random sample of the sets is timed, and the rest scaled up."""
    x, y = sm.add_constant(data.drop(columns="y").to_numpy()), data.y.to_numpy()
    inside = np.random.default_rng(1).random((TIMED_SETS, x.shape[1])) < 0.5
    inside[:, :2] = True

    def some() -> list[tuple[float, float]]:
        return [(fit.params[1], fit.bse[1]) for fit in (sm.OLS(y, x[:, own]).fit() for own in inside)]

    return Seconds(best_time(some) * 2 ** (x.shape[1] - 2) / TIMED_SETS)


def curve(data: pd.DataFrame) -> pd.DataFrame:
    return rs.analyze(data, "y").audit("x1").specifications


def races() -> Iterator[Race]:
    for n in (200, 5_000):
        data = table(n, 19)
        job = f"One slope under 262,144 sets of terms, {n:,} × 19"
        yield Race(job, partial(curve, data), "a statsmodels loop", partial(loop, data), floor=1000)
