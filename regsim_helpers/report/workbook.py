"""The report's tables as a workbook, with every digit."""

import io
from collections.abc import Mapping
from typing import IO, Any

import numpy as np
import pandas as pd

NARROWEST, WIDEST = 11, 60


def write_workbook(file: IO[bytes], tables: Mapping[str, pd.DataFrame]) -> None:
    """One sheet a table. Text is always written as text, never as a formula or a link."""
    from xlsxwriter import Workbook

    # In memory, no sheet passes through the temporary folder, and a full disk is a plain OSError.
    content = io.BytesIO()
    with Workbook(content, {"in_memory": True}) as book:
        heading = book.add_format({"bold": True, "bottom": 1, "text_wrap": True})
        body = book.add_format({"valign": "top", "text_wrap": True})
        for name, table in tables.items():
            sheet = book.add_worksheet(name)
            columns = [(table.index.name or "", table.index), *table.items()]
            for j, (title, values) in enumerate(columns):
                texts = [*str(title).split(), *(value for value in values if isinstance(value, str))]
                sheet.set_column(j, j, min(max([NARROWEST, *(len(text) + 2 for text in texts)]), WIDEST))
                _write(sheet, 0, j, str(title), heading)
                for i, value in enumerate(values, 1):
                    _write(sheet, i, j, ", ".join(value) if isinstance(value, tuple) else value, body)
            sheet.freeze_panes(1, 1)
    file.write(content.getvalue())


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    if isinstance(value, bool | np.bool_):
        sheet.write_boolean(row, column, bool(value), style)
    elif isinstance(value, int | float | np.number) and np.isfinite(value):
        sheet.write_number(row, column, value, style)
    elif str(value).startswith("<r>"):
        # XlsxWriter would take such a string for ready-made XML.
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], style)
    elif not pd.isna(value):
        sheet.write_string(row, column, str(value), style)
