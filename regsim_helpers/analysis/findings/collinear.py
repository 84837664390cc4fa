"""Predictors that move together."""

from collections.abc import Iterator

from ...model.coding import Term
from ...text import named, p_is, percent, quoted, times
from ..diagnostics.plot_data import standardised_slopes
from ..inference.tests import joint_test
from .case import CHANCE, Case
from .finding import Finding

MOST_GROUPS = 3
# A margin of this many SDs of the response, per SD of the predictor, allows nearly any effect at all.
ANYTHING = 0.75


def collinear(case: Case) -> Iterator[Finding]:
    by_name = {term.name: term for term in case.terms}
    groups = [[by_name[name] for name in group] for group in case.analysis.collinear_groups]
    found = sorted(((_finding(case, group), group) for group in groups), key=lambda f: not f[0].serious)
    yield from (finding for finding, _ in found[:MOST_GROUPS])
    if rest := found[MOST_GROUPS:]:
        yield Finding(
            "collinear",
            rest[0][0].serious,
            "More predictors move together",
            f"Each of these is in another such group: {named(group[0].name for _, group in rest)}.",
            "The data can hardly tell the members of such a group apart.",
            "Judge each group as a whole.",
        )


def _finding(case: Case, group: list[Term]) -> Finding:
    tests = case.analysis.terms.loc[[term.name for term in group]]
    columns = [j for term in group for j in term.columns]
    joint = joint_test(case.fit, columns)[1]
    least, most = times(tests.interval_inflation.min()), times(tests.interval_inflation.max())
    seen = (
        f"The intervals of {named(tests.index, 12)} are {least if least == most else f'{least} to {most}'} "
        "times as wide as they would be for unrelated predictors. By themselves they account for "
        f"{percent(float(case.only(columns).r2))} of the variation in {case.response}"
    )
    if others := case.others(columns):
        rest, whole = percent(float(case.only(others).r2)), percent(float(case.fit.ols.r2))
        seen += ". Without them the model would " + (
            "lose little" if rest == whole else f"fall from {whole} to {rest}"
        )
    seen += f" (joint test: {p_is(joint)})."
    title = (
        f"{named(tests.index)} move together"
        if len(named(tests.index)) < 60 and len(group) < 5
        else f"A group of {len(group)} predictors moves together"
    )
    if _one_family(case, group):
        meaning = "They are built from the same columns, so this is expected. It does not harm the fit."
        return Finding("collinear", False, title, seen, meaning, "Read their slopes together, not singly.")

    unclear = [term for term in group if tests.p[term.name] >= case.alpha]
    p = joint_test(case.fit, [j for term in unclear for j in term.columns])[1]
    hidden = len(unclear) > 1 and p < CHANCE
    meaning = (
        "The data can hardly tell their effects apart, so each slope is less sure than the group's effect."
    )
    margins = standardised_slopes(case.fit, case.slopes).eval("conf_high - estimate").iloc[columns]
    arbitrary = margins.max() >= ANYTHING and joint < CHANCE
    if arbitrary:
        meaning = (
            "The group clearly matters, but how the table splits its effect among them is all but arbitrary."
        )
    if hidden:
        who = "none of them" if len(unclear) == len(group) else f"none of {named(t.name for t in unclear)}"
        meaning = (
            f"Taken singly, {who} is distinguishable from zero, yet together they clearly are ({p_is(p)}). "
            "The table makes them look unimportant only because each can stand in for another."
        )
    advice = (
        "Judge them as a group, and do not drop one merely for this overlap. To separate them you need rows "
        f"where {quoted(tests.gvif.idxmax())} varies while the rest of the group does not."
    )
    return Finding("collinear", bool(hidden or arbitrary), title, seen, meaning, advice)


def _one_family(case: Case, group: list[Term]) -> bool:
    """Whether one term, such as an interaction, is made of all the others' columns."""
    inputs = [case.inputs(term) for term in group]
    return set().union(*inputs) in inputs
