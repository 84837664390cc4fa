"""Who plays in the tournament, on which designs, and how one data set is scored."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from ..core.moments import Array, Moments
from ..core.selection.candidates import Candidates, Mask
from ..core.selection.cross_validation import in_units, squared_errors
from ..core.selection.rules import RULES
from ..simulation import Scenario
from ..simulation.design import Design
from ..simulation.paper_design import COEFFICIENTS, paper_correlation

FROM_THE_PAPER = {
    "ei": "EI",
    "reference_matrix": "Reference matrix",
    "contribution": "Contribution",
    "ei_contribution": "EI with contribution",
}
RULE_NAMES = {rule: rule.replace("_", " ").capitalize() for rule in [*FROM_THE_PAPER, *RULES]} | {
    **FROM_THE_PAPER,
    "t": "t-statistics",
    "vif": "VIF pruning",
    "lasso": "Lasso, refitted",
    "stability": "Stability selection",
}
SHRINKAGE_NAMES = {"ridge": "Ridge", "lasso": "Lasso, shrunk", "elastic_net": "Elastic net", "pls": "PLS"}
EVERYTHING = "Keep all (OLS)"
ENTRANTS = [*RULE_NAMES.values(), *SHRINKAGE_NAMES.values(), EVERYTHING]
# These call scikit-learn once a fold, as all the shrinkage methods do.
SLOW_RULES = ["lasso", "stability"]

# The paper's coefficients, less those of x1, x2 and x8, its weakest, and of x6 and x7, which are tied to x5.
SPARSE = np.where([0, 0, 1, 1, 1, 0, 0, 0, 1, 1], COEFFICIENTS, 0.0)
# x1 correlates ρ with x3 and x4, so this slope cancels its correlation with the response.
DESIGNS: dict[str, Callable[[float], Array]] = {
    "paper": lambda rho: np.array(COEFFICIENTS, dtype=float),
    "zeros": lambda rho: SPARSE,
    "suppressor": lambda rho: np.append(-rho * SPARSE[1:4].sum(), SPARSE[1:]),
}
# The size of the set that the paper picks from its own design.
PAPER_SIZE = 3

Entry = tuple[str, str]
"""An entrant, and where it stops: at the "equal" size or at its "own"."""


def tournament_scenarios(ns: Sequence[int], rhos: Sequence[float], sigmas: Sequence[float]) -> list[Design]:
    """Each design on the paper's predictors, labelled `design`, `n`, `sigma` and `rho`."""
    return [
        Scenario(
            slopes(rho),
            paper_correlation(rho),
            sigma,
            n,
            labels={"design": design, "n": n, "sigma": sigma, "rho": rho},
        )
        for design, slopes in DESIGNS.items()
        for n in ns
        for sigma in sigmas
        for rho in rhos
    ]


def equal_size(design: Design) -> int:
    """The number of real predictors, where some are not."""
    return PAPER_SIZE if design.coefficients.all() else int(np.count_nonzero(design.coefficients))


def play(
    moments: Moments, size: int, slow_reps: int, without: Collection[str]
) -> dict[Entry, tuple[Mask, Array]]:
    """What each entrant keeps of each data set, and its slopes. The slow play only the first `slow_reps`."""
    assert moments.folds is not None
    results = {}
    everyone = Candidates(moments)
    first = replace(moments[:slow_reps], folds=moments.folds[:, :slow_reps])
    few = Candidates(first) if slow_reps > 0 else None
    for rule, name in RULE_NAMES.items():
        field, units = (few, first) if rule in SLOW_RULES else (everyone, moments)
        if field is not None and name not in without:
            choice = RULES[rule](field)
            for stop, kept in [("equal", choice(size)), ("own", choice(None))]:
                results[name, stop] = kept, in_units(field.refitted(kept), units)
    for method, name in SHRINKAGE_NAMES.items():
        if few is not None and name not in without:
            slopes = in_units(few.cross_validation.tuned(method).slopes, first)
            results[name, "own"] = slopes != 0, slopes
    kept = np.ones((*moments.shape, moments.p), dtype=bool)
    return results | {(EVERYTHING, "own"): (kept, refitted(moments, kept))}


def refitted(moments: Moments, kept: Mask) -> Array:
    """The least-squares slopes of the kept predictors alone, and zero for the others."""
    return in_units(Candidates(moments).refitted(kept), moments)


def new_r2(design: Design, slopes: Array, trained: Moments) -> Array:
    """The exact R² on endless new rows of each fitted plane, the error of its intercept included."""
    population = replace(design.population(), weight=design.n - 1)
    return 1 - squared_errors(slopes[:, None], trained, population)[:, 0] / population.norms[-1] ** 2


def judge(design: Design, kept: Mask, slopes: Array, trained: Moments) -> dict[str, Array]:
    """One value a data set for each measure but `agreement`, which needs them all."""
    truth, population = design.coefficients, design.population()
    real, spreads = truth != 0, population.norms[:-1]
    r2 = new_r2(design, slopes, trained)
    return {
        "size": kept.sum(axis=-1),
        "true": kept[:, real].sum(axis=-1),
        "false": kept[:, ~real].sum(axis=-1),
        "mistakes": (kept != real).sum(axis=-1),
        "r2": 100 * r2,
        "r2_lost": 100 * (new_r2(design, truth[None], population) - r2),
        "error": 100 * np.linalg.norm((slopes - truth) * spreads, axis=-1) / np.linalg.norm(truth * spreads),
    }


def agreement(kept: Mask) -> Array:
    """Of the predictors that either of two data sets keeps, the percentage that both keep (Jaccard's index).

    The mean of the result is that over all pairs. Its values are the jackknife's, so that their spread
    gives the error of that mean. Two empty choices agree.
    """
    choices, which, counts = np.unique(kept, axis=0, return_inverse=True, return_counts=True)
    both, sizes = choices.astype(float) @ choices.T, choices.sum(axis=-1)
    either = sizes[:, None] + sizes - both
    reps = len(kept)
    with_others = (np.where(either > 0, both / np.maximum(either, 1), 1) @ counts - 1)[which] / (reps - 1)
    mean = with_others.mean()
    return 100 * (mean + 2 * (reps - 1) / (reps - 2) * (with_others - mean))
