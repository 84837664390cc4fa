"""Rows that change a conclusion, with the fit without them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from ...errors import InputError
from ...model.fit import Fit
from ...model.specification import Variable
from ...reading import Chunk
from ...text import amount, counted, listing, named, p_is, percent, quoted
from ..inference.refitting import restricted
from ..inference.tests import coefficients
from .case import Case
from .finding import Finding
from .suspects import suspects

# More rows than this share are a part of the data, not exceptions to it.
MOST_EXCEPTIONS = 0.15
# A change matters from this share of the slope, and from this many of the response's standard deviations.
OF_THE_SLOPE, OF_THE_RESPONSE = 0.25, 0.05
MOST_DESCRIBED = 3


def influential(case: Case) -> Iterator[Finding]:
    if case.fit.df < 4:
        return
    found = suspects(case)
    odd = found[found.outlying | found.far]
    changes = _changes(case, odd)
    if changes is not None and (changes.harmed | changes.turned).any():
        yield _changed(case, odd, changes, bool(changes.harmed.any()))
        return
    swaying = found[found.swaying].head(1)
    if (swayed := _changes(case, swaying)) is not None and swayed.turned.any():
        yield _changed(case, swaying, swayed.assign(harmed=False), serious=False)
    elif changes is not None:
        yield Finding(
            "influential",
            False,
            "Some rows stand out, but change no conclusion"
            if len(odd) > 1
            else f"Row {odd.index[0]} stands out, but changes no conclusion",
            _oddity(case, odd),
            f"The slopes tell much the same story without {'them' if len(odd) > 1 else 'it'}.",
            "Check for a mistake in the data. A row that is right should stay.",
        )


def _changes(case: Case, rows: pd.DataFrame) -> pd.DataFrame | None:
    """The slopes without these rows, the most moved first: is each `harmed`, or its verdict `turned`?"""
    fit = case.fit
    if not 0 < len(rows) <= max(MOST_EXCEPTIONS * fit.n, 1):
        return None
    stays = partial(_stays, fit.specification.response, rows.response)
    try:
        smaller = Fit(restricted(fit, "standing out", stays), fit.errors, fit.level)
    except InputError:
        # The other rows cannot carry the model: a reference level, or all variation, went with these.
        return None
    new = coefficients(smaller).loc[[name for name in smaller.names if name in fit.names]]
    old = case.slopes.loc[new.index]
    unit = pd.Series(smaller.moments.norms[-1] / smaller.moments.norms[:-1], smaller.names)[new.index]
    shift, larger = (new.estimate - old.estimate).abs(), np.maximum(new.estimate.abs(), old.estimate.abs())
    was, now = old.p < case.alpha, new.p < case.alpha
    sizeable = (shift >= OF_THE_SLOPE * larger) & (shift >= OF_THE_RESPONSE * unit)
    turned = (was != now) | (was & (old.estimate * new.estimate < 0))
    # In standard errors. Less is asked where more than the shift speaks against the rows.
    enough = np.where(turned & rows.far.any(), 2, 2.5 if rows.outlying.any() else 3)
    moved = sizeable & (shift > enough * new.se) & (was | now)
    hidden = ~was & (new.p < case.alpha / 10) & (old.se > 2 * new.se)
    propped = was & ~now & (new.se > 3 * old.se)
    falsely_precise = new.se > 10 * old.se
    matters = larger >= OF_THE_RESPONSE * unit
    table = new.assign(
        harmed=moved | falsely_precise | (matters & (hidden | propped)),
        turned=matters & turned,
        shift=shift / new.se,
    )
    return table.sort_values(["harmed", "shift"], ascending=False, kind="stable")


def _changed(case: Case, rows: pd.DataFrame, changes: pd.DataFrame, serious: bool) -> Finding:
    changes = changes[changes.harmed | changes.turned]
    several = len(rows) > 1
    them = "them" if several else "it"
    moves = [
        f"the slope of {quoted(name)} goes from {_slope(case.slopes.loc[name])} to "
        f"{_slope(changes.loc[name])}"
        for name in changes.index[:MOST_DESCRIBED]
    ]
    seen = f"{_oddity(case, rows)} Without {them}, {'; '.join(moves)}."
    if len(changes) > MOST_DESCRIBED:
        seen += f" The result changes for {named(changes.index[MOST_DESCRIBED:])} too."
    subject = counted(len(rows), "row") if several else f"row {rows.index[0]}"
    return Finding(
        "influential",
        serious,
        f"The {'result for' if serious else 'significance of'} {named(changes.index, 2)} hangs on {subject}",
        seen,
        f"What the table says here rests on {percent(len(rows) / case.fit.n)} of the rows."
        if serious
        else "Whether the slope differs from zero is a close call, which a little data can tip either way.",
        f"Check {them} for a typing error, a wrong unit or a code for a missing value. If nothing is wrong, "
        f"keep {them} and report both fits."
        + " So many rows may be a kind of case that the model does not allow for." * (len(rows) > 10)
        + " Settle this first: other findings may follow from it." * serious,
    )


def _oddity(case: Case, rows: pd.DataFrame) -> str:
    first = rows.iloc[0]
    if first.far:
        name, typical = case.fit.names[first.column], case.deciles[1, first.column]
        detail = f"{quoted(name)} is {amount(first.value)}, where {amount(typical)} is typical"
    else:
        detail = f"{case.response} is {amount(first.response)}, where the model gives {amount(first.fitted)}"
    opening = f"Rows {listing(rows.index, 6)} are unlike the rest. " if len(rows) > 1 else ""
    return f"{opening}In row {rows.index[0]}, {detail}."


def _slope(row: pd.Series) -> str:
    return f"{amount(row.estimate)} ({p_is(row.p)})"


def _stays(response: Variable, leaving: pd.Series, chunk: Chunk) -> np.ndarray:
    """Labels may repeat, so a row is known by its label and its response together."""
    named_rows = np.flatnonzero(chunk.labels.isin(leaving.index))
    stays = np.ones(len(chunk.labels), dtype=bool)
    if len(named_rows):
        stays[named_rows] = ~np.isin(response.read(chunk.values)[named_rows], leaving)
    return stays
