"""From a model with gaps to several completed tables."""

from collections.abc import Callable, Iterator, Mapping
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.groups import compact, group_count
from ...core.imputation.chain import Chain
from ...core.imputation.context import Adjacent, Fellows, Neighbours
from ...core.imputation.problem import Incomplete, Problem
from ...core.moments import Array
from ...progress import progress_bar
from ...reading import labels_key
from ..ordering import APART, STEP
from ..sampling import lots
from ..specification import Specification, Variable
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
    with progress_bar(count, "Imputing") as bar:
        for rng in np.random.default_rng(seed).spawn(count):
            filled = Chain(problem, rng).run()
            yield gappy.completed({key: filled[key][back] for key in gappy.missing})
            bar.update(1)


def _problem(gappy: Gappy, values: dict[str, np.ndarray], order: np.ndarray) -> Problem:
    specification, design, n = gappy.specification, gappy.specification.design, len(order)
    named = [key for key in map(labels_key, [*design.cluster, *design.absorb]) if key in design.required]
    groupings = {key: compact(values[key]) for key in named}
    incomplete = [
        _incomplete(gappy, key, values, lack[order], groupings) for key, lack in gappy.missing.items()
    ]
    incomplete = sorted((column for column in incomplete if len(column.rows)), key=lambda c: len(c.rows))
    matrix = _start(gappy, values, incomplete)
    weights = np.ones(n) if design.weights is None else values[design.weights] / values[design.weights].mean()
    fewest = n - max((len(column.rows) for column in incomplete), default=0)
    extra, neighbours = _context(groupings, values.get(STEP), matrix.shape[1], fewest)
    extra += [np.log(weights)] if design.survey else []
    means = [(np.bincount(codes, matrix[:, -1]) / np.bincount(codes))[codes] for codes in groupings.values()]
    inputs = {key: values[key] for variable in specification.variables.values() for key in variable.inputs}
    clustered = design.cluster and labels_key(design.cluster[0]) in groupings
    units = values[labels_key(design.cluster[0])] if clustered else gappy.lots[order]
    return Problem(
        values=inputs,
        matrix=matrix,
        incomplete=incomplete,
        neighbours=neighbours,
        extra=np.column_stack([np.empty((n, 0)), *extra]),
        group_level=np.column_stack([np.empty((n, 0)), *means]),
        weights=weights,
        precise=not design.survey,
        lots=gappy.lots[order],
        units=units,
        uniform=lots,
    )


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
    treated = partial(Incomplete, key, rows, columns, *_coder(gappy, columns), support)
    if is_factor or len(support) == 2 or any(u.name == key and u.levels is not None for u in users):
        found = treated("level", not alone)
    elif alone and len(columns) == 1 and (plain or (users[0].log_base and users[0].inverse)):
        found = treated("normal", False, None if plain else users[0].inverse)
    else:
        found = treated("donor", True, scale=_scale(users, support))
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


def _coder(
    gappy: Gappy, columns: np.ndarray
) -> tuple[list[str], Callable[[Mapping[str, np.ndarray]], Array]]:
    """The table's columns that some whole terms read, and the function from them to those terms' columns."""
    coding = copy(gappy.coding)
    coding.terms = [t if set(t.columns) <= set(columns) else replace(t, columns=()) for t in coding.terms]
    names = {name for term in coding.terms if term.columns for name in term.variables}
    variables = [variable for name, variable in gappy.specification.variables.items() if name in names]

    def coded(values: Mapping[str, np.ndarray]) -> Array:
        read, n = (
            {variable.name: variable.read(values) for variable in variables},
            len(next(iter(values.values()))),
        )
        with np.errstate(invalid="ignore"):
            return coding.matrix(read, slice(0, n))[:, columns]

    return list(dict.fromkeys(key for variable in variables for key in variable.inputs)), coded


def _start(gappy: Gappy, values: Mapping[str, np.ndarray], incomplete: list[Incomplete]) -> Array:
    """The model's columns and the response, once it is known that no gap breaks a tie between them."""
    _, coded = _coder(gappy, np.arange(len(gappy.coding.names)))
    start = np.column_stack([coded(values), gappy.specification.response.read(values)])
    known = start.copy()
    for column in incomplete:
        known[column.rows[:, None], column.columns] = np.nan
    check_relations(gappy, known)
    return np.where(np.isfinite(start), start, np.nanmean(known, axis=0))
