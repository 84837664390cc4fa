"""The predictors that are strong by both of the paper's measures."""

from collections.abc import Iterator

import pandas as pd

from ...text import briefly, named, percent, quoted
from .case import CHANCE, Case
from .finding import Finding
from .restating import restating

# The least correlation with the response, and the least share of R².
NOTICEABLE, SIZEABLE = 0.1, 0.05


def strong(case: Case) -> Iterator[Finding]:
    """Strong is a sizeable contribution, with an EI above a half or above the median.

    EI alone rewards noise, so the correlation with the response must be clearly not zero as well. A factor
    contributes what its levels do together, and needs one level that passes. Beside a copy of the response,
    nothing can be called strong.
    """
    table, r2 = case.analysis.indicators, float(case.fit.ols.r2)
    if not case.fit.intercept or len(case.terms) < 2 or any(found.serious for found in restating(case)):
        return
    efficient = table.ei > min(0.5, table.ei.median() + 0.005)
    passes = efficient & (case.correlation_p < CHANCE / len(table)) & (table.r.abs() >= NOTICEABLE)
    terms = [term for term in case.terms if passes.iloc[list(term.columns)].any()]
    parts = pd.Series({term.name: table.contribution.iloc[list(term.columns)].sum() for term in terms})
    parts = parts[parts >= SIZEABLE * r2].sort_values(ascending=False, kind="stable")
    if parts.empty:
        return
    details = briefly((f"{quoted(name)} ({percent(part)})" for name, part in parts.items()), 6)
    seen = (
        f"The model accounts for {percent(r2)} of the variation in {case.response}. Of the predictors that "
        f"score best on the efficiency indicator (EI), the main contributions come from {details}."
    )
    if parts.sum() > r2 + 0.005:
        seen += " These add up to more than the whole, because some other contributions are negative."
    meaning = (
        f"A strong predictor is clearly tied to {case.response}, also when set against its ties to the "
        "other predictors, and carries a good part of the fit."
    )
    if len(unclear := parts.index[case.analysis.terms.p[parts.index] >= case.alpha]):
        meaning += f" Even so, with the others held fixed, the slope is uncertain for {named(unclear)}."
    leader = quoted(parts.index[0])
    title = (
        f"{leader} leads {len(parts)} strong predictors"
        if len(parts) > 1
        else f"{leader} is a strong predictor"
    )
    advice = (
        f"Start here to describe or predict {case.response}. A strong tie does not show what causes what."
    )
    yield Finding("strong", False, title, seen, meaning, advice)
