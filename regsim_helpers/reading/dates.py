"""Dates as days since 1970-01-01."""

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


def date_orders(dates: pa.Array) -> set[str]:
    """What dates that end in the year show: "day" first, "month" first, or "either"."""
    dates = dates.filter(matches(dates, YEAR_LAST))
    over_twelve = r"(?:1[3-9]|[23]\d)"
    # Nobody puts the month first between points.
    day = matches(dates, rf"^{over_twelve}\D|^\d+\.")
    month = matches(dates, rf"^\d+[-/]{over_twelve}\D")
    shown = {"day": day, "month": month, "either": ~day & ~month}
    return {order for order, seen in shown.items() if seen.any()}


def parse_dates(dates: pa.Array, day_first: bool) -> np.ndarray:
    """Texts that match `DATE` as days; NaN for a day that does not exist."""
    dates = pc.replace_substring_regex(dates, YEAR_LAST, r"\3-\2-\1\4" if day_first else r"\3-\1-\2\4")
    for years, century in (("69|[7-9][0-9]", "19"), ("[0-9][0-9]", "20")):
        dates = pc.replace_substring_regex(dates, rf"^({years})(-\d)", rf"{century}\1\2")
    texts = pc.replace_substring_regex(dates, YEAR_FIRST, r"\1-\2-\3\4").to_pandas()
    days = as_days(pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)).copy()
    rest = np.isnan(days) & matches(dates, "[A-Za-z]{2}|,")
    days[rest] = as_days(pd.to_datetime(texts[rest], format="mixed", errors="coerce", utc=True))
    return days


def as_days(times: pd.Series) -> np.ndarray:
    """Moments as days since 1970-01-01 (in UTC if they have a zone), and durations as days."""
    if times.dtype.kind == "M":
        moments = pd.DatetimeIndex(times)
        spans = (moments.tz_convert(None) if moments.tz else moments).to_numpy() - np.datetime64(0, "D")
    else:
        spans = pd.TimedeltaIndex(times).to_numpy()
    return spans / np.timedelta64(1, "D")
