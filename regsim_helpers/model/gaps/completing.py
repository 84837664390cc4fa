"""From a model with gaps to several completed tables."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.groups import compact, group_count
from ...core.imputation.chain import Chain, Incomplete, Problem
from ...core.imputation.context import Adjacent, Fellows, Neighbours
from ...core.moments import Array
from ...reading import labels_key
from ..ordering import APART, STEP
from ..specification import Specification, Variable
from ..usable_rows import usable_rows
from .gappy import Gappy
from .refusals import check_columns, check_relations

# Up to this many groups for each model column get dummies. The means of a row's fellows would single out so
# few groups, and thereby give the row's own value away.
GROUPS_A_COLUMN = 3
# Groups and times inform the imputation only while each feature of its regressions has this many rows.
ROWS_A_FEATURE = 3
# A column is constant within groups if this many values repeat their group's, and none differs.
REPEATS = 10


def completions(gappy: Gappy, count: int, seed: int) -> Iterator[Specification]:
    check_columns(gappy)
    order = np.argsort(gappy.lots)
    values = {key: column[order] for key, column in gappy.held.chunk.values.items()}
    problem, back = _problem(gappy, values, order), np.argsort(order)
    for rng in np.random.default_rng(seed).spawn(count):
        filled = {key: problem.values[key].copy() for key in gappy.missing}
        for column, drawn in zip(problem.incomplete, Chain(problem, rng).run().values(), strict=True):
            filled[column.name][column.rows] = drawn
        yield gappy.completed({key: column[back] for key, column in filled.items()})


def _problem(gappy: Gappy, values: dict[str, np.ndarray], order: np.ndarray) -> Problem:
    specification, design, n = gappy.specification, gappy.specification.design, len(order)
    named = [key for key in map(labels_key, [*design.cluster, *design.absorb]) if key in design.required]
    groupings = {key: compact(values[key]) for key in named}
    incomplete = [
        _incomplete(gappy, key, values, lack[order], groupings) for key, lack in gappy.missing.items()
    ]
    incomplete = sorted((column for column in incomplete if len(column.rows)), key=lambda c: len(c.rows))
    matrix = _coded(gappy, values, list(specification.variables))
    matrix[:, -1] = usable_rows(specification, gappy.held.chunk, [specification.response]).values[
        specification.response.name
    ][order]
    for column in incomplete:
        matrix[column.rows[:, None], column.columns] = np.nan
    check_relations(gappy, matrix)
    start = _coded(gappy, values, list(specification.variables))
    matrix = np.where(
        np.isnan(matrix), np.where(np.isfinite(start), start, np.nanmean(matrix, axis=0)), matrix
    )

    weights = np.ones(n) if design.weights is None else values[design.weights] / values[design.weights].mean()
    extra, neighbours = _context(groupings, values.get(STEP), matrix.shape[1], n - _most_gaps(incomplete))
    extra += [np.log(weights)] if design.survey else []
    means = [(np.bincount(codes, matrix[:, -1]) / np.bincount(codes))[codes] for codes in groupings.values()]
    inputs = {key: values[key] for variable in specification.variables.values() for key in variable.inputs}
    clustered = design.cluster and labels_key(design.cluster[0]) in groupings
    units = values[labels_key(design.cluster[0])] if clustered else gappy.lots[order]
    return Problem(
        values=inputs,
        matrix=matrix,
        incomplete=incomplete,
        coded=partial(_own_columns, gappy),
        neighbours=neighbours,
        extra=np.column_stack([np.empty((n, 0)), *extra]),
        group_level=np.column_stack([np.empty((n, 0)), *means]),
        weights=weights,
        precise=not design.survey,
        lots=gappy.lots[order],
        units=units,
        lot_count=gappy.lot_count,
    )


def _most_gaps(incomplete: list[Incomplete]) -> int:
    return max((len(column.rows) for column in incomplete), default=0)


def _context(
    groupings: Mapping[str, np.ndarray], steps: np.ndarray | None, width: int, rows: int
) -> tuple[list[np.ndarray], list[Neighbours]]:
    """Dummies for a few groups; and for many, or for a time, who the neighbours are."""
    dummies: list[np.ndarray] = []
    neighbours: list[Neighbours] = []
    room = rows // ROWS_A_FEATURE - width
    for codes in groupings.values():
        count = group_count(codes)
        few = count <= GROUPS_A_COLUMN * width
        if (cost := count - 1 if few else width) <= room:
            room -= cost
            if few:
                dummies.append(np.equal.outer(codes, np.arange(1, count)))
            else:
                neighbours.append(Fellows(codes))
    if steps is not None and width <= room:
        neighbours.append(Adjacent(np.diff(steps) < APART))
    return dummies, neighbours


def _incomplete(
    gappy: Gappy,
    key: str,
    values: dict[str, np.ndarray],
    lacking: np.ndarray,
    groups: Mapping[str, np.ndarray],
) -> Incomplete:
    """Also gives each gap in `values` a start, or the value of its group if the column has one for each."""
    column, users, columns = values[key], gappy.users(key), gappy.columns(key)
    support, rows = np.unique(column[~lacking]), np.flatnonzero(lacking)
    terms = [term for term in gappy.specification.terms if any(user.name in term for user in users)]
    alone = len(terms) == len(terms[0]) == len(users[0].inputs) == 1
    is_factor = gappy.held.columns[key].kind == "factor"
    plain = users[0].name == key and users[0].levels is None
    if is_factor or len(support) == 2 or any(u.name == key and u.levels is not None for u in users):
        found = Incomplete(key, rows, columns, support, "level", not alone)
    elif alone and len(columns) == 1 and (plain or (users[0].log_base and users[0].inverse)):
        found = Incomplete(key, rows, columns, support, "normal", False, None if plain else users[0].inverse)
    else:
        found = Incomplete(key, rows, columns, support, "donor", True, scale=_scale(users, support))
    for codes in sorted(groups.values(), key=group_count):
        own = np.full(group_count(codes), np.nan)
        own[codes[~lacking]] = column[~lacking]
        repeats = np.count_nonzero(~lacking) - np.count_nonzero(~np.isnan(own))
        if repeats >= REPEATS and (own[codes] == column)[~lacking].all():
            unknown = np.isnan(own[codes])
            column[~unknown], rows = own[codes][~unknown], np.flatnonzero(unknown)
            _, first, which = np.unique(codes[rows], return_index=True, return_inverse=True)
            found = replace(found, rows=rows, leaders=first[which], weighed=False)
            break
    column[rows] = np.quantile(column[~lacking], 0.5, method="lower")
    return found


def _scale(users: list[Variable], support: Array) -> Array | None:
    """The values as the one transform that reads them gives them, if it keeps or reverses their order."""
    first, *others = users
    if others or first.parts or first.levels is not None or len(first.inputs) > 1:
        return None
    scale = first.read({first.inputs[0]: support})
    return next((signed for signed in (scale, -scale) if (np.diff(signed) > 0).all()), None)


def _coded(gappy: Gappy, values: Mapping[str, np.ndarray], names: list[str]) -> Array:
    """The model matrix. Only the columns that are made of the variables `names` mean anything."""
    variables, n = gappy.specification.variables, len(next(iter(values.values())))
    read = {
        name: variable.read(values)
        if name in names
        else np.zeros((n, len(variable.parts)) if variable.parts else n)
        for name, variable in variables.items()
    }
    with np.errstate(invalid="ignore"):
        return gappy.coding.matrix(read, slice(0, n))


def _own_columns(gappy: Gappy, column: Incomplete, values: Mapping[str, np.ndarray]) -> Array:
    terms = [term for term in gappy.coding.terms if term.columns and term.columns[0] in column.columns]
    return _coded(gappy, values, [name for term in terms for name in term.variables])[:, column.columns]
