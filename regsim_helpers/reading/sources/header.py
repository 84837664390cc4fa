"""Which row names the columns: the one that holds the names the user asked for."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

from ...errors import InputError
from ...text import folded, quoted
from ..columns.cells import PADDING
from ..options import option

SEARCHED_ROWS = 200

_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")
is_figure = re.compile(rf"\s*+({_NUMBER.pattern})?\s*").fullmatch  # Whether a cell is empty or a number.


@dataclass(frozen=True)
class Header:
    """The position of the header among the first rows, its cells, and how many wanted names it holds."""

    position: int
    cells: list[str]
    found: int


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str], stated: int | None) -> Header | None:
    """The likeliest header among these rows, or row `stated` (from 1). None if there is no such row."""
    # The digits of a formula would match the data.
    keys = {folded(name) for index, name in enumerate(wanted) if not (index and _NUMBER.fullmatch(name))}
    widths = [sum(map(bool, map(str.strip, row))) for row in rows]
    if not any(widths) or (stated and not any(widths[stated - 1 : stated])):
        return None
    usual = median_high([width for width in widths if width][-20:])

    def header_at(position: int) -> Header:
        cells = [unicodedata.normalize("NFC", cell).strip(PADDING) for cell in rows[position]]
        return Header(position, cells, len(keys.intersection(map(folded, cells))))

    def merit(header: Header) -> tuple[int, int]:
        if not header.found:
            return 0, min(widths[header.position], max(usual - 1, 2))
        # A row of data may hold a wanted name as a level, but has fewer words than the header.
        return header.found, min(usual, sum(not is_figure(cell) for cell in header.cells))

    if stated:
        return header_at(stated - 1)
    # A title may hold a wanted name too, but is narrow. A survey names only some columns, but has all cells.
    wide = [at for at, n in enumerate(widths) if 2 * n >= usual or (n > 1 and len(rows[at]) >= usual)]
    worded = [position for position in wide[1:] if not all(map(is_figure, rows[position][:50]))]
    candidates = wide if any(map(_NUMBER.fullmatch, keys)) else wide[:1] + worded
    return max(map(header_at, candidates), key=merit)


def column_names(header: Header | None, table: str, stated: int | None) -> list[str]:
    """The names of the columns, with pandas' stand-in for a missing one."""
    if header is None:
        cause = f"has nothing in row {stated}, which {option('header_row')} names" if stated else "is empty"
        raise InputError(f"{quoted(table)} {cause}.")
    if not (header.found or stated) and all(map(is_figure, header.cells)):
        raise InputError(f"{quoted(table)} has no row of column names. Add one above the numbers.")
    return [cell or f"Unnamed: {position}" for position, cell in enumerate(header.cells)]
