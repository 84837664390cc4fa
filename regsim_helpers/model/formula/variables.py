"""The variable that an expression gives, such as `np.log(price)` or `C(sex, ref="Male")`."""

import ast
import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ... import limits
from ...errors import InputError
from ...reading import Chunk, Dataset, too_many_levels
from ...text import quoted
from ..specification import Variable, level_name
from .derived import Derived
from .expressions import Call, Compiler, Input, Values, varies, working_out
from .syntax import Code

LOG_BASES = {"log": math.e, "log1p": math.e, "log2": 2.0, "log10": 10.0}
UNDO: dict[str, Callable[..., np.ndarray]] = {
    "log": lambda values, base=math.e: np.exp(values * np.log(base)),
    "log1p": np.expm1,
    "log2": np.exp2,
    "log10": partial(np.power, 10.0),
    "sqrt": lambda values: np.maximum(values, 0) ** 2,
    "I": np.asarray,
    "Add": np.subtract,
    "Sub": np.add,
    "Mult": np.divide,
    "Div": np.multiply,
}


@dataclass(frozen=True)
class Expression:
    """Gives any rows their numbers, or their positions in `levels`."""

    text: str
    compiled: Input | Call
    levels: tuple[str, ...] | None = None

    def evaluate(self, values: Values) -> Any:
        with working_out(self.text):
            return self.compiled(values)

    def __call__(self, values: Values) -> np.ndarray:
        result = self.evaluate(values)
        if self.levels is None:
            return result
        found = pd.Categorical(result).remove_unused_categories()
        names = [level_name(level) for level in found.categories]
        positions = pd.Index(self.levels).get_indexer(pd.Index(names))
        if (positions < 0).any():
            unseen = names[positions.argmin()]
            raise InputError(f"{quoted(self.text)} has no level {quoted(unseen)} in the fitted model.")
        return np.append(positions, -1)[found.codes]


def called(code: Code, *names: str) -> ast.Call | None:
    """The whole expression, if it is a call of one of these."""
    tree = code.tree
    return tree if isinstance(tree, ast.Call) and tree.args and ast.unparse(tree.func) in names else None


def labelled_column(code: Code) -> str | None:
    """`x`, if the expression is `C(x)`."""
    call = called(code, "C", "factor")
    return code.column(call.args[0]) if call else None


def bind(code: Code, dataset: Dataset, unordered: str = "") -> tuple[Variable, Dataset]:
    """The variable that an expression gives, and the data set with any columns that it needs."""
    if (name := code.column(code.tree)) is not None:
        return Variable.of_column(name, dataset.columns[name]), dataset
    factor, offset = called(code, "C", "factor"), called(code, "offset")
    compiler = Compiler(code, dataset, unordered)
    with working_out(code.text):
        if offset and (offset.args[1:] or offset.keywords):
            raise ValueError("offset takes one argument")
        node = call.args[0] if (call := factor or offset) else code.tree
        if not varies(compiled := compiler.compile(node)):
            raise ValueError("it is the same in every row")
        if factor and isinstance(node, ast.Compare | ast.BoolOp):
            compiled = Call("truths", (compiled,))
        reference, order, last = _coding(compiler, factor) if factor else (None, None, False)
    dataset, expression = compiler.dataset, Expression(code.text, compiled)
    variable = Variable(code.text, expression, compiled.inputs)
    variable = replace(
        variable, row_by_row=not any(isinstance(dataset.columns[key], Derived) for key in variable.inputs)
    )
    first = next(rows for rows in dataset.map(partial(_first_row, variable.inputs)) if rows)
    sample = expression.evaluate(first)
    if factor or isinstance(sample, pd.Categorical):
        name = labelled_column(code) or code.text
        levels = tuple(map(level_name, order or _levels(name, expression, dataset)))
        variable = replace(variable, name=name, read=replace(expression, levels=levels), levels=levels)
        reference = levels[-1] if last and reference is None else reference
        return variable if reference is None else variable.compared_with(reference), dataset
    if np.shape(sample)[:1] != (1,):
        raise InputError(f"{quoted(code.text)} does not give one number for each row.")
    parts = tuple(f"{code.text}[{i + 1}]" for i in range(sample.shape[1])) if sample.ndim > 1 else ()
    return replace(variable, parts=parts, **_way_back(compiled)), dataset


