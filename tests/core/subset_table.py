import numpy as np

from regsim_helpers.core.subsets.every import every_subset
from regsim_helpers.core.term_sets import Players


def subset_r2(moments, players=None):
    """R² of every subset, `(..., 2 ** players)`: bit i of the last index says whether player i is in.

    A subset that holds a player without those it needs is NaN.
    """
    players = Players.of(moments, players)
    table = np.full((int(np.prod(moments.shape)), 2 ** len(players)), np.nan)
    for batch, sets, unexplained in every_subset(moments, players):
        table[batch, sets] = 1 - unexplained.T
    return table.reshape(*moments.shape, -1)
