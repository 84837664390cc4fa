"""Trial fits on a sample of the rows: what would the slopes be with another column, or on another scale?"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from ...core.absorbing import FixedEffects
from ...core.covariance import Covariance, Residuals, covariance
from ...core.groups import compact
from ...core.influence import Influence
from ...core.moments import Array, ratio
from ...core.ols import critical_t
from ...model.dependence import Dependence
from ...model.fit import Fit
from ...reading import labels_key
from ...text import amount

# What is left of a column below this share of its length is rounding error.
NOTHING_NEW = 1e-7


class Slopes(NamedTuple):
    """Estimates, and half the width of each one's interval. Either is NaN where it is unknown."""

    estimates: Array
    margins: Array

    @classmethod
    def of(cls, table: pd.DataFrame) -> "Slopes":
        estimates = table["estimate"].to_numpy()
        return cls(estimates, table["conf_high"].to_numpy() - estimates)

    @property
    def clear(self) -> np.ndarray:
        """Whether each interval leaves out zero."""
        return np.abs(self.estimates) > self.margins

    def described(self, j: int | np.integer) -> str:
        return amount(self.estimates[j]) + ("" if self.clear[j] else ", and could be zero")

    def kept_in(self, other: "Slopes") -> Array:
        """The share of each slope that remains in another fit: negative if its sign turns."""
        return ratio(other.estimates, self.estimates)

    def lost_in(self, other: "Slopes", share: float) -> np.ndarray:
        """The clear slopes that turn in another fit, or shrink to this share and are no longer clear."""
        kept = self.kept_in(other)
        return self.clear & ((kept < 0) | ((kept <= share) & ~other.clear))


@dataclass(frozen=True, eq=False)
class Sample:
    """Fitted rows as they were before any effects were absorbed.

    Attributes:
        rows: Their positions in `fit.sample`.
        groupings: Their codes in each absorbed column.
    """

    fit: Fit
    rows: np.ndarray
    predictors: Array
    response: Array
    weights: Array
    groupings: list[np.ndarray]
    dependence: Dependence

    @classmethod
    def of(cls, fit: Fit) -> "Sample":
        rows, absorb, dependence = fit.sample.rows, fit.specification.design.absorb, fit.dependence
        matrix = fit.model.coding.matrix(rows.source.values, rows.span) if absorb else rows.matrix
        if len(matrix) < fit.n and (dependence.clusters or dependence.steps is not None):
            places = rows.places
            chosen = fit.model.each_chunk(lambda held: np.isin(held.places, places))
            dependence = _among(dependence, np.concatenate(list(chosen)))
        return cls(
            fit,
            np.arange(len(matrix)),
            matrix[:, fit.kept],
            rows.values(fit.specification.response.name),
            np.ones(len(matrix)) if rows.weights is None else rows.weights,
            [rows.values(labels_key(name)) for name in absorb],
            dependence,
        )

    def only(self, chosen: np.ndarray) -> "Sample":
        return Sample(
            self.fit,
            self.rows[chosen],
            self.predictors[chosen],
            self.response[chosen],
            self.weights[chosen],
            [codes[chosen] for codes in self.groupings],
            _among(self.dependence, chosen),
        )

    @cached_property
    def effects(self) -> FixedEffects | None:
        return FixedEffects(list(map(compact, self.groupings)), self.weights) if self.groupings else None

    def centred(self, columns: Array) -> tuple[Array, Array]:
        """Weighted `(rows, k)` columns less the intercept and absorbed effects; their lengths before that."""
        roots = np.sqrt(self.weights)[:, None]
        columns = columns - self.fit.intercept * (self.weights @ columns) / self.weights.sum()
        lengths = np.sqrt(self.weights @ columns**2)
        if self.effects:
            self.effects.sweep(columns.T, lengths)
        return columns * roots, lengths

    def fitted(self, predictors: Array | None = None, response: Array | None = None) -> "Trial":
        """The fit to these rows, or to other columns for them."""
        outcome = self.centred((self.response if response is None else response)[:, None])[0][:, 0]
        empty = Trial(self, np.empty((len(outcome), 0)), np.empty((0, 0)), np.empty(0), outcome)
        return empty.plus(self.predictors if predictors is None else predictors)


