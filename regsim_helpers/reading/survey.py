"""One visit to one batch: its values as they look on their own, and the evidence on the whole table."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from .cells import Cells, TextCells
from .furniture import BLANK, find_furniture
from .ledger import Ledger, write_ledger
from .meaning import Convention, Meaning, judge
from .numerals import Style
from .options import ReadOptions
from .raw import to_cells
from .source import Batch
from .tally import Tally, too_many

SHORT = "short row"
LISTED_ROWS = 5


@dataclass(frozen=True)
class Piece:
    """A batch's values. A factor is still (codes, spellings), since later batches may add levels."""

    labels: pd.Index
    values: dict[int, np.ndarray | tuple[np.ndarray, list[str]]]
    number: int


@dataclass
class Survey:
    """The evidence of some batches. `counts` and `rows` tell of the rows that were odd, by how."""

    tallies: dict[int, Tally] = field(default_factory=dict)
    styles: set[Style] = field(default_factory=set)
    lengths: list[int] = field(default_factory=list)
    ledger: Ledger = field(default_factory=Ledger)
    counts: Counter[str] = field(default_factory=Counter)
    rows: dict[str, list[object]] = field(default_factory=dict)
    # Each way in which a column was read, with the tally of the batches that were read so.
    readings: dict[tuple[int, Meaning], Tally] = field(default_factory=dict)

    def note_rows(self, kind: str, labels: Sequence[object] | pd.Index) -> None:
        self.counts[kind] += len(labels)
        self.rows[kind] = [*self.rows.get(kind, []), *labels[:LISTED_ROWS]][:LISTED_ROWS]

    def add(self, later: "Survey") -> None:
        """Take in the batch that follows."""
        for position, tally in later.tallies.items():
            self.tallies.setdefault(position, Tally()).add(tally)
        for key, tally in later.readings.items():
            self.readings.setdefault(key, Tally()).add(tally)
        for kind, labels in later.rows.items():
            self.rows[kind] = [*self.rows.get(kind, []), *labels][:LISTED_ROWS]
        self.counts.update(later.counts)
        self.styles |= later.styles
        self.lengths += later.lengths
        if later.ledger.between:
            self.ledger.add(later.ledger)


@dataclass(frozen=True)
class Plan:
    """What is known before a pass over the table. It travels to wherever the batches are.

    Attributes:
        wanted: The positions of the columns to give.
        summed: The positions of the columns in which to look for totals.
        kinds: The kinds that an earlier table has settled. Such a table has no totals or notes.
        meanings: The meanings that an earlier pass has settled.
        totals: The rows to leave out, by batch.
    """

    names: Sequence[str]
    options: ReadOptions
    separator: str | None
    wanted: Sequence[int]
    summed: Sequence[int]
    kinds: Mapping[int, str]
    keeps_every_row: bool
    meanings: Mapping[int, Meaning] = field(default_factory=dict)
    totals: Mapping[int, list[int]] = field(default_factory=dict)

    def convention(self, styles: set[Style]) -> Convention:
        return Convention(self.options.decimal, self.separator, styles)

    def visit(self, batch: Batch) -> tuple[Survey, Piece]:
        """Survey the batch and convert it."""
        survey = Survey()
        cells = {position: self._cells(batch, position) for position in batch.columns}
        labels, cells = self._observations(batch, cells, survey)
        texts = {position: column for position, column in cells.items() if isinstance(column, TextCells)}
        tallies = {at: cells[at].tally(labels) for at in {*self.wanted, *texts}}
        survey.tallies = {position: tallies[position] for position in self.wanted}
        for position, column in cells.items():
            if not isinstance(column, TextCells):
                survey.styles.update(column.styles)
            elif judge(tallies[position], self.convention(set())).kind == "number":
                survey.styles.update(tallies[position].styles)
        convention, values = self.convention(survey.styles), {}
        for position, tally in survey.tallies.items():
            meaning = self.meanings.get(position) or judge(tally, convention, self.kinds.get(position))
            values[position] = _convert(cells[position], meaning)
            survey.readings[position, meaning] = Tally(
                roles=tally.roles, styles=tally.styles, orders=tally.orders
            )
        if self.summed:
            summed = [
                cells[at].numbers(convention.decimal(tallies[at]) if at in tallies else "")
                for at in self.summed
            ]
            survey.ledger = write_ledger(
                batch.number, labels, [*_index_cells(labels), *texts.values()], summed
            )
        survey.lengths = [len(labels)]
        return survey, Piece(labels, values, batch.number)

    def _cells(self, batch: Batch, position: int) -> Cells:
        meaning = self.meanings.get(position)
        decimal = meaning.decimal if meaning else self.options.decimal
        as_levels = (meaning.kind if meaning else self.kinds.get(position)) == "factor"
        return to_cells(batch.columns[position], decimal, self.options.marks, as_levels)

    def _observations(
        self, batch: Batch, cells: dict[int, Cells], survey: Survey
    ) -> tuple[pd.Index, dict[int, Cells]]:
        """The batch without its furniture and the totals that are known."""
        labels, keep = batch.labels, np.ones(len(batch.labels), bool)
        furniture = (
            {} if self.keeps_every_row else find_furniture(cells, self.names, labels, batch.number == 0)
        )
        for kind, rows in furniture.items():
            keep[rows] = False
            if kind != BLANK:
                survey.note_rows(kind, labels[rows])
        if batch.number in self.totals:
            keep[np.flatnonzero(keep)[self.totals[batch.number]]] = False
        if short := [row for row in batch.short if keep[row]]:
            survey.note_rows(SHORT, labels[short])
        if keep.all():
            return labels, cells
        return labels[keep], {position: column.take(keep) for position, column in cells.items()}


def _convert(cells: Cells, meaning: Meaning) -> np.ndarray | tuple[np.ndarray, list[str]]:
    if meaning.kind == "date":
        return cells.days(meaning.day_first)
    if meaning.kind == "number" or not isinstance(cells, TextCells):
        return cells.numbers(meaning.decimal)
    codes, used = pd.factorize(cells.codes)
    if too_many(len(used)):
        return np.empty(0, np.int32), []
    return codes.astype(np.int32), cells.spellings.take(used).to_pylist()


def _index_cells(labels: pd.Index) -> list[TextCells]:
    """A DataFrame's index can hold the word "Total" too."""
    levels = [labels.get_level_values(level) for level in range(labels.nlevels)]
    cells = [to_cells(pd.Series(level), None, ()) for level in levels if level.dtype.kind == "O"]
    return [column for column in cells if isinstance(column, TextCells)]
