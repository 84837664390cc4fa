"""The rows of a text file or a sheet that are no observations: blanks, units, headers, notes and totals."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from ..errors import InputError
from ..text import folded, listing
from .columns.cells import Cells, Role, Texts, as_texts
from .options import option
from .storage import Batch, Store

_REMARK = r"^[#*`©(†]|^---|^\w[\w ]*:(\s|$)"
_BOUND = r"^[<>≤≥]|^\d+\+$"
SUM = (
    r"(?:sub|grand)?[- ]?totals?|totale|totaal|totalt|sum|summe|suma|somme|(?:ins)?gesamt"
    r"|zwischensumme|(?:gesamt|teil)?ergebnis|sous-total|razem|итого|всего|合计|合計"
)
STATISTICS: dict[str, Any] = {
    r"(?:\w+ )?(?:means?|averages?)|avg|ø|mittelwert|durchschnitt|moyenne|promedio|all|overall": np.mean,
    r"std|st\.? ?dev|sd|standard deviation": partial(np.std, ddof=1),
    r"se|sem|std\.? ?err(?:or)?|standard error": lambda x: np.std(x, ddof=1) / len(x) ** 0.5,
    "var|variance": partial(np.var, ddof=1),
    "range": np.ptp,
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


def blank_rows(columns: Sequence[Cells]) -> np.ndarray:
    blank = columns[0].roles == Role.BLANK
    for cells in columns[1:]:
        blank &= blank.any() and cells.roles == Role.BLANK
    return blank


def non_data(store: Store, names: list[str], quantities: set[int], data: set[str]) -> dict[str, list[int]]:
    """Their labels, by what they are. A word is misplaced among `quantities`, unless it is known `data`."""
    found: dict[str, list[int]] = {}
    under_header, header = 0, [folded(name) for name in names if not name.startswith("Unnamed: ")]
    for batch in store.batches(range(len(names))):
        suspects = _suspects(batch, names, list(quantities))
        columns = [as_texts(cells) for cells in batch.cells.values()] if suspects else []
        for count, (row, misplaced) in enumerate(suspects):
            texts = [text for cells in columns if (text := cells.texts[cells.codes[row]].as_py())]
            position, label, keys = batch.start + row, batch.labels[row], list(map(folded, texts))
            at_end = position + len(suspects) - count == sum(store.lengths)
            remark, lone = re.search(_REMARK, texts[0]), len(texts) == 1
            prose = lone and (remark or ((misplaced or at_end) and len(texts[0].split()) > 2))
            like_units = (misplaced or set(texts) <= set("-–—")) and not (prose and " " in texts[0])
            set_apart = misplaced > 1 and not at_end and label - 1 not in batch.labels
            if keys == header:
                kind, under_header = "repeated header", position + 1
            elif not prose and any(text in data or re.search(_BOUND, text) for text in texts):
                continue
            elif position == under_header and like_units:
                kind, under_header = "row of units", position + 1
            elif prose or (misplaced and (remark or (lone and len(names) > 2))):
                kind = "note"
            elif len(set(keys)) == len(keys) > 1 and (set_apart or set(keys) <= set(header)):
                raise InputError(f"Row {label} starts a second table. Keep one table in a file or sheet.")
            else:
                continue
            found.setdefault(kind, []).append(label)
    return found


def _suspects(batch: Batch, names: Sequence[str], quantities: list[int]) -> list[list[int]]:
    """Rows with no number but a column's name, and few cells or misplaced words; each with those words."""
    rows = np.arange(len(batch.labels) if quantities else 0)
    for position, cells in batch.cells.items():
        own = float(names[position]) if names[position].isdecimal() else np.nan
        if not (rows := rows[(cells.roles[rows] != Role.NUMBER) | (cells.numbers(".")[rows] == own)]).size:
            return []
    roles = np.array([cells.roles[rows] for cells in batch.cells.values()])
    misplaced, filled = (roles[quantities] == Role.WORD).sum(axis=0), (roles != Role.BLANK).sum(axis=0)
    sparse = np.where(filled == 1, roles.max(axis=0) == Role.WORD, roles.max(axis=0) == Role.MARK)
    return np.column_stack([rows, misplaced])[sparse | (misplaced > 0)].tolist()


def named_rows(labels: Sequence[object]) -> str:
    """`Row 7`, or `Rows 7 and 9`."""
    return f"{'Row' if len(labels) == 1 else 'Rows'} {listing(labels, most=5)}"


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
    # Straight after those, a count or a minimum needs no telling digits.
    for row in sorted(labels.keys() - found)[-len(STATISTICS) :]:
        found += [row] if row - 1 in found and labels[row] and votes_of[row][0] == votes_of[row][1] else []
    # A level may add up by chance now and then, but a total's label does so as a rule, down to the last rows.
    hits, occurrences = Counter(labels[row] for row in found), Counter(labels.values())
    found = [row for row in found if 4 * hits[labels[row]] > 3 * occurrences[labels[row]]] + stated
    closed = all(row in labels for row in range(max(found, default=0) + 1, last + 1))
    totals = sorted(row for row in found if closed or row == 0)
    unmarked = {row for row in (0, last) if last > 2 and _adds_up(None, votes_of[row])} - set(totals)
    if last in unmarked and not last_row:
        fault = f"Row {index[last]}, the last, adds up the rows above it, but nothing marks it as a total."
        raise InputError(f'{fault} Set {option("last_row")} to "total" to leave it out, or else to "data".')
    lone = {row for row, label in labels.items() if label and occurrences[label] == 1}
    named = {row for row in lone if re.fullmatch(SUM, labels[row]) or {row - 1, row + 1} & lone}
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
    # A block of statistics may end in some that we do not know.
    pairs = [row for row in closing if row > last - len(STATISTICS) and closing[row] and closing.get(row - 1)]
    last = last if last in closing else max(pairs, default=last)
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
