"""Which row names the columns: the one that holds the names the user asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high

from ..errors import InputError
from ..text import quoted
from .options import option
from .spelling import fold, tidy

SEARCHED_ROWS = 200

_NUMBER = re.compile(r"[-+]?[\d.,]+(e[-+]?\d+)?")


@dataclass(frozen=True)
class Header:
    """The position of the header among the first rows, its cells, and how many wanted names it holds."""

    position: int
    cells: list[str]
    found: int


def find_header(rows: Sequence[Sequence[str]], wanted: Sequence[str], stated: int | None) -> Header | None:
    """The likeliest header among `rows`, or row `stated` (from 1). None if there is no such row."""
    # The digits of a formula would match the data.
    keys = {fold(name) for index, name in enumerate(wanted) if not (index and _NUMBER.fullmatch(name))}
    widths = [sum(1 for cell in row if cell.strip()) for row in rows]
    if not any(widths) or (stated and not any(widths[stated - 1 : stated])):
        return None
    usual = median_high([width for width in widths if width][-20:])

    def header_at(position: int) -> Header:
        row = rows[position]
        return Header(position, [tidy(cell) for cell in row], len(keys.intersection(map(fold, row))))

    def merit(header: Header) -> tuple[int, int]:
        width = widths[header.position]
        return header.found, min(width, usual if header.found else max(usual - 1, 2))

    if stated:
        return header_at(stated - 1)
    # A title or a line of export details may hold a wanted name too, but is narrower than the table.
    wide = [position for position, width in enumerate(widths) if 2 * width >= usual]
    worded = [position for position in wide[1:] if not all(map(is_figure, rows[position][:50]))]
    candidates = wide if any(map(_NUMBER.fullmatch, keys)) else wide[:1] + worded
    return max(map(header_at, candidates), key=merit)


def is_figure(cell: str) -> bool:
    """Whether a cell is empty or a plain number."""
    return not cell.strip() or bool(_NUMBER.fullmatch(cell.strip()))


def column_names(header: Header | None, width: int, table: str, stated: int | None) -> list[str]:
    """The names of `width` columns, with pandas' stand-in for a missing one."""
    if header is None:
        cause = f"has nothing in row {stated}, which {option('header_row')} names" if stated else "is empty"
        raise InputError(f"{quoted(table)} {cause}.")
    if not (header.found or stated) and all(map(is_figure, header.cells)):
        raise InputError(f"{quoted(table)} has no row of column names. Add one above the numbers.")
    cells = header.cells + [""] * (width - len(header.cells))
    return [cell or f"Unnamed: {position}" for position, cell in enumerate(cells)]
