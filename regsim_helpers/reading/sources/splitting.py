"""From a block of delimited text to columns."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, TextIO

import numpy as np
import pyarrow as pa

from ...text import quoted
from ..columns.cells import Cells, Numbers, Texts
from ..columns.numerals import Style
from ..options import option
from ..rows import blank_rows
from .header import is_figure
from .source import File

_PLAIN_LINES = re.compile(r"(?:(?:-?[0-9]{1,15}+(?:\.[0-9]++)?(?:e-[0-9]++)?)?\0)*+")
_POINT = re.compile(r"\.(?![0-9]{3}\0)")  # One that cannot group thousands.


def split_rows(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    """The separator " " stands for any run of spaces and tabs."""
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def next_block(text: TextIO, size: int) -> str:
    """About `size` characters, up to the end of a line that is outside quotes."""
    parts = [text.read(size), text.readline()]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    # An inch mark never closes, so the search has an end.
    while quotes % 2 and len(parts) < 1000 and (line := text.readline()):
        parts.append(line)
        quotes += line.count('"')
    block = "".join(parts)
    return block if not block or block.endswith("\n") else block + "\n"


@dataclass(frozen=True)
class Splitter:
    """`count` columns have a cell in the header. Rows may have `width`, if they end in separators."""

    file: File
    separator: str
    count: int
    width: int
    as_text: Collection[int]
    decimal: str | None

    def split(self, block: str, row: int, styles: dict[int, Style] | None) -> tuple[list[Cells], list[int]]:
        """The cells, and the rows that are short. Columns that have a style are tried as numbers first."""
        for numeric in (styles, {}) if styles is not None and self.separator != " " else ():
            # Only the text tells a blank row from a row of NA.
            if (cells := self._regular(block, numeric)) and not (numeric and blank_rows(cells).any()):
                return cells, []
        return self._ragged(block, row)

    def _regular(self, block: str, styles: dict[int, Style]) -> list[Cells] | None:
        """Polars' parser, for a block in which each line is one row of the usual width."""
        import polars as pl

        # Polars takes one decimal mark for all columns, and reads 1.234 as a fraction under either.
        comma = Style.POINT not in styles.values() and not re.search(r"\.\d{3}\b", block)
        styles = {at: style for at, style in styles.items() if comma or style != Style.COMMA}
        types = {at: pl.Float64 if style else pl.Int64 for at, style in styles.items()}
        how: dict[str, Any] = {"separator": self.separator, "decimal_comma": Style.COMMA in styles.values()}
        how["schema"] = {str(at): types.get(at, pl.String) for at in range(self.width)}
        how["null_values"] = {str(at): "NA" for at in styles} or None
        try:
            table = pl.read_csv(block.encode(), has_header=False, **how)
        except pl.exceptions.PolarsError:
            return None
        # It also fills up short rows, and lets a quote span lines.
        if '"' in block or table[:, -1].null_count():
            bare, marks = re.sub('"[^"\n]*"', "", block), len(table) * (self.width - 1)
            if '"' in bare or f'{self.separator} "' in block or bare.count(self.separator) != marks:
                return None
        if any(extra.count() for extra in table.get_columns()[self.count :]):
            return None
        return [
            Numbers(cells.cast(float).to_numpy(), style=styles[at])
            if at in styles
            else Texts.written(cells.fill_null("").rechunk().to_arrow())
            for at, cells in enumerate(table.get_columns()[: self.count])
        ]

    def _ragged(self, block: str, first_row: int) -> tuple[list[Cells], list[int]]:
        """Python's parser, which can tell odd rows apart. It also gives the numbers of the short rows."""
        short, rows, has_quotes, label = [], [], '"' in block, first_row
        for label, row in enumerate(split_rows(io.StringIO(block), self.separator), first_row):
            if has_quotes and any(self._swallows_cells(cell, row) for cell in row):
                raise self.file.refusal(f"has a ditto mark or stray quote in row {label}. Remove it")
            if len(row) < self.count:
                short += [label] if any(map(is_figure, filter(str.strip, row))) else []
                row += [""] * (self.count - len(row))
            elif len(row) > self.count and "".join(row[self.count :]).strip():
                row[:] = self._as_note(row, label)
            rows.append(row[: self.count])
        if label - first_row + 1 != block.count("\n"):
            try:
                for _ in split_rows(io.StringIO(block), self.separator, strict=True):
                    first_row += 1
            except csv.Error:
                raise self.file.refusal(f"has a quote in row {first_row} that is not closed") from None
        return [self._cells(at, column) for at, column in enumerate(zip(*rows, strict=True))], short

    def _cells(self, position: int, column: Sequence[str]) -> Cells:
        """Plain numbers that have one reading skip the patterns, which cost a millisecond a column."""
        joined, wanted = "\0".join(column) + "\0", position not in self.as_text
        if wanted and joined.count("\0") == len(column) and _PLAIN_LINES.fullmatch(joined):
            style = Style.BARE if "." not in joined else Style.POINT
            if not style or (self.decimal != "," and _POINT.search(joined)):
                return Numbers(np.array([cell or "nan" for cell in column], float), style=style)
        return Texts.written(pa.array(column, pa.string()))

    def _swallows_cells(self, cell: str, row: list[str]) -> bool:
        """A cell may span lines, but not in the shape of the table's own rows."""
        if "\n" not in cell:
            return cell == self.separator and len(row) < self.count
        pieces = re.split(f"[\n{re.escape(self.separator)}]", cell)
        like_rows = cell.count(self.separator) == (self.count - 1) * cell.count("\n")
        has_number = any(piece.strip() and is_figure(piece) for piece in pieces)
        return has_number and self.separator in cell and (like_rows or not pieces[0])

    def _as_note(self, row: list[str], label: int) -> list[str]:
        """A row with too many cells is a sentence with commas, or it is refused."""
        if " " in "".join(row) and not any(cell.strip() and is_figure(cell) for cell in row[: self.count]):
            return [self.separator.join(row), *[""] * (self.count - 1)]
        cure = f"Put quotes around a cell that holds {quoted(self.separator)}, or set {option('header_row')}"
        fault = f"has {len(row)} cells in row {label}, but {self.count} in its header"
        raise self.file.refusal(f"{fault}. {cure}")
