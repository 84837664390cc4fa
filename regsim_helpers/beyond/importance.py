"""The measures of importance where the truth is known, and one predictor's gain in every model."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from ..analysis import Analysis
from ..core.importance.other_measures import OtherMeasures
from ..core.importance.shapley import shapley
from ..core.moments import Array, Moments
from ..core.ols import OLS, t_p_value
from ..core.term_sets import members
from ..errors import find
from ..simulation import Scenario, simulate
from ..simulation.design import Design
from ..simulation.run import without_warnings
from .averages import averaged, root_mean_square


def true_measures(scenarios: Iterable[Design]) -> pd.DataFrame:
    """One row a scenario and `term`: the labels, the true `slope`, and each measure in the population."""
    frames = []
    for scenario in scenarios:
        moments = scenario.population()
        others = OtherMeasures(moments)
        columns = {
            "slope": scenario.coefficients,
            "shapley": shapley(moments),
            "pratt": others.pratt(),
        }
        columns["car"], columns["johnson"] = others.car_and_johnson()
        columns["first"], columns["last"] = others.first_and_last()
        frames.append(pd.DataFrame({**scenario.labels, "term": scenario.names, **columns}))
    return pd.concat(frames, ignore_index=True)


def sampled_shares(scenario: Design, reps: int, seed: int) -> pd.DataFrame:
    """By term, for Shapley's share and Pratt's: the root mean square `error` from its own true value.

    Also how often Pratt's is `negative`. Each has its `…_mcse`.
    """

    def measure(moments: Moments) -> dict[str, Array]:
        return {"shapley": shapley(moments)}

    draws = simulate(scenario, reps, seed, measure=measure).draws.rename(columns={"contribution": "pratt"})
    truth = true_measures([scenario]).set_index("term").loc[draws.term]
    misses = {f"{name}_error": draws[name] - truth[name].to_numpy() for name in ["shapley", "pratt"]}
    draws = draws.assign(**misses, negative=draws.pratt < 0)
    return root_mean_square(draws, ["term"], list(misses)).join(averaged(draws, ["term"], ["negative"]))


def entries(analysis: Analysis, column: str) -> pd.DataFrame:
    """A model column joins each subset of the others: how many `others`, its `gain` in R², its `slope`."""
    names, n = list(analysis.indicators.index), int(analysis.fit.n)
    order = [*names, analysis.covariances.index[0]]
    root = np.linalg.cholesky(analysis.covariances.loc[order, order]).T
    whole = Moments(n, n, np.zeros(len(order)), np.sqrt(n - 1) * root)
    own = names.index(find("model column", column, names))
    others, rows = np.delete(np.arange(len(names)), own), []
    for chosen in range(2 ** len(others)):
        moments = whole.subset([*others[members(chosen)], own])
        gain = (moments.factor[-2, -1] / moments.norms[-1]) ** 2
        rows.append((chosen.bit_count(), gain, OLS(moments).slopes[-1]))
    return pd.DataFrame(rows, columns=["others", "gain", "slope"])


def near_total(parts: int, n: int, seed: int) -> pd.DataFrame:
    """Rows in which independent parts drive y, and `total` is their sum, but for a small recording error."""
    rows = Scenario(np.ones(parts), 0.0, np.sqrt(parts), n).sample(seed)
    error = np.random.default_rng([seed, parts]).normal(scale=0.05, size=n)
    return rows.assign(total=rows.drop(columns="y").sum(axis=1) + error)


def pure_noise(sizes: Iterable[int], reps: int, seed: int, useful: int = 9) -> pd.DataFrame:
    """By `n`: how often a predictor tied to nothing has a `high_ei`, above .5, or is `significant`."""
    slopes = [*np.ones(useful), 0]
    scenarios = [Scenario(slopes, 0.0, 3, n, labels={"size": n}) for n in sizes]
    with without_warnings():
        draws = simulate(scenarios, reps, seed).draws.query("true == 0")
    p = t_p_value(draws.t.to_numpy(), draws["size"].to_numpy() - len(slopes) - 1)
    flags = {"high_ei": draws.ei > 0.5, "significant": p < 0.05}
    return averaged(draws.assign(**flags, n=draws["size"]), ["n"], list(flags))
