"""Errors for independent rows."""

from functools import partial

import numpy as np

from ..influence import Influence
from ..moments import Array
from .matrix import Covariance, Residuals

# By kind: the power of 1 − leverage that divides a squared residual.
LEVERAGE_POWERS = {"hc0": 0, "hc1": 0, "hc2": 1, "hc3": 2}


def classical(rows: Residuals) -> Covariance:
    return Covariance("classical", "classical", rows.sigma**2 * np.eye(rows.width), rows.df)


def sandwich(kind: str, rows: Residuals) -> Covariance:
    """White's estimator and its corrections."""

    def part(piece: Influence) -> Array:
        if not LEVERAGE_POWERS[kind]:
            return np.stack([meat(kind, piece, rows.n), np.zeros((rows.width, rows.width))])
        alone = piece.basis[piece.leverage == 1]
        return np.stack([meat(kind, piece, rows.n), alone.T @ alone])

    matrix, pinned = sum(rows.each(part), np.zeros((2, 1, 1)))
    return Covariance(kind, kind.upper(), matrix, rows.df, pinned)


def meat(kind: str, piece: Influence, n: int) -> Array:
    """These rows' part of that covariance, for one data set of `n` rows or a batch.

    A row of leverage 1 adds nothing.
    """
    errors = piece.errors * np.sqrt(n / piece.df) if kind == "hc1" else piece.errors
    if power := LEVERAGE_POWERS[kind]:
        errors = errors / np.where(piece.leverage < 1, 1 - piece.leverage, np.inf) ** (power / 2)
    scores = piece.basis.mT * errors[..., None, :]
    return scores @ scores.mT


def effective_rows(rows: Residuals, directions: Array) -> Array:
    """Satterthwaite's degrees of freedom along each direction: few, where a few rows carry the weight."""
    unit = directions / np.linalg.norm(directions, axis=1, keepdims=True)
    return np.clip(1 / sum(rows.each(partial(_fourth_powers, unit))), 1, rows.df)


def _fourth_powers(directions: Array, piece: Influence) -> Array:
    squares = (directions @ piece.basis.T) ** 2
    return np.einsum("ij,ij->i", squares, squares)
