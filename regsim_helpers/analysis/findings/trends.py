"""Series that only drift together."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...model.auto_errors import INDEX, ROW_ORDER
from ...model.dependence import Dependence
from ...text import named, quoted, two_places
from .case import FEWEST_SPARE_ROWS, Case
from .confounded import held_fixed
from .finding import Finding, in_title
from .trial import Sample

# From this correlation of neighbouring residuals, no estimate of the errors is reliable.
PERSISTENT = 0.7


def common_trend(case: Case) -> Iterator[Finding]:
    fit = case.fit
    # Errors by cluster allow for any drift within each group.
    if fit.dependence.steps is None or fit.dependence.clusters:
        return
    trial, steps = case.trial, case.trial.sample.dependence.steps
    assert steps is not None
    overturns, seen = {}, []
    time = fit.specification.design.time
    along = time if time in (INDEX, ROW_ORDER) else quoted(time)
    if held := held_fixed(case, steps[:, None].astype(float)):
        after = case.slopes_in(held[0])
        for j in held[1]:
            result = f"a straight trend along {along} held fixed, the slope"
            overturns[case.names[j]] = f"It hangs on a common trend: with {result} is {after.described(j)}."
            seen.append(f"With {result} of {quoted(case.names[j])} is {after.described(j)}.")
    order = np.argsort(steps, kind="stable")
    errors = trial.errors[order]
    persistence = float(errors[1:] @ errors[:-1]) / trial.rss
    if persistence >= PERSISTENT and np.diff(steps[order]).all() and trial.df > FEWEST_SPARE_ROWS:
        if lost := _lost_in_differences(case, trial.sample.only(order)):
            seen.append(
                f"Neighbouring residuals have a correlation of {two_places(persistence)}, and the changes in "
                f"{named(lost)} from one row to the next do not go with those in "
                f"{case.response} as the slope says."
            )
        reason = "It may be a common trend: it does not hold for the changes from one row to the next."
        overturns = dict.fromkeys(lost, reason) | overturns
    if overturns:
        yield Finding(
            "trend",
            True,
            f"The result for {in_title(overturns)} may be a common trend",
            " ".join(seen[-3:]),
            "Any two series that drift look related, whether or not they are.",
            "Model the changes, with diff() in a formula, or add the trend to the model.",
            overturns,
        )


def _lost_in_differences(case: Case, ordered: Sample) -> list[str]:
    """A season's dummy or a step changes too seldom to be judged by its changes."""
    changes = replace(ordered.only(np.arange(1, len(ordered.rows))), dependence=Dependence())
    after = changes.fitted(np.diff(ordered.predictors, axis=0), np.diff(ordered.response)).slopes()
    holds = after.clear & (case.slopes.kept_in(after) > 0)
    judged = case.slopes.clear & ~case.is_dummy & np.isfinite(after.estimates)
    return [case.names[j] for j in case.lone_columns if judged[j] and not holds[j]]
