"""The bootstrap: how far signs and indicators move when the rows are drawn again."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from .. import limits
from ..core.bootstrap import augmented, blocks_of, resampled
from ..core.echelon import echelon
from ..core.indicators import betas, efficiency
from ..core.moments import Array, Moments, ratio
from ..core.rank import rounding_noise
from ..core.reference_matrix import standardised_reference_correlations
from ..core.threads import one_thread
from ..errors import InputError, Note, warn, whole_number
from ..model.fit import Fit
from ..progress import progress_bar
from ..text import counted, listing, quoted
from .folds import Units, deal, units

# More rows, or more groups than blocks, are dealt at random into blocks, and the blocks are resampled.
MOST_ROWS, BLOCKS = 5_000, 400
FEWEST_RESAMPLES = 20
# A bootstrap of fewer groups or blocks than this understates the spread by a tenth or more.
FEWEST_UNITS = 6
# Fewer singular resamples than this share move no interval enough to warn of.
MANY_SINGULAR = 0.01


@dataclass(frozen=True, eq=False)
class Resamples:
    """One set of resamples of a fit's rows. Nothing is drawn until it is needed.

    Each row keeps its weight, and an expression such as `scale(x)` keeps the value it has in the data.
    """

    fit: Fit
    count: int
    seed: int

    @cached_property
    def batches(self) -> list[Moments]:
        """The moments of all model columns, as in `fit.candidates`."""
        batches, completed = [], self.fit.completed
        dealing, drawing = np.random.default_rng(self.seed).spawn(2)
        with one_thread(), progress_bar(self.count, "Resampling") as bar:
            # Each completed table gives its share, so the resamples carry the imputation's uncertainty.
            for i, fit in enumerate(completed[: self.count]):
                count = len(range(i, self.count, len(completed)))
                for batch in resampled(self._parts(fit, dealing), fit.candidates, count, drawing):
                    batches.append(batch)
                    bar.update(len(batch.means))
        return batches

    def _parts(self, fit: Fit, rng: np.random.Generator) -> Array:
        pieces = fit.model.each(lambda rows: augmented(rows.matrix, rows.weights, fit.intercept))
        if not self.blocks:
            return np.concatenate(list(pieces))[:, None]
        return blocks_of(pieces, self._owners(rng), fit.candidates.p + 1 + fit.intercept)

    @property
    def blocks(self) -> int:
        """How many blocks stand in for the rows; 0 if the rows themselves are drawn."""
        if self._units is not None:
            return min(self._units.count, BLOCKS)
        return BLOCKS if self.fit.n > MOST_ROWS else 0

    @cached_property
    def _units(self) -> Units | None:
        return units(self.fit)

    def _owners(self, rng: np.random.Generator) -> np.ndarray:
        if self._units is None:
            return (BLOCKS * rng.random(self.fit.n)).astype(np.int16)
        return deal(self._units.count, self.blocks, rng).astype(np.int16)[self._units.codes]

    @cached_property
    def betas(self) -> Array:
        """`(resamples, fit.names)`; NaN where a resample leaves a column no slope of its own."""
        reduced = (echelon(batch, self.fit.kept) for batch in self.batches)
        with one_thread():
            return np.concatenate(
                [
                    np.where(one.entangled | one.constant_response[:, None], np.nan, one.betas)
                    for one in reduced
                ]
            )

    def describe(self) -> dict[str, Any]:
        """What a table's `attrs` say of its resamples. Warns if many were singular."""
        lost = np.isnan(self.betas)
        singular = int(lost.any(axis=1).sum())
        if singular >= MANY_SINGULAR * self.count:
            worst = np.argsort(-lost.sum(axis=0), kind="stable")[: lost.any(axis=0).sum()]
            columns = listing((f"{quoted(self.fit.names[j])} ({lost[:, j].sum():,})" for j in worst), most=4)
            message = (
                f"{singular:,} of {self.count:,} resamples were singular, as happens when a rare level or "
                f"value is not drawn. They give no slope for {columns}. Each sign is judged on the resamples "
                "that give one. In the shares of R², what was not drawn explains nothing."
            )
            warn([Note("resampling", message)])
        if self._units is not None and self._units.count < FEWEST_UNITS:
            message = f"Resamples of only {self._units.description} give ranges that are too narrow."
            warn([Note("resampling", message)])
        unit = f"{self.blocks} random blocks of rows" if self.blocks else counted(self.fit.n, "row")
        unit = unit if self._units is None else self._units.description
        return {
            "resamples": self.count,
            "seed": self.seed,
            "level": self.fit.level,
            "blocks": self.blocks,
            "singular": singular,
            "resampling": f"{self.count:,} resamples of {unit}",
        }


