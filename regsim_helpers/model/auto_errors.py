"""The search of a table for groups and an order in time that its residuals follow."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.groups import compact, group_count, is_nested, outer_codes
from ..core.moments import Array
from ..core.ols import f_p_value, t_p_value
from ..text import folded, p_is, quoted, two_places
from .design import Design
from .ordering import as_steps, without_weekends

INDEX, ROW_ORDER = "the table's index", "the order of the rows"
CLOCK = re.compile(r"t|time|date|date ?time|timestamp|period|year|yr|quarter|qtr|month|week|day|wave|trend")

# With fewer values a column is more likely a factor, and the jackknife has too few groups to be of use.
FEWEST_GROUPS = 10
# A long table is sampled, which breaks up its groups. This many rows with a fellow still show them.
ENOUGH_FELLOWS = 200
# Chance alone makes some column look like groups in this share of tables.
CHANCE = 0.01
# A smooth trend in a column's value has this many straight pieces at most, and one for every five values.
TREND_PIECES, VALUES_A_PIECE = 8, 5
# If the trend takes all but this share of what sets the groups apart, the column is an omitted predictor.
LEFT_BY_TREND = 0.25
# The least correlation within groups that earns a second or a coarser clustering.
SECOND_ICC = 0.05
# The chance and the least correlation of neighbours that count. Faint evidence counts only along a date, and
# only if no groups show. The order of the rows may be an accident, so there it must be clear.
FAINT, CLEAR = (0.1, 0.05), (0.001, 0.3)
# Cosines over fewer times than this leave under three degrees of freedom.
FEWEST_REPEATED_TIMES = 20


@dataclass(frozen=True)
class Grouping:
    """How alike the residuals are within a column's groups: their correlation, and its p."""

    name: str
    codes: np.ndarray
    icc: float
    p: float


def is_clock(name: str) -> bool:
    return bool(CLOCK.fullmatch(folded(name).replace("_", " ")))


def search(
    design: Design,
    errors: Array,
    matrix: Array,
    columns: Mapping[str, pd.Series],
    absorbed: Mapping[str, np.ndarray],
) -> Design:
    """The design with the clusters or the time that some rows call for, and the evidence.

    Args:
        design: What the user named.
        errors: The rows' residuals.
        matrix: Their model columns and response.
        columns: Their unused columns, and any predictor or index that tells the time.
        absorbed: Their codes in each absorbed column.
    """
    # Ranks keep a few wild rows from faking a pattern, or hiding one.
    scores = pd.Series(errors.round(14 - int(np.log10(np.abs(errors).max() or 1)))).rank().to_numpy() - 0.5
    scores = scores / len(scores) - 0.5
    clocks = {name: steps_of(column) for name, column in columns.items() if _tells_time(name, column)}
    single = {name: steps for name, steps in clocks.items() if len(np.unique(steps)) == len(steps)}
    if found := _in_time(design, scores, single, CLEAR):
        return found
    groupings = [g for name, column in columns.items() if (g := _grouping(name, column, scores))]
    clear = [g for g in groupings if g.p * len(groupings) < CHANCE]
    if found := _in_groups(design, scores, clear, absorbed, [g for g in clear if g.name not in clocks]):
        return found
    repeated = {n: steps for n, steps in clocks.items() if len(np.unique(steps)) >= FEWEST_REPEATED_TIMES}
    counters = {name: column.to_numpy() for name, column in columns.items() if _is_counter(column)}
    # Sorting by the response, or by a predictor whose line bends, lines up the residuals of independent rows.
    orders = (counters | {ROW_ORDER: np.arange(len(scores))}).items()
    unsorted = {name: steps for name, steps in orders if not _is_sorted(matrix, np.argsort(steps))}
    return (
        _in_time(design, scores, single, FAINT)
        or _in_time(design, scores, {n: s for n, s in repeated.items() if n not in single}, CLEAR)
        or _in_groups(design, scores, clear, {}, clear)
        or _in_time(design, scores, unsorted, CLEAR)
        or replace(design, evidence="no column shows groups or an order in time")
    )


def steps_of(times: pd.Series) -> np.ndarray:
    """Each row's step in time, where neighbouring times differ by 1."""
    at, distinct = pd.factorize(times, sort=True)
    if times.dtype.kind not in "Mfiu":
        return at
    values: Any = distinct
    if times.dtype.kind == "M":
        values = without_weekends(
            np.asarray((distinct - pd.Timestamp(0, tz=distinct[0].tz)) / pd.Timedelta(days=1))
        )
    return np.append(0, np.cumsum(as_steps(np.diff(np.asarray(values, float)))))[at]


def _tells_time(name: str, column: pd.Series) -> bool:
    if column.dtype.kind in "Mfiu":
        timely = column.dtype.kind == "M" or is_clock(name)
        return timely and bool(column.notna().all()) and column.nunique() >= FEWEST_GROUPS
    # Text such as 2024-03 or 2024Q1 sorts in order of time.
    shapes = {re.sub(r"\d", "0", str(text)) for text in column.iloc[:ENOUGH_FELLOWS]}
    return (
        len(shapes) == 1
        and bool(re.fullmatch(r"0000[-/QMW ]{1,2}0.*", shapes.pop()))
        and column.notna().all()
    )


def _is_counter(column: pd.Series) -> bool:
    """Whole numbers in a run, each once: they keep the order of rows that have since been shuffled."""
    return _is_whole(column) and column.max() - column.min() == len(column) - 1 and column.is_unique


def _is_whole(column: pd.Series) -> bool:
    return column.dtype.kind in "fiu" and bool((column.dropna() % 1 == 0).all())


