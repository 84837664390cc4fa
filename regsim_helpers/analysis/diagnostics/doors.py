"""Methods of `Analysis`."""

from pathlib import Path
from typing import Any

from ...model.fit import Fit
from .. import planning


class Presenting:
    engine: Fit

    def report(
        self: Any,
        path: str | Path = "report.html",
        *,
        notebook: str | Path | None = None,
        xlsx: str | Path | None = None,
        effects: planning.Effects = None,
        n: int | None = None,
    ) -> Path:
        """Write the findings and the evidence as one HTML file, and return its path.

        Args:
            path: Where the page goes. All files appear together or not at all, and none replaces the input.
            notebook: Where to keep the executed notebook. The model's columns are saved beside it,
                under the same name plus `.parquet`, so that the notebook can run again.
            xlsx: Where to write the tables as a workbook.
            effects: With `n`, as for `simulate`. Either adds the plan of a study.
            n: Rows in that study.
        """
        from ...report import write_report

        return write_report(self, path, notebook, xlsx, effects, n)[0]
