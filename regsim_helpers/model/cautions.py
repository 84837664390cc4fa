"""What the user must be told as soon as a model is fitted."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..core.rank import Relation, relations
from ..core.reference_matrix import is_centred
from ..errors import Note
from ..text import listing, quoted
from .reduction import Reduction

MOST_ALIAS_NOTES = 5


@dataclass(frozen=True)
class Alias:
    """Why a column was dropped, and the equation that it obeys."""

    kind: Literal["constant", "aliased", "swallowed"]
    equation: str


def aliases(reduction: Reduction) -> dict[str, Alias]:
    model = reduction.model
    names, absorb = model.coding.names, model.specification.design.absorb
    found = {}
    dropped = relations(reduction.candidates, reduction.kept) if len(reduction.kept) < len(names) else {}
    for j, relation in dropped.items():
        name, effects = names[j], f"the effects of {listing(absorb)}"
        if model.absorbed is not None and j in model.absorbed.swallowed:
            found[name] = Alias("swallowed", f"{name} = {effects}")
        elif not relation.coefficients:
            found[name] = Alias("constant", f"{name} = {relation.constant:.10g} in every row")
        elif absorb:
            rest = _right_side(Relation(0, relation.coefficients), names)
            found[name] = Alias("aliased", f"{name} = {rest} + {effects}")
        else:
            found[name] = Alias("aliased", f"{name} = {_right_side(relation, names)}")
    for name, present in model.coding.present.items():
        if len(present) == 1 and any(name in t.variables and not t.columns for t in model.coding.terms):
            level = model.specification.level(name, present[0])
            found[name] = Alias("constant", f"{name} = {level} in every row")
    return found


def cautions(reduction: Reduction) -> list[Note]:
    specification, dropped = reduction.model.specification, aliases(reduction)
    notes = [*specification.dataset.notes, *reduction.losses.notes(int(reduction.moments.n))]
    if swallowed := [quoted(name) for name, alias in dropped.items() if alias.kind == "swallowed"]:
        message = (
            f"The absorbed effects of {listing(map(quoted, specification.design.absorb))} swallow "
            f"{listing(swallowed)}: no variation is left to give a slope."
        )
        notes.append(Note("swallowed", message))
    others = [(name, alias) for name, alias in dropped.items() if alias.kind != "swallowed"]
    notes += [_dropped(name, alias) for name, alias in others[:MOST_ALIAS_NOTES]]
    if rest := [quoted(name) for name, _ in others[MOST_ALIAS_NOTES:]]:
        message = f"Also dropped as constant or exactly collinear (see aliased): {listing(rest)}."
        notes.append(Note("aliased", message, serious=True))
    if reduction.perfect:
        message = (
            f"The fit is perfect: the predictors give {quoted(specification.response.name)} exactly. "
            "With no noise to measure, t, p, the likelihood, the residual tests and influence are NaN."
        )
        notes.append(Note("perfect", message, serious=True))
    if not specification.intercept:
        message = (
            "With no intercept, R², the correlations and the indicators are uncentred: they measure spread "
            "around zero, and cannot be compared with those of a model that has an intercept."
        )
        notes.append(Note("uncentred", message))
    names, zero_mean = reduction.model.coding.names, is_centred(reduction.everything)
    if centred := [quoted(names[j]) for j in np.flatnonzero(zero_mean) if names[j] not in dropped]:
        message = (
            f"The mean is zero for {listing(centred)}. A centred predictor cannot serve as weights, so "
            "its row of the reference matrix, and rm_r, are NaN. rm_r_std is not affected."
        )
        notes.append(Note("centred", message))
    return notes


def _dropped(name: str, alias: Alias) -> Note:
    if alias.kind == "constant":
        return Note("constant", f"{quoted(name)} was dropped because it is constant: {alias.equation}.")
    message = (
        f"{quoted(name)} was dropped because {alias.equation} exactly. The data cannot separate their "
        "effects, so the coefficients that remain carry its effect too."
    )
    return Note("aliased", message, serious=True)


def _right_side(relation: Relation, names: list[str]) -> str:
    parts = [(relation.constant, "")] if relation.constant else []
    parts += [(value, names[j]) for j, value in relation.coefficients.items()]
    text = ""
    for value, name in parts:
        size = f"{abs(value):.6g}"
        product = name if size == "1" and name else "·".join(filter(None, [size, name]))
        text += f" {'−' if value < 0 else '+'} {product}"
    return text[3:] if parts[0][0] > 0 else f"−{text[3:]}"