@dataclass(frozen=True, eq=False)
class Trial:
    """Least squares with robust errors, to which columns are cheap to add.

    Attributes:
        basis: An orthonormal basis of the centred columns.
        directions: Takes the response's part along each of these to the slopes.
        estimates: The slopes; NaN where these rows cannot give one.
        errors: The weighted residuals.
    """

    sample: Sample
    basis: Array
    directions: Array
    estimates: Array
    errors: Array

    def plus(self, columns: Array) -> "Trial":
        centred, lengths = self.sample.centred(columns)
        lengths = np.where(lengths > 0, lengths, 1)
        shared = self.basis.T @ centred
        basis, sizes, axes = np.linalg.svd((centred - self.basis @ shared) / lengths, full_matrices=False)
        new = sizes > NOTHING_NEW
        own = axes[new].T / sizes[new] / lengths[:, None]
        added = np.vstack([-self.directions @ shared @ own, own])
        along = self.errors @ basis[:, new]
        unknown = np.where(np.sum(axes[new] ** 2, axis=0) < 1 - NOTHING_NEW, np.nan, 0)
        return replace(
            self,
            basis=np.hstack([self.basis, basis[:, new]]),
            directions=np.hstack([np.pad(self.directions, [(0, len(own)), (0, 0)]), added]),
            estimates=np.append(self.estimates, unknown) + added @ along,
            errors=self.errors - basis[:, new] @ along,
        )

    @property
    def rss(self) -> float:
        return float(self.errors @ self.errors)

    @property
    def df(self) -> int:
        effects = self.sample.effects
        spent = self.basis.shape[1] + self.sample.fit.intercept + (effects.parameters if effects else 0)
        return len(self.errors) - spent

    def slopes(self, contrasts: Array | None = None) -> Slopes:
        """The slopes, or each row of `contrasts` times them."""
        estimates, directions = self.estimates, self.directions
        if contrasts is not None:
            estimates, directions = contrasts @ np.nan_to_num(estimates), contrasts @ directions
        if self.df < 1:
            return Slopes(estimates, np.full(len(estimates), np.nan))
        variances, df = self._covariance.spread(np.pad(directions, [(0, 0), (self.sample.fit.intercept, 0)]))
        return Slopes(estimates, critical_t(df, self.sample.fit.level) * np.sqrt(variances))

    def gains(self, columns: Array) -> Array:
        """The share of the residual variation that each of these columns would explain, if added alone."""
        centred, lengths = self.sample.centred(columns)
        left = centred - self.basis @ (self.basis.T @ centred)
        squares = np.einsum("ij,ij->j", left, left)
        squares[squares <= (NOTHING_NEW * lengths) ** 2] = 0
        return np.nan_to_num(ratio((self.errors @ left) ** 2, squares * self.rss))

    @cached_property
    def influence(self) -> Influence:
        sample = self.sample
        constant = np.sqrt(sample.weights / sample.weights.sum())[:, None]
        basis = np.hstack([constant, self.basis]) if sample.fit.intercept else self.basis
        absorbed = sample.effects.leverage if sample.effects else 0.0
        return Influence(basis, self.errors, np.sqrt(self.rss / self.df), self.df, absorbed)

    @cached_property
    def _covariance(self) -> Covariance:
        """HC3, or the errors for the rows' groups or time where those are wider."""
        clusters, steps = self.sample.dependence.clusters, self.sample.dependence.steps
        rows = Residuals.of(self.influence, clusters=clusters, steps=steps, effects=self.sample.effects)
        by_row = covariance("hc3", rows)
        if not clusters and steps is None:
            return by_row
        found = covariance("cr3" if clusters else "hac", rows)
        return replace(found, rivals=(*found.rivals, by_row))


def _among(dependence: Dependence, chosen: np.ndarray) -> Dependence:
    steps = None if dependence.steps is None else dependence.steps[chosen]
    return Dependence(tuple(compact(codes[chosen]) for codes in dependence.clusters), steps)
