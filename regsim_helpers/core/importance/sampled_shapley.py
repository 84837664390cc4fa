"""Shapley shares from sampled orders, for when the subsets are too many."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..echelon import REVIVAL, Echelon, echelon
from ..moments import Array, Moments, ratio, triangle
from ..term_sets import Terms
from .insertion import inserted_gains
from .orders import is_wide

# Cross-products are quick, and good to six digits, while no VIF is above this.
GRAM_VIF = 1e6
# Added to a diagonal of ones, so that a collinear column adds nothing instead of failing.
RIDGE = 1e-12
# Numbers in a batch of small factorisations that stays in the cache.
PIECE = 2**16

# From orders of the columns, `(orders, columns)`, to the lower triangular factor of each.
Reordered = Callable[[np.ndarray], Array]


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
        cls, reduced: Echelon, terms: Terms, turns: np.ndarray, advance: Callable[[float], object]
    ) -> "SampledShapley":
        """`reduced` is one data set, from `in_term_order`."""
        pooling = _pooling(reduced, terms)
        return cls(terms, turns, pooling, _by_round(reduced, terms, turns[None], advance)[0] @ pooling)

    @property
    def shares(self) -> Array:
        return np.maximum(self.by_round.mean(axis=0), 0)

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
        own = (
            _by_round(in_term_order(resamples, self.terms), self.terms, self.turns[rounds], advance)
            @ self.pooling
        )
        changes = own - self.by_round[rounds]
        return changes.mean(axis=1), changes.var(axis=1, ddof=1) / rounds.shape[1]


def in_term_order(moments: Moments, terms: Terms) -> Echelon:
    return echelon(moments, terms.positions(range(len(terms))))


def _by_round(reduced: Echelon, terms: Terms, turns: np.ndarray, advance: Callable[[float], object]) -> Array:
    """Each term's mean gain in R², `(data sets, rounds, terms)`."""
    skip, owners = len(terms.always), np.repeat(np.arange(len(terms)), terms.widths)
    gains = np.full((*turns.shape[:2], len(terms)), np.nan)
    for i, vif in enumerate(reduced.vif):
        if reduced.constant_response[i]:
            continue
        factor = reduced.factor[i, skip:, skip:]
        reordered = _by_cholesky(factor) if vif.max(initial=0) < GRAM_VIF else _by_qr(factor)
        if not is_wide(terms):
            gains[i] = _in_turn(reordered, owners, turns[i], advance)
            continue
        entangled = np.bincount(owners, reduced.entangled[i, skip:], len(terms)) > 0
        singular = entangled & (np.array(terms.widths) > 1)
        for k, order in enumerate(turns[i, :, 0].astype(int)):
            gains[i, k] = inserted_gains(reordered(_columns(order[None], owners))[0], terms, order, singular)
            advance(1)
        # Gains from different models need not add up to R², so each term bears its part of the excess.
        excess, means = gains[i].sum(axis=1) - np.sum(factor[:-1, -1] ** 2), gains[i].mean(axis=0)
        gains[i] -= np.outer(excess, np.nan_to_num(ratio(means, means.sum())))
    return gains


def _in_turn(
    reordered: Reordered, owners: np.ndarray, turns: np.ndarray, advance: Callable[[float], object]
) -> Array:
    """`(rounds, terms)`: the mean of what each term adds at its turn."""
    rounds, size, count = turns.shape
    gains, width = np.zeros((rounds, count)), len(owners) + 1
    step = max(PIECE // (size * width**2), 1)
    for start in range(0, rounds, step):
        some = turns[start : start + step]
        columns = _columns(some.reshape(-1, count), owners)
        squares = reordered(columns)[:, -1, :-1] ** 2
        cells = owners[columns[:, :-1]].reshape(len(some), -1) + count * np.arange(len(some))[:, None]
        totals = np.bincount(cells.ravel(), squares.ravel(), len(some) * count)
        gains[start : start + step] = totals.reshape(len(some), -1) / size
        advance(len(columns))
    return gains


def _columns(turns: np.ndarray, owners: np.ndarray) -> np.ndarray:
    """Each order's columns, the response last."""
    return np.column_stack([np.argsort(turns[:, owners], kind="stable"), np.full(len(turns), len(owners))])


def _by_cholesky(factor: Array) -> Reordered:
    gram = factor.T @ factor + RIDGE * np.eye(len(factor))
    gram[-1, -1] += 1

    def reordered(columns: np.ndarray) -> Array:
        if len(columns) > 1:
            return np.linalg.cholesky(gram.take(columns[:, :, None] * len(gram) + columns[:, None]))
        # For one large matrix, NumPy's copies would take as long as the factorisation.
        from scipy.linalg import cholesky

        ordered = gram.take(columns[0], axis=0).take(columns[0], axis=1)
        return cholesky(ordered.T, overwrite_a=True, check_finite=False).T[None]

    return reordered


def _by_qr(factor: Array) -> Reordered:
    padded = np.concatenate([factor, RIDGE * np.eye(len(factor))])
    return lambda columns: triangle(padded.T[columns].mT).mT


def _pooling(reduced: Echelon, terms: Terms) -> Array:
    """Twins span the same space, so they project any vector alike. One fixed, irregular vector finds them."""
    skip = len(terms.always)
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
