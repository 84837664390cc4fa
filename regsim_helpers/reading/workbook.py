"""One sheet of a workbook."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ..errors import InputError, unknown
from ..text import listing, quoted
from .dataset import Result
from .header import SEARCHED_ROWS, Header, column_names, find_header
from .options import ReadOptions, option
from .raw import cell_text
from .source import Batch, File, Source
from .spelling import fold


class Workbook(Source):
    """The sheet that the user names, or else the only one with the wanted columns."""

    def __init__(self, file: File, wanted: Sequence[str], options: ReadOptions) -> None:
        try:
            with file.open() as content:
                book = CalamineWorkbook.from_filelike(content)
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=True)
                for name in _candidates(book, options.sheet)
            }
        except CalamineError:
            raise file.refusal(
                "cannot be read as a workbook: it is damaged, locked or of another kind"
            ) from None
        sheets = {name: sheet for name, sheet in sheets.items() if sheet.height}
        headers = {name: _header(sheet, wanted, options.header_row) for name, sheet in sheets.items()}
        most = max((header.found for header in headers.values() if header), default=0)
        fitting = [name for name, header in headers.items() if header and header.found == most]
        if len(fitting) > 1 and most:
            raise InputError(
                f"The sheets {listing(map(quoted, fitting))} of {quoted(file.name)} all have these columns. "
                f"Choose one with {option('sheet')}."
            )
        chosen = max(fitting, key=lambda name: sheets[name].height, default="")
        named = chosen if len(sheets) > 1 else options.sheet and (chosen or options.sheet)
        self.name = f"{file.name}, sheet {named}" if named else file.name
        header = headers.get(chosen)
        self.names = column_names(header, 0, self.name, options.header_row)
        self.sheet, self.first_row = sheets[chosen], header.position + 2 if header else 0

    def map(self, function: Callable[[Batch], Result], positions: Sequence[int]) -> Iterator[Result]:
        if rows := _rows(self.sheet)[self.first_row - 1 :]:
            labels = pd.RangeIndex(self.first_row, self.first_row + len(rows), name="row")
            columns = {
                position: pd.Series(
                    [None if row[position] == "" else row[position] for row in rows], dtype=object
                )
                for position in positions
            }
            yield function(Batch(0, labels, columns))


def _candidates(book: CalamineWorkbook, stated: str | int | None) -> list[str]:
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in sheets]
    if stated is None:
        return [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
    by_spelling = {str(number): name for number, name in enumerate(names, 1)} | {
        fold(name): name for name in names
    }
    if fold(str(stated)) not in by_spelling:
        raise unknown("sheet", stated, names)
    return [by_spelling[fold(str(stated))]]


def _header(sheet: Any, wanted: Sequence[str], stated: int | None) -> Header | None:
    rows = _rows(sheet, SEARCHED_ROWS + (stated or 0))
    return find_header([list(map(cell_text, row)) for row in rows], wanted, stated)


def _rows(sheet: Any, count: int | None = None) -> list[list[Any]]:
    """The rows from A1 on. A cell merged down over several rows holds for each of them."""
    rows = sheet.to_python(skip_empty_area=False, nrows=count)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
            row[left] = rows[top][left]
    return rows
