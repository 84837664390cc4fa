"""A table whose columns can be read by name, whatever holds it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, Note, unknown
from ..text import matching, quoted
from . import storage
from .columns.cells import cell_text
from .columns.reader import ColumnReader, LabelReader
from .columns.tally import Tally
from .columns.usable import ROW_NUMBERS, left_out_note, why_unusable
from .dataset import Chunk, Column, Dataset, Result, labels_key, times_key
from .options import ReadOptions
from .sources import open_source
from .sources.source import Source
from .storage import Batch, Store


@dataclass
class Rows(Dataset):
    """One chunk in memory, or else the batches of a store, converted at each visit where they are kept."""

    columns: dict[str, Column]
    notes: list[Note]
    removed: dict[str, int]
    store: Store
    readers: list[ColumnReader]
    streamed: bool = True

    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        if not self.streamed:
            return map(function, [self._chunk])
        readers = self.readers  # A worker gets these, and not the store.

        def visit(batch: Batch) -> Result:
            values = {reader.key: reader.values(batch.cells[reader.position]) for reader in readers}
            return function(Chunk(batch.labels, values, batch.start))

        return self.store.map(visit, {reader.position for reader in readers})

    def hold(self) -> "Rows":
        first, *rest = chunks = list(self.map(lambda chunk: chunk))
        self._chunk, self.streamed = first, False
        if rest:
            values = {key: np.concatenate([part.values.pop(key) for part in chunks]) for key in self.columns}
            self._chunk = Chunk(first.labels.append([chunk.labels for chunk in rest]), values)
        return self


class Table:
    """A table's `name`, the `names` of its columns, and its rows, which are the same whichever are read."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._source, self.name, self.names = source, source.name, source.names
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(name, []).append(position)
        marks: Any = options.missing if options.missing is not None else []
        self._gaps = _recoding(dict.fromkeys([marks] if np.isscalar(marks) else marks))
        self._recodings = {self._position(name): _recoding(to) for name, to in (options.recode or {}).items()}

    def resolve(self, name: object) -> str:
        """The column that `name` means: exactly, or else but for letter case and padding."""
        return self.names[self._position(name)]

    def _position(self, name: object) -> int:
        found = self._positions.get(str(name).strip())
        found = found or [at for known in matching(name, self._positions) for at in self._positions[known]]
        if not found:
            reading = [note.message for note in self._source.notes]
            raise InputError(" ".join([str(unknown("column", name, self.names)), *reading]))
        if len(found) > 1:
            raise InputError(f"{len(found)} columns are called {quoted(name)}. Give each its own name.")
        return found[0]

    def read(
        self,
        names: Sequence[str],
        others: bool = False,
        like: Mapping[str, Column] | None = None,
        as_labels: Sequence[str] = (),
        as_times: Sequence[str] = (),
    ) -> Dataset:
        """The columns `names`, and with `others` all usable ones, safe from later changes to a DataFrame.

        `like` has a fitted model's columns by key, which are read in the same way. Those `as_labels` come
        under `labels_key` as written, with any number of levels, and those `as_times` under `times_key`.
        """
        source, uses = self._source, {"values": names, "labels": as_labels, "times": as_times}
        named = dict.fromkeys((self._position(name), use) for use in uses for name in uses[use])
        optional = sorted(set(range(len(self.names))) - {at for at, _ in named}) if others else []
        readers = [self._reader(at, use, like) for at, use in [*named, *((at, "values") for at in optional)]]
        source.has_totals = like is None
        source.as_text |= {r.position for r in readers if r.use == "labels"} | {*self._recodings}
        while True:
            store = source.store({reader.position for reader in readers})
            judged = self._judged(store, readers)
            # Late words can make a factor or dates of a column whose first rows were parsed as numbers.
            if not (late := {r.position for r, t in judged if r.kind != "number" and "lost text" in t.signs}):
                break
            source.as_text |= late
        reasons = {r.position: why_unusable(r.name, t, r.kind, r.levels) for r, t in judged[len(named) :]}
        # Where 1, 2, 3, … is all there is, it is the predictor.
        spared = ROW_NUMBERS if all(reasons.values()) else None
        left_out = {at: reason for at, reason in reasons.items() if reason and reason != spared}
        notes = [*source.notes, *source.row_notes, *left_out_note(self.names, left_out)]
        rows = Rows({}, notes, source.removed, store, [])
        for reader, tally in judged:
            if reader.position not in left_out:
                if reader.key in rows.columns:
                    self.resolve(reader.name)  # It refuses a name that two columns have.
                rows.columns[reader.key], notes = reader.accept(tally)
                rows.notes += notes
                rows.readers.append(reader)
        is_long = store.lengths[1:] and sum(store.lengths) * len(rows.columns) > storage.MEMORY_CELLS
        return rows if is_long or store.remote else rows.hold()

    def _reader(self, position: int, use: str, like: Mapping[str, Column] | None) -> ColumnReader:
        name = self.names[position]
        key = labels_key(name) if use == "labels" else times_key(name) if use == "times" else name
        fitted = like.get(key) if like else None
        recode = {**(fitted.recode if fitted else {}), **self._gaps, **self._recodings.get(position, {})}
        labelled = self._source.value_labels.get(name, {})
        recode |= {label: recode[code] for code, label in labelled.items() if code in recode}
        use = "labels" if fitted and fitted.levels else use
        return (LabelReader if use == "labels" else ColumnReader)(key, name, position, use, recode, fitted)

    def _judged(self, store: Store, readers: list[ColumnReader]) -> list[tuple[ColumnReader, Tally]]:
        def visit(batch: Batch) -> list[Tally]:
            return [reader.tally(batch.cells[reader.position], batch.labels) for reader in readers]

        parts = store.map(visit, {reader.position for reader in readers})
        if (tallies := next(parts, None)) is None:
            raise InputError(f"{quoted(self.name)} has no rows of data.")
        for part in parts:
            for tally, later in zip(tallies, part, strict=True):
                tally.add(later)
        for reader, tally in zip(readers, tallies, strict=True):
            reader.judge(tally, self._source.convention, self._source.typed)
        return list(zip(readers, tallies, strict=True))

    def peek(self, names: Sequence[str], positions: np.ndarray) -> pd.DataFrame:
        """After `read`, the rows at `positions` of any columns, as floats, datetimes or text."""
        rows, order = np.unique(positions, return_inverse=True)
        wanted = [at[0] for name in names if len(at := self._positions[name]) == 1]
        if not (wanted and rows.size):
            return pd.DataFrame(index=range(len(order)), columns=[self.names[at] for at in wanted])
        some, columns = self._source.some_rows(wanted, rows), {}
        for reader, tally in self._judged(some, [self._reader(at, "values", None) for at in wanted]):
            parts = [batch.cells[reader.position] for batch in some.batches([reader.position])]
            columns[reader.name] = reader.shown(parts, tally)[order]
        return pd.DataFrame(columns)

    def index_times(self, positions: np.ndarray) -> pd.DatetimeIndex | None:
        """The times of these rows, if the table is a DataFrame with dates or periods for an index."""
        index = self._source.index
        index = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
        return index[positions] if isinstance(index, pd.DatetimeIndex) else None


def open_table(data: Any, wanted: Sequence[str], options: ReadOptions = ReadOptions()) -> Table:  # noqa: B008
    """Open a frame, file or folder. `wanted` names are probably in its header, the response first."""
    return Table(open_source(data, list(map(str, wanted)), options), options)


def _recoding(new: Mapping[Any, Any]) -> dict[str, str | None]:
    return {cell_text(old).strip(): None if pd.isna(to) is True else cell_text(to) for old, to in new.items()}
