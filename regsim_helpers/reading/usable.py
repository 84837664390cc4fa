"""Which columns may serve as predictors when the user names none."""

import re
from collections import Counter
from functools import lru_cache

from ..errors import Note
from ..text import listing, quoted
from .meaning import Meaning, is_patchy
from .spelling import Levels
from .tally import Role, Tally

ROW_NUMBERS = "row numbers"

_UNNAMED = re.compile(r"unnamed \d+( level \d+)?( \d+)?")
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


@lru_cache(maxsize=4096)
def named_like_identifier(name: str) -> bool:
    """Whether the name alone calls for a closer look."""
    return any(pattern.fullmatch(_words(name)) for pattern in (_UNNAMED, _IDENTIFIER, _NUMBERING))


def is_unnamed(name: str) -> bool:
    """Whether the header's cell was empty."""
    return bool(_UNNAMED.fullmatch(_words(name)))


def is_empty(tally: Tally, meaning: Meaning, levels: Levels | None) -> bool:
    """Whether the column holds nothing but gaps."""
    return not tally.filled if meaning.kind != "factor" else levels is not None and not levels.names


def why_unusable(name: str, tally: Tally, meaning: Meaning, levels: Levels | None) -> str | None:
    """The reason to leave a column out, in a word or two."""
    if is_empty(tally, meaning, levels):
        return "empty"
    if meaning.kind == "date":
        return None if tally.stored == "duration" else "dates"
    if is_unnamed(name):
        return "no name"
    if meaning.kind == "number":
        return "numbers mixed with text" if is_patchy(tally, meaning) else _why_not_a_quantity(name, tally)
    if levels is None:
        return "too many levels"
    count, filled = len(levels.names), sum((tally.spellings or Counter())[text] for text in levels.codes)
    wordy = count > 2 and sum(len(level.split()) for level in levels.names) > 8 * count
    if (wordy and 10 * count > filled) or re.fullmatch("(remark|comment|note)s?", _words(name)):
        return "free text"
    if count == filled:
        return "a different text in each row"
    if 2 * filled < tally.roles.total():
        return "mostly empty"
    # A level costs a coefficient, and needs about five rows to pay for it.
    return "too many levels" if count > max(2, min(10, filled / 2), filled / 5) else None


def _why_not_a_quantity(name: str, tally: Tally) -> str | None:
    span, count, words = tally.span, tally.roles[Role.NUMBER], _words(name)
    if span is None or len(tally.values) <= 2:
        return None
    if _IDENTIFIER.fullmatch(words):
        return "identifier"
    if _QUANTITY.fullmatch(words) and name != "X":  # R calls a column of row names X.
        return None
    consecutive = span.high - span.low == count - 1
    # Serial numbers are long, and all of about one length. A count that is called "number" seldom is.
    serial = span.low >= 1000 and span.high < 10 * span.low and "index" not in words
    if _NUMBERING.fullmatch(words) and (span.rising or ((consecutive or serial) and len(tally.values) > 10)):
        return "identifier"
    return ROW_NUMBERS if consecutive and span.rising and span.low in (0, 1) else None


def left_out_note(reasons: dict[str, str]) -> list[Note]:
    """One note that names the columns, or none. An empty column without a name was never a column."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in reasons.items():
        if not (reason == "empty" and is_unnamed(name)):
            by_reason.setdefault(reason, []).append(quoted(name))
    groups = "; ".join(f"{listing(names, most=20)} ({reason})" for reason, names in by_reason.items())
    message = f"Left out as predictors: {groups}. To use such a column, name it among the predictors."
    return [Note("columns", message)] if groups else []
