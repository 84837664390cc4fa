"""Which of a model's terms are one variable, and which must enter a model before which.

Terms that are built from the same columns of the table are one variable: `x`, `I(x**2)` and `log(x)`; or
`x:g` and `I(x**2):g`. One whose columns include all of another's is an interaction, and enters after it.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from ..core.term_sets import Terms, members, set_of
from ..errors import InputError, find
from ..text import quoted
from .coding import Term
from .fit import Fit
from .formula.derived import origins
from .specification import Specification

Names = str | Iterable[str]
Groups = Mapping[str, Names] | None


@dataclass(frozen=True)
class Predictor:
    """The terms of one variable or one interaction.

    Attributes:
        name: That of its term if it has one, and else that of the table's column, or columns joined by ":".
        sources: What its terms are built from, as `sources` gives it.
    """

    name: str
    sources: frozenset[str]
    terms: tuple[Term, ...]

    @property
    def columns(self) -> list[int]:
        return [j for term in self.terms for j in term.columns]


def sources(specification: Specification) -> dict[str, tuple[str, ...]]:
    """For each variable of a specification, the table's columns that it is built from.

    `I(a * b)` is an interaction if the model holds both `a` and `b`. Otherwise an expression of several
    columns, such as `I(income / people)`, is a quantity of its own, and is its own source.
    """
    inputs = {name: origins(specification.dataset, v.inputs) for name, v in specification.variables.items()}
    alone = {columns[0] for columns in inputs.values() if len(columns) == 1}
    return {
        name: columns if alone.issuperset(columns) else (f"({', '.join(sorted(columns))})",)
        for name, columns in inputs.items()
    }


def predictors(fit: Fit, terms: Sequence[Term] | None = None) -> dict[str, Predictor]:
    """The terms by variable, in model order. By default they are `fit.terms`, with columns in `fit.names`."""
    built_from = sources(fit.specification)
    order = {name: i for i, name in enumerate(built_from)}
    found: dict[frozenset[str], list[Term]] = {}
    labels: dict[frozenset[str], str] = {}
    for term in fit.terms if terms is None else terms:
        own = dict.fromkeys(
            s for name in sorted(term.variables, key=order.__getitem__) for s in built_from[name]
        )
        key = frozenset(own)
        labels[key] = ":".join(own) if key in found else term.name
        found.setdefault(key, []).append(term)
    return {labels[key]: Predictor(labels[key], key, tuple(own)) for key, own in found.items()}


def predictor_called(name: object, known: Mapping[str, Predictor]) -> Predictor:
    """The predictor with this name, or with a term of this name."""
    spellings = {term.name: own for own in known.values() for term in own.terms} | dict(known)
    return spellings[find("term", str(name), spellings)]


def grouped(fit: Fit, groups: Groups = None, always: Names = ()) -> tuple[dict[str, list[Predictor]], Terms]:
    """What shares R², by name, and the same as columns of `fit.candidates`.

    A group takes the place of its first member.
    """
    if not isinstance(groups, Mapping | None):
        raise InputError('groups must map a name to its terms, as in {"size": ["Length", "Width"]}.')
    known = predictors(fit, fit.model.coding.terms)
    held = _called(always, known)
    group_of: dict[str, str] = {}
    for group, names in (groups or {}).items():
        if not (inside := _called(names, known)):
            raise InputError(f"The group {quoted(group)} has no terms.")
        for name in inside:
            if name in group_of or name in held:
                other = f"in the group {quoted(group_of[name])}" if name in group_of else "always in"
                raise InputError(f"{quoted(name)} is {other}, so it cannot be in the group {quoted(group)}.")
            group_of[name] = str(group)
    free: dict[str, list[Predictor]] = {}
    for name, predictor in known.items():
        if name in held:
            _check_held(predictor, [other for other in known.values() if other.name not in held])
        elif name not in group_of and name in group_of.values():
            raise InputError(
                f"A group and a term outside it are both called {quoted(name)}. Rename the group."
            )
        else:
            free.setdefault(group_of.get(name, name), []).append(predictor)
    if not free:
        raise InputError(
            "Every term is always in, so none is left." if held else "The model has no predictors."
        )
    columns = [[j for predictor in own for j in predictor.columns] for own in free.values()]
    return free, Terms(columns, needs(free), [j for name in held for j in known[name].columns])


def needs(groups: Mapping[str, Sequence[Predictor]]) -> list[int]:
    """For each group, the set of those that must enter a model before it."""
    placed = [(i, predictor.sources) for i, own in enumerate(groups.values()) for predictor in own]
    needed = [0] * len(groups)
    for group, own in placed:
        if len(own) > 1:
            needed[group] |= set_of(i for i, lower in placed if i != group and lower < own)
    # Through groups, a need can pass from one on to the next.
    for group, name in enumerate(groups):
        waiting = members(needed[group])
        while waiting:
            new = needed[waiting.pop()] & ~needed[group]
            needed[group] |= new
            waiting += members(new)
        if needed[group] >> group & 1:
            raise InputError(
                f"The group {quoted(name)} can never enter: it holds an interaction whose main effects must "
                "in turn wait for it. Put each interaction in the group of its main effects, or in none."
            )
    return needed


def _called(names: Names | None, known: Mapping[str, Predictor]) -> list[str]:
    listed = [] if names is None else names if isinstance(names, Iterable) else [names]
    listed = [names] if isinstance(names, str) else listed
    return list(dict.fromkeys(predictor_called(name, known).name for name in listed))


def _check_held(held: Predictor, free: list[Predictor]) -> None:
    for other in free:
        if other.sources < held.sources:
            raise InputError(f"{quoted(held.name)} can be always in only if {quoted(other.name)} is too.")
