"""Predictors that all but restate the response."""

from collections.abc import Iterator

import numpy as np

from ...core.moments import ratio
from ...core.ols import f_p_value
from ...text import named, percent
from .case import CHANCE, Case
from .finding import Finding

# The share of the response's variation that one predictor, or two together, must give.
ALONE, AS_A_PAIR = 0.9, 0.995
# The other predictors are crowded out if by themselves they would explain MUCH, or would explain SOME and now
# explain LITTLE of what is left. Beside a true cause that merely dominates, they still explain what is left.
MUCH, SOME, LITTLE = 0.5, 0.15, 0.3


def restating(case: Case) -> Iterator[Finding]:
    fit = case.fit
    columns = _restaters(case) if fit.intercept and fit.df >= 5 else []
    if not columns or not (others := case.others(columns)):
        return
    rest = case.only(others)
    p = f_p_value(rest.explained / len(others) / rest.sigma**2, len(others), rest.df)
    left = 1 - (fit.sigma / case.only(columns).sigma) ** 2 if not fit.perfect else 0
    crowded_out = p < CHANCE and (rest.r2 >= MUCH or (rest.r2 >= SOME and left < LITTLE))
    names, several = named(fit.names[j] for j in columns), len(columns) > 1
    them = "them" if several else "it"
    yield Finding(
        "restating",
        bool(crowded_out),
        f"{names} all but {'restate' if several else 'restates'} {case.response}",
        f"With no other predictor, {names} {'account' if several else 'accounts'} for "
        f"{percent(float(case.only(columns).r2))} of the variation in {case.response}. Without {them}, the "
        f"other predictors account for {percent(float(rest.r2))}.",
        f"A column that is another measure of {case.response}, or a part of it, makes the fit look excellent "
        "and leaves the other predictors almost nothing to explain.",
        f"If that is the case here, fit the model again without {them} before reading any other slope.",
    )


def _restaters(case: Case) -> list[int]:
    lone = np.array(case.lone_columns, dtype=int)
    correlation = case.fit.moments.correlation
    r, among = correlation[lone, -1], correlation[np.ix_(lone, lone)]
    if len(lone) < 2 or (r**2 >= ALONE).any():
        return lone[r**2 >= ALONE].tolist()
    pairs = ratio(r[:, None] ** 2 + r**2 - 2 * among * np.outer(r, r), 1 - among**2)
    pairs = np.triu(np.nan_to_num(pairs), 1)
    best = lone[list(np.unravel_index(pairs.argmax(), pairs.shape))].tolist()
    return best if pairs.max() >= AS_A_PAIR and case.only(best).r2 >= AS_A_PAIR else []
