"""The notebook that a report's reader can carry on from. Only this starts a kernel."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from ..analysis import Analysis
from ..notebook import execute

TEMPLATE = Path(__file__).with_name("template.ipynb")


def write_notebook(
    analysis: Analysis,
    call: Mapping[str, Any] | None,
    extras: Mapping[str, Any],
    files: Mapping[str, IO[bytes]],
    paths: Mapping[str, Path],
) -> None:
    """Fill `files["notebook"]`, and without a `call` `files["rows"]` too. `extras` are further parameters."""
    import nbformat
    from papermill.parameterize import parameterize_notebook

    if call is not None:
        options = {name: value for name, value in call.items() if name != "data"}
        model = {name: options.pop(name, None) for name in ["response", "predictors"]}
        kept = {"file": str(analysis.description.path), **model, "options": options, **extras}
        executed = execute(TEMPLATE, kept)
    else:
        # The kernel needs a file with a name. It goes beside the output, never in the temporary folder.
        rows = paths["rows"].absolute()
        beside = next(folder for folder in rows.parents if folder.exists())
        with tempfile.TemporaryDirectory(prefix=".regsim-", dir=beside) as folder:
            draft = Path(folder, rows.name)
            kept = {"file": str(rows), **analysis.copy_rows(draft, extras["by"]), **extras}
            executed = execute(TEMPLATE, kept | {"file": str(draft)})
            with draft.open("rb") as copy:
                shutil.copyfileobj(copy, files["rows"])
    executed.metadata.papermill = {}
    files["notebook"].write(nbformat.writes(parameterize_notebook(executed, kept)).encode())
