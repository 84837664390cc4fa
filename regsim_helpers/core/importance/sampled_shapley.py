"""Shapley shares from sampled orders, for when the subsets are too many."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..echelon import REVIVAL, echelon
from ..moments import Array, Moments, triangle
from ..term_sets import Terms

# Cross-products are quick, and good to six digits, while no VIF is above this.
GRAM_VIF = 1e6
# Added to a diagonal of ones, so that a collinear column adds nothing instead of failing.
RIDGE = 1e-12
PIECE = 2**16


@dataclass(frozen=True)
class SampledShapley:
    """One data set's shares in each of some independent rounds of orders.

    Attributes:
        turns: `(rounds, orders, terms)`, from `draw_orders`.
        pooling: `(terms, terms)`: it averages over twins, whose true shares are equal.
        by_round: `(rounds, terms)`.
    """

    terms: Terms
    turns: np.ndarray
    pooling: Array
    by_round: Array

    @classmethod
    def of(
        cls, moments: Moments, terms: Terms, turns: np.ndarray, advance: Callable[[float], object]
    ) -> "SampledShapley":
        pooling = _pooling(moments, terms)
        return cls(terms, turns, pooling, _by_round(moments, terms, turns[None], advance)[0] @ pooling)

    @property
    def shares(self) -> Array:
        return self.by_round.mean(axis=0)

    @property
    def error(self) -> Array:
        """The Monte Carlo standard error of `shares`."""
        return self.by_round.std(axis=0, ddof=1) / np.sqrt(len(self.by_round))

    def changes(
        self, resamples: Moments, rounds: np.ndarray, advance: Callable[[float], object]
    ) -> tuple[Array, Array]:
        """How far each resample's shares lie from the data's, and the Monte Carlo variance of that.

        A resample is set against the data in the very same `rounds`, `(resamples, 2 or more)`, which cancels
        most of the luck of the orders.
        """
        own = _by_round(resamples, self.terms, self.turns[rounds], advance) @ self.pooling
        changes = own - self.by_round[rounds]
        return changes.mean(axis=1), changes.var(axis=1, ddof=1) / rounds.shape[1]


def _by_round(moments: Moments, terms: Terms, turns: np.ndarray, advance: Callable[[float], object]) -> Array:
    """Each term's mean gain in R², `(data sets, rounds, terms)`."""
    skip = len(terms.always)
    reduced = echelon(moments, terms.positions(range(len(terms))))
    owners = np.repeat(np.arange(len(terms)), terms.widths)
    size, width = turns.shape[2], len(owners) + 1
    gains = np.zeros((*turns.shape[:2], len(terms)))
    step = max(PIECE // (size * width**2), 1)
    for i, (factor, vif) in enumerate(zip(reduced.factor[:, skip:, skip:], reduced.vif, strict=True)):
        effects = _effects_by_cholesky if vif.max(initial=0) < GRAM_VIF else _effects_by_qr
        for start in range(0, turns.shape[1], step):
            some = turns[i, start : start + step]
            columns = np.full((len(some) * size, width), width - 1)
            columns[:, :-1] = np.argsort(some[..., owners], axis=-1, kind="stable").reshape(len(columns), -1)
            pieces = np.array_split(columns, min(1 + columns.size * width // (8 * PIECE), len(columns)))
            squares = np.concatenate([effects(factor, piece) for piece in pieces]) ** 2
            cells = (
                owners[columns[:, :-1]].reshape(len(some), -1) + len(terms) * np.arange(len(some))[:, None]
            )
            totals = np.bincount(cells.ravel(), squares.ravel(), len(some) * len(terms))
            gains[i, start : start + step] = totals.reshape(len(some), -1) / size
            advance(len(columns))
    gains[reduced.constant_response] = np.nan
    return gains


def _effects_by_cholesky(factor: Array, columns: np.ndarray) -> Array:
    gram = factor.T @ factor + RIDGE * np.eye(len(factor))
    gram[-1, -1] += 1
    return np.linalg.cholesky(gram.take(columns[:, :, None] * len(gram) + columns[:, None]))[:, -1, :-1]


def _effects_by_qr(factor: Array, columns: np.ndarray) -> Array:
    padded = np.concatenate([factor, RIDGE * np.eye(len(factor))])
    return triangle(padded.T[columns].mT)[:, :-1, -1]


def _pooling(moments: Moments, terms: Terms) -> Array:
    """Twins span the same space, so they project any vector alike. One fixed, irregular vector finds them."""
    skip = len(terms.always)
    reduced = echelon(moments, terms.positions(range(len(terms))))
    factor, owners = reduced.factor[0, skip:, skip:-1], np.repeat(np.arange(len(terms)), terms.widths)
    suspects = np.unique(owners[reduced.entangled[0, skip:]])
    probe, same = np.cos(np.arange(len(factor))), np.eye(len(terms))
    shadows = {}
    for term in suspects:
        basis, values, _ = np.linalg.svd(factor[:, owners == term], full_matrices=False)
        shadows[term] = basis @ (probe @ basis * (values > REVIVAL))
    for i in suspects:
        for j in suspects:
            alike = (terms.needs[i], terms.needed_by[i]) == (terms.needs[j], terms.needed_by[j])
            same[i, j] = alike and np.abs(shadows[i] - shadows[j]).max() < REVIVAL
    return same / same.sum(axis=1, keepdims=True)
