"""The response's own past as a predictor, beside absorbed effects."""

from collections.abc import Iterator

import numpy as np

from ...core.groups import group_count
from ...model.formula.derived import origins
from ...text import amount, named
from .case import Case
from .finding import Finding


def lagged_response(case: Case) -> Iterator[Finding]:
    """A group's mean holds each row's future noise, so the lag's slope is off by about −(1 + b)/(T − 1)."""
    fit, specification = case.fit, case.fit.specification
    if fit.model.absorbed is None:
        return
    own = set(origins(specification.dataset, specification.response.inputs))
    lags = {
        name
        for name, variable in specification.variables.items()
        if not variable.row_by_row and own & set(origins(specification.dataset, variable.inputs))
    }
    columns = [j for term in case.terms if term.variables & lags for j in term.columns]
    # Only an effect that a row shares with its own past counts: a firm's, and not a year's.
    neighbours = [
        codes for codes in fit.model.absorbed.effects.groupings if np.mean(np.diff(codes) == 0) >= 1 / 3
    ]
    if not (columns and neighbours):
        return
    periods = fit.n / max(map(group_count, neighbours))
    bias = (1 + abs(case.slopes.estimates[columns].sum())) / (periods - 1)
    if biased := [case.names[j] for j in columns if bias > case.slopes.margins[j] / 2]:
        reason = (
            f"With absorbed effects, a lag of the response is biased downwards, here by up to {amount(bias)}."
        )
        yield Finding(
            "lagged",
            True,
            "The response's own past is biased beside absorbed effects",
            f"{named(biased)} is the response's own past, and a group has about {periods:.0f} rows.",
            f"{reason} More groups do not shrink this, and slopes of related predictors share in it.",
            "Leave out the lag or the absorbed effects, or use longer series.",
            dict.fromkeys(biased, reason),
        )
