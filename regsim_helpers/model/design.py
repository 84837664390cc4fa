"""How the rows came about: their weights, groups and order in time."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ..reading import Dataset, Table

# The key of a column that `Design.read` adds when there is a time: neighbours in time differ by 1.
STEP = "(step)"


@dataclass(frozen=True)
class Design:
    """The columns that describe the rows and are no predictors."""

    weights: str | None = None

    @property
    def columns(self) -> list[str]:
        """The names that "every other column" leaves out."""
        return [] if self.weights is None else [self.weights]

    def resolved(self, table: Table) -> "Design":
        return replace(self, weights=self.weights and table.resolve(self.weights))

    def read(self, table: Table, names: Sequence[str], **how: Any) -> Dataset:
        """`table.read`, with the design's own columns too."""
        return table.read(list(dict.fromkeys([*names, *self.columns])), **how)
