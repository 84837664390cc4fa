"""Cross-validation without rows: a training set is a merge of folds, and a test error comes from moments."""

from dataclasses import dataclass

import numpy as np

from ..moments import Array, Moments
from .paths import METHODS, solving
from .products import matrix_vector


def standardised(moments: Moments, like: Moments | None = None) -> Moments:
    """The moments in units that give each column of `like` (or their own) mean 0, SD 1 and weight 1."""
    whole = like or moments
    spread = whole.norms / np.sqrt(whole.weight)[..., None]
    weight = np.broadcast_to(moments.weight / whole.weight, moments.shape)
    means, factor = (moments.means - whole.means) / spread, moments.factor / whole.norms[..., None, :]
    return Moments(moments.n, weight, means, factor, moments.intercept)


def in_units(slopes: Array, moments: Moments) -> Array:
    """Slopes for standardised variables, in the units of `moments`."""
    return slopes * moments.norms[..., -1:] / moments.norms[..., :-1]


def squared_errors(slopes: Array, trained: Moments, tested: Moments) -> Array:
    """The sum of squared errors on `tested` of planes through the means of `trained`.

    `slopes` is `(..., planes, p)` and the result `(..., planes)`.
    """
    planes = np.concatenate([-slopes, np.ones((*slopes.shape[:-1], 1))], axis=-1)
    about_mean = planes @ tested.factor.mT
    offset = matrix_vector(planes, tested.means - trained.means)
    return np.vecdot(about_mean, about_mean) + np.asarray(tested.weight)[..., None] * offset**2


def mean_rows(moments: Moments) -> Array:
    """Rows whose cross-products are the mean products, so that a penalty means the same at any size."""
    return moments.factor / np.sqrt(moments.weight)[..., None, None]


@dataclass(frozen=True)
class Tuned:
    """A method on a batch of standardised data sets.

    Attributes:
        grid: The settings that were tried, `(data sets, settings)`.
        errors: Each fold's sum of squared errors when held out, `(folds, data sets, settings)`. Summed
            over folds, it is the share of the response's variance that went unexplained.
        best: The position of the setting with the least error; the simplest model among equals.
        slopes: The fit to all rows at that setting, `(data sets, p)`.
    """

    grid: Array
    errors: Array
    best: np.ndarray
    slopes: Array


class CrossValidation:
    """Tunes shrinkage methods on a batch of standardised data sets, all on the same folds and each once."""

    def __init__(self, moments: Moments, folds: Moments) -> None:
        self.moments = moments
        every = np.arange(folds.shape[0])
        self._splits = [(folds[every != k].merged(), folds[k]) for k in every]
        self._tuned: dict[str, Tuned] = {}

    def tuned(self, method: str) -> Tuned:
        if method not in self._tuned:
            with solving():
                self._tuned[method] = self._tune(method)
        return self._tuned[method]

    def _tune(self, name: str) -> Tuned:
        method, whole = METHODS[name], mean_rows(self.moments)
        grid = np.array([method.grid(rows) for rows in whole])

        def paths(data_sets: Array, settings: Array) -> Array:
            return np.array(list(map(method.path, data_sets, settings)))

        errors = np.array(
            [squared_errors(paths(mean_rows(train), grid), train, test) for train, test in self._splits]
        )
        best = np.round(errors.sum(axis=0), 12).argmin(axis=-1)
        return Tuned(grid, errors, best, paths(whole, np.take_along_axis(grid, best[:, None], -1))[:, 0])
