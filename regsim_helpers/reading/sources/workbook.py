"""One sheet of a workbook."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import python_calamine as calamine

from ...errors import find
from ...text import listing, matching, quoted
from ..columns.cells import Cells, Numbers, Texts, cell_text
from ..columns.numerals import EITHER_WAY
from ..columns.tally import Tally
from ..options import ReadOptions, option
from ..storage import Batch
from .header import SEARCHED_ROWS, column_names, find_header
from .source import File, Written


class Workbook(Written):
    """The sheet that the user names, or else the only one with the wanted columns."""

    def __init__(self, file: File, wanted: Sequence[str], options: ReadOptions) -> None:
        try:
            with file.open() as content:
                book = calamine.CalamineWorkbook.from_filelike(content)
            names = _candidates(book, options.sheet)
            sheets = {name: book.get_sheet_by_name(name, load_merged_cells=True) for name in names}
        except calamine.CalamineError:
            raise file.refusal("cannot be read as a workbook: it is damaged or locked") from None
        sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
        depth = SEARCHED_ROWS + (options.header_row or 0)
        tops = {name: [list(map(cell_text, row)) for row in _rows(sheets[name], depth)] for name in sheets}
        headers = {name: find_header(rows, wanted, options.header_row) for name, rows in tops.items()}
        most = max((header.found for header in headers.values() if header), default=0)
        fitting = [name for name, header in headers.items() if header and header.found == most]
        if len(fitting) > 1 and most:
            both = listing(map(quoted, fitting))
            raise file.refusal(f"has these columns in the sheets {both}. Choose one with {option('sheet')}")
        chosen = max(fitting, key=lambda name: sheets[name].height, default="")
        named = chosen if len(sheets) > 1 else options.sheet and (chosen or options.sheet)
        name, header = f"{file.name}, sheet {named}" if named else file.name, headers.get(chosen)
        super().__init__(name, column_names(header, name, options.header_row), options)
        first = header.position + 1 if header else 0
        rows = _rows(sheets[chosen])[first:]
        cells = {position: _cells(column) for position, column in enumerate(zip(*rows, strict=True))}
        self._batch = Batch(pd.RangeIndex(first + 1, first + 1 + len(rows), name="row"), cells)

    def parse(self, tallies: list[Tally]) -> Iterator[Batch]:
        return iter([self._batch] if self._batch.cells else [])


def _cells(column: Sequence[object]) -> Cells:
    if all(type(value) in (float, int) or value == "" for value in column):
        return Numbers(np.array([np.nan if value == "" else value for value in column], float))
    # A stored 1.234 is no thousand, and a fourth decimal says so.
    exact = [f"{x}0" if type(x) is float and re.match(EITHER_WAY, str(x)) else cell_text(x) for x in column]
    return Texts.written(pa.array(exact, pa.string()))


def _candidates(book: calamine.CalamineWorkbook, stated: str | int | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if stated is None:
        return [sheet.name for sheet in sheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
    by_number = {} if matching(stated, names) else {str(number): name for number, name in enumerate(names, 1)}
    return [by_number.get(str(stated)) or find("sheet", stated, names)]


def _rows(sheet: Any, count: int | None = None) -> list[list[Any]]:
    """The rows from A1 on. A cell merged down over several rows holds for each of them."""
    rows = sheet.to_python(skip_empty_area=False, nrows=count)
    with suppress(calamine.MergedCellsNotSupported):
        for (top, left), (bottom, right) in sheet.merged_cell_ranges:
            for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
                row[left] = rows[top][left]
    return rows
