"""Dates as days since 1970-01-01."""

import re
from contextlib import suppress
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from .numerals import matches

_TIME = r"((?:,? |T)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?i:[AP]M)? ?(?:Z|UTC|[-+]\d\d:?\d\d)?)?"
_MONTH = (
    r"(?i:(?:jan|febr?)(?:uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|oct(?:ober)?"
    r"|(?:sept?|nov|dec)(?:ember)?)\.?"
)
_DAY = r"\d\d?(?:st|nd|rd|th|\.)?"
YEAR_FIRST = rf"^(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}$"
YEAR_LAST = rf"^(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}$"
YEAR_MONTH = r"^(?:19|20)\d\d-(?:0[1-9]|1[0-2])$"
NAMED_MONTH = (
    rf"^(?:[A-Z][a-z]+, )?(?:(?:{_DAY}[- ]?{_MONTH}|{_MONTH} {_DAY}),?[- ]?(?:\d\d)?\d\d"
    rf"|{_MONTH}[- ]\d{{4}}){_TIME}$"
)
DATE = "|".join([YEAR_FIRST, YEAR_LAST, YEAR_MONTH, NAMED_MONTH])
# A year of two digits is one of 1930 to 2029, as in a spreadsheet.
SHORT_YEARS = {
    century: rf"^(\d\d?[-/.]\d\d?[-/.]|[^:]*{_DAY}[- ]?{_MONTH},?[- ]?|\D* {_DAY},? )({years}){_TIME}$"
    for century, years in (("19", r"[3-9]\d"), ("20", r"[0-2]\d"))
}
_SEASON = "^(?:" + "|".join(f"..{year - 1:02}-{year:02}" for year in range(1, 13)) + ")$"
_PERIOD = r"(?i)^(\d{4})[- /:]?([QMW]|/)(\d\d?)$|^(Q)([1-4])[- /]?(\d{4})$"


def date_signs(dates: pa.Array) -> set[str]:
    """The order ("day", "month", "either"), short years ("19", "20"), and "date" unless all are seasons."""
    year_last = dates.filter(matches(dates, YEAR_LAST))
    over_twelve = r"(?:1[3-9]|[23]\d)"
    # Nobody puts the month first between points.
    day = matches(year_last, rf"^{over_twelve}\D|^\d+\.")
    month = matches(year_last, rf"^\d+[-/]{over_twelve}\D")
    shown = {"day": day, "month": month, "either": ~day & ~month, "date": ~matches(dates, _SEASON)}
    shown |= {century: matches(dates, pattern) for century, pattern in SHORT_YEARS.items()}
    return {sign for sign, seen in shown.items() if seen.any()}


def parse_dates(dates: pa.Array, day_first: bool) -> np.ndarray:
    """Texts that match `DATE` as days; NaN for a day that does not exist."""
    for century, pattern in SHORT_YEARS.items():
        dates = pc.replace_substring_regex(dates, pattern, rf"\1{century}\2\3")
    dates = pc.replace_substring_regex(dates, YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4")
    texts = pc.replace_substring_regex(dates, YEAR_FIRST, r"\1-\2-\3\4").to_pandas()
    days = as_days(pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)).copy()
    rest = np.isnan(days) & matches(dates, "[A-Za-z]{2}|,")
    days[rest] = as_days(pd.to_datetime(texts[rest], format="mixed", errors="coerce", utc=True))
    return days


def period_starts(texts: pa.Array) -> dict[str, str]:
    """The first day of each text that names a period, as 2020Q3, Q3 2020, 2020M07 and 2020-W27 do."""
    starts = {}
    for text in texts.filter(matches(texts, _PERIOD)).to_pylist():
        parts = [part for part in re.findall(_PERIOD, text)[0] if part]
        year, letter, count = parts if parts[0].isdigit() else (parts[2], *parts[:2])
        with suppress(ValueError):
            if letter in "Ww":
                start = date.fromisocalendar(int(year), int(count), 1)
            else:
                start = date(int(year), 3 * int(count) - 2 if letter in "Qq" else int(count), 1)
            starts[text] = str(start)
    return starts


def as_days(times: pd.Series) -> np.ndarray:
    """Moments as days since 1970-01-01, in UTC if they have a zone."""
    moments = pd.DatetimeIndex(pd.to_datetime(times, utc=True, errors="coerce")).tz_convert(None)
    return (moments.to_numpy() - np.datetime64(0, "D")) / np.timedelta64(1, "D")