def _is_sorted(matrix: Array, order: np.ndarray) -> bool:
    """Whether some column only rises or only falls in this order. A single jump does not count."""
    for column in matrix.T:
        steps = np.diff(column[order])
        if ((steps >= 0).all() or (steps <= 0).all()) and np.count_nonzero(steps) > 1:
            return True
    return False


def _in_time(
    design: Design, scores: Array, orders: Mapping[str, np.ndarray], enough: tuple[float, float]
) -> Design | None:
    found = []
    for name, steps in orders.items():
        at = np.unique(steps, return_inverse=True)[1]
        series = np.bincount(at, scores) / np.sqrt(np.bincount(at))
        if len(series) >= FEWEST_GROUPS and series.any():
            r = float(series[1:] @ series[:-1] / (series @ series))
            p = float(t_p_value((r + 1 / len(series)) * np.sqrt(len(series)), len(series))) / 2
            found += [(p, r, name)] if p < enough[0] and r >= enough[1] else []
    if not found:
        return None
    p, r, name = min(found, key=lambda one: one[0])
    evidence = f"neighbouring residuals have a correlation of {two_places(r)}, {p_is(p)}"
    return replace(design, time=name, evidence=evidence)


def _grouping(name: str, column: pd.Series, scores: Array) -> Grouping | None:
    """A column of labels or whole numbers, unless a smooth trend in its value explains its groups."""
    if column.dtype.kind == "f" and not _is_whole(column):
        return None
    codes = pd.factorize(column, sort=True, use_na_sentinel=False)[0]
    sizes = np.bincount(codes)
    if len(sizes) < FEWEST_GROUPS or sizes.max() > len(codes) / 2:
        return None
    if len(codes) - len(sizes) < min(len(codes) / 2, ENOUGH_FELLOWS):
        return None
    icc, p = _likeness(scores, codes)
    if column.dtype.kind in "fiu" and p < CHANCE:
        left, p = _likeness(scores, codes, min(TREND_PIECES, len(sizes) // VALUES_A_PIECE))
        p = p if left >= LEFT_BY_TREND * icc else 1
    return Grouping(name, codes, icc, p)


def _likeness(scores: Array, codes: np.ndarray, pieces: int = 0) -> tuple[float, float]:
    """The intraclass correlation and its p, about a trend of so many straight pieces along the codes."""
    sizes, n = np.bincount(codes), len(scores)
    means, roots = np.bincount(codes, scores) / sizes, np.sqrt(sizes)
    if n == len(sizes):
        return 0, 1
    within = np.sum((scores - means[codes]) ** 2) / (n - len(sizes))
    position = (np.cumsum(sizes) - sizes / 2) / n
    trend = np.maximum(1 - np.abs(pieces * position[:, None] - np.arange(pieces + 1)), 0) * roots[:, None]
    solution, _, rank, _ = np.linalg.lstsq(trend, means * roots)
    between = np.sum((means * roots - trend @ solution) ** 2) / (df := len(sizes) - rank)
    typical_size = (n - sizes @ sizes / n) / (len(sizes) - 1)
    icc = min((between - within) / typical_size / max(scores.var(), 1e-300), 1)
    return float(icc), float(f_p_value(between / max(within, 1e-300), df, n - len(sizes)))


def _in_groups(
    design: Design,
    scores: Array,
    clear: list[Grouping],
    absorbed: Mapping[str, np.ndarray],
    leading: Iterable[Grouping],
) -> Design | None:
    """The `leading` column whose groups are most alike, and then a `clear` one that adds to it."""
    first = max(leading, key=lambda grouping: grouping.icc, default=None)
    swept = {
        name: own for name, codes in absorbed.items() if group_count(own := compact(codes)) >= FEWEST_GROUPS
    }
    if names := sorted([n for n in swept if not is_clock(n)] or swept, key=lambda n: -group_count(swept[n])):
        # Absorbing a group's mean hides from the test whatever else its rows share.
        evidence = f"absorbing {quoted(names[0])} removes only the mean of what a group's rows share"
        finest = swept[names[0]]
        if first and is_nested(finest, first.codes):
            return replace(design, cluster=(first.name,), evidence=f"{evidence}, and {_evidence(first)}")
        if first and is_clock(names[0]):
            return replace(
                design, cluster=(first.name, names[0]), evidence=f"{evidence}, and {_evidence(first)}"
            )
        crossing = [name for name in names if not is_nested(finest, swept[name])]
        coarsest = [name for name in names if name not in crossing][-1]
        return replace(design, cluster=(coarsest, *crossing[:1]), evidence=evidence)
    if first is None:
        return None
    others = [found for other in clear if other is not first and (found := _beyond(first, other, scores))]
    second = max(others, key=lambda grouping: grouping.icc, default=None)
    chosen = (
        [first] if second is None else [second] if is_nested(first.codes, second.codes) else [first, second]
    )
    return replace(
        design, cluster=tuple(g.name for g in chosen), evidence=", and ".join(map(_evidence, chosen))
    )


def _beyond(first: Grouping, other: Grouping, scores: Array) -> Grouping | None:
    """`other`, if its groups differ by more than those of `first` account for."""
    means = np.bincount(first.codes, scores) / np.bincount(first.codes)
    if is_nested(other.codes, first.codes):
        return None
    if is_nested(first.codes, other.codes):
        icc, p = _likeness(means, outer_codes(first.codes, other.codes))
    else:
        icc, p = _likeness(scores - means[first.codes], other.codes)
    return other if p < CHANCE and icc >= SECOND_ICC else None


def _evidence(found: Grouping) -> str:
    likeness = f"a correlation of {two_places(found.icc)}, {p_is(found.p)}"
    return f"residuals with the same {quoted(found.name)} have {likeness}"
