"""What a column holds, counted so that the counts of its chunks add up."""

from collections import Counter
from dataclasses import dataclass, field
from enum import IntEnum

import numpy as np

from .. import limits
from .numerals import Style

EXAMPLES = 3
FEW_VALUES = 12


class Role(IntEnum):
    """What one cell is. MARK is a typed gap, as "?" is. NONE is a gap only among numbers."""

    BLANK = 0
    GAP = 1
    MARK = 2
    NONE = 3
    NUMBER = 4
    DATE = 5
    WORD = 6


@dataclass(frozen=True)
class Span:
    """The range of whole numbers, by which identifiers are known."""

    low: float
    high: float
    rising: bool

    @classmethod
    def of(cls, numbers: np.ndarray) -> "Span | None":
        """None unless all numbers are whole."""
        if all(np.array_equal(part, np.floor(part)) for part in (numbers[:20], numbers)):
            return cls(numbers.min(), numbers.max(), bool(np.all(numbers[1:] > numbers[:-1])))
        return None

    def then(self, later: "Span") -> "Span":
        rising = self.rising and later.rising and self.high < later.low
        return Span(min(self.low, later.low), max(self.high, later.high), rising)


@dataclass
class Tally:
    """The evidence on what a column means.

    Attributes:
        stored: "date", "duration" or "category" if the source says so.
        roles: The number of cells in each role.
        examples: The first few cells of each role that is not a number, as (text, row label).
        spellings: How often each text occurs, or None if there are too many for a factor.
        values: The different numbers, as long as there are few.
        styles: What the numbers show of their decimal mark, with an example of each style.
        units: How many numbers carry each unit.
        orders: What the dates show of the order of day and month.
    """

    stored: str | None = None
    roles: Counter[Role] = field(default_factory=Counter)
    examples: dict[Role, list[tuple[str, object]]] = field(default_factory=dict)
    spellings: Counter[str] | None = field(default_factory=Counter)
    values: set[float] = field(default_factory=set)
    span: Span | None = None
    styles: dict[Style, str] = field(default_factory=dict)
    units: Counter[str] = field(default_factory=Counter)
    orders: set[str] = field(default_factory=set)

    @property
    def filled(self) -> int:
        """Cells that are a value in any kind of column."""
        return self.roles[Role.NUMBER] + self.roles[Role.DATE] + self.roles[Role.WORD]

    def add(self, later: "Tally") -> None:
        """Take in the rows that follow."""
        if not self.roles[Role.NUMBER]:
            self.span = later.span
        elif later.roles[Role.NUMBER]:
            self.span = self.span.then(later.span) if self.span and later.span else None
        self.stored = self.stored or later.stored
        self.roles.update(later.roles)
        self.units.update(later.units)
        self.orders |= later.orders
        self.styles = later.styles | self.styles
        if len(self.values) <= FEW_VALUES:
            self.values |= later.values
        for role, examples in later.examples.items():
            self.examples[role] = (self.examples.get(role, []) + examples)[:EXAMPLES]
        if self.spellings is not None and later.spellings is not None:
            self.spellings.update(later.spellings)
        if later.spellings is None or too_many(len(self.spellings or ())):
            self.spellings = None


def too_many(spellings: int) -> bool:
    """Whether counting may stop: no factor has so many, even with several spellings a level."""
    return spellings > 4 * limits.FACTOR_LEVELS
