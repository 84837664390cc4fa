"""The rows that plots draw: all of a short table, or a sample and the extremes of a long one."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ...core.moments import Array
from ...model.fit import Fit, FittedRows
from ...model.matrix import joined
from ...model.sampling import lots

# More dots than this only darken a cloud. They are the first that `Fit.sample` draws.
SAMPLE = 5_000
# This many rows are kept at each end of the residuals, and at the top of leverage and of Cook's distance.
EXTREMES = 40
# Every standardised residual is counted on this grid, which is finest where they are most crowded.
GRID_STEP, GRID_BINS = 0.01, 2_000
# Each piece brings its own extremes, so pieces are merged this often to bound the memory.
MOST_HELD = 64


@dataclass(frozen=True)
class PlotRows:
    """Some rows of a fit, in the table's order.

    Attributes:
        matrix: Every model column but the intercept, then the response.
        measures: By name, one value a row. `error` is the residual times the root of the row's `weight`,
            and weights average 1. `random` marks the rows drawn by lot, which alone are a fair sample,
            and `flagged` those that the findings name. `position` counts among all fitted rows.
        counts: How many standardised residuals of all the rows fall in each bin of the grid.
    """

    labels: pd.Index
    matrix: Array
    measures: dict[str, np.ndarray]
    counts: np.ndarray

    def __getitem__(self, name: str) -> np.ndarray:
        return self.measures[name]

    def __len__(self) -> int:
        return len(self.labels)

    def thinned(self) -> "PlotRows":
        kept = _worth_keeping(self.measures)
        measures = {name: values[kept] for name, values in self.measures.items()}
        return replace(self, labels=self.labels[kept], matrix=self.matrix[kept], measures=measures)


def plot_rows(fit: Fit, flagged: pd.DataFrame) -> PlotRows:
    """One pass over the table, in bounded memory."""
    held: list[PlotRows] = []
    start = 0
    for size, part in fit.each(partial(_of_piece, SAMPLE / fit.n, fit.n / fit.moments.weight, flagged.index)):
        part.measures["position"] += start
        # Labels may repeat, so the position decides.
        part.measures["flagged"] = np.isin(part["position"], flagged.position)
        held.append(part)
        start += size
        if len(held) > MOST_HELD:
            held = [_merged(held)]
    return _merged(held)


def grid_tops() -> Array:
    """The upper edge of each bin of `PlotRows.counts`."""
    return np.sinh((np.arange(1, GRID_BINS + 1) - GRID_BINS // 2) * GRID_STEP)


def largest(values: Array, count: int) -> np.ndarray:
    """The positions of the `count` largest values, largest first. NaN comes last."""
    top = np.argpartition(-values, count)[:count] if len(values) > count else np.arange(len(values))
    return top[np.lexsort((top, -values[top]))]


def _of_piece(
    share: float, weight_scale: float, flagged: pd.Index, piece: FittedRows
) -> tuple[int, PlotRows]:
    rows, influence = piece.rows, piece.influence
    size = len(piece.fitted)
    measures = {
        "random": lots(rows.places) < share,
        "flagged": rows.labels.isin(flagged),
        "position": np.arange(size),
        "fitted": piece.fitted,
        "residual": piece.residuals,
        "error": influence.errors * np.sqrt(weight_scale),
        "weight": np.ones(size) if rows.weights is None else rows.weights * weight_scale,
        "leverage": influence.leverage,
        "standardized": influence.standardized,
        "studentized": influence.studentized,
        "cooks": influence.cooks,
    }
    defined = influence.standardized[np.isfinite(influence.standardized)]
    bins = np.clip(np.arcsinh(defined) / GRID_STEP + GRID_BINS // 2, 0, GRID_BINS - 1).astype(np.intp)
    return size, PlotRows(
        rows.labels, rows.matrix, measures, np.bincount(bins, minlength=GRID_BINS)
    ).thinned()


def _worth_keeping(measures: dict[str, np.ndarray]) -> np.ndarray:
    kept = measures["random"] | measures["flagged"]
    standardized = measures["standardized"]
    for values in (standardized, -standardized, measures["leverage"], measures["cooks"]):
        kept[largest(values, EXTREMES)] = True
    return np.flatnonzero(kept)


def _merged(parts: list[PlotRows]) -> PlotRows:
    return PlotRows(
        joined(part.labels for part in parts),
        np.concatenate([part.matrix for part in parts]),
        {name: np.concatenate([part[name] for part in parts]) for name in parts[0].measures},
        np.sum([part.counts for part in parts], axis=0),
    ).thinned()
