"""Numbers as people write them: 1,234.5 and 1.234,5, (12), $5, 5 kg, 12% and 1:30."""

import re
import unicodedata
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAIN = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
TRUTHS = {"true": 1.0, "false": 0.0}

CURRENCY = r"(?:US|R|C|A|NZ|HK)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
UNIT = (
    r"%|‰|°[CF]?|[kmμ]?g|[kcmμn]?m[23]?|m?[lL]|m?s|min|h|hrs?|hours?|days?|weeks?|months?|years?|yrs?|t|lbs?"
    r"|oz|ft|in|mi|ha|km/h|m/s|mph|mpg|k?Wh?|k?J|kcal|[kM]?Hz|[kMh]?Pa|bar|psi|ppm|pcs|hp|cc|sq ?ft"
)
DRESSED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+])? ?(?P<before>{CURRENCY})? ?(?P<inner>[-+(])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?(?:[eE][-+]?[0-9]+)?)(?P<close>\))?(?P<trailing>-)?"
    rf" ?(?P<after>{CURRENCY}|{UNIT})?(?P<end>\))?"
)
GROUPED = re.compile(
    r"(?P<whole>[1-9][0-9]{0,2}(?P<group>[.,' ])(?:[0-9]{2,3}(?P=group))*[0-9]{3})"
    r"(?:(?!(?P=group))(?P<mark>[.,])(?P<fraction>[0-9]+))?"
)
CLOCK = (
    r"^(?:(?P<days>-?[0-9]+) days?,? \+?)?(?P<sign>-)?(?P<hours>[0-9]+):(?P<minutes>[0-5][0-9])"
    r"(?::(?P<seconds>[0-5][0-9](?:\.[0-9]+)?))? ?(?P<half>[AaPp][Mm])?$"
)
DURATION = "duration"  # The unit of durations and clock times, whatever held them.
# A cheap first test, so that Python looks at no names, codes or dates.
MAY_BE_DRESSED = (
    rf"^(?:[^A-Za-z0-9]|{CURRENCY}){{0,5}}[0-9０-９][^A-Za-z/:]*"
    r"(?:[eE][-+]?[0-9]+)?[^0-9]{0,8}[23]?$"
)
FOOTNOTE = re.compile(r"[0-9][.,]?[²³¹⁰-₉①-⑳]")  # Normalising would turn 11² into 112.
SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})


class Style(IntEnum):
    """What a number shows of the decimal mark. 1.234 and 1,234 show nothing, yet depend on it."""

    BARE = 0
    POINT = 1
    COMMA = 2
    EITHER_POINT = 3
    EITHER_COMMA = 4


MARKS = {Style.POINT: ".", Style.COMMA: ","}
EITHER = {Style.EITHER_POINT, Style.EITHER_COMMA}


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts hold the regular expression."""
    if not len(texts):  # Arrow would still compile the pattern, which costs more than a small table.
        return np.zeros(0, bool)
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def parse_numerals(texts: pa.Array) -> tuple[np.ndarray, np.ndarray, dict[int, str]]:
    """Each text's value (NaN for none, 1.234 for 1,234) and style, and the unit of each that is not plain."""
    values, styles, units = np.full(len(texts), np.nan), np.zeros(len(texts), np.int8), {}
    plain = matches(texts, PLAIN)
    digits, rest = texts.filter(plain), np.flatnonzero(~plain)
    values[plain] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
    marks = Style.POINT * matches(digits, r"\.") + Style.COMMA * matches(digits, ",")
    styles[plain] = marks + 2 * matches(digits, EITHER_WAY)
    for pattern in "[0-9０-９]|(?i:true|false|inf)", f"{MAY_BE_DRESSED}|{CLOCK}|^[-+]?[A-Za-z]+$":
        rest = rest[matches(texts.take(rest), pattern)] if rest.size else rest
    for position, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True):
        if number := _undress(text):
            values[position], styles[position], units[position] = number
    return values, styles, units


def _undress(text: str) -> tuple[float, int, str] | None:
    if re.fullmatch("true|false|[-+]?inf(inity)?", word := text.lower()):
        return TRUTHS[word] if word in TRUTHS else float(word), Style.BARE, ""
    if clock := re.match(CLOCK, text):
        days, sign, hours, minutes, seconds, half = clock.groups("")
        hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
        part = (3600 * hour + 60 * int(minutes) + float(seconds or 0)) / 86_400
        return int(days or 0) + (-part if sign else part), Style.BARE, DURATION
    found = DRESSED.fullmatch(unicodedata.normalize("NFKC", text).translate(SIGNS))
    if not found or FOOTNOTE.search(text):
        return None
    opening, sign, before, inner, digits, closing, trailing, after, end = found.groups("")
    signs = opening + sign + inner + trailing
    # Accounts write 12.50- for a debit, but 2- is a grade.
    if len(signs) > 1 or (signs == "(") != bool(closing or end) or (trailing and digits.isdigit()):
        return None
    if re.match(PLAIN, digits):
        style = Style.POINT * ("." in digits) + Style.COMMA * ("," in digits)
        style += 2 * bool(re.match(EITHER_WAY, digits))
    elif grouped := GROUPED.fullmatch(digits):
        mark = grouped["mark"] or {",": ".", ".": ","}.get(grouped["group"], "")
        style = {".": Style.POINT, ",": Style.COMMA, "": Style.BARE}[mark]
        digits = f"{grouped['whole'].replace(grouped['group'], '')}.{grouped['fraction'] or 0}"
    else:
        return None
    value = float(digits.replace(",", ".")) / (100 if after == "%" else 1)
    return -value if signs in ("-", "(") else value, style, before + after
