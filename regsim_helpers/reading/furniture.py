"""Rows that are known to be no observations at sight: blank rows, units, repeated headers and notes."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from ..errors import InputError
from ..text import listing
from .cells import Cells, TextCells
from .meaning import shown
from .spelling import fold
from .tally import Role

BLANK, UNITS, HEADER, NOTE = "blank row", "row of units", "repeated header", "note"

_PROSE = re.compile(r"^[#*`©(†]|^-{3}|^\w[\w ]*:(\s|$)|\S+\s+\S+\s+\S+")


def find_furniture(
    cells: Mapping[int, Cells], names: Sequence[str], labels: pd.Index, at_top: bool
) -> dict[str, np.ndarray]:
    """The positions of such rows in a chunk, by what they are. None of them holds a number."""
    rows = _rows_without_numbers(cells, names, len(labels))
    if not rows.size:
        return {}
    columns = list(cells.values())
    roles = np.column_stack([column.roles(rows) for column in columns])
    blank = (roles == Role.BLANK).all(axis=1)
    found: dict[str, list[int]] = {BLANK: rows[blank].tolist()}

    words = (roles == Role.WORD) | (roles == Role.NUMBER)
    numeric = np.array([_holds_quantities(column, rows, len(labels)) for column in columns])
    misplaced = words[:, numeric].sum(axis=1)
    lone = (words.sum(axis=1) == 1) & ((roles != Role.BLANK).sum(axis=1) == 1) & (len(columns) > 1)
    dashes = np.isin(roles, (Role.BLANK, Role.MARK)).sum(axis=1) == len(columns)
    named = np.sum([_spells(column, names[position], rows) for position, column in cells.items()], axis=0)
    header = (
        (named > 0) & (2 * named >= (roles != Role.BLANK).sum(axis=1)) & ((named > 1) | (len(columns) == 1))
    )

    # Units stand directly under a header, with only blank rows or other units between.
    under_header = 0 if at_top else -1
    for index in np.flatnonzero(blank | header | lone | dashes | (misplaced > 0)):
        row = int(rows[index])
        if blank[index]:
            under_header += row == under_header
            continue
        texts = [text for column in columns if (text := column.text(row))]
        like_units = misplaced[index] or (dashes[index] and set(texts) <= set("-–—"))
        if header[index]:
            kind, under_header = HEADER, row + 1
        elif row == under_header and like_units and not (lone[index] and _PROSE.search(texts[0])):
            kind, under_header = UNITS, row + 1
        elif (lone[index] and misplaced[index] and len(columns) > 2) or _PROSE.search(texts[0]):
            kind = NOTE
        else:
            after_blank = bool(index > 0 and blank[index - 1] and rows[index - 1] == row - 1)
            goes_on = row + 1 < len(labels) and row + 1 not in rows[index : index + 2]
            _refuse_second_table(texts, names, labels[row], after_blank and goes_on and misplaced[index] > 1)
            continue
        if kind == HEADER and named[index] < len(texts):
            _refuse_second_table(texts, names, labels[row], False)
        found.setdefault(kind, []).append(row)
    return {kind: np.array(positions) for kind, positions in found.items() if positions}


def _rows_without_numbers(cells: Mapping[int, Cells], names: Sequence[str], count: int) -> np.ndarray:
    """A column's own name, such as 2020, does not count as a number."""
    rows = np.arange(count)
    for position, column in cells.items():
        if not rows.size:
            break
        everything = len(rows) == count
        keep = column.roles(slice(None) if everything else rows) != Role.NUMBER
        if names[position].isdigit():
            keep |= column.numbers(".")[rows] == float(names[position])
        rows = rows[keep]
    if rows.size and any(names[position].isdigit() for position in cells):
        # Without a name in words beside them, such numbers are data.
        numbered = np.any([column.roles(rows) == Role.NUMBER for column in cells.values()], axis=0)
        named = sum(_spells(cells[at], names[at], rows) for at in cells if not names[at].isdigit())
        rows = rows[(named > 0) | ~numbered]
    return rows


def _holds_quantities(column: Cells, apart: np.ndarray, count: int) -> bool:
    others = np.ones(count, bool)
    others[apart] = False
    roles = column.roles(others)
    return bool(np.isin(roles, (Role.NUMBER, Role.DATE)).sum() > (roles == Role.WORD).sum())


def _spells(column: Cells, name: str, rows: np.ndarray) -> np.ndarray:
    if not isinstance(column, TextCells):
        return np.zeros(len(rows), int)
    codes, positions = np.unique(column.codes[rows], return_inverse=True)
    key = fold(name)
    alike = [len(text) == len(name) and fold(text) == key for text in column.texts.take(codes).to_pylist()]
    return np.array(alike, int)[positions]


def _refuse_second_table(texts: list[str], names: Sequence[str], label: object, set_apart: bool) -> None:
    """Rows under other names, or under the same names in another order, must not join the first table."""
    keys = set(map(fold, texts))
    if len(keys) == len(texts) > 1 and (set_apart or keys <= set(map(fold, names))):
        raise InputError(
            f"Row {label} starts a second table, with the columns {listing(map(shown, texts), most=4)}. "
            "Keep one table in a file or sheet."
        )
