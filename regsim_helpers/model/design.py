"""How the rows came about: their weights, groups and order in time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..core.covariance.matrix import Correction
from ..errors import InputError, quoted
from ..reading import Dataset, Table, labels_key, times_key
from .ordering import STEP, in_memory, in_time_order

__all__ = ["STEP", "Design"]


@dataclass(frozen=True)
class Design:
    """The columns that describe the rows and are no predictors.

    Attributes:
        survey: Whether the weights say how many people a row stands for, and not how precise it is.
        where: A condition that picks the rows.
        lags: For Newey–West errors.
        correction: For a small sample.
        evidence: What a search of the table showed, in words. If there is any, `cluster` and `time` are what
            it found: they set the errors, but neither order the rows nor leave any out.
    """

    weights: str | None = None
    survey: bool = False
    cluster: tuple[str, ...] = ()
    absorb: tuple[str, ...] = ()
    time: str | None = None
    where: str | None = None
    lags: int | None = None
    correction: Correction = "usual"
    evidence: str = ""

    @property
    def columns(self) -> list[str]:
        """The names that "every other column" leaves out."""
        return list(dict.fromkeys(filter(None, [self.weights, *self._grouping, self._order])))

    @property
    def required(self) -> list[str]:
        """The keys of the data set's columns in which a usable row has no gap."""
        time = [times_key(self._order)] if self._order else []
        return [*filter(None, [self.weights]), *map(labels_key, self._grouping), *time]

    def resolved(self, table: Table) -> "Design":
        """With the table's own spelling of each name."""
        cluster, absorb = (tuple(dict.fromkeys(map(table.resolve, n))) for n in (self.cluster, self.absorb))
        if len(cluster) > 2:
            raise InputError(f"cluster takes one column or two, and {quoted(cluster[2])} is a third.")
        weights, time = (name and table.resolve(name) for name in (self.weights, self.time))
        return replace(self, weights=weights, cluster=cluster, absorb=absorb, time=time)

    def read(self, table: Table, names: Sequence[str], as_labels: Sequence[str] = (), **how: Any) -> Dataset:
        """`table.read` with the design's own columns too, and in order of time if there is one."""
        dataset = table.read(
            list(dict.fromkeys([*names, *filter(None, [self.weights])])),
            as_labels=list(dict.fromkeys([*as_labels, *self._grouping])),
            as_times=[self._order] if self._order else [],
            **how,
        )
        if self.where is not None:
            from .formula.where import marked

            dataset = marked(dataset, table, self.where, self._order, next(iter(self.cluster), None))
        if self._order:
            return in_time_order(in_memory(dataset, "time"), self._order, *self.cluster[:1])
        return in_memory(dataset, "absorb") if self.absorb else dataset

    @property
    def _grouping(self) -> list[str]:
        return list(dict.fromkeys([*(() if self.evidence else self.cluster), *self.absorb]))

    @property
    def _order(self) -> str | None:
        return None if self.evidence else self.time
