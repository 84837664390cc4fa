"""Gaps that the observed values cannot fill."""

from itertools import combinations

import numpy as np

from ...core.moments import Array, Moments
from ...core.rank import COARSE_ERROR, independent_predictors, relations
from ...errors import InputError
from ...text import counted, listing, quoted
from .gappy import Gappy, shown

# A regression needs this many rows beyond its coefficients for its scatter to have a variance.
SPARE_ROWS = 3
# An equation that holds exactly in this many rows beyond those that any equation fits is no accident.
EXACT_ROWS = 10


def check_columns(gappy: Gappy) -> None:
    values = gappy.held.chunk.values
    for key, lacking in gappy.missing.items():
        if len(np.unique(values[key][~lacking])) < 2:
            seen = "no value" if lacking.all() else "only one value"
            raise _nothing(key, f"it has {seen} in the rows that can be used. Leave it out, or fill it in")
    needed = len(gappy.coding.names) + 1 + SPARE_ROWS
    for key, lacking in gappy.missing.items():
        if (count := int((~lacking).sum())) < needed:
            why = f"it has {counted(count, 'value')}, and this model needs {needed:,}. Leave it out"
            raise _nothing(key, why)
    for (one, first), (other, second) in combinations(gappy.missing.items(), 2):
        if np.count_nonzero(first | second) > len(first) - SPARE_ROWS:
            raise _nothing(one, f"it is hardly ever given in the same row as {shown(other)}. Leave one out")


def check_relations(gappy: Gappy, matrix: Array) -> None:
    """Refuse a column that others give exactly: its imputed values would break the tie, and invent a slope.

    `matrix` has the model's columns and the response, with NaN wherever a gap plays a part.
    """
    names = [*gappy.coding.names, gappy.specification.response.name]
    known = ~np.isnan(matrix)
    for j in np.flatnonzero(~known.all(axis=0)).tolist():
        if np.ptp(matrix[known[:, j], j]) == 0:
            raise InputError(
                f"{quoted(names[j])} never varies in the rows that give it, so imputed values alone would "
                "decide its slope. Merge rare levels, or leave the term out."
            )
    complete = matrix[known.all(axis=1)]
    if len(complete) < len(names) + SPARE_ROWS:
        return
    moments = Moments.from_rows(np.column_stack([complete, complete[:, -1]]))
    kept = independent_predictors(moments, COARSE_ERROR)
    for j, relation in relations(moments, kept, COARSE_ERROR).items():
        tied = [j, *relation.coefficients]
        rows = matrix[known[:, tied].all(axis=1)]
        missed = rows[:, j] - relation.constant - relation.parts(rows).sum(axis=1)
        exact = np.abs(missed).max() <= 1e-5 * rows[:, j].std() and len(rows) >= len(tied) + EXACT_ROWS
        within_one = any(set(tied) <= set(gappy.columns(key)) for key in gappy.missing)
        if exact and len(tied) > 1 and len(rows) < len(matrix) and not within_one:
            raise InputError(
                f"{quoted(names[j])} follows exactly from {listing(quoted(names[k]) for k in tied[1:])}, "
                "which imputed values would not. Leave one of them out."
            )


def _nothing(key: str, why: str) -> InputError:
    return InputError(f"There is nothing to impute {shown(key)} from: {why}.")
