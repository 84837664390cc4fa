"""Which slopes keep their meaning on fewer rows."""

import pandas as pd

from ...core.rank import relations
from ...model.coding import INTERCEPT
from ...model.fit import Fit
from ..inference.refitting import comparable_coefficients


def comparable_slopes(fit: Fit, original: Fit) -> pd.DataFrame:
    """Without those that lost their reference level, or now carry the effect of a newly aliased column."""
    table, names = comparable_coefficients(fit, original), fit.model.coding.names
    dropped = relations(fit.candidates, fit.kept) if len(fit.kept) < len(names) else {}
    carrying = [
        names[j]
        for column, found in dropped.items()
        if names[column] in original.names
        for j in found.coefficients
    ]
    return table[~table.index.isin([*carrying, INTERCEPT])]
