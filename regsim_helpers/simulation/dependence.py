"""Rows that resemble the others in their group, or their neighbours in time."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.moments import Array
from ..errors import InputError, whole_number
from .design import numbers


class Dependence:
    """The `groups`, `icc` and `serial` of a `Scenario` of `n` rows."""

    def __init__(self, n: int, groups: int | None, icc: ArrayLike, serial: ArrayLike) -> None:
        self.icc, self.serial = _pair("icc", icc), _pair("serial", serial)
        if not ((self.icc >= 0) & (self.icc < 1)).all():
            raise InputError("icc is a share of the variance: it must be at least 0, and below 1.")
        if not (np.abs(self.serial) < 1).all():
            raise InputError("serial is a correlation: it must lie between -1 and 1.")
        if groups is None and self.icc.any():
            raise InputError("icc is the correlation within a group. Say how many groups there are.")
        self.count = 1 if groups is None else whole_number("groups", groups, least=2)
        if self.count > n:
            raise InputError(f"{n:,} rows cannot fill {self.count:,} groups.")
        self.n = n

    def settings(self) -> dict[str, Any]:
        """Empty for independent rows."""
        grouped = {"groups": self.count, "icc": self.icc.tolist()} if self.count > 1 else {}
        return grouped | ({"serial": self.serial.tolist()} if self.serial.any() else {})

    def layout(self) -> tuple[np.ndarray | None, np.ndarray | None]:
        """Each row's group and its time, where there are any."""
        groups = self._places[0] if self.count > 1 else None
        return groups, self._places[1] if self.serial.any() else None

    def impose(self, scores: Array, of_noise: bool, rng: np.random.Generator) -> None:
        """Make independent `(columns, n)` scores dependent, in place. A variance of 1 stays 1."""
        icc, serial = self.icc[int(of_noise)], self.serial[int(of_noise)]
        if serial:
            from scipy.signal import lfilter

            groups, times = self._places
            series = np.zeros((len(scores), self.count, times.max() + 1))
            series[:, groups, times] = scores
            # The first value has the whole variance, so that the series is stationary from its start.
            series[..., 1:] *= np.sqrt(1 - serial**2)
            scores[:] = lfilter([1], [1, -serial], series)[:, groups, times]
        if icc:
            shared = rng.standard_normal((len(scores), self.count))[:, self._places[0]]
            scores[:] = np.sqrt(1 - icc) * scores + np.sqrt(icc) * shared

    @cached_property
    def _places(self) -> tuple[np.ndarray, np.ndarray]:
        rows = np.arange(self.n)
        groups = rows * self.count // self.n
        return groups, rows - np.searchsorted(groups, groups)


def _pair(name: str, values: ArrayLike) -> Array:
    array = numbers(name, values)
    if array.shape not in [(), (2,)]:
        raise InputError(
            f"{name} must be one number, or two: that of the predictors, then that of the noise."
        )
    return np.broadcast_to(array, 2)
