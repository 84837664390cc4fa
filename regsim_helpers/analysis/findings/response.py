"""A response that is bounded, or whose residuals are far from bell-shaped. Neither turns a slope's sign."""

from collections.abc import Iterator

import numpy as np

from ...text import amount, counted, percent
from .case import Case
from .finding import Finding

# A cap holds this many rows and this share of them, and this many times the rows of any value next to it.
FEWEST_AT_CAP, SHARE_AT_CAP, HEAP = 4, 0.02, 3
NEIGHBOURS = 5
# The least skewness, and excess kurtosis, that are worth a remark, and their least size in standard errors.
LOPSIDED, HEAVY, CLEARLY = 1, 3, 4


def bounded(case: Case) -> Iterator[Finding]:
    case.need_noise()
    values, counts = np.unique(case.fit.observed(case.fit.sample.rows), return_counts=True)
    if len(values) == 2:
        yield _two_values(case, *values)
    elif caps := [end for end in (-1, 0) if _is_cap(counts[::-1] if end else counts)]:
        heaps = [
            f"{percent(counts[end] / counts.sum())} of the rows have exactly {amount(values[end])}, the "
            f"{'highest' if end else 'lowest'} value"
            for end in caps
        ]
        yield Finding(
            "bounded",
            False,
            f"The values of {case.response} pile up at {'a cap' if caps[0] else 'a floor'}",
            f"{', and '.join(heaps).capitalize()}.",
            "If the true values go beyond that limit, the slopes are too flat.",
            "Find out whether the values were cut off there. If so, use a censored (Tobit) regression.",
        )


def _two_values(case: Case, low: float, high: float) -> Finding:
    fitted = case.fit.observed(case.fit.sample.rows) - case.fit.sample.residuals
    impossible = int(np.count_nonzero((fitted < low - 1e-9) | (fitted > high + 1e-9)))
    seen = f"It is either {amount(low)} or {amount(high)}."
    if impossible:
        which = (
            counted(impossible, "row")
            if len(fitted) == case.fit.n
            else f"{percent(impossible / len(fitted))} of the rows"
        )
        seen += f" The model predicts a value outside that range for {which}."
    return Finding(
        "bounded",
        False,
        f"There are only two values of {case.response}",
        seen,
        "Each slope describes an average change in the chance of the higher value.",
        "To predict that chance for single rows, use a logistic regression.",
    )


def _is_cap(counts: np.ndarray) -> bool:
    """`counts` are those of each value, from one end. A short scale needs most of its rows there."""
    least = max(FEWEST_AT_CAP, SHARE_AT_CAP * counts.sum(), HEAP * counts[1 : NEIGHBOURS + 1].max(initial=0))
    return counts[0] >= least and (len(counts) > NEIGHBOURS + 2 or counts[0] > counts.sum() / 2)


def normality(case: Case) -> Iterator[Finding]:
    errors = case.trial.influence.standardized
    errors = errors[np.isfinite(errors)]
    if case.fit.specification.design.survey or len(np.unique(case.sample.response)) == 2:
        return
    scores = (errors - errors.mean()) / errors.std()
    skewness, kurtosis = np.mean(scores**2 * scores), np.mean((scores**2) ** 2) - 3
    if abs(skewness) >= max(LOPSIDED, CLEARLY * np.sqrt(6 / len(scores))):
        side = "higher" if skewness > 0 else "lower"
        seen = f"The largest residuals are mostly rows where {case.response} is {side} than predicted."
    elif kurtosis >= max(HEAVY, CLEARLY * np.sqrt(24 / len(scores))):
        seen = "Very large residuals are more common than a bell curve allows."
    else:
        return
    yield Finding(
        "normality",
        False,
        "The residuals are not bell-shaped",
        seen,
        "This matters little for the slopes, but the range predicted for a single new row will be off.",
        "Do not rely on such ranges.",
    )
