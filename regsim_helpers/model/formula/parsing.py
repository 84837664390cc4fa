"""From a formula to a specification."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile

from ... import limits
from ...errors import InputError
from ...reading import Dataset, Table, labels_key
from ...text import quoted
from ..design import Design
from ..specification import Specification, Variable
from .derived import Extended
from .formulaic_adapter import expand
from .syntax import Code, Token, parsed, tokens, words
from .variables import bind, called, labelled_column, less

__all__ = ["from_formula", "words"]

# Formulaic multiplies a formula out before it drops repeats. This many products take it a few seconds.
MOST_PRODUCTS = 200_000
SIGNS = ["+", "-", "*", "/", ":", "^", "**", "%in%", "(", ")"]
CLOSING = {"(": ")", "{": "}"}


def from_formula(table: Table, formula: str, design: Design) -> Specification:
    left, right = _sides(formula)
    response = parsed(left[1:-1] if left[0].is_sign("{") and left[-1].is_sign("}") else left, table)
    pieces = list(_pieces(formula, right, table))
    codes = [piece for piece in pieces if isinstance(piece, Code)]
    # What is only taken away, as in `. - name`, need not be readable.
    added = [
        p for before, p in zip(["", *pieces], pieces, strict=False) if isinstance(p, Code) and before != "-"
    ]
    dataset, others = _read(table, design, response, added, others="." in pieces)
    rest = [parsed([Token("quoted", name)], table) for name in others]
    terms = _terms(formula, pieces, rest)

    unordered = ""
    if (design.cluster or design.absorb) and not design.time:
        unordered = "A lag must not run from one group into the next. Name the time and the cluster."
    by_text = {code.text: code for code in [*rest, *codes]}
    for code in [*rest, *codes]:
        if code.columns != by_text[code.text].columns:
            raise InputError(
                f"Two of the model's variables would be called {quoted(code.text)}. Rename a column."
            )
    variables = {}
    for text in dict.fromkeys(text for term in terms for text in term):
        variables[text], dataset = bind(by_text[text], dataset, unordered)
    outcome, dataset = bind(response, dataset, unordered)

    offsets = [text for text in variables if called(by_text[text], "offset")]
    if any(len(term) > 1 and text in term for term in terms for text in offsets):
        raise InputError("An offset has no coefficient, so it cannot be in an interaction.")
    offset = None
    if offsets:
        outcome, offset = less(outcome, [variables.pop(text) for text in offsets])
    variables = _named_apart(variables)
    named = (tuple(variables[text].name for text in term) for term in terms if term and term[0] in variables)
    return Specification(
        table.name,
        dataset,
        outcome,
        {variable.name: variable for variable in variables.values()},
        tuple(named),
        () in terms,
        design,
        formula=formula,
        offset=offset,
    )


def _sides(formula: str) -> tuple[list[Token], list[Token]]:
    """The tokens of the response, which is arithmetic as in R, and those of the terms."""
    written = tokens(formula)
    middle = next((i for i, token in enumerate(written) if token.is_sign("~")), 0)
    if not 0 < middle < len(written) - 1:
        raise InputError(f'The formula {quoted(formula)} needs one response and its terms: "y ~ a + b".')
    return written[:middle], written[middle + 1 :]


def _pieces(formula: str, right: list[Token], table: Table) -> Iterator[Code | str]:
    """Each column, call or `{expression}` as its code, and the signs and numbers between them as text."""
    at = 0
    while at < len(right):
        token, end = right[at], at + 1
        if token.is_sign("{"):
            end = _closed(formula, right, at)
            yield parsed(right[at + 1 : end - 1], table)
        elif token.kind == "quoted" or (token.kind == "word" and token.text != "."):
            while end < len(right):
                if right[end].is_sign("("):
                    end = _closed(formula, right, end)
                elif right[end].kind == "word" and re.fullmatch(r"\.\w+", right[end].text):
                    end += 1
                else:
                    break
            yield parsed(right[at:end], table)
        elif token.kind in ("word", "number") or token.is_sign(*SIGNS):
            yield token.text
        else:
            raise _unreadable(formula, f"{token.text} cannot stand among the terms")
        at = end


def _closed(formula: str, written: list[Token], start: int) -> int:
    """The position after the bracket that closes the one at `start`."""
    opening, depth = written[start].text, 0
    for at in range(start, len(written)):
        depth += written[at].is_sign(opening) - written[at].is_sign(CLOSING[opening])
        if not depth:
            return at + 1
    raise _unreadable(formula, "a bracket is not closed")


def _read(
    table: Table, design: Design, response: Code, codes: Sequence[Code], others: bool
) -> tuple[Dataset, list[str]]:
    """The data set, and the columns that a dot stands for. A column only ever in `C()` is read as written."""
    plain = [name for code in [response, *codes] if not labelled_column(code) for name in code.columns]
    marked = dict.fromkeys(filter(None, map(labelled_column, codes)))
    labels = [name for name in marked if name not in (*plain, design.weights)]
    dataset = design.read(table, plain, others=others, as_labels=labels)
    available = set(table.names) - {*design.columns, *response.columns}
    rest = [name for name in dataset.columns if name in available] if others else []
    if labels:
        keys = {name: labels_key(name) for name in labels}
        dataset = Extended(dataset, {name: dataset.columns[key] for name, key in keys.items()}, keys)
    return dataset, rest


def _terms(formula: str, pieces: list[Code | str], rest: list[Code]) -> list[tuple[str, ...]]:
    """Each term as the texts of its variables. Formulaic sees only signs, and stand-ins for those."""
    if "." in pieces and not rest:
        raise InputError(f"In the formula {quoted(formula)}, no usable column is left for the dot.")
    texts = list(dict.fromkeys(piece.text for piece in [*pieces, *rest] if isinstance(piece, Code)))
    stand_in = {text: f"v{i}" for i, text in enumerate(texts)}
    dot = f"( {' + '.join(stand_in[code.text] for code in rest)} )"
    skeleton = " ".join(stand_in[p.text] if isinstance(p, Code) else dot if p == "." else p for p in pieces)

    def spelled(text: str) -> str:
        return re.sub(r"\bv(\d+)\b", lambda match: texts[int(match[1])], text)

    if re.search(r"- [-+]", skeleton):
        raise _unreadable(formula, "a minus sign is followed by another sign")
    if power := re.search(r"(v\d+|\( v\d+ \)) (\*\*|\^) [\d.]+|\b(v\d+) [*:] \3\b", skeleton):
        arithmetic = spelled(power[0].replace(":", "*"))
        raise InputError(f"Among the terms, {quoted(spelled(power[0]))} is no power. Write I({arithmetic}).")
    try:
        terms = None if _products(iter(skeleton.split())) > MOST_PRODUCTS else expand(skeleton)
    except (ValueError, RecursionError) as error:
        raise _unreadable(formula, spelled(str(error))) from None
    if terms is None:
        raise InputError(
            f"The formula {quoted(formula)} multiplies out to too many terms. A model can have up to "
            f"{limits.MODEL_COLUMNS:,} columns."
        )
    used = {name for term in terms for name in term}
    if bare := used - set(stand_in.values()):
        raise InputError(f"A formula cannot hold the bare value {min(bare)}. Put arithmetic inside I(…).")
    for name in [] if rest else [name for name in stand_in.values() if name not in used]:
        if skeleton.split().count(name) == 1:
            raise InputError(
                f"Among the terms, a minus sign removes one, and the model has no {quoted(spelled(name))} to "
                f"remove. For a difference, write I(… - {spelled(name)})."
            )
    return [tuple(map(spelled, term)) for term in terms]


def _products(pieces: Iterator[str]) -> float:
    """About how many terms multiplying out would form, up to the end of the present bracket."""
    total, product, last, sign = 0.0, 1.0, 1.0, "+"
    for piece in takewhile(")".__ne__, pieces):
        if piece in ("+", "-"):
            total, product = total + product, 1.0
        elif sign in ("**", "^") and piece.isdecimal():
            product *= max(last, 2) ** (min(float(piece), 20) - 1)
        elif piece not in SIGNS or piece == "(":
            last = min(_products(pieces), MOST_PRODUCTS + 1) if piece == "(" else 1
            product *= last + (sign in ("*", "/"))
        sign = piece
    return total + product


def _unreadable(formula: str, reason: str) -> InputError:
    return InputError(
        f"The formula {quoted(formula)} cannot be read: {reason}. Put arithmetic inside I(…), and a name "
        "that holds spaces or signs in `backticks`."
    )


def _named_apart(variables: dict[str, Variable]) -> dict[str, Variable]:
    """`C(x)` is called `x`, unless the model holds `x` in another form too."""
    names = [variable.name for variable in variables.values()]
    return {
        text: replace(variable, name=text)
        if text != variable.name and names.count(variable.name) > 1
        else variable
        for text, variable in variables.items()
    }
