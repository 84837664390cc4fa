"""Every function and operator that an expression may use.

Numbers are floats with NaN for a gap, and a factor is a `pandas.Categorical`. True and false are 1 and 0, so
they add up as in R. A gap in an argument is a gap in the result.
"""

import ast
import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np
import pandas as pd

from ...errors import InputError, find, one_of, whole_number
from ...text import quoted
from ..specification import level_name
from .formulaic_adapter import transformed

# A polynomial or spline with more columns than this is a slip, and would fill the memory before it was seen.
MOST_BASIS_COLUMNS = 100


def numbers(values: Any) -> np.ndarray:
    if isinstance(values, pd.Categorical | str):
        raise ValueError("it does arithmetic on text")
    if np.ndim(values) > 1 or values is None:
        raise ValueError("it needs one number for each row")
    return np.asarray(values, dtype=float)


def _numeric(function: np.ufunc) -> Callable[..., np.ndarray]:
    """A NumPy function without its `out` argument, which would overwrite a column."""
    if function.nin == 1:
        return lambda x: function(numbers(x))
    return lambda x, y: function(numbers(x), numbers(y))


def _truth(result: Any, *arguments: Any) -> np.ndarray:
    return np.where(reduce(np.logical_or, map(pd.isna, arguments)), np.nan, result)


def _logical(function: np.ufunc) -> Callable[..., np.ndarray]:
    return lambda *arguments: _truth(function(*map(numbers, arguments)), *arguments)


def _either(x: Any, y: Any) -> np.ndarray:
    """True if one is, even beside a gap."""
    x, y = np.abs(numbers(x)), np.abs(numbers(y))
    return np.where((x > 0) | (y > 0), 1.0, x + y)


def _not(x: Any) -> np.ndarray:
    return _truth(numbers(x) == 0, x)


def _as_truths(x: Any) -> pd.Categorical:
    return pd.Categorical.from_codes(
        np.nan_to_num(numbers(x), nan=-1).astype(int), pd.Index(["False", "True"])
    )


def _among(x: Any, values: Any) -> np.ndarray:
    values = values if isinstance(values, list) else [values]
    if not isinstance(x, pd.Categorical):
        return _truth(np.isin(numbers(x), [numbers(value) for value in values]), x)
    return _truth(x.isin([find("level", level_name(value), list(x.categories)) for value in values]), x)


def _equal(x: Any, y: Any) -> np.ndarray:
    if isinstance(x, pd.Categorical) and isinstance(y, pd.Categorical):
        return _truth(np.asarray(x, dtype=object) == np.asarray(y, dtype=object), x, y)
    if isinstance(x, pd.Categorical) or isinstance(y, pd.Categorical):
        return _among(x, y) if isinstance(x, pd.Categorical) else _among(y, x)
    return _truth(numbers(x) == numbers(y), x, y)


def _where(condition: Any, yes: Any, no: Any) -> Any:
    condition = numbers(condition)
    if not all(isinstance(choice, pd.Categorical | str) for choice in (yes, no)):
        return _truth(np.where(condition, numbers(yes), numbers(no)), condition)
    chosen = np.where(condition, np.asarray(yes, dtype=object), np.asarray(no, dtype=object))
    chosen[np.isnan(condition)] = None
    return pd.Categorical(chosen)


def _lag(steps: np.ndarray, x: Any, k: int = 1) -> Any:
    """The value `k` steps before each row, if a row stands there. `steps` rise, with any gaps last."""
    if not isinstance(k, int | float | np.ndarray) or np.ndim(k) or k % 1 or abs(k) > len(steps):
        raise ValueError("its number of steps must be whole, and at most the number of rows")
    found = np.minimum(np.searchsorted(steps, steps - k), len(steps) - 1)
    positions = np.where(steps[found] == steps - k, found, -1)
    return pd.api.extensions.take(
        x if isinstance(x, pd.Categorical) else numbers(x), positions, allow_fill=True
    )


def _learning(name: str, **defaults: Any) -> Callable[..., np.ndarray]:
    def transform(state: dict[str, Any], x: Any, *arguments: Any, **keywords: Any) -> np.ndarray:
        x = numbers(x)
        known = np.isfinite(x)
        if name in BASES and "checked" not in state:
            state["checked"] = True
            _check_basis(name, x[known], [*arguments, *map(keywords.get, ("df", "degree"))])
        values = transformed(name, state, x[known], *arguments, **(defaults | keywords))
        values = values.reshape(len(values), -1) if len(values) else values
        result = np.full((len(x), *values.shape[1:]), np.nan)
        result[known] = values
        return result[:, 0] if result.shape[1:] == (1,) else result

    return transform


