"""Tables whose columns have types: DataFrames, and Parquet, Stata and SPSS files."""

import re
import warnings
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from itertools import accumulate, chain, repeat
from operator import methodcaller
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import Note
from ...progress import progress_bar
from ...text import listing, quoted
from .. import storage
from ..columns.cells import Numbers, cell_text, typed_cells
from ..dataset import Result
from ..options import ReadOptions
from ..storage import Batch, Store
from .source import File, Source

COPIES_ON_WRITE = int(pd.__version__.partition(".")[0]) >= 3
FEW_CELLS = 10_000  # Up to here, a copy of all columns costs less than a Series of each.
DAMAGED = "cannot be read as Parquet: it is damaged or of another kind"
PART = r"(?i)([^._][^/]*/)*([^._][^/]*\.(parquet|parq|pq)|\d[\d_]*)"  # Not hidden. Hive writes no suffix.
# Whole numbers beside gaps would lose digits as floats.
from_arrow = methodcaller("to_pandas", date_as_object=False, integer_object_nulls=True, use_threads=False)


def _batch(frame: pd.DataFrame, positions: Collection[int], start: int = 0) -> Batch:
    if frame.size < FEW_CELLS and set(frame.dtypes) == {np.dtype(float)}:
        return Batch(frame.index, dict(enumerate(map(Numbers, frame.to_numpy().T))), start)
    columns = [column for _, column in frame.items()]  # Faster than iloc.
    return Batch(frame.index, {at: typed_cells(columns[at]) for at in positions}, start)


class Frame(Source):
    """A pandas DataFrame. While a shallow copy lives, pandas 3 copies a column before the user changes it."""

    def __init__(self, frame: pd.DataFrame, options: ReadOptions, name: str = "DataFrame") -> None:
        super().__init__(name, [str(name).strip() for name in frame.columns.tolist()], options)
        self.frame, self.index = frame.copy(deep=not COPIES_ON_WRITE), frame.index

    def store(self, positions: Collection[int]) -> Store:
        return Store([_batch(self.frame, positions)], owner=self.frame)

    def some_rows(self, positions: Collection[int], rising: np.ndarray) -> Store:
        return Store([_batch(self.frame.take(rising), positions)])


class DaskFrame(Source, Store):
    """A Dask DataFrame, visited partition by partition where they are. The first visit counts their rows."""

    remote = True

    def __init__(self, frame: Any, options: ReadOptions) -> None:
        super().__init__("DataFrame", [str(name).strip() for name in frame.columns], options)
        self.partitions, self.lengths = frame.to_delayed(), []

    def store(self, positions: Collection[int]) -> Store:
        return self

    def map(self, function: Callable[[Batch], Result], positions: Collection[int]) -> Iterator[Result]:
        import dask

        @dask.delayed
        def visit(frame: pd.DataFrame, start: int) -> tuple[int, list[Result]]:
            return len(frame), [function(_batch(frame, positions, start))] if len(frame) else []

        starts = accumulate(self.lengths, initial=0) if self.lengths else repeat(0)
        visited = dask.compute(*map(visit, self.partitions, starts))
        self.lengths = [length for length, _ in visited]
        return (result for _, results in visited for result in results)


