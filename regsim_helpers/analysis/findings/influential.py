"""What the flagged rows do to the slopes, from the fit without them."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.moments import ratio
from ...core.ols import critical_t
from ...errors import InputError
from ...text import amount, briefly, counted, listing, percent, quoted
from ..inference.refitting import comparable_coefficients, without_places
from .case import Case
from .finding import Finding, NotRun, in_title
from .rows.flagged import AGREEING, ALONE, INFLUENTIAL, ODD_CELL
from .rows.outliers import FEWEST_SPARE_ROWS, WIDEST_SEARCH, can_unmask
from .trial import Slopes

# A slope hangs on some rows if without them it is unclear and keeps at most this share. A smaller change
# only tips a close call.
SHRUNK = 0.75
# It does too if they change it by this factor, or make its interval this many times as narrow or as wide.
FACTOR, PRECISION = 2, 3
# Moving a slope by this share matters from four standard errors, or from one for an odd cell, which is
# probably wrong.
SIZEABLE = 0.2
# Rows mislead only if one misses the others' fit by this many SDs, or has this Cook's distance. The far rows
# of a skewed predictor do neither, and moving the slope is their due. An odd cell need only not agree.
AT_ODDS, DOMINANT = 3, 10
# A slope that is below this in standard deviations, with the rows and without, cannot hang on them.
TRIVIAL = 0.005
MOST_DESCRIBED, MOST_NAMED = 3, 10


def influential(case: Case) -> Iterator[Finding]:
    case.need_noise(FEWEST_SPARE_ROWS)
    flagged = case.flagged
    places = np.concatenate([flagged.strays, flagged.swaying])
    if not len(places):
        return
    rows = flagged.table[flagged.table.why != ALONE]
    before, after = case.slopes, _without(case, places)
    hanging, harmed = _changed(case, after, rows)
    shift = np.nan_to_num(ratio(np.abs(after.estimates - before.estimates), after.margins))
    order = np.lexsort((-shift, ~hanging, ~harmed))
    several = len(places) > 1
    subject = counted(len(places), "row") if several else f"row {rows.name.iloc[0]}"
    who = f"rows {briefly(rows.name, 3)}" if 1 < len(places) <= 3 else subject
    them, names = "them" if several else "it", [case.names[j] for j in order if hanging[j]]
    seen = _oddities(case, rows, len(places))
    moves = [
        f"the slope of {quoted(case.names[j])} goes from {amount(before.estimates[j])} to "
        f"{amount(after.estimates[j])}"
        for j in order[: min(max(len(names), 1), MOST_DESCRIBED)]
        if amount(before.estimates[j]) != amount(after.estimates[j]) and np.isfinite(after.estimates[j])
    ]
    seen += f" Without {them}, {'; '.join(moves)}." if moves else ""
    if names:
        title = f"The result for {in_title(names)} hangs on {subject}"
        meaning = f"What the table says here rests on {percent(len(places) / case.fit.n)} of the rows."
    else:
        title = f"{subject[0].upper()}{subject[1:]} {'stand' if several else 'stands'} out"
        meaning = f"No verdict hangs on {them}."
    advice = (
        f"Check {them} for a typing error, a wrong unit or a code for a missing value. If nothing is wrong, "
        f"keep {them}{' and report both fits' if names else ''}."
    )
    advice += (
        " So many rows may be a kind of case that the model does not allow for." if len(places) > 9 else ""
    )
    overturns = {
        case.names[j]: f"It hangs on {who}: without {them} the slope is {after.described(j)}."
        for j in np.flatnonzero(hanging)
    }
    yield Finding("influential", bool(harmed.any()), title, seen, meaning, advice, overturns)


def masking(case: Case) -> list[Finding]:
    """Masked outliers are among the influential rows. This only says where they could not be searched for."""
    case.need_noise(FEWEST_SPARE_ROWS)
    if not can_unmask(case.fit):
        raise NotRun(f"It needs three rows a coefficient, and at most {WIDEST_SEARCH} coefficients.")
    return []


def leverage(case: Case) -> Iterator[Finding]:
    """A row of leverage 1 is fitted exactly whatever its response, so it alone sets some slopes."""
    case.need_noise(spare_rows=1)
    fit, rows = case.fit, case.flagged.table
    rows = rows[rows.leverage == 1]
    if rows.empty:
        return
    sampled = fit.sample.influence.basis[fit.sample.influence.leverage == 1]
    directions = fit.to_coefficients[fit.intercept :]
    shares = np.sum((directions @ sampled.T) ** 2, axis=1) / np.sum(directions**2, axis=1)
    decided = np.flatnonzero((shares > 1e-9) | np.isnan(case.slopes.margins)).tolist()
    if not decided:
        return
    several = len(rows) > 1
    who = f"{'rows' if several else 'row'} {briefly(rows.name, 3)}"
    names = [case.names[j] for j in decided]
    yield Finding(
        "leverage",
        any(not case.term_of[j].has_factor for j in decided),
        f"The result for {in_title(names)} rests on {counted(len(rows), 'row') if several else who}",
        f"The fit passes through {who} whatever {case.response} is there (leverage 1).",
        "Nothing else in the data can confirm such a slope. Often the row is alone in its category.",
        "Merge rare categories, or collect more rows of that kind.",
        dict.fromkeys(names, f"It rests on {who}, which no other row can confirm."),
    )


def _without(case: Case, places: np.ndarray) -> Slopes:
    try:
        smaller = case.fit.like(without_places(case.fit, places, "standing out"))
    except InputError:
        # The other rows cannot carry the model: they are too few, or all variation went with these.
        return Slopes(*np.full((2, len(case.names)), np.nan))
    return Slopes.of(comparable_coefficients(smaller, case.fit).reindex(case.names))


def _changed(case: Case, after: Slopes, rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The slopes that hang on the rows, and those of them that the rows move beyond chance."""
    before, textbook = case.slopes, critical_t(case.fit.df, case.fit.level) * case.fit.ols.se
    shift, kept = np.abs(after.estimates - before.estimates), before.kept_in(after)
    far, either, lost = shift > after.margins, before.clear | after.clear, before.lost_in(after, SHRUNK)
    hidden = ~before.clear & after.clear & (before.margins > PRECISION * after.margins)
    propped = ~after.clear & (after.margins > PRECISION * before.margins)
    norms = case.fit.moments.norms
    matters = np.fmax(np.abs(before.estimates), np.abs(after.estimates)) * norms[:-1] >= TRIVIAL * norms[-1]
    hanging = matters & (lost | hidden | propped)
    at_odds = np.fmax(rows.miss, rows.standardized.abs()) > np.where(rows.why == ODD_CELL, AGREEING, AT_ODDS)
    if not (at_odds.any() or rows.cooks.max() > DOMINANT):
        return hanging, np.zeros_like(hanging)
    moved = either & far
    if (rows.why != INFLUENTIAL).any():
        # Outliers widen an interval as they drag it, so their pull counts on a slope that is never clear.
        moved |= shift > FACTOR * np.fmin(textbook, after.margins)
    harmed = hidden | (lost & far) | (moved & ((kept <= 1 / FACTOR) | (kept >= FACTOR)))
    beyond = after.margins / 2 if (at_odds & (rows.why == ODD_CELL)).any() else FACTOR * after.margins
    harmed |= either & (shift > beyond) & (shift > SIZEABLE * np.abs(after.estimates))
    return hanging | (matters & harmed), matters & harmed


