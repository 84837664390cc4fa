"""What a column holds, counted so that the counts of its batches add up."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from ... import limits
from .cells import Cells, Numbers, Role, Texts
from .dates import date_signs
from .numerals import DURATION, Style

FEW_VALUES = 12  # Up to this many different numbers may be codes. More are measurements.
EXAMPLES = 50  # Texts of each role that a batch gives, for a message and to see whether a word recurs.
HEAD = 32  # Numbers that usually show that a column is not of whole numbers, with no pass over it.


@dataclass
class Tally:
    """The evidence on what a column means."""

    stored: str = ""
    roles: Counter[int] = field(default_factory=Counter)
    examples: dict[str, tuple[int, object]] = field(default_factory=dict)  # With the first row of each.
    spellings: Counter[str] = field(default_factory=Counter)  # Only the examples, if `too_many`.
    too_many: bool = False
    labels: list[pa.Array] = field(default_factory=list)  # By batch, the texts of a column of labels.
    values: set[float] = field(default_factory=set)  # As long as there are few.
    spans: list[tuple[float, float, bool]] = field(default_factory=list)  # By batch: low, high, rising.
    fractions: bool = False
    styles: dict[Style, str] = field(default_factory=dict)  # This and `units` have an example of each.
    units: dict[str, str] = field(default_factory=dict)
    signs: set[str] = field(default_factory=set)  # Those of `date_signs`, "dressed" and "lost text".

    @property
    def filled(self) -> int:
        """Cells that are a value in any kind of column."""
        return self.roles[Role.NUMBER] + self.roles[Role.DATE] + self.roles[Role.WORD]

    def texts(self, *roles: int) -> list[str]:
        return [text for text, (role, _) in self.examples.items() if role in roles]

    def add(self, later: "Tally") -> None:
        self.stored = later.stored if later.stored == "recoded" else self.stored or later.stored
        self.roles.update(later.roles)
        self.spellings.update(later.spellings)
        self.spans += later.spans
        self.labels += later.labels
        self.signs |= later.signs
        self.too_many, self.fractions = self.too_many or later.too_many, self.fractions or later.fractions
        self.styles, self.units = later.styles | self.styles, later.units | self.units
        self.examples = self.examples | later.examples | self.examples
        self.values |= later.values if len(self.values) <= FEW_VALUES else set()


def tally_of(cells: Cells, labels: pd.Index) -> Tally:
    tally = _of_texts(cells, labels) if isinstance(cells, Texts) else _of_numbers(cells)
    if tally.roles[Role.NUMBER]:
        numbers = cells.numbers(".")
        numbers = numbers if tally.roles[Role.NUMBER] == len(numbers) else numbers[~np.isnan(numbers)]
        tally.fractions = any((part != np.floor(part)).any() for part in (numbers[:HEAD], numbers))
        tally.values = set(numbers[:HEAD].tolist())
        if not tally.fractions:
            tally.spans = [(numbers.min(), numbers.max(), bool((numbers[1:] > numbers[:-1]).all()))]
        if len(tally.values) <= FEW_VALUES and len(numbers) > HEAD:
            tally.values = set(pd.unique(numbers)[: FEW_VALUES + 1].tolist())
    return tally


def _of_numbers(cells: Numbers) -> Tally:
    values, head = cells.values, cells.values[:HEAD]
    # Nothing rests on how many gaps a typed column of fractions has, so they are not counted.
    gaps = 0 if cells.style is None and (head > np.floor(head)).any() else np.count_nonzero(np.isnan(values))
    tally = Tally(cells.stored)
    tally.roles[Role.NUMBER], tally.roles[Role.BLANK] = len(values) - int(gaps), int(gaps)
    if gaps < len(values):
        tally.signs = set() if cells.style is None else {"lost text"}
        tally.styles = {cells.style or Style.BARE: ""}
        tally.units = {DURATION if cells.stored == "duration" else "": ""}
    return tally


def _of_texts(cells: Texts, labels: pd.Index) -> Tally:
    roles, texts, (values, styles, units) = cells.text_roles, cells.texts, cells.numerals
    counts, first = np.bincount(cells.codes, minlength=len(roles)), np.zeros(len(roles), np.intp)
    first[cells.codes[::-1]] = np.arange(len(cells.codes))[::-1]
    used = counts > 0
    tally = Tally(cells.stored, too_many=used.sum() > 4 * limits.FACTOR_LEVELS)
    # Every category is listed, even one unused here, so that their order survives the batches.
    listed = (used | (cells.stored == "category")) & (not tally.too_many)
    for role in set(roles[used].tolist()):
        codes = np.flatnonzero(used & (roles == role))
        tally.roles[role] = int(counts[codes].sum())
        for code in codes[: 1 if role in (Role.NUMBER, Role.DATE) else EXAMPLES]:
            tally.examples[texts[code].as_py()], listed[code] = (role, labels[first[code]]), True
    for text, count in zip(texts.filter(listed).to_pylist(), counts[listed].tolist(), strict=True):
        tally.spellings[text] = tally.spellings.get(text, 0) + count
    del tally.spellings[None]
    if tally.roles[Role.DATE] and not cells.stored:
        tally.signs = date_signs(texts.filter(used & (roles == Role.DATE)))
    tally.signs |= {"dressed"} if units else set()
    # Zero is the same in every unit and style, and the user's own values have neither.
    used[list(cells.given)] = False
    telling = np.flatnonzero(used & (roles == Role.NUMBER) & (values != 0))
    for style, at in zip(*np.unique(styles[telling], return_index=True), strict=True):
        tally.styles[Style(style)] = texts[telling[at]].as_py()
    by_unit = {units.get(code, ""): code for code in (telling[::-1] if units else telling[:1]).tolist()}
    tally.units = {unit: texts[code].as_py() for unit, code in by_unit.items()}
    return tally
