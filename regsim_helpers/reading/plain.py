"""The short way for a DataFrame of numbers in which there is plainly nothing to clean."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd

from .dataset import Chunk, Column, Dataset
from .storage import Rows, read_only, visit_one
from .sums import running_totals
from .usable import named_like_identifier

COPIED_CELLS = 100_000
SEARCHED_ROWS = 30_000
NUMBER = Column("number")


def read_plain(
    frame: pd.DataFrame, names: Sequence[str], named: Sequence[int], optional: Sequence[int]
) -> Dataset | None:
    """The columns as they are, or None at any sign of text, blank rows, totals or identifiers."""
    count, wanted = len(frame), [*named, *optional]
    types = set(frame.dtypes.tolist())
    numeric = all(isinstance(dtype, np.dtype) and dtype.kind in "fiub" for dtype in types)
    if not (numeric and count and wanted) or frame.index.dtype.kind == "O":
        return None
    columns: np.ndarray | dict[int, np.ndarray]
    if count * len(names) <= COPIED_CELLS:
        columns = read_only(np.array(frame.to_numpy(np.float64).T, order="C"))
        first, last = columns[:, 0].tolist(), columns[:, -1].tolist()
    else:
        needed = {*wanted, *range(len(names))[:4]}
        columns = {at: read_only(frame.iloc[:, at].to_numpy(np.float64)) for at in needed}
        first, last = frame.iloc[[0, -1]].to_numpy(np.float64).tolist()
    if any(first[at] != first[at] and last[at] != last[at] for at in wanted):
        return None
    if any(last[at] - first[at] == count - 1 or named_like_identifier(names[at]) for at in optional):
        return None
    with np.errstate(all="ignore"):
        sums = [float(columns[at].sum()) for at in range(len(names))[:4]]
    # A total is half of its column's sum. A comparison with NaN fails too, which catches blank rows.
    for total, top, bottom in zip(sums, first, last, strict=False):
        if not (abs(total - 2 * top) >= 2e-3 * abs(top) and abs(total - 2 * bottom) >= 2e-3 * abs(bottom)):
            return None
    averaged = sum(
        abs(total / count - bottom) < 1e-3 * abs(bottom) for total, bottom in zip(sums, last, strict=False)
    )
    if averaged > 1 or running_totals([columns[at][:SEARCHED_ROWS] for at in range(len(names))[:4]]):
        return None
    values = {names[position]: columns[position] for position in wanted}
    if len(values) < len(wanted):
        return None
    visit = partial(visit_one, Chunk(frame.index, values))
    return Rows(dict.fromkeys(values, NUMBER), [], {}, False, visit, frame)
