"""What every kind of table offers to the reader."""

import io
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, Note
from ...text import quoted
from ..columns.meaning import Convention
from ..options import ReadOptions
from ..storage import Store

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
        self.as_text: set[int] = set()  # The columns whose numbers must keep their spelling.

    @abstractmethod
    def store(self, positions: Collection[int]) -> Store:
        """The rows of at least these columns."""

    def some_rows(self, positions: Collection[int], rows: np.ndarray) -> Store:
        """These columns at the sorted positions `rows`."""
        return Store(self.store(positions).map(lambda batch: batch.at(rows), positions))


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
        """An error that names the file."""
        return InputError(f"{quoted(self.name)} {cause}.")
