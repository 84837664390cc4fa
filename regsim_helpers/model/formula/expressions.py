"""The expressions inside a formula, such as `np.log(price)` or `C(sex, ref="Male")`."""

import ast
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from formulaic.transforms import TRANSFORMS
from formulaic.transforms.contrasts import TreatmentContrasts
from formulaic.utils.sentinels import UNSET
from formulaic.utils.stateful_transforms import stateful_eval

from ... import limits
from ...errors import InputError
from ...reading import Chunk, Column, Dataset, Table
from ...text import quoted
from ..specification import Variable, level_name
from ..usable_rows import gaps
from .parsing import TOKEN


@dataclass(frozen=True)
class Code:
    """An expression as the user wrote it, and as Python with `_0`, `_1`, … for its `inputs`."""

    text: str
    python: str
    inputs: tuple[str, ...]


@dataclass(frozen=True)
class Marked:
    """What `C` returns: values to be treated as a factor."""

    values: Any
    reference: Any
    levels: Any


def factor(values: Any, contrasts: Any = None, *, ref: Any = None, levels: Any = None) -> Marked:
    if isinstance(contrasts, TreatmentContrasts):
        ref = None if contrasts.base is UNSET else contrasts.base
    elif contrasts not in (None, TreatmentContrasts, TRANSFORMS["Treatment"]):
        raise InputError('Factors are coded against a reference level only, as in C(sex, ref="Male").')
    return Marked(values, ref, levels)


FUNCTIONS = {**TRANSFORMS, "C": factor, "factor": factor, "sqrt": np.sqrt, "abs": np.abs}
KEYWORDS = {"True", "False", "None", "and", "or", "not", "in", "if", "else", "int", "float", "str"}


def names_in(text: str, table: Table) -> Code:
    """Find the table's columns in an expression."""
    inputs: list[str] = []
    spellings = {name.casefold() for name in table.names}

    def rename(match: re.Match[str]) -> str:
        if not match.lastindex:
            return match[0]
        name, tail = match[match.lastindex], ""
        if bare := match[4]:
            head = bare.partition(".")[0]
            follows = re.match(r"\s*(\(|=(?!=))", text[match.end() :])
            if follows and "." in bare and head not in FUNCTIONS:
                name, method = bare.rsplit(".", 1)
                tail = f".{method}"
            elif follows or (bare.casefold() not in spellings and (head in FUNCTIONS or bare in KEYWORDS)):
                return bare
        if (name := table.resolve(name)) not in inputs:
            inputs.append(name)
        return f"_{inputs.index(name)}{tail}"

    # In R, and to most people, x^2 is a power.
    python = re.sub(r"""("[^"]*"|'[^']*')|\^""", lambda m: m[1] or "**", TOKEN.sub(rename, text))
    if not inputs:
        raise InputError(f"{quoted(text)} in the formula uses no column of the table.")
    return Code(text, ast.unparse(ast.parse(python, mode="eval")), tuple(inputs))


@dataclass(frozen=True)
class Expression:
    """Evaluates `code` on any rows. `state` holds what `center`, `poly` or a spline learnt from the first."""

    code: Code
    columns: tuple[Column, ...]
    state: dict[str, Any] = field(default_factory=dict)
    levels: tuple[str, ...] | None = None

    def evaluate(self, values: Mapping[str, np.ndarray]) -> Any:
        names = dict(FUNCTIONS)
        for i, (name, column) in enumerate(zip(self.code.inputs, self.columns, strict=True)):
            is_factor = column.kind == "factor"
            data = (
                pd.Categorical.from_codes(values[name], pd.Index(column.levels))
                if is_factor
                else values[name]
            )
            names[f"_{i}"] = pd.Series(data)
        try:
            with np.errstate(all="ignore"):
                result = stateful_eval(self.code.python, names, None, self.state, None)
        except InputError:
            raise
        except Exception as error:
            reason = " ".join(str(error).split())
            raise InputError(f"{quoted(self.code.text)} cannot be worked out: {reason}") from error
        return getattr(result, "__wrapped__", result)

    def __call__(self, values: Mapping[str, np.ndarray]) -> np.ndarray:
        result = self.evaluate(values)
        if self.levels is None:
            array = np.column_stack(list(result.values())) if isinstance(result, dict) else np.asarray(result)
            if array.shape[:1] != values[self.code.inputs[0]].shape or array.dtype.kind not in "biuf":
                raise InputError(f"{quoted(self.code.text)} does not give one number for each row.")
            return array[:, 0].astype(float) if array.shape[1:] == (1,) else array.astype(float)
        found = _categories(result)
        names = [level_name(level) for level in found.categories]
        positions = pd.Index(self.levels).get_indexer(pd.Index(names))
        if (positions < 0).any():
            unseen = names[positions.argmin()]
            raise InputError(f"{quoted(self.code.text)} has no level {quoted(unseen)} in the fitted model.")
        return np.append(positions, -1)[found.codes]


