"""A table's cells in batches of rows, and where they wait: in memory, then in a temporary file."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import pandas as pd

from ..errors import InputError
from .columns.cells import Cells, Texts
from .dataset import Result

CHUNK_CELLS = 1_000_000  # In one batch: enough to outweigh the work that is done once a batch.
MEMORY_CELLS = 12_000_000  # The most that are joined into one chunk. Twice as many may wait in memory.


@dataclass(frozen=True)
class Batch:
    """Consecutive rows by column position, and the position of the first among the table's rows."""

    labels: pd.Index
    cells: dict[int, Cells]
    start: int = 0

    def take(self, rows: np.ndarray) -> "Batch":
        if rows.dtype == bool and rows.all():
            return self
        return Batch(self.labels[rows], {at: cells.take(rows) for at, cells in self.cells.items()})


class Store:
    """Batches that can be visited again. A column that has gone to the file is known by its offset there."""

    remote = False

    def __init__(self, batches: Iterable[Batch], owner: object = None, cell_count: int = 0) -> None:
        self._owner = owner  # It must stay alive for the arrays to stay as they are.
        self.lengths: list[int] = []
        self._batches: list[tuple[pd.Index, dict[int, Any]]] = []
        self._file: IO[bytes] | None = None
        size = cell_count if cell_count > 2 * MEMORY_CELLS else 0  # A table known to be long never waits.
        for batch in (batch for batch in batches if len(batch.labels)):
            self.lengths.append(len(batch.labels))
            self._batches.append((batch.labels, dict(batch.cells)))
            size += sum(cells.texts.nbytes // 4 for cells in batch.cells.values() if isinstance(cells, Texts))
            if (size := size + len(batch.labels) * len(batch.cells)) > 2 * MEMORY_CELLS and self.lengths[1:]:
                self._spill(self._batches[-1][1])

    def _spill(self, cells: dict[int, Any]) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
                for _, earlier in self._batches[:-1]:
                    self._spill(earlier)
            for position, column in cells.items():
                cells[position] = self._file.tell()
                pickle.dump(column, self._file, protocol=5)
            self._file.flush()
        except OSError as error:
            message = f"A long table needs about its own size in the temporary folder: {error.strerror}."
            raise InputError(f"{message} Make room there, or set TMPDIR to another folder.") from None

    def _loaded(self, cells: Any) -> Cells:
        if self._file:
            self._file.seek(cells)
        return pickle.load(self._file) if self._file else cells

    def batches(self, positions: Collection[int]) -> Iterator[Batch]:
        start = 0
        for labels, cells in self._batches:
            yield Batch(labels, {at: self._loaded(cells[at]) for at in positions}, start)
            start += len(labels)

    def map(self, function: Callable[[Batch], Result], positions: Collection[int]) -> Iterator[Result]:
        return map(function, self.batches(positions))
