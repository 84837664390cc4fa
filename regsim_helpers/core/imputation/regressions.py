"""The weighted regressions that predict one column from the others. Features are standardised."""

import numpy as np

from ..moments import Array

# This share of the rows' weight is added to each feature's square, so that features may be collinear.
RIDGE = 1e-9
# The prior SD of a log-odds slope per SD, which keeps a separated level finite.
LOG_ODDS_SD = 2.5
# The search for the log-odds stops when a step would move them by about this many standard errors.
CLOSE_ENOUGH, MOST_STEPS = 0.2, 40


def products(rows: Array, weights: Array) -> Array:
    return (rows.T * weights) @ rows


def lower_root(gram: Array) -> Array:
    """L of `gram = LL′`. The first feature is the constant."""
    return np.linalg.cholesky(gram + RIDGE * gram[0, 0] * np.eye(len(gram)))


def solve(root: Array, right: Array) -> Array:
    from scipy.linalg.lapack import dpotrs

    return dpotrs(root, right, lower=True)[0]


def log_odds(rows: Array, levels: np.ndarray, weights: Array, root: Array, start: Array) -> Array:
    """The `(features, levels)` coefficients of a multinomial logit. `root` is that of the rows' products."""
    from scipy.linalg import solve_triangular
    from scipy.optimize import minimize

    total, count = weights.sum(), start.shape[1]
    # In these coordinates the curvature is near 1 in every direction, so a few steps are enough.
    basis = solve_triangular(root, rows.T, lower=True, check_finite=False)
    shares = np.maximum(np.bincount(levels, weights, count), 1) / total
    scale = 1 / np.sqrt(shares)[:, None]
    penalty = np.append(0, np.full(len(root) - 1, 1 / (total * LOG_ODDS_SD**2)))
    seen = (np.equal.outer(np.arange(count), levels) * weights) @ basis.T

    def loss(flat: Array) -> tuple[float, Array]:
        slopes = flat.reshape(count, -1) * scale
        scores = slopes @ basis
        top = scores.max(axis=0)
        odds = np.exp(scores - top)
        sums = odds.sum(axis=0)
        value = weights @ (top + np.log(sums)) - np.sum(slopes * (seen - penalty * slopes / 2))
        return value, (((odds * (weights / sums)) @ basis.T - seen + penalty * slopes) * scale).ravel()

    options = {"gtol": CLOSE_ENOUGH, "maxiter": MOST_STEPS}
    found = minimize(loss, (start.T @ root / scale).ravel(), jac=True, method="L-BFGS-B", options=options).x
    return solve_triangular(root.T, (found.reshape(count, -1) * scale).T, check_finite=False)
