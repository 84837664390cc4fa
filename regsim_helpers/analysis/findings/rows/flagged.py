"""The one list of rows that the findings name and the figures mark."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from ....model.fit import Fit, FittedRows
from ....text import PHRASE, quoted
from .odd_cells import Spread, spreads
from .outliers import Bulk, bent, bulk, can_judge

ODD_CELL, OUTLIER, ALONE, INFLUENTIAL = WHY = ("odd cell", "outlier", "leverage 1", "influential")
SHOWN = ["name", "why", "position", "fitted", "residual", "standardized", "leverage", "cooks"]
MOST_LISTED = 1000
# An influential row has a Cook's distance past the limit, or moves some slope by this many standard errors.
# With few rows to spare chance often does that, so the row must lie off the fit as well.
SWAY, MANY_SPARE_ROWS = 1, 30
# A row within this many standard deviations of a fit agrees with it.
AGREEING = 2
# The cell that is blamed for an outlier or an influential row lies this many standard deviations out.
EXTREME = 2.5
# A column names the rows if this share of its texts differ.
DISTINCT = 0.9


@dataclass(frozen=True)
class Flagged:
    """Rows that stand out.

    Attributes:
        table: The most influential of them, by label. Besides `SHOWN`, it has each row's `place`, its
            `response`, what the bulk of the rows `expects`, and the `cell` that is to blame with its `value`.
        strays: The places of all odd cells and outliers.
        swaying: Those of the other influential rows.
        spreads: The usual values of each numeric variable.
    """

    table: pd.DataFrame
    strays: np.ndarray
    swaying: np.ndarray
    spreads: Mapping[str, Spread]


def flagged_rows(fit: Fit) -> Flagged:
    """One pass over a long table."""
    usual, sample, straight = spreads(fit), fit.sample, bulk(fit)
    pulled = straight if straight and (straight.misses(sample) > straight.limit).any() else None
    flag = partial(_flag, fit, usual, bent(fit, pulled) if pulled else straight, pulled)
    worst: dict[str, np.ndarray] = {}
    every, start = [], 0
    for rows, part in [flag(sample)] if len(sample.fitted) == fit.n else fit.each(flag):
        part["position"] += start
        start += rows
        every.append([part[name] for name in ("place", "position", "why", "miss")])
        if len(part["why"]) or not worst:
            part = {name: np.concatenate([worst[name], v]) for name, v in part.items()} if worst else part
            order = np.argsort(-np.nan_to_num(part["cooks"], nan=np.inf), kind="stable")[:MOST_LISTED]
            worst = {name: values[order] for name, values in part.items()}
    places, positions, why, misses = map(np.concatenate, zip(*every, strict=True))
    own = ~_dragged_along(fit, positions, why, misses)
    listed = np.isin(worst["place"], places[own])
    worst = {name: values[listed] for name, values in worst.items()}
    worst |= _blamed(usual, worst.pop("cells"), worst["why"] > WHY.index(OUTLIER))
    labels = pd.Index(list(worst.pop("label")), name=sample.rows.labels.name)
    worst |= {
        "why": np.array(WHY)[worst["why"]],
        "name": np.array(_names(fit, labels, worst["place"]), object),
    }
    strays, swaying = places[own & (why <= WHY.index(OUTLIER))], places[own & (why == WHY.index(INFLUENTIAL))]
    return Flagged(pd.DataFrame(worst, labels), strays, swaying, usual)


def _flag(
    fit: Fit, usual: Mapping[str, Spread], found: Bulk | None, pulled: Bulk | None, piece: FittedRows
) -> tuple[int, dict[str, np.ndarray]]:
    """`pulled` is the bulk's straight fit, if outliers have pulled the model's away from it."""
    rows, influence, count = piece.rows, piece.influence, len(piece.fitted)
    misses = found.misses(piece) if found else np.full(count, np.nan)
    odd = np.zeros(count, dtype=bool)
    for name, spread in usual.items():
        # A far response that the predictors account for is no slip.
        explained = misses <= EXTREME if name == fit.specification.response.name else False
        odd |= spread.is_odd(rows.values(name)) & np.logical_not(explained)
    swaying = _swaying(fit, piece)
    # Outliers pull the fit away from good rows, which then look influential.
    if pulled and swaying.any():
        swaying &= pulled.misses(piece) > AGREEING
    reasons = np.array([odd, misses > (found.limit if found else np.inf), influence.leverage == 1, swaying])
    # Only rows that a finding can name.
    chosen = np.flatnonzero(
        reasons.any(axis=0) if can_judge(fit) else reasons[WHY.index(ALONE)] & (not fit.perfect)
    )
    errors = found.errors(piece) if found and len(chosen) else influence.errors
    response, roots = fit.observed(rows)[chosen], 1 if rows.weights is None else np.sqrt(rows.weights[chosen])
    measures = {"fitted": piece.fitted, "residual": piece.residuals, "place": rows.places, "miss": misses}
    measures |= {name: getattr(influence, name) for name in ("standardized", "leverage", "cooks")}
    return count, {name: values[chosen] for name, values in measures.items()} | {
        "label": rows.labels[chosen].to_flat_index().to_numpy(object),
        "position": chosen,
        "why": reasons[:, chosen].argmax(axis=0).astype(np.int8),
        "response": response,
        "expects": response - errors[chosen] / roots,
        "cells": np.array([rows.values(name)[chosen] for name in usual]).reshape(len(usual), len(chosen)).T,
    }


def _dragged_along(fit: Fit, positions: np.ndarray, why: np.ndarray, misses: np.ndarray) -> np.ndarray:
    """A wild row shifts its absorbed group's mean, so its fellows look wild too. Only the worst counts."""
    dragged = np.zeros(len(positions), dtype=bool)
    order = np.lexsort((-misses, why != WHY.index(ODD_CELL)))
    for codes in fit.model.absorbed.effects.groupings if fit.model.absorbed else ():
        dragged[order] |= pd.Index(codes[positions[order]]).duplicated()
    return dragged & (why != WHY.index(ODD_CELL))