def _check_basis(name: str, x: np.ndarray, arguments: list[Any]) -> None:
    for size in arguments:
        if isinstance(size, int | float | np.ndarray) and not isinstance(size, bool):
            if whole_number("A degree or df", np.asarray(size).item(), least=0) > MOST_BASIS_COLUMNS:
                raise InputError(f"A degree or df of {quoted(name)} can be at most {MOST_BASIS_COLUMNS}.")
            if name == "poly" and size >= len(np.unique(x)):
                raise ValueError("its degree must be below the number of different values")


def _summary(function: Callable[..., Any]) -> Callable[[Any], float]:
    return lambda x: float(function(numbers(x)))


OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: _numeric(np.add),
    ast.Sub: _numeric(np.subtract),
    ast.Mult: _numeric(np.multiply),
    ast.Div: _numeric(np.divide),
    ast.FloorDiv: _numeric(np.floor_divide),
    ast.Mod: _numeric(np.mod),
    ast.Pow: lambda x, y: numbers(x) ** numbers(y),
    ast.USub: _numeric(np.negative),
    ast.UAdd: numbers,
    ast.Lt: _logical(np.less),
    ast.LtE: _logical(np.less_equal),
    ast.Gt: _logical(np.greater),
    ast.GtE: _logical(np.greater_equal),
    ast.Eq: _equal,
    ast.NotEq: lambda x, y: _not(_equal(x, y)),
    ast.In: _among,
    ast.NotIn: lambda x, y: _not(_among(x, y)),
    ast.Not: _not,
    ast.Invert: _not,
    ast.Or: _either,
    ast.And: lambda x, y: _not(_either(_not(x), _not(y))),
}
TYPES = ["int", "float"]
NUMPY_NAMES = """log2 log10 log1p exp exp2 expm1 sqrt cbrt square power abs sign floor ceil minimum maximum
    sin cos tan arcsin arccos arctan sinh cosh tanh arcsinh arctanh""".split()  # noqa: SIM905
R_NAMES = {"pmin": np.minimum, "pmax": np.maximum, "ceiling": np.ceil}

# A row's value depends on that row alone.
ROW_BY_ROW: dict[str, Callable[..., Any]] = {
    **{name: _numeric(getattr(np, name)) for name in NUMPY_NAMES},
    **{name: _numeric(function) for name, function in R_NAMES.items()},
    "I": lambda x: x,
    "log": lambda x, base=math.e: np.log(numbers(x)) / np.log(base),
    "round": lambda x, decimals=0: np.round(numbers(x), int(decimals)),
    "clip": lambda x, lower=None, upper=None: np.clip(numbers(x), lower, upper),
    "where": _where,
    "ifelse": _where,
    "isin": _among,
    "astype": lambda x, kind: np.trunc(numbers(x)) if one_of("type", kind, TYPES) == "int" else numbers(x),
}
# One number from a whole column.
SUMMARIES: dict[str, Callable[..., float]] = {
    "mean": _summary(np.nanmean),
    "median": _summary(np.nanmedian),
    "min": _summary(np.nanmin),
    "max": _summary(np.nanmax),
    "sum": _summary(np.nansum),
    "sd": _summary(partial(np.nanstd, ddof=1)),
    "std": _summary(partial(np.nanstd, ddof=1)),
    "np.std": _summary(np.nanstd),
    "quantile": lambda x, q: float(np.nanquantile(numbers(x), q)),
}
# These learn from a whole column, and can then serve any row. Each takes its state first.
BASES = ["poly", "bs", "cr", "cc"]
LEARNING = {name: _learning(name) for name in ["center", "scale", "standardize", *BASES]}
LEARNING["bs"] = _learning("bs", extrapolation="na")
# A row's value depends on its neighbours. Each takes every row's step in time first.
OVER_TIME: dict[str, Callable[..., Any]] = {
    "lag": _lag,
    "shift": _lag,
    "diff": lambda steps, x, k=1: numbers(x) - _lag(steps, x, k),
}
FUNCTIONS = ROW_BY_ROW | SUMMARIES | LEARNING | OVER_TIME
# A compiled expression holds only names from here, so that it can be pickled.
BY_NAME = FUNCTIONS | {op.__name__: function for op, function in OPERATORS.items()} | {"truths": _as_truths}

# The names of contrasts are constants too, so that `C(x, Sum)` is not refused as an unknown column.
CONTRASTS = ["Treatment", "Sum", "Helmert", "Diff", "Poly"]
CONTRASTS += [f"contr.{name}" for name in ["treatment", "SAS", "sum", "helmert", "diff", "poly"]]
CONSTANTS: dict[str, Any] = {"True": True, "TRUE": True, "False": False, "FALSE": False, "None": None}
CONSTANTS |= {"pi": np.pi, "np.pi": np.pi, **{name: name for name in TYPES}, **dict.fromkeys(CONTRASTS)}
