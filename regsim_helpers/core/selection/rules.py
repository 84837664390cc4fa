"""The table of selection rules. A new one is a function from `Candidates` to a `Choice`, and a line here."""

import re
from collections.abc import Callable, Collection

import numpy as np

from ...errors import InputError, find, whole_number
from ...text import counted
from ..moments import Moments
from .candidates import Candidates, Choice, Mask
from .cross_validation import in_units
from .exhaustive import by_best_subset, by_shapley
from .penalised import by_lasso, by_stability
from .scores import by_contribution, by_ei, by_ei_and_contribution, by_reference_matrix, by_t
from .steps import by_steps, by_vif

Rule = Callable[[Candidates], Choice]

RULES: dict[str, Rule] = {
    "t": by_t,
    "vif": by_vif,
    "ei": by_ei,
    "reference_matrix": by_reference_matrix,
    "contribution": by_contribution,
    "ei_contribution": by_ei_and_contribution,
    "shapley": by_shapley,
    "best_subset": by_best_subset,
    "stepwise": by_steps,
    "lasso": by_lasso,
    "stability": by_stability,
}


def known_name(kind: str, name: object, known: Collection[str]) -> str:
    """The known name that this one spells, with spaces, hyphens or plus signs for its underscores."""
    return find(kind, "_".join(re.findall(r"[^\s_+-]+", str(name))), known)


def checked_size(size: object, terms: int | None = None) -> int | None:
    if size is None:
        return None
    size = whole_number("size", size, least=1)
    if terms is not None and size > terms:
        raise InputError(f"size is {size:,}, but the model has only {counted(terms, 'term')} to choose from.")
    return size


def choose(rule: str, candidates: Candidates, size: int | None) -> Mask:
    """`(data sets, terms)`: what the rule chooses, at this size or at its own."""
    size = checked_size(size, len(candidates))
    return RULES[rule](candidates)(size)


def selecting(rule: str, size: int | None = None) -> Callable[[Moments], dict[str, np.ndarray]]:
    """A `measure` for `simulate` that applies a selection rule to every data set.

    The study's `draws` gain `selected`, and `selected_estimate`: the slope once the chosen predictors are
    refitted alone, and 0 for the others. Its `models` gain `selected_size`.

    Args:
        rule: As for `Analysis.select`. `"stability"`, and `"lasso"` at its own size, refit on parts of each
            data set, and need `simulate(..., folds=10)`.
        size: How many predictors to choose. By default, the rule decides.
    """
    name, size = known_name("rule", rule, RULES), checked_size(size)

    def measure(moments: Moments) -> dict[str, np.ndarray]:
        candidates = Candidates(moments)
        chosen = choose(name, candidates, size)
        slopes = in_units(candidates.refitted(chosen), moments)
        return {"selected": chosen, "selected_estimate": slopes, "selected_size": chosen.sum(axis=-1)}

    return measure
