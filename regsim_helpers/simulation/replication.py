"""One batch of replications: the unit of work, and of seeding."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from ..core.indicators import INDICATORS
from ..core.moments import Array, Moments, ratio
from ..core.ols import relative_deviation
from ..errors import InputError
from ..text import quoted
from .design import Design
from .methods import Method, classical
from .performance import tally
from .samples import DataSets

Measure = Callable[[Moments], Mapping[str, ArrayLike]]

DRAWN_INDICATORS = ["r", "beta", "contribution", "share", "log_share", "vif", "ri", "ei", "rm_r"]
# The paper calls a model proper if every |t| reaches this.
PROPER_T = 1.96
# A batch holds about this many numbers of moments, or four times as many of rows, and at most this many data
# sets. Each batch has its own seed, so a change here changes the numbers of every stored study.
BATCH_NUMBERS = 2**17
BATCH_DATA_SETS = 4000


@dataclass(frozen=True)
class Batch:
    """Replications `first` to `first + reps` of the study's scenario number `scenario`.

    It draws exact `"moments"`, `"pieces"` of rows that are reduced at once, or `"rows"` that are kept.
    """

    design: Design
    scenario: int
    first: int
    reps: int
    entropy: tuple[int, ...]
    draws: Literal["moments", "pieces", "rows"]

    @property
    def numbers(self) -> np.ndarray:
        return np.arange(self.first, self.first + self.reps)

    def data_sets(self, folds: int | None = None) -> DataSets:
        rng = np.random.Generator(np.random.SFC64(self.entropy))
        if self.draws == "rows":
            return DataSets.of_rows(self.design.draw_samples(rng, self.reps), folds)
        if folds is None:
            return DataSets(self._moments(self.design, rng))
        streams = rng.spawn(folds)
        parts = Moments.stack([self._moments(self.design.fold(i, folds), streams[i]) for i in range(folds)])
        return DataSets(replace(parts.merged(), folds=parts))

    def _moments(self, design: Design, rng: np.random.Generator) -> Moments:
        if self.draws == "pieces":
            return design.reduce_rows(rng, self.reps)
        return design.draw_moments(rng, self.reps)


@dataclass(frozen=True)
class Outcome:
    """What a batch gave.

    Attributes:
        sums: For `performance`, `(sums, methods, p)`.
        redrawn: Samples that could not be fitted, and were replaced.
        draws: Each is `(reps, methods, p)`, or `(reps, 1, p)` if it is the same for every method.
        models: Each is `(reps,)`.
    """

    batch: Batch
    sums: Array
    redrawn: int
    draws: dict[str, np.ndarray]
    models: dict[str, np.ndarray]


def batches(
    designs: Sequence[Design], reps: int, seed: int, method: str = "auto", keep_rows: bool = False
) -> Iterator[Batch]:
    """A batch's size and seed depend on its design alone, never on the workers or on other scenarios."""
    for scenario, design in enumerate(designs):
        draws, width = source(design, method, keep_rows), design.p + 1
        numbers = width * (width if draws == "moments" else design.n // 4 + 1)
        size = min(max(BATCH_NUMBERS // numbers, 1), BATCH_NUMBERS // width**2 + 1, BATCH_DATA_SETS)
        content = int.from_bytes(design.fingerprint)
        for first in range(0, reps, size):
            yield Batch(design, scenario, first, min(size, reps - first), (content, first, seed), draws)


def source(design: Design, method: str, keep_rows: bool) -> Literal["moments", "pieces", "rows"]:
    """What a batch of this design draws."""
    if design.drawn_whole or (keep_rows and design.has_rows and method != "moments"):
        return "rows"
    return "pieces" if method == "rows" or not design.exact else "moments"


def replicate(
    batch: Batch,
    methods: Sequence[Method],
    measure: Measure | None,
    folds: int | None,
    details: bool,
    level: float,
) -> Outcome:
    """Draw and fit a batch. Without `details`, only the sums are worked out."""
    design, data = batch.design, batch.data_sets(folds)
    true, fit = design.coefficients, data.fit
    found = [method.estimate(data, design, level) for method in methods or [Method(classical)]]
    sums = np.stack([tally(estimates, true) for estimates in found], axis=1)
    redrawn = sum(samples.redrawn for samples in data.samples)
    if not details:
        return Outcome(batch, sums, redrawn, {}, {})
    values, se, low, high = np.stack(found, axis=2)
    draws = {"estimate": values, "se": se, "t": ratio(values, se), "rd": relative_deviation(values, true)}
    if methods:
        draws |= {"conf_low": low, "conf_high": high}
    # Some indicators are views of a whole correlation matrix, which a copy does not keep in memory.
    draws |= {name: INDICATORS[name](fit)[:, None].copy() for name in DRAWN_INDICATORS}
    if design.centred.any():
        draws["rm_r"] = np.full_like(draws["rm_r"], np.nan)
    models = {
        "r2": fit.r2,
        "proper": (np.abs(fit.slopes) >= PROPER_T * fit.se).all(axis=-1),
        "max_rd": np.fmax.reduce(np.abs(relative_deviation(fit.slopes, true)), axis=-1),
    }
    if measure is not None:
        _add_measures(measure(fit.moments), batch, draws, models)
    return Outcome(batch, sums, redrawn, draws, models)


def _add_measures(found: Any, batch: Batch, draws: dict[str, Any], models: dict[str, Any]) -> None:
    if not isinstance(found, Mapping):
        raise InputError("measure must return a dict of named arrays.")
    taken = {"scenario", "rep", "term", "true", *batch.design.labels, *draws, *models}
    for name, values in found.items():
        if name in taken or (name == "method" and "conf_low" in draws):
            raise InputError(f"measure returns {quoted(name)}, which the study has already. Rename it.")
        if np.shape(values) == (batch.reps,):
            models[name] = np.array(values)
        elif np.shape(values) == (batch.reps, batch.design.p):
            draws[name] = np.array(values)[:, None]
        else:
            raise InputError(
                f"measure returns {quoted(name)} with shape {np.shape(values)}. It must be "
                f"({batch.reps},), one value a data set, or ({batch.reps}, {batch.design.p}), one a term."
            )
