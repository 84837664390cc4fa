"""Which rows do not belong with the rest, even where several hide each other."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ...core.moments import Array
from ...core.ols import critical_t
from ...model.fit import Fit, FittedRows
from .case import Case, Sample, far_out

# A normal column's median absolute value, in standard deviations.
MEDIAN_SIZE = 0.6745


@dataclass(frozen=True)
class Majority:
    """The fit to the bulk of the rows, as a `shift` from the whole fit in its orthonormal basis."""

    shift: Array
    inverse: Array
    sigma: float
    df: int

    @classmethod
    def of(cls, sample: Sample, members: np.ndarray) -> "Majority":
        basis, errors = sample.basis[members], sample.errors[members]
        # The ridge lets in any row that the members know nothing about, such as one of a rare level.
        inverse = np.linalg.inv(basis.T @ basis + 1e-12 * np.eye(basis.shape[1]))
        shift, df = inverse @ (basis.T @ errors), max(len(basis) - basis.shape[1], 1)
        return cls(shift, inverse, float(np.linalg.norm(errors - basis @ shift) / np.sqrt(df)), df)

    def misses(self, basis: Array, errors: Array, members: np.ndarray | bool = False) -> Array:
        """How far each row lies from this fit, scaled to the spread of one error."""
        leverage = np.einsum("ij,ij->i", basis @ self.inverse, basis)
        spread = np.maximum(1 + np.where(members, -leverage, leverage), 1e-6)
        return np.abs(errors - basis @ self.shift) / np.sqrt(spread)

    def limit(self, rows: int, chance: float) -> float:
        """The miss that any of so many ordinary rows exceeds only with this chance (Bonferroni)."""
        return float(self.sigma * critical_t(self.df, 1 - chance / rows))


def suspects(case: Case) -> pd.DataFrame:
    """By label, the rows that are `outlying` in the response, `far` out in a predictor, or `swaying`.

    A swaying row moves some slope by more than its standard error. The most influential row is first.
    """
    majority = _majority(case.sample)
    limit = max(majority.limit(case.fit.n, 0.02), 1e-6 * case.fit.sigma)
    parts = case.fit.each(partial(_suspects, case.fit, case.fences, majority, limit))
    return pd.concat(parts).sort_values("sway", ascending=False, kind="stable", na_position="first")


def _majority(sample: Sample) -> Majority:
    """Start from the central rows with small errors, then let in every row that agrees with them."""
    basis, errors = sample.basis, sample.errors
    rows, width = basis.shape
    members = np.ones(rows, dtype=bool)
    if rows >= 3 * width + 10:
        leverage = np.einsum("ij,ij->i", basis, basis)
        members = leverage <= np.quantile(leverage, 0.85) * (1 + 1e-9)
        for _ in range(2):
            misses = Majority.of(sample, members).misses(basis, errors, members)
            members = misses <= 3 * np.median(misses) / MEDIAN_SIZE
    for _ in range(3):
        majority = Majority.of(sample, members)
        members = majority.misses(basis, errors, members) <= majority.limit(rows, 0.1)
    return Majority.of(sample, members)


def _suspects(fit: Fit, fences: Array, majority: Majority, limit: float, piece: FittedRows) -> pd.DataFrame:
    influence, predictors = piece.influence, piece.rows.matrix[:, fit.kept]
    sway = np.abs(influence.dfbetas(fit.to_coefficients[fit.intercept :])).max(axis=1)
    outlying = majority.misses(influence.basis, influence.errors) > limit
    far, swaying = far_out(predictors, fences), sway > 1
    chosen = outlying | far | swaying
    values = predictors[chosen]
    column = ((values < fences[0]) | (values > fences[1])).argmax(axis=1)
    columns = {"outlying": outlying, "far": far, "swaying": swaying, "sway": sway}
    columns |= {"response": piece.response, "fitted": piece.fitted}
    return pd.DataFrame({name: v[chosen] for name, v in columns.items()}, piece.rows.labels[chosen]).assign(
        column=column, value=values[np.arange(len(values)), column]
    )
