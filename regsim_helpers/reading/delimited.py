"""CSV and other text with a separator between the cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from statistics import mode
from typing import TextIO

import chardet
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from ..errors import InputError, Note
from ..progress import progress_bar
from ..text import quoted
from . import source
from .dataset import Result
from .header import SEARCHED_ROWS, Header, column_names, find_header, is_figure
from .options import ReadOptions, option
from .source import Batch, File, Source

SEPARATORS = (",", ";", "\t", "|", " ")
# What spreadsheets and editors save.
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
CODE_PAGES = ("cp1252", "cp1250", "cp1251", "cp932", "cp949", "gb18030")


class Delimited(Source):
    """A text file, read in blocks of whole rows. Rows are numbered as a spreadsheet shows them."""

    separator: str
    notes: list[Note]

    def __init__(self, file: File, wanted: Sequence[str], options: ReadOptions) -> None:
        self.file, self.name = file, file.name
        self.encoding = options.encoding or _encoding(file, wanted)
        self.notes = []
        if not options.encoding and not self.encoding.lower().startswith("utf"):
            message = f"{quoted(self.name)} is not Unicode, and was read as {self.encoding}."
            self.notes.append(Note("reading", f"{message} If letters look wrong, set {option('encoding')}."))
        with self._text() as text:
            lines = list(islice(text, SEARCHED_ROWS + (options.header_row or 0)))
        declared = (
            re.fullmatch(r'"?sep=(.)"?\W*', lines[0].lstrip("\ufeff"), re.IGNORECASE) if lines else None
        )
        if lines:
            lines[0] = "\n" if declared else lines[0].lstrip("\ufeff")
        stated = options.delimiter or (declared[1] if declared else None)
        marks = stated or [mark for mark in SEPARATORS if mark == "," or any(mark in line for line in lines)]
        layouts = [_layout(lines, mark, wanted, options.header_row) for mark in marks]
        _, self.separator, rows, header = max(layouts, key=lambda layout: layout[0])

        body = [row for row in rows[header.position + 1 :] if any(row)] if header else []
        if header and _starts_with_row_names(header, body):
            header = Header(header.position, ["", *header.cells], header.found)
            message = (
                f"The header of {quoted(self.name)} is one name short, so the first column is row names."
            )
            self.notes.append(Note("reading", message))
        self.names = column_names(header, 0, self.name, options.header_row)
        self.first_row = header.position + 2 if header else 0
        # Separators at the end of every row but the header.
        self.width = max(len(self.names), mode(map(len, body)) if body else 0)
        self.block = source.CHUNK_CELLS * min(8, max(2, sum(map(len, lines)) // (len(lines) * self.width)))

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with io.TextIOWrapper(self.file.open(), self.encoding) as text:
                yield text
        except UnicodeError:
            raise self.file.refusal(
                f"is not {self.encoding} text throughout. Set {option('encoding')}"
            ) from None
        except csv.Error:
            raise self.file.refusal("has a quote that is never closed") from None

    def map(self, function: Callable[[Batch], Result], positions: Sequence[int]) -> Iterator[Result]:
        row, number = self.first_row, 0
        with self._text() as text, progress_bar(self.file.size, f"Reading {self.name}", "B") as bar:
            for _ in islice(_rows(text, self.separator), row - 1):
                pass
            while block := _next_block(text, self.block):
                columns, short = self._split_quickly(block) or self._split(block, row)
                labels = pd.RangeIndex(row, row + len(columns[0]), name="row")
                del block
                yield function(Batch(number, labels, {at: columns[at] for at in positions}, short))
                row, number = labels.stop, number + 1
                bar.update(text.buffer.tell() - bar.n)
        self.file.check_unchanged()

    def _split_quickly(self, block: str) -> tuple[list[pa.Array], list[int]] | None:
        """Arrow's parser, for a block in which each line is one row of the usual width."""
        has_quotes = '"' in block
        if self.separator == " " or (has_quotes and f'{self.separator} "' in block):
            return None
        names, content = [str(position) for position in range(self.width)], block.encode()
        try:
            table = pyarrow.csv.read_csv(
                pa.py_buffer(content),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
                pyarrow.csv.ParseOptions(
                    delimiter=self.separator, newlines_in_values=True, ignore_empty_lines=False
                ),
                pyarrow.csv.ConvertOptions(
                    check_utf8=False,
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                ),
            )
        except pa.ArrowInvalid:
            return None
        if has_quotes and len(table) != block.count("\n"):
            return None
        if any(extra.null_count < len(extra) for extra in table.columns[len(self.names) :]):
            return None
        return [
            part.chunk(0) if part.num_chunks == 1 else part.combine_chunks() for part in table.columns
        ], []

    def _split(self, block: str, first_row: int) -> tuple[list[pa.Array], list[int]]:
        """Python's parser, which can tell ragged rows apart."""
        width, short, pieces = len(self.names), [], []
        rows = enumerate(_rows(io.StringIO(block), self.separator))
        count = 0
        while some := list(islice(rows, 10_000)):
            for count, row in some:
                if len(row) < width:
                    short.append(count)
                    row += [""] * (width - len(row))
                elif len(row) > width and "".join(row[width:]).strip():
                    row[:] = self._as_note(row, first_row + count)
            cells = zip(*(row[:width] for _, row in some), strict=True)
            pieces.append([pa.array([cell or None for cell in column], pa.string()) for column in cells])
        if count + 1 != block.count("\n"):
            self._check_quotes(block, first_row)
        return [pa.concat_arrays(column) for column in zip(*pieces, strict=True)], short

    def _as_note(self, row: list[str], label: int) -> list[str]:
        """A row with too many cells is a sentence with commas, or it is refused."""
        if " " in "".join(row) and not any(
            cell.strip() and is_figure(cell) for cell in row[: len(self.names)]
        ):
            return [self.separator.join(row), *[""] * (len(self.names) - 1)]
        raise InputError(
            f"Row {label} of {quoted(self.name)} has {len(row)} cells, but the header has {len(self.names)}. "
            f"Put quotes around a cell that holds {quoted(self.separator)}, or set {option('header_row')}."
        )

    def _check_quotes(self, block: str, row: int) -> None:
        """A cell may span lines, but a quote that is left open swallows the rows after it."""
        try:
            for _ in _rows(io.StringIO(block), self.separator, strict=True):
                row += 1
        except csv.Error:
            raise self.file.refusal(
                f"has a quote in row {row} that is not closed where its cell ends"
            ) from None


