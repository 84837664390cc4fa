"""A greedy search for few rows whose removal tips the test of one slope."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .influence import Influence
from .moments import Array, ratio

# One step removes this share of the rows at most: the ranking goes stale as rows leave.
LARGEST_STEP = 0.1


@dataclass(frozen=True, eq=False)
class Standing:
    """A slope with the half-width of its interval, and what leaving out each row would do to them.

    Attributes:
        rows: Their places, which stay the same as others leave.
        pulls: What each adds to the estimate.
        widening: The margin without each row, over the margin with it.
    """

    estimate: float
    margin: float
    rows: np.ndarray
    pulls: Array
    widening: Array

    @classmethod
    def of(
        cls, estimate: float, margin: float, rows: np.ndarray, measures: Array, groups: np.ndarray | None
    ) -> "Standing":
        """From `row_measures`. The rows have `groups` under robust errors, and none under classical ones."""
        levers, deleted, leverage, scatter = measures
        pulls, shares = levers * deleted, levers**2 / (levers @ levers)
        change = scatter**2
        if groups is not None:
            scores = np.nan_to_num(pulls)
            sums = np.bincount(groups, scores)
            change = ratio(1 + ratio(scores * (scores - 2 * sums[groups]), sums @ sums), 1 - shares)
        widening = np.sqrt(np.maximum(change, 0) * (1 + ratio(shares, 1 - leverage)))
        return cls(estimate, margin, rows, pulls, widening)

    @property
    def significant(self) -> bool:
        return abs(self.estimate) > self.margin


def row_measures(direction: Array, rows: Influence) -> Array:
    """Each row's weight in the slope, its deleted residual and leverage, and σ without it over σ."""
    return np.array([rows.basis @ direction, rows.deleted, rows.leverage, rows.sigma_without / rows.sigma])


def search(
    start: Standing,
    refit: Callable[[np.ndarray], Standing | None],
    most: int,
    pace: float,
    margins: bool = True,
) -> np.ndarray | None:
    """Up to `most` rows, in order, that `refit` shows to tip the test; None if none are found.

    Args:
        start: The slope with every row.
        refit: The slope without some rows, or None if that leaves it undefined.
        most: Where to give up.
        pace: Each step removes the best rows, one for every `pace` that still seem to be needed.
        margins: Whether rows are ranked by what they do to the margin too, or only to the estimate.
    """
    sign, aim = np.copysign(1, start.estimate), -1 if start.significant else 1

    def distance(standing: Standing) -> float:
        return aim * (standing.margin - sign * standing.estimate)

    removed, now = start.rows[:0], start
    while len(removed) < most:
        gains = -aim * (sign * now.pulls + (now.margin * (now.widening - 1) if margins else 0))
        best = _largest(gains, min(int(LARGEST_STEP * len(gains)) + 1, most - len(removed)))
        if not len(best):
            return None
        reach = np.cumsum(gains[best])
        needed = (np.searchsorted(reach, distance(now)) + 1) * max(distance(now) / reach[-1], 1)
        step = now.rows[best[: max(int(needed / pace), 1)]]
        while (after := refit(np.append(removed, step))) is None:
            if len(step) == 1:
                return None
            step = step[: len(step) // 2]
        if distance(after) < 0:
            fails, tips = 0, len(step)
            while tips - fails > 1:
                middle = (fails + tips) // 2
                trial = refit(np.append(removed, step[:middle]))
                fails, tips = (fails, middle) if trial and distance(trial) < 0 else (middle, tips)
            return np.append(removed, step[:tips])
        removed, now = np.append(removed, step), after
    return None


def by_chance(
    start: Standing,
    basis: Array,
    direction: Array,
    groups: np.ndarray | None,
    noise: Array,
    most: int,
    pace: float,
) -> float:
    """How many rows the search needs for the same estimate and margin if `noise` is all there is to find.

    Args:
        start: The real slope.
        basis: The rows of Q.
        direction: What takes Q′y to the slope.
        groups: As for `Standing.of`.
        noise: One value a row.
        most: As for `search`. Past it the answer is infinite.
        pace: As for `search`.
    """
    errors, scale = noise - basis @ (noise @ basis), 1.0

    def refit(removed: np.ndarray) -> Standing | None:
        rows = np.delete(np.arange(len(errors)), removed)
        kept, df = basis[rows], len(rows) - basis.shape[1]
        sizes, axes = np.linalg.eigh(kept.T @ kept)
        known = sizes > 1e-10
        if np.abs(direction @ axes[:, ~known]).sum() > 1e-6 * np.linalg.norm(direction):
            return None
        turn = axes[:, known] / np.sqrt(sizes[known])
        kept, own = kept @ turn, direction @ turn
        moved = errors[rows] @ kept
        left = errors[rows] - kept @ moved
        sigma = float(np.sqrt(left @ left / df))
        measures = row_measures(own, Influence(kept, left, sigma, df))
        se, own_groups = sigma * np.linalg.norm(own), None if groups is None else groups[rows]
        if own_groups is not None:
            se = np.linalg.norm(np.bincount(own_groups, np.nan_to_num(measures[0] * measures[1])))
        return Standing.of(start.estimate + own @ moved, scale * se, rows, measures, own_groups)

    first = refit(np.zeros(0, int))
    assert first is not None
    scale = start.margin / first.margin
    found = search(replace(first, margin=start.margin), refit, most, pace)
    return np.inf if found is None else len(found)


def _largest(gains: Array, count: int) -> np.ndarray:
    """The places of up to `count` positive gains, from the largest down. Ties go to the earlier row."""
    places = np.flatnonzero(gains > 0)
    sizes = gains[places].astype(np.float32)
    if len(places) > count:
        enough = sizes >= np.partition(sizes, -count)[-count]
        places, sizes = places[enough], sizes[enough]
    return places[np.argsort(-sizes, kind="stable")[:count]]
