"""Relations that bend, where the model draws a straight line."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from ...core.moments import ratio
from ...core.ols import t_p_value
from ...text import amount, named, percent, quoted, times
from .case import CHANCE, Case, far_out
from .finding import Finding

# The share of the response's variation that a bend must explain to be worth a remark, and to be serious.
NOTICEABLE, SIZEABLE = 0.003, 0.01
# The table's slope misleads if it and the curve's at the two ends differ by this factor, or in sign.
STEEPER = 2
PREDICTION = -1


def curvature(case: Case) -> Iterator[Finding]:
    bends = _bends(case) if case.fit.df >= 10 else None
    if bends is None or bends.empty:
        return
    # A bend in one predictor shows in the prediction too, so that is named only if it tells much more.
    bends = bends.assign(merit=bends.share / np.where(bends.index == PREDICTION, 1.5, 1))
    bends = bends.sort_values(["serious", "merit"], ascending=False, kind="stable")
    column, bend = bends.index[0], bends.iloc[0]
    gain = (
        f"Allowing for the bend explains a further {percent(bend.share)} of the variation in {case.response}."
    )
    if column == PREDICTION:
        title = f"The relation of {case.response} to the predictors is curved"
        steep, flat = ("high", "low") if bend.high > bend.low else ("low", "high")
        how = f"{times(bend.steeper)} times" if bend.low * bend.high > 0 else "far"
        seen = f"It is {how} steeper where the predicted value is {steep} than where it is {flat}. {gain}"
        advice = "Try the logarithm of the response, or add a squared term or an interaction."
    else:
        name = quoted(case.fit.names[column])
        low, _, high = case.deciles[:, column]
        title = f"The relation of {case.response} to {name} is curved"
        seen = (
            f"The table gives {name} one slope, {amount(case.slopes.estimate.iloc[column])}. A curve has a "
            f"slope of {amount(bend.low)} where it is low ({amount(low)}) and {amount(bend.high)} where it "
            f"is high ({amount(high)}). {gain}"
        )
        advice = f"Add the square of {name} to the model, or try logarithms, and compare the fits."
    if others := [case.fit.names[j] for j in bends.index[1:] if j != PREDICTION]:
        seen += f" A bend also shows in {named(others, 4)}."
    meaning = (
        "A single slope is an average that holds in only a part of the range, and predictions are off at "
        "the ends."
        if bend.serious
        else "The bend is mild: a straight line is a fair summary, though less so at the ends."
    )
    yield Finding("curvature", bool(bend.serious), title, seen, meaning, advice)


def _bends(case: Case) -> pd.DataFrame | None:
    """Add the square of each numeric column in turn, and of the prediction (Tukey's test).

    Returns:
        For each clear bend: its `share` of the variation, and the slope at the `low` and `high` decile.
    """
    sample, fit = case.sample, case.fit
    # A far-out value is another check's business, and would pass for a bend.
    rows = ~far_out(sample.predictors, case.fences)
    df = int(rows.sum()) - fit.parameters - 1
    if df < 5:
        return None
    columns = case.lone_columns
    values = np.column_stack([sample.predictors[:, columns], sample.fitted])[rows]
    low, middle, high = np.quantile(values, [0.1, 0.5, 0.9], axis=0)
    middle = middle if fit.intercept else 0
    roots, basis = sample.roots[rows], sample.basis[rows]
    added = np.column_stack([(values - middle) ** 2 * roots[:, None], sample.errors[rows]])
    absorbed = np.linalg.pinv(basis.T @ basis, hermitian=True) @ (basis.T @ added)
    left = added - basis @ absorbed
    squares, errors = left[:, :-1], left[:, -1]
    lengths = np.sum(squares**2, axis=0)
    # The square of a two-valued column is nothing new.
    lengths[lengths <= 1e-12 * np.sum(added[:, :-1] ** 2, axis=0)] = np.nan
    bend = errors @ squares / lengths
    explained = bend**2 * lengths
    t = np.sqrt(ratio(explained * df, np.maximum(errors @ errors - explained, 1e-12 * explained)))
    # Uneven scatter, or one wild row, can fake a bend for the usual test but not for White's.
    robust_t = ratio(
        np.abs(bend) * lengths, np.linalg.norm(squares * (errors[:, None] - squares * bend), axis=0)
    )

    # The linear slopes once each square is in the model.
    shifts = absorbed[:, -1:] - absorbed[:, :-1] * bend
    moved = fit.ols.slopes[:, None] + fit.to_coefficients[fit.intercept :] @ shifts
    effects = fit.effects[fit.intercept :]
    along = 1 + ratio(effects @ shifts[fit.intercept :, -1], effects @ effects)
    linear = np.append(moved[columns, np.arange(len(columns))], along)
    ends = linear + 2 * bend * (np.array([low, high]) - middle)
    steeper = ratio(np.abs(ends).max(axis=0), np.abs(ends).min(axis=0))
    slopes = np.vstack([ends, np.append(fit.ols.slopes[columns], 1)])
    differ = np.abs(slopes).max(axis=0) >= STEEPER * np.abs(slopes).min(axis=0)
    differ |= slopes.min(axis=0) * slopes.max(axis=0) < 0
    response = sample.response[rows]
    centre = np.average(response, weights=roots**2) * fit.intercept
    share = ratio(explained, np.sum(((response - centre) * roots) ** 2))
    table = pd.DataFrame(
        {"share": share, "low": ends[0], "high": ends[1], "steeper": steeper}, index=[*columns, PREDICTION]
    ).assign(serious=(share >= SIZEABLE) & differ)
    clear = (t_p_value(t, df) * np.count_nonzero(~np.isnan(t)) < CHANCE) & (robust_t > 3)
    return table[clear & (share >= NOTICEABLE)]
