"""Rubin's rules: one covariance from those of several completed tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..moments import Array, ratio
from ..ols import f_p_value
from .matrix import Covariance, whitening

# Here a 95% margin is already 10¹² standard errors.
FEWEST_DF = 0.1


def rubin(values: Array, variances: Array) -> tuple[Array, Array]:
    """The pooled estimates and their variances. The first axis is the completed tables'."""
    return values.mean(axis=0), variances.mean(axis=0) + np.sum(_deviations(values) ** 2, axis=0)


def barnard_rubin(missing: Array, imputations: int, complete_df: Array) -> Array:
    """The degrees of freedom, where `missing` is the share of the variance that the gaps add."""
    observed = complete_df * (1 - 2 / (complete_df + 3)) * (1 - missing)
    # Where the gaps make nearly all the variance, the formula sinks to zero, and t has no quantiles there.
    return np.maximum(observed / (1 + observed * missing**2 / (imputations - 1)), FEWEST_DF)


@dataclass(frozen=True, eq=False, kw_only=True)
class Pooled(Covariance):
    """`matrix` is the total covariance, and `df` what one completed table has.

    Attributes:
        parts: Each table's covariance, in its own basis.
        bases: For each, the matrix that takes a direction to that basis.
        deviations: `(tables, width)`. Their products are the covariance that the gaps add.
    """

    parts: Sequence[Covariance]
    bases: Sequence[Array]
    deviations: Array

    @classmethod
    def of(cls, parts: Sequence[Covariance], bases: Sequence[Array], effects: Array) -> "Pooled":
        """`effects` has each table's Q′y, in the common basis."""
        deviations, first = _deviations(effects), parts[0]
        within = sum(basis @ part.matrix @ basis.T for part, basis in zip(parts, bases, strict=True))
        total, df = within / len(parts) + deviations.T @ deviations, min(part.df for part in parts)
        rivals = tuple(cls.of(kind, bases, effects) for kind in zip(*(p.rivals for p in parts), strict=False))
        return cls(
            first.kind,
            first.label,
            total,
            df,
            rivals=rivals,
            few_parts=first.few_parts,
            parts=parts,
            bases=bases,
            deviations=deviations,
        )

    def spread(self, directions: Array) -> tuple[Array, Array]:
        total, missing, complete_df = self._divided(directions)
        return total, barnard_rubin(missing, len(self.parts), complete_df)

    def missing_information(self, directions: Array) -> Array:
        """The share of the information along each direction that the gaps took."""
        _, missing, complete_df = self._divided(directions)
        return missing + (1 - missing) * 2 / (3 + barnard_rubin(missing, len(self.parts), complete_df))

    def test(self, directions: Array, along: Array) -> tuple[float, float]:
        """The pooled Wald test, D1, whose degrees of freedom are bounded by a completed table's."""
        k = len(along)
        if k < 2:
            return super().test(directions, along)
        total, _, complete_df = self._divided(directions)
        moved = self.deviations @ directions.T
        whitened = whitening(directions @ self.matrix @ directions.T - moved.T @ moved)
        reference = self._reference(k, complete_df.min())
        if np.isnan(total).any() or whitened is None or reference is None:
            return np.nan, np.nan
        added = np.sum((moved @ whitened) ** 2) / k
        f, (scale, df) = float(np.mean((along @ whitened) ** 2) / (1 + added)), reference
        pooled_df = barnard_rubin(
            np.asarray(added / (1 + added)), k * (len(self.parts) - 1) + 1, np.asarray(df)
        )
        return self._weakest(directions, along, f, f_p_value(scale * f, k, pooled_df))

    def _divided(self, directions: Array) -> tuple[Array, Array, Array]:
        """The total variance, the share of it that the gaps add, and a completed table's df."""
        spreads = (
            part.spread(directions @ basis) for part, basis in zip(self.parts, self.bases, strict=True)
        )
        within, df = sum(map(np.array, spreads), np.zeros((2, 1))) / len(self.parts)
        added = np.sum((self.deviations @ directions.T) ** 2, axis=0)
        return within + added, ratio(added, within + added), df


def _deviations(values: Array) -> Array:
    """Scaled so that their squares sum to (1 + 1/m) times the variance between the m tables."""
    m = len(values)
    return (values - values.mean(axis=0)) * np.sqrt((1 + 1 / m) / (m - 1))
