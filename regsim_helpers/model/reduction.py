"""A model's rows as moments of full rank."""

from dataclasses import dataclass, replace

import numpy as np

from ..core.moments import Array, Moments, ratio
from ..core.rank import (
    COARSE_ERROR,
    INPUT_ERROR,
    independent_predictors,
    input_error,
    is_dependent,
    relations,
    rounding_noise,
    stored_digits,
)
from ..errors import InputError
from ..text import counted, listing, quoted
from .absorbed import SWALLOWED
from .matrix import Model
from .usable_rows import Losses

# The sum of the squares of larger values would overflow.
LARGEST = 1e150
# So many rows of each piece show how many digits a column was stored with.
ROWS_FOR_DIGITS = 200


@dataclass(frozen=True, eq=False)
class Reduction:
    """What least squares needs of a model's rows.

    Attributes:
        everything: The centred moments of all model columns (`model.coding.names`), aliased ones too.
        candidates: The same, through the origin if there is no intercept.
        kept: The positions of the columns that are not aliased.
        moments: Their moments, through the origin if there is no intercept.
        perfect: Whether they give the response exactly.
    """

    model: Model
    losses: Losses
    everything: Moments
    candidates: Moments
    kept: list[int]
    moments: Moments
    perfect: bool = False


def reduce(model: Model) -> Reduction:
    whole = _unrepaired(model)
    if is_dependent(whole.candidates, np.maximum(COARSE_ERROR, _sweep_error(whole))).any():
        whole = _repaired(whole)
    if not (whole.kept or model.specification.intercept):
        raise InputError("Every predictor is zero in every row, and the model has no intercept.")
    return whole


def _unrepaired(model: Model) -> Reduction:
    moments, losses = model.reduce()
    everything = _checked(moments, model, losses)
    candidates = everything if model.specification.intercept else everything.through_origin()
    return Reduction(model, losses, everything, candidates, list(range(everything.p)), candidates)


def _repaired(whole: Reduction) -> Reduction:
    """Some column may depend on the others, so it is worth a pass to see how many digits they hold."""
    model, swept = whole.model, _sweep_error(whole)
    digits = model.each(lambda rows: stored_digits(rows.matrix[:: len(rows.matrix) // ROWS_FOR_DIGITS + 1]))
    error = np.maximum(input_error(np.max(list(digits), axis=0)), swept)
    kept = independent_predictors(whole.candidates, error)
    if (error > INPUT_ERROR).any() and kept != independent_predictors(whole.candidates):
        # Otherwise shares and subsets would fit the rounding error as if it were a predictor.
        whole = _unrepaired(model.with_relations(relations(whole.candidates, kept, error)))
    moments = whole.candidates.subset(kept)
    if perfect := bool(is_dependent(moments, np.maximum(INPUT_ERROR, swept[[*kept, -1]]))[-1]):
        factor = moments.factor.copy()
        factor[-1, -1] = 0
        moments = replace(moments, factor=factor)
    return replace(whole, kept=kept, moments=moments, perfect=perfect)


def _sweep_error(whole: Reduction) -> Array:
    """The share of itself by which each column may be off once fixed effects are swept out of it."""
    if (absorbed := whole.model.absorbed) is None:
        return np.zeros(whole.everything.p + 1)
    return np.nan_to_num(ratio(SWALLOWED * absorbed.lengths, rounding_noise(whole.everything, 1)))


def _checked(moments: Moments | None, model: Model, losses: Losses) -> Moments:
    specification, response = model.specification, quoted(model.specification.response.name)
    n, absorbed = (0, 0) if moments is None else (int(moments.n), moments.absorbed)
    parameters = max(len(model.coding.names) + specification.intercept, 1) + absorbed
    if moments is None or n <= parameters:
        why = " ".join(note.message for note in losses.notes(n))
        raise InputError(
            f"Too few rows: {n:,} can be used, and {counted(parameters, 'coefficient')} "
            f"need at least {parameters + 1:,}. {why}".strip()
        )
    for j in np.flatnonzero(~(moments.norms + np.abs(moments.means) < LARGEST)):
        name = [*model.coding.names, specification.response.name][j]
        raise InputError(f"The values of {quoted(name)} are too large to square. Change its unit.")
    if model.absorbed is not None and moments.p in model.absorbed.swallowed:
        raise InputError(
            f"The response {response} varies only with {listing(map(quoted, specification.design.absorb))}, "
            "so absorbing leaves nothing to explain."
        )
    if moments.norms[-1] <= rounding_noise(moments)[-1]:
        raise InputError(
            f"The response {response} is constant ({moments.means[-1]:.10g} in every usable row), so there "
            "is nothing to explain."
        )
    return moments
