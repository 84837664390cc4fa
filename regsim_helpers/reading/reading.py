"""From a source to a dataset.

Each batch is converted as it looks on its own, while the evidence on the whole table adds up. That one pass
is enough unless it finds totals, or a batch was read in a way that the whole column contradicts.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import accumulate

from ..errors import InputError, Note
from ..text import listing, quoted
from .dataset import Column, Dataset
from .factors import factor_notes, known_levels, own_levels, too_many_levels
from .ledger import Row
from .meaning import Meaning, check_readable, judge, quantity_notes, shown
from .options import ReadOptions
from .source import Batch, Source
from .spelling import Levels
from .storage import Finish, Rows, Spool, visit_one, visit_remote
from .survey import LISTED_ROWS, SHORT, Piece, Plan, Survey
from .tally import Tally
from .totals import find_totals
from .usable import ROW_NUMBERS, is_empty, left_out_note, why_unusable

TOTAL = "total"
SINGULARS = {TOTAL: "total or other summary"}
PLURALS = {"row of units": "rows of units", TOTAL: "totals or other summaries"}


class Reading:
    """The columns at the positions `named`, and those of `optional` that are usable."""

    def __init__(
        self,
        source: Source,
        options: ReadOptions,
        named: Sequence[int],
        optional: Sequence[int],
        like: Mapping[str, Column] | None,
    ) -> None:
        self.source, self.named, self.optional, self.like = source, named, optional, like or {}
        names, wanted = source.names, [*named, *optional]
        everything = range(len(names))
        # Labels and sums of a totals row are looked for at both ends of the table, whatever the model.
        context = sorted({*everything[:12], *everything[-4:], *wanted[:8]})
        self.positions = sorted({*context, *wanted}) if source.typed else everything
        kinds = {at: self.like[names[at]].kind for at in wanted if names[at] in self.like}
        summed = context if like is None else []
        self.plan = Plan(
            names, options, source.separator, wanted, summed, kinds, source.typed and like is not None
        )

    def dataset(self) -> Dataset:
        survey, spool = self._pass()
        totals, doubtful = find_totals(survey.ledger)
        self.plan = replace(self.plan, summed=[], totals=_by_batch(totals))
        if totals:
            survey, spool = self._pass()
            survey.note_rows(TOTAL, [row.label for row in totals])
        if not any(tally.roles for tally in survey.tallies.values()):
            raise InputError(f"{quoted(self.source.name)} has no rows of data.")
        convention = self.plan.convention(survey.styles)
        meanings = {
            at: judge(tally, convention, self.plan.kinds.get(at)) for at, tally in survey.tallies.items()
        }
        self.plan = replace(self.plan, meanings=meanings)
        if not all(used.serves(meanings[at], tally) for (at, used), tally in survey.readings.items()):
            again, spool = self._pass()
            survey.tallies = again.tallies

        levels = {
            at: self._levels(at, survey.tallies[at]) for at in meanings if meanings[at].kind == "factor"
        }
        reasons = self._unusable(survey.tallies, meanings, levels)
        kept = [position for position in self.plan.wanted if position not in reasons]
        notes = [*self.source.notes, *_row_notes(survey, doubtful)]
        notes += left_out_note({self.source.names[at]: reason for at, reason in reasons.items()})
        for position in kept:
            notes += self._accept(
                position, survey.tallies[position], meanings[position], levels.get(position)
            )
        removed = {kind: count for kind, count in survey.counts.items() if kind != SHORT}
        factors = {at: found for at, found in levels.items() if found}
        units = {at: next(iter(survey.tallies[at].units), "") for at in kept}
        return self._store(spool, units, factors, notes, removed)

    def _pass(self) -> tuple[Survey, Spool]:
        survey, spool = Survey(), Spool()
        visit = partial(_visit, self.plan, not self.source.remote)
        for part, piece in self.source.map(visit, self.positions):
            survey.add(part)
            if piece:
                spool.append(piece)
            for position in self.named:  # Refuse now, not after the last of ten million rows.
                tally = survey.tallies[position]
                if tally.spellings is None and not tally.values and not tally.orders and self._is_text(tally):
                    raise too_many_levels(self.source.names[position])
        self.starts = [0, *accumulate(survey.lengths)]
        return survey, spool

    def _is_text(self, tally: Tally) -> bool:
        return not self.like and judge(tally, self.plan.convention(set())).kind == "factor"

    def _levels(self, position: int, tally: Tally) -> Levels | None:
        name = self.source.names[position]
        return known_levels(name, tally, self.like[name].levels) if name in self.like else own_levels(tally)

    def _unusable(
        self,
        tallies: Mapping[int, Tally],
        meanings: Mapping[int, Meaning],
        levels: Mapping[int, Levels | None],
    ) -> dict[int, str]:
        names = self.source.names
        reasons = {
            at: why_unusable(names[at], tallies[at], meanings[at], levels.get(at)) for at in self.optional
        }
        # Where 1, 2, 3, … is all there is, it is the predictor.
        spared = ROW_NUMBERS if all(reasons.values()) else None
        return {position: reason for position, reason in reasons.items() if reason and reason != spared}

    def _accept(self, position: int, tally: Tally, meaning: Meaning, levels: Levels | None) -> list[Note]:
        """The notes on a column that will be used, unless it must be refused."""
        name = self.source.names[position]
        outcome = "not predicted" if self.like else "left out"
        if name not in self.like and is_empty(tally, meaning, levels):
            raise InputError(f"Column {quoted(name)} is empty.")
        if meaning.kind != "factor":
            check_readable(name, tally, meaning, self.like[name].unit if name in self.like else "")
            return quantity_notes(name, tally, meaning, outcome)
        if levels is None:
            raise too_many_levels(name)
        return [] if name in self.like else factor_notes(name, tally, levels, outcome)

    def _store(
        self,
        spool: Spool,
        units: dict[int, str],
        levels: dict[int, Levels],
        notes: list[Note],
        removed: dict[str, int],
    ) -> Dataset:
        """`units` has an entry for each column that is kept."""
        names, kept = self.source.names, list(units)
        name, count = Counter(names[position] for position in kept).most_common(1)[0] if kept else ("", 0)
        if count > 1:
            raise repeated_name(name, count)
        columns = {
            names[at]: Column("factor", levels[at].names)
            if at in levels
            else Column("number", unit=units[at])
            for at in kept
        }
        finish = Finish({names[position]: position for position in kept}, levels, self.starts)
        if self.source.remote:
            visit = partial(self.source.map, positions=self.positions)
            return Rows(columns, notes, removed, True, partial(visit_remote, visit, self.plan, finish))
        if spool.file:
            return Rows(columns, notes, removed, True, partial(spool.visit, finish))
        snapshot = getattr(self.source, "frame", None)
        return Rows(columns, notes, removed, False, partial(visit_one, spool.whole(finish)), snapshot)


def repeated_name(name: str, count: int) -> InputError:
    """The refusal of a name that does not tell which column is meant."""
    return InputError(f"{count} columns are called {quoted(name)}. Give each its own name.")


def _visit(plan: Plan, with_values: bool, batch: Batch) -> tuple[Survey, Piece | None]:
    survey, piece = plan.visit(batch)
    return survey, piece if with_values else None


def _by_batch(rows: list[Row]) -> dict[int, list[int]]:
    positions: dict[int, list[int]] = {}
    for row in rows:
        positions.setdefault(row.place[0], []).append(row.place[1])
    return positions


def _rows(labels: Sequence[object], count: int) -> str:
    listed = [*map(str, labels), *([f"{count - len(labels):,} more"] if count > len(labels) else [])]
    return f"Row{'s' * (count > 1)} {listing(listed)}"


def _row_notes(survey: Survey, doubtful: list[Row]) -> list[Note]:
    notes = []
    for kind, count in survey.counts.items():
        rows, one = _rows(survey.rows[kind], count), count == 1
        if kind == SHORT:
            message = (
                f"{rows} {'has' if one else 'have'} fewer cells than the header. The last were taken as gaps."
            )
        elif one:
            message = f"{rows} is a {SINGULARS.get(kind, kind)}, not an observation. It was left out."
        else:
            message = f"{rows} are {PLURALS.get(kind, kind + 's')}, not observations. They were left out."
        notes.append(Note("rows", message))
    if doubtful:
        rows = _rows([row.label for row in doubtful[:LISTED_ROWS]], len(doubtful))
        message = (
            f"{rows}, labelled {shown(doubtful[0].text)}, did not add up as a total and stayed in the data."
        )
        notes.append(Note("rows", message))
    return notes
