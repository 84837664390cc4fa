"""What is to be imputed, and the features that predict it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ..moments import Array
from .context import Neighbours

# Each round leaves about the share of the last one's error that is missing, so rare gaps need few rounds.
# Weighed candidates settle more slowly.
FEW_ROUNDS, ROUNDS, WEIGHED_ROUNDS, RARE = 5, 10, 16, 0.05


@dataclass(frozen=True, eq=False)
class Incomplete:
    """A column of the table that has gaps.

    Attributes:
        rows: Where they are.
        columns: The positions of the model columns that depend on it.
        inputs: The table's columns that those are made of. `coded` makes them, from any rows.
        support: Its distinct observed values, in order.
        method: "normal" draws its one model column, and `inverse` takes that to a value. "level" chooses
            among the support by a logit, and "donor" the nearest of it to a prediction plus a residual.
        weighed: Whether candidates are weighed by the model's likelihood.
        scale: The support as the model sees it, such as its logs, where a donor's residual is added.
        leaders: If it is constant within groups, the position in `rows` whose value each row shares.
    """

    name: str
    rows: np.ndarray
    columns: np.ndarray
    inputs: list[str]
    coded: Callable[[Mapping[str, np.ndarray]], Array]
    support: np.ndarray
    method: Literal["normal", "level", "donor"]
    weighed: bool
    inverse: Callable[[Array], Array] | None = None
    scale: Array | None = None
    leaders: np.ndarray | None = None


@dataclass(frozen=True, eq=False)
class Problem:
    """Rows with gaps, each of which holds some observed value for a start.

    Attributes:
        values: The table's columns.
        matrix: The model's columns, then the response.
        extra: More columns that help to predict, such as the dummies of a few groups.
        group_level: The same for a column that is constant within groups.
        weights: The user's, with a mean of 1. If they are `precise`, they scale the response's noise.
        lots: Each row's own number, by which it keeps its luck when others are left out.
        units: The same for what the bootstrap draws: the row, or its cluster.
        uniform: A hash from whole numbers to numbers between 0 and 1.
    """

    values: Mapping[str, np.ndarray]
    matrix: Array
    incomplete: list[Incomplete]
    neighbours: list[Neighbours]
    extra: Array
    group_level: Array
    weights: Array
    precise: bool
    lots: np.ndarray
    units: np.ndarray
    uniform: Callable[[np.ndarray], Array]

    @cached_property
    def scales(self) -> tuple[Array, Array]:
        return _scales(self.matrix)

    @cached_property
    def features(self) -> Array:
        """A constant, `matrix`, its neighbours' means, `extra` and `group_level`."""
        own = (self.matrix - self.scales[0]) / self.scales[1]
        others = np.hstack([self.extra, self.group_level])
        centre, spread = _scales(others)
        context = [neighbours.means(own) for neighbours in self.neighbours]
        return np.hstack([np.ones((len(own), 1)), own, *context, (others - centre) / spread])

    @property
    def response(self) -> int:
        """Its position among the features."""
        return self.matrix.shape[1]

    @property
    def rounds(self) -> int:
        if any(column.weighed for column in self.incomplete):
            return WEIGHED_ROUNDS
        if self.neighbours:
            return ROUNDS
        if len(self.incomplete) < 2:
            return 1
        rare = all(len(column.rows) < RARE * len(self.matrix) for column in self.incomplete)
        return FEW_ROUNDS if rare else ROUNDS

    def context(self, columns: np.ndarray) -> np.ndarray:
        """`(neighbours, columns)`: where the features hold the neighbours' means of these model columns."""
        return 1 + columns + self.response * np.arange(1, len(self.neighbours) + 1)[:, None]

    def predictors(self, column: Incomplete, first: bool) -> np.ndarray:
        """The features that predict a column. The first round uses none that still holds its start."""
        used = np.ones(self.features.shape[1], dtype=bool)
        grouped = len(used) - self.group_level.shape[1]
        used[1 + column.columns] = False
        used[self.response] = first or not column.weighed
        if column.leaders is None:
            used[grouped:] = False
        else:
            used[grouped - self.extra.shape[1] : grouped] = used[self.context(column.columns)] = False
        for later in self.incomplete[self.incomplete.index(column) :] if first else ():
            used[1 + later.columns] = used[self.context(later.columns)] = False
        return np.flatnonzero(used)


def _scales(columns: Array) -> tuple[Array, Array]:
    spread = columns.std(axis=0)
    return columns.mean(axis=0), np.where(spread > 0, spread, 1)
