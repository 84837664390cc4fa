"""Fit a regression to one table, and predict the response for the rows of another."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from operator import itemgetter
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..text import counted
from .json_output import as_json
from .model_options import add_model_arguments, model_keywords, reading_keywords

# The options that say how a person's files are written, and so hold for the new rows too.
SHARED_READING = ["separator", "decimal", "encoding", "missing"]
SHEET_ROWS = 2**20 - 1
# A number that a spreadsheet would give back as it was written: no leading zero, and at most 15 digits.
NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?(e[-+]\d+)?")
# What a spreadsheet would run as a formula if it came from a CSV file.
FORMULA = re.compile(r"[=@\t\r]|[-+](?![\d.,]+([eE][-+]?\d+)?$)")


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    new = parser.add_argument_group("the predictions")
    new.add_argument("--new", metavar="FILE", help="the rows to predict (default: those of DATA)")
    new.add_argument("--new-sheet", metavar="SHEET", help="their worksheet")
    new.add_argument("--own-units", action="store_true", help="undo a logarithm or root of the response")
    new.add_argument("--keep", nargs="*", metavar="X", help="the columns to copy to FILE (default: all)")
    form = new.add_mutually_exclusive_group()
    form.add_argument("-o", "--output", metavar="FILE", help="write a .csv or .xlsx file, and do not print")
    form.add_argument("--json", action="store_true", help="print one JSON object, with every digit")


def run(arguments: Namespace) -> str:
    from ..files import output_path, whole_files
    from ..summary import as_text

    new, reading = Path(arguments.new or arguments.data).expanduser(), reading_keywords(arguments)
    if arguments.new is not None or arguments.new_sheet is not None:
        reading = {name: reading[name] for name in SHARED_READING if name in reading}
        reading["sheet"] = arguments.new_sheet
    if arguments.output is None:
        table = _predictions(arguments, new, reading)
        return as_json({"predictions": table}) if arguments.json else as_text(table)
    path = output_path(arguments.output, ".csv", ".xlsx")
    with whole_files([path], [Path(arguments.data).expanduser(), new]) as (file,):
        table = _beside_their_rows(_predictions(arguments, new, reading), new, reading, arguments.keep)
        (_write_sheet if path.suffix.lower() == ".xlsx" else _write_csv)(file, table)
    return f"Wrote {counted(len(table), 'row')} to {path}"


def _predictions(arguments: Namespace, new: Path, reading: dict[str, Any]) -> Any:
    from ..analysis import analyze

    analysis = analyze(**model_keywords(arguments))
    return analysis.predict(new, own_units=arguments.own_units, **reading).rename_axis("row")


def _beside_their_rows(predictions: Any, new: Path, reading: dict[str, Any], keep: list[str] | None) -> Any:
    """The new rows' own columns, as they are written, and then the predictions."""
    import pandas as pd

    from ..model.formula.derived import gathered
    from ..reading import ReadOptions, labels_key, open_table

    table = open_table(new, keep or [], ReadOptions(**reading))
    if keep is None:
        keep = [name for name in table.names if table.names.count(name) == 1]
    if not (names := list(dict.fromkeys(map(table.resolve, keep)))):
        return predictions
    # With `like`, the rows are read as new ones are for a prediction.
    dataset, columns = table.read([], like={}, as_labels=names), {}
    for name in names:
        codes = gathered(dataset, itemgetter(labels_key(name)))
        heading = f"{name} (given)" if name in ["row", *predictions] else name
        columns[heading] = pd.Categorical.from_codes(
            codes, pd.Index(dataset.columns[labels_key(name)].levels)
        )
    return pd.concat([pd.DataFrame(columns, index=predictions.index), predictions], axis=1)


def _write_csv(file: Any, table: Any) -> None:
    def as_text(text: str) -> str:
        return f"'{text}" if FORMULA.match(text) else text

    # The byte-order mark makes Excel read UTF-8.
    _with_texts(table, as_text).rename(columns=as_text).to_csv(file, encoding="utf-8-sig")


def _write_sheet(file: Any, table: Any) -> None:
    from ..report.workbook import write_workbook

    if len(table) > SHEET_ROWS:
        raise InputError(
            f"A worksheet holds {SHEET_ROWS:,} rows, and there are {len(table):,}. Write a .csv."
        )
    write_workbook(
        file, {"Predictions": _with_texts(table, lambda t: float(t) if NUMBER.fullmatch(t) else t)}
    )


def _with_texts(table: Any, function: Callable[[str], Any]) -> Any:
    return table.apply(lambda c: c.map(function, na_action="ignore") if c.dtype == "category" else c)
