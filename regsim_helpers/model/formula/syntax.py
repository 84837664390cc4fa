"""The words of a formula, and the syntax tree of an expression. Python parses one, and never runs it."""

import ast
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from ...errors import InputError
from ...reading import Table
from ...text import matching, quoted
from .functions import CONSTANTS, FUNCTIONS

# Anything but a space or ASCII punctuation. A name may hold dots, as R's do.
LETTER = r"[^\s!-\-/:-@\[-^`{-~]"
TOKEN = re.compile(
    rf"""`(?P<quoted>[^`]*)` | Q\(\s*(?P<mark>["'])(?P<patsy>.*?)(?P=mark)\s*\)
    | (?P<string>"[^"]*"|'[^']*')
    | (?P<number>(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?)(?!{LETTER})
    | (?P<word>{LETTER}+)
    | (?P<sign>%in%|\*\*|//|&&|\|\||[<>=!]=|\S)""",
    re.VERBOSE,
)
# In R, x^2 is a power, and & binds less tightly than a comparison.
PYTHON_SIGNS = {"^": "**", "&": "and", "&&": "and", "|": "or", "||": "or", "!": "not", "%in%": "in"}
KEYWORDS = {"and", "or", "not", "in", "if", "else"}


@dataclass(frozen=True)
class Token:
    """`kind` is "quoted" for a name in backticks, "word", "string", "number" or "sign"."""

    kind: str
    text: str

    def is_sign(self, *signs: str) -> bool:
        return self.kind == "sign" and self.text in signs


@dataclass(frozen=True)
class Code:
    """An expression's tidied text, and its tree, in which `_0`, `_1`, … stand for the table's `columns`."""

    text: str
    tree: ast.expr
    columns: tuple[str, ...]

    def column(self, node: ast.AST) -> str | None:
        """The column that a node is, if it is one."""
        is_column = isinstance(node, ast.Name) and re.fullmatch(r"_\d+", node.id)
        return self.columns[int(is_column[0][1:])] if is_column else None

    def spelled(self, node: ast.AST) -> str:
        """A part of the tree, with the columns' names."""
        return _with_names(ast.unparse(node), self.columns)


def tokens(text: str) -> list[Token]:
    return [
        Token("quoted" if match.lastgroup == "patsy" else str(match.lastgroup), match[str(match.lastgroup)])
        for match in TOKEN.finditer(text)
    ]


def words(text: str) -> list[str]:
    """Everything in a formula that may be a column's name."""
    return [token.text for token in tokens(text) if token.kind in ("quoted", "word")]


def parsed(written: Sequence[Token], table: Table) -> Code:
    """An expression in the table's columns."""
    columns: list[str] = []

    def placeholder(name: str) -> str:
        if (name := table.resolve(name)) not in columns:
            columns.append(name)
        return f"_{columns.index(name)}"

    pieces = []
    for token, following in zip(written, [*written[1:], Token("end", "")], strict=False):
        text = token.text
        if token.kind == "quoted":
            text = placeholder(text)
        elif token.kind == "string":
            text = repr(text[1:-1])
        elif token.kind == "word" and not (text in KEYWORDS and len(written) > 1):
            if following.is_sign("("):
                owner, dot, method = text.rpartition(".")
                if owner and text not in FUNCTIONS and matching(owner, table.names):
                    text = f"{placeholder(owner)}{dot}{method}"
            elif not following.is_sign("=") and (text not in CONSTANTS or matching(text, table.names)):
                text = placeholder(text)
        elif token.is_sign("#", "\\"):
            text = "?"
        pieces.append(text)
    try:
        tree = ast.parse(" ".join(PYTHON_SIGNS.get(piece, piece) for piece in pieces), mode="eval").body
        tidy = ast.unparse(tree)
        with suppress(SyntaxError):
            tidy = ast.unparse(ast.parse(" ".join(pieces), mode="eval"))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        text = " ".join(token.text for token in written)
        hint = "Write == to compare." if "=" in pieces else "Put a name with spaces or signs in `backticks`."
        raise InputError(f"{quoted(text)} cannot be read. {hint}") from None
    if not columns:
        raise InputError(f"{quoted(tidy)} uses no column of the table. Put a name like that in `backticks`.")
    return Code(_with_names(tidy, columns), tree, tuple(columns))


def _with_names(python: str, columns: Sequence[str]) -> str:
    return re.sub(
        r"""("[^"]*"|'[^']*')|\b_(\d+)\b""",
        lambda match: match[0] if match[1] or int(match[2]) >= len(columns) else columns[int(match[2])],
        python,
    )
