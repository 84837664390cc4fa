"""A model's terms as the players that share R², or compete for a place in a subset."""

from collections.abc import Iterable, Mapping

from ..core.term_sets import Players, members, set_of
from ..errors import InputError, find
from ..text import quoted
from .coding import Term
from .fit import Fit

Names = str | Iterable[str]
Groups = Mapping[str, Names] | None


def line_up(fit: Fit, groups: Groups = None, always: Names = ()) -> tuple[dict[str, list[Term]], Players]:
    """Each player's terms by its name, and the players as columns of `fit.candidates`.

    A group takes the place of its first term.
    """
    if not isinstance(groups, Mapping | None):
        raise InputError('groups must map a name to its terms, as in {"size": ["Length", "Width"]}.')
    terms = {term.name: term for term in fit.model.coding.terms}
    held = _terms_called(always, terms)
    group_of: dict[str, str] = {}
    for group, names in (groups or {}).items():
        if not (grouped := _terms_called(names, terms)):
            raise InputError(f"The group {quoted(group)} has no terms.")
        for name in grouped:
            if name in group_of or name in held:
                other = f"in the group {quoted(group_of[name])}" if name in group_of else "always in"
                raise InputError(f"{quoted(name)} is {other}, so it cannot be in the group {quoted(group)}.")
            group_of[name] = str(group)
    lineup: dict[str, list[Term]] = {}
    for name, term in terms.items():
        if name in held:
            _check_held(term, [other for other in terms.values() if other.name not in held])
        elif name not in group_of and name in group_of.values():
            raise InputError(
                f"A group and a term outside it are both called {quoted(name)}. Rename the group."
            )
        else:
            lineup.setdefault(group_of.get(name, name), []).append(term)
    if not lineup:
        raise InputError(
            "Every term is always in, so none is left." if held else "The model has no predictors."
        )
    columns = [[j for term in own for j in term.columns] for own in lineup.values()]
    return lineup, Players(columns, _needs(lineup), [j for name in held for j in terms[name].columns])


def _terms_called(names: Names | None, terms: Mapping[str, Term]) -> list[str]:
    listed = [] if names is None else names if isinstance(names, Iterable) else [names]
    listed = [names] if isinstance(names, str) else listed
    return list(dict.fromkeys(find("term", str(name), list(terms)) for name in listed))


def _check_held(term: Term, free: list[Term]) -> None:
    for other in free:
        if other.variables < term.variables:
            raise InputError(f"{quoted(term.name)} can be always in only if {quoted(other.name)} is too.")


def _needs(lineup: Mapping[str, list[Term]]) -> list[int]:
    placed = [(i, term.variables) for i, own in enumerate(lineup.values()) for term in own]
    needs = [0] * len(lineup)
    for player, variables in placed:
        if len(variables) > 1:
            needs[player] |= set_of(i for i, lower in placed if i != player and lower < variables)
    # Through groups, a need can pass from one player on to the next.
    for player, name in enumerate(lineup):
        waiting = members(needs[player])
        while waiting:
            new = needs[waiting.pop()] & ~needs[player]
            needs[player] |= new
            waiting += members(new)
        if needs[player] >> player & 1:
            raise InputError(
                f"The group {quoted(name)} can never enter: it holds an interaction whose main effects must "
                "in turn wait for it. Put each interaction in the group of its main effects, or in none."
            )
    return needs
