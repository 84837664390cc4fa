"""Clear slopes whose sign opposes their correlation with the response."""

from collections.abc import Iterator

import numpy as np

from ...core.ols import t_p_value
from ...text import amount, named, quoted, two_places
from .case import CHANCE, Case
from .finding import Finding, NotRun, in_title

# The least correlation that gives a reader an expectation.
NOTICEABLE = 0.1
MOST_DESCRIBED = 2


def reversal(case: Case) -> Iterator[Finding]:
    fit = case.fit
    if not fit.intercept:
        raise NotRun("It needs an intercept.")
    r, df = fit.moments.correlation[:-1, -1], max(fit.n - 2, 1)
    p = t_p_value(r * np.sqrt(df / np.maximum(1 - r**2, 1e-300)), df)
    opposed = case.slopes.clear & (case.slopes.estimates * r < 0) & (np.abs(r) >= NOTICEABLE) & (p < CHANCE)
    columns = sorted((j for j in case.lone_columns if opposed[j]), key=lambda j: -abs(r[j]))
    if not columns:
        return
    names = [case.names[j] for j in columns]
    seen = " ".join(_describe(case, j) for j in columns[:MOST_DESCRIBED])
    seen += f" The sign also turns for {named(names[MOST_DESCRIBED:])}." if names[MOST_DESCRIBED:] else ""
    who = in_title(names, "predictor")
    subject = f"slopes of {who} run" if len(names) > 1 else f"slope of {who} runs"
    yield Finding(
        "reversal",
        False,
        f"The {subject} against the overall trend",
        seen,
        "Both are true of these data. The correlation compares all rows; the slope compares rows that are "
        "alike in the other predictors.",
        "Quote such a slope only together with what is held fixed, never as the overall trend.",
        qualifies=dict.fromkeys(names, "It has this sign only with the other predictors held fixed."),
    )


def _describe(case: Case, column: int) -> str:
    r, turners = case.fit.moments.correlation[column, -1], _turners(case, column)
    return (
        f"Overall, {case.response} is {'higher' if r > 0 else 'lower'} where {quoted(case.names[column])} is "
        f"higher (correlation {two_places(r)}), yet the slope is {amount(case.slopes.estimates[column])}. It "
        f"turns once {named(turners, 4)} {'are' if len(turners) > 1 else 'is'} held fixed."
    )


def _turners(case: Case, column: int) -> list[str]:
    """A few terms that suffice to turn the sign, each the one that moves the slope furthest."""
    moments = case.fit.moments
    left = moments.factor / moments.norms
    sign = np.sign(moments.correlation[column, -1])
    waiting = [term for term in case.terms if column not in term.columns]
    chosen: list[str] = []

    def without(columns: tuple[int, ...], of: np.ndarray) -> np.ndarray:
        basis = np.linalg.qr(left[:, list(columns)]).Q
        return of - basis @ (basis.T @ of)

    while waiting and sign * (left[:, column] @ left[:, -1]) >= 0:
        pairs = [without(term.columns, left[:, [column, -1]]).T for term in waiting]
        term = waiting.pop(int(np.argmin([sign * (x @ y) / (x @ x) for x, y in pairs])))
        left = without(term.columns, left)
        chosen.append(term.name)
    return chosen
