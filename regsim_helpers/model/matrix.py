"""A model's rows as numbers, a piece at a time, however long the table is."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..core.moments import Array, Moments, piece_rows
from ..core.rank import Relation
from ..reading import Chunk
from .coding import Coding
from .specification import Specification
from .usable_rows import Losses, Observations, observe

Result = TypeVar("Result")


@dataclass(frozen=True)
class Rows:
    """Consecutive usable rows. `matrix` holds every model column but the intercept, then the response."""

    source: Observations
    span: slice
    matrix: Array

    @property
    def labels(self) -> pd.Index:
        return self.source.labels[self.span]

    @property
    def weights(self) -> Array | None:
        return None if self.source.weights is None else self.source.weights[self.span]

    def moments(self) -> Moments:
        return Moments.from_rows(self.matrix, self.weights)


class Model:
    """A specification with its coding. A table that fits in memory is sorted into usable rows only once."""

    def __init__(self, specification: Specification) -> None:
        self.specification = specification
        # Columns that are rebuilt from others, because they differ from that only by how they were stored.
        self.relations: dict[int, Relation] = {}
        self._held = None
        if not specification.dataset.streamed:
            self._held = list(specification.dataset.map(partial(observe, specification)))
        factors = [name for name, variable in specification.variables.items() if variable.levels is not None]
        present: dict[str, set[int]] = {name: set() for name in factors}
        for found in self.each_chunk(partial(_levels_present, factors)) if factors else ():
            for name, levels in found.items():
                present[name].update(levels)
        self.coding = Coding(specification, {name: sorted(levels) for name, levels in present.items()})

    def each_chunk(self, function: Callable[[Observations], Result]) -> Iterator[Result]:
        if self._held is not None:
            return map(function, self._held)
        return self.specification.dataset.map(partial(_observed, self.specification, function))

    def each(self, function: Callable[[Rows], Result]) -> Iterator[Result]:
        """`function` of each piece of rows, in order: one pass over the table."""
        if self._held is not None:
            return (function(rows) for held in self._held for rows in self.pieces(held))
        return chain.from_iterable(self.each_chunk(lambda held: list(map(function, self.pieces(held)))))

    def pieces(self, observations: Observations) -> Iterator[Rows]:
        n, step = len(observations.labels), piece_rows(len(self.coding.names) + 1)
        for start in range(0, n, step):
            span = slice(start, min(start + step, n))
            matrix = self.coding.matrix(observations.values, span)
            matrix[:, -1] = observations.values[self.specification.response.name][span]
            for column, relation in self.relations.items():
                matrix[:, column] = relation.constant + relation.parts(matrix).sum(axis=1)
            yield Rows(observations, span, matrix)

    def reduce(self) -> tuple[Moments | None, Losses]:
        """The moments of all usable rows, if there are any, and the count of the others."""
        losses = Losses()

        def parts() -> Iterator[Moments]:
            for moments, lost in self.each_chunk(self._reduce_chunk):
                losses.update(lost)
                yield from moments

        remaining = parts()
        first = next(remaining, None)
        return None if first is None else Moments.pooled(chain([first], remaining)), losses

    def labels(self) -> pd.Index:
        return joined(self.each_chunk(lambda observations: observations.labels))

    def _reduce_chunk(self, observations: Observations) -> tuple[list[Moments], Losses]:
        if not len(observations.labels):
            return [], observations.losses
        return [Moments.pooled(rows.moments() for rows in self.pieces(observations))], observations.losses


def joined(labels: Iterable[pd.Index]) -> pd.Index:
    first, *rest = labels
    return first.append(rest) if rest else first


def _observed(specification: Specification, function: Callable[[Observations], Any], chunk: Chunk) -> Any:
    return function(observe(specification, chunk))


def _levels_present(factors: list[str], observations: Observations) -> dict[str, list[int]]:
    values = observations.values
    return {name: np.flatnonzero(np.bincount(values[name])).tolist() for name in factors if name in values}
