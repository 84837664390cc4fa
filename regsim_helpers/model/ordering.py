"""A data set brought into memory, and into order of time."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from .. import limits
from ..errors import InputError
from ..reading import Chunk, Column, Dataset, labels_key, times_key
from ..reading.dataset import Result
from ..text import quoted

# Added columns: each row's step in time, where neighbours differ by 1, and its position in the table.
STEP, PLACE = "(step) ", "(place) "
# The steps between the end of one cluster and the start of the next: further than any lag reaches.
APART = 2**30
# Months differ in length by a ninth, so intervals within this factor of each other are one kind of step.
SAME_STEP = 1.25


@dataclass
class Held(Dataset):
    """One chunk in memory."""

    columns: dict[str, Column]
    notes: list
    removed: dict[str, int]
    chunk: Chunk
    streamed: bool = False

    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        yield function(self.chunk)


def in_memory(dataset: Dataset, option: str) -> Held:
    """All rows as one chunk, which `option` needs."""
    chunks, cells = [], 0
    for chunk in dataset.map(lambda chunk: chunk):
        chunks.append(chunk)
        cells += len(chunk.labels) * len(chunk.values)
        if dataset.streamed and cells > limits.HELD_CELLS:
            raise InputError(
                f"{option} needs the model's columns in memory, and they pass the limit of "
                f"{limits.HELD_CELLS:,} cells for a table that is read in parts. Name fewer predictors."
            )
    first, *rest = chunks
    if rest:
        values = {name: np.concatenate([chunk.values[name] for chunk in chunks]) for name in first.values}
        first = Chunk(first.labels.append([chunk.labels for chunk in rest]), values)
    return Held(dataset.columns, dataset.notes, dataset.removed, first)


def in_time_order(held: Held, time: str, cluster: str | None = None) -> Held:
    """Sorted by cluster and then by time, with `STEP` and `PLACE`. Rows that lack either come last."""
    labels, values = held.chunk.labels, held.chunk.values
    groups = np.zeros(len(labels), int) if cluster is None else values[labels_key(cluster)]
    times = values[times_key(time)]
    lacking = ~np.isfinite(times) | (groups < 0)
    order = np.lexsort((times, groups, lacking))
    known = order[: len(order) - lacking.sum()]
    intervals, same = np.diff(without_weekends(times[known])), np.diff(groups[known]) == 0
    for at in np.flatnonzero(same & (intervals == 0))[:1]:
        way_out = "If they belong to different people, firms or places, name that column as the cluster."
        raise InputError(
            f"Rows {labels[known[at]]} and {labels[known[at + 1]]} have the same {quoted(time)}"
            + (f" and the same {quoted(cluster)}. " if cluster else ". ")
            + ("A time may occur once in each cluster." if cluster else way_out)
        )
    jumps = np.full(len(intervals), float(APART))
    jumps[same] = as_steps(intervals[same])
    steps = np.full(len(order), np.nan)
    steps[: len(known)] = np.append(0, np.cumsum(jumps))[: len(known)]
    ordered = {name: column[order] for name, column in values.items()} | {STEP: steps, PLACE: order}
    return replace(held, chunk=Chunk(labels[order], ordered))


def without_weekends(days: np.ndarray) -> np.ndarray:
    """Days since 1970 as working days, if they run over several weeks and fall on just Monday to Friday."""
    weeks, weekday = np.divmod(days + 3, 7)
    is_working = len(days) and np.ptp(weeks) >= 2 and np.array_equal(np.unique(weekday), np.arange(5))
    return 5 * weeks + weekday if is_working else days


def as_steps(intervals: np.ndarray) -> np.ndarray:
    """Positive intervals of time in whole steps. One step is the shortest that is common: a tenth of them."""
    if not len(intervals):
        return intervals
    shortest = np.quantile(intervals, 0.1, method="lower")
    step = intervals[(intervals >= shortest) & (intervals <= SAME_STEP * shortest)].mean()
    return np.clip(np.rint(intervals / step), 1, APART)
