"""What the user can say about a file where it is ambiguous."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError, whole_number

SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class ReadOptions:
    """How to read a table. Whatever is None is worked out from the table.

    Attributes:
        sheet: The name of a workbook's sheet, or its number counted from 1.
        separator: The character between cells, or "tab" or "space".
        decimal: "." or ",". It settles what 1,234 and 1.234 mean.
        encoding: The encoding of a text file, such as "cp1252".
        header_row: The row that holds the column names, counted from 1.
        missing: Further marks of a gap, such as "-999".
    """

    sheet: str | int | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    missing: str | float | Sequence[str | float] | None = None

    def __post_init__(self) -> None:
        if self.delimiter is not None and not _can_separate(self.delimiter):
            raise InputError(
                f'separator must be one character, such as ";", or "tab", not {self.separator!r}.'
            )
        if self.decimal not in (None, ".", ","):
            raise InputError(f'decimal must be "." or ",", not {self.decimal!r}.')
        if self.header_row is not None:
            object.__setattr__(self, "header_row", whole_number("header_row", self.header_row, 1))
        if self.encoding is not None:
            try:
                "a".encode(str(self.encoding))
            except (LookupError, ValueError):
                raise InputError(
                    f'There is no encoding {self.encoding!r}. Try "utf-8" or "cp1252".'
                ) from None

    @property
    def delimiter(self) -> str | None:
        """The separator as a character."""
        return SEPARATOR_NAMES.get(str(self.separator).lower(), self.separator)

    @property
    def marks(self) -> tuple[str, ...]:
        """The further marks of a gap, as text."""
        if self.missing is None:
            return ()
        marks = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        return tuple(str(mark).strip() for mark in marks)


def _can_separate(mark: object) -> bool:
    return isinstance(mark, str) and len(mark) == 1 and mark.isascii() and mark not in '"\r\n\0'


def option(name: str) -> str:
    """An option in a message, which serves a call and the command line alike."""
    return f"the {name} option (--{name.replace('_', '-')})"
