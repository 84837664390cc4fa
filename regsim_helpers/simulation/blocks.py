"""Several scenarios' rows in one data set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from ..core.moments import Array, Moments
from ..errors import InputError
from .design import Design
from .scenario import Scenario


class Blocks(Design):
    """A data set made of one block of rows from each scenario, in order.

    Args:
        blocks: Scenarios with the same coefficients, intercept and sigma. Their predictors may differ.
        labels: As for a `Scenario`.
    """

    def __init__(self, blocks: Sequence[Scenario], labels: Mapping[str, Any] | None = None) -> None:
        if not all(isinstance(block, Scenario) and not block.drawn_whole for block in blocks):
            raise InputError("Each block must be a Scenario of independent rows, with a built-in noise.")
        if len({(tuple(b.coefficients), b.intercept, b.sigma) for b in blocks}) != 1:
            raise InputError("Blocks needs scenarios with the same coefficients, intercept and sigma.")
        first = blocks[0]
        super().__init__(first.coefficients, first.sigma, sum(b.n for b in blocks), first.names, labels)
        self.blocks = tuple(blocks)
        self.exact = all(block.exact for block in blocks)

    def population(self) -> Moments:
        parts = [block.population() for block in self.blocks]
        # Spread about a block's true mean has n degrees of freedom, where a covariance assumes n − 1.
        whole = Moments.pooled(replace(m, factor=m.factor * np.sqrt(m.n / (m.n - 1))) for m in parts)
        return replace(whole, factor=whole.factor * np.sqrt((self.n - 1) / self.n))

    def settings(self) -> dict[str, Any]:
        return {"blocks": [block.settings() for block in self.blocks]}

    def draw_moments(self, rng: np.random.Generator, reps: int) -> Moments:
        return Moments.stack([block.draw_moments(rng, reps) for block in self.blocks]).merged()

    def draw_rows(self, rng: np.random.Generator) -> Array:
        return np.concatenate([block.draw_rows(rng) for block in self.blocks])

    def fold(self, index: int, folds: int) -> Self:
        part = super().fold(index, folds)
        # Rows are dealt to the folds in turn, carrying on from one block to the next.
        starts = np.cumsum([0, *(block.n for block in self.blocks[:-1])])
        pairs = zip(self.blocks, starts, strict=True)
        part.blocks = tuple(block.fold((index - start) % folds, folds) for block, start in pairs)
        return part