def bind(code: Code, dataset: Dataset) -> Variable:
    """The variable that an expression gives on this data set."""
    if code.python == "_0":
        return Variable.of_column(code.inputs[0], dataset.columns[code.inputs[0]])
    expression = Expression(code, tuple(dataset.columns[name] for name in code.inputs))
    complete = partial(_complete_rows, code.inputs, dataset.columns)
    sample = next((rows for rows in dataset.map(complete) if len(rows[code.inputs[0]])), None)
    if sample is None:
        raise InputError(f"No row has all the values that {quoted(code.text)} needs.")
    result = expression.evaluate(sample)
    variable = Variable(code.text.replace("`", ""), expression, code.inputs)
    if isinstance(result, Marked) or (
        not isinstance(result, dict) and np.asarray(result).dtype.kind in "OUT"
    ):
        variable = _as_factor(variable, expression, result, dataset)
    whole = variable.read(sample)
    if whole.ndim > 1:
        variable = replace(variable, parts=tuple(f"{variable.name}[{i + 1}]" for i in range(whole.shape[1])))
    variable = replace(variable, row_by_row=_is_row_by_row(variable, sample, whole))
    if dataset.streamed and (any(expression.state.values()) or not variable.row_by_row):
        raise InputError(
            f"{quoted(code.text)} needs all rows at once, and this table is read in parts. "
            "Write it with plain numbers, as in I(x - 10) or I(x**2)."
        )
    return variable


def _as_factor(variable: Variable, expression: Expression, result: Any, dataset: Dataset) -> Variable:
    code = expression.code
    marked = result if isinstance(result, Marked) else Marked(result, None, None)
    found: set[Any] = set()
    for levels in dataset.map(partial(_levels_in, expression, dataset.columns)):
        found.update(levels)
        if len(found) > limits.FACTOR_LEVELS:
            raise InputError(
                f"{quoted(code.text)} has more than {limits.FACTOR_LEVELS:,} levels, the limit for a factor. "
                "Group its values, or use it as a number."
            )
    order = marked.levels
    if order is None:
        is_categorical = isinstance(getattr(marked.values, "dtype", None), pd.CategoricalDtype)
        order = marked.values.dtype.categories if is_categorical else sorted(found)
    names = tuple(map(level_name, order))
    name = code.inputs[0] if re.match(r"(C|factor)\(_0[,)]", code.python) else variable.name
    variable = replace(variable, name=name, read=replace(expression, levels=names), levels=names)
    return variable if marked.reference is None else variable.compared_with(marked.reference)


def _is_row_by_row(variable: Variable, sample: Mapping[str, np.ndarray], whole: np.ndarray) -> bool:
    """Whether single rows get the values that they got among the others."""
    try:
        rows = sorted({0, len(whole) // 2, len(whole) - 1})
        alone = [variable.read({name: values[[row]] for name, values in sample.items()}) for row in rows]
    except InputError:
        return False
    return np.allclose(np.concatenate(alone), whole[rows], rtol=1e-9, atol=1e-12, equal_nan=True)


def _complete_rows(inputs: tuple[str, ...], columns: Mapping[str, Column], chunk: Chunk) -> dict[str, Any]:
    missing = gaps(chunk, {name: columns[name].kind == "factor" for name in inputs})
    keep = ~np.any(list(missing.values()), axis=0) if missing else slice(None)
    return {name: chunk.values[name][keep] for name in inputs}


def _levels_in(expression: Expression, columns: Mapping[str, Column], chunk: Chunk) -> list[Any]:
    rows = _complete_rows(expression.code.inputs, columns, chunk)
    return list(_categories(expression.evaluate(rows)).categories[: limits.FACTOR_LEVELS + 1])


def _categories(result: Any) -> pd.Categorical:
    values = result.values if isinstance(result, Marked) else result
    return pd.Categorical(values).remove_unused_categories()
