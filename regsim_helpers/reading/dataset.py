"""What reading a table gives: typed columns, in chunks that can be visited again."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from ..errors import Note

Result = TypeVar("Result")


@dataclass(frozen=True)
class Column:
    """A number is a float with NaN for a gap, and a factor a position in `levels` with -1."""

    kind: Literal["number", "factor"]
    levels: tuple[str, ...] = ()
    unit: str = ""
    # How the cells were read, so that new rows can be read in the same way.
    decimal: str = field(default="", compare=False)
    day_first: bool | None = field(default=None, compare=False)
    recode: Mapping[str, str | None] = field(default_factory=dict, compare=False)


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows: their labels, one read-only array for each column, and the position of the first."""

    labels: pd.Index
    values: dict[str, np.ndarray]
    start: int = 0


class Dataset(ABC):
    """The columns that were asked for, in that order, and the `notes` that the user must know."""

    columns: dict[str, Column]
    notes: list[Note]
    removed: dict[str, int]  # The rows that were no observations, by reason.
    streamed: bool  # If not, there is one chunk.

    @abstractmethod
    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        """`function` of each chunk, in order. Every call visits the same rows, perhaps on another machine."""


def labels_key(name: str) -> str:
    """Where a dataset has a column that was asked for as labels. No column's name ends in a space."""
    return f"{name} as labels "


def times_key(name: str) -> str:
    return f"{name} as times "
