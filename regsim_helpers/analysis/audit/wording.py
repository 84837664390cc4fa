"""An audit in sentences."""

import numpy as np
import pandas as pd

from ...model.dependence import AUTO
from ...model.fit import Fit
from ...model.hierarchy import predictors
from ...text import amount, counted, listing, named, number, p_is, percent, quoted

# The simulated tables are not quite like the real one, so a smaller shortfall may be their doing.
NOTICEABLY_FEWER = 0.8


def slope(term: str, found: pd.Series, fit: Fit, column: int) -> str:
    test = f"{100 * fit.level:g}% interval {_span(found.conf_low, found.conf_high)}, {p_is(found.p)},"
    sentence = (
        f"The slope of {quoted(term)} is {amount(found.estimate)} "
        f"({'no interval under' if np.isnan(found.se) else test} {fit.covariance.label} errors)."
    )
    known = predictors(fit).values()
    own = next(predictor for predictor in known if column in predictor.columns)
    others = [t.name for p in known if own.sources <= p.sources for t in p.terms if column not in t.columns]
    if others:
        sentence += f" With {named(others)} in the model, it is only a part of the effect: see effects."
    return sentence


def intervals(table: pd.DataFrame, choice: str) -> str:
    known = table.dropna(subset="se")
    clear = (known.conf_low > 0) | (known.conf_high < 0)
    verdict = f"The interval {'leaves out' if clear.any() else 'holds'} zero under every kind of errors."
    if clear.any() and not clear.all():
        verdict = (
            f"The kind of errors decides: the interval leaves out zero under {listing(known.index[clear])}, "
            f"but not under {listing(known.index[~clear])}."
        )
    return f"{verdict} For {quoted(AUTO)}, {choice[0].lower()}{choice[1:]}"


def tipping(found: pd.Series, before: pd.Series, rows: list, most: int) -> str:
    if not found.chance_draws:
        return "The slope has no standard error, so there is no test to tip."
    was_clear = before.conf_low > 0 or before.conf_high < 0
    outcome = "ends its significance" if was_clear else "makes it significant"
    if most < 1:
        return "There are too few rows to leave any out."
    if not rows:
        return f"No set of up to {counted(most, 'row')} was found whose removal {outcome}."
    if was_clear and (found.conf_low > 0 or found.conf_high < 0):
        outcome = "reverses it"
    sentence = (
        f"Leaving out {counted(len(rows), 'row')} ({_share(found.share)}) {outcome}: the refit gives "
        f"{amount(found.estimate)}, p = {number(found.p)}, without {'row' if len(rows) == 1 else 'rows'} "
        f"{listing(rows, most=5)}."
    )
    low, middle, high = (
        f"{count:,.0f}" if np.isfinite(count) else f"over {most:,}"
        for count in found[["chance_low", "chance_rows", "chance_high"]]
    )
    lesson = "so that is no sign of odd rows"
    if len(rows) < min(found.chance_low, NOTICEABLY_FEWER * found.chance_rows):
        lesson = "so these rows pull harder than noise does"
    spread = f"{low} to {high} in" if low != high else "in all"
    return (
        f"{sentence} Plain normal noise with the same interval would need {middle} ({spread} "
        f"{found.chance_draws:.0f} simulated tables), {lesson}."
    )


def confounder(found: pd.Series, benchmarks: pd.DataFrame) -> str:
    sentence = (
        f"An omitted confounder could bring it to zero by explaining {_share(found.robustness_value)} of "
        "what the model leaves of both the term and the response"
    )
    alpha = found.robustness_value_alpha
    sentence += f", and end its significance with {_share(alpha)}." if alpha > 0 else "."
    if len(bounded := benchmarks.dropna(subset="estimate")):
        span = f" ({_span(found.bound_low, found.bound_high)})" if np.isfinite(found.bound_low) else ""
        sentence += (
            f" One as strong as {quoted(bounded.index[0])} could bring it to {amount(found.bound)}{span}."
        )
    if len(unbounded := benchmarks.index.difference(bounded.index, sort=False)):
        sentence += (
            f" Nothing bounds one as strong as {named(unbounded, 3)}: the term is over half explained by "
            f"{'it' if len(unbounded) == 1 else 'each'}."
        )
    return sentence


def specifications(table: pd.DataFrame, movers: pd.DataFrame, estimate: float) -> str:
    if movers.empty:
        return "The model has no other term to leave out."
    sign, side = (1, "positive") if estimate >= 0 else (-1, "negative")
    clear = table.conf_low > 0 if sign > 0 else table.conf_high < 0
    sets = f"all {len(table):,}" if table.attrs["exact"] else f"{len(table):,} sampled"
    shift = movers["shift"].iloc[0]
    return (
        f"Over {sets} sets of the other terms it runs from {_span(*table.estimate.agg(['min', 'max']))}. "
        f"It is {side} in {percent((sign * table.estimate > 0).mean())} of them, and significantly so in "
        f"{percent(clear.mean())} (classical errors). {quoted(movers.index[0])} moves it most: "
        f"{'up' if shift > 0 else 'down'} by {amount(abs(shift))} on average when it enters."
    )


def _span(low: float, high: float) -> str:
    return f"{amount(low)} to {amount(high)}"


def _share(share: float) -> str:
    return f"{number(100 * share, 2)}%"