class Parquet(Source):
    """A file or a folder of them, in which a subfolder such as `year=2024` gives a column."""

    def __init__(self, file: File, options: ReadOptions) -> None:
        import pyarrow.dataset

        self.file, is_folder = file, file.path.is_dir()
        parts = (p for p in file.path.rglob("*") if re.fullmatch(PART, p.relative_to(file.path).as_posix()))
        paths = [path.as_posix() for path in (parts if is_folder else [file.path]) if path.is_file()]
        if not paths or (file.path / "_delta_log").exists():  # Delta keeps the files of deleted rows.
            raise file.refusal("is a folder with no Parquet file in it, or a Delta table")
        paths.sort(key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path))
        layout = {"partitioning": "hive", "partition_base_dir": file.path.as_posix()} if is_folder else {}
        try:
            first = pyarrow.dataset.dataset(paths, **layout)
            schema, schemas = first.schema, [part.physical_schema for part in first.get_fragments()]
            with suppress(pa.ArrowTypeError):  # A later part may have a wider type.
                schema = pa.unify_schemas([schema, *schemas], promote_options="permissive")
            self.dataset, count = pyarrow.dataset.dataset(paths, schema, **layout), first.count_rows()
        except (pa.ArrowException, OSError):
            raise file.refusal(DAMAGED) from None
        index = (schema.pandas_metadata or {}).get("index_columns", [])
        ranges = [pd.RangeIndex(at["start"], at["stop"], at["step"]) for at in index if isinstance(at, dict)]
        self.labels = ranges[0] if ranges and len(ranges[0]) == count else pd.RangeIndex(count)
        self.index_fields = [name for name in index if name in schema.names]
        self.fields = [name for name in schema.names if name not in self.index_fields]
        super().__init__(file.name, [name.strip() for name in self.fields], options)

    def store(self, positions: Collection[int]) -> Store:
        try:
            return Store(self._read(list(positions)), cell_count=len(self.labels) * len(positions))
        except (pa.ArrowException, OSError):
            raise self.file.refusal(DAMAGED) from None

    def _read(self, positions: list[int]) -> Iterator[Batch]:
        start, fields = 0, [self.fields[position] for position in positions] + self.index_fields
        size = max(1, storage.CHUNK_CELLS // max(1, len(fields)))
        with progress_bar(len(self.labels), f"Reading {self.name}", " rows") as bar:
            # Over a whole file, Arrow's scanner would read far ahead of us.
            for group in chain(*(file.split_by_row_group() for file in self.dataset.get_fragments())):
                for part in group.to_batches(self.dataset.schema, fields, batch_size=size, use_threads=False):
                    frame = from_arrow(part)
                    labels = frame.index if self.index_fields else self.labels[start : start + len(part)]
                    yield Batch(labels, {at: typed_cells(frame.iloc[:, n]) for n, at in enumerate(positions)})
                    start += len(part)
                    bar.update(len(part))
        self.file.check_unchanged()


def open_labelled(file: File, options: ReadOptions) -> Frame:
    """A Stata or SPSS file. A column whose values all have labels is a factor, in the order of its codes."""
    read: Any = pd.read_stata if file.path.suffix.lower() == ".dta" else pd.read_spss
    try:
        with warnings.catch_warnings(action="ignore"):
            codes, labelled = (read(file.path, convert_categoricals=wanted) for wanted in (False, True))
    except ImportError:
        raise file.refusal('is an SPSS file, which needs: pip install "regsim[spss]"') from None
    except Exception as error:  # Neither library has one kind of error for a bad file.
        raise file.refusal(f"cannot be read: {' '.join(str(error).split())[:100].rstrip('.')}") from None
    frame = codes.mask(codes.isin([""]))  # Both programs store a gap in text as no letters.
    value_labels, partly = {}, []
    for name in labelled.select_dtypes("category"):
        meanings = dict(sorted(zip(frame[name].dropna(), labelled[name][frame[name].notna()], strict=True)))
        words = {code: label for code, label in meanings.items() if isinstance(label, str)}
        value_labels[name] = {cell_text(code): label for code, label in words.items()}
        if not (plain := meanings.keys() - words):
            frame[name] = labelled[name].cat.set_categories(list(dict.fromkeys(words.values())))
        # A code such as -9 or 99 is no point of the scale, so its label stands.
        elif apart := [c for c in words if c < 0 <= min(plain) or (c > max(plain) + 2 and str(c)[0] in "89")]:
            frame[name] = frame[name].astype(object).mask(frame[name].isin(apart), labelled[name])
        partly += [quoted(name)] if words and plain and not apart else []
    source = Frame(frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name="row")), options, file.name)
    message = f"Only some values of {listing(partly)} have labels, so the codes were read as numbers."
    source.value_labels, source.row_notes = value_labels, [Note("reading", message)] if partly else []
    return source
