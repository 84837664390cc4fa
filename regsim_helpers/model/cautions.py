"""What the user must be told as soon as a model is fitted."""

import numpy as np

from ..core.rank import Relation, relations
from ..core.reference_matrix import is_centred
from ..errors import Note
from ..text import listing, quoted
from .fit import Fit

MOST_ALIAS_NOTES = 5


def aliased(fit: Fit) -> dict[str, str]:
    """For each dropped column, the equation that it obeys."""
    names = fit.model.coding.names
    equations = {}
    if len(fit.kept) < len(names):
        found = relations(fit.candidates, fit.kept)
        equations = {names[j]: f"{names[j]} = {_right_side(r, names)}" for j, r in found.items()}
    for name, present in fit.model.coding.present.items():
        if len(present) == 1 and any(name in t.variables and not t.columns for t in fit.model.coding.terms):
            equations[name] = f"{name} = {fit.specification.level(name, present[0])} in every row"
    return equations


def cautions(fit: Fit, equations: dict[str, str]) -> list[Note]:
    notes = [*fit.specification.dataset.notes, *fit.losses.notes(fit.n)]
    for name, equation in list(equations.items())[:MOST_ALIAS_NOTES]:
        if equation.endswith(" in every row"):
            notes.append(Note("constant", f"{quoted(name)} was dropped because it is constant: {equation}."))
        else:
            message = (
                f"{quoted(name)} was dropped because {equation} exactly. The data cannot separate their "
                "effects, so the coefficients that remain carry its effect too."
            )
            notes.append(Note("aliased", message, serious=True))
    if rest := list(equations)[MOST_ALIAS_NOTES:]:
        message = (
            f"Also dropped as constant or exactly collinear (see aliased): {listing(map(quoted, rest))}."
        )
        notes.append(Note("aliased", message, serious=True))
    if fit.perfect:
        message = (
            f"The fit is perfect: the predictors give {quoted(fit.specification.response.name)} exactly. "
            "With no noise to measure, t, p, the likelihood, the residual tests and influence are NaN."
        )
        notes.append(Note("perfect", message, serious=True))
    if not fit.intercept:
        message = (
            "With no intercept, R², the correlations and the indicators are uncentred: they measure spread "
            "around zero, and cannot be compared with those of a model that has an intercept."
        )
        notes.append(Note("uncentred", message))
    if centred := [quoted(fit.names[j]) for j in np.flatnonzero(is_centred(fit.centred))]:
        message = (
            f"The mean is zero for {listing(centred)}. A centred predictor cannot serve as weights, so "
            "its row of the reference matrix, and rm_r, are NaN. rm_r_std is not affected."
        )
        notes.append(Note("centred", message))
    return notes


def _right_side(relation: Relation, names: list[str]) -> str:
    if not relation.coefficients:
        return f"{relation.constant:.10g} in every row"
    parts = [(relation.constant, "")] if relation.constant else []
    parts += [(value, names[j]) for j, value in relation.coefficients.items()]
    text = ""
    for value, name in parts:
        size = f"{abs(value):.6g}"
        product = name if size == "1" and name else "·".join(filter(None, [size, name]))
        text += f" {'−' if value < 0 else '+'} {product}"
    return text[3:] if parts[0][0] > 0 else f"−{text[3:]}"
