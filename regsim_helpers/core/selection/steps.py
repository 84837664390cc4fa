"""Rules that add or drop one term at a time."""

import numpy as np

from ..collinearity import HIGH_VIF
from ..moments import Array
from .candidates import Candidates, Choice, Mask, criterion, settled
from .submodel import Submodel

# What AIC charges for a column.
AIC_PRICE = 2


def by_vif(candidates: Candidates) -> Choice:
    """Drop the highest VIF, the later of equals, and look again; on its own, until all are below 5."""

    def pruned(size: int, limit: float) -> Mask:
        model = Submodel(candidates, full=True)
        for _ in range(len(candidates) - size):
            scores = _among(np.log(model.inflations()), model.chosen & model.movable())
            too_high = scores.max(axis=-1) >= settled(np.log(limit))
            if not too_high.any():
                break
            model.move(len(candidates) - 1 - scores[:, ::-1].argmax(axis=-1), too_high)
        return model.chosen

    return Choice(lambda size: pruned(size, 0.5), lambda: pruned(1, HIGH_VIF))


def by_steps(candidates: Candidates) -> Choice:
    """From no terms, make the best move by AIC: forwards to a size, or both ways until none helps."""

    def forwards(size: int) -> Mask:
        model = Submodel(candidates, full=False)
        for _ in range(size):
            gains = _among(_aic_gains(model), ~model.chosen & model.movable())
            model.move(gains.argmax(axis=-1), np.ones(len(gains), dtype=bool))
        return model.chosen

    def both_ways() -> Mask:
        model = Submodel(candidates, full=False)
        while (helps := (gains := _among(_aic_gains(model), model.movable())).max(axis=-1) > 0).any():
            model.move(gains.argmax(axis=-1), helps)
        return model.chosen

    return Choice(forwards, both_ways)


def _aic_gains(model: Submodel) -> Array:
    """How far AIC falls if each term enters or leaves."""
    candidates, rss, direction = model.candidates, model.rss[:, None], np.where(model.chosen, -1, 1)
    moved = criterion(
        rss - direction * model.changes(), direction * candidates.widths, candidates.n, AIC_PRICE
    )
    return criterion(rss, 0, candidates.n, AIC_PRICE) - moved


def _among(scores: Array, allowed: Mask) -> Array:
    return np.where(allowed, settled(scores), -np.inf)
