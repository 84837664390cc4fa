"""A copy of a model's rows, from which a report's notebook fits it again."""

from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ...model.fit import Fit


def copy_rows(fit: Fit, path: Path) -> dict[str, Any]:
    """Write the columns to `path`. Returns the `response predictors options without` that fit them."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    specification, without = fit.specification, []
    with ExitStack() as stack:
        writer = None
        for chunk in specification.dataset.map(lambda chunk: chunk):
            rows = pd.DataFrame(chunk.values, index=_storable(chunk.labels))
            for name, column in specification.dataset.columns.items():
                if column.kind == "factor":
                    rows[name] = pd.Categorical.from_codes(chunk.values[name], pd.Index(column.levels))
            table = pa.Table.from_pandas(rows, preserve_index=True)
            writer = writer or stack.enter_context(pq.ParquetWriter(path, table.schema))
            writer.write_table(table)
            for _, stays in specification.filters:
                without += rows.index[~np.asarray(stays(chunk))].tolist()
    references = {v.name: v.reference for v in specification.variables.values() if v.reference is not None}
    options = {
        "weights": specification.weights,
        "errors": fit.errors,
        "level": fit.level,
        "reference": references,
    }
    return {
        "response": specification.formula or specification.response.name,
        "predictors": None if specification.formula else list(specification.variables),
        "options": {name: value for name, value in options.items() if value},
        "without": without,
    }


def _storable(labels: pd.Index) -> pd.Index:
    """Whole numbers or text, which both Parquet and a notebook's parameters can hold."""
    flat = labels.to_flat_index().rename(None)
    return flat if flat.dtype.kind in "iu" else flat.map(str)
