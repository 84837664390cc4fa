"""What a study needs of a scenario."""

import copy
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from .. import limits
from ..core.moments import PIECE, Array, Moments
from ..core.reference_matrix import is_centred
from ..errors import InputError, find, whole_number
from ..text import counted, listing, quoted
from .samples import Samples, joined

Effects: TypeAlias = Mapping[str, float] | Sequence[float] | pd.Series | None

# Monte Carlo errors take fourth powers, which must neither overflow nor vanish.
LARGEST, SMALLEST = 1e50, 1e-50
# Past this, a count of rows is no longer exact as a float.
LARGEST_N = 2**53
# A piece of a long data set holds about this many numbers: 8 MB.
PIECE_NUMBERS = 2**20


class Design(ABC):
    """A way to make data sets of `n` rows whose true coefficients are known.

    Attributes:
        exact: Whether moments can be drawn exactly, without rows.
        has_rows: Whether rows can be drawn.
        drawn_whole: Whether a data set must be drawn in one piece, as when its rows depend on each other.
        grouped: Whether its rows come in groups.
        roles: In a sample, the names of the response, the group and the time.
    """

    exact = True
    has_rows = True
    drawn_whole = False
    grouped = False
    roles = ("y", "group", "time")

    def __init__(
        self,
        coefficients: ArrayLike,
        sigma: float,
        n: int,
        names: Sequence[str] | None,
        labels: Mapping[str, Any] | None,
    ) -> None:
        self.coefficients = not_tiny("coefficients", numbers("coefficients", coefficients))
        if self.coefficients.ndim != 1 or not 0 < self.p <= limits.MODEL_COLUMNS:
            raise InputError(f"coefficients must be a list of 1 to {limits.MODEL_COLUMNS:,} numbers.")
        self.sigma = number("sigma", sigma)
        not_tiny("sigma", np.array(self.sigma))
        if self.sigma < 0:
            raise InputError(f"sigma is a standard deviation and cannot be negative, but is {self.sigma:g}.")
        self.n = whole_number("n", n, least=1)
        if self.n > LARGEST_N:
            raise InputError(f"n must be at most {LARGEST_N:,}.")
        if isinstance(names, str) or not isinstance(names, Iterable | None):
            raise InputError("names must be a list, with one name a coefficient.")
        self.names = tuple(f"x{j + 1}" for j in range(self.p)) if names is None else tuple(map(str, names))
        if not len(self.names) == len(set(self.names)) == self.p:
            raise InputError(f"names must hold {counted(self.p, 'different name')}, one a coefficient.")
        if not isinstance(labels, Mapping | None):
            raise InputError('labels must be a dict, such as {"rho": 0.3}.')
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

    @property
    def fingerprint(self) -> bytes:
        """The settings' digest, which seeds the draws."""
        return hashlib.sha256(_canonical(self.settings())).digest()[:16]

    def record(self) -> dict[str, Any]:
        """The design's entry in a design file."""
        return {"labels": self.labels, "names": self.names, **self.settings()}

    def draw_moments(self, rng: np.random.Generator, reps: int) -> Moments:
        """Exact draws of the moments of `reps` data sets."""
        raise InputError("Exact draws of the moments need independent rows and normal noise.")

    def draw_rows(self, rng: np.random.Generator) -> Array:
        """One data set, `(n, p + 1)` with the response last."""
        raise InputError("This design keeps only the moments of its predictors, so it has no rows to give.")

    def draw_samples(self, rng: np.random.Generator, reps: int) -> list[Samples]:
        """The rows of `reps` data sets, in order."""
        return [Samples(np.stack([self.draw_rows(rng).T for _ in range(reps)]).mT, *self.layout())]

    def layout(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Each row's group and its time, where there are any."""
        return None, None

    def reduce_rows(self, rng: np.random.Generator, reps: int) -> Moments:
        """The moments of data sets of real rows. Long ones are made in pieces, to fit in memory."""
        pieces = -(-self.n * (self.p + 1) // PIECE_NUMBERS)
        if pieces == 1:
            step = max(PIECE // (self.n * (self.p + 1)), 1)
            counts = (min(step, reps - first) for first in range(0, reps, step))
            return joined([self.draw_samples(rng, count)[0].moments for count in counts], axis=0)

        def parts() -> Iterator[Moments]:
            return (self.fold(i, pieces).draw_samples(rng, 1)[0].moments[0] for i in range(pieces))

        return Moments.stack([Moments.pooled(parts()) for _ in range(reps)])

    def fold(self, index: int, folds: int) -> Self:
        """The same design with only one of `folds` equal parts of the rows."""
        part = copy.copy(self)
        part.n = len(range(index, self.n, folds))
        return part

    def sample(self, seed: int = 1) -> pd.DataFrame:
        """One data set of real rows: a column for each predictor, the response, and any group and time."""
        rng = np.random.default_rng(whole_number("seed", seed, least=0))
        return next(self.draw_samples(rng, 1)[0].frames(self.names, self.roles))

    def __repr__(self) -> str:
        shown = {"p": self.p, "n": self.n, "sigma": f"{self.sigma:g}"} | self.labels
        return f"{type(self).__name__}({', '.join(f'{key}={value}' for key, value in shown.items())})"


def numbers(name: str, values: ArrayLike) -> Array:
    """A read-only copy of `values`, which must all be finite numbers."""
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must hold numbers only, in rows of equal length.") from None
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds a missing or infinite value.")
    if (np.abs(array) > LARGEST).any():
        raise InputError(f"{name} holds a number past {LARGEST:g}. Change its unit.")
    array.flags.writeable = False
    return array


def number(name: str, value: ArrayLike) -> float:
    array = numbers(name, value)
    if array.ndim:
        raise InputError(f"{name} must be one number, not a list.")
    return float(array)


def not_tiny(name: str, array: Array) -> Array:
    if ((array != 0) & (np.abs(array) < SMALLEST)).any():
        raise InputError(f"{name} holds a number below {SMALLEST:g}. Change its unit.")
    return array


def stated_effects(effects: Effects, names: Sequence[str]) -> dict[str, float]:
    """The slopes that the user gave, by model column: some of them by name, or a list of all."""
    if effects is None:
        return {}
    if not isinstance(effects, Mapping | pd.Series):
        values = np.atleast_1d(np.array(effects, dtype=object)).tolist()
        if len(values) != len(names):
            raise InputError(f"coefficients has length {len(values)}, but the model has {listing(names)}.")
        effects = dict(zip(names, values, strict=True))
    return {
        find("model column", k, names): number(f"The effect of {quoted(k)}", v) for k, v in effects.items()
    }


def name_of(given: object) -> str:
    """A name as it is, or the name of the user's function."""
    return given if isinstance(given, str) else getattr(given, "__name__", type(given).__name__)


def _canonical(settings: Any) -> bytes:
    """Settings as bytes, to six digits: designs fitted to data differ in their last bits between machines."""
    if isinstance(settings, dict):
        return b"".join(key.encode() + _canonical(value) for key, value in settings.items())
    if callable(settings):
        return name_of(settings).encode()
    if isinstance(settings, str | int):
        return str(settings).encode()
    if isinstance(settings, list) and isinstance(settings[0], dict):
        return b"".join(map(_canonical, settings))
    values = np.asarray(settings)
    largest = np.abs(values).max() or 1.0
    return f"{largest:.5e}".encode() + np.rint(values / largest * 1e6).astype("<i8").tobytes()
