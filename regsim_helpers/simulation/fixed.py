"""A user's own predictors, held fixed, with fresh noise."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.moments import Array, Moments
from ..errors import InputError
from ..text import counted
from .design import Design


class FixedDesign(Design):
    """The same predictor rows in every data set, with new normal noise. It suits factors and interactions.

    Args:
        observed: The moments of the rows. Their response is ignored.
        coefficients: The true slopes.
        sigma: The standard deviation of the noise, in a row of weight 1.
        n: Rows in a data set. Other than the observed number, every row counts in proportion.
        names: As for a `Scenario`.
        labels: As for a `Scenario`.
    """

    has_rows = False

    def __init__(
        self,
        observed: Moments,
        coefficients: ArrayLike,
        sigma: float,
        n: int | None = None,
        *,
        names: Sequence[str] | None = None,
        labels: Mapping[str, Any] | None = None,
    ) -> None:
        super().__init__(coefficients, sigma, int(observed.n) if n is None else n, names, labels)
        if observed.p != self.p:
            raise InputError(f"{counted(observed.p, 'predictor')} need as many coefficients, not {self.p}.")
        self.observed = observed

    def population(self) -> Moments:
        noise = np.zeros(self.p + 2)
        noise[self.p] = np.sqrt(self.n - 1)
        return self._with_noise(noise)

    def settings(self) -> dict[str, Any]:
        return {
            "coefficients": self.coefficients.tolist(),
            "correlation": self.observed.correlation[:-1, :-1].tolist(),
            "means": self.observed.means[:-1].tolist(),
            "sds": np.sqrt(self.observed.covariance.diagonal()[:-1]).tolist(),
            "sigma": self.sigma,
            "n": self.n,
            "predictors": "fixed",
        }

    def record(self) -> dict[str, Any]:
        rows = self.observed
        observed = {"n": int(rows.n), "weight": float(rows.weight), "intercept": bool(rows.intercept)}
        return super().record() | {"observed": observed}

    def draw_moments(self, rng: np.random.Generator, reps: int) -> Moments:
        df = self.n - self.p - self.observed.intercept
        if df < 1:
            raise InputError(f"A fold of {counted(self.n, 'row')} is too small here. Ask for fewer folds.")
        normal_rng, chi_rng = rng.spawn(2)
        noise = normal_rng.standard_normal((reps, self.p + 2))
        noise[:, self.p] = np.sqrt(chi_rng.chisquare(df, reps))
        return self._with_noise(noise)

    def _with_noise(self, noise: Array) -> Moments:
        """`noise` is `(..., p + 2)`: its part along each predictor, the length of the rest, and its mean."""
        scale = self.n / self.observed.n
        weight = self.observed.weight * scale
        batch = noise.shape[:-1]
        # A factor's signs are arbitrary; fixing them gives the same draws on every machine.
        signs = np.sign(self.observed.factor.diagonal())[:, None]
        factor = np.tile(np.sqrt(scale) * signs * self.observed.factor, (*batch, 1, 1))
        factor[..., -1] = factor[..., :-1] @ self.coefficients + self.sigma * noise[..., :-1]
        means = np.tile(self.observed.means, (*batch, 1))
        if self.observed.intercept:
            means[..., -1] += self.sigma * noise[..., -1] / np.sqrt(weight)
        return replace(self.observed, n=self.n, weight=weight, means=means, factor=factor, folds=None)
