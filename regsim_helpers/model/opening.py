"""From what the user typed to a specification."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from itertools import pairwise
from os import PathLike
from pathlib import Path
from typing import Any

from ..core.moments import keep_freed_memory
from ..errors import InputError, one_of, whole_number
from ..reading import ReadOptions, open_table
from ..text import matching, quoted
from .design import Design
from .formula.parsing import from_formula, words
from .formula.where import meets
from .specification import Specification, from_columns

Names = str | Iterable[str] | None

# What a bar or a plus may stand inside without dividing a formula.
_ENCLOSED = re.compile(r"""`[^`]*`|"[^"]*"|'[^']*'|\([^()`"']*\)""")


def design_of(
    weights: Any = None,
    survey_weights: Any = None,
    cluster: Names = None,
    absorb: Names = None,
    time: Any = None,
    lags: int | None = None,
    where: str | None = None,
) -> Design:
    if weights is not None and survey_weights is not None:
        raise InputError("Give weights or survey_weights, not both.")
    if lags is not None and time is None:
        raise InputError("lags needs the time option (--time): name the column that orders the rows.")
    if not isinstance(where, str | None):
        raise InputError('where must be a condition in quotes, such as "age >= 18".')
    survey = _column("survey_weights", survey_weights)
    return Design(
        survey or _column("weights", weights),
        survey is not None,
        _columns("cluster", cluster),
        _columns("absorb", absorb),
        _column("time", time),
        where,
        None if lags is None else whole_number("lags", lags, least=0),
    )


def read_options(reading: Mapping[str, Any]) -> ReadOptions:
    for name in reading:
        one_of("option", name, [option.name for option in fields(ReadOptions)])
    return ReadOptions(**reading)


def specify(
    data: Any, response: Any, predictors: Names, design: Design, options: ReadOptions
) -> Specification:
    """`response` is a column's name or a formula."""
    if not isinstance(response, str | int):
        raise InputError('Name the response, as in analyze(data, "price"), or give a formula.')
    response, maybe_formula = str(response), "~" in str(response)
    named = None if predictors is None else list(map(str, _listed(predictors)))
    if is_file := isinstance(data, str | PathLike):
        keep_freed_memory()
    table = open_table(data, [response, *(words(response) if maybe_formula else []), *(named or [])], options)
    if maybe_formula and not matching(response, table.names):
        if named is not None:
            raise InputError("Give a formula or a list of predictors, not both.")
        formula, *absorbed = _split(response, "|")
        if len(absorbed) > 1:
            raise InputError(f'The formula {quoted(response)} may have one "|", before the absorbed effects.')
        effects = [name.strip("`") for part in absorbed for name in _split(part, "+")]
        design = replace(design, absorb=(*design.absorb, *effects))
        specification = from_formula(table, formula, design.resolved(table))
    else:
        specification = from_columns(table, response, named, design.resolved(table))
    path = Path(data).expanduser().absolute() if is_file else None
    # Absorbed effects hold an intercept, whatever the formula says.
    intercept = specification.intercept or bool(design.absorb)
    filters = () if design.where is None else (("the condition", meets),)
    return replace(specification, table=table, path=path, intercept=intercept, filters=filters)


def _split(text: str, mark: str) -> list[str]:
    bare, found = text, 1
    while found:
        bare, found = _ENCLOSED.subn(lambda match: "_" * len(match[0]), bare)
    cuts = [-1, *(i for i, character in enumerate(bare) if character == mark), len(text)]
    return [text[start + 1 : stop].strip() for start, stop in pairwise(cuts)]


def _listed(names: Any) -> list[Any]:
    return [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)


def _column(option: str, name: Any) -> str | None:
    if not isinstance(name, str | int | None):
        raise InputError(f"{option} must be the name of a column.")
    return None if name is None else str(name)


def _columns(option: str, names: Any) -> tuple[str, ...]:
    if hasattr(names, "shape") and len(names) > 2 and not hasattr(names, "get_loc"):
        raise InputError(f"{option} must be the name of a column, not its values.")
    return () if names is None else tuple(str(_column(option, name)) for name in _listed(names))
