"""Slopes that turn or vanish once a column that the model does not use is held fixed."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.moments import Array, ratio
from ...core.ols import f_p_value
from ...model.auto_errors import is_clock
from ...text import amount, quoted
from .case import CHANCE, FEWEST_SPARE_ROWS, Case
from .finding import Finding, in_title
from .trial import Trial

# A slope has vanished if at most this share of it is left, and its interval rules out the old value.
VANISHED = 0.2
# A slope has a sign to reverse from this many textbook standard errors.
LEANING = 1
# A column is a copy of the predictor or the response from the first correlation, of values or of ranks. From
# the second it may be a rough copy of the response, which can shrink a slope but never reverse it.
COPY, ROUGH_COPY = 0.99, 0.9
# One that explains this share of the residuals was calculated from the response.
CALCULATED = 0.995
# A column is tried if it has at most this share of gaps; one of text, if it has at most this many levels.
MOST_GAPS, MOST_LEVELS = 0.1, 12
MOST_PARTS, MOST_DESCRIBED = 100, 3


def unused_columns(case: Case) -> Iterator[Finding]:
    unused = case.fit.unused
    if not len(unused.columns):
        return
    rows = case.trial.sample.rows
    found = []
    for name, column in unused.items():
        columns = None if case.is_namesake(str(name)) else _coded(column.iloc[rows])
        if columns is not None and (held := held_fixed(case, columns, len(unused.columns))):
            (trial, lost), dated = held, column.dtype.kind == "M" or is_clock(str(name))
            if lost := [j for j in lost if _could_confound(case, columns, trial, j, dated)]:
                found.append((str(name), trial, lost))
    found = [one for one in found if not _in_a_sum_with_the_response(case, one[0])]
    if not found:
        return
    found.sort(key=lambda one: one[1].rss)
    overturns, sentences, turned = {}, [], False
    for name, trial, lost in found:
        after = case.slopes_in(trial)
        for j in (j for j in lost if case.names[j] not in overturns):
            result = after.described(j)
            overturns[case.names[j]] = f"With the unused column {quoted(name)} held fixed, it is {result}."
            sentences.append(
                f"With {quoted(name)} held fixed, the slope of {quoted(case.names[j])} goes from "
                f"{amount(case.trial.estimates[j])} to {result}."
            )
            turned |= bool(after.clear[j])
    culprits = in_title([name for name, _, _ in found], "column")
    yield Finding(
        "unused",
        turned,
        f"The result for {in_title(overturns)} hangs on leaving out {culprits}",
        " ".join(sentences[:MOST_DESCRIBED]) + case.scope,
        "The slope may only reflect that column. Whether it does depends on what causes what, which the data "
        "cannot show.",
        "Add the column to the model, unless it is a consequence of the predictor or of the response.",
        overturns,
    )


def held_fixed(case: Case, columns: Array, tried: int = 1) -> tuple[Trial, list[int]] | None:
    """The fit with these columns too and the slopes that it overturns, if there are any."""
    before = case.trial
    trial = before.plus(columns)
    added, gain = before.df - trial.df, 1 - trial.rss / before.rss
    kept = ratio(trial.estimates[: len(case.names)], before.estimates)
    leaning = case.slopes.clear | (np.abs(case.fit.ols.t) > LEANING)
    readable = [j for term in case.lone_terms.values() for j in term.columns]
    if not added or trial.df < 3 or not (leaning & (kept <= VANISHED))[readable].any():
        return None
    if f_p_value(gain / added * trial.df / max(1 - gain, 1e-12), added, trial.df) * tried > CHANCE:
        return None
    after = case.slopes_in(trial)
    # An unclear slope counts if it clearly turns: the omitted column may be what makes it unclear.
    lost = case.lost_in(trial, VANISHED) | (leaning & after.clear & (kept < 0))
    lost &= np.abs(after.estimates - before.estimates) > after.margins
    slopes = [j for j in readable if lost[j]]
    return (trial, slopes) if slopes else None


def _could_confound(case: Case, columns: Array, trial: Trial, slope: int, dated: bool) -> bool:
    """Not if the column copies the predictor or the response, or was calculated from the response.

    A noisy copy of the response is less tied to the predictor than the response is; a common cause is more.
    """
    sample = case.trial.sample
    x, y = sample.predictors[:, slope], sample.response
    ranks = pd.DataFrame(np.column_stack([x, y, columns])).rank().to_numpy()
    scales = [(x, y, columns), (ranks[:, 0], ranks[:, 1], ranks[:, 2:])]
    with_x, with_y = np.max([[_correlation(one, others) for one in pair] for *pair, others in scales], axis=0)
    may_be_close = dated or case.slopes_in(trial).clear[slope]
    if with_x >= COPY or with_y >= (COPY if may_be_close else ROUGH_COPY):
        return False
    rest = sample.fitted(sample.predictors[:, case.others([slope])], x)
    closer = rest.plus(columns).rss < rest.plus(y[:, None]).rss
    return closer and trial.rss > (1 - CALCULATED) * case.trial.rss


def _in_a_sum_with_the_response(case: Case, name: str) -> bool:
    """Whether the column is a total that holds the response, or a part of it, as the other columns show."""
    numbers = case.fit.unused.iloc[case.trial.sample.rows].select_dtypes("number").iloc[:, :MOST_PARTS]
    numbers = numbers.loc[:, np.isfinite(numbers).all()]
    if name not in numbers:
        return False
    without = case.trial.plus(numbers.drop(columns=name).to_numpy(float))
    whole = without.plus(numbers[[name]].to_numpy(float))
    return (
        whole.df >= FEWEST_SPARE_ROWS
        and whole.rss < (1 - CALCULATED) * without.rss
        and without.rss > 1e-9 * case.trial.rss
    )


def _correlation(values: Array, columns: Array) -> float:
    """The multiple correlation."""
    centred, others = values - values.mean(), columns - columns.mean(axis=0)
    return float(np.linalg.norm(others @ np.linalg.lstsq(others, centred)[0]) / np.linalg.norm(centred))


def _coded(column: pd.Series) -> Array | None:
    """A column as numbers or dummies. A gap takes the mean, or a level of its own."""
    known = column.notna().to_numpy()
    if known.mean() < 1 - MOST_GAPS:
        return None
    if column.dtype.kind in "Mfiub":
        values = (column - column.min()).dt.total_seconds() if column.dtype.kind == "M" else column
        numbers = values.to_numpy(float)
        return (
            np.where(known, numbers, numbers[known].mean())[:, None]
            if np.isfinite(numbers[known]).all()
            else None
        )
    codes, levels = pd.factorize(column, use_na_sentinel=False)
    return np.eye(len(levels))[codes, 1:] if 1 < len(levels) <= min(MOST_LEVELS, len(codes) / 4) else None
