"""A table whose columns can be read by name, whatever holds it."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, unknown
from ..text import quoted
from .dataset import Chunk, Column, Dataset, labels_key, times_key
from .dates import as_days
from .frames import DaskFrame, Frame, Parquet
from .options import ReadOptions
from .plain import read_plain
from .raw import cell_text
from .reading import Reading, repeated_name
from .source import File, Source
from .spelling import fold
from .storage import Rows

NO_OPTIONS = ReadOptions()


class Table:
    """A header, and a way to read the columns under it.

    Attributes:
        name: The file's name without its folder, with the sheet if there are several; or "DataFrame".
        names: The names of the columns, without padding.
    """

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._source, self._options = source, options
        self.name, self.names = source.name, source.names
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.names):
            self._positions.setdefault(name, []).append(position)

    def resolve(self, name: object) -> str:
        """The column that `name` means: exactly, or else but for letter case and padding."""
        return self.names[self._position(name)]

    def _position(self, name: object) -> int:
        found = self._positions.get(str(name).strip())
        found = found or [at for at, known in enumerate(self.names) if fold(known) == fold(str(name))]
        if not found:
            reading = [note.message for note in self._source.notes]
            raise InputError(" ".join([str(unknown("column", name, self.names)), *reading]))
        if len(found) > 1:
            raise repeated_name(str(name), len(found))
        return found[0]

    def read(
        self,
        names: Sequence[str],
        others: bool = False,
        like: Mapping[str, Column] | None = None,
        as_labels: Sequence[str] = (),
        as_times: Sequence[str] = (),
    ) -> Dataset:
        """Read columns as numbers and factors, without the rows that are not observations.

        Args:
            names: The columns to read. One that cannot be used is refused.
            others: Also read every other column that can serve as a predictor.
            like: The columns of the table that a model was fitted on. Their kinds and levels hold here too.
            as_labels: Columns to give under `labels_key`, as factors with any number of levels.
            as_times: Columns to give under `times_key`, as numbers.

        Returns:
            The rows. A large DataFrame is not copied: its arrays are safe from the user's later changes
            for as long as the dataset is kept.
        """
        source, taken = self._source, dict.fromkeys(map(self._position, names))
        named = list(taken)
        taken |= dict.fromkeys(map(self._position, [*as_labels, *as_times]))
        optional = [at for at in range(len(self.names)) if at not in taken] if others else []
        numbers_only = not like or all(column.kind == "number" for column in like.values())
        plain = None
        if isinstance(source, Frame) and numbers_only and self._options.missing is None:
            plain = read_plain(source.frame, self.names, named, optional)
        dataset = plain or Reading(source, self._options, named, optional, like).dataset()
        self._last = dataset
        if not as_labels and not as_times:
            return dataset
        columns, whole = dict(dataset.columns), {}
        for name in as_labels:
            codes, levels = pd.factorize(self._raw(name), sort=True)
            whole[labels_key(name)] = codes
            columns[labels_key(name)] = Column("factor", tuple(map(cell_text, levels)))
        for name in as_times:
            times = self._typed(name)
            if times.dtype.kind not in "fiuM":
                raise InputError(f"Column {quoted(name)} holds neither numbers nor dates.")
            whole[times_key(name)] = as_days(times) if times.dtype.kind == "M" else times.to_numpy(float)
            columns[times_key(name)] = Column("number")

        def extended(chunk: Chunk) -> Chunk:
            rows = slice(chunk.start, chunk.start + len(chunk.labels))
            return replace(chunk, values=chunk.values | {key: array[rows] for key, array in whole.items()})

        def visit(function: Callable[[Chunk], Any]) -> Iterator[Any]:
            return dataset.map(lambda chunk: function(extended(chunk)))

        return Rows(columns, dataset.notes, dataset.removed, dataset.streamed, visit)

    def _raw(self, name: str) -> pd.Series:
        at = self._position(name)
        parts = self._source.map(lambda batch: (batch.labels, batch.columns[at]), [at])
        cells = pd.concat(
            (raw if isinstance(raw, pd.Series) else raw.to_pandas()).set_axis(labels) for labels, raw in parts
        )
        first, *rest = self._last.map(lambda chunk: chunk.labels)
        labels = first.append(rest)
        return cells if len(labels) == len(cells) else cells.loc[labels]

    def _typed(self, name: str) -> pd.Series:
        cells = self._raw(name)
        if isinstance(cells.dtype, pd.PeriodDtype):
            return cells.dt.to_timestamp()
        if cells.dtype.kind in "fiub":
            return cells.astype(float)
        if cells.dtype.kind == "O" and not isinstance(cells.dtype, pd.CategoricalDtype):
            with suppress(ValueError, TypeError):
                return cells.astype(float)
            with suppress(ValueError, TypeError):
                return pd.to_datetime(cells, format="ISO8601")
        return cells

    def peek(self, names: Sequence[str], positions: np.ndarray) -> pd.DataFrame:
        """The rows at `positions` of any columns, as floats, datetimes or text."""
        unique = [name for name in names if self.names.count(name) == 1]
        return pd.DataFrame({name: self._typed(name).iloc[positions].array for name in unique})

    def index_times(self, positions: np.ndarray) -> pd.DatetimeIndex | None:
        """The times of these rows, if the table is a DataFrame with dates or periods for an index."""
        index = self._source.frame.index[positions] if isinstance(self._source, Frame) else None
        index = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
        return index if isinstance(index, pd.DatetimeIndex) else None


def open_table(data: Any, wanted: Sequence[str], options: ReadOptions = NO_OPTIONS) -> Table:
    """Open a table and find its header.

    Args:
        data: A pandas or Dask DataFrame, or the path of a CSV, TSV, xlsx or Parquet file.
        wanted: Names that are probably in the header, the response first.
        options: What settles an ambiguous file.
    """
    if isinstance(data, pd.DataFrame):
        return Table(Frame(data), options)
    if isinstance(data, str | os.PathLike):
        return Table(_open_file(File(Path(data).expanduser()), list(map(str, wanted)), options), options)
    if hasattr(data, "to_delayed") and hasattr(data, "columns"):
        return Table(DaskFrame(data), options)
    raise InputError(
        f"The data must be a DataFrame or the path of a CSV, xlsx or Parquet file, not {type(data).__name__}."
    )


def _open_file(file: File, wanted: Sequence[str], options: ReadOptions) -> Source:
    with file.open() as content:
        start = content.read(4)
    suffix = file.path.suffix.lower()
    if not start:
        raise file.refusal("is empty")
    if suffix == ".parquet" or (start == b"PAR1" and suffix not in (".csv", ".tsv", ".txt")):
        return Parquet(file)
    if suffix == ".xlsx" or start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"):
        from .workbook import Workbook

        return Workbook(file, wanted, options)
    from .delimited import Delimited

    return Delimited(file, wanted, options)
