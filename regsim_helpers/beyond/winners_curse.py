"""What goes wrong when the data that chose an effect are also used to judge it."""

import numpy as np
import pandas as pd

from ..core.ols import t_p_value
from ..core.selection.rules import selecting
from ..simulation import Scenario, Study, simulate
from ..simulation.run import without_warnings
from ..simulation.theory import Theory


def best_of_noise(p: int, n: int, reps: int, seed: int) -> pd.Series:
    """For each data set: the p-value of the best of `p` useless predictors, fitted alone."""
    with without_warnings():
        study = simulate(Scenario(np.zeros(p), n=n), reps, seed, measure=selecting("best_subset", size=1))
    r = study.draws.query("selected").r.to_numpy()
    return pd.Series(t_p_value(r * np.sqrt((n - 2) / (1 - r**2)), n - 2))


def follow_up_power(pilots: Study, term: str, power: float) -> pd.Series:
    """For each significant pilot: the real power of a study that is sized for the slope which it saw."""
    (design,) = pilots.scenarios
    theory, place = Theory(design), design.names.index(term)
    draws = pilots.draws[pilots.draws.term == term]
    seen = draws.estimate[
        t_p_value(draws.t.to_numpy(), design.n - design.p - design.population().intercept) < 0.05
    ]
    # The rows needed go with one over the effect squared.
    needed = theory.rows_needed(power).n_for_power[term] * (design.coefficients[place] / seen) ** 2
    sizes = np.ceil(needed).clip(lower=design.p + 2)
    return sizes.map({size: theory.power(size)[place] for size in sizes.unique()}).rename("power")
