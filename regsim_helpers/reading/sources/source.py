"""What every kind of table offers to the reader, and what text files and sheets share."""

import io
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, Note
from ...text import quoted
from ..columns.cells import Role, cell_text
from ..columns.meaning import Convention, kind_of
from ..columns.numerals import Style
from ..columns.tally import Tally, tally_of
from ..options import ReadOptions
from ..rows import blank_rows, find_totals, named_rows, non_data
from ..storage import Batch, Store

KEPT_BYTES = 16_000_000  # A file up to this size is read at once, which also serves a pipe.
COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".zst": "zstd"}


class Source(ABC):
    """A header and the rows under it. If it is `typed`, every row, level and text is taken as it is."""

    typed = True
    has_totals = True  # False of the new rows for a prediction.
    index: pd.Index | None = None

    def __init__(self, name: str, names: list[str], options: ReadOptions) -> None:
        if options.last_row == "total" and self.typed:
            raise InputError(f"{name} is taken as it is, so last_row does not apply. Drop the row first.")
        self.name, self.names, self.convention = name, names, Convention(options.decimal)
        self.notes, self.row_notes, self.removed = list[Note](), list[Note](), dict[str, int]()
        self.value_labels: dict[str, dict[str, str]] = {}  # By column, the label that stands for each code.
        self.as_text: set[int] = set()  # The columns whose numbers must keep their spelling.

    @abstractmethod
    def store(self, positions: Collection[int]) -> Store:
        """The rows of at least these columns."""

    def some_rows(self, positions: Collection[int], rising: np.ndarray) -> Store:
        def picked(batch: Batch) -> Batch:
            low, high = np.searchsorted(rising, [batch.start, batch.start + len(batch.labels)])
            return batch.take(rising[low:high] - batch.start)

        return Store(self.store(positions).map(picked, positions))


class Written(Source):
    """All columns are parsed once and kept, so that the rows do not depend on which are used."""

    typed = False

    def __init__(self, name: str, names: list[str], options: ReadOptions) -> None:
        super().__init__(name, names, options)
        self.options, self._store, self._tallies = options, Store([]), list[Tally]()

    @abstractmethod
    def parse(self, tallies: list[Tally]) -> Iterator[Batch]:
        """Every row under the header. `tallies` are those of the rows that have been given so far."""

    def store(self, positions: Collection[int]) -> Store:
        if self._tallies and not any("lost text" in self._tallies[at].signs for at in self.as_text):
            return self._store
        self.row_notes, self.removed, self._store, self._tallies = [], {}, Store([]), []
        tallies = [Tally() for _ in self.names]
        store = Store(_counted(batch, tallies) for batch in self.parse(tallies))
        kinds = {at: kind_of(tally, self.convention) for at, tally in enumerate(tallies) if tally.filled}
        decimals = {at: self.convention.decimal(tallies[at]) for at in kinds if kinds[at] == "number"}
        has_commas = any(Style.COMMA in tallies[at].styles for at in decimals)
        self.convention = replace(self.convention, has_commas=has_commas)
        data = {cell_text(old) for values in (self.options.recode or {}).values() for old in values}
        for name, tally in zip(self.names, tallies, strict=True):  # Units recur only as often as the header.
            data |= {w for w in tally.texts(Role.WORD) if tally.spellings[w] > 1 + tally.spellings[name]}
        quantities = {at for at in kinds if kinds[at] != "factor"}
        store = self._without(store, non_data(store, self.names, quantities, data))
        if decimals and store.lengths and self.has_totals:
            labelling = [at for at in kinds if at not in decimals or tallies[at].roles[Role.WORD] or not at]
            totals, doubtful = find_totals(store, decimals, labelling, self.options.last_row)
            store = self._without(store, {"total": totals} if totals else {})
            message = f"{named_rows(doubtful)} may be a total. Lacking the label or the sums, it stayed in."
            self.row_notes += [Note("rows", message, serious=True)] if doubtful else []
        self._store, self._tallies = store, tallies
        return store

    def _without(self, store: Store, found: dict[str, list[int]]) -> Store:
        for kind, rows in found.items():
            self.removed[kind] = len(rows)
            self.row_notes.append(Note("rows", f"{named_rows(rows)} left out: a {kind} is no observation."))
        labels, batches = list(chain(*found.values())), store.batches(range(len(self.names)))
        return Store(batch.take(~batch.labels.isin(labels)) for batch in batches) if found else store


def _counted(batch: Batch, tallies: list[Tally]) -> Batch:
    batch = batch.take(~blank_rows(list(batch.cells.values())))
    for position, cells in batch.cells.items():
        tallies[position].add(tally_of(cells, batch.labels))
    return batch


class File:
    """A file as it was when opened. A small one is kept in memory; a large one must not change."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name or str(path)
        try:
            self.status = path.stat()
            self._content = None if self.status.st_size > KEPT_BYTES or path.is_dir() else path.read_bytes()
        except FileNotFoundError:
            raise InputError(f"There is no file {quoted(path)}.") from None
        except (OSError, ValueError) as error:
            raise self.refusal(f"cannot be opened: {getattr(error, 'strerror', error)}") from None

    @contextmanager
    def open(self) -> Iterator[BinaryIO]:
        """The bytes from the start, unpacked if the file is compressed."""
        compression = COMPRESSIONS.get(self.path.suffix.lower())
        try:
            with self.path.open("rb") if self._content is None else io.BytesIO(self._content) as content:
                yield pa.input_stream(content, compression) if compression else content
            self.check_unchanged()
        except OSError as error:
            raise self.refusal(f"cannot be read: {error.strerror or 'it is damaged'}") from None

    def check_unchanged(self) -> None:
        if self._content is None and self.path.stat().st_mtime_ns != self.status.st_mtime_ns:
            raise self.refusal("changed while it was being read. Run the analysis again")

    def refusal(self, cause: str) -> InputError:
        return InputError(f"{quoted(self.name)} {cause}.")
