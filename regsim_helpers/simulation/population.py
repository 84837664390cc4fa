"""A real table as the population."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from .. import limits
from ..core.moments import Array, Moments
from ..errors import InputError, warn, whole_number
from ..text import counted
from .design import Design, Effects, stated_effects
from .samples import Samples

if TYPE_CHECKING:
    from ..model.fit import Fit

# This many unfit samples in a row mean that nearly all are, and that the few others would mislead.
MOST_REDRAWS = 200


class Population(Design):
    """Samples from a real table, drawn with replacement. The table's own slopes are the truth.

    A sample that cannot be fitted, as when it lacks a rare level, is drawn again, and a note counts those.

    Args:
        data: A DataFrame or a file, as for `analyze`.
        response: A column's name, or a formula.
        predictors: Columns by name. By default, every other usable column.
        n: Rows in a sample; by default, as many as the table has.
        where: A condition that picks the population's rows.
        cluster: A column of groups. Samples are then drawn by whole groups.
        groups: Groups in a sample; by default, as many as the table has.
        coefficients: Other true slopes, by model column. The predictors and residuals stay the real ones.
        labels: As for a `Scenario`.
        **reading: As for `analyze`.
    """

    exact = False
    drawn_whole = True

    def __init__(
        self,
        data: Any,
        response: str,
        predictors: Iterable[str] | None = None,
        n: int | None = None,
        *,
        where: str | None = None,
        cluster: str | None = None,
        groups: int | None = None,
        coefficients: Effects = None,
        labels: Mapping[str, Any] | None = None,
        **reading: Any,
    ) -> None:
        if (groups if cluster is None else n) is not None:
            raise InputError("Give n to draw rows, or cluster and groups to draw whole groups.")
        predictors = list(predictors) if isinstance(predictors, Iterator | pd.Index) else predictors
        fit = _fitted(data, response, predictors, cluster, where, reading)
        stated = stated_effects(coefficients, fit.names)
        slopes = np.array([stated.get(*pair) for pair in zip(fit.names, fit.ols.slopes, strict=True)])
        rows = np.concatenate(list(fit.model.each(lambda piece: piece.matrix[:, [*fit.kept, -1]])))
        rows[:, -1] += rows[:, :-1] @ (slopes - fit.ols.slopes)
        self._moments = Moments.from_rows(rows) if stated else fit.moments
        self.grouped, self.groups = cluster is not None, None
        if self.grouped:
            (codes,) = fit.dependence.clusters
            rows, self._sizes = rows[np.argsort(codes, kind="stable")], np.bincount(codes)
            self._starts = np.cumsum(self._sizes) - self._sizes
            self.groups = len(self._sizes) if groups is None else whole_number("groups", groups, least=2)
            n = round(self.groups * self._sizes.mean())
        self._columns, self._length = np.ascontiguousarray(rows.T), len(rows)
        sigma = float(np.sqrt(fit.ols.rss / fit.n))
        super().__init__(slopes, sigma, fit.n if n is None else n, fit.names, labels)
        self.roles = (fit.specification.response.name, str(cluster), "time")
        path = fit.specification.path
        model = {"data": path and str(path), "response": response, "predictors": predictors, "where": where}
        size = {"cluster": cluster, "groups": self.groups} if self.grouped else {"n": self.n}
        self._record = model | size | {"coefficients": stated} | reading

    def population(self) -> Moments:
        factor = self._moments.factor * np.sqrt((self.n - 1) / self._length)
        return Moments(self.n, self.n, self._moments.means, factor)

    def settings(self) -> dict[str, Any]:
        table = {"rows": self._length, "correlation": self._moments.correlation.tolist()}
        return table | {"coefficients": self.coefficients.tolist(), "n": self.n, "groups": self.groups or 0}

    def record(self) -> dict[str, Any]:
        """Where the table is, and never its rows."""
        return {"labels": self.labels, **self._record, "fingerprint": self.fingerprint.hex()}

    def draw_rows(self, rng: np.random.Generator) -> Array:
        return self.draw_samples(rng, 1)[0].rows[0]

    def draw_samples(self, rng: np.random.Generator, reps: int) -> list[Samples]:
        if self.grouped:
            return [self._one_fit_sample(rng) for _ in range(reps)]
        # Replacements have a stream of their own, so that more replications leave the first as they were.
        (spare,) = rng.spawn(1)
        samples = self._draw(rng, reps)
        for position in np.flatnonzero(samples.unfit).tolist():
            samples.put(position, self._one_fit_sample(spare))
        return [samples]

    def _one_fit_sample(self, rng: np.random.Generator) -> Samples:
        for redrawn in range(MOST_REDRAWS):
            if not (sample := self._draw(rng, 1)).unfit[0]:
                sample.redrawn = redrawn
                return sample
        size = counted(self.groups, "group") if self.groups else counted(self.n, "row")
        raise InputError(
            f"Hardly any sample of {size} can estimate every slope: some level or value is too rare. "
            "Draw larger samples, or leave that predictor out."
        )

    def _draw(self, rng: np.random.Generator, reps: int) -> Samples:
        """Groups differ in size, so they are drawn for one data set at a time."""
        if self.groups is None:
            return Samples(self._rows(rng.integers(self._length, size=(reps, self.n))))
        picked = rng.integers(len(self._sizes), size=self.groups)
        sizes = self._sizes[picked]
        # A group that is drawn twice counts as two.
        groups = np.repeat(np.arange(self.groups), sizes)
        shifts = self._starts[picked] - (np.cumsum(sizes) - sizes)
        return Samples(self._rows((np.arange(len(groups)) + shifts[groups])[None]), groups)

    def _rows(self, positions: np.ndarray) -> Array:
        """`(data sets, n, p + 1)`, stored by column, along which sums are quick."""
        return np.moveaxis(self._columns.take(positions, axis=1), 0, -1)


def _fitted(
    data: Any, response: str, predictors: Any, cluster: str | None, where: str | None, reading: dict[str, Any]
) -> "Fit":
    from ..model.fit import Fit
    from ..model.opening import design_of, read_options, specify

    if not isinstance(cluster, str | None):
        raise InputError("cluster must be the name of one column.")
    design = design_of(cluster=cluster, where=where)
    specification = specify(data, response, predictors, design, read_options(reading))
    if specification.design.absorb or not specification.intercept:
        raise InputError("A population's model needs an intercept, and cannot absorb effects.")
    fit = Fit(specification)
    if not fit.names or fit.perfect:
        raise InputError("A population needs a predictor that varies, and a fit that is not perfect.")
    if fit.n * fit.parameters > limits.RESAMPLED_NUMBERS:
        raise InputError(
            f"A population of {fit.n:,} rows and {fit.parameters:,} columns is past the limit of "
            f"{limits.RESAMPLED_NUMBERS:,} numbers. Give it a sample of the rows."
        )
    warn(fit.notes)
    return fit
