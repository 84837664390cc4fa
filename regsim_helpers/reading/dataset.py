"""What reading a table gives: typed columns, in chunks that can be visited again."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np
import pandas as pd

from ..errors import Note

Result = TypeVar("Result")


@dataclass(frozen=True)
class Column:
    """What a column means for a regression.

    A number is stored as float64 with NaN for a gap, and a factor as positions in `levels` with -1.
    """

    kind: Literal["number", "factor"]
    levels: tuple[str, ...] = ()
    unit: str = ""


@dataclass(frozen=True)
class Chunk:
    """Consecutive rows: their labels, one read-only array for each column, and the position of the first."""

    labels: pd.Index
    values: dict[str, np.ndarray]
    start: int = 0


class Dataset(ABC):
    """The columns that were asked for, without the rows that are not observations.

    Attributes:
        columns: By name, in the order asked for.
        notes: What the user must know about the reading.
        removed: How many rows were not observations, by reason. No chunk holds them.
        streamed: False if there is exactly one chunk, held in memory.
    """

    columns: dict[str, Column]
    notes: list[Note]
    removed: dict[str, int]
    streamed: bool

    @abstractmethod
    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        """`function` of each chunk, in order. Every call visits the same rows, perhaps on another machine."""


def labels_key(name: str) -> str:
    """Where a dataset has a column that was asked for as labels. No column's name ends in a space."""
    return f"{name} as labels "


def times_key(name: str) -> str:
    """Where a dataset has a column that was asked for as times."""
    return f"{name} as times "
