"""What a study needs of a scenario."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import limits
from ..core.moments import PIECE, Array, Moments
from ..core.reference_matrix import is_centred
from ..errors import InputError, whole_number
from ..text import counted


class Design(ABC):
    """A way to make data sets of `n` rows whose true coefficients are known.

    Attributes:
        exact: Whether moments can be drawn exactly, without rows.
        has_rows: Whether rows can be drawn.
    """

    exact = True
    has_rows = True

    def __init__(
        self,
        coefficients: ArrayLike,
        sigma: float,
        n: int,
        names: Sequence[str] | None,
        labels: Mapping[str, Any] | None,
    ) -> None:
        self.coefficients = numbers("coefficients", coefficients)
        if self.coefficients.ndim != 1 or not 0 < self.p <= limits.MODEL_COLUMNS:
            raise InputError(f"coefficients must be a list of 1 to {limits.MODEL_COLUMNS:,} numbers.")
        self.sigma = number("sigma", sigma)
        if self.sigma < 0:
            raise InputError(f"sigma is a standard deviation and cannot be negative, but is {self.sigma:g}.")
        self.n = whole_number("n", n, least=1)
        self.names = tuple(f"x{j + 1}" for j in range(self.p)) if names is None else tuple(map(str, names))
        if not len(self.names) == len(set(self.names)) == self.p:
            raise InputError(f"names must hold {counted(self.p, 'different name')}, one a coefficient.")
        self.labels = dict(labels or {})
        if self.n <= self.p + 1:
            raise InputError(
                f"n = {self.n} rows are too few for {counted(self.p, 'predictor')} and an intercept: "
                f"n must be at least {self.p + 2}."
            )

    @property
    def p(self) -> int:
        return len(self.coefficients)

    @cached_property
    def centred(self) -> np.ndarray:
        """Which predictors have a true mean of zero."""
        return is_centred(self.population())

    @abstractmethod
    def population(self) -> Moments:
        """Moments whose means and covariance are the true ones. Any formula gives its true value on them."""

    @abstractmethod
    def settings(self) -> dict[str, Any]:
        """Everything that decides the distribution of a data set, as numbers, lists and text."""

    @abstractmethod
    def draw_moments(self, rng: np.random.Generator, reps: int) -> Moments:
        """Exact draws of the moments of `reps` data sets."""

    def draw_rows(self, rng: np.random.Generator) -> Array:
        """One data set, `(n, p + 1)` with the response last."""
        raise InputError("This design keeps only the moments of its predictors, so it has no rows to give.")

    def reduce_rows(self, rng: np.random.Generator) -> Moments:
        """The moments of one data set of real rows, made piece by piece so that any `n` fits in memory."""
        pieces = -(-self.n * (self.p + 1) // (16 * PIECE))
        return Moments.pooled(Moments.from_rows(self.fold(i, pieces).draw_rows(rng)) for i in range(pieces))

    def fold(self, index: int, folds: int) -> Self:
        """The same design with only one of `folds` equal parts of the rows."""
        part = copy.copy(self)
        part.n = len(range(index, self.n, folds))
        return part

    def sample(self, seed: int = 1) -> pd.DataFrame:
        """One data set of real rows: a column for each predictor, then `y`."""
        rng = np.random.default_rng(whole_number("seed", seed, least=0))
        return pd.DataFrame(self.draw_rows(rng), columns=[*self.names, "y"])

    def __repr__(self) -> str:
        shown = {"p": self.p, "n": self.n, "sigma": f"{self.sigma:g}"} | self.labels
        return f"{type(self).__name__}({', '.join(f'{key}={value}' for key, value in shown.items())})"


def numbers(name: str, values: ArrayLike) -> Array:
    """A read-only copy of `values`, which must all be finite numbers."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError):
        raise InputError(f"{name} must hold numbers only, in rows of equal length.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds a missing or infinite value.")
    array.flags.writeable = False
    return array


def number(name: str, value: ArrayLike) -> float:
    array = numbers(name, value)
    if array.ndim:
        raise InputError(f"{name} must be one number, not a list.")
    return float(array)
