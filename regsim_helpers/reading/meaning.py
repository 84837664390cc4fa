"""What a column means for a regression, judged from its tally, and what the user must be told of it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Literal

from ..errors import InputError, Note
from ..text import counted, listing, quoted
from .numerals import Style
from .options import option
from .tally import FEW_VALUES, Role, Tally

MOSTLY = 0.8
MARKS = {Style.POINT: ".", Style.COMMA: ","}
EITHER = {Style.EITHER_POINT, Style.EITHER_COMMA}


@dataclass(frozen=True)
class Meaning:
    """How to turn cells into values. `decimal` is "" where the table does not settle it."""

    kind: Literal["number", "date", "factor"]
    decimal: str = ""
    day_first: bool = False

    def serves(self, final: "Meaning", tally: Tally) -> bool:
        """Whether a chunk with this tally, read in this way, has the values that `final` would give."""
        if not tally.roles.keys() - {Role.BLANK}:
            return True
        same_mark = self.decimal == final.decimal or tally.styles.keys() <= {Style.BARE}
        same_order = self.day_first == final.day_first or not tally.orders
        return self.kind == final.kind and {"number": same_mark, "date": same_order}.get(self.kind, True)


@dataclass(frozen=True)
class Convention:
    """What the user, the separator and all columns together say about the decimal mark."""

    stated: str | None
    separator: str | None
    shown: Collection[Style]

    def decimal(self, tally: Tally) -> str:
        """The mark that holds in a column; "" if that is open."""
        own = [mark for style, mark in MARKS.items() if style in tally.styles]
        if self.stated or own:
            return self.stated or (own[0] if len(own) == 1 else "")
        elsewhere = [mark for style, mark in MARKS.items() if style in self.shown]
        if len(elsewhere) == 1:
            # Between commas, a lone "1,2" is too little to turn 1.234 into a thousand.
            conflict = self.separator == elsewhere[0] == "," and Style.EITHER_POINT in tally.styles
            return "" if conflict else elsewhere[0]
        if elsewhere or tally.styles.keys() >= EITHER:
            return ""
        # Always three decimals or none is how thousands look, and how fractions do not.
        like_thousands = Style.BARE in tally.styles or bool(tally.units.keys() & set("$£¥"))
        if Style.EITHER_COMMA in tally.styles:
            return "." if self.separator == "," or (like_thousands and self.separator != ";") else ""
        return "." if self.separator == "," or not (like_thousands or self.separator == ";") else ""


def judge(tally: Tally, convention: Convention, kind: str | None = None) -> Meaning:
    """The meaning of a column. `kind` is given where an earlier table has settled it."""
    numbers, dates = tally.roles[Role.NUMBER], tally.roles[Role.DATE]
    if kind is None:
        kind = "number" if tally.stored != "category" and _is_quantity(tally) else "factor"
    if kind == "factor":
        return Meaning("factor")
    if dates > numbers:
        return Meaning("date", day_first="day" in tally.orders)
    return Meaning("number", convention.decimal(tally))


def _is_quantity(tally: Tally) -> bool:
    numbers, dates = tally.roles[Role.NUMBER], tally.roles[Role.DATE]
    if not tally.filled:
        return not tally.roles[Role.NONE]
    if max(numbers, dates) >= MOSTLY * tally.filled:
        return True
    # Between the two, numbers that vary are measurements with gaps; a few that repeat are labels.
    if len(tally.values) > FEW_VALUES:
        return 3 * numbers >= tally.filled
    return 2 * numbers >= tally.filled and 2 * len(tally.values) > max(numbers, 3)


def is_patchy(tally: Tally, meaning: Meaning) -> bool:
    """Whether a number column has more than a few words."""
    return meaning.kind == "number" and tally.roles[Role.NUMBER] < MOSTLY * tally.filled and tally.filled > 10


def check_readable(name: str, tally: Tally, meaning: Meaning, fitted_unit: str = "") -> None:
    """Refuse numbers or dates that can be read in two ways, or that are not in a fitted model's unit."""
    column = f"Column {quoted(name)}"
    if meaning.kind == "date":
        if tally.orders == {"either"} or tally.orders >= {"day", "month"}:
            example = quoted(tally.examples[Role.DATE][0][0])
            raise InputError(
                f"{column} has dates such as {example} that do not show whether the day or the month "
                "comes first. Write them as 2024-01-31."
            )
    elif meaning.kind == "number":
        if not meaning.decimal and (either := sorted(tally.styles.keys() & EITHER)):
            raise InputError(
                f"{column} has {quoted(tally.styles[either[0]])}, where the mark may start the decimals or "
                f'group thousands. Set {option("decimal")} to "." or ",".'
            )
        if len(tally.units) > 1:
            units = listing(map(quoted, sorted(tally.units)))
            raise InputError(f"{column} mixes the units {units}. Write all its numbers in one unit.")
        for unit in tally.units.keys() - {fitted_unit} if fitted_unit else ():
            raise InputError(f"{column} is in {quoted(unit)}, but the model has it in {quoted(fitted_unit)}.")
        if 0 < 2 * tally.units["%"] < tally.roles[Role.NUMBER]:
            raise InputError(
                f'Only some numbers in column {quoted(name)} have a "%", so 25% may mean 25 or 0.25. '
                "Write them all in the same way."
            )


def quantity_notes(name: str, tally: Tally, meaning: Meaning, outcome: str) -> list[Note]:
    """How a number or date column was read. `outcome` says what becomes of a row with a gap."""
    column, notes = f"Column {quoted(name)}", []
    other = Role.NUMBER if meaning.kind == "date" else Role.DATE
    strays = [Role.WORD, other, Role.MARK, Role.NONE]
    if tally.stored not in ("date", "duration") and (count := sum(tally.roles[role] for role in strays)):
        examples = [example for role in strays for example in tally.examples.get(role, [])][:3]
        what = f"is not a {meaning.kind}" if count == 1 else f"are not {meaning.kind}s"
        evidence = f" ({_evidence(examples, count)})" if examples else ""
        message = (
            f"{column} has {counted(count, 'value')} that {what}{evidence}. {those_rows(count, outcome)}"
        )
        notes.append(Note("rows", message, serious=is_patchy(tally, meaning)))
    if meaning.kind == "date":
        held = (
            "durations, read as days"
            if tally.stored == "duration"
            else "dates, read as days since 1970-01-01"
        )
        return [*notes, Note("reading", f"{column} holds {held}.")]
    for unit, count in tally.units.items():
        part = count < tally.roles[Role.NUMBER]
        where = f", which only {count:,} of its {tally.roles[Role.NUMBER]:,} numbers carry" if part else ""
        notes.append(Note("reading", f"{column} was read without the unit {quoted(unit)}{where}.", part))
    if tally.styles.keys() >= MARKS.keys():
        notes.append(Note("reading", f"{column} has both decimal points and decimal commas. Both were read."))
    return notes


def those_rows(count: int, outcome: str) -> str:
    """`That row was left out.`, or the same of several."""
    return f"{'That row was' if count == 1 else 'Those rows were'} {outcome}."


def _evidence(examples: list[tuple[str, object]], count: int) -> str:
    rows: dict[str, list[str]] = {}
    for text, label in examples:
        rows.setdefault(text, []).append(str(label))
    parts = [f"{shown(text)} in row{'s' * (len(at) > 1)} {', '.join(at)}" for text, at in rows.items()]
    return "; ".join(parts) + ", …" * (count > len(examples))


def shown(text: str) -> str:
    """A cell in a message: in quotes, and cut short."""
    return quoted(text if len(text) <= 40 else text[:39] + "…")
