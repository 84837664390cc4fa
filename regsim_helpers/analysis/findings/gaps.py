"""Slopes that hang on leaving out the rows with gaps."""

from collections.abc import Iterator

import numpy as np

from ...errors import InputError
from ...model.gaps import costly, imputed
from ...text import amount, counted, quoted
from .case import Case
from .finding import Finding, NotRun, in_title
from .trial import Slopes

# Imputing overturns a slope if it leaves it unclear with at most this share. Less only tips a close call.
SHRUNK = 0.75
MOST_DESCRIBED = 3


def gaps(case: Case) -> Iterator[Finding]:
    if not costly(case.fit):
        return
    case.need_noise(spare_rows=1)
    try:
        filled = imputed(case.fit)
    except InputError as refusal:
        raise NotRun(str(refusal)) from None
    before, after = case.slopes, Slopes.of(filled.estimates.table().reindex(case.names))
    outside = np.abs(after.estimates - before.estimates) > before.margins
    changed = np.flatnonzero(before.lost_in(after, SHRUNK) | (outside & (before.clear | after.clear)))
    used = f"Imputing the gaps brings back {counted(filled.n - case.fit.n, 'row')}"
    if not len(changed):
        yield Finding(
            "gaps",
            False,
            "Imputing the gaps overturns no slope",
            f"{used}, and tells much the same story.",
            "That assumes that whether a value is missing depends only on what was observed.",
            "Nothing needs doing.",
        )
        return
    moves = [
        f"the slope of {quoted(case.names[j])} goes from {amount(before.estimates[j])} to "
        f"{amount(after.estimates[j])}"
        for j in changed[:MOST_DESCRIBED]
    ]
    overturns = {
        case.names[j]: f"It hangs on the gaps: with them imputed it is {after.described(j)}." for j in changed
    }
    yield Finding(
        "gaps",
        True,
        f"The result for {in_title(overturns)} hangs on the rows with gaps",
        f"{used}. Then {'; '.join(moves)}.",
        "The complete rows differ from the others, so their slopes may not hold for the whole table.",
        "Find out why the values are missing. If the other columns account for that, prefer the imputed fit.",
        overturns,
    )
