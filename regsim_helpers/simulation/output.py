"""A study as Parquet files, written batch by batch."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import InputError
from ..files import whole_files
from .design_file import FILE_NAME

TABLES = ["performance", "draws", "models"]


@contextmanager
def study_files(
    folder: Path, design: str, labels: Mapping[str, Any], details: bool
) -> Iterator[Callable[[str, pd.DataFrame], None]]:
    """A function that appends rows to a named table. Every file carries `design` in its metadata."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # One batch cannot show the type of a label that its scenario lacks.
        types = {str(field.name): field for field in pa.Schema.from_pandas(pd.DataFrame(labels), False)}
    except pa.ArrowException:
        raise InputError("To be stored, each label must hold one kind of value, such as numbers.") from None
    names = TABLES if details else TABLES[:1]
    paths = [folder / FILE_NAME, *(folder / f"{name}.parquet" for name in names)]
    with whole_files(paths) as (design_file, *files), ExitStack() as stack:
        design_file.write(design.encode())
        writers = {}

        def append(name: str, rows: pd.DataFrame) -> None:
            table = pa.Table.from_pandas(rows, preserve_index=False)
            table = table.cast(pa.schema([types.get(f.name, f) for f in table.schema], table.schema.metadata))
            if name not in writers:
                schema = table.schema.with_metadata({**table.schema.metadata, b"regsim": design.encode()})
                repeated = [
                    column for column in rows if column in {"scenario", "rep", "method", "term", "true"}
                ]
                writer = pq.ParquetWriter(files[names.index(name)], schema, use_dictionary=repeated)
                writers[name] = stack.enter_context(writer)
            writers[name].write_table(table)

        yield append


def foreign_files(folder: Path, details: bool) -> list[str]:
    """Tables of an earlier study that this one would leave standing beside its own."""
    return [] if details else [f"{t}.parquet" for t in TABLES[1:] if (folder / f"{t}.parquet").exists()]
