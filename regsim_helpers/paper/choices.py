"""Where the paper leaves a choice: the reading we took, another one, and a number that tells them apart."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from ..beyond.averages import Estimate, mean_of
from ..core.indicators import INDICATORS
from ..core.moments import Moments
from ..core.ols import OLS
from ..core.reference_matrix import reference_correlations, reference_matrix
from ..simulation import Design, Scenario, paper_scenarios, simulate
from ..simulation.paper_design import COEFFICIENTS, PARENTS, N, loadings, paper_correlation
from ..summary import with_errors
from ..text import minus
from .cars import CARS_PREDICTORS, car_rows
from .distortions import distorted_scenarios
from .figures import rank_correlations
from .grid import StudyGrid, correlation
from .small_models import submodels
from .tables import table3

REPS = 1200


class Reading(NamedTuple):
    point: str
    ours: str
    other: str
    probe: str
    published: str
    with_ours: object
    with_other: object


def readings(seed: int = 1) -> pd.DataFrame:
    """One row a choice. `probe` names a number, given as published and under each reading, all as text."""
    return pd.DataFrame([*_of_design(seed), *_of_figures(seed), *_of_cars()]).map(str)


def children_with_mean_rho(rho: float, sigma: float, n: int = N) -> Scenario:
    """The smooth design if eq. 2 takes the parent uncentred, which leaves its children a mean of ρ."""
    labels = {"rho": rho, "sigma": sigma}
    return Scenario(COEFFICIENTS, paper_correlation(rho), sigma, n, means=loadings(rho), labels=labels)


def _of_design(seed: int) -> Iterator[Reading]:
    def mean_positive_rd(design: Design) -> object:
        return mean_of(simulate(design, REPS, seed).draws.query("term == 'x1' and rd > 0").rd)

    def ei_tracking(reading: str) -> object:
        lines = rank_correlations(simulate(distorted_scenarios(reading), seed=seed)).query("term == 'EI'")
        # The scenarios differ by design, so only their own errors count.
        return Estimate(lines.value.mean(), np.linalg.norm(lines.mcse) / len(lines))

    designs = [*paper_scenarios([0.3], [20]), children_with_mean_rho(0.3, 20)]
    yield Reading(
        "Means of x2–x4, x6, x7",
        "1, like the rest",
        "ρ, which changes only the reference matrix",
        "x5's true reference matrix correlation in A at ρ = 0.3",
        "not given",
        *(_plain(reference_correlations(design.population())[4]) for design in designs),
    )
    alike = np.where(np.eye(len(PARENTS)), 1, 0.95 * (PARENTS[:, None] == PARENTS))
    yield Reading(
        "Children of one parent",
        "correlate ρ² with each other",
        "correlate ρ",
        f"x1's mean positive RD in C at ρ = 0.95, over {REPS:,} data sets",
        "12",
        *map(mean_positive_rd, [*paper_scenarios([0.95], [200]), Scenario(COEFFICIENTS, alike, 200, N)]),
    )
    yield Reading(
        "Distorted data",
        "children come from the raw parent",
        "from the standardised parent",
        "EI's mean rank correlation with |RD|",
        "“similar” to Figure 8",
        *map(ei_tracking, ["raw parent", "standardised parent"]),
    )


def _of_figures(seed: int) -> Iterator[Reading]:
    study = simulate(paper_scenarios(), seed=seed, measure=submodels)
    models, cell = study.models, study.draws.query("sigma == 20 and rho == 0.3")
    ranks = cell.assign(error=cell.rd.abs()).groupby("term")[["ei", "error"]].corr("spearman")
    yield Reading(
        "Figure 8's correlations",
        "across the predictors of one data set",
        "across the data sets of one predictor",
        "EI in A at ρ = 0.3",
        "−0.58",
        mean_of(StudyGrid(study)["spearman_ei"][0, 0, 1]),
        mean_of(ranks.xs("ei", level=1).error),
    )
    totals = with_errors(table3(study)).loc["Total"]
    yield Reading(
        "Table 3's last column",
        "panel A only",
        "all three panels",
        "its total",
        "65.2%",
        *(f"{totals[name]}%" for name in ["max_rd_all_percent", "max_rd_any_noise_percent"]),
    )
    hardest = models.query("sigma == 200 and rho == 0.95")
    yield Reading(
        "Figure 10's full model",
        "its RD over the same three coefficients",
        "over all ten",
        "the gap for x5, x6, x7 in C at ρ = 0.95",
        "a few points",
        *(mean_of(hardest[name], percent=True) for name in ["good_gap", "good_gap_all"]),
    )


def _of_cars() -> Iterator[Reading]:
    fit = OLS(Moments.from_rows(car_rows()))
    power, rpm, width = map(CARS_PREDICTORS.index, ["Horsepower", "RPM", "Width"])
    squares = fit.moments.correlation[power] ** 2
    yield Reading(
        "The mean in EI (eq. 26)",
        "over the other predictors",
        "over all, itself included",
        "Horsepower's EI",
        "0.66",
        _plain(INDICATORS["ei"](fit)[power]),
        _plain(squares[-1] / (squares[-1] + squares[:-1].mean())),
    )
    weighted = reference_matrix(fit.moments)[1:]
    yield Reading(
        "Reference matrix correlations",
        "over all rows",
        "without the plain means",
        "RPM's",
        "−0.54",
        _plain(INDICATORS["rm_r"](fit)[rpm], 3),
        _plain(float(correlation(weighted[:, rpm], weighted[:, -1], axis=0)), 3),
    )
    yield Reading(
        "Table 5's “Contributions (20)”",
        "eq. 19, which sums to R²",
        "eq. 20, which sums to 100%",
        "Horsepower's, %",
        "65.2",
        *(_plain(100 * INDICATORS[name](fit)[power], 1) for name in ["contribution", "share"]),
    )
    yield Reading(
        "Table 5's rank of t",
        "with its sign",
        "by its size",
        "Width's",
        "11",
        *((t >= t[width]).sum() for t in [fit.t, np.abs(fit.t)]),
    )


def _plain(value: float, digits: int = 2) -> str:
    return minus(f"{value:z.{digits}f}")
