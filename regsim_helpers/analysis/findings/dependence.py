"""Uneven scatter, groups and order in time, and whether the errors allow for them."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.covariance import KINDS
from ...core.moments import Array, ratio
from ...core.ols import critical_t, t_p_value
from ...model.dependence import AUTO
from ...model.fit import Fit
from ...text import counted, named, percent, quoted, times, two_places
from .case import CHANCE, Case
from .finding import Finding
from .trial import Slopes

# A 95% interval that should be this many times as wide misses the truth one time in eight, not in twenty.
TOO_NARROW = 1.25
# The least ratio of spreads that is worth a remark, and the fewest rows that can show one.
NOTICEABLE = 2
FEWEST_ROWS = 12
# The least correlation of neighbouring residuals that is worth a remark.
STREAKY = 0.1
# The jackknife over clusters is sound from about this many equal ones, and says little with fewer than that.
ENOUGH_CLUSTERS, FEWEST_CLUSTERS = 20, 5
REPAIRED = "The slopes are not biased by this, and the intervals of the verdicts allow for it."
NOTHING_TO_DO = "Nothing needs doing."


def dependence(case: Case) -> Iterator[Finding]:
    case.need_noise()
    auto = case.fit if case.fit.asked in (None, AUTO) else case.fit.with_errors(AUTO)
    design, ignored = auto.specification.design, KINDS[auto.errors].needs != KINDS[case.fit.errors].needs
    if design.cluster:
        topic, title = "groups", "The rows come in groups"
        seen = design.evidence or f"they were said to come in groups of {named(design.cluster)}"
    elif design.time and (seen := design.evidence or _streaks(case)):
        topic, title = "autocorrelation", "Neighbouring rows are not independent"
    else:
        return
    finding = Finding(topic, False, title, f"{seen[0].upper()}{seen[1:]}.", REPAIRED, NOTHING_TO_DO)
    yield _against_choice(case, auto, finding) if ignored else finding


def _streaks(case: Case) -> str:
    """Under a time that the user named, the rows are in its order."""
    pieces = case.fit.each(lambda piece: piece.influence.errors[1:] @ piece.influence.errors[:-1])
    r = float(sum(pieces) / case.fit.ols.rss)
    clear = abs(r) >= max(STREAKY, critical_t(np.inf) / np.sqrt(case.fit.n))
    return f"neighbouring residuals have a correlation of {two_places(r)}" if clear else ""


def variance(case: Case) -> Iterator[Finding]:
    if seen := _uneven(case):
        finding = Finding("variance", False, "The scatter is uneven", seen, REPAIRED, NOTHING_TO_DO)
        ignored = case.fit.errors == "classical"
        yield _against_choice(case, case.fit.with_errors("hc3"), finding) if ignored else finding


def clusters(case: Case) -> Iterator[Finding]:
    """Unequal groups count as fewer: Kish's effective number."""
    fit = case.fit
    for name, codes in zip(fit.specification.design.cluster, fit.dependence.clusters, strict=True):
        sizes = np.bincount(codes).astype(float)
        effective = sizes.sum() ** 2 / (sizes @ sizes)
        unequal = effective < len(sizes) / 2
        if len(sizes) >= ENOUGH_CLUSTERS and not (unequal and effective < 2 * ENOUGH_CLUSTERS):
            continue
        seen = f"The rows fall into {counted(len(sizes), 'group')} of {quoted(name)}."
        if unequal:
            seen += (
                f" The largest has {percent(sizes.max() / fit.n)} of the rows, so they count as about "
                f"{effective:.0f} equal ones."
            )
        yield Finding(
            "clusters",
            bool(effective < FEWEST_CLUSTERS),
            f"The groups of {quoted(name)} are {'very unequal' if unequal else 'few'}",
            seen,
            "The intervals rest on the differences between the groups, so they are themselves rough.",
            "Be wary of a close call. More groups would help, and more rows in the same groups would not.",
        )


def _against_choice(case: Case, right: Fit, finding: Finding) -> Finding:
    """The user named errors that do not allow for what was found."""
    theirs = Slopes.of(right.estimates.table().loc[case.names])
    widening = np.nan_to_num(ratio(theirs.margins, case.slopes.margins))
    label, worst = case.fit.covariance.label, int(widening.argmax())
    if widening[worst] < TOO_NARROW:
        return replace(
            finding, meaning=f"The {label} errors that were asked for are not much too narrow here."
        )
    lost = case.slopes.clear & ~theirs.clear & (widening >= TOO_NARROW)
    reason = (
        f"It hangs on the choice of {label} errors: with {right.covariance.label} errors it could be zero."
    )
    return replace(
        finding,
        serious=True,
        meaning=f"The {label} errors that were asked for do not allow for this. The interval of "
        f"{quoted(case.names[worst])} should be {times(widening[worst])} times as wide.",
        advice="Name no kind of errors, unless you must reproduce a result.",
        overturns={case.names[j]: reason for j in np.flatnonzero(lost)},
    )


def _uneven(case: Case) -> str:
    """Where the residuals are clearly larger, in a sentence.

    Their sizes are correlated with each column and its distance from the middle. On few rows sizes find more
    than squares do. Errors on the rarer side of zero count for more, lest lopsided errors pass for uneven.
    """
    trial = case.trial
    known = ~np.isnan(trial.influence.standardized)
    errors, sample = trial.influence.standardized[known], trial.sample
    if len(errors) < FEWEST_ROWS or case.fit.specification.design.survey:
        return ""
    fitted = sample.response - trial.errors / np.sqrt(sample.weights)
    sizes, values = np.abs(errors), np.column_stack([sample.predictors, fitted])[known]
    drivers = np.hstack([values, np.abs(values - values.mean(axis=0))])
    r = np.nan_to_num(_correlations(drivers, sizes - np.sign(errors).mean() * errors)).round(10)
    best, df = int(np.abs(r).argmax()), len(sizes) - 2
    if t_p_value(r[best] * np.sqrt(df / max(1 - r[best] ** 2, 1e-12)), df) * len(r) > CHANCE:
        return ""
    driver = drivers[:, best] * np.sign(r[best])
    low, high = np.quantile(driver, [1 / 3, 2 / 3])
    large, small = (driver >= high, driver <= low) if high > low else (driver > low, driver < low)
    if not (large.any() and small.any()):
        large, small = (large, ~large) if large.any() else (~small, small)
    contrast = sizes[large].mean() / max(sizes[small].mean(), 1e-6)
    if contrast < (TOO_NARROW if case.fit.errors == "classical" else NOTICEABLE):
        return ""
    from_middle, column = divmod(best, values.shape[1])
    name = [*map(quoted, case.names), "the predicted value"][column]
    ends = ["extreme", "middling"] if from_middle else ["high", "low"]
    if column < len(case.names) and case.is_dummy[column]:
        ends = ["1", "0"]
    more, less = ends if r[best] > 0 else ends[::-1]
    factor = "over 100" if contrast > 100 else times(contrast)
    return (
        f"The residuals are typically {factor} times as large where {name} is {more} as where it is {less}."
    )


def _correlations(columns: Array, other: Array) -> Array:
    columns, other = columns - columns.mean(axis=0), other - other.mean()
    return ratio(other @ columns, np.linalg.norm(columns, axis=0) * np.linalg.norm(other))
