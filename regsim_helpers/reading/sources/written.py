"""What text files and sheets share: cells without types, and rows that are no observations."""

from abc import abstractmethod
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import chain

from ...errors import Note
from ..columns.cells import Role, cell_text
from ..columns.meaning import kind_of
from ..columns.numerals import Style
from ..columns.tally import Tally, tally_of
from ..options import ReadOptions
from ..rows.non_data import blank_rows, find_non_data, named_rows
from ..rows.totals import find_totals
from ..storage import Batch, Store
from .source import Source


class Written(Source):
    """All columns are parsed once and kept, so that the rows do not depend on which are used."""

    typed = False

    def __init__(self, name: str, names: list[str], options: ReadOptions) -> None:
        super().__init__(name, names, options)
        self.options, self._store, self._tallies = options, Store([]), list[Tally]()

    @abstractmethod
    def parse(self, tallies: list[Tally]) -> Iterator[Batch]:
        """Every row under the header. `tallies` are those of the rows that have been given so far."""

    def store(self, positions: Collection[int]) -> Store:
        if self._tallies and not any("lost text" in self._tallies[at].signs for at in self.as_text):
            return self._store
        self.row_notes, self.removed, self._store, self._tallies = [], {}, Store([]), []
        tallies = [Tally() for _ in self.names]
        store = Store(_counted(batch, tallies) for batch in self.parse(tallies))
        kinds = {at: kind_of(tally, self.convention) for at, tally in enumerate(tallies) if tally.filled}
        decimals = {at: self.convention.decimal(tallies[at]) for at in kinds if kinds[at] == "number"}
        has_commas = any(Style.COMMA in tallies[at].styles for at in decimals)
        self.convention = replace(self.convention, has_commas=has_commas)
        data = {cell_text(old) for values in (self.options.recode or {}).values() for old in values}
        for name, tally in zip(self.names, tallies, strict=True):  # Units recur only as often as the header.
            data |= {w for w in tally.texts(Role.WORD) if tally.spellings[w] > 1 + tally.spellings[name]}
        quantities = {at for at in kinds if kinds[at] != "factor"}
        store = self._without(store, find_non_data(store, self.names, quantities, data))
        if decimals and store.lengths and self.has_totals:
            labelling = [at for at in kinds if at not in decimals or tallies[at].roles[Role.WORD] or not at]
            totals, doubtful = find_totals(store, decimals, labelling, self.options.last_row)
            store = self._without(store, {"total": totals} if totals else {})
            message = f"{named_rows(doubtful)} may be a total. Lacking the label or the sums, it stayed in."
            self.row_notes += [Note("rows", message, serious=True)] if doubtful else []
        self._store, self._tallies = store, tallies
        return store

    def _without(self, store: Store, found: dict[str, list[int]]) -> Store:
        for kind, rows in found.items():
            self.removed[kind] = len(rows)
            self.row_notes.append(Note("rows", f"{named_rows(rows)} left out: a {kind} is no observation."))
        labels, batches = list(chain(*found.values())), store.batches(range(len(self.names)))
        return Store(batch.take(~batch.labels.isin(labels)) for batch in batches) if found else store


def _counted(batch: Batch, tallies: list[Tally]) -> Batch:
    batch = batch.take(~blank_rows(list(batch.cells.values())))
    for position, cells in batch.cells.items():
        tallies[position].add(tally_of(cells, batch.labels))
    return batch
