"""Predictions for new rows."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ...core.moments import Array, piece_rows
from ...core.ols import critical_t
from ...core.rank import relations
from ...errors import InputError, Note, warn
from ...model.fit import Fit, FittedRows
from ...model.usable_rows import usable_rows
from ...reading import Chunk, ReadOptions, labels_key, open_table
from ...text import counted, matching, quoted
from .smearing import Smearing

VALUES = ["fit", "conf_low", "conf_high", "pred_low", "pred_high"]
FLAGS = ["extrapolated", "hidden"]


@dataclass(frozen=True)
class Reach:
    """Where the fitted rows lie: their largest leverage at weight 1, and each column's range."""

    leverage: float
    low: Array
    high: Array


def reach(fit: Fit) -> Reach:
    def part(piece: FittedRows) -> tuple[float, Array, Array]:
        rows, weights = piece.rows, piece.rows.weights
        # New rows come with their absorbed effects still in them.
        matrix = fit.model.coding.matrix(rows.source.values, rows.span) if fit.model.absorbed else rows.matrix
        matrix = matrix[:, :-1]
        leverage = piece.influence.leverage / (1 if weights is None else weights)
        return leverage.max(), matrix.min(axis=0), matrix.max(axis=0)

    leverage, low, high = zip(*fit.each(part), strict=True)
    return Reach(max(leverage), np.min(low, axis=0), np.max(high, axis=0))


def predict(fit: Fit, seen: Reach, new: Any, options: ReadOptions, own_units: bool = False) -> pd.DataFrame:
    specification, smearing = fit.specification, Smearing.of(fit) if own_units else None
    for variable in specification.given:
        if not variable.row_by_row:
            raise InputError(
                f"{quoted(variable.name)} depends on the other rows, so a new row has no value for it."
            )
    inputs = list(dict.fromkeys(name for v in specification.given for name in v.inputs))
    table = open_table(_as_table(new), inputs, options)
    weights = _precision_weights(fit)
    if weights is not None and matching(weights, table.names):
        inputs = list(dict.fromkeys([*inputs, weights]))
    ours = {table.resolve(name): name for name in inputs}
    like = {theirs: specification.dataset.columns[name] for theirs, name in ours.items()}
    absorbed = {table.resolve(name): name for name in specification.design.absorb}
    like |= {labels_key(t): specification.dataset.columns[labels_key(name)] for t, name in absorbed.items()}
    dataset = table.read(list(ours) or table.names[:1], like=like, as_labels=list(absorbed))
    effects = _absorbed_effects(fit)

    def of_chunk(chunk: Chunk) -> pd.DataFrame:
        rows = Chunk(chunk.labels, {ours[name]: chunk.values[name] for name in ours})
        found = _predict(fit, seen, rows, smearing.variance if smearing else 0)
        for theirs, name in absorbed.items():
            found["fit"] += effects[name][chunk.values[labels_key(theirs)]]
            found[VALUES[1:]] = np.nan
        return found

    result = pd.concat(dataset.map(of_chunk))
    if smearing:
        # The ends of a new row's interval are quantiles, which need no correction.
        values = result[VALUES].to_numpy()
        with np.errstate(over="ignore"):
            near, far = smearing.mean(values[:, :3]), smearing.inverse(values[:, 3:])
        result[VALUES] = np.column_stack([near[:, 0], np.sort(near[:, 1:]), np.sort(far)])
    notes = list(dataset.notes)
    if lacking := int(result["fit"].isna().sum()):
        why = "with a value missing, or outside the range of a transform"
        why += ", or in an absorbed group that had no fitted row" if effects else ""
        notes.append(Note("rows", f"No prediction for {counted(lacking, 'row')} {why}."))
    if weights is not None and weights not in inputs:
        notes.append(Note("weights", f"Prediction intervals are NaN: the new rows lack {quoted(weights)}."))
    if effects:
        notes.append(Note("absorbed", "The intervals are NaN: absorbed effects have no standard errors."))
    warn(notes)
    return result


def _precision_weights(fit: Fit) -> str | None:
    """Survey weights say nothing of a new row's noise."""
    return None if fit.specification.design.survey else fit.specification.weights


