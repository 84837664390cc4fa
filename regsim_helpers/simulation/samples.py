"""Simulated data sets as rows, and as every method receives them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ..core.groups import group_count
from ..core.moments import PRODUCTS_VIF, Array, Moments
from ..core.ols import OLS
from ..core.rank import COARSE_ERROR, is_dependent
from ..core.selection.candidates import Candidates
from ..errors import InputError
from ..text import counted

# The usual number for cross-validation, and the one that `Analysis.shrinkage` takes.
FOLDS = 10


class Samples:
    """Data sets whose rows have one layout.

    Attributes:
        rows: `(data sets, n, p + 1)`, the response last.
        groups: Each row's group, from 0 up, if they come in groups.
        times: Each row's place in time within its group, if neighbours are correlated.
        centred: The rows less their means, as columns: `(data sets, p + 1, n)`.
        unfit: Which data sets have a slope that cannot be estimated, or no noise to judge the slopes by.
        redrawn: How many unfit ones were replaced.
    """

    def __init__(
        self, rows: Array, groups: np.ndarray | None = None, times: np.ndarray | None = None
    ) -> None:
        self.rows, self.groups, self.times, self.redrawn = rows, groups, times, 0
        n = rows.shape[1]
        means = np.full(n, 1 / n) @ rows
        self.centred = rows.mT - means[..., None]
        factor, doubtful = _factor_from_products(self.centred, means)
        self.unfit = np.zeros(len(rows), dtype=bool)
        if doubtful.any():
            by_qr = Moments.from_rows(rows[doubtful])
            factor[doubtful], self.unfit[doubtful] = by_qr.factor, is_dependent(by_qr).any(axis=-1)
        self.moments = Moments(n, n, means, factor)

    def put(self, position: int, other: "Samples") -> None:
        """Replace an unfit data set with the only one of `other`."""
        for ours, theirs in zip(self._arrays(), other._arrays(), strict=True):
            ours[position] = theirs[0]
        self.redrawn += 1 + other.redrawn

    def _arrays(self) -> list[np.ndarray]:
        return [self.rows, self.centred, self.unfit, self.moments.means, self.moments.factor]

    @property
    def units(self) -> int:
        """How many groups there are, or else rows."""
        return self.rows.shape[1] if self.groups is None else group_count(self.groups)

    def folds(self, count: int) -> Moments:
        """`(folds, data sets)`. A fold holds whole groups, or a stretch of time."""
        if count > self.units:
            units = counted(self.units, "row" if self.groups is None else "group")
            raise InputError(f"A data set of {units} cannot be dealt into {count:,} folds.")
        unit = np.arange(self.units) if self.groups is None else self.groups
        fold = unit * count // self.units
        return Moments.stack([Moments.from_rows(self.rows[:, fold == k]) for k in range(count)])

    def frames(self, names: Sequence[str], roles: Sequence[str]) -> Iterator[pd.DataFrame]:
        """Each data set as a table of its own. `roles` names the response, the group and the time."""
        response, *others = (_unlike(names, role) for role in roles)
        layout = zip(others, [self.groups, self.times], strict=True)
        extra = {name: codes + 1 for name, codes in layout if codes is not None}
        for rows in self.rows:
            yield pd.DataFrame(dict(zip([*names, response], rows.T, strict=True)) | extra)


class DataSets:
    """A batch of data sets: their moments, and their `samples` if the rows were kept."""

    def __init__(self, moments: Moments, samples: Sequence[Samples] = ()) -> None:
        self.moments, self.samples = moments, samples
        self.fit = OLS(moments)

    @classmethod
    def of_rows(cls, samples: Sequence[Samples], folds: int | None) -> "DataSets":
        moments = joined([part.moments for part in samples], axis=0)
        return cls(replace(moments, folds=_folds(samples, folds)) if folds else moments, samples)

    @cached_property
    def candidates(self) -> Candidates:
        """What the selection rules and shrinkage methods share, so that each fit is made once."""
        if self.moments.folds is not None or not self.samples:
            return Candidates(self.moments)
        count = min(FOLDS, self.samples[0].units)
        return Candidates(self.moments, deal=lambda: _folds(self.samples, count))


def _factor_from_products(centred: Array, means: Array) -> tuple[Array, np.ndarray]:
    """Each data set's triangular factor, in a quarter of QR's time, and whether it may lack digits."""
    width, n = centred.shape[1:]
    products = centred @ centred.mT
    norms = np.sqrt(products.diagonal(axis1=-2, axis2=-1))
    constant = norms <= COARSE_ERROR * np.sqrt(n) * np.abs(means)
    scales = 1 / np.where(constant, np.inf, norms)
    correlation = products * scales[:, None] * scales[..., None]
    # A diagonal just past the rounding error lets a singular data set through, for its VIF to give it away.
    correlation[:, range(width), range(width)] = 1 + width * np.sqrt(n) * np.finfo(float).eps
    try:
        root = np.linalg.cholesky(correlation).mT
    except np.linalg.LinAlgError:
        # The rounding errors of many equal values add up, and can pass that margin.
        return np.empty_like(products), np.ones(len(products), dtype=bool)
    # Each column's VIF on those before it.
    vif = root.diagonal(axis1=-2, axis2=-1) ** -2
    return root * norms[:, None], np.any(constant | (vif > PRODUCTS_VIF), axis=-1)


def _folds(samples: Sequence[Samples], count: int) -> Moments:
    return joined([part.folds(count) for part in samples], axis=1)


def joined(parts: Sequence[Moments], axis: int) -> Moments:
    """Batches of moments, one after another along an axis."""
    if len(parts) == 1:
        return parts[0]
    fields = [(*np.broadcast_arrays(m.n, m.weight, m.means[..., 0])[:2], m.means, m.factor) for m in parts]
    n, weight, means, factor = (np.concatenate(field, axis) for field in zip(*fields, strict=True))
    return Moments(n, weight, means, factor)


def _unlike(names: Sequence[str], name: str) -> str:
    return _unlike(names, f"{name}_") if name in names else name