def less(response: Variable, offsets: list[Variable]) -> tuple[Variable, Variable]:
    """The response less its offsets, and their sum."""
    for variable in [response, *offsets]:
        if variable.levels is not None or variable.parts:
            raise InputError(f"{quoted(variable.name)} must be one column of numbers.")
    total = Variable(
        " + ".join(offset.name for offset in offsets),
        partial(_sum, offsets, []),
        tuple(dict.fromkeys(key for offset in offsets for key in offset.inputs)),
        row_by_row=all(offset.row_by_row for offset in offsets),
    )
    name = " - ".join(variable.name for variable in [response, *offsets])
    inputs = tuple(dict.fromkeys([*response.inputs, *total.inputs]))
    return replace(response, name=name, read=partial(_sum, [response], offsets), inputs=inputs), total


def _sum(added: list[Variable], taken: list[Variable], values: Values) -> Any:
    return sum(v.read(values) for v in added) - sum(v.read(values) for v in taken)


def _first_row(inputs: tuple[str, ...], chunk: Chunk) -> dict[str, np.ndarray]:
    return {key: chunk.values[key][:1] for key in inputs if len(chunk.labels)}


def _coding(compiler: Compiler, call: ast.Call) -> tuple[Any, list[Any] | None, bool]:
    """What `C` was given: the reference level, the levels, and whether the last is the default reference."""
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    given |= dict(zip(["contrasts", None], call.args[1:], strict=False))
    kind = "Treatment"
    if contrasts := given.pop("contrasts", None):
        kind = ast.unparse(contrasts.func if isinstance(contrasts, ast.Call) else contrasts)
        if isinstance(contrasts, ast.Call) and (contrasts.args or contrasts.keywords):
            given["ref"] = contrasts.args[0] if contrasts.args else contrasts.keywords[0].value
    if kind not in ("Treatment", "contr.treatment", "contr.SAS") or given.keys() - {"ref", "levels"}:
        raise InputError('Factors are coded against a reference level only, as in C(sex, ref="Male").')
    reference, levels = (compiler.compile(given[key]) if key in given else None for key in ("ref", "levels"))
    if varies(reference) or not isinstance(levels, list | None) or len({*(levels or [])}) < len(levels or []):
        raise ValueError("ref must be one level, and levels a list of different ones")
    return reference, levels, kind == "contr.SAS"


def _levels(name: str, expression: Expression, dataset: Dataset) -> list[Any]:
    found: set[Any] = set()
    for levels in dataset.map(partial(_levels_in, expression)):
        found.update(levels)
        if len(found) > limits.FACTOR_LEVELS:
            raise too_many_levels(name)
    if not found:
        raise InputError(f"No row has all the values that {quoted(expression.text)} needs.")
    own = expression.compiled
    return list(own.levels) if isinstance(own, Input) and own.levels is not None else sorted(found)


def _levels_in(expression: Expression, chunk: Chunk) -> list[Any]:
    result = expression.evaluate(chunk.values)
    if np.ndim(result) != 1:
        raise InputError(f"{quoted(expression.text)} does not give one level for each row.")
    return list(pd.Categorical(result).remove_unused_categories().categories[: limits.FACTOR_LEVELS + 1])


def _way_back(compiled: Input | Call) -> dict[str, Any]:
    """`inverse` and `log_base` of a logarithm or a square root, as in `log(y)` and `sqrt(y / 10 + 1)`."""
    steps: list[tuple[str, list[float]]] = []
    log_base = None
    while isinstance(compiled, Call) and compiled.arguments:
        inner, *constants = *compiled.arguments, *compiled.keywords.values()
        if compiled.name in ("Add", "Mult") and not varies(inner):
            inner, constants = constants[0], [inner]
        if compiled.name not in UNDO or any(map(varies, constants)):
            break
        if compiled.name in LOG_BASES and not steps:
            log_base = float(constants[0]) if constants else LOG_BASES[compiled.name]
        if compiled.name != "I":
            steps.append((compiled.name, constants))
        compiled = inner
    curved = any(name in (*LOG_BASES, "sqrt") for name, _ in steps)
    return {"inverse": partial(_undone, steps), "log_base": log_base} if curved else {}


def _undone(steps: list[tuple[str, list[float]]], values: np.ndarray) -> np.ndarray:
    for name, constants in steps:
        values = UNDO[name](values, *constants)
    return values
