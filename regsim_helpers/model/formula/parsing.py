"""From a formula to a specification. Formulaic parses it."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from ...errors import InputError
from ...reading import Table
from ...text import quoted
from ..design import Design
from ..specification import Specification, Variable

# A quoted name, a string, or a word that may hold dots, as R's names do.
TOKEN = re.compile(
    r"""`([^`]*)`|\bQ\(\s*(?:"([^"]*)"|'([^']*)')\s*\)|"[^"]*"|'[^']*'|(?<![\w.])([^\W\d][\w.]*)"""
)


def words(formula: str) -> list[str]:
    """Everything in a formula that may be a column's name."""
    return [match[match.lastindex] for match in TOKEN.finditer(formula) if match.lastindex]


def from_formula(table: Table, formula: str, design: Design) -> Specification:
    from .expressions import bind, names_in

    special = design.columns
    left, right = _parse(formula, [name for name in table.names if name not in special])
    dot = "." in re.findall(r"[\w.]+", TOKEN.sub("x", formula))
    if dot:
        # Only the table knows which of its other columns are usable.
        named = [w for w in words(formula) if w.casefold() in {n.casefold() for n in table.names}]
        dataset = design.read(table, list(map(table.resolve, named)), others=True)
        outcome = {table.resolve(w) for w in words(formula.partition("~")[0]) if w in named}
        left, right = _parse(formula, [name for name in dataset.columns if name not in {*special, *outcome}])
    factors = {
        factor.expr: factor for term in [left, *right] for factor in term.factors if factor.expr != "1"
    }
    codes = {}
    for text, factor in factors.items():
        if factor.eval_method.value == "literal":
            raise InputError(f"A formula cannot hold the bare value {text}. Put arithmetic inside I(…).")
        codes[text] = names_in(f"`{text}`" if factor.eval_method.value == "lookup" else text, table)
    if not dot:
        inputs = [name for code in codes.values() for name in code.inputs]
        dataset = design.read(table, inputs)
    variables = _named_apart({text: bind(code, dataset) for text, code in codes.items()})
    terms = [tuple(variables[f.expr].name for f in term.factors) for term in right if str(term) != "1"]
    used = {
        variables[f.expr].name: variables[f.expr] for term in right for f in term.factors if f.expr != "1"
    }
    intercept = any(str(term) == "1" for term in right)
    response = variables[left.factors[0].expr]
    return Specification(
        table.name, dataset, response, used, tuple(dict.fromkeys(terms)), intercept, design, formula=formula
    )


def _parse(formula: str, available: Sequence[str]) -> tuple[Any, list[Any]]:
    """The response's term, and the terms on the right in order of degree."""
    from formulaic import Formula, SimpleFormula
    from formulaic.errors import FormulaicError

    try:
        parsed: Any = Formula(formula, _context={"__formulaic_variables_available__": list(available)})
    except (FormulaicError, SyntaxError) as error:
        reason = str(error).strip().splitlines()[0].rstrip(".")
        raise InputError(
            f"The formula {quoted(formula)} cannot be read: {reason}. "
            "Put a name that holds spaces or signs in `backticks`."
        ) from None
    left, right = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
    simple = isinstance(left, SimpleFormula) and isinstance(right, SimpleFormula)
    if not simple or len(left) != 1 or len(left[0].factors) != 1 or str(left[0]) == "1":  # type: ignore[arg-type,index]
        raise InputError(
            f'The formula {quoted(formula)} needs one response and one list of terms: "y ~ a + b".'
        )
    return left[0], list(right)  # type: ignore[arg-type,index]


def _named_apart(variables: dict[str, Variable]) -> dict[str, Variable]:
    """`C(x)` is called `x`, unless the model holds `x` in another form too."""
    names = [variable.name for variable in variables.values()]
    return {
        text: replace(variable, name=text) if names.count(variable.name) > 1 and "(" in text else variable
        for text, variable in variables.items()
    }
