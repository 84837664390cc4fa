"""What the user asked to fit."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import InputError, find
from ..reading import Chunk, Column, Dataset, Table, labels_key, times_key
from ..text import quoted
from .design import Design
from .formula.derived import origins

PLAIN_NAME = re.compile(r"[^\W\d][\w.]*")


@dataclass(frozen=True)
class Variable:
    """A column of the table, or an expression in a formula.

    Attributes:
        read: From the table's columns to numbers, or to positions in `levels`.
        inputs: The columns that it reads.
        levels: None unless it is a factor.
        reference: The level that the others are compared with, if not the first.
        parts: The names of its columns, if it gives several, as a spline does.
        row_by_row: False if a row's value depends on the other rows, so that new rows cannot be given one.
        inverse: For a transform of one column, the way back to that column's units.
        log_base: Its base, if the transform is a logarithm.
    """

    name: str
    read: Callable[[Mapping[str, np.ndarray]], np.ndarray]
    inputs: tuple[str, ...]
    levels: tuple[str, ...] | None = None
    reference: str | None = None
    parts: tuple[str, ...] = ()
    row_by_row: bool = True
    inverse: Callable[[np.ndarray], np.ndarray] | None = None
    log_base: float | None = None

    @classmethod
    def of_column(cls, name: str, column: Column) -> "Variable":
        return cls(name, itemgetter(name), (name,), column.levels if column.kind == "factor" else None)

    def compared_with(self, level: object) -> "Variable":
        if self.levels is None:
            raise InputError(f"{quoted(self.name)} holds numbers, so it has no reference level.")
        found = find(f"level of {quoted(self.name)} called", level_name(level), self.levels)
        return replace(self, reference=found)


@dataclass(frozen=True)
class Specification:
    """A model, and the rows that it may use.

    Attributes:
        source: The table's name.
        terms: Each is a product of `variables`, by name.
        filters: Each gives a reason to leave rows out, and marks the rows of a chunk that stay.
        formula: The formula as it was written, if there was one.
        path: The file that the table was read from, which no output may replace.
        offset: What `response` has had taken from it.
        table: The table itself, for a look at its other columns.
    """

    source: str
    dataset: Dataset
    response: Variable
    variables: Mapping[str, Variable]
    terms: tuple[tuple[str, ...], ...]
    intercept: bool = True
    design: Design = field(default_factory=Design)
    filters: tuple[tuple[str, Callable[[Chunk], np.ndarray]], ...] = ()
    formula: str | None = None
    path: Path | None = None
    table: Table | None = None
    offset: Variable | None = None

    def __post_init__(self) -> None:
        if self.response.levels is not None or self.response.parts:
            raise InputError(f"The response {quoted(self.response.name)} must be one column of numbers.")
        if self.response.name in self.variables:
            raise InputError(
                f"{quoted(self.response.name)} is the response, so it cannot be a predictor too."
            )
        if self.weights is not None and self.dataset.columns[self.weights].kind != "number":
            raise InputError(f"The weights {quoted(self.weights)} must be numbers.")
        if not (self.terms or self.intercept):
            raise InputError("The model has neither an intercept nor a predictor.")

    @property
    def weights(self) -> str | None:
        return self.design.weights

    @property
    def given(self) -> list[Variable]:
        """What a prediction needs."""
        return [*self.variables.values(), *filter(None, [self.offset])]

    @property
    def unused(self) -> list[str]:
        """The table's columns that play no part in the model or its design."""
        design = self.design
        read = {name for v in [self.response, *self.given] for name in origins(self.dataset, v.inputs)}
        read |= {*design.columns, *design.cluster, design.time or ""}
        return [name for name in self.table.names if name not in read] if self.table else []

    def level(self, factor: str, position: int) -> str:
        return (self.variables[factor].levels or ())[position]

    def with_references(self, references: Mapping[str, Any]) -> "Specification":
        variables = dict(self.variables)
        for name, level in references.items():
            variable = variables[find("predictor", name, list(variables))]
            variables[variable.name] = variable.compared_with(level)
        return replace(self, variables=variables)

    def __str__(self) -> str:
        """A formula that gives this model again."""
        columns = set(self.table.names if self.table else ())

        def written(name: str) -> str:
            return f"`{name}`" if name in columns and not PLAIN_NAME.fullmatch(name) else name

        def part(name: str) -> str:
            as_factor = name in columns and not isinstance(self.variables[name].read, itemgetter)
            return f"C({written(name)})" if as_factor else written(name)

        right = " + ".join(":".join(map(part, term)) for term in self.terms) or "1"
        absorbed = f" | {' + '.join(map(written, self.design.absorb))}" if self.design.absorb else ""
        return f"{written(self.response.name)} ~ {right}{'' if self.intercept else ' - 1'}{absorbed}"


def from_columns(
    table: Table, response: str, predictors: Sequence[str] | None, design: Design
) -> Specification:
    """Columns by name, which are never parsed. With no predictors, every other usable column."""
    response = table.resolve(response)
    named = list(dict.fromkeys(table.resolve(name) for name in predictors or []))
    special = [response, *design.columns]
    dataset = design.read(table, [response, *named], others=predictors is None)
    if predictors is None:
        named = [name for name in dataset.columns if name in table.names and name not in special]
        if not named:
            reasons = " ".join(note.message for note in dataset.notes if note.topic == "columns")
            raise InputError(f"No column of {table.name} can serve as a predictor. {reasons}".strip())
    variables = {name: Variable.of_column(name, dataset.columns[name]) for name in named}
    outcome = Variable.of_column(response, dataset.columns[response])
    return Specification(table.name, dataset, outcome, variables, tuple((v,) for v in named), True, design)


def column_name(key: str) -> str:
    """The table's name for a column that a data set may hold as labels or as times."""
    return key.removesuffix(labels_key("")).removesuffix(times_key(""))


def level_name(value: object) -> str:
    """`4.0` is the level "4"."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)
