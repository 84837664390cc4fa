"""Rows drawn by lot, since every k-th row could be every Monday.

A row's lot follows from its place in the table, however that is read.
"""

from collections.abc import Iterable

import numpy as np

from .matrix import Model, Rows, joined
from .usable_rows import Losses, Observations

# A pattern that this many rows cannot show is too faint to matter. A wide model gets fewer, to bound memory.
SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 4_000_000


def lots(places: np.ndarray) -> np.ndarray:
    """A number between 0 and 1 for each place, by the SplitMix64 hash."""
    mixed = (places.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in [(30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)]:
        mixed = (mixed ^ mixed >> np.uint64(shift)) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2.0**53


def sample_share(n: int, width: int) -> float:
    return max(min(SAMPLE_ROWS, SAMPLE_CELLS // width), 5 * width) / n


def sampled(model: Model, share: float) -> Rows:
    """The rows whose lot is below `share`, in order."""
    return _gathered(model.each(lambda rows: _taken(rows, np.flatnonzero(lots(rows.places) < share))))


def _taken(rows: Rows, chosen: np.ndarray) -> Rows:
    part = rows.source.taken(rows.span.start + chosen)
    return Rows(part, slice(0, len(chosen)), rows.matrix.T.take(chosen, axis=1).T)


def _gathered(pieces: Iterable[Rows]) -> Rows:
    parts = list(pieces)
    values = {name: np.concatenate([rows.values(name) for rows in parts]) for name in parts[0].source.values}
    source = Observations(joined(rows.labels for rows in parts), None, values, Losses())
    return Rows(source, slice(0, len(source.labels)), np.hstack([rows.matrix.T for rows in parts]).T)