def _encoding(file: File, wanted: Sequence[str]) -> str:
    with file.open() as content:
        sample = content.read(source.KEPT_BYTES)
    # A table has too few letters to tell code pages apart, but its header must spell the user's names.
    page = max(CODE_PAGES, key=lambda page: sum(name.encode(page, "replace") in sample for name in wanted))
    found = chardet.detect(
        sample, max_bytes=source.KEPT_BYTES, include_encodings=(*ENCODINGS, page), no_match_encoding=page
    )
    if found["encoding"] is None:
        raise file.refusal("holds binary data, and is not a CSV, xlsx or Parquet file")
    return found["encoding"].replace("ascii", "utf-8")


def _rows(lines: Iterator[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    lines = map(str.strip, lines) if separator == " " else lines
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _layout(
    lines: list[str], separator: str, wanted: Sequence[str], stated: int | None
) -> tuple[tuple[float, ...], str, list[list[str]], Header | None]:
    """The first rows and their header under one separator, after how well they make a table."""
    try:
        rows = list(_rows(iter(lines), separator))
    except csv.Error:
        rows = []
    if (header := find_header(rows, wanted, stated)) is None:
        return (-1,), separator, rows, None
    width, body = len(header.cells), [row for row in rows[header.position + 1 :] if any(row)]
    regular = sum(1 if len(row) == width else 0.5 * (len(row) == width + 1) for row in body) / max(
        len(body), 1
    )
    return (header.found * (0.1 + regular), regular * (width > 1), -header.position), separator, rows, header


def _starts_with_row_names(header: Header, body: list[list[str]]) -> bool:
    """R's write.table gives its first column, the row names, no cell in the header."""
    if len(body) < 3 or any(len(row) != len(header.cells) + 1 or not row[-1] for row in body):
        return False
    first = [row[0] for row in body]
    numbered = first == [str(number + 1) for number in range(len(body))]
    return numbered or (len(set(first)) == len(first) and not any(map(is_figure, first)))


def _next_block(text: TextIO, size: int) -> str:
    """About `size` characters, up to the end of a line that is outside quotes."""
    parts = [text.read(size), text.readline()]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    # An inch mark never closes, so the search has an end.
    while quotes % 2 and len(parts) < 1000 and (line := text.readline()):
        parts.append(line)
        quotes += line.count('"')
    block = "".join(parts)
    return block if not block or block.endswith("\n") else block + "\n"
