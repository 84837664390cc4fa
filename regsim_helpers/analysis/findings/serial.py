"""Errors that resemble those of the neighbouring rows."""

from collections.abc import Iterator

import numpy as np

from ...core.moments import Array
from ...model.fit import FittedRows
from ...text import p_is, quoted, times, two_places
from .case import CHANCE, Case
from .finding import Finding

NOTICEABLE = 0.2
# Harm needs streaks in a predictor too, which chance seldom supplies, so the test can be lenient.
GATE = 0.05


def autocorrelation(case: Case) -> Iterator[Finding]:
    fit, test = case.fit, case.analysis.tests.loc["durbin_watson"]
    r = 1 - test.statistic / 2
    if not (test.p < GATE and abs(r) >= NOTICEABLE) or _sorted_by_response(case):
        return
    # A slope's variance grows only as far as its own predictor, net of the others, runs in streaks too.
    directions = fit.to_coefficients[fit.intercept :]
    directions = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    streaks = np.einsum("ij,ij->i", directions @ sum(fit.each(_lagged)), directions)
    widening = np.sqrt((1 + r * streaks) / (1 - r * streaks))
    worst = int(widening.argmax())
    serious = bool(widening[worst] >= case.too_narrow)
    if not (serious or test.p < CHANCE):
        return
    yield Finding(
        "autocorrelation",
        serious,
        "Neighbouring rows are not independent",
        f"In the table's order, each row's error has a correlation of {two_places(r)} with the next "
        f"(Durbin–Watson test: {p_is(test.p)}).",
        f"The rows hold less information than their number suggests. The interval of "
        f"{quoted(fit.names[worst])} should be roughly {times(widening[worst])} times as wide, or more."
        if serious
        else "Neighbours share something that the model lacks. It seems to do the intervals little harm.",
        "If the rows are in order of time or come in groups, add the trend, season or group to the model, or "
        "use a method for time series or grouped data. HC3 errors do not repair this.",
    )


def _sorted_by_response(case: Case) -> bool:
    """Sorting by the response lines the errors up, and does no harm."""
    steps = np.diff(case.sample.response)
    return bool((steps >= 0).all() or (steps <= 0).all())


def _lagged(piece: FittedRows) -> Array:
    basis = piece.influence.basis
    return basis[1:].T @ basis[:-1]
