"""One column of some consecutive rows, before we know what the whole column means."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import DATE, as_days
from .numerals import Style, matches, parse_numerals

PADDING = " \t\r\n\0\u00a0\u2007\u202f\u200b\u3000\ufeff"
WRITTEN_GAP = r"^(?:NA|NaN|nan|NULL|null|<NA>|NaT|\\N)$"
TYPED_GAP = r"^(?:na|NAN|(?i:n/a|n\.a\.?|null|missing|\?+|\.+|…|:|[-–—]+|#N/A|#NV|#[A-Z/0]+[!?]|#{3,}))$"


class Role:
    """What a cell is. Programs write a GAP, and people type a MARK. NumPy is slow to compare an enum."""

    BLANK, GAP, MARK, NUMBER, DATE, WORD = range(6)


@dataclass(frozen=True)
class Texts:
    """Cells as positions among their different texts, each parsed once. The last is null, for no text."""

    codes: np.ndarray
    texts: pa.Array
    stored: str = ""  # "text" or "category" in a typed source.
    given: tuple[int, ...] = ()  # The texts that the user supplied.

    @classmethod
    def of(cls, codes: np.ndarray, texts: pa.Array, stored: str = "") -> "Texts":
        """`codes` is -1 for an empty cell."""
        texts = pa.concat_arrays([texts.cast(pa.large_string()), pa.nulls(1, pa.large_string())])
        return cls(codes % len(texts) if codes.min(initial=0) < 0 else codes, texts, stored)

    @classmethod
    def written(cls, cells: pa.Array) -> "Texts":
        """The cells of a file, in which padding means nothing."""
        encoded = pc.utf8_trim(cells, PADDING).dictionary_encode()
        return cls.of(encoded.indices.to_numpy(), encoded.dictionary)

    @cached_property
    def numerals(self) -> tuple[np.ndarray, np.ndarray, dict[int, str]]:
        values, styles, units = parse_numerals(pc.utf8_trim(self.texts.fill_null(""), PADDING))
        styles[list(self.given)] = Style.BARE
        return values, styles, units

    @cached_property
    def text_roles(self) -> np.ndarray:
        roles = np.where(np.isnan(self.numerals[0]), Role.WORD, Role.NUMBER).astype(np.int8)
        roles[~(np.asarray(pc.binary_length(self.texts)) > 0)] = Role.BLANK
        if not (words := np.flatnonzero(roles == Role.WORD)).size:
            return roles
        # The pattern of dates takes long to compile, so a cheaper one first rules out most columns.
        dated = words[matches(self.texts.take(words), r"[0-9].*[0-9]")]
        roles[dated[matches(self.texts.take(dated), DATE)]] = Role.DATE
        for role, pattern in (Role.MARK, TYPED_GAP), (Role.GAP, WRITTEN_GAP):
            roles[words[matches(self.texts.take(words), pattern)]] = role
        return roles

    @property
    def roles(self) -> np.ndarray:
        return self.text_roles[self.codes]

    def rows_matching(self, pattern: str) -> Iterator[tuple[str, int]]:
        """The text and position of each cell that is a word and holds the regular expression."""
        found = self.text_roles == Role.WORD
        found[found] = matches(self.texts.filter(found), pattern)
        rows = np.flatnonzero(found[self.codes])
        return zip(self.texts.take(self.codes[rows]).to_pylist(), rows.tolist(), strict=True)

    def numbers(self, decimal: str) -> np.ndarray:
        """The values when `decimal` is the decimal mark, so that the other mark groups thousands."""
        values, styles, _ = self.numerals
        grouped = styles == (Style.EITHER_POINT if decimal == "," else Style.EITHER_COMMA)
        with np.errstate(over="ignore"):
            return np.where(grouped, np.round(values * 1000, 2), values)[self.codes]

    def take(self, rows: np.ndarray) -> "Texts":
        used, codes = np.unique(self.codes[rows], return_inverse=True)
        return Texts.of(codes, self.texts.take(used), self.stored)

    def recoded(self, new: Mapping[str, str | None]) -> "Texts":
        """With other texts in the place of some. A number also stands for its other spellings."""
        keys, values = (pa.array(list(part), self.texts.type) for part in (new, new.values()))
        by_value = pc.index_in(self.numerals[0], pa.array(parse_numerals(keys)[0], from_pandas=True))
        found = pc.coalesce(pc.index_in(pc.utf8_trim(self.texts, PADDING), keys), by_value)
        given = tuple(np.flatnonzero(found.is_valid()).tolist())
        # Typed text is read as numbers only if the user asks: by recoding to numbers, or by naming its gaps.
        asked = np.isfinite(parse_numerals(values.drop_null())[0]).any() or (self.stored == "text" and given)
        texts = pc.if_else(found.is_valid(), values.take(found), self.texts)
        stored = "recoded" if asked and self.stored else self.stored
        return Texts(self.codes, texts, stored, given + self.given)


@dataclass(frozen=True)
class Numbers:
    """Cells that are all numbers or gaps."""

    values: np.ndarray
    stored: str = ""  # "date" or "duration" if they are days.
    origin: pd.Series | None = None  # Their typed column, which keeps every digit.
    style: Style | None = None  # Only if they were parsed from text.

    @cached_property
    def as_texts(self) -> Texts:
        column = self.values if self.origin is None else self.origin
        if column.dtype == np.int64 and column.min() >= 0 and column.max() < 2 * len(column):
            seen = np.bincount(column) > 0  # Twice as fast as hashing, for group numbers.
            return Texts.of((seen.cumsum() - 1)[np.asarray(column)], pa.array(np.flatnonzero(seen)))
        codes, distinct = pd.factorize(column)
        texts = np.asarray(distinct) if distinct.dtype.kind in "iu" else list(map(cell_text, distinct))
        return Texts.of(codes, pa.array(texts))

    @property
    def roles(self) -> np.ndarray:
        return np.where(np.isnan(self.values), np.int8(Role.BLANK), np.int8(Role.NUMBER))

    def numbers(self, decimal: str) -> np.ndarray:
        return self.values

    def take(self, rows: np.ndarray) -> "Numbers":
        origin = None if self.origin is None else self.origin.iloc[rows]
        return replace(self, values=self.values[rows], origin=origin)

    def recoded(self, new: Mapping[str, str | None]) -> "Cells":
        if any(new.values()) and not self.stored:
            return self.as_texts.recoded(new)
        gaps = np.isin(self.values, [] if self.stored else parse_numerals(pa.array(list(new)))[0])
        return replace(self, values=np.where(gaps, np.nan, self.values), origin=None) if gaps.any() else self


Cells = Numbers | Texts


def as_texts(cells: Cells) -> Texts:
    return cells if isinstance(cells, Texts) else cells.as_texts


def typed_cells(series: pd.Series) -> Cells:
    """The cells of a column that has a type, as they are."""
    if series.dtype == np.float64:
        return Numbers(series.to_numpy())
    held = pd.api.types.infer_dtype(series)
    if held == "categorical":
        levels = pa.array(map(cell_text, series.cat.categories), pa.string())
        return Texts.of(series.cat.codes.to_numpy(np.int32), levels, "category")
    if held in ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty"):
        return Numbers(series.to_numpy(np.float64, na_value=np.nan), origin=series)
    if held in ("datetime64", "datetime", "date", "period"):
        moments = pd.Series(pd.PeriodIndex(series).to_timestamp()) if held == "period" else series
        return Numbers(as_days(moments), "date", series)
    if held in ("timedelta64", "timedelta", "time"):
        spans = pd.to_timedelta(series.map(str, na_action="ignore") if held == "time" else series)
        return Numbers(np.asarray(spans / pd.Timedelta(days=1), float), "duration", series)
    codes, distinct = pd.factorize(series if held == "string" else series.map(cell_text, na_action="ignore"))
    return Texts.of(codes, pa.table([pa.array(distinct)], ["text"])[0].combine_chunks(), "text")


def cell_text(value: object) -> str:
    """A stored value as a spreadsheet shows it."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 2**53:
        return str(int(value))
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)
