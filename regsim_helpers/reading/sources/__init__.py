"""Each kind of file or frame that can hold a table."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from ...errors import InputError
from ..options import ReadOptions
from .delimited import Delimited
from .source import File, Source
from .typed import DaskFrame, Frame, Parquet, from_arrow, open_labelled
from .workbook import Workbook


def open_source(data: Any, wanted: Sequence[str], options: ReadOptions) -> Source:
    if isinstance(data, pd.DataFrame):
        return Frame(data, options)
    if hasattr(data, "to_delayed") and hasattr(data, "columns"):
        return DaskFrame(data, options)
    if hasattr(data, "schema") and hasattr(data, "to_pandas"):  # Polars or Arrow.
        return Frame(from_arrow(data.to_arrow() if hasattr(data, "to_arrow") else data), options)
    if not isinstance(data, str | os.PathLike):
        raise InputError(f"The data must be a DataFrame or the path of a file, not {type(data).__name__}.")
    file = File(Path(data).expanduser())
    if (suffix := file.path.suffix.lower()) == ".parquet" or file.path.is_dir():
        return Parquet(file, options)
    with file.open() as content:
        start = content.read(4)
    if start == b"PAR1" and suffix not in (".csv", ".tsv", ".txt"):
        return Parquet(file, options)
    if suffix in (".dta", ".sav", ".zsav"):
        return open_labelled(file, options)
    is_workbook = suffix in (".xlsx", ".ods") or start in (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
    return (Workbook if is_workbook else Delimited)(file, wanted, options)
