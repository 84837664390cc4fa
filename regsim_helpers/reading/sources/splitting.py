"""From a block of delimited text to columns."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from ...text import quoted
from ..columns.cells import WRITTEN_GAPS, Cells, Numbers, Texts
from ..columns.numerals import MARKS, Style
from ..options import option
from ..rows.non_data import blank_rows
from .header import is_figure
from .source import File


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

    def split(self, block: str, row: int, styles: dict[int, Style | None]) -> tuple[list[Cells], list[int]]:
        """The cells, and the rows that are short. Columns with a style are tried as numbers first."""
        # Arrow takes one decimal mark for all columns.
        mark = Style.POINT if Style.POINT in styles.values() else Style.COMMA
        by_style: dict[Style | None, pa.DataType] = {Style.BARE: pa.int64(), mark: pa.float64()}
        types = {at: by_style[style] for at, style in styles.items() if style in by_style}
        if types and (columns := self._regular(block, types, MARKS[mark])):
            cells: list[Cells] = [
                Numbers(np.asarray(column, float), style=styles[at]) if at in types else Texts.written(column)
                for at, column in enumerate(columns)
            ]
            # Only the text tells a blank row from a row of NA.
            if not all(columns[at].null_count for at in types) or not blank_rows(cells).any():
                return cells, []
        columns, short = (found, []) if (found := self._regular(block, {}, ".")) else self._ragged(block, row)
        return list(map(Texts.written, columns)), short

    def _regular(self, block: str, types: Mapping[int, pa.DataType], decimal: str) -> list[pa.Array] | None:
        """Arrow's parser, for a block in which each line is one row of the usual width and has `types`."""
        has_quotes = '"' in block
        if self.separator == " " or (has_quotes and f'{self.separator} "' in block):
            return None
        names, content = [str(position) for position in range(self.width)], block.encode()
        reading = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1)
        parsing = arrow_csv.ParseOptions(delimiter=self.separator, ignore_empty_lines=False)
        parsing.quote_char = has_quotes and '"'
        converting = arrow_csv.ConvertOptions(check_utf8=False, decimal_point=decimal)
        converting.null_values = ["", *WRITTEN_GAPS]
        converting.column_types = {name: types.get(int(name), pa.string()) for name in names}
        try:
            table = arrow_csv.read_csv(pa.py_buffer(content), reading, parsing, converting)
        except pa.ArrowInvalid:
            return None
        overflows = any(set(extra.unique().to_pylist()) != {""} for extra in table.columns[self.count :])
        if overflows or table[0].num_chunks != 1 or (has_quotes and len(table) != block.count("\n")):
            return None
        return [part.chunk(0) for part in table.columns[: self.count]]

    def _ragged(self, block: str, first_row: int) -> tuple[list[pa.Array], list[int]]:
        """Python's parser, which can tell odd rows apart. It also gives the numbers of the short rows."""
        short, pieces, has_quotes = [], [], '"' in block
        rows, label = enumerate(split_rows(io.StringIO(block), self.separator), first_row), first_row
        while some := list(islice(rows, 10_000)):
            for label, row in some:
                if has_quotes and any(self._swallows_cells(cell, row) for cell in row):
                    raise self.file.refusal(f"has a ditto mark or stray quote in row {label}. Remove it")
                if len(row) < self.count:
                    short += [label] if any(map(is_figure, filter(str.strip, row))) else []
                    row += [""] * (self.count - len(row))
                elif len(row) > self.count and "".join(row[self.count :]).strip():
                    row[:] = self._as_note(row, label)
            cells = zip(*(row[: self.count] for _, row in some), strict=True)
            pieces.append([pa.array(column, pa.string()) for column in cells])
        if label - first_row + 1 != block.count("\n"):
            try:
                for _ in split_rows(io.StringIO(block), self.separator, strict=True):
                    first_row += 1
            except csv.Error:
                raise self.file.refusal(f"has a quote in row {first_row} that is not closed") from None
        return [pa.concat_arrays(column) for column in zip(*pieces, strict=True)], short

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
        raise self.file.refusal(
            f"has {len(row)} cells in row {label}, but {self.count} in its header. Put quotes around a cell "
            f"that holds {quoted(self.separator)}, or set {option('header_row')}"
        )
