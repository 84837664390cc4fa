"""What every kind of table offers to the reader."""

import io
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

import pandas as pd

from ..errors import InputError, Note
from ..text import quoted
from .dataset import Result
from .raw import Raw

CHUNK_CELLS = 1_500_000
KEPT_BYTES = 16_000_000


@dataclass(frozen=True)
class Batch:
    """Consecutive rows as the source stores them, by column position. `short` rows had too few cells."""

    number: int
    labels: pd.Index
    columns: dict[int, Raw]
    short: list[int] = field(default_factory=list)


class Source(ABC):
    """A header and the rows under it.

    Attributes:
        separator: Of a text file. It hints at the decimal mark.
        typed: Whether columns have types, so that those far from the wanted ones need not be read.
        remote: Whether the rows live elsewhere, and must be visited there each time.
    """

    name: str
    names: list[str]
    notes: Sequence[Note] = ()
    separator: str | None = None
    typed = False
    remote = False

    @abstractmethod
    def map(self, function: Callable[[Batch], Result], positions: Sequence[int]) -> Iterator[Result]:
        """`function` of each batch of these columns, in order."""


class File:
    """A file as it was when opened. A small one is kept in memory; a large one must not change."""

    def __init__(self, path: Path) -> None:
        self.path, self.name = path, path.name or str(path)
        self._content: bytes | None = None
        try:
            self._stamp = self._stamp_now()
            self.size = self._stamp[0]
            if self.size <= KEPT_BYTES:
                self._content = path.read_bytes()
                self.size = len(self._content)
        except FileNotFoundError:
            raise InputError(f"There is no file {quoted(path)}.") from None
        except (OSError, ValueError) as error:
            cause = "is a folder, not a file" if isinstance(error, IsADirectoryError) else None
            raise self.refusal(cause or f"cannot be opened: {getattr(error, 'strerror', error)}") from None

    def _stamp_now(self) -> tuple[int, int]:
        status = self.path.stat()
        return status.st_size, status.st_mtime_ns

    def open(self) -> BinaryIO:
        """The bytes, from the start."""
        self.check_unchanged()
        try:
            return self.path.open("rb") if self._content is None else io.BytesIO(self._content)
        except OSError as error:
            raise self.refusal(f"cannot be opened: {error.strerror}") from None

    def check_unchanged(self) -> None:
        """Refuse to mix rows of two versions of the file."""
        if self._content is None and not (self.path.exists() and self._stamp_now() == self._stamp):
            raise self.refusal("changed while it was being read. Run the analysis again")

    def refusal(self, cause: str) -> InputError:
        """An error that names the file."""
        return InputError(f"{quoted(self.name)} {cause}.")
