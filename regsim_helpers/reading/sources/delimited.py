"""CSV and other text with a separator between the cells."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from statistics import mode
from typing import Any, TextIO

import ftfy
import pandas as pd

from ...errors import Note
from ...progress import progress_bar
from ...text import quoted
from .. import storage
from ..columns.cells import Role
from ..columns.numerals import Style
from ..columns.tally import Tally
from ..columns.usable import is_unnamed
from ..options import ReadOptions, option
from ..rows import named_rows
from ..storage import Batch
from .header import SEARCHED_ROWS, Header, column_names, find_header, is_figure
from .source import File, Written
from .splitting import Splitter, next_block, split_rows

SEPARATORS = (",", ";", "\t", "|", " ")
SAMPLED_BYTES = 2_000_000  # For the encoding. Each million takes 8 ms.
NOT_TEXT = f"holds binary data, or text that needs another value of {option('encoding')}"


class Delimited(Written):
    """A text file, read in blocks of whole rows. Rows are numbered as a spreadsheet shows them."""

    def __init__(self, file: File, wanted: Sequence[str], options: ReadOptions) -> None:
        self.file, self.encoding, notes = file, options.encoding or _encoding(file), []
        if not options.encoding and not self.encoding.startswith("utf"):
            message = f"{quoted(file.name)} is not Unicode, and was read as {self.encoding}."
            notes.append(Note("reading", f"{message} If letters look wrong, set {option('encoding')}."))
        with self._text() as text:
            lines = list(islice(text, SEARCHED_ROWS + (options.header_row or 0))) or [""]
        if "\0" in lines[0]:
            raise file.refusal(NOT_TEXT)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0].lstrip("\ufeff"), re.IGNORECASE)
        lines[0] = "\n" if declared else lines[0].lstrip("\ufeff")
        stated = options.separator or (declared[1] if declared else None)
        sample = "".join(lines) + ("," if "," in lines[0] else ",;")  # One column may have decimal commas.
        marks = stated or [mark for mark in SEPARATORS if mark in sample]
        layouts = [_layout(lines, mark, wanted, options.header_row) for mark in marks]
        _, separator, body, header = max(layouts, key=lambda layout: layout[0])
        if header and _starts_with_row_names(header, body, separator == "," and '"' not in sample):
            header = replace(header, cells=["", *header.cells])
            notes.append(Note("reading", "The header is one name short, so the first column is row names."))
        super().__init__(file.name, column_names(header, file.name, options.header_row), options)
        self.notes, self.first_row = notes, header.position + 2 if header else 0
        count, width = len(self.names), max(len(self.names), mode(map(len, body or [[]])))
        self.convention = replace(self.convention, separator=separator if count > 1 else None)
        self.splitter = Splitter(file, separator, count, width, self.as_text, options.decimal)
        self.block = storage.CHUNK_CELLS * min(8, max(2, sum(map(len, lines)) // (len(lines) * count)))

    @contextmanager
    def _text(self) -> Iterator[TextIO]:
        try:
            with self.file.open() as content:
                yield io.TextIOWrapper(content, self.encoding)
        except UnicodeError:
            raise self.file.refusal(NOT_TEXT) from None
        except csv.Error:
            raise self.file.refusal("has a quote that is never closed") from None

    def parse(self, tallies: list[Tally]) -> Iterator[Batch]:
        """A short first block shows which columns are numbers, and spares a small file loading Polars."""
        row, size, short = self.first_row, self.block // 128 + 1, list[int]()
        with self._text() as text, progress_bar(self.file.status.st_size, f"Reading {self.name}", "B") as bar:
            for _ in islice(split_rows(text, self.splitter.separator), row - 1):
                pass
            while block := next_block(text, size):
                styles = dict(self._styles(tallies)) if row > self.first_row else None
                cells, lacking = self.splitter.split(block, row, styles)
                labels = pd.RangeIndex(row, row + len(cells[0].roles), name="row")
                yield Batch(labels, dict(enumerate(cells)))
                row, size, short = labels.stop, self.block, short + lacking
                bar.update(len(block))
        if short:
            self.row_notes.append(Note("rows", f"{named_rows(short)}: too few cells. The last are gaps."))
        self._check_unnamed(tallies)

    def _styles(self, tallies: list[Tally]) -> Iterator[tuple[int, Style]]:
        """The columns that have been plain numbers so far, but for their units and a slip."""
        for position, tally in enumerate(tallies):
            numbers, mark = tally.roles[Role.NUMBER], self.convention.decimal(tally)
            odd = "dressed" in tally.signs or set(tally.texts(Role.GAP)) - {"NA", "NaN", "nan"}
            plain = numbers > 0 and not odd and tally.filled + tally.roles[Role.MARK] <= numbers + 2
            shown = tally.styles.keys() - {Style.BARE}
            alike = (Style.COMMA, Style.EITHER_COMMA) if mark == "," else (Style.POINT, Style.EITHER_POINT)
            if plain and position not in self.as_text and (not shown or (mark and shown <= set(alike))):
                yield position, alike[0] if shown or self.convention.separator == "," else Style.BARE

    def _check_unnamed(self, tallies: list[Tally]) -> None:
        """Ticks under a survey's question have few values, or a second row of names. Split numbers do not."""
        after = max((at + 1 for at, name in enumerate(self.names) if not is_unnamed(name)), default=0)
        if self.convention.separator == "," and not self.options.separator and 0 < after < len(tallies):
            extra, whole = tallies[after], not any(tally.fractions for tally in tallies)
            if len(extra.values) > 2 and not extra.roles[Role.WORD] and (whole or extra.roles[Role.BLANK]):
                fault = f"has numbers in column {after + 1}, which has no name, so commas may have split"
                cure = f'If they have not, name the column or set {option("separator")} to ","'
                raise self.file.refusal(f"{fault} numbers in two. {cure}")


def _encoding(file: File) -> str:
    with file.open() as content:
        sample = content.read(SAMPLED_BYTES)  # If it is cut short, it must not end inside a letter.
    sample = sample.rstrip(bytes(range(128, 256))) if len(sample) == SAMPLED_BYTES else sample
    return ftfy.guess_bytes(sample)[1].removeprefix("sloppy-").removesuffix("-variants")


def _layout(lines: list[str], separator: str, wanted: Sequence[str], stated: int | None) -> tuple[Any, ...]:
    """The first rows and their header under one separator, after how well they make a table."""
    rows = []
    with suppress(csv.Error):
        rows = list(split_rows(lines, separator))
    if (header := find_header(rows, wanted, stated)) is None:
        return (-1,), separator, rows, None
    width, body = len(header.cells), [row for row in rows[header.position + 1 :] if any(row)]
    regular = sum({width: 1, width + 1: 0.5}.get(len(row), 0) for row in body) / max(len(body), 1)
    return (header.found * (0.1 + regular), regular * (width > 1), -header.position), separator, body, header


def _starts_with_row_names(header: Header, body: list[list[str]], bare_commas: bool) -> bool:
    """R's write.table gives its first column, the row names, no cell in the header. Split decimals do too."""
    if len(body) < 3 or any(len(row) != len(header.cells) + 1 or not row[-1] for row in body):
        return False
    first = [row[0] for row in body]
    if first == [str(number + 1) for number in range(len(body))]:
        return not (bare_commas and all(row[-1].isdigit() for row in body))
    return len(set(first)) == len(first) and not any(map(is_figure, first))
