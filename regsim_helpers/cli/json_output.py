"""Tables as JSON."""

import json
from collections.abc import Mapping
from math import isfinite
from typing import Any

from ..errors import InputError


def as_json(tables: Mapping[str, Any]) -> str:
    """One object: a DataFrame as `{row: {column: value}}`, a Series as `{name: value}`, NaN as null.

    Rows with two labels, such as a segment and a term, are nested by them.
    """
    return json.dumps(_plain(tables), indent=1, allow_nan=False, default=str)


def _plain(value: Any) -> Any:
    import numpy as np
    import pandas as pd

    if isinstance(value, pd.DataFrame | pd.Series):
        if not value.index.is_unique:
            raise InputError("JSON needs each row to have a label of its own, and some repeat.")
        if value.index.nlevels > 1:
            value = {label: rows.droplevel(0) for label, rows in value.groupby(level=0, sort=False)}
        else:
            value = value.to_dict("index") if isinstance(value, pd.DataFrame) else value.to_dict()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not isfinite(value) else value
