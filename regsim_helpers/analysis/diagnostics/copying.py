"""A copy of a model's rows, from which a report's notebook fits it again."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model.auto_errors import INDEX, ROW_ORDER
from ...model.fit import Fit
from ...model.formula.where import MEETS
from ...model.gaps import PooledFit
from ...model.ordering import PLACE
from ...model.specification import Specification, column_name
from ...reading import Chunk, times_key

# The added column that is 1 in the rows that a condition or a refit leaves in. The others may serve as lags.
CHOSEN = "(chosen)"


def copy_rows(fit: Fit, path: Path, segments: str | None) -> dict[str, Any]:
    """Write the columns of the model and its design. Returns `response predictors options`."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    specification = fit.repaired.specification
    dataset = specification.dataset
    others = _unread(specification, segments)
    with ExitStack() as stack:
        writer = None
        for chunk in dataset.map(lambda chunk: chunk):
            places = chunk.values.get(PLACE, chunk.start + np.arange(len(chunk.labels)))
            columns = {name: column.array.take(places) for name, column in others.items()}
            # Where a column is held both as it is and as labels, the shorter key comes last and stays.
            for key in sorted(dataset.columns, key=len, reverse=True):
                name, column, values = column_name(key), dataset.columns[key], chunk.values[key]
                if column.kind == "factor":
                    columns[name] = pd.Categorical.from_codes(values, pd.Index(column.levels))
                elif key not in (times_key(name), MEETS):
                    columns[name] = values
            if specification.filters:
                placed = Chunk(chunk.labels, chunk.values | {PLACE: places})
                columns[CHOSEN] = 1.0 * np.all([stays(placed) for _, stays in specification.filters], axis=0)
            rows = pd.DataFrame(columns, index=_storable(chunk.labels))
            table = pa.Table.from_pandas(rows, preserve_index=True)
            writer = writer or stack.enter_context(pq.ParquetWriter(path, table.schema))
            writer.write_table(table)
    return {
        "response": specification.formula or specification.response.name,
        "predictors": None if specification.formula else list(specification.variables),
        "options": _options(fit),
    }


def _options(fit: Fit) -> dict[str, Any]:
    """What `"auto"` found is not named, so that it is found again and gets the same errors."""
    design, variables = fit.specification.design, fit.specification.variables.values()
    options = {
        "survey_weights" if design.survey else "weights": design.weights,
        "absorb": list(design.absorb),
        "errors": fit.asked,
        "level": fit.level,
        "where": f"`{CHOSEN}` == 1" if fit.specification.filters else None,
        "reference": {v.name: v.reference for v in variables if v.reference is not None},
    }
    if not design.evidence:
        options |= {"cluster": list(design.cluster), "time": design.time, "lags": design.lags}
    if isinstance(fit, PooledFit):
        options |= {"gaps": "impute", "imputations": fit.imputation.count, "seed": fit.imputation.seed}
    return {name: value for name, value in options.items() if value not in (None, [], {})}


def _unread(specification: Specification, segments: str | None) -> pd.DataFrame:
    """The time as the table has it, any groups that were found, and the column of segments."""
    design, table = specification.design, specification.table
    wanted = [*(design.cluster if design.evidence else ()), design.time, segments]
    names = [name for name in wanted if name not in (None, ROW_ORDER, INDEX)]
    if table is None or not any(wanted):
        return pd.DataFrame()
    places = np.arange(sum(specification.dataset.map(lambda chunk: len(chunk.labels))))
    columns = table.peek(list(map(str, names)), places)
    return columns.assign(**{"(time)": table.index_times(places)}) if design.time == INDEX else columns


def _storable(labels: pd.Index) -> pd.Index:
    """Whole numbers or text, which Parquet gives back as they were."""
    flat = labels.to_flat_index().rename(None)
    return flat if flat.dtype.kind in "iu" else flat.map(str)
