"""Rows that may sum up others, with the sums around them. The ledgers of a table's chunks add up."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from .cells import TextCells
from .numerals import matches
from .sums import column_sums, running_totals
from .tally import Role

SUM = (
    r"(?:sub|grand)?[- ]?totals?|totale|totaal|totalt|sum|summe|suma|somme|(?:ins)?gesamt"
    r"|zwischensumme|(?:gesamt|teil)?ergebnis|sous-total|razem|итого|всего|合计|合計"
)
MEAN = r"means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio"
SPREAD = r"median|std|st\.? ?dev|sd|standard deviation|variance"
VAGUE = r"all|overall|min|minimum|max|maximum|count|n"
LABEL = rf"(?i)(?:^|[ (])(?:{SUM}|{MEAN})(?:$|[ :.)])|^(?:{SPREAD}|{VAGUE})[.:]?$"


@dataclass(frozen=True)
class Row:
    """A row that may be a total: where it is (chunk, position), its label in the index, and its numbers."""

    place: tuple[int, int]
    label: object
    values: np.ndarray
    text: str = ""
    among_numbers: bool = False
    adds_up: bool = False

    def says(self, words: str) -> bool:
        """Whether the row's text is one of `words` and nothing else."""
        return bool(re.fullmatch(rf"(?i)(?:{words})[.:]?", self.text))


@dataclass
class Ledger:
    """Suspects in order. Of the other rows: the sums around each suspect, the two ends, the extremes."""

    suspects: list[Row] = field(default_factory=list)
    between: list[np.ndarray] = field(default_factory=list)
    ends: list[Row] = field(default_factory=list)
    lowest: Any = np.nan
    highest: Any = np.nan

    def add(self, later: "Ledger") -> None:
        """Take in the rows that follow."""
        joint = [self.between.pop() + later.between[0]] if self.between else later.between[:1]
        self.between += joint + later.between[1:]
        self.suspects += later.suspects
        self.lowest, self.highest = np.fmin(self.lowest, later.lowest), np.fmax(self.highest, later.highest)
        ends = self.ends + later.ends
        self.ends = ends[:1] + ends[1:][-1:]


def write_ledger(
    number: int, labels: pd.Index, texts: Iterable[TextCells], columns: Sequence[np.ndarray]
) -> Ledger:
    """The ledger of chunk `number`, from the cells that may hold a label and the numbers of some columns."""
    labelled: dict[int, tuple[str, bool]] = {}
    for cells in texts:
        words = np.flatnonzero(cells.text_roles == Role.WORD)
        if (codes := words[matches(cells.texts.take(words), LABEL)]).size:
            # A text that often follows itself is a level, such as "Average" between "Good" and "Poor".
            repeats = np.bincount(
                cells.codes[1:][cells.codes[1:] == cells.codes[:-1]], minlength=len(cells.texts)
            )
            rows = np.flatnonzero(np.isin(cells.codes, codes[repeats[codes] < 3]))
            roles = np.bincount(cells.roles(slice(None)), minlength=len(Role))
            numeric = roles[Role.NUMBER] + roles[Role.DATE] > max(2, roles[Role.WORD] - len(rows)) * 2
            labelled = {row: (cells.text(row), bool(numeric)) for row in rows.tolist()} | labelled

    def row_at(position: int) -> Row:
        values = np.array([column[position] for column in columns])
        text, among_numbers = labelled.get(position, ("", False))
        return Row((number, position), labels[position], values, text, among_numbers, position in running)

    # Only the first chunk is known to begin where a group does.
    running = set(running_totals(columns) if number == 0 else ())
    suspects = sorted({*labelled, *running})
    starts, stops = [0, *(row + 1 for row in suspects)], [*suspects, len(labels)]
    spans = list(zip(starts, stops, strict=True))
    filled = [(start, stop) for start, stop in spans if stop > start]
    ends = sorted({filled[0][0], filled[-1][1] - 1}) if filled else []
    between = [column_sums([column[start:stop] for column in columns]) for start, stop in spans]
    others = [np.delete(column, suspects) if suspects else column for column in columns]
    extremes = (np.array([f.reduce(column, initial=np.nan) for column in others]) for f in (np.fmin, np.fmax))
    return Ledger([row_at(row) for row in suspects], between, [row_at(row) for row in ends], *extremes)