def _absorbed_effects(fit: Fit) -> dict[str, Array]:
    """By absorbed column: the effect of each level, or NaN if it had no row; then NaN for a gap."""
    columns, effects = fit.specification.dataset.columns, {}
    tables = [t.model.absorbed.by_level(t.kept, t.ols.slopes) for t in fit.completed if t.model.absorbed]
    for name in fit.specification.design.absorb:
        effects[name] = np.full(len(columns[labels_key(name)].levels) + 1, np.nan)
        effects[name][list(tables[0][name])] = np.mean(
            [list(table[name].values()) for table in tables], axis=0
        )
    return effects


def _as_table(new: Any) -> Any:
    if isinstance(new, pd.Series):
        return pd.DataFrame([new.to_dict()], index=[new.name or 0])
    if isinstance(new, Mapping | list):
        single = isinstance(new, Mapping) and all(np.ndim(value) == 0 for value in new.values())
        try:
            return pd.DataFrame([new] if single else new)
        except ValueError as error:
            raise InputError(f"The new rows do not form a table: {error}.") from None
    return new


def _predict(fit: Fit, seen: Reach, chunk: Chunk, added_variance: float) -> pd.DataFrame:
    specification, n = fit.specification, len(chunk.labels)
    usable = usable_rows(specification, chunk, specification.given)
    _refuse_unseen_levels(fit, usable.values)
    positions = np.arange(n) if usable.positions is None else usable.positions
    precision, noise = _precision_weights(fit), np.full(n, fit.typical_error**2)
    if precision is not None:
        weights = chunk.values.get(precision, np.nan)
        noise = fit.sigma**2 / np.where(weights > 0, weights, np.full(n, np.nan))
    values, flags = np.full((len(VALUES), n), np.nan), np.zeros((len(FLAGS), n), dtype=bool)
    step = piece_rows(fit.everything.p + 1)
    for start in range(0, len(positions), step):
        at = positions[start : start + step]
        matrix = fit.model.coding.matrix(usable.values, slice(start, start + len(at)))
        basis, shift = fit.basis(matrix)
        mean, (variance, df) = fit.moments.means[-1] + shift, fit.covariance.spread(basis)
        if specification.offset:
            mean += usable.values[specification.offset.name][start : start + len(at)]
        distinct, which = np.unique(df, return_inverse=True)
        critical = critical_t(distinct, fit.level)[which]
        near, far = critical * np.sqrt(variance + added_variance), critical * np.sqrt(variance + noise[at])
        values[:, at] = mean, mean - near, mean + near, mean - far, mean + far
        slack = 1e-9 * (seen.high - seen.low)
        beyond = ((matrix[:, :-1] < seen.low - slack) | (matrix[:, :-1] > seen.high + slack)).any(axis=1)
        unusual = (np.sum(basis**2, axis=1) > seen.leverage * (1 + 1e-6)) | _breaks_a_relation(fit, matrix)
        # Leverage within the groups says nothing of a row that still holds its group's effect.
        unusual &= fit.model.absorbed is None
        flags[:, at] = beyond | unusual, unusual & ~beyond
    return pd.DataFrame(dict(zip([*VALUES, *FLAGS], [*values, *flags], strict=True)), index=chunk.labels)


def _refuse_unseen_levels(fit: Fit, values: Mapping[str, np.ndarray]) -> None:
    for name, present in fit.model.coding.present.items():
        for code in np.setdiff1d(values.get(name, present), present):
            level = quoted(fit.specification.level(name, code))
            raise InputError(f"No row that the model was fitted to has the level {level} of {quoted(name)}.")


def _breaks_a_relation(fit: Fit, matrix: Array) -> np.ndarray:
    """Rows where an aliased column is not what the others make it. The data say nothing about those."""
    broken = np.zeros(len(matrix), dtype=bool)
    if len(fit.kept) < fit.everything.p:
        for column, relation in relations(fit.candidates, fit.kept).items():
            parts = relation.parts(matrix)
            size = np.abs(parts).sum(axis=1) + abs(relation.constant)
            broken |= np.abs(relation.constant + parts.sum(axis=1) - matrix[:, column]) > 1e-6 * size
    return broken
