"""A selection rule applied to the user's table."""

from functools import partial

import numpy as np

from ...core.moments import Array
from ...core.selection.candidates import Candidates
from ...core.selection.rules import RULES, checked_size, choose, known_name
from ...core.term_sets import Players, set_of
from ...errors import Note, warn, whole_number
from ...model.fit import Fit
from ...text import listing, quoted
from ..folds import FOLDS, fold_moments
from ..inference.tests import term_tests


def select(fit: Fit, rule: str, size: int | None, seed: int) -> tuple[str, ...]:
    """Choose among the terms that were fitted: one that was dropped as aliased is no candidate."""
    terms = [term for term in fit.terms if term.columns]
    rule, size = known_name("rule", rule, RULES), checked_size(size, len(terms))
    seed = whole_number("seed", seed, least=0)
    if lost := [quoted(term.name) for term in fit.terms if not term.columns]:
        message = (
            f"No rule weighs {listing(lost)}: dropped as constant or exactly collinear. To let such a "
            "term compete, leave out one of those that make it up."
        )
        warn([Note("selection", message)])
    if not terms:
        return ()
    needs = [set_of(i for i, other in enumerate(terms) if other.variables < term.variables) for term in terms]
    players = Players([term.columns for term in terms], needs)

    def f_statistics() -> Array:
        return term_tests(fit).query("df > 0").f.to_numpy()

    plain = fit.errors == "classical" and not any(needs)
    deal = partial(fold_moments, fit, min(FOLDS, fit.n), seed)
    candidates = Candidates(fit.moments[None], players, None if plain else f_statistics, deal, seed)
    chosen = choose(rule, candidates, size)
    kept = [terms[i] for i in np.flatnonzero(chosen[0])]
    return tuple(term.name for term in fit.terms if any(term.variables <= other.variables for other in kept))
