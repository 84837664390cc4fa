"""A model's rows as numbers, a piece at a time, however long the table is."""

from collections.abc import Callable, Iterable, Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from ..core.moments import Array, Moments, spans
from ..core.rank import Relation
from ..core.threads import one_thread
from ..reading import Chunk, labels_key
from .absorbed import Absorbed
from .coding import Coding
from .specification import Specification
from .usable_rows import LEVERAGE, Losses, Observations, observe

Result = TypeVar("Result")


@dataclass(frozen=True)
class Rows:
    """Usable rows. `matrix` holds every model column but the intercept, then the response."""

    source: Observations
    span: slice
    matrix: Array

    @property
    def labels(self) -> pd.Index:
        return self.source.labels[self.span]

    @property
    def places(self) -> np.ndarray:
        """Their positions in the table, which tell rows apart where labels repeat."""
        return self.source.places[self.span]

    @property
    def weights(self) -> Array | None:
        return None if self.source.weights is None else self.source.weights[self.span]

    def values(self, name: str) -> np.ndarray:
        """A variable, before any coding or absorbing."""
        return self.source.values[name][self.span]


class Model:
    """A specification with its coding. A table that fits in memory is sorted into usable rows only once."""

    def __init__(self, specification: Specification) -> None:
        self.specification = specification
        self.absorbed: Absorbed | None = None
        self._relations: dict[int, Relation] = {}
        self._held = None
        if not specification.dataset.streamed:
            self._held = list(specification.dataset.map(partial(observe, specification)))
        factors = [name for name, variable in specification.variables.items() if variable.levels is not None]
        present: dict[str, set[int]] = {name: set() for name in factors}
        for found in self.each_chunk(partial(_levels_present, factors)) if factors else ():
            for name, levels in found.items():
                present[name].update(levels)
        self.coding = Coding(specification, {name: sorted(levels) for name, levels in present.items()})
        if specification.design.absorb and self._held and len((held := self._held[0]).labels):
            groupings = {name: held.values[labels_key(name)] for name in specification.design.absorb}
            self.absorbed = Absorbed(self._coded(held, slice(0, len(held.labels))).T, groupings, held.weights)
            self._held = [replace(held, values=held.values | {LEVERAGE: self.absorbed.effects.leverage})]

    def with_relations(self, relations: dict[int, Relation]) -> "Model":
        """With some columns rebuilt from others, from which they differ only by how they were stored."""
        rebuilt = copy(self)
        rebuilt._relations = relations
        return rebuilt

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
        for span in spans(len(observations.labels), len(self.coding.names) + 1):
            if self.absorbed is None:
                matrix = self._coded(observations, span)
            else:
                matrix = self.absorbed.columns[:, span].copy().T
            for column, relation in self._relations.items():
                matrix[:, column] = relation.constant + relation.parts(matrix).sum(axis=1)
            yield Rows(observations, span, matrix)

    def reduce(self) -> tuple[Moments | None, Losses]:
        """The moments of all usable rows, if there are any, and the count of the others."""
        losses = Losses()

        def parts() -> Iterator[Moments]:
            for moments, lost in self.each_chunk(self._reduce_chunk):
                losses.update(lost)
                yield from moments

        with one_thread():
            remaining = parts()
            if (first := next(remaining, None)) is None:
                return None, losses
            whole = Moments.pooled(chain([first], remaining))
        return replace(whole, absorbed=self.absorbed.effects.parameters) if self.absorbed else whole, losses

    def labels(self) -> pd.Index:
        return joined(self.each_chunk(lambda observations: observations.labels))

    def places(self) -> np.ndarray:
        return np.concatenate(list(self.each_chunk(lambda observations: observations.places)))

    def column(self, key: str, dtype: Any = None) -> np.ndarray:
        """One variable, or one of the design's columns, for all usable rows."""
        parts = self.each_chunk(lambda held: np.asarray(held.values.get(key, ()), dtype))
        first, *rest = (part for part in parts if len(part))
        return np.concatenate([first, *rest]) if rest else first

    def _coded(self, observations: Observations, span: slice) -> Array:
        matrix = self.coding.matrix(observations.values, span)
        matrix[:, -1] = observations.values[self.specification.response.name][span]
        return matrix

    def _reduce_chunk(self, observations: Observations) -> tuple[list[Moments], Losses]:
        if not len(observations.labels):
            return [], observations.losses
        moments = Moments.from_pieces(lambda: ((r.matrix, r.weights) for r in self.pieces(observations)))
        return [moments], observations.losses


def joined(labels: Iterable[pd.Index]) -> pd.Index:
    first, *rest = labels
    return first.append(rest) if rest else first


def _observed(specification: Specification, function: Callable[[Observations], Any], chunk: Chunk) -> Any:
    return function(observe(specification, chunk))


def _levels_present(factors: list[str], observations: Observations) -> dict[str, list[int]]:
    values = observations.values
    return {name: np.flatnonzero(np.bincount(values[name])).tolist() for name in factors if name in values}
