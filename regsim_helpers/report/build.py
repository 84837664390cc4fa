"""From an analysis to the report's files."""

import warnings
from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis import Analysis, planning
from ..errors import AnalysisWarning, InputError
from ..files import output_path, whole_files
from .extras import Extras
from .headings import in_words
from .notebook import write_notebook
from .pages import whole_report
from .tables import all_tables
from .workbook import write_workbook

Place = str | PathLike[str]
SUFFIXES = {"page": [".html", ".htm"], "notebook": [".ipynb"], "workbook": [".xlsx"]}


def write_report(
    analysis: Analysis,
    path: Place,
    *,
    notebook: Place | None = None,
    xlsx: Place | None = None,
    focus: str | None = None,
    by: str | None = None,
    effects: planning.Effects = None,
    n: int | None = None,
    seed: int = 1,
    call: Mapping[str, Any] | None = None,
) -> list[Path]:
    """Write the files that `Analysis.report` describes, all or none, and return their paths.

    `call` holds the keywords of `analyze` that made the analysis from a file. With them the notebook reads
    that file again; without them it reads a copy of the model's columns.
    """
    if not analysis.description.slopes:
        raise InputError("The model has no predictor that varies, so there are no slopes to report on.")
    places = {"page": path, "notebook": notebook, "workbook": xlsx}
    outputs = {
        kind: output_path(place, *SUFFIXES[kind]) for kind, place in places.items() if place is not None
    }
    if "notebook" in outputs and call is None:
        outputs["rows"] = Path(f"{outputs['notebook']}.parquet")
    with (
        whole_files(list(outputs.values()), [analysis.description.path]) as opened,
        warnings.catch_warnings(),
    ):
        # The page itself says which of its figures are undefined or approximate.
        warnings.simplefilter("ignore", AnalysisWarning)
        files = dict(zip(outputs, opened, strict=True))
        extras = Extras.of(analysis, focus, by, effects, n, seed)
        files["page"].write(whole_report(analysis, extras).encode())
        if "workbook" in files:
            sheets = all_tables(analysis, extras).items()
            write_workbook(files["workbook"], {name: in_words(name, table) for name, table in sheets})
        if "notebook" in files:
            write_notebook(analysis, call, extras.parameters, files, outputs)
    return list(outputs.values())
