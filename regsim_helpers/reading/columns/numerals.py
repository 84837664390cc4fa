"""Numbers as people write them: 1,234.5 and 1.234,5, (12), $5, 5 kg, 12% and 1:30."""

import re
import unicodedata
from enum import IntEnum

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

PLAIN = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"

CURRENCY = r"(?:US|R|C|A|NZ|HK)?\$|[€£¥₹₩₽₺₪]|USD|EUR|GBP|CHF|JPY|CAD|AUD|CNY|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
UNIT = (
    r"%|‰|°[CF]?|[kmμ]?g|[kcmμn]?m[23]?|m?[lL]|m?s|min|h|hrs?|hours?|days?|weeks?|months?|years?|yrs?|t|lbs?"
    r"|oz|ft|in|mi|ha|km/h|m/s|mph|mpg|k?Wh?|k?J|kcal|[kM]?Hz|[kMh]?Pa|bar|psi|ppm|pcs|hp|cc|sq ?ft|[kKM]|bn"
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
CLOCK = r"^(?:(-?\d+) days?,? \+?)?(-)?(\d+)(?::([0-5]\d))?(?::([0-5]\d))?(\.\d+)? ?([AaPp][Mm])?$"
SPAN = r"^PT\d|^(?:\d+ ?(?:d|days?|h|hr|hours?|m|min|minutes?|s|sec) ?){2,4}$"
DURATION, TWO_PARTS = "duration", "h:mm"  # Two units, since 45:10 beside 1:02:03 may be minutes.
# A cheap first test, so that Python looks at no names, codes or dates.
MAY_BE_DRESSED = rf"^(?:[^A-Za-z0-9]|{CURRENCY}){{0,5}}[0-9０-９][^A-Za-z/:]*(?:[eE][-+]?\d+)?\D{{0,8}}[23]?$"
FOOTNOTE = re.compile(r"[0-9][.,]?[²³¹⁰-₉①-⑳]")  # Normalising would turn 11² into 112.
SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})


class Style(IntEnum):
    """What a number shows of the decimal mark. 1.234 and 1,234 show nothing, yet depend on it."""

    BARE, POINT, COMMA, EITHER_POINT, EITHER_COMMA = 0, 1, 2, 3, 4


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
    for pattern in "[0-9０-９]|(?i:true|false|inf)", f"{MAY_BE_DRESSED}|{CLOCK}|{SPAN}|^[-+]?[A-Za-z]+$":
        rest = rest[matches(texts.take(rest), pattern)] if rest.size else rest
    for position, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True):
        if number := _undress(text):
            values[position], styles[position], units[position] = number
    return values, styles, units


def _undress(text: str) -> tuple[float, int, str] | None:
    if re.fullmatch("true|false|[-+]?inf(inity)?", word := text.lower()):
        return float({"true": "1", "false": "0"}.get(word, word)), Style.BARE, ""
    if (clock := re.match(CLOCK, text)) and (clock[4] or (clock[7] and not clock[6])):
        days, sign, hours, minutes, seconds, fraction, half = clock.groups("")
        hour = int(hours) % 12 + 12 * (half.lower() == "pm") if half else int(hours)
        first = 60 if fraction and not seconds else 3600  # 1:02.5 starts with minutes.
        part = (first * (hour + int(minutes or 0) / 60) + float(f"0{seconds}{fraction}")) / 86_400
        unit = DURATION if seconds or fraction or half else TWO_PARTS
        return int(days or 0) + (-part if sign else part), Style.BARE, unit
    if re.match(SPAN, text) and pd.notna(span := pd.to_timedelta(text, errors="coerce")):
        return span.total_seconds() / 86_400, Style.BARE, DURATION
    found = DRESSED.fullmatch(unicodedata.normalize("NFKC", text).translate(SIGNS))
    if not found or FOOTNOTE.search(text):
        return None
    opening, sign, before, inner, digits, closing, trailing, after, end = found.groups("")
    signs = opening + sign + inner + trailing
    is_grade = trailing and re.fullmatch(r"\d+|\d[.,]\d", digits)  # Such as 2-, but 12.50- is a debit.
    if len(signs) > 1 or (signs == "(") != bool(closing or end) or is_grade:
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
    return -value if signs in ("-", "(") else value, style, before + re.sub(r"(?<=\w\w)s$", "", after)