def _oddities(case: Case, rows: pd.DataFrame, count: int) -> str:
    """Which rows they are, and what is odd in the first few. Odd cells come first."""
    listed = list(rows.name.iloc[:MOST_NAMED])
    listed += [f"{count - len(listed):,} more"] if count > len(listed) else []
    sentences = [f"Rows {listing(listed, len(listed))} stand out."] if count > 1 else []
    distinct = rows[~(rows.duplicated(["cell", "value"]) & (rows.why == ODD_CELL))]
    described = distinct.iloc[np.argsort(distinct.why != ODD_CELL, kind="stable")[:MOST_DESCRIBED]]
    for row in described.itertuples():
        if row.cell and (row.why == ODD_CELL or row.cell != case.fit.specification.response.name):
            spread = case.flagged.spreads[row.cell]
            usual = f"{amount(spread.low)} to {amount(spread.high)}"
            detail = f"{quoted(row.cell)} is {amount(row.value)}, where most rows have {usual}"
        else:
            source = "the model gives" if row.why == INFLUENTIAL else "the other rows suggest"
            expected = row.response - row.residual if row.why == INFLUENTIAL else row.expects
            detail = f"{case.response} is {amount(row.response)}, where {source} {amount(expected)}"
        cooks = f" (Cook's distance {amount(row.cooks)})" if row.cooks > case.fit.cooks_limit else ""
        sentences.append(f"In row {row.name}, {detail}{cooks}.")
    return " ".join(sentences)
