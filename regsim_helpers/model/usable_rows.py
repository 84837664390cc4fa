"""Which rows a model can use, and why the others are left out."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from ..errors import InputError, Note
from ..reading import Chunk
from ..text import counted, listing, quoted
from .specification import Specification, Variable

GAPS = "a missing value"
UNDEFINED = "an undefined expression"
NO_WEIGHT = "a weight of zero"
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
    """A chunk's usable rows: their labels and positions in it, each variable's values, and the weights."""

    labels: pd.Index
    positions: np.ndarray | None
    values: dict[str, np.ndarray]
    weights: np.ndarray | None
    losses: Losses


def observe(specification: Specification, chunk: Chunk) -> Observations:
    """The rows of a chunk that the model is fitted to."""
    variables = [*specification.variables.values(), specification.response]
    return usable_rows(specification, chunk, variables, specification.weights, filtered=True)


def usable_rows(
    specification: Specification,
    chunk: Chunk,
    variables: Iterable[Variable],
    weights: str | None = None,
    filtered: bool = False,
) -> Observations:
    variables = list(variables)
    columns = specification.dataset.columns
    inputs = [name for variable in variables for name in variable.inputs] + ([weights] if weights else [])
    losses = Losses()
    positions = None

    def leave_out(reason: str, lost: np.ndarray, values: Mapping[str, np.ndarray]) -> Chunk:
        nonlocal positions
        if not lost.any():
            return Chunk(chunk.labels, dict(values))
        losses.reasons[reason] += int(lost.sum())
        kept = np.flatnonzero(~lost)
        positions = kept if positions is None else positions[kept]
        return Chunk(chunk.labels[kept], {name: column[kept] for name, column in values.items()})

    if missing := gaps(chunk, {name: columns[name].kind == "factor" for name in inputs}):
        per_row = np.sum(list(missing.values()), axis=0)
        losses.missing.update({name: int(lost.sum()) for name, lost in missing.items()})
        losses.alone.update({name: int((lost & (per_row == 1)).sum()) for name, lost in missing.items()})
        chunk = leave_out(GAPS, per_row > 0, chunk.values)
    if weights is not None:
        if (negative := chunk.values[weights] < 0).any():
            raise InputError(f"The weight {quoted(weights)} is negative in row {chunk.labels[negative][0]}.")
        chunk = leave_out(NO_WEIGHT, chunk.values[weights] == 0, chunk.values)
    for reason, stays in specification.filters if filtered else ():
        chunk = leave_out(reason, ~stays(chunk), chunk.values)
    if not len(chunk.labels):
        return Observations(chunk.labels, np.arange(0), {}, None, losses)

    values = {variable.name: variable.read(chunk.values) for variable in variables}
    computed = {
        v.name: v.levels is not None for v in variables if values[v.name] is not chunk.values.get(v.name)
    }
    row_weights = None if weights is None else chunk.values[weights]
    if computed and (undefined := gaps(Chunk(chunk.labels, values), computed)):
        losses.undefined.update({name: int(lost.sum()) for name, lost in undefined.items()})
        lost = np.any(list(undefined.values()), axis=0)
        row_weights = None if row_weights is None else row_weights[~lost]
        chunk = leave_out(UNDEFINED, lost, values)
        values = chunk.values
    return Observations(chunk.labels, positions, values, row_weights, losses)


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
            raise InputError(f"{quoted(name)} is infinite in {where}. Correct that, or leave it blank.")
        found[name] = ~present.reshape(len(values), -1).all(axis=1)
    return found
