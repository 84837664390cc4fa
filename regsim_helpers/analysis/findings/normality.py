"""Errors that are far from bell-shaped. Slopes are averages, so this alone is never serious."""

from collections.abc import Iterator

import numpy as np

from ...text import p_is
from .case import CHANCE, Case
from .finding import Finding

# The least skewness, and excess kurtosis, that are worth a remark.
LOPSIDED, HEAVY = 0.75, 2


def normality(case: Case) -> Iterator[Finding]:
    if len(np.unique(case.sample.response)) == 2:
        yield Finding(
            "normality",
            False,
            f"There are only two values of {case.response}",
            "A straight line is being fitted to a yes-or-no outcome.",
            "Each slope describes a change in the chance of the higher value. Predictions can be impossible.",
            "Use HC3 errors (--errors hc3), or a logistic regression.",
        )
        return
    p = case.analysis.tests.p["lilliefors"]
    errors = case.sample.errors - case.sample.errors.mean()
    scores = errors / errors.std()
    skewness, kurtosis = np.mean(scores**3), np.mean(scores**4) - 3
    if not p < CHANCE or (abs(skewness) < LOPSIDED and kurtosis < HEAVY):
        return
    shape = "Very large errors are more common than a bell curve allows"
    if abs(skewness) >= LOPSIDED:
        shape = f"The largest errors are mostly rows where {case.response} is "
        shape += f"{'higher' if skewness > 0 else 'lower'} than predicted"
    yield Finding(
        "normality",
        False,
        "The errors are not bell-shaped",
        f"{shape} (Lilliefors test: {p_is(p)}).",
        "This matters little for the slopes, but the range predicted for a single new row will be off.",
        "If you need such ranges, try the model on another scale, such as the logarithm of the response.",
    )
