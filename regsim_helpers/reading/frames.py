"""Tables whose columns have types: pandas and Dask DataFrames, and Parquet files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
import pyarrow as pa

from ..progress import progress_bar
from . import source
from .dataset import Result
from .source import Batch, File, Source


def _names(columns: pd.Index) -> list[str]:
    return [str(name).strip() for name in columns.tolist()]


def _visit(
    function: Callable[[Batch], Result], frame: pd.DataFrame, number: int, positions: Sequence[int]
) -> Result:
    return function(Batch(number, frame.index, {position: frame.iloc[:, position] for position in positions}))


class Frame(Source):
    """A pandas DataFrame. While the shallow copy lives, pandas copies a column before the user changes it."""

    name, typed = "DataFrame", True

    def __init__(self, frame: pd.DataFrame) -> None:
        self.frame, self.names = frame.copy(deep=False), _names(frame.columns)

    def map(self, function: Callable[[Batch], Result], positions: Sequence[int]) -> Iterator[Result]:
        yield _visit(function, self.frame, 0, positions)


class DaskFrame(Source):
    """A Dask DataFrame, visited partition by partition wherever the partitions are."""

    name, typed, remote = "DataFrame", True, True

    def __init__(self, frame: Any) -> None:
        self.partitions, self.names = frame.to_delayed(), _names(frame.columns)

    def map(self, function: Callable[[Batch], Result], positions: Sequence[int]) -> Iterator[Result]:
        import dask

        visit = dask.delayed(lambda frame, number: _visit(function, frame, number, positions))
        yield from dask.compute(*(visit(frame, number) for number, frame in enumerate(self.partitions)))


class Parquet(Source):
    """A Parquet file, with the row labels that pandas would give it."""

    typed = True

    def __init__(self, file: File) -> None:
        self.file, self.name = file, file.name
        with self._reader() as reader:
            schema, self.rows = reader.schema_arrow, reader.metadata.num_rows
            index = (schema.pandas_metadata or {}).get("index_columns", [])
        self.index = [name for name in index if name in schema.names]
        self.fields = [name for name in schema.names if name not in self.index]
        self.names = _names(pd.Index(self.fields))
        self.labels = pd.RangeIndex(self.rows)
        for stored in index:
            if isinstance(stored, dict):
                labels = pd.RangeIndex(stored["start"], stored["stop"], stored["step"], name=stored["name"])
                self.labels = labels if len(labels) == self.rows else self.labels

    @contextmanager
    def _reader(self) -> Iterator[Any]:
        import pyarrow.parquet

        try:
            with self.file.open() as content:
                yield pyarrow.parquet.ParquetFile(content, buffer_size=1 << 16, pre_buffer=False)
        except (pa.ArrowException, OSError):
            raise self.file.refusal("cannot be read as Parquet: it is damaged or of another kind") from None

    def _frames(self, fields: list[str]) -> Iterator[pd.DataFrame]:
        with self._reader() as reader:
            size = max(1, source.CHUNK_CELLS // len(fields))
            for part in reader.iter_batches(size, columns=fields + self.index, use_threads=False):
                yield part.to_pandas(date_as_object=False, use_threads=False)
        self.file.check_unchanged()

    def map(self, function: Callable[[Batch], Result], positions: Sequence[int]) -> Iterator[Result]:
        start, fields = 0, list(dict.fromkeys(self.fields[position] for position in positions))
        with progress_bar(self.rows, f"Reading {self.name}", " rows") as bar:
            for number, frame in enumerate(self._frames(fields)):
                labels = frame.index if self.index else self.labels[start : start + len(frame)]
                read = [at for name in fields for at, field in enumerate(self.fields) if field == name]
                columns = {position: frame.iloc[:, read.index(position)] for position in positions}
                yield function(Batch(number, labels, columns))
                start += len(frame)
                bar.update(len(frame))
