"""Studies, beside a plain statsmodels loop."""

import time
import warnings
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
import statsmodels.api as sm

import regsim_helpers as rs
from regsim_helpers.simulation.run import without_warnings

from .timing import Race, Seconds, best_time, command


def statsmodels_loop(n: int = 5000) -> pd.DataFrame:
    """What one would write for the paper's study. It leaves out VIF, EI and the reference matrix."""
    rng, results = np.random.default_rng(1), []
    for scenario in rs.paper_scenarios(n=n):
        root = np.linalg.cholesky(scenario.correlation).T
        for _ in range(120):
            x = 1 + rng.standard_normal((n, 10)) @ root
            y = x @ scenario.coefficients + scenario.sigma * rng.standard_normal(n)
            fit = sm.OLS(y, sm.add_constant(x)).fit()
            results.append([*fit.params, *fit.bse, *fit.tvalues, fit.rsquared])
    return pd.DataFrame(results)


@cache
def loop_time(n: int = 5000) -> Seconds:
    return Seconds(best_time(lambda: statsmodels_loop(n)))


def hc3_loop(table: pd.DataFrame, response: str) -> np.ndarray:
    """Coverage over 1,000 samples of 250 rows. It works on arrays, which is twice as quick as on frames."""
    rng, x, y = (
        np.random.default_rng(1),
        sm.add_constant(table.drop(columns=response)).to_numpy(),
        table[response].to_numpy(),
    )
    true, covered = sm.OLS(y, x).fit().params, []
    with warnings.catch_warnings(action="ignore"):  # Some samples have a row of leverage 1.
        for rows in rng.integers(len(y), size=(1000, 250)):
            low, high = sm.OLS(y[rows], x[rows]).fit(cov_type="HC3", use_t=True).conf_int().T
            covered.append((low <= true) & (true <= high))
    return np.mean(covered, axis=0)


def hc3_study(table: pd.DataFrame, response: str) -> pd.DataFrame:
    with without_warnings():
        return rs.simulate(
            rs.Population(table, response, n=250), 1000, methods="hc3", keep_draws=False
        ).performance


def study(n: int = 5000, distorted: bool = False, **options: object) -> pd.DataFrame:
    return rs.simulate(rs.paper_scenarios(n=n, distorted=distorted), **options).draws


def races() -> Iterator[Race]:
    loop = "statsmodels loop"
    yield Race("The paper's study, exact draws", study, loop, loop_time, 150)
    yield Race("The same, distorted", lambda: study(distorted=True), loop, loop_time)
    yield Race("The same, N = 50", lambda: study(50), loop, lambda: loop_time(50))
    yield Race("The same, N = 5,000,000", lambda: study(5_000_000), "ours at N = 5,000", study)
    yield Race("The paper's study, real rows", lambda: study(method="rows"), loop, loop_time, 2.5)
    yield Race("The same, N = 50", lambda: study(50, method="rows"), loop, lambda: loop_time(50))
    yield Race(
        "Real rows, `n_jobs=2`",
        lambda: study(method="rows", n_jobs=2),
        "one job",
        lambda: study(method="rows"),
        1.6,
        time.perf_counter,
    )
    for name, response in {"randhie": "mdvis", "fair": "affairs"}.items():
        table = getattr(sm.datasets, name).load_pandas().data
        job = f"1,000 samples of 250 rows of `{name}`, with HC3"
        yield Race(job, partial(hc3_study, table, response), loop, partial(hc3_loop, table, response), 10)
    script = "from benchmarks.simulation import statsmodels_loop; print(statsmodels_loop().describe())"
    yield Race(
        "`regsim simulate`",
        command("-m", "regsim_helpers", "simulate"),
        "that loop as a script",
        command("-c", script),
    )
