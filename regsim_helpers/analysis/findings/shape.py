"""Slopes that are not the same everywhere: a bend in one predictor, or an interaction of two."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ...core.moments import Array, ratio, spans
from ...core.ols import f_p_value
from ...text import amount, percent, quoted
from .case import CHANCE, Case
from .finding import Finding, NotRun, in_title
from .trial import Slopes, Trial

Pair = tuple[int, int]

# Products are tried among this many columns, those with the largest part in the fit.
MOST_PAIRED = 10
MOST_FOUND = 3
# The share of the residual variation that a square or a product must explain to be worth a remark.
NOTICEABLE = 0.01
# Uneven scatter, groups or a drift can fake either. Its estimate must be this many margins from zero.
CONFIRMED = 1.25
# No one slope describes a bend that has this share of the residual variation, and one end so much steeper.
DOMINANT, STEEPER = 1 / 3, 4
# Another predictor's slope was an artefact of the shape if at most this share of it is left.
ARTEFACT = 1 / 3
# Past a turning point the rows must fall back at this share of the overall slope, or they only level off.
FALLING_BACK = 0.25
# A broken line has this many pieces, each with rows to spare, and must explain this share of what a parabola
# leaves. So much is far beyond chance for independent rows.
PIECES, ROWS_A_PIECE, WAVY = 5, 6, 0.5


def shape(case: Case) -> Iterator[Finding]:
    trial, pairs = case.trial, _pairs(case)
    if not pairs:
        raise NotRun("The model has no plain predictor that could bend, and no two that could interact.")
    squared = [a for a, b in pairs if a == b][:MOST_PAIRED]
    waves = {j: found for j in squared if (found := _wave(case, j))}
    yield from waves.values()
    yield from _squares_and_products(case, trial, [(a, b) for a, b in pairs if a != b or a not in waves])


def _squares_and_products(case: Case, trial: Trial, pairs: list[Pair]) -> Iterator[Finding]:
    """Add the best one and look again, so that one pattern is not named twice."""
    values = trial.sample.predictors
    centres = np.average(values, axis=0, weights=trial.sample.weights) * case.fit.intercept
    centred, tried = values - centres, len(pairs)
    for _ in range(min(MOST_FOUND, tried)):
        first, second = np.array(pairs).T
        blocks = spans(len(pairs), len(values) // 64 + 1)
        gains = np.concatenate([trial.gains(centred[:, first[b]] * centred[:, second[b]]) for b in blocks])
        gain, (a, b) = gains.max(), pairs.pop(int(gains.round(12).argmax()))
        df = trial.df - 1
        f = gain * df / max(1 - gain, 1e-12)
        if df < 3 or gain < NOTICEABLE or f_p_value(f, 1, df) * tried > CHANCE:
            return
        product = centred[:, [a]] * centred[:, [b]]
        trial, alone = trial.plus(product), case.trial.plus(product)
        added = trial.slopes(np.eye(len(trial.estimates))[-1:])
        if abs(added.estimates[0]) > CONFIRMED * added.margins[0]:
            yield _bend(case, alone, a, centres) if a == b else _interaction(case, alone, (a, b), centres)


def _pairs(case: Case) -> list[Pair]:
    """A column with itself for its square."""
    terms = [term for term in case.lone_terms.values() if len(term.columns) == 1 or term.has_factor]
    columns = np.array([j for term in terms if len(term.variables) == 1 for j in term.columns], dtype=int)
    parts = np.abs(case.slopes.estimates) / np.sqrt(case.fit.ols.unscaled_variance)
    paired = sorted(columns[np.argsort(-parts[columns], kind="stable")[:MOST_PAIRED]].tolist())
    products = [(a, b) for a, b in combinations(paired, 2) if case.term_of[a] is not case.term_of[b]]
    return [(j, j) for j in columns.tolist() if not case.is_dummy[j]] + products


def _ends(case: Case, trial: Trial, column: int, along: int, centres: Array) -> tuple[Slopes, str]:
    """A column's slope where another, or itself, is low and high, and that in words."""
    values = trial.sample.predictors[:, along]
    at = np.quantile(values, [0.1, 0.9], method="nearest")
    at = at if at[0] < at[1] else np.array([values.min(), values.max()])
    contrasts = np.zeros((2, len(trial.estimates)))
    contrasts[:, column], contrasts[:, -1] = 1, (at - centres[along]) * (2 if along == column else 1)
    ends = trial.slopes(contrasts)
    low, high = map(amount, ends.estimates)
    words = (
        f"{low} where {quoted(case.names[along])} is {amount(at[0])}, and {high} where it is {amount(at[1])}"
    )
    return ends, words


