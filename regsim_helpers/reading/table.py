"""A table whose columns can be read by name, whatever holds it."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError, unknown
from .dataset import Column, Dataset
from .frames import DaskFrame, Frame, Parquet
from .options import ReadOptions
from .plain import read_plain
from .reading import Reading, repeated_name
from .source import File, Source
from .spelling import fold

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
        self, names: Sequence[str], others: bool = False, like: Mapping[str, Column] | None = None
    ) -> Dataset:
        """Read columns as numbers and factors, without the rows that are not observations.

        Args:
            names: The columns to read. One that cannot be used is refused.
            others: Also read every other column that can serve as a predictor.
            like: The columns of the table that a model was fitted on. Their kinds and levels hold here too.

        Returns:
            The rows. A large DataFrame is not copied: its arrays are safe from the user's later changes
            for as long as the dataset is kept.
        """
        source, taken = self._source, dict.fromkeys(map(self._position, names))
        named = list(taken)
        optional = [at for at in range(len(self.names)) if at not in taken] if others else []
        numbers_only = not like or all(column.kind == "number" for column in like.values())
        plain = None
        if isinstance(source, Frame) and numbers_only and self._options.missing is None:
            plain = read_plain(source.frame, self.names, named, optional)
        return plain or Reading(source, self._options, named, optional, like).dataset()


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