def _swaying(fit: Fit, piece: FittedRows) -> np.ndarray:
    """A level with few rows always hangs on each of them, as its interval shows, so factors do not count."""
    influence = piece.influence
    swaying = influence.cooks > fit.cooks_limit
    # No coefficient moves by more standard errors than the row's own fitted value does.
    sizes = np.minimum(np.abs(influence.studentized), 1e9)
    off = sizes**2 * influence.leverage > SWAY**2 * (1 - influence.leverage)
    if fit.df < MANY_SPARE_ROWS:
        off &= sizes > AGREEING
    if off.any():
        numeric = [j + fit.intercept for term in fit.terms if not term.has_factor for j in term.columns]
        swaying |= off & (np.abs(influence.dfbetas(fit.to_coefficients[numeric])) > SWAY).any(axis=1)
    return swaying


def _blamed(usual: Mapping[str, Spread], cells: np.ndarray, by_weight: np.ndarray) -> dict[str, np.ndarray]:
    """Each row's most extreme cell, if any is. An odd cell goes before all others.

    A row that is flagged only `by_weight` in the fit owes that to its plain distance, whatever the skew.
    """
    cell, value = np.full(len(cells), "", object), np.full(len(cells), np.nan)
    largest = np.full(len(cells), EXTREME)
    for (name, spread), values in zip(usual.items(), cells.T, strict=True):
        sizes = np.where(by_weight, spread.sizes(values, skewed=False), spread.sizes(values))
        sizes += np.where(spread.is_odd(values), 1e6, 0)
        further = sizes > largest
        cell[further], value[further], largest[further] = name, values[further], sizes[further]
    return {"cell": cell, "value": value}


def _names(fit: Fit, labels: pd.Index, places: np.ndarray) -> list[str]:
    """Each row's label and, unless that is text, its text in the first column that tells rows apart."""
    names = [
        quoted(label) if isinstance(label, str) else str(label).removesuffix(" 00:00:00") for label in labels
    ]
    table = fit.specification.table
    for title, column in fit.unused.items() if names and table and labels.inferred_type != "string" else ():
        if column.dtype.kind in "fiubM" or column.nunique() < DISTINCT * len(column):
            continue
        if table and column.astype(str).str.len().mean() <= PHRASE:
            texts = table.peek([str(title)], places).iloc[:, 0]
            pairs = zip(names, map(quoted, texts), texts.notna(), strict=True)
            return [f"{name} ({text})" if known and text != name else name for name, text, known in pairs]
    return names
