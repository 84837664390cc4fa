"""A table's rows dealt into folds, in one pass. Groups and blocks of time stay whole."""

from dataclasses import dataclass

import numpy as np

from ..core.bootstrap import gathered
from ..core.groups import group_count
from ..core.moments import PIECE, Array, Moments
from ..core.threads import one_thread
from ..model.fit import Fit
from ..model.matrix import Rows
from ..text import quoted

FOLDS = 10
# Fewer absorbed groups than this are too coarse to stand in for the rows.
FEWEST_ABSORBED = 20


@dataclass(frozen=True, eq=False)
class Units:
    """What a resample or a fold takes whole: each row's code, and how many there are."""

    codes: np.ndarray
    count: int
    description: str


def units(fit: Fit) -> Units | None:
    """Clusters, blocks of time or absorbed groups; None where rows are independent."""
    design, steps = fit.specification.design, fit.dependence.steps
    if design.cluster:
        return min(map(_groups, design.cluster, fit.dependence.clusters), key=lambda found: found.count)
    if steps is not None:
        rank = np.unique(steps, return_inverse=True)[1]
        # With √n blocks, both their length and their number grow with n.
        count = max(round(group_count(rank) ** 0.5), 2)
        return Units(rank * count // group_count(rank), count, f"{count:,} blocks of time")
    if fit.model.absorbed is None:
        return None
    finest = max(map(_groups, design.absorb, fit.model.absorbed.effects.groupings), key=lambda f: f.count)
    return finest if finest.count >= FEWEST_ABSORBED else None


def _groups(name: str, codes: np.ndarray) -> Units:
    return Units(codes, group_count(codes), f"{group_count(codes):,} groups of {quoted(name)}")


def deal(rows: int, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Their sizes differ by one at most."""
    return rng.permutation(rows) % folds


def fold_moments(fit: Fit, folds: int, seed: int) -> Moments:
    """The folds of `fit.moments`, shaped `(folds, 1)` as those of a batch of one data set.

    There are no more folds than units.

    A long table is dealt in runs of a fixed length, so it makes no difference how the file was read.
    """
    rng, width, whole = np.random.default_rng(seed), fit.moments.p + 1, units(fit)
    folds = folds if whole is None else min(folds, whole.count)
    waiting = None if whole is None else deal(whole.count, folds, rng).astype(np.int8)[whole.codes]

    def with_weights(rows: Rows) -> Array:
        matrix = rows.matrix if width == rows.matrix.shape[1] else rows.matrix[:, [*fit.kept, -1]]
        return matrix if rows.weights is None else np.column_stack([matrix, rows.weights])

    def reduced(rows: Array) -> Moments:
        return Moments.from_rows(rows[:, :width], rows[:, -1] if rows.shape[1] > width else None)

    def dealt(run: Array) -> Moments:
        nonlocal waiting
        owners = deal(len(run), folds, rng) if waiting is None else waiting[: len(run)]
        waiting = None if waiting is None else waiting[len(run) :]
        return Moments.stack([reduced(run.T.take(np.flatnonzero(owners == k), 1).T) for k in range(folds)])

    runs = gathered(fit.model.each(with_weights), folds * max(PIECE // width, width))
    with one_thread():
        parts = Moments.pooled(map(dealt, runs))[:, None]
    return parts if fit.intercept else parts.through_origin()
