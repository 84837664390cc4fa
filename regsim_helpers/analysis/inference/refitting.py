"""The same model on fewer rows, or with fewer terms."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from ...core.moments import ratio
from ...errors import InputError
from ...model.coding import INTERCEPT
from ...model.fit import Fit
from ...model.ordering import PLACE
from ...model.specification import Specification
from ...reading import Chunk
from ...text import listing
from .tests import coefficients


def restricted(fit: Fit, reason: str, stays: Callable[[Chunk], np.ndarray]) -> Specification:
    """The specification on fewer rows."""
    return replace(fit.specification, filters=(*fit.specification.filters, (reason, stays)))


def comparable_coefficients(fit: Fit, original: Fit) -> pd.DataFrame:
    """The coefficients of `fit` that mean what they meant in `original`, though a reference level is gone."""
    before = original.model.coding.references
    moved = {name for name, level in fit.model.coding.references.items() if level != before[name]}
    affected = [term.variables for term in fit.terms if term.variables & moved]
    lost = [
        fit.names[j] for t in fit.terms if any(t.variables <= other for other in affected) for j in t.columns
    ]
    return fit.estimates.table().drop([*lost, INTERCEPT] if affected else [], errors="ignore")


def without_labels(fit: Fit, labels: Iterable[Any], reason: str) -> Specification:
    return restricted(fit, reason, partial(_not_among, list(labels)))


def without_places(fit: Fit, places: np.ndarray, reason: str) -> Specification:
    """By `Rows.places`, which are unique where labels are not."""
    gone = np.append(np.sort(places), -1)

    def stays(chunk: Chunk) -> np.ndarray:
        return gone[np.searchsorted(gone[:-1], chunk.values[PLACE])] != chunk.values[PLACE]

    return restricted(fit, reason, stays)


def without_rows(fit: Fit, rows: Any) -> Specification:
    """`rows` is a label, several, or a true/false Series such as `analysis.rows.influential`."""
    known = fit.model.labels()
    if isinstance(rows, pd.Series) and pd.api.types.is_bool_dtype(rows):
        if not known.isin(rows.index).all():
            raise InputError(
                "The true/false column has other row labels than the analysis. Build it from the analysis's "
                "rows or model_matrix: those of a file are numbered as in a spreadsheet."
            )
        rows = known[known.isin(rows.index[rows])].unique()
    single = isinstance(rows, tuple) if known.nlevels > 1 else False
    labels = list(rows) if pd.api.types.is_list_like(rows) and not single else [rows]
    if any(isinstance(label, bool | np.bool_) for label in labels):
        raise InputError("Give the labels of the rows, or true/false values as a Series with those labels.")
    if strangers := [label for label in labels if label not in known]:
        raise InputError(f"The model has no row labelled {listing(map(repr, strangers))}.")
    if not known.is_unique and known.to_flat_index().isin(labels).sum() > len(set(labels)):
        raise InputError("Several rows share one of these labels. Give each its own, as with reset_index().")
    return without_labels(fit, labels, "the refit")


def changes(before: Fit, after: Fit) -> pd.DataFrame:
    old = coefficients(before)
    new = comparable_coefficients(after, before).reindex(old.index)
    alpha = 1 - before.level
    columns = {
        "before": old.estimate,
        "after": new.estimate,
        "change_in_se": ratio(new.estimate - old.estimate, old.se),
        "before_p": old.p,
        "after_p": new.p,
        "sign_changed": old.estimate * new.estimate < 0,
        "significance_changed": ((old.p < alpha) != (new.p < alpha)) & new.p.notna(),
    }
    return pd.DataFrame(columns)


def _not_among(labels: list[Any], chunk: Chunk) -> np.ndarray:
    return ~chunk.labels.to_flat_index().isin(labels)
