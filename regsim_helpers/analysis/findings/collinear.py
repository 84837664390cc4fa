"""Predictors that move together."""

from collections.abc import Iterator

import numpy as np

from ...model.coding import Term
from ...text import named, p_is, times
from ..diagnostics.predictors import collinear_groups
from ..inference.tests import joint_test
from .case import CHANCE, Case
from .finding import Finding, in_title

MOST_GROUPS = 3
# A term whose variance the others inflate less than this is no member, though it shares a large mean.
INFLATED = 1.5


def collinear(case: Case) -> Iterator[Finding]:
    by_name = {term.name: term for term in case.terms}
    inflated = {term.name for term in case.terms if case.inflation[list(term.columns)].max() >= INFLATED}
    groups = [
        _bases(case, [by_name[name] for name in group if name in inflated])
        for group in collinear_groups(case.fit)
    ]
    groups = [group for group in groups if len(group) > 1 and any(t.name in case.lone_terms for t in group)]
    found = [_finding(case, group) for group in groups]
    yield from sorted(found, key=lambda finding: not finding.serious)[:MOST_GROUPS]


def _finding(case: Case, group: list[Term]) -> Finding:
    names, columns = named((term.name for term in group), 12), [j for term in group for j in term.columns]
    p = joint_test(case.fit, columns)[1]
    hidden = p < CHANCE and not case.slopes.clear[columns].any()
    widest = times(
        np.sqrt(max(case.inflation[j] for j in columns if case.term_of[j].name in case.lone_terms))
    )
    return Finding(
        "collinear",
        bool(hidden),
        f"{in_title([term.name for term in group], 'predictor')} move together",
        f"The intervals of {names} are up to {widest} times as "
        "wide as they would be for unrelated predictors.",
        f"Singly none of them is clearly not zero, yet together they clearly matter ({p_is(p)}). They look "
        "unimportant only because each can stand in for another."
        if hidden
        else "The data can hardly tell their effects apart, so each is less sure than their joint effect.",
        "Judge them as a group, and do not drop one merely for this overlap. To separate them you need rows "
        "where one varies while the others do not.",
    )


def _bases(case: Case, group: list[Term]) -> list[Term]:
    """Without powers and interactions, which always move with the columns that they are made of."""
    inputs = [case.inputs(term) for term in group]
    return [term for i, term in enumerate(group) if inputs[i].isdisjoint(set().union(*inputs[:i]))]
