"""Errors of unequal variance, and what allowing for them changes."""

from collections.abc import Iterator

import numpy as np

from ...core.moments import Array, ratio
from ...core.ols import t_p_value
from ...text import named, p_is, percent, quoted, times
from ..inference.tests import coefficients
from .case import TOO_NARROW, Case
from .finding import Finding

# The least ratio of spreads that is worth a remark.
NOTICEABLE = 2
# Uneven scatter is hard to see in few rows, so this check takes a larger chance of a false alarm than others.
GATE = 0.025


def unequal_variance(case: Case) -> Iterator[Finding]:
    fit = case.fit
    pattern = _pattern(case) if fit.df >= 10 else None
    if pattern is None:
        return
    where, contrast = pattern
    usual, robust = (coefficients(fit, errors).loc[fit.names] for errors in ["classical", "hc3"])
    widening = (robust.se / usual.se).dropna().clip(lower=1e-6)
    if widening.empty or (contrast < NOTICEABLE and widening.max() < TOO_NARROW):
        return
    turned = ((usual.p < case.alpha) != (robust.p < case.alpha))[widening.index]
    harmed = (widening >= case.too_narrow) | (turned & (widening <= 1 / TOO_NARROW**2))
    worst = np.log(widening[harmed] if harmed.any() else widening).abs().idxmax()
    change = widening[worst] - 1
    how = (
        f"{times(change + 1)} times as wide"
        if change >= 1
        else f"{percent(abs(change))} {'wider' if change > 0 else 'narrower'}"
    )
    seen = (
        f"The model's errors are typically {'over ' * (contrast > 100)}{times(min(contrast, 100))} times "
        f"as large {where}. Allowing for that (HC3 errors) makes the interval of {quoted(worst)} {how}"
    )
    if len(names := turned.index[turned]):
        first = names[0]
        seen += (
            f", and changes the significance of {named(names)} ({'for the first, ' if len(names) > 1 else ''}"
            f"from {p_is(usual.p[first])} to {p_is(robust.p[first])})."
        )
    else:
        seen += ", and changes the significance of no slope."
    serious = bool(harmed.any()) and fit.errors == "classical"
    meaning = "The slopes are not biased by this, " + (
        "but the table misstates how sure they are." if serious else "and no interval is much too narrow."
    )
    advice = (
        "The table uses HC3 errors already."
        if fit.errors == "hc3"
        else f"{'Fit' if serious else 'To be safe, fit'} the model again with HC3 errors (--errors hc3)."
    )
    title = "Uneven scatter makes intervals unreliable" if serious else "The scatter is uneven"
    yield Finding("variance", serious, title, seen, meaning, advice)


def _pattern(case: Case) -> tuple[str, float] | None:
    """Where the errors are clearly larger, in words, and by what factor.

    Their sizes are correlated with each column and its distance from the middle. On few rows sizes find more
    than squares do. Errors on the rarer side of zero count for more, lest lopsided errors pass for uneven.
    """
    sample = case.sample
    known = ~np.isnan(sample.standardized)
    errors = sample.standardized[known]
    sizes = np.abs(errors)
    values = np.column_stack([sample.predictors, sample.fitted])[known]
    drivers = np.hstack([values, np.abs(values - np.median(values, axis=0))])
    r = np.nan_to_num(_correlations(drivers, sizes - np.sign(errors).mean() * errors)).round(10)
    best, df = int(np.abs(r).argmax()), len(sizes) - 2
    if t_p_value(r[best] * np.sqrt(df / max(1 - r[best] ** 2, 1e-12)), df) * len(r) > GATE:
        return None
    driver = drivers[:, best] * np.sign(r[best])
    low, high = np.quantile(driver, [1 / 3, 2 / 3])
    large, small = (driver >= high, driver <= low) if high > low else (driver > low, driver < low)
    if not (large.any() and small.any()):
        large, small = (large, ~large) if large.any() else (~small, small)
    from_middle, column = divmod(best, values.shape[1])
    name = [*map(quoted, case.fit.names), "the predicted value"][column]
    ends = ["extreme", "middling"] if from_middle else ["high", "low"]
    if np.isin(values[:, column], (0, 1)).all():
        ends = ["1", "0"]
    more, less = ends if r[best] > 0 else ends[::-1]
    contrast = sizes[large].mean() / max(sizes[small].mean(), 1e-6)
    return f"where {name} is {more} as where it is {less}", float(contrast)


def _correlations(columns: Array, other: Array) -> Array:
    columns, other = columns - columns.mean(axis=0), other - other.mean()
    return ratio(other @ columns, np.linalg.norm(columns, axis=0) * np.linalg.norm(other))
