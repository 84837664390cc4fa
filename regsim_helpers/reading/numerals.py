"""Numbers as people write them: 1,234.5 and 1.234,5, (12) and 12-, $5 and 5 kg."""

import re
import unicodedata
from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

PLAIN = r"^[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?$"
EITHER_WAY = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
WORDS = {"true": 1.0, "false": 0.0} | {
    sign + word: float(sign + "inf") for sign in ("", "+", "-") for word in ("inf", "infinity")
}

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
# A cheap first test, so that Python looks at no names, codes or dates.
MAY_BE_DRESSED = (
    rf"^(?:[^A-Za-z0-9]|{CURRENCY}){{0,5}}[0-9０-９][^A-Za-z/:]*"
    r"(?:[eE][-+]?[0-9]+)?[^0-9]{0,8}[23]?$"
)
# Normalising would turn 11² into 112.
FOOTNOTE = re.compile(r"[0-9][.,]?[²³¹⁰-₉①-⑳]")
SIGNS = str.maketrans({"−": "-", "–": "-", "’": "'"})


class Style(IntEnum):
    """What a number shows of the decimal mark. 1.234 and 1,234 show nothing, yet depend on it."""

    BARE = 0
    POINT = 1
    COMMA = 2
    EITHER_POINT = 3
    EITHER_COMMA = 4


@dataclass(frozen=True)
class Numerals:
    """Texts as numbers: NaN where a text is none, and 1.234 where it is 1,234 or 1.234."""

    values: np.ndarray
    styles: np.ndarray
    units: dict[int, str]

    def under(self, decimal: str) -> np.ndarray:
        """The values when `decimal` is the decimal mark, so that the other mark groups thousands."""
        grouped = self.styles == (Style.EITHER_POINT if decimal == "," else Style.EITHER_COMMA)
        values = self.values.copy()
        values[grouped] = np.rint(values[grouped] * 1000)
        return values


def matches(texts: pa.Array, pattern: str) -> np.ndarray:
    """Which texts hold the regular expression."""
    if not len(texts):  # Arrow would still compile the pattern, which costs more than a small table.
        return np.zeros(0, bool)
    return pc.match_substring_regex(texts, pattern).to_numpy(zero_copy_only=False)


def parse_numerals(texts: pa.Array) -> Numerals:
    """Read texts that have no padding and no nulls."""
    values, styles = np.full(len(texts), np.nan), np.zeros(len(texts), np.int8)
    plain = matches(texts, PLAIN)
    if plain.any():
        digits = texts.filter(plain)
        values[plain] = pc.replace_substring(digits, ",", ".").cast(pa.float64()).to_numpy()
        marks = Style.POINT * matches(digits, r"\.") + Style.COMMA * matches(digits, ",")
        styles[plain] = marks + 2 * matches(digits, EITHER_WAY)
    units = {}
    rest = np.flatnonzero(~plain)
    is_word = matches(texts.take(rest), "^(?i:true|false|[-+]?inf(?:inity)?)$")
    with_digits = rest[matches(texts.take(rest), "[0-9０-９]")]
    rest = np.concatenate([rest[is_word], with_digits[matches(texts.take(with_digits), MAY_BE_DRESSED)]])
    for position, text in zip(rest.tolist(), texts.take(rest).to_pylist(), strict=True):
        values[position], styles[position], unit = _undress(text)
        if unit:
            units[position] = unit
    return Numerals(values, styles, units)


def _undress(text: str) -> tuple[float, int, str]:
    """The value, style and unit of a number that has more than digits and a decimal mark."""
    nothing = np.nan, Style.BARE, ""
    if text.lower() in WORDS:
        return WORDS[text.lower()], Style.BARE, ""
    if FOOTNOTE.search(text):
        return nothing
    if not (found := DRESSED.fullmatch(unicodedata.normalize("NFKC", text).translate(SIGNS))):
        return nothing
    opening, sign, before, inner, digits, closing, trailing, after, end = found.groups("")
    signs = opening + sign + inner + trailing
    if len(signs) > 1 or (signs == "(") != bool(closing or end):
        return nothing
    if re.match(PLAIN, digits):
        style = Style.POINT * ("." in digits) + Style.COMMA * ("," in digits)
        style += 2 * bool(re.match(EITHER_WAY, digits))
    elif grouped := GROUPED.fullmatch(digits):
        mark = grouped["mark"] or {",": ".", ".": ","}.get(grouped["group"], "")
        style = {".": Style.POINT, ",": Style.COMMA, "": Style.BARE}[mark]
        digits = f"{grouped['whole'].replace(grouped['group'], '')}.{grouped['fraction'] or 0}"
    else:
        return nothing
    value = float(digits.replace(",", "."))
    return -value if signs in ("-", "(") else value, style, before or after
