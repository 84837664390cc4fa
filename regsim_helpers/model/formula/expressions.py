"""From a syntax tree to a function of a table's columns. Only what `functions` lists can be called."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial, reduce
from inspect import signature
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, one_of
from ...reading import Dataset
from ...text import quoted
from ..ordering import STEP
from .derived import Derived, Extended, gathered, origins
from .functions import BY_NAME, CONSTANTS, CONTRASTS, FUNCTIONS, LEARNING, OPERATORS, ROW_BY_ROW, SUMMARIES
from .syntax import Code

Values = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Input:
    """A column of the data set, with its levels if it is a factor."""

    key: str
    levels: pd.Index | None

    @property
    def inputs(self) -> tuple[str, ...]:
        return (self.key,)

    def __call__(self, values: Values) -> Any:
        column = values[self.key]
        return column if self.levels is None else pd.Categorical.from_codes(column, self.levels)


@dataclass(frozen=True)
class Call:
    """A function of columns, constants and other calls. `name` is its name or its operator's."""

    name: str
    arguments: tuple[Any, ...]
    keywords: Mapping[str, Any] = field(default_factory=dict)

    @property
    def inputs(self) -> tuple[str, ...]:
        parts = [*self.arguments, *self.keywords.values()]
        return tuple(dict.fromkeys(key for part in parts if varies(part) for key in part.inputs))

    def __call__(self, values: Values) -> Any:
        arguments = [part(values) if varies(part) else part for part in self.arguments]
        keywords = {key: part(values) if varies(part) else part for key, part in self.keywords.items()}
        return BY_NAME[self.name](*arguments, **keywords)


def varies(part: Any) -> bool:
    """Whether a compiled part depends on the row. If not, it is its own value."""
    return isinstance(part, Input | Call)


@contextmanager
def working_out(text: str) -> Iterator[None]:
    """Refuse, by name, an expression that gives a function what it cannot take."""
    try:
        with np.errstate(all="ignore"):
            yield
    except InputError as error:
        raise InputError(f"In {quoted(text)}: {error}") from None
    except (ValueError, TypeError, ArithmeticError, IndexError, RecursionError) as error:
        reason = " ".join(str(error).split()).rstrip(".")
        raise InputError(f"{quoted(text)} cannot be worked out: {reason}.") from error


class Compiler:
    """Compiles the parts of one expression. What depends on other rows is worked out now, on all of them.

    Attributes:
        dataset: The data set, which gains a column for each lag or difference.
        unordered: Why the rows have no order that a lag could follow, if they have none.
    """

    def __init__(self, code: Code, dataset: Dataset, unordered: str = "") -> None:
        self.code, self.dataset, self.unordered = code, dataset, unordered

    def compile(self, node: ast.expr) -> Any:
        """An `Input`, a `Call`, or a constant."""
        if (column := self.code.column(node)) is not None:
            return self._input(column)
        match node:
            case ast.Constant(value=int() | float() | str() | None as value):
                return value
            case ast.Name() | ast.Attribute() if (name := ast.unparse(node)) in {*CONSTANTS} - {*CONTRASTS}:
                return CONSTANTS[name]
            case ast.List(items) | ast.Tuple(items) | ast.Call(ast.Name("c"), items, []):
                if not any(map(varies, listed := [self.compile(item) for item in items])):
                    return listed
            case ast.UnaryOp(op, operand) if type(op) in OPERATORS:
                return _operation(op, self.compile(operand))
            case ast.BinOp(left, op, right) if type(op) in OPERATORS:
                return _operation(op, self.compile(left), self.compile(right))
            case ast.BoolOp(op, parts):
                return reduce(partial(_operation, op), map(self.compile, parts))
            case ast.Compare(first, ops, rest) if all(type(op) in OPERATORS for op in ops):
                pairs = zip(ops, pairwise(map(self.compile, [first, *rest])), strict=True)
                return reduce(partial(_operation, ast.And()), (_operation(op, *pair) for op, pair in pairs))
            case ast.IfExp(test, yes, no):
                return self._call(node, "where", [test, yes, no], [])
            case ast.Call(ast.Name(name), arguments, keywords):
                return self._call(node, name, arguments, keywords)
            case ast.Call(ast.Attribute(ast.Name("np" | "numpy"), name), arguments, keywords):
                return self._call(
                    node, f"np.{name}" if f"np.{name}" in FUNCTIONS else name, arguments, keywords
                )
            case ast.Call(ast.Attribute(owner, name), arguments, keywords):
                return self._call(node, name, [owner, *arguments], keywords)
        raise InputError(
            f"{quoted(self.code.spelled(node))} is not allowed. An expression holds only columns, numbers, "
            "strings, operators and the listed functions."
        )

    def _input(self, key: str) -> Input:
        column = self.dataset.columns[key]
        return Input(key, pd.Index(column.levels, dtype=object) if column.kind == "factor" else None)

    def _call(self, node: ast.expr, name: str, arguments: list[ast.expr], keywords: list[ast.keyword]) -> Any:
        if name in ("C", "factor", "offset"):
            raise InputError(f"{name}(…) must stand by itself among the terms.")
        one_of("function", name, FUNCTIONS)
        given = tuple(map(self.compile, arguments))
        named = {str(keyword.arg): self.compile(keyword.value) for keyword in keywords}
        _check_arguments(name, len(given) + (name not in ROW_BY_ROW | SUMMARIES), named)
        if name in ROW_BY_ROW:
            return _folded(Call(name, given, named))
        if not (given and varies(given[0])) or any(map(varies, [*given[1:], *named.values()])):
            raise ValueError(f"{name} takes a column, and then only constants")
        values = {key: gathered(self.dataset, itemgetter(key)) for key in given[0].inputs}
        if name in SUMMARIES:
            return Call(name, given, named)(values)
        if name in LEARNING:
            learnt = Call(name, ({}, *given), named)
            learnt(values)
            return learnt
        result = Call(name, (self._steps(values), *given), named)(values)
        return self._derived(self.code.spelled(node), result, origins(self.dataset, values))

    def _steps(self, values: Values) -> np.ndarray:
        if self.unordered:
            raise InputError(self.unordered)
        if not self.dataset.streamed and next(self.dataset.map(lambda chunk: STEP in chunk.values)):
            return gathered(self.dataset, itemgetter(STEP))
        return np.arange(len(next(iter(values.values()))), dtype=float)

    def _derived(self, key: str, result: Any, names: tuple[str, ...]) -> Input:
        while key in self.dataset.columns and not isinstance(self.dataset.columns[key], Derived):
            key = f"({key})"
        column = Derived("number", origins=names)
        if isinstance(result, pd.Categorical):
            column, result = Derived("factor", tuple(result.categories), origins=names), result.codes
        self.dataset = Extended(self.dataset, {key: column}, {key: result})
        return self._input(key)


def _operation(op: ast.AST, *arguments: Any) -> Any:
    return _folded(Call(type(op).__name__, arguments))


def _folded(call: Call) -> Any:
    """The call, or its value if it uses no column."""
    if any(map(varies, [*call.arguments, *call.keywords.values()])):
        return call
    value = call({})
    return value.item() if isinstance(value, np.ndarray | np.generic) else value


def _check_arguments(name: str, count: int, named: Mapping[str, Any]) -> None:
    try:
        signature(FUNCTIONS[name]).bind(*range(count), **named)
    except TypeError as error:
        raise ValueError(f"{name}: {error}") from None
