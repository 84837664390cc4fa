"""Which rows a model can use, and why the others are left out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from ..core.groups import singletons
from ..errors import InputError, Note
from ..reading import Chunk, labels_key
from ..text import counted, listing, quoted
from .ordering import PLACE, STEP
from .specification import Specification, Variable, column_name

GAPS = "a missing value"
UNDEFINED = "an undefined expression"
NO_WEIGHT = "a weight of zero"
SINGLETON = "being alone in an absorbed group"
# Keys beside the variables' values. No column's name ends in a space.
WEIGHT, LEVERAGE = "(weight) ", "(absorbed leverage) "
# Losing this share of the rows can change whom the results describe.
MANY = 0.1


@dataclass
class Losses:
    """Rows left out, by reason; and by column, those that it lacks and those that it alone lacks."""

    reasons: Counter[str] = field(default_factory=Counter)
    missing: Counter[str] = field(default_factory=Counter)
    alone: Counter[str] = field(default_factory=Counter)
    undefined: Counter[str] = field(default_factory=Counter)

    def update(self, other: "Losses") -> None:
        for name, counts in vars(other).items():
            if counts:
                getattr(self, name).update(counts)

    def notes(self, n: int) -> list[Note]:
        total = n + self.reasons.total()
        notes = []
        for reason, count in self.reasons.items():
            message = f"Left out for {reason}: {count:,} of {counted(total, 'row')}"
            if columns := {GAPS: self.missing, UNDEFINED: self.undefined}.get(reason):
                message += f", in {listing(f'{quoted(name)} ({k:,})' for name, k in columns.most_common())}"
            message += "."
            if reason == GAPS and len(self.missing) > 1:
                for name, alone in self.alone.most_common(3):
                    if alone >= MANY * total / 2:
                        message += f" {quoted(name)} alone costs {counted(alone, 'row')}."
            notes.append(Note("rows", message, serious=bool(columns) and count >= MANY * total))
        return notes


@dataclass(frozen=True)
class Observations:
    """A chunk's usable rows.

    Attributes:
        positions: In the chunk, whose first row is at `start` in the table. None if every row is usable.
        values: Each variable's, and those of the design's columns.
    """

    labels: pd.Index
    positions: np.ndarray | None
    values: dict[str, np.ndarray]
    losses: Losses
    start: int = 0

    @property
    def weights(self) -> np.ndarray | None:
        return self.values.get(WEIGHT)

    @cached_property
    def places(self) -> np.ndarray:
        """Each row's position in the table."""
        if PLACE in self.values:
            return self.values[PLACE]
        return self.start + (np.arange(len(self.labels)) if self.positions is None else self.positions)

    def taken(self, rows: np.ndarray) -> "Observations":
        values = {name: column[rows] for name, column in self.values.items()} | {PLACE: self.places[rows]}
        return Observations(self.labels[rows], None, values, Losses())


def input_key(key: str) -> str:
    """Where observations keep a column that the model has only inside an expression."""
    return f"{key} as input "


def observe(specification: Specification, chunk: Chunk) -> Observations:
    """The rows of a chunk that the model is fitted to."""
    design, variables = specification.design, [*specification.given, specification.response]
    sieve = _Sieve(chunk)
    for reason, stays in specification.filters:
        sieve.leave_out(reason, ~stays(Chunk(sieve.labels, sieve.values | {PLACE: sieve.result().places})))
    sieve.without_gaps(specification, variables, design.required)
    if design.weights is not None:
        if (negative := sieve.values[design.weights] < 0).any():
            row = sieve.labels[negative][0]
            raise InputError(f"The weight {quoted(design.weights)} is negative in row {row}.")
        sieve.leave_out(NO_WEIGHT, sieve.values[design.weights] == 0)
        sieve.values[WEIGHT] = sieve.values[design.weights]
    sieve.evaluate(variables, keep=[*design.required, WEIGHT, STEP, PLACE])
    if design.absorb and len(sieve.labels):
        sieve.leave_out(SINGLETON, singletons([sieve.values[labels_key(name)] for name in design.absorb]))
    return sieve.result()


def usable_rows(specification: Specification, chunk: Chunk, variables: Iterable[Variable]) -> Observations:
    """The rows of a chunk that give each of these variables a value."""
    sieve, variables = _Sieve(chunk), list(variables)
    sieve.without_gaps(specification, variables, [])
    sieve.evaluate(variables, keep=[])
    return sieve.result()


class _Sieve:
    """A chunk, as one reason after another takes rows out of it."""

    def __init__(self, chunk: Chunk) -> None:
        self.labels, self.values, self.start = chunk.labels, dict(chunk.values), chunk.start
        self.positions: np.ndarray | None = None
        self.losses = Losses()

    def leave_out(self, reason: str, lost: np.ndarray) -> None:
        if lost.any():
            self.losses.reasons[reason] += int(lost.sum())
            kept = np.flatnonzero(~lost)
            self.positions = kept if self.positions is None else self.positions[kept]
            self.labels, self.values = self.labels[kept], {name: v[kept] for name, v in self.values.items()}

    def without_gaps(
        self, specification: Specification, variables: list[Variable], others: list[str]
    ) -> None:
        columns, inputs = specification.dataset.columns, [key for v in variables for key in v.inputs]
        is_factor = {key: columns[key].kind == "factor" for key in [*inputs, *others]}
        found = gaps(Chunk(self.labels, self.values), is_factor)
        if missing := {column_name(key): lost for key, lost in found.items()}:
            per_row = np.sum(list(missing.values()), axis=0)
            self.losses.missing.update({name: int(lost.sum()) for name, lost in missing.items()})
            self.losses.alone.update({n: int((lost & (per_row == 1)).sum()) for n, lost in missing.items()})
            self.leave_out(GAPS, np.any(list(found.values()), axis=0))

    def evaluate(self, variables: list[Variable], keep: list[str]) -> None:
        """Put the variables in place of the columns, but for those to `keep`."""
        if not len(self.labels):
            self.values = {}
            return
        columns, values = self.values, {variable.name: variable.read(self.values) for variable in variables}
        computed = {
            v.name: v.levels is not None for v in variables if values[v.name] is not columns.get(v.name)
        }
        self.values = {key: columns[key] for key in keep if key in columns} | values
        transformed = [key for v in variables for key in v.inputs if values.get(key) is not columns[key]]
        self.values |= {input_key(key): columns[key] for key in transformed}
        if undefined := gaps(Chunk(self.labels, values), computed):
            self.losses.undefined.update({name: int(lost.sum()) for name, lost in undefined.items()})
            self.leave_out(UNDEFINED, np.any(list(undefined.values()), axis=0))

    def result(self) -> Observations:
        return Observations(self.labels, self.positions, self.values, self.losses, self.start)


def gaps(chunk: Chunk, is_factor: Mapping[str, bool]) -> dict[str, np.ndarray]:
    """The rows that lack a value, for each of these columns that has any. An infinite value is refused."""
    found: dict[str, Any] = {}
    for name, factor in is_factor.items():
        values = chunk.values[name]
        present = values >= 0 if factor else np.isfinite(values)
        if np.count_nonzero(present) == present.size:
            continue
        infinite = np.isinf(values).reshape(len(values), -1).any(axis=1)
        if infinite.any():
            where = f"{'rows' if infinite.sum() > 1 else 'row'} {listing(chunk.labels[infinite], most=5)}"
            raise InputError(
                f"{quoted(column_name(name))} is infinite in {where}. Correct that, or leave it blank."
            )
        found[name] = ~present.reshape(len(values), -1).all(axis=1)
    return found
