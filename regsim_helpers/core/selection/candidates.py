"""The terms that a rule chooses among, and what all rules do with a ranking of them."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ..moments import Array, Moments, triangle
from ..term_sets import Terms, members
from .cross_validation import CrossValidation, standardised
from .products import matrix_vector

Mask = NDArray[np.bool_]

# What a perfect fit is taken to leave unexplained, so that rounding error never earns a term its place.
PERFECT = 1e-12


class Candidates:
    """A batch of data sets of full rank, along one axis, and their terms.

    Args:
        moments: The data sets.
        terms: The terms, whose columns follow one another; one a predictor by default.
        tests: Gives each term's F and p in the full model, `(2, terms)`, if they are not the classical ones.
        deal: Gives the folds, for the rules that refit, if `moments` holds none.
        seed: For the rules that draw at random.
        curves: The terms whose columns are forms of one variable, such as x and x².

    Attributes:
        moments: Standardised, with each interaction freed of its main effects, and each column of a curve
            of the earlier ones. That changes no model that a rule may choose, and leaves no trace of any
            variable's unit or origin.
    """

    def __init__(
        self,
        moments: Moments,
        terms: Terms | None = None,
        tests: Callable[[], Array] | None = None,
        deal: Callable[[], Moments] | None = None,
        seed: int = 1,
        curves: Collection[int] = (),
    ) -> None:
        self.terms = Terms.of(moments, terms)
        self.tests, self.seed = tests, seed
        self.widths = np.array(self.terms.widths)
        self.firsts = np.cumsum(self.widths) - self.widths
        self.owners = np.repeat(np.arange(len(self)), self.widths)
        self.wide_terms = [(term, list(c)) for term, c in enumerate(self.terms.columns) if len(c) > 1]
        self._needs = {term: members(needs) for term, needs in enumerate(self.terms.needs) if needs}
        self._given, self._deal, self._curves = moments, deal, curves
        self._unscaled = self._freed(moments)
        self.moments = standardised(self._unscaled)
        self.n = np.broadcast_to(moments.n, moments.shape)[:, None]
        self.df = self.n - moments.p - moments.intercept - moments.absorbed

    @cached_property
    def folds(self) -> Moments:
        """`(folds, data sets)`, in the units of `moments`."""
        folds = self._given.folds if self._deal is None else self._deal()
        if folds is None:
            raise InputError("This rule refits on parts of each data set. Call simulate with folds=10.")
        if np.min(folds.n) < 1:
            raise InputError("There are more folds than rows. Ask for fewer folds.")
        return standardised(self._freed(folds), self._unscaled)

    @cached_property
    def cross_validation(self) -> CrossValidation:
        return CrossValidation(self.moments, self.folds)

    def __len__(self) -> int:
        return len(self.terms)

    def by_term(self, values: np.ndarray, combine: np.ufunc = np.add) -> Any:
        """Combine the values of each term's columns, along the last axis."""
        return combine.reduceat(values, self.firsts, axis=-1)

    def needed_by(self, chosen: Mask) -> Mask:
        """The terms that a chosen one needs."""
        needed = np.zeros_like(chosen)
        for term, needs in self._needs.items():
            needed[:, needs] |= chosen[:, term, None]
        return needed

    def needing(self, chosen: Mask) -> Mask:
        """The terms that need a chosen one."""
        needing = np.zeros_like(chosen)
        for term, needs in self._needs.items():
            needing[:, term] = chosen[:, needs].any(axis=-1)
        return needing

    def places(self, score: Array, tiebreak: Array | float = 0.0) -> np.ndarray:
        """Each term's place from 0, the highest score first. An interaction lifts its main effects."""
        own = settled(score)
        lifted, depth = own.copy(), np.zeros_like(own)
        for term, needs in self._needs.items():
            lifted[:, needs] = np.maximum(lifted[:, needs], own[:, term, None])
            depth[:, term] = len(needs)
        second = np.broadcast_to(settled(tiebreak), own.shape)
        return np.lexsort([-second, -own, depth, -lifted], axis=-1).argsort(axis=-1)

    def least_bic(self, unexplained: Array, columns: np.ndarray) -> np.ndarray:
        """The position of the best model along the last axis."""
        return settled(-criterion(unexplained, columns, self.n, np.log(self.n))).argmax(axis=-1)

    def cut_by_bic(self, places: np.ndarray) -> Mask:
        """The first terms of a ranking: as many, from none to all, as give the least BIC."""
        order = np.append(places[:, self.owners], np.full((len(places), 1), len(self)), axis=-1)
        columns = order.argsort(axis=-1, kind="stable")[:, None]
        effects = triangle(np.take_along_axis(self.moments.factor, columns, axis=-1))[..., -1]
        left = np.cumsum(effects[:, ::-1] ** 2, axis=-1)[:, ::-1]
        taken = np.cumsum(np.insert(self.widths[places.argsort(axis=-1)], 0, 0, axis=-1), axis=-1)
        return places < self.least_bic(np.take_along_axis(left, taken, axis=-1), taken)[:, None]

    def refitted(self, chosen: Mask) -> Array:
        """The standardised least-squares slopes of the chosen terms alone, and zero for the others."""
        inside, products = chosen[:, self.owners], self.moments.cross_products
        gram = np.where(inside[:, None] & inside[..., None], products[:, :-1, :-1], np.eye(self.moments.p))
        return np.linalg.solve(gram, products[:, :-1, -1:] * inside[..., None])[..., 0]

    @cached_property
    def term_correlation(self) -> Array:
        """Correlations of the terms and the response. A factor counts as its own fit to the response."""
        factor = self.moments.factor
        vectors = factor[..., [*self.firsts, -1]]
        for term, columns in self.wide_terms:
            basis = np.linalg.qr(factor[..., columns]).Q
            fitted = matrix_vector(basis, matrix_vector(basis.mT, factor[..., -1]))
            vectors[..., term] = fitted / np.maximum(np.linalg.norm(fitted, axis=-1, keepdims=True), 1e-8)
        return vectors.mT @ vectors

    def _freed(self, moments: Moments) -> Moments:
        if not (self._needs or self._curves):
            return moments
        means = matrix_vector(self._freeing.mT, moments.means)
        factor = triangle(moments.factor @ self._freeing)
        return replace(moments, means=means, factor=factor, folds=None)

    @cached_property
    def _freeing(self) -> Array:
        """The change of columns that frees interactions and curves."""
        given = self._given
        change = np.tile(np.eye(given.p + 1), (*given.shape, 1, 1))
        for term in {*self._needs, *self._curves}:
            main, own = self.terms.positions(self._needs.get(term, [])), list(self.terms.columns[term])
            factor = triangle(given.factor[..., [*main, *own]])
            # The new columns in the orthonormal basis of the old ones.
            wanted = np.zeros_like(factor[..., len(main) :])
            wanted[:, len(main) :] = (
                np.eye(len(own)) if term in self._curves else factor[:, len(main) :, len(main) :]
            )
            change[:, np.c_[[*main, *own]], own] = np.linalg.solve(factor, wanted)
        return change


