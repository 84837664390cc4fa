"""Columns that fit a straight line better as logarithms."""

import re
from collections.abc import Iterator

import numpy as np

from ...core.moments import Array, triangle
from ...model.specification import Variable
from ...text import PHRASE, listing, percent, quoted
from .case import Case
from .finding import Finding

# A logarithm is nearly a straight line unless the largest value is this many times the smallest.
SPAN = 2
MOST_TRIED = 12
# Twice the gain in log-likelihood that earns one predictor its logarithm, and that the whole change needs.
ONE_COLUMN, EVIDENCE = 6, 12
# The change must also take this share off the variance of the errors, on a common scale.
SIZEABLE = 0.1
# A slope is gone on the new scale within this share of its margin, and plain beyond this many margins.
GONE, PLAIN = 0.5, 2
# Past this variance inflation, a logarithm may only set a predictor apart from its twin.
OVERLAPPING = 4
LOGGED = re.compile(r"(?<![a-z])(log|ln|lg)(?![a-z])|^(log|ln)(?!ist|in|ic|o)", re.IGNORECASE)


def scale(case: Case) -> Iterator[Finding]:
    """Compare likelihoods as Box and Cox do, with the logarithm's Jacobian."""
    trial, specification = case.trial, case.fit.specification
    sample, rows = trial.sample, len(trial.errors)
    wide = [
        j
        for j in case.lone_columns
        if (variable := specification.variables.get(case.names[j]))
        and _spans(variable, sample.predictors[:, j])
    ][:MOST_TRIED]
    responses = [sample.response]
    if not specification.offset and _spans(specification.response, sample.response):
        logs = np.log(sample.response)
        responses.append(logs * np.exp(logs.mean()))
    if not case.fit.intercept or len(wide) + len(responses) < 2:
        return
    fixed = sample.predictors[:, case.others(wide)]
    columns = np.column_stack(
        [fixed, sample.predictors[:, wide], np.log(sample.predictors[:, wide]), *responses]
    )
    factor = triangle(sample.centred(columns)[0])[fixed.shape[1] :, fixed.shape[1] :]
    step = ONE_COLUMN / rows
    options = [_best(factor[:, : 2 * len(wide)], y, step) for y in factor[:, 2 * len(wide) :].T]
    plain = _log_rss(factor[:, : len(wide)], factor[:, 2 * len(wide)])
    logged_response = int(np.argmin([loss + i * ONE_COLUMN / rows for i, (loss, _) in enumerate(options)]))
    loss, chosen = options[logged_response]
    gain = 1 - np.exp(loss - plain)
    if gain >= SIZEABLE and rows * (plain - loss) >= EVIDENCE:
        yield _finding(case, bool(logged_response), np.array(wide, dtype=int)[chosen], float(gain))


def _spans(variable: Variable, values: Array) -> bool:
    if variable.log_base or LOGGED.search(variable.name) or not 0 < SPAN * values.min() <= values.max():
        return False
    # A rating of 1 to 7 has no ratios.
    return len(np.unique(values[:1000])) > min(7, len(values) / 2)


def _log_rss(columns: Array, response: Array) -> float:
    scaled = columns / np.maximum(np.linalg.norm(columns, axis=0), 1e-300)
    left = response - scaled @ np.linalg.lstsq(scaled, response)[0]
    return float(np.log(max(left @ left, 1e-300)))


def _best(columns: Array, response: Array, step: float) -> tuple[float, np.ndarray]:
    """Which predictors to take the logarithm of, one at a time while that gains a step, and the loss."""
    count = columns.shape[1] // 2
    chosen = np.zeros(count, dtype=bool)
    loss = _log_rss(columns[:, :count], response)
    while not chosen.all():
        options = (chosen | np.eye(count, dtype=bool))[~chosen]
        losses = np.array(
            [_log_rss(columns[:, np.arange(count) + count * logs], response) for logs in options]
        )
        best = int(losses.argmin())
        if losses[best] + step > loss:
            break
        loss, chosen = losses[best], options[best]
    return loss, chosen


def _finding(case: Case, logged_response: bool, columns: np.ndarray, gain: float) -> Finding:
    sample = case.trial.sample
    predictors = sample.predictors.copy()
    predictors[:, columns] = np.log(predictors[:, columns])
    response = np.log(sample.response) if logged_response else sample.response
    after = case.slopes_in(sample.fitted(predictors, response))
    names = [*([case.response] if logged_response else []), *(quoted(case.names[j]) for j in columns)]
    what = f"the {'logarithms' if len(names) > 1 else 'logarithm'} of {listing(names, 5)}"
    clear = case.slopes.clear & case.slopes_in(case.trial).clear
    turned = clear & after.clear & (case.slopes.kept_in(after) < 0)
    gone = clear & (after.estimates * np.sign(case.slopes.estimates) < GONE * after.margins)
    plain = (
        ~case.slopes.clear
        & (case.inflation < OVERLAPPING)
        & (np.abs(after.estimates) > PLAIN * after.margins)
    )
    overturns = {}
    for j in np.flatnonzero(gone | plain):
        result = f"is clearly {'positive' if after.estimates[j] > 0 else 'negative'}"
        overturns[case.names[j]] = (
            f"It hangs on the scale: with {what}, which fits better, the slope "
            f"{result if after.clear[j] else 'could be zero'}."
        )
    return Finding(
        "scale",
        bool(turned.any()),
        f"The model fits better with {what if len(what) < 3 * PHRASE else 'logarithms'}",
        f"With {what}, the variance of the residuals is {percent(gain)} smaller, like for like." + case.scope,
        "Ratios matter here more than differences, and on the present scale the largest values weigh most.",
        f"Fit the model again with {what}. A slope then describes a change in percent.",
        overturns,
    )
