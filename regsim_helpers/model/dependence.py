"""Which rows of a fit belong together, and the kind of errors that follows."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..core.covariance import KINDS, Covariance, Residuals, covariance
from ..core.covariance.clusters import effective_clusters
from ..core.covariance.rows import effective_rows
from ..core.groups import compact, group_count
from ..core.moments import Array
from ..errors import InputError
from ..reading import labels_key
from ..text import counted, listing, quoted
from .auto_errors import INDEX, ROW_ORDER, steps_of
from .design import STEP, Design
from .matrix import Model
from .specification import Specification

AUTO = "auto"


@dataclass(frozen=True, eq=False)
class Dependence:
    """For each fitted row: its code in each clustering, and its step in time."""

    clusters: tuple[np.ndarray, ...] = ()
    steps: np.ndarray | None = None

    @classmethod
    def of(cls, specification: Specification, model: Model) -> "Dependence":
        design = specification.design
        clusters = tuple(_codes(specification, model, name) for name in design.cluster)
        for name, codes in zip(design.cluster, clusters, strict=True):
            if not codes.any():
                raise InputError(
                    f"All usable rows are in one cluster of {quoted(name)}. Clustered errors need at least "
                    "two, and are sound from about fifteen."
                )
        steps = None if design.time is None else _steps(specification, model)
        if steps is not None and (design.lags or 0) >= len(steps):
            raise InputError(
                f"lags must be fewer than the {counted(len(steps), 'row')}, not {design.lags:,}."
            )
        return cls(clusters, steps)


def kind_for(design: Design, asked: str | None) -> str:
    """The kind of errors that was asked for, if the design allows it, or else the design's own."""
    kind = asked
    if kind is None or kind == AUTO:
        alone = "hc3" if design.survey or asked else "classical"
        timed = design.time and (design.lags is not None or not design.cluster)
        kind = "hac" if timed else "cr3" if design.cluster else alone
    if (needs := KINDS[kind].needs) and not getattr(design, needs):
        raise InputError(f"{kind} errors need the {needs} option (--{needs}): name that column.")
    if design.survey and kind == "classical":
        raise InputError("Classical errors do not hold under survey weights. Leave errors out, or use hc1.")
    return kind


def guarded(kind: str, rows: Residuals, coefficients: Array) -> Covariance:
    """The errors of `"auto"`: never narrower than HC3's, and wider where a slope rests on few rows."""
    by_row = replace(covariance("hc3", rows), own_df=(coefficients, effective_rows(rows, coefficients)))
    if kind == "hc3":
        return by_row
    found = covariance(kind, rows)
    own_df = (coefficients, effective_clusters(rows, coefficients)) if rows.clusters else None
    return replace(found, own_df=own_df, rivals=(*(replace(r, own_df=own_df) for r in found.rivals), by_row))


def described(design: Design, kind: str, dependence: Dependence) -> str:
    """The errors in a sentence."""
    needs = KINDS[kind].needs
    if needs == "cluster":
        pairs = zip(design.cluster, dependence.clusters, strict=True)
        groups = listing(
            f"the {counted(group_count(codes), 'group')} of {quoted(name)}" for name, codes in pairs
        )
        return f"The intervals allow for {groups} ({'jackknife' if kind == 'cr3' else kind.upper()})"
    if needs == "time":
        order = design.time if design.time in (INDEX, ROW_ORDER) else quoted(design.time)
        method = "HAC" if design.lags is None else f"Newey–West, {counted(design.lags, 'lag')}"
        return f"The intervals allow for dependence in time, along {order} ({method})"
    if kind == "classical":
        return "The intervals are classical, and assume independent rows with equal scatter"
    return f"The intervals allow for unequal scatter, and take the rows as independent ({kind.upper()})"


def _codes(specification: Specification, model: Model, name: str) -> np.ndarray:
    if labels_key(name) in specification.design.required:
        return compact(model.column(labels_key(name), np.int32 if specification.dataset.streamed else None))
    # Rows with a gap in a column that was found, not named, stay, as one more group.
    return pd.factorize(_peeked(specification, model, name), sort=True, use_na_sentinel=False)[0]


def _steps(specification: Specification, model: Model) -> np.ndarray:
    design = specification.design
    if not design.evidence:
        return model.column(STEP)
    return (
        model.places() if design.time == ROW_ORDER else steps_of(_peeked(specification, model, design.time))
    )


def _peeked(specification: Specification, model: Model, name: str | None) -> pd.Series:
    table, places = specification.table, model.places()
    assert table is not None and name is not None
    return pd.Series(table.index_times(places)) if name == INDEX else table.peek([name], places).iloc[:, 0]
