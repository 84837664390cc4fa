"""The rivals of Shapley's shares, for one data set. Each is net of the predictors that are always in."""

import numpy as np

from ..echelon import REVIVAL, echelon
from ..moments import Array, Moments
from ..term_sets import Players, members


def first_and_last(moments: Moments, players: Players) -> tuple[Array, Array]:
    """What each player adds to R² when it enters as early as it may, and as late."""
    everyone = range(len(players))
    whole = echelon(moments, players.positions(everyone))
    starts = len(players.always) + np.cumsum([0, *players.widths])
    first, last = np.zeros((2, len(players)))
    for player in everyone:
        own = slice(starts[player], starts[player + 1])
        if players.needs[player] or players.widths[player] != 1 or whole.entangled[0, own].any():
            first[player] = _gain(moments, players, members(players.needs[player]), player)
        else:
            column, response = whole.factor[0, starts[0] :, [own.start, -1]]
            first[player] = (column @ response) ** 2 / (column @ column)
        if players.needed_by[player] or whole.entangled[0, own].any():
            before = [i for i in everyone if i != player and not players.needed_by[player] >> i & 1]
            last[player] = _gain(moments, players, before, player)
        else:
            # Its rows of R⁻¹ span what the player alone can explain, which spares a refit.
            last[player] = np.sum((whole.factor[0, :-1, -1] @ np.linalg.qr(whole.inverse[0, own].T).Q) ** 2)
    return first, last


def pratt(moments: Moments, players: Players) -> Array:
    """Correlation times beta, summed over a player's columns.

    Exactly collinear players have no slopes of their own. They take the shortest that fit, as ridge
    regression does in the limit, so twins share equally.
    """
    rows, effects, owners = _net(moments, players)
    # Orthonormal columns within each player keep "shortest" free of units and reference levels.
    for player in np.flatnonzero(np.bincount(owners) > 1) if len(rows) < len(owners) else ():
        basis, values, turn = np.linalg.svd(rows[:, owners == player], full_matrices=False)
        rows[:, owners == player] = basis * (values > REVIVAL) @ turn
    left, values, right = np.linalg.svd(rows, full_matrices=False)
    betas = (effects @ left / values) @ right
    return _by_player(betas * (effects @ rows), owners, players)


def car_and_johnson(moments: Moments, players: Players) -> tuple[Array, Array]:
    """Both start from the uncorrelated columns that lie nearest to the standardised predictors.

    CAR is each one's squared correlation with the response. Johnson's weights hand those back to the
    predictors, by their squared correlations with them.
    """
    rows, effects, owners = _net(moments, players)
    left, values, right = np.linalg.svd(rows, full_matrices=False)
    car = (effects @ left @ right) ** 2
    johnson = (right.T * values @ right) ** 2 @ car
    return _by_player(car, owners, players), _by_player(johnson, owners, players)


def _by_player(values: Array, owners: np.ndarray, players: Players) -> Array:
    return np.bincount(owners, values, len(players)).astype(float)


def _gain(moments: Moments, players: Players, before: list[int], player: int) -> float:
    earlier = players.positions(before)
    effects = echelon(moments, [*earlier, *players.columns[player]]).factor[0, len(earlier) : -1, -1]
    return float(effects @ effects)


def _net(moments: Moments, players: Players) -> tuple[Array, Array, np.ndarray]:
    """The players' factor in independent rows and unit columns, the response's, and each column's owner."""
    skip = len(players.always)
    reduced = echelon(moments, players.positions(range(len(players))))
    factor = reduced.factor[0, skip:-1, skip:]
    factor = factor[np.diagonal(factor) != 0]
    lengths = np.linalg.norm(factor[:, :-1], axis=0)
    useful = lengths > reduced.noise[0, skip:]
    owners = np.repeat(np.arange(len(players)), players.widths)
    return factor[:, :-1][:, useful] / lengths[useful], factor[:, -1], owners[useful]
