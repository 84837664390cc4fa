"""Whether a row's numbers are the sums or the means of other rows."""

from collections.abc import Iterable, Sequence

import numpy as np

# The rows of what `column_sums` gives, which has a column for each column of the table.
TOTAL, COUNT, POSITIVE, NEGATIVE = range(4)


def column_sums(columns: Iterable[np.ndarray]) -> np.ndarray:
    sums = []
    with np.errstate(all="ignore"):
        for column in map(np.ascontiguousarray, columns):
            known = column if np.isfinite(column.sum()) else column[np.isfinite(column)]
            sums.append((known.sum(), len(known), np.count_nonzero(known > 0), np.count_nonzero(known < 0)))
    return np.array(sums, float).reshape(-1, 4).T


def last_place(values: np.ndarray) -> np.ndarray:
    """The unit of each value's last decimal."""
    with np.errstate(all="ignore"):
        scales = 10.0 ** np.arange(10)[:, None]
        exact = np.rint(values * scales) / scales == values
    return 10.0 ** -np.where(exact.any(axis=0), exact.argmax(axis=0), 9)


def equal_sums(values: np.ndarray, sums: np.ndarray) -> np.ndarray:
    """Which values are the sums, but for the rounding of what is shown."""
    slack = np.clip(last_place(values) * np.sqrt(sums[COUNT]), 1e-6 * abs(values), 2e-3 * abs(values))
    return np.isfinite(values) & (abs(values - sums[TOTAL]) <= slack) & (values != 0)


def equal_means(values: np.ndarray, sums: np.ndarray, lenient: bool = False) -> np.ndarray:
    slack = np.maximum(last_place(values) * 0.501, 1e-6 * abs(values))
    if not lenient:
        slack = np.where(values == np.floor(values), np.minimum(slack, 0.005 * abs(values)), slack)
    means = sums[TOTAL] / np.maximum(sums[COUNT], 1)
    return np.isfinite(values) & (abs(values - means) <= slack) & (sums[COUNT] > 1)


def digits(values: np.ndarray) -> np.ndarray:
    """How many significant digits each value shows, and so how hard it is to hit by chance."""
    return np.log10(np.fmax(np.abs(values) / last_place(values), 1))


def running_totals(columns: Sequence[np.ndarray]) -> list[int]:
    """The rows that add up all the rows since the last such row, or since the top, whatever their label."""
    keys = [column for column in columns if np.isfinite(column[:20]).any()][:8]
    found: list[int] = []
    window = 128
    while len(keys) > 1:
        start = found[-1] + 1 if found else 0
        block = np.array([column[start : start + window] for column in keys])
        block[~np.isfinite(block)] = 0
        with np.errstate(all="ignore"):
            near = np.abs(block.cumsum(axis=1) - 2 * block) < 2e-3 * np.abs(block)
        rows = (start + np.flatnonzero(near.sum(axis=0) > 1)).tolist()
        if row := next((row for row in rows if row > start + 1 and _adds_up(columns, start, row)), 0):
            found.append(row)
            window = 128
        elif block.shape[1] < window:
            break
        else:
            window *= 16
    # In a series that about doubles, one early row can be the sum of those before it by chance.
    return [] if len(found) == 1 and 2 * found[0] < len(columns[0]) + 2 else found


def _adds_up(columns: Sequence[np.ndarray], start: int, row: int) -> bool:
    values = np.array([column[row] for column in columns])
    sums = column_sums(column[start:row] for column in columns)
    equal = equal_sums(values, sums) & (sums[POSITIVE] + sums[NEGATIVE] > 1)
    others = np.isfinite(values) & (values != 0) & ~equal & ~equal_means(values, sums)
    # A key, such as the year of a yearly subtotal, is the only column that may be neither.
    return bool(equal.sum() > 1 and others.sum() <= 1 and digits(values[equal]).sum() >= 4 + 2 * others.sum())
