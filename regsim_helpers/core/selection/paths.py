"""scikit-learn's shrinkage fits of one data set, at many settings.

Each takes `rows`, a square factor whose cross-products are the mean products of `[X y]`, and gives slopes
shaped `(settings, p)`. A penalty λ with a share r of lasso minimises
(mean squared error) / 2 + λ·r·Σ|b| + λ·(1 − r)·Σb² / 2, as `sklearn.linear_model.ElasticNet` does.
"""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from ..moments import Array
from ..threads import one_thread

# The elastic net is half lasso and half ridge, as in scikit-learn by default.
L1_RATIO = 0.5
# With more components, PLS is nearly least squares, which is shown beside it.
MOST_COMPONENTS = 30
# Coordinate descent that needs more sweeps is on collinear columns, where the exact path is quicker.
MOST_SWEEPS = 2000


@contextmanager
def solving() -> Iterator[None]:
    """Call scikit-learn without its input checks, which cost more than these small fits do."""
    from sklearn import config_context
    from sklearn.exceptions import ConvergenceWarning

    unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
    with unchecked, one_thread(), warnings.catch_warnings():
        # A training set may lack a rare level, or be fitted perfectly before the path ends.
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "y residual is constant")
        yield


def lars(rows: Array, least: float = 0.0, ridge: float = 0.0) -> tuple[Array, Array]:
    """The lasso's exact path down to the penalty `least`: the penalties where it bends, and the slopes."""
    from sklearn.linear_model import lars_path_gram

    gram, with_response = _products(rows)
    p = len(gram)
    # LARS steps over a column that is exactly tied with another, as in a balanced experiment.
    untied = with_response - np.copysign(1e-11 * np.sqrt(np.arange(p)), with_response)
    penalties, _, slopes = lars_path_gram(
        untied, gram + ridge * np.eye(p), n_samples=1, alpha_min=least, method="lasso", max_iter=20 * p + 50
    )
    # A slope that has just left the path keeps a rounding error.
    return penalties, np.where(np.abs(slopes) < 1e-9, 0.0, slopes).T


def lasso(rows: Array, penalties: Array) -> Array:
    """The path is straight between its bends."""
    bends, slopes = lars(rows, penalties[-1])
    place = np.interp(-penalties, -bends, np.arange(len(bends)))
    before, part = place.astype(int), (place % 1)[:, None]
    return (1 - part) * slopes[before] + part * slopes[np.minimum(before + 1, len(bends) - 1)]


def elastic_net(rows: Array, penalties: Array, l1_ratio: float = L1_RATIO) -> Array:
    """By coordinate descent. Where collinearity stalls it, by LARS with a ridge on the diagonal."""
    from sklearn.linear_model import enet_path

    gram, with_response = _products(rows)
    _, slopes, _, sweeps = enet_path(
        np.asfortranarray(rows[:, :-1]),
        rows[:, -1].copy(),
        l1_ratio=l1_ratio,
        alphas=penalties / len(rows),
        precompute=gram,
        Xy=with_response,
        check_input=False,
        # Along a grid the fits are only compared; a single one may be reported.
        tol=1e-5 if len(penalties) > 1 else 1e-9,
        max_iter=MOST_SWEEPS,
        return_n_iter=True,
    )
    for i, penalty in enumerate(penalties):
        if sweeps[i] >= MOST_SWEEPS:
            slopes[:, i] = lars(rows, l1_ratio * penalty, (1 - l1_ratio) * penalty)[1][-1]
    return slopes.T


def ridge(rows: Array, penalties: Array) -> Array:
    from sklearn.linear_model import ridge_regression

    responses = np.repeat(rows[:, -1:], len(penalties), axis=1)
    slopes = ridge_regression(rows[:, :-1], responses, penalties, solver="svd", check_input=False)
    return slopes.reshape(len(penalties), -1)


def pls(rows: Array, components: Array) -> Array:
    """Partial least squares. Components past the last that exists add nothing."""
    from sklearn.cross_decomposition import PLSRegression

    most = min(int(components.max()), _directions(rows))
    slopes = np.zeros((most + 1, rows.shape[1] - 1))
    if most:
        # Mirrored rows have means of zero, so the centring that PLS insists on changes nothing.
        mirrored = np.concatenate([rows, -rows])
        model = PLSRegression(most, scale=False).fit(mirrored[:, :-1], mirrored[:, -1])
        slopes[1:] = np.cumsum(model.x_rotations_ * model.y_loadings_, axis=1).T
    return slopes[np.minimum(components, most).astype(int)]


def least_squares(rows: Array, settings: Array) -> Array:
    """No shrinkage. A column that a training set cannot estimate gets the smallest slope that fits."""
    return np.linalg.lstsq(rows[:, :-1], rows[:, -1], rcond=1e-12)[0][None]


def _products(rows: Array) -> tuple[Array, Array]:
    return rows[:, :-1].T @ rows[:, :-1], rows[:, -1] @ rows[:, :-1]


def _directions(rows: Array) -> int:
    """How many components PLS can find: one for each distinct eigenvalue that the response is tied to."""
    gram, with_response = _products(rows)
    values, vectors = np.linalg.eigh(gram)
    tied = values[(values > 1e-12) & (np.abs(with_response @ vectors) > 1e-12)]
    return int(np.sum(np.diff(tied, prepend=0) > 1e-9 * tied))


def _penalties(rows: Array, count: int, l1_ratio: float = 1.0) -> Array:
    """From the penalty that first makes every slope zero, down by five powers of ten."""
    largest = max(np.abs(_products(rows)[1]).max(), 1e-6) / l1_ratio
    return largest * 10 ** np.linspace(0, -5, count)


@dataclass(frozen=True)
class Method:
    """A way to fit, and the settings to try on a data set, the simplest model first."""

    path: Callable[[Array, Array], Array]
    grid: Callable[[Array], Array]


METHODS = {
    "ols": Method(least_squares, lambda rows: np.zeros(1)),
    "ridge": Method(ridge, lambda rows: 10 ** np.linspace(3, -7, 81)),
    "lasso": Method(lasso, lambda rows: _penalties(rows, 101)),
    "elastic_net": Method(elastic_net, lambda rows: _penalties(rows, 41, L1_RATIO)),
    "pls": Method(pls, lambda rows: np.arange(min(len(rows), MOST_COMPONENTS + 1), dtype=float)),
}
