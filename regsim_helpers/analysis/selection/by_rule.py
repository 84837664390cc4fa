"""A selection rule applied to the user's table."""

from itertools import accumulate, pairwise

import numpy as np

from ...core.moments import Array, Moments
from ...core.selection.candidates import Candidates
from ...core.selection.rules import RULES, checked_size, choose, known_name
from ...core.term_sets import Terms, members
from ...errors import Note, warn, whole_number
from ...model.fit import Fit
from ...model.hierarchy import needs, predictors
from ...text import listing, quoted
from ..folds import FOLDS, fold_moments
from ..inference.tests import joint_test

# The rules that find their own size with no likelihood.
WITHOUT_CRITERION = ("t", "vif", "lasso", "stability")


def select(fit: Fit, rule: str, size: int | None, seed: int) -> tuple[str, ...]:
    """Choose among the terms that were fitted: one that was dropped as aliased is no candidate."""
    everything = predictors(fit).values()
    fitted = [predictor for predictor in everything if predictor.columns]
    rule, size = known_name("rule", rule, RULES), checked_size(size, len(fitted))
    seed = whole_number("seed", seed, least=0)
    if lost := [quoted(predictor.name) for predictor in everything if not predictor.columns]:
        message = (
            f"No rule weighs {listing(lost)}: dropped as constant or exactly collinear. To let such a "
            "term compete, leave out one of those that make it up."
        )
        warn([Note("selection", message)])
    if not fitted:
        return ()
    design = fit.specification.design
    if size is None and rule not in WITHOUT_CRITERION and (design.cluster or design.time or design.survey):
        message = (
            f"The rule {quoted(rule)} stops by AIC or BIC, which take the rows as independent and equally "
            'informative, so it may keep too many terms. "t" and "lasso" allow for the design.'
        )
        warn([Note("selection", message)])
    # The rules want each variable's columns side by side.
    order = [j for predictor in fitted for j in predictor.columns]
    edges = accumulate((len(predictor.columns) for predictor in fitted), initial=0)
    terms = Terms([range(*span) for span in pairwise(edges)], needs({p.name: [p] for p in fitted}))

    def in_order(moments: Moments) -> Moments:
        return moments if order == sorted(order) else moments.subset(order)

    def tests() -> Array:
        higher = ([order[j] for j in terms.positions(members(waiting))] for waiting in terms.needed_by)
        found = np.transpose([joint_test(fit, p.columns, h) for p, h in zip(fitted, higher, strict=True)])
        untested = [quoted(fitted[i].name) for i in np.flatnonzero(np.isnan(found[1]))]
        if untested and not fit.perfect:
            message = (
                f"The {fit.covariance.label} errors give no test of {listing(untested)}, so the classical "
                "one stands in."
            )
            warn([Note("selection", message)])
        return found

    plain = fit.errors == "classical" and not (fit.absorbed or any(terms.needs))
    candidates = Candidates(
        in_order(fit.moments)[None],
        terms,
        None if plain else tests,
        lambda: in_order(fold_moments(fit, min(FOLDS, fit.n), seed)),
        seed,
        curves=[i for i, predictor in enumerate(fitted) if len(predictor.terms) > 1],
    )
    chosen = [fitted[i].sources for i in np.flatnonzero(choose(rule, candidates, size)[0])]
    kept = {term for p in everything if any(p.sources <= own for own in chosen) for term in p.terms}
    return tuple(term.name for term in fit.terms if term in kept)
