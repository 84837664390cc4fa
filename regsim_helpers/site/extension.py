"""The Sphinx extension that puts this package's parts into the site's build."""

import os
from pathlib import Path
from typing import Any

import vl_convert

from ..display import PHONE_FIGURES
from .cells import FoldPlumbing
from .front_page import RefittedLines, SampleVerdicts, sample_analysis
from .glossary import link_chapter
from .labels import AddLabels

CHARTS = "vega.js"


def setup(app: Any) -> dict[str, bool]:
    # The notebooks' kernels inherit this.
    os.environ[PHONE_FIGURES] = "1"
    app.add_transform(FoldPlumbing)
    app.add_transform(AddLabels)
    app.add_directive("refitted-lines", RefittedLines)
    app.add_directive("sample-verdicts", SampleVerdicts)
    app.connect("doctree-resolved", link_chapter)
    app.connect("html-page-context", load_charts)
    app.connect("build-finished", write_extras)
    return {"parallel_read_safe": True}


def load_charts(app: Any, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Only a page with a chart loads the chart library."""
    if "regsim-chart" in context.get("body", ""):
        app.add_js_file(CHARTS)


def write_extras(app: Any, error: Exception | None) -> None:
    if error is not None or app.builder.format != "html":
        return
    # The bundle's top-level names would clash with the theme's scripts.
    bundle = vl_convert.javascript_bundle("window.vegaEmbed = vegaEmbed;", vl_version="v5.21")
    script = f"(function () {{{bundle}}})();"
    Path(app.outdir, "_static", CHARTS).write_text(script, encoding="utf-8")
    sample_analysis().report(Path(app.outdir, "cars93-report.html"))
