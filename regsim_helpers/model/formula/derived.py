"""Columns that are worked out once from a whole table, such as a lag, and then travel with its rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...reading import Chunk, Column, Dataset
from ...reading.dataset import Result


@dataclass(frozen=True)
class Derived(Column):
    """A column with the names of the table's columns that it comes from."""

    origins: tuple[str, ...] = ()


class Extended(Dataset):
    """A data set with more columns: whole arrays in the order of its rows, or other names for its own."""

    def __init__(
        self, dataset: Dataset, columns: Mapping[str, Column], values: Mapping[str, np.ndarray | str]
    ) -> None:
        self._dataset, self._values = dataset, values
        self.columns = dataset.columns | dict(columns)
        self.notes, self.removed, self.streamed = dataset.notes, dataset.removed, dataset.streamed

    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        return self._dataset.map(partial(_extended, self._values, function))


def origins(dataset: Dataset, keys: Iterable[str]) -> tuple[str, ...]:
    """The table's columns behind some columns of a data set."""
    found = (c.origins if isinstance(c := dataset.columns[key], Derived) else (key,) for key in keys)
    return tuple(dict.fromkeys(name for names in found for name in names))


def gathered(dataset: Dataset, function: Callable[[Mapping[str, np.ndarray]], Any]) -> np.ndarray:
    """A function of the columns, for all rows."""
    return np.concatenate(list(dataset.map(lambda chunk: function(chunk.values))))


def _extended(
    added: Mapping[str, np.ndarray | str], function: Callable[[Chunk], Result], chunk: Chunk
) -> Result:
    rows = slice(chunk.start, chunk.start + len(chunk.labels))
    values = {key: chunk.values[new] if isinstance(new, str) else new[rows] for key, new in added.items()}
    return function(replace(chunk, values=chunk.values | values))
