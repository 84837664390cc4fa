"""Robust standard errors for a batch of simulated data sets."""

import numpy as np

from ..core.covariance import Covariance, Residuals, covariance
from ..core.covariance.rows import LEVERAGE_POWERS, meat
from ..core.influence import Influence
from ..core.moments import Array
from .samples import DataSets, Samples


def robust_errors(kind: str, data: DataSets) -> tuple[Array, Array]:
    """Each slope's standard error, and its degrees of freedom: both `(data sets, p)`."""
    variance, df = np.empty((2, *data.fit.slopes.shape))
    start = 0
    for samples in data.samples:
        span = slice(start, start := start + len(samples.rows))
        variance[span], df[span] = _spread(kind, samples, data.fit.inverse_factor[span])
    return np.sqrt(variance), df


def _spread(kind: str, samples: Samples, inverse_factor: Array) -> tuple[Array, Array]:
    rows = _influence(samples, inverse_factor)
    reps, n, _ = samples.rows.shape
    # The slopes in terms of Q, whose first column is the intercept's.
    directions = np.insert(inverse_factor, 0, 0, axis=-1)
    variance, df = np.full((2, *directions.shape[:2]), float(rows.df))
    if kind in LEVERAGE_POWERS:
        matrix = meat(kind, rows, n)
        variance = np.vecdot(directions @ matrix, directions)
        # A correction for leverage leaves no error for what a row of leverage 1 alone decides.
        for i in np.flatnonzero((rows.leverage == 1).any(axis=-1)).tolist() if LEVERAGE_POWERS[kind] else ():
            alone = rows.basis[i, rows.leverage[i] == 1]
            variance[i], _ = Covariance(kind, kind, matrix[i], rows.df, alone.T @ alone).spread(directions[i])
        return variance, df
    design = {"clusters": () if samples.groups is None else (samples.groups,), "steps": _steps(samples)}
    for i in range(reps):
        one = Residuals.of(Influence(rows.basis[i], rows.errors[i], np.nan, rows.df), **design)
        variance[i], df[i] = covariance(kind, one).spread(directions[i])
    return variance, df


def _influence(samples: Samples, inverse_factor: Array) -> Influence:
    """The batch's rows of Q, and its residuals."""
    moments, (reps, n, width) = samples.moments, samples.rows.shape
    # One product takes the centred rows to the residuals, then to Q.
    change = np.zeros((reps, width, width))
    change[:, 1:, :-1] = inverse_factor.mT
    change[:, 0, :-1] = -(inverse_factor @ moments.factor[:, :-1, -1:])[..., 0]
    change[:, 0, -1] = 1
    basis = change @ samples.centred
    errors = basis[:, 0].copy()
    basis[:, 0] = n**-0.5
    return Influence(basis.mT, errors, np.nan, n - width)


def _steps(samples: Samples) -> np.ndarray:
    """The rows are in order of time, and a new group is far from the last."""
    n = samples.rows.shape[1]
    return np.arange(n) + (0 if samples.groups is None else n * samples.groups)
