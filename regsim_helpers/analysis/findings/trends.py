"""Series that only drift together, or only share a season."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...core.moments import Array
from ...model.auto_errors import INDEX, ROW_ORDER
from ...model.dependence import Dependence
from ...text import named, quoted, two_places
from .case import FEWEST_SPARE_ROWS, Case
from .confounded import held_fixed
from .finding import Finding, in_title
from .trial import Sample

# From this correlation of neighbouring residuals, no estimate of the errors is reliable.
PERSISTENT = 0.7
# The calendar's cycles, in steps: quarters, days of the week, months, hours, weeks, and days of the year.
PERIODS = (4, 7, 12, 24, 52.18, 365.25)
# A season's shape has at most this many harmonics, which is all that a week has.
HARMONICS = 3
MOST_DESCRIBED = 3


def common_trend(case: Case) -> Iterator[Finding]:
    design = case.fit.specification.design
    # Errors by cluster allow for any drift within each group.
    if not design.time or design.cluster:
        return
    trial, steps = case.trial, case.trial.sample.dependence.steps
    assert steps is not None
    along = design.time if design.time in (INDEX, ROW_ORDER) else quoted(design.time)
    overturns, seen = dict[str, str](), []
    patterns = _patterns(steps.astype(float))
    for pattern, columns in patterns.items():
        held, lost = held_fixed(case, columns, len(patterns)) or (trial, [])
        for j in (j for j in lost if case.slopes.clear[j] and case.names[j] not in overturns):
            result = case.slopes_in(held).described(j)
            overturns[case.names[j]] = (
                f"It hangs on {pattern} along {along}: with that held fixed, it is {result}."
            )
            seen.append(
                f"With {pattern} along {along} held fixed, the slope of {quoted(case.names[j])} is {result}."
            )
    order = np.argsort(steps, kind="stable")
    errors = trial.errors[order]
    persistence = float(errors[1:] @ errors[:-1]) / trial.rss
    judged = persistence >= PERSISTENT and np.diff(steps[order]).all() and trial.df > FEWEST_SPARE_ROWS
    del seen[MOST_DESCRIBED:]
    if judged and (drifting := _lost_in_differences(case, trial.sample.only(order))):
        seen.append(
            f"Neighbouring residuals have a correlation of {two_places(persistence)}, and the changes in "
            f"{named(drifting)} from one row to the next do not bear the slope out."
        )
        reason = "It may be a common trend: it does not hold for the changes from one row to the next."
        overturns = dict.fromkeys(drifting, reason) | overturns
    if overturns:
        yield Finding(
            "trend",
            True,
            f"The result for {in_title(overturns)} may be a common trend or season",
            " ".join(seen),
            "Any two series that drift, or that follow the calendar, look related whether or not they are.",
            "Model the changes, with diff() in a formula, or add the trend or the season to the model.",
            overturns,
        )


def _patterns(steps: Array) -> dict[str, Array]:
    """By name, the columns of a straight trend, and of each cycle that the series goes through twice."""
    patterns = {"a common trend": steps[:, None]}
    for period in (period for period in PERIODS if 2 * period <= np.ptp(steps) + 1):
        angles = 2 * np.pi * np.outer(steps % period, np.arange(1, HARMONICS + 1)) / period
        patterns[f"a common cycle of {period:.0f} steps"] = np.hstack([np.cos(angles), np.sin(angles)]).round(
            12
        )
    return patterns


def _lost_in_differences(case: Case, ordered: Sample) -> list[str]:
    """A season's dummy or a step changes too seldom to be judged by its changes."""
    changes = replace(ordered.only(np.arange(1, len(ordered.rows))), dependence=Dependence())
    after = changes.fitted(np.diff(ordered.predictors, axis=0), np.diff(ordered.response)).slopes()
    holds = after.clear & (case.slopes.kept_in(after) > 0)
    judged = case.slopes.clear & ~case.is_dummy & np.isfinite(after.estimates)
    return [case.names[j] for j in case.lone_columns if judged[j] and not holds[j]]
