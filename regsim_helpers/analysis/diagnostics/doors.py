"""Methods of `Analysis`."""

from functools import cached_property
from pathlib import Path
from typing import Any

from ...model.fit import Fit
from .. import planning
from .copying import copy_rows
from .description import Description, Slope, describe, slopes_by_predictor
from .plot_data import PlotData


class Presenting:
    engine: Fit

    @cached_property
    def description(self) -> Description:
        """The model in plain values, for plots and reports.

        :meta private:
        """
        return describe(self.engine)

    @cached_property
    def slopes_by_predictor(self) -> dict[str, list[Slope]]:
        """How each slope can be read.

        :meta private:
        """
        return slopes_by_predictor(self.engine)

    @cached_property
    def plot_data(self: Any) -> PlotData:
        """The rows and lines that plots draw.

        :meta private:
        """
        return PlotData(self.engine, lambda: self.flagged)

    def copy_rows(self, path: Path, segments: str | None = None) -> dict[str, Any]:
        """Write the model's columns as Parquet, and say how `analyze` fits the same model to them.

        :meta private:
        """
        return copy_rows(self.engine, path, segments)

    def report(
        self: Any,
        path: str | Path = "report.html",
        *,
        notebook: str | Path | None = None,
        xlsx: str | Path | None = None,
        focus: str | None = None,
        by: str | None = None,
        effects: planning.Effects = None,
        n: int | None = None,
        seed: int = 1,
    ) -> Path:
        """Write the verdicts, the findings and the evidence as one HTML file, and return its path.

        Args:
            path: Where the page goes. All files appear together or not at all, and none replaces the input.
            notebook: Where to write an executed notebook to carry on from. The model's columns are saved
                beside it, under the same name plus `.parquet`, so that it can run again.
            xlsx: Where to write the tables as a workbook.
            focus: A slope, as for `audit`. The page is then about that one alone.
            by: A column, as for `by`. It adds the slopes in each segment.
            effects: With `n`, as for `simulate`. Either adds the plan of a study.
            n: Rows in that study.
            seed: For the audit and the plan.
        """
        from ...report import write_report

        return write_report(
            self, path, notebook=notebook, xlsx=xlsx, focus=focus, by=by, effects=effects, n=n, seed=seed
        )[0]
