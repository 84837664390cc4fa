"""Which columns may serve as predictors when the user names none."""

import re
from functools import lru_cache
from itertools import pairwise

from ... import limits
from ...errors import Note
from ...text import listing, quoted
from .cells import Role
from .levels import is_numbers_as_text
from .meaning import shown, unread_words
from .tally import Tally

ROW_NUMBERS = "row numbers"

_IDENTIFIER = re.compile(
    r"(.* )?(id|ids|uid|uuid|guid|identifier|(?<!of )code|zip|zipcode|postcode|fips|isbn|ssn|sku)( \d+)?"
    r"|id .*|(row|user|customer|patient|subject|order)id|rownames"
)
_NUMBERING = re.compile(
    r"(.* )?(no|nr|num|number|key)|row|obs|observation|case|record|serial|subject|patient|participant"
    r"|respondent|index|idx|invoice|phone|telephone|account|"
)
_QUANTITY = re.compile(
    r"[a-hk-mo-z]( \d+)?|(.* )?(time|trend|period|second|minute|hour|day|week|month|quarter|year|age"
    r"|dose|level|step|trial|rank|size|count|cycle|depth|distance|temp|temperature|concentration"
    r"|experience)s?( .*)?"
)


@lru_cache(maxsize=4096)
def _words(name: str) -> str:
    """`CustomerID` and `customer_id` as `customer id`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced.casefold()))


def is_unnamed(name: str) -> bool:
    return bool(re.fullmatch(r"unnamed \d+( level \d+)?( \d+)?", _words(name)))


def why_unusable(name: str, tally: Tally, kind: str, levels: dict[str, str]) -> str | None:
    """The reason to leave a column out, in a few words."""
    count, filled = len(set(levels.values())), sum(tally.spellings[text] for text in levels)
    if not (tally.filled or levels):
        return "empty"
    if kind == "date" or is_unnamed(name):
        return "dates" if kind == "date" else "no name"
    if words := unread_words(tally, kind):
        return f"numbers mixed with {listing(map(shown, words), most=2)}"
    if kind == "number":
        return None if tally.fractions or len(tally.values) <= 2 else _why_not_a_quantity(name, tally)
    wordy = count > 2 and sum(len(level.split()) for level in levels) > 8 * len(levels)
    reasons = {
        "numbers stored as text": is_numbers_as_text(tally),
        "free text": (wordy and 10 * count > filled) or re.fullmatch("(remark|comment|note)s?", _words(name)),
        "a different text in each row": count == filled,
        "mostly empty": 2 * filled < tally.roles.total() and not tally.too_many,
        # A level costs a coefficient, and needs about five rows to pay for it.
        "too many levels": tally.too_many
        or count > min(limits.FACTOR_LEVELS, max(2, min(10, filled / 2), filled / 5)),
    }
    return next((reason for reason, holds in reasons.items() if holds), None)


def _why_not_a_quantity(name: str, tally: Tally) -> str | None:
    words, (lows, highs, rises) = _words(name), zip(*tally.spans, strict=True)
    if _IDENTIFIER.fullmatch(words):
        return "identifier"
    if _QUANTITY.fullmatch(words) and name != "X":  # R calls a column of row names X.
        return None
    low, high = min(lows), max(highs)
    rising = all(rises) and all(before[1] < after[0] for before, after in pairwise(tally.spans))
    consecutive = high - low == tally.roles[Role.NUMBER] - 1
    # Serial numbers are long, and all of about one length. A count that is called "number" seldom is.
    serial = low >= 1000 and high < 10 * low and "index" not in words
    if _NUMBERING.fullmatch(words) and (rising or ((consecutive or serial) and len(tally.values) > 10)):
        return "identifier"
    return ROW_NUMBERS if consecutive and rising and low in (0, 1) else None


def left_out_note(names: list[str], reasons: dict[int, str]) -> list[Note]:
    """An empty column without a name was never a column."""
    by_reason: dict[str, list[str]] = {}
    for position, reason in reasons.items():
        if not (reason == "empty" and is_unnamed(names[position])):
            by_reason.setdefault(reason, []).append(quoted(names[position]))
    groups = "; ".join(f"{listing(some, most=20)} ({reason})" for reason, some in by_reason.items())
    message = f"Left out as predictors: {groups}. To use such a column, name it among the predictors."
    return [Note("columns", message)] if groups else []
