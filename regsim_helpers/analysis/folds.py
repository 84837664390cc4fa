"""A table's rows dealt at random into folds, in one pass."""

import numpy as np

from ..core.bootstrap import gathered
from ..core.moments import PIECE, Array, Moments
from ..core.threads import one_thread
from ..model.fit import Fit
from ..model.matrix import Rows

FOLDS = 10


def deal(rows: int, folds: int, rng: np.random.Generator) -> np.ndarray:
    """Each row's fold. Their sizes differ by one at most."""
    return rng.permutation(rows) % folds


def fold_moments(fit: Fit, folds: int, seed: int) -> Moments:
    """The folds of `fit.moments`, shaped `(folds, 1)` as those of a batch of one data set.

    A long table is dealt in runs of a fixed length, so it makes no difference how the file was read.
    """
    rng, width = np.random.default_rng(seed), fit.moments.p + 1

    def with_weights(rows: Rows) -> Array:
        matrix = rows.matrix if width == rows.matrix.shape[1] else rows.matrix[:, [*fit.kept, -1]]
        return matrix if rows.weights is None else np.column_stack([matrix, rows.weights])

    def reduced(rows: Array) -> Moments:
        return Moments.from_rows(rows[:, :width], rows[:, -1] if rows.shape[1] > width else None)

    def dealt(run: Array) -> Moments:
        owners = deal(len(run), folds, rng)
        return Moments.stack([reduced(run.T.take(np.flatnonzero(owners == k), 1).T) for k in range(folds)])

    runs = gathered(fit.model.each(with_weights), folds * max(PIECE // width, width))
    with one_thread():
        parts = Moments.pooled(map(dealt, runs))[:, None]
    return parts if fit.intercept else parts.through_origin()
