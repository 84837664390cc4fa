"""Slopes whose sign opposes their correlation with the response."""

from collections.abc import Iterator

import numpy as np

from ...text import amount, named, p_is, quoted, two_places
from .case import CHANCE, Case
from .finding import Finding

# The least correlation that is worth a remark, and that gives a reader a firm expectation.
NOTICEABLE, MARKED = 0.1, 0.3
# The same for the slope, in standard deviations.
NEGLIGIBLE, SIZEABLE = 0.01, 0.1
MOST_DESCRIBED = 2


def reversal(case: Case) -> Iterator[Finding]:
    fit = case.fit
    if not fit.intercept:
        return
    table = case.analysis.indicators.assign(p=case.slopes.p, r_p=case.correlation_p).iloc[case.lone_columns]
    opposed = table.beta * np.sign(table.r) < -NEGLIGIBLE
    table = table[opposed & (table.r.abs() >= NOTICEABLE) & (table.r_p < CHANCE)]
    if table.empty:
        return
    # If the others fix over half of a predictor's variation, "with the others held fixed" is seldom seen.
    tied = 1 - table.tolerance * (fit.n - 1) / (fit.df + 1) > 0.5
    firm = (table.p < 0.05 / len(fit.names)) & (table.r.abs() >= MARKED) & (table.beta.abs() >= SIZEABLE)
    table = table.assign(serious=firm & tied).sort_values(["serious", "p"], ascending=[False, True])
    clear = table.index[table.p < case.alpha]
    described = clear[:MOST_DESCRIBED] if len(clear) else table.index[:1]
    seen = " ".join(_describe(case, fit.names.index(name)) for name in described)
    if len(rest := table.index.drop(described)):
        seen += f" The sign also turns for {named(rest)}"
        seen += "." if len(clear) > len(described) else ", but there the slope may be zero or of either sign."
    if len(clear):
        meaning = (
            "Both are true of these data. The correlation compares all rows; the slope compares rows that "
            "are alike in the other predictors."
        )
        advice = "Quote such a slope only together with what is held fixed, never as the overall trend."
    else:
        meaning = "The slope's interval includes zero, so the reversed sign may well be chance."
        advice = "Do not read anything into this sign."
    subject = f"{'slopes' if len(described) > 1 else 'slope'} of {named(described)}"
    title = f"The {subject} {'run' if len(described) > 1 else 'runs'} against the overall trend"
    yield Finding("reversal", bool(table.serious.any()), title, seen, meaning, advice)


def _describe(case: Case, column: int) -> str:
    name = case.fit.names[column]
    r, slope = case.fit.moments.correlation[column, -1], case.slopes.iloc[column]
    turners = _turners(case, column)
    return (
        f"Overall, {case.response} is {'higher' if r > 0 else 'lower'} where {quoted(name)} is higher "
        f"(correlation {two_places(r)}), yet the slope is {amount(slope.estimate)}"
        f" ({p_is(slope.p)}). It turns once {named(turners, 4)} "
        f"{'are' if len(turners) > 1 else 'is'} held fixed."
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
