"""Which rows sum up others. A label such as "Total" only makes a row a suspect; its numbers convict it."""

import re
from collections import Counter

import numpy as np

from .ledger import MEAN, SPREAD, SUM, Ledger, Row
from .sums import COUNT, NEGATIVE, POSITIVE, TOTAL, column_sums, equal_means, equal_sums, last_place


def find_totals(ledger: Ledger) -> tuple[list[Row], list[Row]]:
    """The rows that are totals, and those that are called "Total" but have other numbers."""
    if not ledger.between:
        return [], []
    suspects, ordinary = ledger.suspects, np.sum(ledger.between, axis=0)
    last = ledger.ends[-1].place if ledger.ends else (0, 0)
    occurrences = Counter(row.text for row in suspects)
    closing = {row.text for row in suspects if row.place > last and occurrences[row.text] == 1}
    above, group = np.zeros_like(ordinary), np.zeros_like(ordinary)
    # Subtotals of several depths: the sums since each of the last few totals.
    groups: list[np.ndarray] = []
    matched, certain, after_total = [], [], False
    for index, row in enumerate(suspects):
        before, after = ledger.between[index : index + 2]
        if before[COUNT].any():
            groups, group = (
                ([*groups[-30:], group], before.copy()) if after_total else (groups, group + before)
            )
            after_total = False
        above += before
        at_end = row.place > last
        wider = np.cumsum([group, *groups[::-1]], axis=0)
        scopes = [above, *wider] if at_end else [*wider, after, ordinary]
        lenient = at_end and occurrences[row.text] == 1
        if (
            row.adds_up
            or (row.among_numbers and row.says(f"{SUM}|{MEAN}|{SPREAD}"))
            or (lenient and _is_plainly_summary(row, ledger, above[COUNT], after_total or len(closing) > 1))
            or (at_end and _sums_up(row, above, roughly=True))
        ):
            certain.append(row)
        elif any(_sums_up(row, sums) or _averages(row, sums, lenient) for sums in scopes):
            matched.append(row)
        else:
            own = column_sums(row.values[:, None])
            above, ordinary, after_total, group = (
                above + own,
                ordinary + own,
                False,
                own + group * (not after_total),
            )
            continue
        after_total = True
    # A level may match by chance now and then; a label of totals does so as a rule.
    hits = Counter(row.text for row in matched + certain)
    totals = certain + [row for row in matched if 2 * hits[row.text] > occurrences[row.text]]
    totals += [
        row
        for row in ledger.ends
        if _is_unlabelled_total(
            row, ordinary - column_sums(row.values[:, None]), ledger.highest - ledger.lowest
        )
    ]
    places = {row.place for row in totals}
    doubtful = [row for row in suspects if row.place not in places and row.says(SUM)]
    return sorted(totals, key=lambda row: row.place), doubtful


def _is_plainly_summary(row: Row, ledger: Ledger, count: np.ndarray, among_summaries: bool) -> bool:
    """For a closing row whose label no other row has. Statistics that cannot be added up go by their name."""
    if row.says(SPREAD):
        return among_summaries or not row.says("sd|std")
    filled = np.isfinite(row.values)
    for words, expected in {
        "min|minimum": ledger.lowest,
        "max|maximum": ledger.highest,
        "count|n": count,
    }.items():
        if row.says(words):
            return bool(filled.sum() >= 2 - among_summaries and (row.values == expected)[filled].all())
    # A total of rows that have since been filtered out is still far beyond any that remain.
    beyond = (row.values >= 3 * ledger.highest) & (ledger.lowest >= 0) & (count >= 5)
    return (row.says(SUM) and 2 * beyond.sum() > filled.sum()) or (
        row.says(f"{SUM}|{MEAN}") and not filled.any()
    )


def _sums_up(row: Row, sums: np.ndarray, roughly: bool = False) -> bool:
    """`roughly` accepts a stale total: no observation is about as large as five or more others together."""
    filled, equal = np.isfinite(row.values), equal_sums(row.values, sums)
    if roughly:
        large = (
            (sums[POSITIVE] >= 5) & (sums[NEGATIVE] == 0) & (row.values * sums[POSITIVE] > 3 * sums[TOTAL])
        )
        near = large & (abs(row.values - sums[TOTAL]) <= 0.25 * sums[TOTAL])
        return row.says(SUM) and bool((equal & large).any() or 2 * near.sum() > filled.sum())
    agree = equal | equal_means(row.values, sums)
    if (equal & (sums[POSITIVE] + sums[NEGATIVE] > 2)).any():
        return bool(2 * agree.sum() >= filled.sum())
    return bool(equal.any() and (agree | (row.values == sums[TOTAL]))[filled].all())


def _averages(row: Row, sums: np.ndarray, lenient: bool) -> bool:
    filled = np.isfinite(row.values).sum()
    called_mean = bool(re.search(rf"(?i)\b(?:{MEAN})\b", row.text))
    equal = equal_means(row.values, sums, lenient and called_mean).sum()
    return bool(equal >= (1 if called_mean else 2) and (2 * equal > filled if lenient else equal == filled))


def _is_unlabelled_total(row: Row, others: np.ndarray, spread: np.ndarray) -> bool:
    """It takes two columns, one of which is hard to hit by chance, and the agreement of most."""
    values, equal = row.values, equal_sums(row.values, others) & (others[COUNT] >= 3)
    one_sign = (others[NEGATIVE] == 0) & (others[POSITIVE] >= 3)
    telling = equal & (one_sign | (abs(values) >= 100 * last_place(values)))
    means, known = equal_means(values, others), values[np.isfinite(values)]
    agree, filled = (equal | means).sum(), len(known)
    if filled > 2 and known.max() < 0 and (np.diff(known) == -1).all() and row.place == (0, 0):
        return True  # Columns numbered (1), (2), (3), which read as negative.
    if agree == filled:
        # The odds against meeting every mean by chance. Whole numbers may be a design's centre point.
        odds = np.prod((spread / last_place(values))[means & (values != np.floor(values))])
        return bool((telling.any() and equal.sum() >= 2) or (odds >= 3e6 and means.sum() >= 2))
    return bool(telling.sum() >= 2 and 2 * agree > filled and others[COUNT].max() >= 5)
