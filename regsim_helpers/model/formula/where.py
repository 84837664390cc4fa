"""A condition that picks the rows to fit."""

import ast
from datetime import datetime, timedelta
from operator import itemgetter

import numpy as np
import pandas as pd

from ...errors import InputError
from ...reading import Chunk, Column, Dataset, Table, labels_key, times_key
from ...text import quoted
from .derived import Extended, gathered
from .syntax import Code, parsed, tokens
from .variables import bind

# The key of the added column that is true for the rows that meet the condition.
MEETS = "(where) "
UNORDERED = "A condition cannot hold a lag or a difference. Add it to the table as a column."


def marked(dataset: Dataset, table: Table, where: str, time: str | None, cluster: str | None) -> Dataset:
    """The data set with `MEETS`. The other rows stay, to serve as lags, until `meets` leaves them out."""
    code = parsed(tokens(where), table)
    condition, columns = bind(code, _columns_of(code, table), UNORDERED)
    truth = None if condition.levels or condition.parts else gathered(columns, condition.read)
    if truth is None or not np.isin(truth[~np.isnan(truth)], [0, 1]).all():
        raise InputError(f'where must be true or false in each row, as "age >= 18" is, not {quoted(where)}.')
    if not (chosen := truth == 1).any():
        raise InputError(f"No row meets the condition {quoted(where)}.")
    added = {MEETS: chosen}
    if time is not None:
        # In a panel, one firm's rows are a time series, though the other firms have the same times.
        keys = [times_key(time), *([labels_key(cluster)] if cluster else [])]
        places = pd.DataFrame({key: gathered(dataset, itemgetter(key)) for key in keys})
        added[keys[0]] = np.where(places.duplicated(keep=False) & ~chosen, np.nan, places[keys[0]])
    return Extended(dataset, {MEETS: Column("number")}, added)


def meets(chunk: Chunk) -> np.ndarray:
    return chunk.values[MEETS]


def _columns_of(code: Code, table: Table) -> Dataset:
    """A column that is compared with text is read as dates if it holds them, and else as it is written."""
    keys = {}
    for comparison in (node for node in ast.walk(code.tree) if isinstance(node, ast.Compare)):
        texts = [n for n in ast.walk(comparison) if isinstance(n, ast.Constant) and isinstance(n.value, str)]
        for name in filter(
            None, map(code.column, [comparison.left, *comparison.comparators] if texts else [])
        ):
            is_dates = table.peek([name], np.arange(1))[name].dtype.kind == "M"
            keys[name] = times_key(name) if is_dates else labels_key(name)
            for text in texts if is_dates else []:
                text.value = _days(text.value)
    dataset = table.read(
        [name for name in code.columns if name not in keys],
        as_labels=[name for name, key in keys.items() if key == labels_key(name)],
        as_times=[name for name, key in keys.items() if key == times_key(name)],
    )
    return Extended(dataset, {name: dataset.columns[key] for name, key in keys.items()}, keys)


def _days(text: object) -> float:
    """A date on the scale of a column of dates."""
    try:
        return (datetime.fromisoformat(str(text)) - datetime(1970, 1, 1)) / timedelta(days=1)
    except (ValueError, TypeError):
        raise InputError(f"Write the date {quoted(text)} as year-month-day, as in 2024-03-31.") from None
