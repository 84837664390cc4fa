"""One column on its way from cells to values: the evidence, the judgement and the conversion."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import repeat

import numpy as np
import pandas as pd

from ...errors import InputError, Note
from ...text import quoted
from ..dataset import Column
from .cells import Cells, Role, Texts, as_texts
from .dates import parse_dates, period_starts
from .levels import check_factor, in_order, known_levels, merged, without_gaps
from .meaning import Convention, kind_of, read_quantity, shown, unread_words
from .tally import Tally, tally_of


@dataclass
class ColumnReader:
    """`use` is "values", "labels" or "times". `fitted` is the same column of a fitted model's table."""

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
    codes: dict[str, int] = field(default_factory=dict)

    def prepared(self, cells: Cells) -> Cells:
        cells = as_texts(cells) if self.use == "labels" else cells
        cells = cells.recoded(self.recode) if self.recode else cells
        if isinstance(cells, Texts) and self.use != "labels" and (self.use == "times" or self.fitted):
            return replace(cells.recoded(period_starts(cells.texts.drop_null())), stored="")
        return cells

    def tally(self, cells: Cells, labels: pd.Index) -> Tally:
        if self.use != "labels":
            return tally_of(self.prepared(cells), labels)
        texts = as_texts(self.prepared(cells))
        used = np.bincount(texts.codes, minlength=len(texts.texts)) > 0
        distinct = texts.texts.filter(used | (texts.stored == "category")).drop_null()
        return Tally(texts.stored, spellings=Counter(distinct.to_numpy(zero_copy_only=False).tolist()))

    def judge(self, tally: Tally, convention: Convention, typed: bool) -> None:
        """Settle the likeliest reading. `accept` says whether it is the only one."""
        self.kind = "factor" if self.use == "labels" else kind_of(tally, convention, self.fitted)
        self.decimal = convention.decimal(tally, self.fitted.decimal if self.fitted else "")
        self.day_first = "day" in tally.signs
        if self.kind == "factor":
            texts = [text for text, count in tally.spellings.items() if count]
            texts = texts if typed else without_gaps(texts, self.recode.values())
            as_written = typed or self.use == "labels"
            self.levels = dict(zip(texts, texts, strict=True)) if as_written else merged(texts, tally)

    def accept(self, tally: Tally) -> tuple[Column, list[Note]]:
        """The column with the notes on it, unless it must be refused."""
        name, fitted = self.name, self.fitted
        if not (fitted or self.levels or tally.filled):
            raise InputError(f"Column {quoted(name)} is empty.")
        if self.kind != "factor":
            column, notes = read_quantity(name, tally, self.kind, self.decimal, fitted or Column("number"))
            self.day_first = column.day_first
            notes = [note for note in notes if self.use == "values" or note.topic == "rows"]
            return replace(column, recode=self.recode), notes
        if self.use == "times":
            raise InputError(
                f"Column {quoted(name)} has {shown(tally.texts(Role.WORD, Role.DATE)[0])}, which is no time. "
                "Give numbers, dates, or periods such as 2024Q1 and 2024-01."
            )
        notes = check_factor(name, tally, self.levels) if self.use == "values" else []
        names = list(dict.fromkeys(self.levels.values()))
        if fitted:
            names, self.levels = list(fitted.levels), known_levels(name, names, fitted.levels)
        elif tally.stored != "category":
            names = in_order(names) if self.use == "labels" else sorted(names)
        codes = dict(zip(names, range(len(names)), strict=True))
        self.codes = {text: codes[level] for text, level in self.levels.items()}
        return Column("factor", tuple(names), recode=self.recode), notes

    def values(self, cells: Cells) -> np.ndarray:
        """Floats, or positions among the levels. They cannot be written to."""
        cells = self.prepared(cells)
        if self.kind == "factor":
            texts = as_texts(cells)
            codes = map(self.codes.get, texts.texts.to_numpy(zero_copy_only=False), repeat(-1))
            values = np.fromiter(codes, np.intp)[texts.codes]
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
