"""Where a dataset's rows are kept: in memory, in a temporary file, or where Dask has them."""

import pickle
import tempfile
import weakref
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import IO, Any

import numpy as np

from ..errors import InputError, Note
from .dataset import Chunk, Column, Dataset, Result
from .source import Batch
from .spelling import Levels
from .survey import Piece, Plan

MEMORY_CELLS = 12_000_000


@dataclass
class Rows(Dataset):
    """A dataset whose chunks `visit` knows how to reach. `snapshot` must live as long as they are in use."""

    columns: dict[str, Column]
    notes: list[Note]
    removed: dict[str, int]
    streamed: bool
    visit: Callable[[Callable[[Chunk], Any]], Iterator[Any]]
    snapshot: object = None

    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        return self.visit(function)


def visit_one(chunk: Chunk, function: Callable[[Chunk], Result]) -> Iterator[Result]:
    """The visit to rows that are in memory."""
    yield function(chunk)


@dataclass(frozen=True)
class Finish:
    """The last step for a piece: its columns by name, with the levels of the whole table."""

    positions: Mapping[str, int]
    levels: Mapping[int, Levels]
    starts: list[int]

    def __call__(self, piece: Piece) -> Chunk:
        values = {}
        for name, position in self.positions.items():
            column = piece.values[position]
            if position not in self.levels:
                array = np.full(len(piece.labels), np.nan) if isinstance(column, tuple) else column
            elif isinstance(column, tuple):
                codes = self.levels[position].codes
                array = np.array([codes.get(text, -1) for text in column[1]], np.intp)[column[0]]
            else:  # Only gaps, which looked like numbers.
                array = np.full(len(piece.labels), -1, np.intp)
            values[name] = read_only(array)
        return Chunk(piece.labels, values, self.starts[piece.number])


def read_only(array: np.ndarray) -> np.ndarray:
    """A view that cannot be written to."""
    view = array.view()
    view.flags.writeable = False
    return view


class Spool:
    """Pieces in order: in memory while they are few, then in a nameless temporary file."""

    def __init__(self) -> None:
        self.pieces: list[Piece] = []
        self.offsets: list[int] = []
        self.file: IO[bytes] | None = None
        self.cells = 0

    def append(self, piece: Piece) -> None:
        if not len(piece.labels):
            return
        self.pieces.append(piece)
        self.cells += len(piece.labels) * len(piece.values)
        if self.cells > MEMORY_CELLS and (self.file or len(self.pieces) > 1):
            try:
                self._spill()
            except OSError as error:
                raise InputError(
                    f"A long table needs 8 bytes a cell in the temporary folder: {error.strerror}. "
                    "Make room there, or set TMPDIR to another folder."
                ) from None

    def _spill(self) -> None:
        if self.file is None:
            self.file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self.file.close)
        while self.pieces:
            self.offsets.append(self.file.tell())
            pickle.dump(self.pieces.pop(0), self.file, protocol=5)
        self.file.flush()

    def whole(self, finish: Finish) -> Chunk:
        """The pieces that are in memory, as one chunk."""
        chunks = [finish(piece) for piece in self.pieces]
        self.pieces.clear()
        if len(chunks) == 1:
            return chunks[0]
        labels = chunks[0].labels.append([chunk.labels for chunk in chunks[1:]])
        values = {
            name: np.concatenate([chunk.values.pop(name) for chunk in chunks]) for name in finish.positions
        }
        return Chunk(labels, {name: read_only(array) for name, array in values.items()})

    def visit(self, finish: Finish, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        """The visit to the pieces in the file."""
        assert self.file is not None
        for offset in self.offsets:
            self.file.seek(offset)
            yield function(finish(pickle.load(self.file)))


def visit_remote(
    visit: Callable[..., Iterator[list[Result]]],
    plan: Plan,
    finish: Finish,
    function: Callable[[Chunk], Result],
) -> Iterator[Result]:
    """The visit to rows that are converted anew, where they live."""
    for results in visit(partial(_on_batch, plan, finish, function)):
        yield from results


def _on_batch(plan: Plan, finish: Finish, function: Callable[[Chunk], Result], batch: Batch) -> list[Result]:
    _, piece = plan.visit(batch)
    return [function(finish(piece))] if len(piece.labels) else []
