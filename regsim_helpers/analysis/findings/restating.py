"""Predictors that may be another measure of the response."""

from collections.abc import Iterator

import numpy as np

from ...core.moments import ratio
from ...core.ols import f_p_value
from ...text import named, percent
from .case import CHANCE, FEWEST_SPARE_ROWS, Case
from .finding import Finding, NotRun, in_title

# The share of the response's variation that one predictor, or two together, must give. A true cause often
# gives 90%, so that suffices only for a column that is named after the response.
ALONE, AS_A_PAIR, NAMESAKE = 0.98, 0.995, 0.9
# The others are crowded out if they would explain SOME by themselves, yet leave many times as much
# unexplained, and now explain LITTLE of what is left. Beside a dominant cause they explain more.
SOME, TIMES_AS_MUCH, LITTLE = 0.15, 4, 0.2


def restating(case: Case) -> Iterator[Finding]:
    fit = case.fit
    if not fit.intercept or fit.df < FEWEST_SPARE_ROWS:
        raise NotRun(f"It needs an intercept, and {FEWEST_SPARE_ROWS} more rows than there are coefficients.")
    columns = _closest(case)
    if not columns or not (others := case.others(columns)):
        return
    own, rest = case.only(columns), case.only(others)
    p = f_p_value(ratio(rest.explained / len(others), rest.sigma**2), len(others), rest.df)
    left = 0 if fit.perfect else 1 - (fit.sigma / own.sigma) ** 2
    if rest.r2 >= NAMESAKE and not any(case.is_namesake(case.names[j]) for j in columns):
        # Everything moves together, as series do that share a trend.
        return
    if not (p < CHANCE and rest.r2 >= SOME and rest.rss >= TIMES_AS_MUCH * own.rss and left < LITTLE):
        return
    names, several = named(case.names[j] for j in columns), len(columns) > 1
    them = "them" if several else "it"
    reason = f"Little is left for it to explain beside {names}, which may only restate {case.response}."
    yield Finding(
        "restating",
        True,
        f"{in_title([case.names[j] for j in columns], 'predictor')} may only restate {case.response}",
        f"With no other predictor, {names} {'account' if several else 'accounts'} for "
        f"{percent(float(own.r2))} of the variation in {case.response}. Without {them}, the other predictors "
        f"account for {percent(float(rest.r2))}; beside {them}, for almost nothing.",
        f"A column that is another measure of {case.response}, or a part of it, makes the fit look excellent "
        "and hides what the other predictors do. A true cause that dominates looks the same.",
        f"If it is such a measure, fit the model again without {them} before reading any other slope.",
        {case.names[j]: reason for j in others if not case.slopes.clear[j]},
        {case.names[j]: f"It may only restate {case.response}." for j in columns},
    )


def _closest(case: Case) -> list[int]:
    lone = np.array(case.lone_columns, dtype=int)
    correlation = case.fit.moments.correlation
    r, among = correlation[lone, -1], correlation[np.ix_(lone, lone)]
    named_after = np.array([case.is_namesake(case.names[j]) for j in lone], dtype=bool)
    close = r**2 >= np.where(named_after, NAMESAKE, ALONE)
    if len(lone) < 2 or close.any():
        return lone[close].tolist()
    pairs = ratio(r[:, None] ** 2 + r**2 - 2 * among * np.outer(r, r), 1 - among**2)
    pairs = np.triu(np.nan_to_num(pairs), 1)
    best = lone[list(np.unravel_index(pairs.argmax(), pairs.shape))].tolist()
    return best if pairs.max() >= AS_A_PAIR and case.only(best).r2 >= AS_A_PAIR else []
