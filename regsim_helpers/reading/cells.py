"""One column of one chunk, from any source, before we know what the whole column means."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .dates import DATE, date_orders, parse_dates
from .numerals import EITHER_WAY, PLAIN, Numerals, Style, matches, parse_numerals
from .spelling import PADDING, SILENT_GAPS, TYPED_GAP
from .tally import EXAMPLES, FEW_VALUES, Role, Span, Tally, too_many


@dataclass(frozen=True)
class NumberCells:
    """Cells that are all numbers or gaps. `written` is True where even a gap was written, as NA is."""

    values: np.ndarray
    stored: str | None = None
    styles: dict[Style, str] = field(default_factory=dict)
    written: np.ndarray | None = None

    def roles(self, rows: np.ndarray | slice) -> np.ndarray:
        gap = Role.BLANK if self.written is None else self.written[rows] * Role.GAP
        return np.where(np.isnan(self.values[rows]), gap, Role.DATE if self.stored else Role.NUMBER)

    def text(self, row: int) -> str:
        return ""

    def numbers(self, decimal: str) -> np.ndarray:
        return self.values

    def days(self, day_first: bool) -> np.ndarray:
        return self.values

    def take(self, keep: np.ndarray) -> "NumberCells":
        return replace(self, values=self.values[keep], written=None)

    def tally(self, labels: pd.Index) -> Tally:
        gaps = np.isnan(self.values)
        numbers = self.values[~gaps] if gaps.any() else self.values
        roles = Counter(
            {Role.DATE if self.stored else Role.NUMBER: len(numbers), Role.BLANK: int(gaps.sum())}
        )
        return _with_numbers(Tally(self.stored, +roles, styles=dict(self.styles)), numbers)


@dataclass(frozen=True)
class TextCells:
    """Cells as positions in a list of their different texts, each of which is read once."""

    codes: np.ndarray
    spellings: pa.Array
    texts: pa.Array
    text_roles: np.ndarray
    numerals: Numerals
    stored: str | None = None

    @classmethod
    def parse(cls, codes: np.ndarray, spellings: pa.Array, missing: Sequence[str]) -> "TextCells":
        """`codes` is -1 for an empty cell."""
        spellings = pa.concat_arrays([spellings.cast(pa.large_string()), pa.array([""], pa.large_string())])
        codes = np.where(codes < 0, len(spellings) - 1, codes)
        texts = pc.utf8_trim(spellings, PADDING)
        numerals = parse_numerals(texts)
        roles = np.where(np.isnan(numerals.values), Role.WORD, Role.NUMBER).astype(np.int8)
        rest = np.flatnonzero(roles == Role.WORD)
        roles[rest[pc.equal(texts.take(rest), "").to_numpy(zero_copy_only=False)]] = Role.BLANK
        rest = np.flatnonzero(roles == Role.WORD)
        # Each pattern takes long to compile, so a cheaper one first rules out most columns.
        dated = rest[matches(texts.take(rest), r"[0-9].*[0-9]")]
        roles[dated[matches(texts.take(dated), DATE)]] = Role.DATE
        others = rest[matches(texts.take(rest), "|".join(_PATTERNS.values()))]
        for role, pattern in _PATTERNS.items():
            roles[others[matches(texts.take(others), pattern)]] = role
        if missing:
            marked = pc.is_in(texts, pa.array(missing, texts.type)).to_numpy(zero_copy_only=False)
            marked |= np.isin(numerals.values, marked_numbers(missing))
            roles[marked], numerals.values[marked] = Role.GAP, np.nan
            spellings = pc.if_else(marked, pa.scalar("", texts.type), spellings)
        return cls(codes, spellings, texts, roles, numerals)

    def roles(self, rows: np.ndarray | slice) -> np.ndarray:
        return self.text_roles[self.codes[rows]]

    def text(self, row: int) -> str:
        return self.texts[self.codes[row]].as_py()

    def numbers(self, decimal: str) -> np.ndarray:
        return self.numerals.under(decimal)[self.codes]

    def days(self, day_first: bool) -> np.ndarray:
        days, dates = np.full(len(self.texts), np.nan), self.text_roles == Role.DATE
        days[dates] = parse_dates(self.texts.filter(dates), day_first)
        return days[self.codes]

    def take(self, keep: np.ndarray) -> "TextCells":
        return replace(self, codes=self.codes[keep])

    def tally(self, labels: pd.Index) -> Tally:
        counts = np.bincount(self.codes, minlength=len(self.texts))
        used, by_role = counts > 0, np.bincount(self.text_roles, counts)
        tally = Tally(self.stored, +Counter({Role(role): int(count) for role, count in enumerate(by_role)}))
        roles = self.roles(slice(None))
        for role in tally.roles.keys() - {Role.BLANK, Role.GAP}:
            rows = np.flatnonzero(roles == role)[:EXAMPLES]
            tally.examples[role] = [(self.text(row), labels[row]) for row in rows]
        if too_many(used.sum()):
            tally.spellings = None
        else:
            # Every category counts, even one unused here, so that their order survives the chunks.
            listed = used | bool(self.stored)
            texts = self.spellings.filter(listed).to_pylist()
            tally.spellings = Counter()
            for text, count in zip(texts, counts[listed].tolist(), strict=True):
                tally.spellings[text] += count
        if Role.DATE in tally.roles:
            tally.orders = date_orders(self.texts.filter(used & (self.text_roles == Role.DATE)))
        if Role.NUMBER not in tally.roles:
            return tally
        used &= self.text_roles == Role.NUMBER
        for style in Style:
            shown = used & (self.numerals.styles == style) & (self.numerals.values != 0)
            if shown.any():
                tally.styles[style] = self.texts[shown.argmax()].as_py()
        for position, unit in self.numerals.units.items():
            tally.units[unit] += int(counts[position] * used[position])
        tally.units = +tally.units
        return _with_numbers(tally, self.numerals.values[self.codes[roles == Role.NUMBER]])


Cells = NumberCells | TextCells

_PATTERNS = {
    Role.NONE: "^(?i:none|na|nan|null)$",
    Role.MARK: TYPED_GAP,
    Role.GAP: "^(?:" + "|".join(gap.replace("\\", r"\\") for gap in SILENT_GAPS) + ")$",
}


def _with_numbers(tally: Tally, numbers: np.ndarray) -> Tally:
    if len(numbers):
        values = set(numbers[: 2 * FEW_VALUES].tolist())
        if len(values) <= FEW_VALUES:
            values = set(pd.unique(numbers)[: FEW_VALUES + 1].tolist())
        tally.values, tally.span = values, Span.of(numbers)
    return tally


def marked_numbers(missing: Sequence[str]) -> np.ndarray:
    """The marks of a gap that are numbers, so that -999 also covers -999.0."""
    return parse_numerals(pa.array(missing, pa.string())).values


def plain_numbers(texts: pa.Array, decimal: str | None) -> NumberCells | None:
    """The short way for a column of plain numbers whose first cells show its decimal mark, if it has one."""
    head = pc.utf8_trim(texts[:64].drop_null(), PADDING)
    plain = head.filter(matches(head, PLAIN))
    if 2 * len(plain) < len(head) or (content := texts.buffers()[2]) is None:
        return None
    styles: dict[Style, str] = {}
    characters = np.frombuffer(content, np.uint8)
    sure = plain.filter(~matches(plain, EITHER_WAY))
    for mark, style in ((".", Style.POINT), (",", Style.COMMA)):
        if (characters == ord(mark)).any():
            shown = sure.filter(matches(sure, f"[{mark}]"))
            if styles or not len(shown) or decimal not in (None, mark):
                return None
            styles[style] = shown[0].as_py()
    written = (
        texts.is_valid().to_numpy(zero_copy_only=False) if texts.null_count else np.ones(len(texts), bool)
    )
    if Style.COMMA in styles:
        texts = pc.replace_substring(texts, ",", ".")
    values = _cast(texts) if head.equals(plain) and head.equals(texts[:64].drop_null()) else None
    if values is None:
        texts = pc.ascii_trim_whitespace(texts)
        written = pc.not_equal(texts, "").fill_null(False).to_numpy(zero_copy_only=False)
        values = _cast(pc.if_else(pc.is_in(texts, pa.array(["", *SILENT_GAPS], texts.type)), None, texts))
    if values is None:
        return None
    return NumberCells(values, None, styles or {Style.BARE: ""}, written)


def _cast(texts: pa.Array) -> np.ndarray | None:
    with suppress(pa.ArrowInvalid):
        return texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return None
