"""One column on its way from cells to values: the evidence, the judgement and the conversion."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError, Note
from ...text import quoted
from ..dataset import Column
from .cells import Cells, Role, Texts, as_texts
from .dates import parse_dates, period_starts
from .levels import check_factor, known_levels, merged, without_gaps
from .meaning import Convention, kind_of, quantity, shown, unread_words
from .tally import Tally, tally_of


@dataclass
class ColumnReader:
    """`use` is "values" or "times". `fitted` is the same column of a fitted model's table."""

    key: str
    name: str
    position: int
    use: str
    recode: Mapping[str, str | None]
    fitted: Column | None
    kind: str = ""
    decimal: str = ""
    day_first: bool | None = None
    levels: dict[str, str] = field(default_factory=dict)
    texts: pa.Array = None  # The texts that stand for a level.
    codes: np.ndarray = field(init=False)  # The level of each, and then -1 for a gap.

    def prepared(self, cells: Cells) -> Cells:
        cells = cells.recoded(self.recode) if self.recode else cells
        if isinstance(cells, Texts) and (self.use == "times" or self.fitted):
            return replace(cells.recoded(period_starts(cells.texts.drop_null())), stored="")
        return cells

    def tally(self, cells: Cells, labels: pd.Index) -> Tally:
        return tally_of(self.prepared(cells), labels)

    def judge(self, tally: Tally, convention: Convention, typed: bool) -> None:
        """Settle the likeliest reading. `accept` says whether it is the only one."""
        self.kind, self.day_first = kind_of(tally, convention, self.fitted), "day" in tally.signs
        self.decimal = convention.decimal(tally, self.fitted.decimal if self.fitted else "")
        if self.kind == "factor":
            texts = [text for text, count in tally.spellings.items() if count]
            texts = texts if typed else without_gaps(texts, self.recode.values())
            self.levels = dict(zip(texts, texts, strict=True)) if typed else merged(texts, tally)

    def accept(self, tally: Tally) -> tuple[Column, list[Note]]:
        """The column with the notes on it, unless it must be refused."""
        name, fitted = self.name, self.fitted
        if not (fitted or self.levels or tally.filled):
            raise InputError(f"Column {quoted(name)} is empty.")
        if self.kind != "factor":
            column, notes = quantity(name, tally, self.kind, self.decimal, fitted or Column("number"))
            self.day_first = column.day_first
            notes = [note for note in notes if self.use == "values" or note.topic == "rows"]
            return replace(column, recode=self.recode) if self.recode else column, notes
        if self.use == "times":
            fault = f"{quoted(name)} has {shown(tally.texts(Role.WORD, Role.DATE)[0])}, which is no time."
            raise InputError(f"Column {fault} Give numbers, dates, or periods such as 2024Q1 and 2024-01.")
        notes, names = check_factor(name, tally, self.levels), list(dict.fromkeys(self.levels.values()))
        return self._coded(self.levels, names if tally.stored == "category" else sorted(names)), notes

    def _coded(self, levels: Mapping[str, str], names: Sequence[str]) -> Column:
        positions = {name: position for position, name in enumerate(names)}
        self.texts = pa.array(levels, pa.large_string())
        self.codes = np.array([*(positions[level] for level in levels.values()), -1])
        return Column("factor", tuple(names), recode=self.recode)

    def values(self, cells: Cells) -> np.ndarray:
        """Floats, or positions among the levels. They cannot be written to."""
        cells = self.prepared(cells)
        if self.kind == "factor":
            texts = as_texts(cells)
            values = self.codes[pc.index_in(texts.texts, self.texts).fill_null(-1).to_numpy()][texts.codes]
        elif self.kind == "date" and isinstance(cells, Texts):
            days, dates = np.full(len(cells.texts), np.nan), cells.text_roles == Role.DATE
            days[dates] = parse_dates(cells.texts.filter(dates), bool(self.day_first))
            values = days[cells.codes]
        else:
            values = cells.numbers(self.decimal).view()
        values.flags.writeable = False
        return values

    def shown(self, parts: list[Cells], tally: Tally) -> np.ndarray:
        """Floats or datetimes if the cells are nothing else, and otherwise their texts."""
        if self.kind == "factor" or unread_words(tally, self.kind):
            texts = [as_texts(self.prepared(part)) for part in parts]
            cells = np.concatenate([part.texts.to_numpy(zero_copy_only=False)[part.codes] for part in texts])
            return np.where(cells == "", None, cells)  # type: ignore[call-overload]
        values = np.concatenate([self.values(part) for part in parts])
        return np.round(values * 86_400_000).astype("datetime64[ms]") if self.kind == "date" else values


class LabelReader(ColumnReader):
    """A factor with its texts as written. They stay in Arrow, since each row may have its own."""

    def prepared(self, cells: Cells) -> Texts:
        return as_texts(cells).recoded(self.recode) if self.recode else as_texts(cells)

    def tally(self, cells: Cells, labels: pd.Index) -> Tally:
        texts = self.prepared(cells)
        texts = texts.take(np.arange(len(labels))) if self.fitted else texts  # Without unused categories.
        return Tally(texts.stored, labels=[texts.texts])

    def judge(self, tally: Tally, convention: Convention, typed: bool) -> None:
        self.kind, self.texts = "factor", pa.concat_arrays(tally.labels).unique().drop_null()
        if not typed:
            self.texts = pa.array(without_gaps(self.texts.to_pylist(), self.recode.values()), self.texts.type)

    def accept(self, tally: Tally) -> tuple[Column, list[Note]]:
        if self.fitted and (levels := self.fitted.levels):
            return self._coded(known_levels(self.name, self.texts.to_pylist(), levels), levels), []
        if not len(self.texts):
            raise InputError(f"Column {quoted(self.name)} is empty.")
        keys = {"text": self.texts}
        with suppress(pa.ArrowInvalid):  # They are sorted as numbers if all are.
            keys = {"number": self.texts.cast(pa.float64()), **keys}
        order = pc.sort_indices(pa.table(keys), [(key, "ascending") for key in keys])
        self.texts = self.texts if tally.stored == "category" else self.texts.take(order)
        self.codes = np.append(np.arange(len(self.texts)), -1)
        return Column("factor", tuple(self.texts.to_numpy(zero_copy_only=False)), recode=self.recode), []
