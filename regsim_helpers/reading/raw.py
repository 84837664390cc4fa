"""A column as its source stores it, turned into cells."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from .cells import Cells, NumberCells, TextCells, marked_numbers, plain_numbers
from .dates import as_days
from .numerals import EITHER_WAY

Raw: TypeAlias = pd.Series | pa.Array

_NUMBERS = ("floating", "integer", "mixed-integer-float", "decimal", "boolean", "empty")


def to_cells(raw: Raw, decimal: str | None, missing: Sequence[str], as_levels: bool = False) -> Cells:
    """The cells of a Series or of an Arrow array of text. With `as_levels`, numbers keep their text too."""
    if isinstance(raw, pd.Series):
        if isinstance(raw.dtype, pd.CategoricalDtype):
            levels = pa.array(map(cell_text, raw.cat.categories), pa.string())
            return replace(
                TextCells.parse(raw.cat.codes.to_numpy(np.int64), levels, missing), stored="category"
            )
        if not as_levels and (cells := _stored_numbers(raw)):
            return _without(cells, missing)
        raw = _as_text(raw)
    if not as_levels and (cells := plain_numbers(raw, decimal)):
        return _without(cells, missing)
    encoded = raw.dictionary_encode()
    return TextCells.parse(encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary, missing)


def cell_text(value: object) -> str:
    """A stored value as a spreadsheet shows it."""
    if isinstance(value, float | np.floating) and value.is_integer() and abs(float(value)) < 1e15:
        return str(int(value))
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def _stored_numbers(series: pd.Series) -> NumberCells | None:
    if isinstance(series.dtype, pd.PeriodDtype):
        series = series.dt.to_timestamp()
    kind = series.dtype.kind
    if kind in "Mm":
        return NumberCells(as_days(series), "date" if kind == "M" else "duration")
    if series.dtype == np.float64:
        return NumberCells(series.to_numpy())
    if kind in "fiub" or (series.dtype == object and pd.api.types.infer_dtype(series) in _NUMBERS):
        return NumberCells(series.to_numpy(np.float64, na_value=np.nan))
    return None


def _as_text(series: pd.Series) -> pa.Array:
    if pd.api.types.infer_dtype(series) == "string":
        texts = pa.array(series, pa.large_string(), from_pandas=True)
        return texts.combine_chunks() if isinstance(texts, pa.ChunkedArray) else texts
    return pa.array(map(_exact_text, series.tolist()), pa.string(), size=len(series))


def _exact_text(value: object) -> str | None:
    if value is None or value is pd.NA or value is pd.NaT or (isinstance(value, float) and value != value):
        return None
    text = cell_text(value)
    # A stored 1.234 is no thousand, and a fourth decimal says so.
    return text + "0" if not isinstance(value, str) and re.match(EITHER_WAY, text) else text


def _without(cells: NumberCells, missing: Sequence[str]) -> NumberCells:
    if not missing or cells.stored:
        return cells
    marked = np.isin(cells.values, marked_numbers(missing))
    written = marked if cells.written is None else cells.written
    return replace(cells, values=np.where(marked, np.nan, cells.values), written=written)
