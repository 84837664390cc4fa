"""A verdict on each slope, from its interval and from what the checks found."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.ols import critical_t
from ...model.coding import Term
from ...text import amount, named, quoted, times
from ..findings.case import Case
from ..findings.finding import Finding

# A change of a tenth of a standard deviation is half of what Cohen calls a small effect.
TOO_SMALL = 0.1
# Overlap is blamed from this variance inflation: the other predictors then fix half of this one's variation.
OVERLAPPING = 2
# The chance of a clear answer with the rows that are said to settle it, and the least growth that is quoted.
POWER, LEAST_GROWTH = 0.8, 1.5


class Limit(NamedTuple):
    """The change in the response that is too small to matter, and what it is a tenth of."""

    size: float
    yardstick: str


class Verdict(NamedTuple):
    verdict: str
    reason: str
    cause: str = ""
    rows_needed: float = np.nan


def verdicts(case: Case, findings: Sequence[Finding]) -> pd.DataFrame:
    """`findings` come with the most pressing first, which is the one that a reason names."""
    limit = _too_small(case)
    judged = [_judged(case, j, findings, limit) for j in range(len(case.names))]
    columns = {name: case.table[name] for name in ["estimate", "conf_low", "conf_high"]}
    columns |= {name: [getattr(verdict, name) for verdict in judged] for name in Verdict._fields}
    return pd.DataFrame(columns, case.table.index)


def _judged(case: Case, column: int, findings: Sequence[Finding], limit: Limit) -> Verdict:
    name, term = case.names[column], case.term_of[column]
    relatives = [] if term.name in case.lone_terms else _relatives(case, term)
    # A main effect, or a lower power, is the slope at zero only, and may be large elsewhere.
    verdict = _from_interval(case, column, limit, any(other.columns[0] > column for other in relatives))
    if against := next((finding for finding in findings if name in finding.overturns), None):
        if case.slopes.clear[column]:
            return Verdict("fragile", against.overturns[name], against.topic)
        opening = "The interval includes zero. " if case.slopes.margins[column] > 0 else ""
        return Verdict("unclear", opening + against.overturns[name], against.topic)
    cautions = [finding.qualifies[name] for finding in findings if name in finding.qualifies]
    if relatives:
        cautions = [f"It is one part of an effect: read it with {named(other.name for other in relatives)}."]
    return verdict._replace(reason=" ".join([verdict.reason, *cautions[:1]]))


def _relatives(case: Case, term: Term) -> list[Term]:
    return [other for other in case.terms if other is not term and case.inputs(other) & case.inputs(term)]


def _from_interval(case: Case, column: int, limit: Limit, lower_order: bool) -> Verdict:
    size, margin = abs(case.slopes.estimates[column]), case.slopes.margins[column]
    if not margin > 0:
        why = "The fit is perfect, so no noise shows" if case.fit.perfect else "These rows cannot show"
        return Verdict("unclear", f"{why} how sure this slope is.", "no interval")
    # Two standard deviations of a number compare with 0 to 1 of a dummy that splits the rows evenly.
    step = (
        1 if case.is_dummy[column] else 2 * case.fit.centred.norms[column] / np.sqrt(case.fit.centred.weight)
    )
    if (size + margin) * step < limit.size and not lower_order:
        change = "Going from 0 to 1" if case.is_dummy[column] else f"A change of {amount(step)} (two SDs)"
        reason = (
            f"{change} moves {case.response} by at most {amount((size + margin) * step)}, which is under a "
            f"tenth of {limit.yardstick}."
        )
        return Verdict("negligible", reason)
    if size > margin:
        return Verdict("solid", "The interval leaves out zero, and no check overturns it.")
    return _unclear(case, column, limit.size / step)


def _too_small(case: Case) -> Limit:
    """A rare event or a skewed amount has a mean below its SD, and a tenth of that SD could double it."""
    mean, error = float(case.fit.centred.means[-1]), case.fit.typical_error
    if mean < error and case.sample.response.min() >= 0:
        return Limit(TOO_SMALL * mean, f"its mean ({amount(mean)})")
    return Limit(TOO_SMALL * error, f"the model's typical error ({amount(error)})")


def _unclear(case: Case, column: int, smallest: float) -> Verdict:
    size, margin = abs(case.slopes.estimates[column]), case.slopes.margins[column]
    # Either verdict settles it: an interval clear of zero, or one inside the negligible range.
    distance = max(size, smallest - size)
    reach = 1 + critical_t(np.inf, 2 * POWER - 1) / critical_t(np.inf, case.fit.level)
    # Where few rows or groups carry a slope, more of them also shrink the t multiplier.
    settled = case.table["se"].iloc[column] * critical_t(np.inf, case.fit.level)
    growth = max((reach * settled / distance) ** 2, min(margin / distance, reach) ** 2, LEAST_GROWTH)
    needed = float(f"{case.fit.n * growth:.2g}")
    design = case.fit.specification.design
    where = ", in new groups," if design.cluster else ", over a longer time," if design.time else ""
    more = f"If the estimate is right, about {needed:,.0f} rows{where} would settle it."
    inflation = case.inflation[column]
    if inflation >= OVERLAPPING and (margin / np.sqrt(inflation) < size or inflation >= OVERLAPPING**2):
        reason = (
            f"Overlap is to blame: it moves with {_partners(case, column)}, so its interval is "
            f"{times(np.sqrt(inflation))} times as wide as it would be alone."
        )
        return Verdict("unclear", f"{reason} {more}", "overlap", needed)
    reason = "Noise is to blame: the slope could be zero, or large enough to matter."
    return Verdict("unclear", f"{reason} {more}", "noise", needed)


def _partners(case: Case, column: int) -> str:
    """The other terms that weigh most in the regression of this column on the rest."""
    inverse = case.fit.ols.inverse_factor
    weights = np.abs(inverse @ inverse[column]) * case.fit.centred.norms[:-1]
    by_term: Counter[str] = Counter()
    for term in case.terms:
        if column not in term.columns:
            # The levels that stand in for an intercept weigh by the column's mean, so they come last.
            by_term[term.name] = 0 if term is case.constant_term else weights[list(term.columns)].max()
    (first, most), *rest = by_term.most_common(3)
    close = [name for name, weight in rest if weight >= most / 2]
    return named([first, *close]) if close else quoted(first)
