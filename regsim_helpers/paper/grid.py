"""One study of the paper's design, or many reruns of it, as arrays on a grid of noise and correlation."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import product

import numpy as np

from ..core.indicators import INDICATORS
from ..core.moments import Moments, ratio
from ..core.ols import OLS, critical_t, relative_deviation
from ..errors import InputError
from ..simulation import Design, Study
from ..simulation.paper_design import COEFFICIENTS, REPS
from ..simulation.replication import PROPER_T
from ..text import quoted
from .small_models import submodels

TERMS = [f"x{j + 1}" for j in range(len(COEFFICIENTS))]
TRUE = np.array(COEFFICIENTS, dtype=float)
# The axis along which a scenario's data sets lie.
DATA_SETS = 3


class Grid(ABC):
    """`grid[name]` is `(studies, sigmas, rhos, data sets)`, with a last axis of terms where that applies.

    The names are a study's columns and those of `DERIVED`. Each is computed when first asked for.
    """

    def __init__(self, designs: Sequence[Design], studies: int, reps: int) -> None:
        cells = [(design.labels.get("sigma"), design.labels.get("rho")) for design in designs]
        self.sigmas, self.rhos = (list(dict.fromkeys(levels)) for levels in zip(*cells, strict=True))
        like_paper = all(np.array_equal(design.coefficients, TRUE) for design in designs)
        if not like_paper or None in cells[0] or cells != list(product(self.sigmas, self.rhos)):
            raise InputError("The paper's figures need a study of one list from paper_scenarios().")
        self.designs = designs
        self.shape = (studies, len(self.sigmas), len(self.rhos), reps)
        self._known: dict[str, np.ndarray] = {}

    def __getitem__(self, name: str) -> np.ndarray:
        if name not in self._known:
            self._known[name] = self._compute(name)
        return self._known[name]

    def mean(self, name: str) -> np.ndarray:
        """Each scenario's average over the data sets where the value exists."""
        return present_mean(self[name], DATA_SETS)

    def _compute(self, name: str) -> np.ndarray:
        return DERIVED[name](self) if name in DERIVED else self._column(name)

    @abstractmethod
    def _column(self, name: str) -> np.ndarray: ...


class StudyGrid(Grid):
    """The one study that `simulate` returned."""

    def __init__(self, study: Study) -> None:
        super().__init__(study.scenarios, 1, study.reps)
        self._study = study

    def _column(self, name: str) -> np.ndarray:
        if name in self._study.draws:
            return self._study.draws[name].to_numpy().reshape(*self.shape, -1)
        if name in self._study.models:
            return self._study.models[name].to_numpy().reshape(self.shape)
        raise InputError(f"The study has no column {quoted(name)}. Simulate with measure=paper.submodels.")


class DrawnGrid(Grid):
    """Fresh studies, of which only what is asked for is worked out."""

    def __init__(
        self, designs: Sequence[Design], rng: np.random.Generator, studies: int, reps: int = REPS
    ) -> None:
        super().__init__(designs, studies, reps)
        self._fit = OLS(Moments.stack([design.draw_moments(rng, studies * reps) for design in designs]))

    @cached_property
    def _submodels(self) -> dict[str, np.ndarray]:
        return submodels(self._fit.moments)

    def _column(self, name: str) -> np.ndarray:
        formulas = INDICATORS | FITTED
        values = formulas[name](self._fit) if name in formulas else self._submodels[name]
        studies, sigmas, rhos, reps = self.shape
        return np.moveaxis(values.reshape(sigmas, rhos, studies, reps, *values.shape[2:]), 2, 0)


class ResampledGrid(Grid):
    """Studies whose data sets are picked at random, scenario by scenario, from a grid of one study."""

    def __init__(self, pool: Grid, rng: np.random.Generator, studies: int, reps: int) -> None:
        super().__init__(pool.designs, studies, reps)
        self._pool = pool
        self._picks = rng.integers(pool.shape[DATA_SETS], size=self.shape)

    def _compute(self, name: str) -> np.ndarray:
        return self._column(name)

    def _column(self, name: str) -> np.ndarray:
        _, sigma, rho, _ = np.indices(self.shape, sparse=True)
        return self._pool[name][0, sigma, rho, self._picks]


def present_mean(values: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """The mean of the values that are not NaN; NaN, without a warning, where there are none."""
    if values.dtype == bool:
        return values.mean(axis)
    return ratio(np.nansum(values, axis), (~np.isnan(values)).sum(axis))


def correlation(first: np.ndarray, second: np.ndarray, axis: int | tuple[int, ...]) -> np.ndarray:
    """Pearson's correlation along `axis`; NaN where either side is constant."""
    first, second = (values - values.mean(axis, keepdims=True) for values in (first, second))
    return ratio((first * second).sum(axis), np.sqrt((first**2).sum(axis) * (second**2).sum(axis)))


def _ranks(values: np.ndarray) -> np.ndarray:
    return values.argsort(kind="stable").argsort().astype(float)


def _spearman(name: str) -> Callable[[Grid], np.ndarray]:
    return lambda g: correlation(_ranks(g[name]), g["abs_rd_rank"], axis=-1)


def _covered(grid: Grid) -> np.ndarray:
    df = grid.designs[0].n - len(TRUE) - 1
    return np.abs(grid["estimate"] - TRUE) <= critical_t(df) * grid["se"]


FITTED: dict[str, Callable[[OLS], np.ndarray]] = {
    "estimate": lambda fit: fit.slopes,
    "se": lambda fit: fit.se,
    "t": lambda fit: fit.t,
    "rd": lambda fit: relative_deviation(fit.slopes, TRUE),
    "r2": lambda fit: fit.r2,
    "mean_y": lambda fit: fit.moments.means[..., -1],
}

DERIVED: dict[str, Callable[[Grid], np.ndarray]] = {
    "negative": lambda g: g["estimate"] < 0,
    "not_significant": lambda g: g["abs_t"] < PROPER_T,
    "covered": _covered,
    "abs_t": lambda g: np.abs(g["t"]),
    "t2": lambda g: g["t"] ** 2,
    "abs_rd": lambda g: np.abs(g["rd"]),
    "abs_rd_rank": lambda g: _ranks(g["abs_rd"]),
    "positive_rd": lambda g: np.where(g["rd"] > 0, g["rd"], np.nan),
    "negative_contribution": lambda g: g["contribution"] < 0,
    "positive_share": lambda g: np.where(g["share"] >= 0, g["share"], np.nan),
    "spearman_ei": _spearman("ei"),
    "spearman_t": _spearman("abs_t"),
    "spearman_vif": _spearman("vif"),
    "spearman_rm_r": _spearman("rm_r"),
}