def _bend(case: Case, trial: Trial, column: int, centres: Array) -> Finding:
    name, gain = case.names[column], 1 - trial.rss / case.trial.rss
    ends, words = _ends(case, trial, column, column, centres)
    turns = ends.clear.all() and ends.estimates.prod() < 0 and _turns(case, trial, column, centres[column])
    steep, flat = ends.estimates[np.argsort(-np.abs(ends.estimates))]
    dominant = gain >= DOMINANT and ratio(flat, steep) <= 1 / STEEPER
    if ends.estimates.prod() < 0 and not turns:
        # A parabola turns where the rows only level off, so its slope at that end would be false.
        side, other = ("low", "high") if steep == ends.estimates[0] else ("high", "low")
        words = f"about {amount(steep)} where {quoted(name)} is {side}, and far flatter where it is {other}"
    overturns = _artefacts(case, trial, (column, column), f"the bend in {quoted(name)}")
    if turns or dominant:
        overturns[name] = f"The relation is curved, and no one slope describes it: the slope is {words}."
    return Finding(
        "curvature",
        bool(overturns),
        _curved(case, name),
        f"Its slope is {words}. The bend explains {percent(gain)} of what the model leaves unexplained."
        + case.scope,
        _meaning(bool(overturns)),
        f"Add the square of {quoted(name)} to the model, or a spline, and compare the fits.",
        overturns,
        {name: f"The slope is an average over a curve: it is {words}."},
    )


def _turns(case: Case, trial: Trial, column: int, centre: float) -> bool:
    """Whether separate lines on the two sides of the parabola's vertex slope in opposite directions."""
    values = trial.sample.predictors[:, column]
    beyond = values - (centre - trial.estimates[column] / (2 * trial.estimates[-1]))
    two_lines = case.trial.plus(np.column_stack([beyond > 0, np.maximum(beyond, 0)])).estimates
    sides = np.array([two_lines[column], two_lines[column] + two_lines[-1]])
    return bool(sides.prod() < 0 and np.abs(sides).min() >= FALLING_BACK * abs(case.trial.estimates[column]))


def _wave(case: Case, column: int) -> Finding | None:
    """A shape that no parabola follows, such as a season, a step or an S: a line with several knots."""
    values = case.trial.sample.predictors[:, column]
    knots = np.unique(np.quantile(values, np.arange(1, PIECES) / PIECES))
    if case.trial.df < ROWS_A_PIECE * PIECES or len(knots) < PIECES - 1:
        return None
    hinges = np.maximum(values[:, None] - knots, 0)
    broken = case.trial.plus(hinges)
    if broken.rss > (1 - WAVY) * case.trial.rss:
        return None
    if broken.rss > (1 - WAVY) * case.trial.plus((values - knots[1])[:, None] ** 2).rss:
        return None
    contrasts = np.zeros((PIECES, len(broken.estimates)))
    contrasts[:, column], contrasts[:, -len(knots) :] = 1, np.tri(PIECES, len(knots), -1)
    pieces, name = broken.slopes(contrasts), case.names[column]
    low, high = pieces.estimates.argmin(), pieces.estimates.argmax()
    if not pieces.estimates[high] - pieces.estimates[low] > CONFIRMED * pieces.margins[[low, high]].sum():
        return None
    words = f"from {amount(pieces.estimates[low])} to {amount(pieces.estimates[high])} along its range"
    turns = bool(pieces.clear[[low, high]].all() and pieces.estimates[low] * pieces.estimates[high] < 0)
    return Finding(
        "curvature",
        turns,
        _curved(case, name),
        f"Its slope varies {words}. A line of {PIECES} pieces explains "
        f"{percent(1 - broken.rss / case.trial.rss)} of what the model leaves unexplained.{case.scope}",
        _meaning(turns),
        f"Give {quoted(name)} a spline, with bs() in a formula, and compare the fits.",
        {name: f"The relation rises and falls: the slope varies {words}."} if turns else {},
        {name: f"The slope is an average over a curve: it varies {words}."},
    )


def _curved(case: Case, name: str) -> str:
    return f"The relation of {case.response} to {in_title([name], 'predictor')} is curved"


def _interaction(case: Case, trial: Trial, pair: Pair, centres: Array) -> Finding:
    a, b = sorted(pair, key=lambda j: bool(case.is_dummy[j]))
    first, second = (quoted(case.term_of[j].name) for j in (a, b))
    overturns = _artefacts(case, trial, pair, f"the interaction of {first} and {second}")
    described = {}
    for column, along in [(a, b), (b, a)]:
        ends, words = _ends(case, trial, column, along, centres)
        described[case.names[column]] = words
        if ends.clear.all() and ends.estimates.prod() < 0:
            overturns[case.names[column]] = f"Its sign depends on another predictor: the slope is {words}."
    who = in_title([case.term_of[j].name for j in (a, b)], "predictor")
    shown = next((name for name in described if name in overturns), case.names[a])
    return Finding(
        "interaction",
        bool(overturns),
        f"The effects of {who} depend on each other",
        f"The slope of {quoted(shown)} is {described[shown]}. This interaction explains "
        f"{percent(1 - trial.rss / case.trial.rss)} of what the model leaves unexplained.{case.scope}",
        _meaning(bool(overturns)),
        f"Add the interaction of {first} and {second} to the model, and compare the fits.",
        overturns,
        {name: f"The slope is an average: it is {words}." for name, words in described.items()},
    )


def _artefacts(case: Case, trial: Trial, pair: Pair, what: str) -> dict[str, str]:
    lost = [j for j in np.flatnonzero(case.lost_in(trial, ARTEFACT)) if j not in pair]
    return {
        case.names[
            j
        ]: f"It hangs on the model's shape: allowing for {what} makes it {amount(trial.estimates[j])}."
        for j in lost
    }


def _meaning(serious: bool) -> str:
    if serious:
        return "The model's one slope for each predictor misdescribes the data, and predictions are off."
    return "The direction holds, but the model's slope is an average that fits only a part of the rows."
