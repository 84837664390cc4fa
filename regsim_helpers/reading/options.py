"""What the user can say about a file where it is ambiguous."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import InputError, whole_number

LAST_HEADER_ROW = 100_000  # The rows above a header are held in memory.
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table, as the manual's page on files explains. What is None is worked out from it."""

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    missing: str | float | Sequence[str | float] | None = None
    recode: Mapping[str, Mapping[Any, Any]] | None = None
    last_row: str | None = None

    def __post_init__(self) -> None:
        separator = SEPARATOR_NAMES.get(str(self.separator).lower(), self.separator)
        object.__setattr__(self, "separator", separator)
        if separator is not None and not re.fullmatch(r"[\x01-\t\x1c-!#-~]", str(separator)):
            raise InputError(f'separator must be one character or "tab", not {self.separator!r}.')
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.last_row not in (None, "data", "total"):
            raise InputError(f'last_row must be "data" or "total", not {self.last_row!r}.')
        recodings = self.recode.values() if isinstance(self.recode, Mapping) else [self.recode or {}]
        if not all(isinstance(values, Mapping) for values in recodings):
            raise InputError('recode must give new values by column, such as {"children": {"5+": 5}}.')
        if self.header_row is not None:
            object.__setattr__(self, "header_row", whole_number("header_row", self.header_row, 1))
        if (self.header_row or 0) > LAST_HEADER_ROW:
            raise InputError(f"header_row must be at most {LAST_HEADER_ROW:,}.")
        try:
            "a".encode(str(self.encoding or "utf-8"))
        except (LookupError, ValueError):
            raise InputError(f'There is no encoding {self.encoding!r}. Try "utf-8" or "cp1252".') from None


def option(name: str) -> str:
    """An option in a message, which serves a call and the command line alike."""
    return f"the {name} option (--{name.replace('_', '-')})"
