"""Numbers, lists and names in words. Nothing here loads a numerical library."""

import re
import unicodedata
from collections.abc import Iterable
from itertools import accumulate
from math import isfinite, isnan

# The most characters in an ordinary name. A survey's questions are longer.
PHRASE = 30
# A terminal would obey these, and the marks that reverse the direction of text.
CONTROL_CODES = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    return CONTROL_CODES.sub("\N{REPLACEMENT CHARACTER}", text)


def matching(name: object, known: Iterable[str]) -> list[str]:
    """The known names that `name` means: itself, or else those that differ in letter case or spacing."""
    known = list(known)
    if exact := [option for option in known if option == str(name)]:
        return exact
    return [option for option in known if folded(option) == folded(name)]


def folded(name: object) -> str:
    """A name without its letter case, its padding and its way of storing accents."""
    return " ".join(unicodedata.normalize("NFKC", str(name)).casefold().split())


def quoted(name: object) -> str:
    """A user's name or value in quotes, on one line."""
    return '"' + printable(" ".join(str(name).splitlines())) + '"'


def listing(items: Iterable[object], most: int = 8) -> str:
    """The items as `a, b and c`, cut short after `most` of them."""
    words = [str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits, with an exponent only if it is very large or small."""
    if not isfinite(value):
        return "–" if isnan(value) else f"{value:g}".replace("inf", "∞")
    if value == 0 or not 1e-4 <= abs(value) < 1e12:
        return f"{value:z.{digits}g}"
    if value == round(value):
        return f"{value:,.0f}"
    exponent = int(f"{value:.{digits - 1}e}".split("e")[1])
    return f"{value:,.{max(digits - 1 - exponent, 0)}f}"


def with_error(value: float, error: float) -> str:
    """`0.543 ± 0.016` or `0.84 ± 0.06`: the error to one digit, or two if it starts with 1."""
    if not error > 0 or isnan(value):
        return number(value)
    decimals = max(-int(f"{error / 2:.3e}".split("e")[1]), 0)
    return f"{value:z,.{decimals}f} ± {error:,.{decimals}f}"


def p_value(p: float) -> str:
    return "–" if isnan(p) else "<0.001" if p < 0.0005 else f"{p:.3f}"


def minus(text: str) -> str:
    """A number's hyphen as a minus sign."""
    return text.replace("-", "−")


def briefly(phrases: Iterable[str], most: int = 6) -> str:
    """A list in words, cut short after `most` phrases, or sooner if they are long."""
    words = list(phrases)
    most = max(sum(length <= PHRASE * most for length in accumulate(map(len, words[:most]))), 1)
    # "and 1 more" would save little.
    return listing(words, most + (len(words) == most + 1))


def named(names: Iterable[object], most: int = 6) -> str:
    return briefly(map(quoted, names), most)


def amount(value: float) -> str:
    return minus(number(float(value)))


def two_places(value: float) -> str:
    return minus(f"{value:z.2f}")


def percent(share: float) -> str:
    """A share that is never rounded to all or nothing."""
    if 0.995 <= share < 1:
        return "over 99%"
    return "under 1%" if 0 < share < 0.005 else f"{share:z.0%}"


def p_is(p: float) -> str:
    if isnan(p):
        return "no p-value"
    text = p_value(float(p))
    return f"p < {text[1:]}" if text.startswith("<") else f"p = {text}"


def times(factor: float) -> str:
    return f"{factor:.1f}" if factor < 10 else f"{factor:,.0f}"
