"""Whether a column holds numbers, dates or levels, and the refusal of cells that have two readings."""

import re
from dataclasses import dataclass

from ...errors import InputError, Note
from ...text import counted, listing, quoted
from ..dataset import Column
from ..options import option
from .cells import Role
from .numerals import CURRENCY, DURATION, EITHER, MARKS, TWO_PARTS, Style
from .tally import EXAMPLES, FEW_VALUES, Tally

SLIPS = 0.1  # Words that each occur once are gaps up to this share of the cells. More would bias a fit.
DATA_WORD = r"(?i)[\d<>≤≥]|\b(control|placebo|vehicle|nil|zero|never|trace|bdl|lo[dq]|over|under|below)\b"
READINGS = {
    "date": "dates, read as days since 1970-01-01",
    DURATION: "durations or clock times, read as days: 6:00 hours is 0.25",
    "%": "percentages, read as fractions: 12% is 0.12",
}


@dataclass(frozen=True)
class Convention:
    """The user's decimal mark, the file's separator, and whether any column has decimal commas."""

    stated: str | None = None
    separator: str | None = None
    has_commas: bool = False

    def decimal(self, tally: Tally, fitted: str = "") -> str:
        """The mark that holds in a column; "" if that is open. Another column can only leave it open."""
        own, either = [MARKS[style] for style in MARKS if style in tally.styles], tally.styles.keys() & EITHER
        if self.stated or own:
            return self.stated or (own[0] if len(own) == 1 else "")
        if (tally.stored or self.separator == ",") and either == {Style.EITHER_POINT}:
            return "" if fitted == "," else "."
        if fitted or len(either) != 1 or self.separator == ";" or self.has_commas:
            return fitted
        # Always three decimals or none is how thousands look, and how fractions do not.
        like_thousands = Style.BARE in tally.styles or bool(tally.units.keys() & set("$£¥"))
        if either == {Style.EITHER_COMMA}:
            return "." if self.separator == "," or like_thousands else ""
        return "" if like_thousands else "."


def kind_of(tally: Tally, convention: Convention, fitted: Column | None = None) -> str:
    """A "number", "date" or "factor". Typed text is a factor, and other cells are what most look like."""
    numbers, dates = tally.roles[Role.NUMBER], tally.roles[Role.DATE]
    if tally.stored == "date" or ("date" in tally.signs and 2 * dates >= tally.filled):
        return "date"
    if not fitted and (tally.stored == "category" or (tally.stored == "text" and not convention.stated)):
        return "factor"
    # Numbers that vary are measurements even as a minority. A few that repeat may be codes among codes.
    share = 1 / 3 if len(tally.values) > FEW_VALUES else 1 / 2
    return "number" if fitted or numbers >= share * tally.filled else "factor"


def unread_words(tally: Tally, kind: str) -> list[str]:
    """The texts that are data among numbers or dates, so that leaving out their rows would bias a fit."""
    words = tally.texts(Role.WORD, Role.NUMBER if kind == "date" else Role.DATE) if kind != "factor" else []
    # Beside counts, None may mean zero. Beside measurements it is Python's gap.
    gaps = {"Na", "Nan", "None"} if tally.fractions or kind == "date" else {"Na", "Nan"}
    words = [text for text in words if text not in gaps]
    data = [text for text in words if tally.spellings[text] > 1 or re.search(DATA_WORD, text)]
    alike = len({text.casefold() for text in words}) < len(words)
    return data or (words if alike or len(words) > min(SLIPS * tally.filled, EXAMPLES - 2) else [])


def quantity(name: str, tally: Tally, kind: str, decimal: str, fitted: Column) -> tuple[Column, list[Note]]:
    """A column of numbers or dates with the notes on it, unless its cells can be read in two ways."""
    column, orders, units = f"Column {quoted(name)}", tally.signs & {"day", "month"}, sorted(tally.units)
    day_first = "day" in orders if len(orders) == 1 else None if orders else fitted.day_first
    # People often type a currency sign on some rows only. Other units may differ from the bare numbers'.
    units = units[1:] if len(units) == 2 and not units[0] and re.fullmatch(CURRENCY, units[1]) else units
    unit, fault = "date" if kind == "date" else "".join(units).replace(TWO_PARTS, DURATION), ""
    bare = "" if unit or not tally.filled else READINGS.get(fitted.unit, "")
    if words := unread_words(tally, kind):
        fault = f"has {kind}s and {found_at(tally, words)}. Give each a value with {option('recode')}, "
        fault += f"list it in missing, or write {as_factor(name)} for a factor"
    elif kind == "date" and day_first is None and (orders or "either" in tally.signs):
        fault = "has dates that do not show whether the day or the month comes first. Write 2024-01-31"
    elif kind == "date" and tally.signs >= {"19", "20"}:
        fault = "has dates whose two-digit years do not show their century. Write the years in full"
    elif not decimal and (either := sorted(tally.styles.keys() & EITHER)):
        fault = f"has {quoted(tally.styles[either[0]])}, where the mark may start the decimals or group "
        fault += f'thousands. Set {option("decimal")} to "." or ","'
    elif len(units) > 1:
        examples = listing([shown(tally.units[unit]) if unit else "bare numbers" for unit in units], most=4)
        fault = f"mixes units: it has {examples}. Write all its numbers in one unit, or use recode"
    elif unit and fitted.unit not in ("", unit):
        fault = f"is in {quoted(unit)}, but the model has it in {quoted(fitted.unit)}"
    elif bare and fitted.unit == "%" and any(abs(value) > 1 for value in tally.values):
        fault = f"has bare numbers past 1, but the model's were {bare}. Write the % sign"
    if fault:
        raise InputError(f"{column} {fault}.")
    told = [f"holds {READINGS[unit]}"] if unit in READINGS else []
    told += [f"was read without the unit {quoted(unit)}"] if unit and not told else []
    told += [f"has bare numbers, and the model's were {bare}"] if bare else []
    told += [f"has two-digit years, read as {century}xx" for century in tally.signs & {"19", "20"}]
    told += ["has both decimal points and decimal commas"] if tally.styles.keys() >= MARKS.keys() else []
    notes = [Note("reading", f"{column} {sentence}.") for sentence in told]
    if count := tally.roles[Role.WORD] + tally.roles[Role.MARK]:
        found = found_at(tally, tally.texts(Role.WORD, Role.MARK))
        notes.append(Note("rows", f"{column} has {counted(count, 'gap')} among its {kind}s: {found}."))
    return Column("number", (), unit, decimal if any(tally.styles) else "", day_first), notes


def found_at(tally: Tally, texts: list[str]) -> str:
    """`"5+" (6 rows, first in row 11)`, and so on."""
    counts = {text: f"{n:,} rows, first in " if (n := tally.spellings[text]) > 1 else "" for text in texts}
    return listing([f"{shown(text)} ({counts[text]}row {tally.examples[text][1]})" for text in texts], 4)


def as_factor(name: str) -> str:
    return f"C({name})" if name.isidentifier() else f"C(`{name}`)"


def shown(text: str) -> str:
    """A cell in a message: in quotes, and cut short."""
    return quoted(text if len(text) <= 40 else text[:39] + "…")
