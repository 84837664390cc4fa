"""A model's rows divided into segments by a column of its table."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from operator import itemgetter

import numpy as np
import pandas as pd

from ... import limits
from ...errors import InputError
from ...model.fit import Fit
from ...model.ordering import PLACE
from ...model.specification import Specification, Variable
from ...reading import Chunk, Column, Dataset, labels_key
from ...reading.dataset import Result
from ...text import quoted

# The added column. No column's name ends in a space.
SEGMENT = "(segment) "


class Division:
    """Which segment each fitted row is in.

    Attributes:
        sizes: Each segment's rows, by its name.
        lacking: How many rows have a gap in the column.
    """

    def __init__(self, fit: Fit, column: str) -> None:
        self.column, self._places = _resolved(fit, column), fit.model.places()
        self._codes, labels = _segments(fit, self.column, self._places)
        self.sizes = pd.Series(np.bincount(self._codes[self._codes >= 0]), labels, name="n")
        self.lacking = int(np.sum(self._codes < 0))

    def restricted(self, specification: Specification, segments: Collection[str]) -> Specification:
        """The model on the rows of these segments."""
        stays = partial(_stays, self._by_place(segments))
        return replace(specification, filters=(*specification.filters, ("being in another segment", stays)))

    def interacted(self, specification: Specification, segments: Collection[str]) -> Specification:
        """One model in which each of these segments has its own coefficients and absorbed effects."""
        design, levels = specification.design, tuple(self.sizes.index)
        variable = Variable(SEGMENT, itemgetter(SEGMENT), (SEGMENT,), levels)
        # A factor that stands in for the intercept leaves each segment one too.
        lone = (specification.variables[term[0]] for term in specification.terms if len(term) == 1)
        constant = specification.intercept or any(variable.levels for variable in lone)
        terms = [(*term, SEGMENT) for term in [(), *specification.terms] if term or constant]
        return replace(
            self.restricted(specification, segments),
            dataset=_Segmented(specification.dataset, self._by_place(segments), levels, design.absorb),
            variables={**specification.variables, SEGMENT: variable},
            terms=tuple(terms),
            design=replace(design, absorb=tuple(SEGMENT + name for name in design.absorb)),
        )

    def _by_place(self, segments: Collection[str]) -> np.ndarray:
        """Each row's code in the table, or −1 outside these segments. The last stands for all later rows."""
        chosen = np.append(self.sizes.index.isin(list(segments)), False)
        by_place = np.full(self._places.max() + 2, -1, np.int16)
        by_place[self._places] = np.where(chosen[self._codes], self._codes, -1)
        return by_place


def interacted_name(column: str, segment: str) -> str:
    """What `Division.interacted` calls a model column's slope in one segment."""
    return f"{column}:{SEGMENT}[{segment}]"


@dataclass
class _Segmented(Dataset):
    """A data set with each row's segment, and with its absorbed groups divided by segment."""

    source: Dataset
    by_place: np.ndarray
    levels: tuple[str, ...]
    absorb: tuple[str, ...]

    def __post_init__(self) -> None:
        source, added = self.source, {labels_key(SEGMENT + name): Column("factor") for name in self.absorb}
        self.columns = source.columns | added | {SEGMENT: Column("factor", self.levels)}
        self.notes, self.removed, self.streamed = source.notes, source.removed, source.streamed

    def map(self, function: Callable[[Chunk], Result]) -> Iterator[Result]:
        return self.source.map(lambda chunk: function(self._extended(chunk)))

    def _extended(self, chunk: Chunk) -> Chunk:
        places = chunk.values.get(PLACE, chunk.start + np.arange(len(chunk.labels)))
        added = {SEGMENT: self.by_place.take(places, mode="clip").astype(np.intp)}
        for name in self.absorb:
            groups = chunk.values[labels_key(name)].astype(np.int64)
            added[labels_key(SEGMENT + name)] = groups * len(self.levels) + added[SEGMENT]
        return replace(chunk, values=chunk.values | added)


def _stays(by_place: np.ndarray, chunk: Chunk) -> np.ndarray:
    return by_place.take(chunk.values[PLACE], mode="clip") >= 0


def _resolved(fit: Fit, column: str) -> str:
    specification = fit.specification
    if specification.table is None:
        raise InputError("Segments need the table itself, and a statsmodels result does not bring it.")
    if not isinstance(column, str | int):
        raise InputError("by takes the name of one column.")
    column, offset = specification.table.resolve(column), specification.offset
    if column in specification.response.inputs and not (offset and column in offset.inputs):
        raise InputError(f"{quoted(column)} is in the response, and segments of that would bias every slope.")
    return column


def _segments(fit: Fit, column: str, places: np.ndarray) -> tuple[np.ndarray, pd.Index]:
    """Each fitted row's segment, or −1 for a gap, and the segments' names."""
    table, key = fit.specification.table, labels_key(column)
    assert table is not None
    beside = [name for name in fit.specification.dataset.columns if name in table.names][:1]
    dataset = table.read(beside, as_labels=[column])
    codes = np.concatenate(list(dataset.map(lambda chunk: chunk.values[key])))[places]
    present = np.unique(codes[codes >= 0])
    if len(present) > limits.SEGMENTS:
        raise InputError(
            f"{quoted(column)} has {len(present):,} values, past the limit of {limits.SEGMENTS} segments. "
            "Merge them, or cut a number into bands."
        )
    labels = pd.Index([dataset.columns[key].levels[code] for code in present], name=column)
    return np.where(codes < 0, -1, np.searchsorted(present, codes)), labels