class Resampler:
    """Keeps a fit's latest resamples, so that `importance` and `bootstrap` share them."""

    def __init__(self, fit: Fit) -> None:
        self.fit = fit
        self._latest: Resamples | None = None

    def draw(self, resamples: int, seed: int) -> Resamples:
        count, seed = whole_number("resamples", resamples, FEWEST_RESAMPLES), whole_number("seed", seed, 0)
        if self._latest is None or (self._latest.count, self._latest.seed) != (count, seed):
            self._latest = Resamples(self.fit, count, seed)
        columns = self.fit.candidates.p
        most = limits.RESAMPLED_NUMBERS // (columns + 2) ** 2 - 2 * self._latest.blocks
        if count > most:
            way_out = f"Ask for at most {most:,}, or name" if most >= FEWEST_RESAMPLES else "Name"
            raise InputError(
                f"{count:,} resamples of {counted(columns, 'model column')} would take too much memory. "
                f"{way_out} fewer predictors."
            )
        return self._latest


def bootstrap(resamples: Resamples) -> pd.DataFrame:
    fit = resamples.fit
    if not fit.names:
        raise InputError("The model has no predictors with a slope to resample.")
    original, drawn = _signs(betas(fit.ols)), _signs(resamples.betas)
    usable = np.count_nonzero(~np.isnan(drawn), axis=0)
    same = np.where(original == 0, np.nan, ratio((drawn == original).sum(axis=0), usable))
    columns = {"same_sign": same, "same_sign_mcse": np.sqrt(ratio(same * (1 - same), usable))}
    values = np.concatenate([part for batch in resamples.batches for part in _indicators(batch, fit.kept)], 1)
    for name, indicator in zip(["ei", "rm_r_std"], values, strict=True):
        columns[f"{name}_low"], columns[f"{name}_high"] = percentiles(indicator, fit.level)
    table = pd.DataFrame(columns | {"usable": usable}, index=pd.Index(fit.names, name="term"))
    table.attrs = resamples.describe()
    return table


def percentiles(values: Array, level: float, method: Any = "linear") -> Array:
    """The ends of the percentile interval of each column, over the resamples that have a value."""
    ends = [(1 - level) / 2, (1 + level) / 2]
    if not np.isnan(values).any():
        return np.quantile(values, ends, axis=0, method=method)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return np.nanquantile(values, ends, axis=0, method=method)


def _signs(betas: Array) -> Array:
    """A slope that is only rounding has no sign."""
    return np.sign(betas.round(12))


def _indicators(batch: Moments, kept: list[int]) -> Iterator[Array]:
    """EI and `rm_r_std`, `(2, resamples, kept)`, as a refit would give them without any constant column."""
    columns = np.array([*kept, batch.p])
    varies = (batch.norms > rounding_noise(batch))[:, columns]
    correlation = batch[:].correlation
    patterns, pattern_of = np.unique(np.packbits(varies, axis=1), axis=0, return_inverse=True)
    for pattern in range(len(patterns)):
        rows = np.flatnonzero(pattern_of == pattern)
        present = varies[rows[0]]
        values = np.full((2, len(rows), len(kept)), np.nan)
        if present[-1] and present[:-1].any():
            among = correlation[np.ix_(rows, columns[present], columns[present])]
            values[..., present[:-1]] = efficiency(among), standardised_reference_correlations(among)
        yield values
