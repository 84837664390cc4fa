"""One block of replications: the unit of work, and of seeding."""

import hashlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.indicators import INDICATORS
from ..core.moments import Array, Moments
from ..core.ols import OLS, relative_deviation
from ..errors import InputError
from ..text import quoted
from .design import Design
from .performance import tally

Measure = Callable[[Moments], Mapping[str, ArrayLike]]

DRAWN_INDICATORS = ["r", "beta", "contribution", "share", "log_share", "vif", "ri", "ei", "rm_r"]
PROPER_T = 1.96


@dataclass(frozen=True)
class Block:
    """Replications `first` to `first + reps` of the study's scenario number `scenario`."""

    design: Design
    scenario: int
    first: int
    reps: int
    entropy: tuple[int, ...]
    by_rows: bool

    def moments(self, folds: int | None = None) -> Moments:
        rng = np.random.Generator(np.random.SFC64(self.entropy))
        if folds is None:
            return self._draw(self.design, rng)
        streams = rng.spawn(folds)
        parts = Moments.stack([self._draw(self.design.fold(i, folds), streams[i]) for i in range(folds)])
        return replace(parts.merged(), folds=parts)

    def _draw(self, design: Design, rng: np.random.Generator) -> Moments:
        if self.by_rows:
            return Moments.stack([design.reduce_rows(rng) for _ in range(self.reps)])
        return design.draw_moments(rng, self.reps)


@dataclass(frozen=True)
class Outcome:
    """What a block gave: sums for `performance`, `(reps, p)` arrays, and `(reps,)` arrays."""

    block: Block
    sums: Array
    draws: dict[str, np.ndarray]
    models: dict[str, np.ndarray]


def blocks(designs: Sequence[Design], reps: int, seed: int, method: str) -> Iterator[Block]:
    """A block's size and seed depend on its design alone, never on the workers or on other scenarios."""
    for scenario, design in enumerate(designs):
        by_rows = method == "rows" or not design.exact
        numbers = (design.p + 1) * (design.n // 8 + 1 if by_rows else design.p + 1)
        size = min(max(2**17 // numbers, 1), 2**17 // (design.p + 1) ** 2 + 1, 4000)
        digest = hashlib.sha256(_canonical(design.settings())).digest()
        content = int.from_bytes(digest[:16])
        for first in range(0, reps, size):
            yield Block(design, scenario, first, min(size, reps - first), (content, first, seed), by_rows)


def replicate(
    block: Block, measure: Measure | None, folds: int | None, details: bool, level: float
) -> Outcome:
    """Draw and fit a block. Without `details`, only the sums are worked out."""
    true = block.design.coefficients
    fit = OLS(block.moments(folds))
    if not details:
        return Outcome(block, tally(fit, true, level), {}, {})
    rd = relative_deviation(fit.slopes, true)
    draws = {"estimate": fit.slopes, "se": fit.se, "t": fit.t, "rd": rd}
    draws |= {name: INDICATORS[name](fit) for name in DRAWN_INDICATORS}
    if block.design.centred.any():
        draws["rm_r"] = np.full_like(rd, np.nan)
    models = {
        "r2": fit.r2,
        "proper": (np.abs(fit.slopes) >= PROPER_T * fit.se).all(axis=-1),
        "max_rd": np.fmax.reduce(np.abs(rd), axis=-1),
    }
    if measure is not None:
        _add_measures(measure(fit.moments), block, draws, models)
    return Outcome(block, tally(fit, true, level), draws, models)


def _add_measures(found: Any, block: Block, draws: dict[str, Any], models: dict[str, Any]) -> None:
    if not isinstance(found, Mapping):
        raise InputError("measure must return a dict of named arrays.")
    taken = {"scenario", "rep", "term", "true", *block.design.labels, *draws, *models}
    by_shape = {(block.reps, block.design.p): draws, (block.reps,): models}
    for name, values in found.items():
        if name in taken:
            raise InputError(f"measure returns {quoted(name)}, which the study has already. Rename it.")
        if np.shape(values) not in by_shape:
            raise InputError(
                f"measure returns {quoted(name)} with shape {np.shape(values)}. It must be "
                f"({block.reps},), one value a data set, or ({block.reps}, {block.design.p}), one a term."
            )
        by_shape[np.shape(values)][name] = np.asarray(values)


def _canonical(settings: Any) -> bytes:
    """Settings as bytes, to six digits: designs fitted to data differ in their last bits between machines."""
    if isinstance(settings, dict):
        return b"".join(key.encode() + _canonical(value) for key, value in settings.items())
    if isinstance(settings, str | int):
        return str(settings).encode()
    if isinstance(settings, list) and isinstance(settings[0], dict):
        return b"".join(map(_canonical, settings))
    values = np.asarray(settings)
    largest = np.abs(values).max() or 1.0
    return f"{largest:.5e}".encode() + np.rint(values / largest * 1e6).astype("<i8").tobytes()
