"""Which signs and ranks survive resampling."""

from collections.abc import Iterator
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import pandas as pd

from ...model.fit import Fit
from ...text import briefly, named, percent, quoted
from .case import Case
from .finding import Finding

if TYPE_CHECKING:
    from ..result import Analysis

SEED = 1
# By the most model columns that it is used for. A wider model is not resampled, which would take minutes.
RESAMPLES = {40: 1000, 150: 200}
STEADY = 0.975

_SHARES: WeakKeyDictionary[Fit, pd.DataFrame] = WeakKeyDictionary()


def resamples_for(fit: Fit) -> int:
    counts = [count for widest, count in RESAMPLES.items() if fit.everything.p <= widest]
    return counts[0] if counts and fit.df >= 5 else 0


def shares(analysis: "Analysis") -> pd.DataFrame:
    """The table of importance that the findings and the report both draw on, computed once."""
    fit = analysis.engine
    if fit not in _SHARES:
        _SHARES[fit] = analysis.importance(resamples_for(fit), SEED)
    return _SHARES[fit]


def stability(case: Case) -> Iterator[Finding]:
    if not (count := resamples_for(case.fit)):
        return
    ranks = shares(case.analysis).sort_values("rank")
    same = case.analysis.bootstrap(count, SEED).same_sign.dropna()
    if same.empty:
        return
    steady, shaky = same[same >= STEADY], same[same < STEADY].sort_values(kind="stable")
    seen = f"The model was fitted again to {ranks.attrs['resampling']}."
    if len(steady):
        who = named(steady.index) if len(shaky) else "every slope"
        seen += f" The sign held in at least {STEADY:.1%} of them for {who}."
    if len(shaky):
        least = briefly(
            f"{quoted(name)} (same sign in {percent(share)})" for name, share in shaky.head(3).items()
        )
        seen += f" The least steady {'are' if len(shaky) > 1 else 'is'} {least}."
    title = f"The sign of {len(steady)} of the {len(same)} slopes holds"
    if steady.empty or shaky.empty:
        title = "No sign holds" if steady.empty else "Every sign holds"
    yield Finding(
        "stability",
        False,
        f"{title} when the rows are resampled",
        seen + _ranking(ranks),
        "Resampling imitates collecting the data again. A sign or a rank that changes here could well "
        "come out differently next time.",
        "Report the direction of a slope, or the order of two predictors, only where it holds.",
    )


def _ranking(ranks: pd.DataFrame) -> str:
    if len(ranks) < 2:
        return ""
    settled = (ranks.rank_low == ranks.rank_high).cummin()
    if settled.all():
        return f" The order of importance is settled: {named(ranks.index)}."
    name, row = next(ranks[~settled].iterrows())
    unsettled = f"{quoted(name)} could be anywhere from place {row.rank_low:.0f} to {row.rank_high:.0f}."
    if not settled.any():
        return f" No predictor is surely the most important: {unsettled}"
    leaders = named(ranks.index[settled])
    lead = "stays first" if settled.sum() == 1 else "stay first, in that order"
    return f" By importance, {leaders} {lead}, but {unsettled}"
