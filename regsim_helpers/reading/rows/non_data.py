"""Rows that are known at sight to be no observations: blank rows, units, repeated headers and notes."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from ...errors import InputError
from ...text import folded, listing
from ..columns.cells import Cells, Role, as_texts
from ..storage import Batch, Store

_REMARK = r"^[#*`©(†]|^---|^\w[\w ]*:(\s|$)"
_BOUND = r"^[<>≤≥]|^\d+\+$"


def blank_rows(columns: Sequence[Cells]) -> np.ndarray:
    blank = columns[0].roles == Role.BLANK
    for cells in columns[1:]:
        blank &= blank.any() and cells.roles == Role.BLANK
    return blank


def find_non_data(
    store: Store, names: Sequence[str], quantities: Collection[int], data: Collection[str]
) -> dict[str, list[int]]:
    """Their labels, by what they are. A word is misplaced among `quantities`, unless it is known `data`."""
    found: dict[str, list[int]] = {}
    under_header, header = 0, [folded(name) for name in names if not name.startswith("Unnamed: ")]
    for batch in store.batches(range(len(names))):
        suspects = _suspects(batch, names, list(quantities))
        columns = [as_texts(cells) for cells in batch.cells.values()] if suspects else []
        for count, (row, misplaced) in enumerate(suspects):
            texts = [text for cells in columns if (text := cells.texts[cells.codes[row]].as_py())]
            position, label, keys = batch.start + row, batch.labels[row], list(map(folded, texts))
            at_end = position + len(suspects) - count == sum(store.lengths)
            remark, lone = re.search(_REMARK, texts[0]), len(texts) == 1
            prose = lone and (remark or ((misplaced or at_end) and len(texts[0].split()) > 2))
            like_units = (misplaced or set(texts) <= set("-–—")) and not (prose and " " in texts[0])
            set_apart = misplaced > 1 and not at_end and label - 1 not in batch.labels
            if keys == header:
                kind, under_header = "repeated header", position + 1
            elif not prose and any(text in data or re.search(_BOUND, text) for text in texts):
                continue
            elif position == under_header and like_units:
                kind, under_header = "row of units", position + 1
            elif prose or (misplaced and (remark or (lone and len(names) > 2))):
                kind = "note"
            elif len(set(keys)) == len(keys) > 1 and (set_apart or set(keys) <= set(header)):
                raise InputError(f"Row {label} starts a second table. Keep one table in a file or sheet.")
            else:
                continue
            found.setdefault(kind, []).append(label)
    return found


def _suspects(batch: Batch, names: Sequence[str], quantities: list[int]) -> list[list[int]]:
    """Rows with no number but a column's name, and few cells or misplaced words; each with those words."""
    rows = np.arange(len(batch.labels) if quantities else 0)
    for position, cells in batch.cells.items():
        own = float(names[position]) if names[position].isdecimal() else np.nan
        if not (rows := rows[(cells.roles[rows] != Role.NUMBER) | (cells.numbers(".")[rows] == own)]).size:
            return []
    roles = np.array([cells.roles[rows] for cells in batch.cells.values()])
    misplaced, filled = (roles[quantities] == Role.WORD).sum(axis=0), (roles != Role.BLANK).sum(axis=0)
    sparse = np.where(filled == 1, roles.max(axis=0) == Role.WORD, roles.max(axis=0) == Role.MARK)
    return np.column_stack([rows, misplaced])[sparse | (misplaced > 0)].tolist()


def named_rows(labels: Sequence[object]) -> str:
    """`Row 7`, or `Rows 7 and 9`."""
    return f"{'Row' if len(labels) == 1 else 'Rows'} {listing(labels, most=5)}"
