import numpy as np

from regsim_helpers.core.subsets.every import every_subset
from regsim_helpers.core.term_sets import Terms


def subset_r2(moments, terms=None):
    """R² of every subset, `(..., 2 ** terms)`: bit i of the last index says whether term i is in.

    A subset that holds a term without those it needs is NaN.
    """
    terms = Terms.of(moments, terms)
    table = np.full((int(np.prod(moments.shape)), 2 ** len(terms)), np.nan)
    for batch, sets, unexplained in every_subset(moments, terms):
        table[batch, sets] = 1 - unexplained.T
    return table.reshape(*moments.shape, -1)
