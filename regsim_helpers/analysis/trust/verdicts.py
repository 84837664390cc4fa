"""A verdict on each slope, from its interval and from what the checks found."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.moments import Array
from ...core.ols import critical_t
from ...text import amount, named, quoted, times
from ..findings.case import Case
from ..findings.finding import Finding

# A change of a tenth of a standard deviation is half of what Cohen calls a small effect.
TOO_SMALL = 0.1
# Overlap is blamed from this variance inflation: the other predictors then fix half of this one's variation.
OVERLAPPING = 2
POWER = 0.8


class Verdict(NamedTuple):
    verdict: str
    reason: str
    cause: str = ""
    rows_needed: float = np.nan


def verdicts(case: Case, findings: Sequence[Finding]) -> pd.DataFrame:
    """`findings` come with the most pressing first, which is the one that a reason names."""
    judged = [_judged(case, j, findings) for j in range(len(case.fit.names))]
    table = pd.DataFrame(judged, index=case.slopes.index, columns=list(Verdict._fields))
    intervals = case.slopes[["estimate", "conf_low", "conf_high"]]
    return pd.concat([intervals, table.astype({"rows_needed": float})], axis=1)


def _judged(case: Case, column: int, findings: Sequence[Finding]) -> Verdict:
    name = case.fit.names[column]
    against = next((finding for finding in findings if name in finding.overturns), None)
    if against:
        clear = case.clear[column] and not case.fit.perfect
        opening = "" if clear or not case.margins[column] > 0 else "The interval includes zero. "
        return Verdict("fragile" if clear else "unclear", opening + against.overturns[name], against.topic)
    verdict = _from_interval(case, column)
    cautions = [finding.qualifies[name] for finding in findings if name in finding.qualifies][:1]
    if relatives := case.relatives(column):
        cautions = [f"It is one part of an effect: read it with {named(t.name for t in relatives)}."]
    return verdict._replace(reason=" ".join([verdict.reason, *cautions]))


def _from_interval(case: Case, column: int) -> Verdict:
    size, margin = abs(case.estimates[column]), case.margins[column]
    if not margin > 0:
        return Verdict("unclear", "These rows cannot show how sure this slope is.", "no interval")
    step, change = _step(case, column)
    limit, yardstick = _too_small(case)
    # A main effect, or a lower power, is the slope at zero only, and may be large elsewhere.
    lower_order = any(term.columns[0] > column for term in case.relatives(column))
    if (size + margin) * step < limit and not lower_order:
        reason = (
            f"{change} moves {case.response} by at most {amount((size + margin) * step)}, which is under a "
            f"tenth of {yardstick}."
        )
        return Verdict("negligible", reason)
    if case.clear[column]:
        return Verdict("solid", "The interval leaves out zero, and no check overturns it.")
    return _unclear(case, column, limit / step)


def _step(case: Case, column: int) -> tuple[float, str]:
    """A large change in a column. Two SDs of a number compare with 0 to 1 of a dummy (Gelman 2008)."""
    if case.is_dummy[column]:
        return 1, "Going from 0 to 1"
    step = 2 * float(case.spreads[column])
    return step, f"A change of two standard deviations ({amount(step)})"


def _too_small(case: Case) -> tuple[float, str]:
    """A rare event or a skewed amount has a mean below its SD, and a tenth of that SD could double it."""
    if 0 < case.positive_mean < case.typical_error:
        return TOO_SMALL * case.positive_mean, f"its mean ({amount(case.positive_mean)})"
    return TOO_SMALL * case.typical_error, f"the model's typical error ({amount(case.typical_error)})"


def _unclear(case: Case, column: int, smallest: float) -> Verdict:
    size, margin = abs(case.estimates[column]), case.margins[column]
    # Either verdict settles it: an interval clear of zero, or one inside the negligible range.
    distance = max(size, smallest - size)
    reach = 1 + critical_t(np.inf, 2 * POWER - 1) / critical_t(np.inf, case.fit.level)
    needed = float(f"{case.fit.n * max(margin * reach / distance, reach) ** 2:.2g}")
    more = f"If the estimate is right, about {needed:,.0f} rows{case.new_rows} would settle it."
    inflation = _inflation(case, column)
    if inflation >= OVERLAPPING and (margin / np.sqrt(inflation) < size or inflation >= OVERLAPPING**2):
        reason = (
            f"Overlap is to blame: it moves with {_partners(case, column)}, so its interval is "
            f"{times(np.sqrt(inflation))} times as wide as it would be alone."
        )
        return Verdict("unclear", f"{reason} {more}", "overlap", needed)
    reason = "Noise is to blame: the slope could be zero, or large enough to matter."
    return Verdict("unclear", f"{reason} {more}", "noise", needed)


def _inflation(case: Case, column: int) -> float:
    """The variance inflation by the other terms. The levels of one factor do not count against each other."""
    term = case.term_of[column]
    alone: Array = case.unscaled_alone[term.name]
    return float(case.fit.ols.unscaled_variance[column] / alone[term.columns.index(column)])


def _partners(case: Case, column: int) -> str:
    """The other terms that weigh most in the regression of this column on the rest."""
    inverse = case.fit.ols.inverse_factor
    weights = np.abs(inverse @ inverse[column]) * case.fit.moments.norms[:-1]
    by_term: Counter[str] = Counter()
    for term in case.terms:
        if column not in term.columns:
            by_term[term.name] = weights[list(term.columns)].max()
    (first, most), *rest = by_term.most_common(3)
    close = [name for name, weight in rest if weight >= most / 2]
    return named([first, *close]) if close else quoted(first)
