"""The rows that a model can use once the gaps in its predictors are filled."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import accumulate

import numpy as np

from ... import limits
from ...errors import InputError
from ...reading import Chunk, labels_key
from ...text import quoted
from ..coding import Coding
from ..ordering import PLACE, STEP, Held, in_memory
from ..specification import Specification, Variable, column_name
from ..usable_rows import UNDEFINED, Losses, gaps, observe, usable_rows

# With half the information missing, an estimate then varies between seeds by a sixth of its standard error.
IMPUTATIONS = 20


@dataclass(frozen=True, eq=False)
class Gappy:
    """Rows that have a response, and whatever the design needs.

    Attributes:
        held: Those rows, with `PLACE`.
        missing: For each predictor's column that has gaps, which rows lack it.
        lots: Each row's rank among all of the table's, by its values, so that order has no say.
    """

    specification: Specification
    held: Held
    losses: Losses
    missing: dict[str, np.ndarray]
    lots: np.ndarray

    @classmethod
    def of(cls, specification: Specification, count: int) -> "Gappy":
        held, design = _held(specification, count), specification.design
        chunk, positions = held.chunk, np.arange(len(held.chunk.labels))
        values = {PLACE: chunk.start + positions} | chunk.values
        undefined: Counter[str] = Counter()
        defined = UNDEFINED, partial(_defined, specification, undefined)
        # A lag's gaps are other rows' values, perhaps the response's, so they are not filled.
        lagged = {name: v for name, v in specification.variables.items() if not v.row_by_row}
        bare = replace(specification, variables=lagged, terms=(), intercept=True)
        usable = observe(replace(bare, filters=(*specification.filters, defined)), chunk)
        usable.losses.undefined.update(undefined)
        kept = positions if usable.positions is None else usable.positions
        inputs = [key for variable in specification.variables.values() for key in variable.inputs]
        # Groups sort first, so that a group's rows are next to each other.
        keys = [*inputs, *specification.response.inputs, *design.required, *[STEP][: STEP in values]]
        keys += [labels_key(name) for name in design.cluster[:1] if labels_key(name) in keys]
        lots = np.lexsort([values[key] for key in keys]).argsort()
        rows = Chunk(usable.labels, {key: column[kept] for key, column in values.items()})
        missing = gaps(rows, {key: held.columns[key].kind == "factor" for key in inputs})
        return cls(specification, replace(held, chunk=rows), usable.losses, missing, lots[kept])

    @cached_property
    def coding(self) -> Coding:
        """With the levels that some row was seen to have."""
        specification, present = self.specification, {}
        for name, variable in specification.variables.items():
            if variable.levels is not None:
                seen = usable_rows(specification, self.held.chunk, [variable]).values.get(name, ())
                present[name] = np.unique(seen).tolist()
        return Coding(specification, present)

    def users(self, key: str) -> list[Variable]:
        return [variable for variable in self.specification.variables.values() if key in variable.inputs]

    def columns(self, key: str) -> np.ndarray:
        """The model columns that depend on a column of the table."""
        names = {variable.name for variable in self.users(key)}
        return np.array(
            [j for term in self.coding.terms if term.variables & names for j in term.columns], int
        )

    def completed(self, filled: dict[str, np.ndarray]) -> Specification:
        """The specification on these rows, with some columns replaced."""
        chunk = replace(self.held.chunk, values=self.held.chunk.values | filled)
        return replace(self.specification, dataset=replace(self.held, chunk=chunk), filters=())


def shown(key: str) -> str:
    return quoted(column_name(key))


def _held(specification: Specification, count: int) -> Held:
    widths = {name: len(v.parts or v.levels or "1") for name, v in specification.variables.items()}
    width = 1 + sum(int(np.prod([widths[name] for name in term])) for term in specification.terms)
    if width > limits.IMPUTED_COLUMNS:
        raise InputError(
            f"Gaps are imputed for at most {limits.IMPUTED_COLUMNS:,} model columns, counting every level, "
            f"and this model has {width:,}. Name fewer predictors."
        )
    most = limits.IMPUTED_CELLS * IMPUTATIONS // (width * max(count, IMPUTATIONS))
    if any(n > most for n in accumulate(specification.dataset.map(lambda chunk: len(chunk.labels)))):
        raise InputError(
            f"Imputing gaps holds each completed table in memory, so this model may have at most {most:,} "
            f"rows, and {specification.source} has more. Take a sample, or name fewer predictors."
        )
    return in_memory(specification.dataset, "gaps")


def _defined(specification: Specification, undefined: Counter[str], chunk: Chunk) -> np.ndarray:
    """False where observed values give a variable none, as 0 does for a log. Those rows are counted."""
    columns, stays = specification.dataset.columns, np.ones(len(chunk.labels), bool)
    for variable in specification.variables.values():
        own = Chunk(chunk.labels, {key: chunk.values[key] for key in variable.inputs})
        usable = usable_rows(specification, own, [variable])
        if usable.losses.undefined:
            undefined.update(usable.losses.undefined)
            lacking = gaps(own, {key: columns[key].kind == "factor" for key in variable.inputs}).values()
            excused = np.any([np.zeros_like(stays), *lacking], axis=0)
            excused[usable.positions] = True
            stays &= excused
    return stays