def criterion(unexplained: Array, columns: Any, n: Any, price: Any) -> Array:
    """AIC if a column's `price` is 2 and BIC if it is log n, less a constant and divided by n."""
    return np.log(np.maximum(unexplained, PERFECT)) + columns * price / n


def settled(score: Array | float) -> Array:
    """A score without its rounding error, so that equals tie on every machine. NaN is the lowest."""
    return np.where(np.isnan(score), -np.inf, np.round(score, 10))


@dataclass(frozen=True)
class Choice:
    """What a rule makes of a batch. Each part gives `(data sets, terms)` flags, and works only when called.

    Attributes:
        sized: The rule's model with a given number of terms.
        own: Its model when it decides for itself where to stop.
    """

    sized: Callable[[int], Mask]
    own: Callable[[], Mask]

    def __call__(self, size: int | None) -> Mask:
        return self.own() if size is None else self.sized(size)


def ranked(
    candidates: Candidates, score: Array, own: Callable[[], Mask] | None = None, tiebreak: Array | float = 0.0
) -> Choice:
    """The choice of a rule that scores each term. Without a stopping point of its `own`, it takes BIC's."""
    places = candidates.places(score, tiebreak)

    def stopped() -> Mask:
        if own is None:
            return candidates.cut_by_bic(places)
        chosen = own()
        return chosen | candidates.needed_by(chosen)

    return Choice(lambda size: places < size, stopped)
