"""Notebook output that reads the same on the site and in JupyterLab, and on every machine."""

import io
import os
import warnings
from collections.abc import Mapping
from html import escape
from textwrap import dedent
from typing import TYPE_CHECKING, Any

import pandas as pd
from IPython.display import Markdown, display

from .errors import AnalysisWarning
from .summary import NO_MATH, formatted, html_table, with_one_heading_row

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 160
# The build of the site sets this variable, to get a second, narrow copy of each figure.
PHONE_FIGURES = "REGSIM_PHONE_FIGURES"
VEGA_LITE = "application/vnd.vegalite.v5+json"


def say(text: str) -> None:
    """Show Markdown, usually an f-string that reads a result aloud. Pass users' names through `plain`."""
    display(Markdown(dedent(text).strip()))


def plain(text: object) -> str:
    """A user's text, escaped so that Markdown and MathJax leave it as it is."""
    coded = "".join(c if c.isalnum() or c in " ,.-" else f"&#{ord(c)};" for c in str(text))
    return f'<span class="{NO_MATH}">{coded}</span>' if "&" in coded else coded


def table(rows: pd.DataFrame | pd.Series, digits: int | Mapping[Any, int] | None = None) -> None:
    """Show a whole table, rounded: `digits` decimals, for all columns or by column, else three digits."""
    text = formatted(rows.to_frame(rows.name or "") if isinstance(rows, pd.Series) else rows, digits)
    index = not (isinstance(text.index, pd.RangeIndex) and text.index.name is None)
    if text.index.nlevels == text.columns.nlevels == 1 and index:
        text = with_one_heading_row(text)
    html = html_table(text, index).replace(" ± ", "&nbsp;±&nbsp;")
    wrapped = f'<div class="{NO_MATH}" style="overflow-x: auto">{html}</div>'
    display({"text/html": wrapped, "text/plain": text.to_string(index=index)}, raw=True)


def png(figure: "Figure") -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", dpi=DPI, metadata={"Software": None})
    return buffer.getvalue()


def show(figure: "Figure", caption: str) -> None:
    """Show a figure above its Markdown caption. The figure's label is its alt text."""
    alt = figure.get_label() or caption
    image, about = png(figure), {"alt": alt, "width": round(100 * figure.get_figwidth())}
    if os.environ.get(PHONE_FIGURES):
        from .plots.phone import phone_copy

        about["phone"] = phone_copy(figure)
    display({"image/png": image, "text/plain": "<Figure>"}, metadata={"image/png": about}, raw=True)
    say(f'<div class="caption" style="font-size: 0.9em">\n\n{dedent(caption).strip()}\n\n</div>')


def show_chart(chart: Mapping[str, Any]) -> None:
    """Show an interactive Vega-Lite chart."""
    display(
        {VEGA_LITE: chart, "text/plain": f"{chart['description']}: run this cell to see the chart."}, raw=True
    )


def show_warnings_as_notes() -> None:
    """From now on, show each `AnalysisWarning` as a note, without Python's file name and line."""
    others = warnings.showwarning

    def show_warning(message: Any, category: type[Warning], *details: Any, **more: Any) -> None:
        if not issubclass(category, AnalysisWarning):
            return others(message, category, *details, **more)
        note = f'<blockquote class="{NO_MATH}">Note: {escape(str(message))}</blockquote>'
        display({"text/html": note, "text/plain": f"Note: {message}"}, raw=True)
        return None

    warnings.simplefilter("always", AnalysisWarning)
    warnings.showwarning = show_warning
