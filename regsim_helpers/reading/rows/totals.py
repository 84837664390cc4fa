"""A row is a total if it is labelled as one or alone lacks a label, stands where totals do, and adds up."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...errors import InputError
from ...text import folded
from ..columns.cells import Role, Texts
from ..options import option
from ..storage import Store

SUM = (
    r"(?:sub|grand)?[- ]?totals?|totale|totaal|totalt|sum|summe|suma|somme|(?:ins)?gesamt"
    r"|zwischensumme|(?:gesamt|teil)?ergebnis|sous-total|razem|итого|всего|合计|合計"
)
STATISTICS: dict[str, Any] = {
    "means?|averages?|avg|mittelwert|durchschnitt|moyenne|promedio|all|overall": np.mean,
    r"std|st\.? ?dev|sd|standard deviation": partial(np.std, ddof=1),
    "median": np.median,
    "min|minimum": np.min,
    "max|maximum": np.max,
    "count|n": len,
}
SAYS_SUM = rf"(?i)(?:^|[ (])(?:{SUM})(?:$|[ :.)])"
LABEL = rf"{SAYS_SUM}|^(?:{'|'.join(STATISTICS)})[.:]?$"
SUMMED_COLUMNS = 4  # For a row without a label, more would add time and hardly any certainty.
# A match of fewer digits, over all columns, is too often chance. A mean lies among the data and needs more.
SUM_DIGITS, STATISTIC_DIGITS = 2, 3


def find_totals(
    store: Store, decimals: Mapping[int, str], labelling: Sequence[int], last_row: str | None
) -> tuple[list[int], list[int]]:
    """The totals, and the rows that look like one and stay. `decimals` has each number column's mark."""
    first, *rest = (batch.labels for batch in store.batches(()))
    index, last = first.append(rest), sum(store.lengths) - 1
    labels = _labels(store, labelling, last)
    labels.pop(last if last_row else -1, None)
    rows, votes = np.array(sorted({0, *labels, last})), np.zeros(1)
    for at in list(decimals)[:: 1 if labels else max(1, len(decimals) // SUMMED_COLUMNS)]:
        column = np.concatenate([batch.cells[at].numbers(decimals[at]) for batch in store.batches([at])])
        votes = votes + _votes(column, rows, labels)
    votes_of = dict(zip(rows.tolist(), np.transpose(votes).tolist(), strict=True))
    stated = [last] if last_row == "total" else []
    found = [row for row, label in labels.items() if _adds_up(label, votes_of[row])]
    # A level may add up by chance now and then, but a total's label does so as a rule, down to the last rows.
    hits, occurrences = Counter(labels[row] for row in found), Counter(labels.values())
    found = [row for row in found if 4 * hits[labels[row]] > 3 * occurrences[labels[row]]] + stated
    closed = all(row in labels for row in range(max(found, default=0) + 1, last + 1))
    totals = sorted(row for row in found if closed or row == 0)
    unmarked = {row for row in (0, last) if last > 2 and _adds_up(None, votes_of[row])} - set(totals)
    if last in unmarked and not last_row:
        raise InputError(
            f"Row {index[last]}, the last, adds up the rows above it, but nothing marks it as a total. "
            f'Set {option("last_row")} to "total" to leave it out, or to "data" to keep it.'
        )
    named = {row for row, label in labels.items() if occurrences[label] == 1 and re.fullmatch(SUM, label)}
    return index[totals].tolist(), index[sorted((named - set(totals)) | (unmarked - {last}))].tolist()


def _adds_up(label: str | None, votes: Any) -> bool:
    """Beside its sums, a total may hold means, keys and ratios."""
    filled, agreeing, summed, digits = votes
    most, telling = 2 * agreeing > filled, digits >= SUM_DIGITS
    if label is None:
        return most and telling and summed >= min(2, filled)
    if label and not re.search(SAYS_SUM, label):
        return most and digits >= STATISTIC_DIGITS
    return summed > 0 and (agreeing == filled or (telling and (most or label != "")))


def _labels(store: Store, labelling: Sequence[int], last: int) -> dict[int, str]:
    """The rows that may be totals, with their label or "". Only sums may stand away from the end."""
    rows: dict[tuple[str, int], list[int]] = {}
    for batch in store.batches(labelling):
        for position, cells in batch.cells.items():
            blank = batch.start + np.flatnonzero(cells.roles == Role.BLANK)
            rows.setdefault(("", position), []).extend(blank.tolist())
            for text, found in cells.rows_matching(LABEL) if isinstance(cells, Texts) else ():
                rows.setdefault((folded(text), position), []).append(batch.start + found)
    # What often follows itself is a level or a gap.
    rare = [(label, at) for (label, _), at in sorted(rows.items()) if np.sum(np.diff(at) == 1) < 3]
    labels = {row: label for label, at in rare if not label or re.search(SAYS_SUM, label) for row in at}
    closing = labels | {at[0]: label for label, at in rare if len(at) == 1}
    while last in closing and last > 1:
        labels[last], last = closing[last], last - 1
    return labels


def _votes(column: np.ndarray, rows: np.ndarray, labels: Mapping[int, str]) -> np.ndarray:
    """For each of `rows`: whether it has a number, which agrees, which is a sum; and how many digits."""
    known, labelled = np.isfinite(column), np.isin(rows, list(labels))
    column[~known], known[list(labels)] = 0, False
    values, above = column[rows], np.cumsum([0, *np.add.reduceat(column, rows)])[:-1]
    column[list(labels)] = 0
    sums, counts = (np.cumsum([0, *np.add.reduceat(part, rows, dtype=float)]) for part in (column, known))
    # A total sums its group or, straight after another, the groups since the last pair; or all other rows.
    follows = np.isin(rows - 1, list(labels))
    group = np.arange(len(rows)).clip(1) - 1
    wider = np.maximum.accumulate(np.where(follows, np.arange(len(rows)), 0))[group]
    scopes = [(sums[:-1] - sums[start], counts[:-1] - counts[start]) for start in (group, wider)]
    scopes += [(above, rows), (sums[-1] - values * ~labelled, counts[-1] - ~labelled)]
    with np.errstate(all="ignore"):
        place = 10.0 ** -np.argmax([*(np.round(values, n) == values for n in range(9)), rows >= 0], axis=0)
        least, most = 1e-6 * abs(values), 2e-3 * abs(values)  # The bounds on the error of a rounded sum.
        near = [abs(values - total) < np.clip(place * n**0.5, least, most) for total, n in scopes]
        summed = np.any(near, axis=0)
        expected, named = np.array([total / n for total, n in scopes]), np.zeros(len(rows), bool)
        for at in range(len(rows))[-2 * len(STATISTICS) :] if counts[-1] > 1 else ():
            for words, statistic in STATISTICS.items():
                if re.fullmatch(f"(?:{words})[.:]?", label := labels.get(rows[at], "")):
                    expected[:, at], named[at] = statistic(column[known]), True
                    summed[at] &= label in ("all", "overall")
        agrees = summed | ((abs(values - expected) < np.fmax(0.501 * place, least)).any(0) & (values != 0))
        digits = np.where(summed | (agrees & named), np.log10(abs(values) / place), 0)
    return np.array([values != 0, agrees, summed, digits])
