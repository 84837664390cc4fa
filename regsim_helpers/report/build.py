"""From an analysis to the report's files."""

import tempfile
from collections.abc import Mapping
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

from ..analysis import Analysis, planning
from ..errors import InputError
from ..files import whole_files
from ..notebook import execute
from ..text import quoted
from .page import page
from .rerunning import from_a_copy, from_the_file
from .saving import save

TEMPLATE = Path(__file__).with_name("template.ipynb")
Place = str | PathLike[str]


def write_report(
    analysis: Analysis,
    path: Place,
    notebook: Place | None = None,
    xlsx: Place | None = None,
    effects: planning.Effects = None,
    n: int | None = None,
    call: Mapping[str, Any] | None = None,
) -> list[Path]:
    """Write the files that `Analysis.report` describes, all or none, and return their paths.

    `call` holds the keywords of `analyze` that made the analysis from a file. With them the kept notebook
    reads that file again; without them it reads a copy of the model's columns.
    """
    if not analysis.engine.names:
        raise InputError("The model has no predictor that varies, so there are no slopes to report on.")
    places = {"page": path, "notebook": notebook, "workbook": xlsx}
    outputs = {name: Path(place).expanduser() for name, place in places.items() if place is not None}
    if "notebook" in outputs and call is None:
        outputs["rows"] = Path(f"{outputs['notebook']}.parquet")
    _check_apart(list(outputs.values()), analysis.engine.specification.path)
    plan = _plan(analysis, effects, n)
    with whole_files(list(outputs.values())) as opened, tempfile.TemporaryDirectory() as folder:
        files = dict(zip(outputs, opened, strict=True))
        saved, workbook = Path(folder, "saved.analysis"), Path(folder, "tables.xlsx")
        save(analysis, saved)
        executed = execute(
            TEMPLATE, plan | {"saved": str(saved), "workbook": str(workbook) if xlsx else None}
        )
        files["page"].write(page(executed, analysis.engine.specification.response.name).encode())
        if "workbook" in files:
            files["workbook"].write(workbook.read_bytes())
        if "notebook" in files:
            source = (
                from_the_file(analysis, call)
                if call
                else from_a_copy(analysis, files["rows"], outputs["rows"])
            )
            files["notebook"].write(_to_keep(executed, source | plan).encode())
    return list(outputs.values())


def _check_apart(outputs: list[Path], source: Path | None) -> None:
    for path in outputs:
        if source is not None and _same_file(path, source):
            raise InputError(
                f"Cannot write {quoted(path)}: it is the table being analysed. Choose another name."
            )
    for first, second in combinations(outputs, 2):
        if _same_file(first, second):
            raise InputError(f"Two outputs would both be {quoted(second)}. Give each its own name.")


def _same_file(first: Path, second: Path) -> bool:
    try:
        return first.resolve() == second.resolve() or first.resolve().samefile(second.resolve())
    except (OSError, RuntimeError):
        return False


def _plan(analysis: Analysis, effects: planning.Effects, n: int | None) -> dict[str, Any]:
    """The plan's parameters as plain numbers. Bad ones are refused now, before a kernel starts."""
    if (effects is None or (isinstance(effects, Mapping) and not effects)) and n is None:
        return {}
    design, stated = planning.design_of(analysis.engine, effects, n, None)
    slopes = dict(zip(design.names, map(float, design.coefficients), strict=True))
    return {"effects": {name: slopes[name] for name in stated}, "n": int(design.n)}


def _to_keep(executed: Any, parameters: dict[str, Any]) -> str:
    """The notebook with parameters that still work once the temporary files have gone."""
    import nbformat
    from papermill.parameterize import parameterize_notebook

    executed.metadata.papermill = {}
    return nbformat.writes(parameterize_notebook(executed, parameters))
