"""A figure laid out again for a phone: one narrow column of panels, with text at its full size."""

from base64 import b64encode
from copy import deepcopy
from itertools import pairwise
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .theme import themed

# In inches, narrowest first. At 4.2, a phone 390 px wide shows our smallest text at over 9 px.
WIDTHS = (4.2, 5, 6)
# What a panel's own title and axis add to its height, and the height of a line of text.
PANEL_MARGIN, LINE = 0.7, 0.2
# In letters: a legend's line at the narrowest width, and the room that one key takes.
LINE_LETTERS, KEY_LETTERS = 58, 8


@themed
def for_phones(figure: Figure) -> Figure:
    """A copy of `figure` with its panels stacked. It is as narrow as its axes' labels allow."""
    narrow = deepcopy(figure)
    panels = [axes for axes in narrow.axes if axes.get_subplotspec() and axes.get_visible()]
    places: dict[Axes, Any] = {axes: axes.get_subplotspec() for axes in panels}
    panels.sort(key=lambda axes: places[axes].num1)
    height = figure.get_figheight()
    if any(place.colspan.start for place in places.values()):
        heights = [height * places[axes].get_position(narrow).height for axes in panels]
        grid = narrow.add_gridspec(len(panels), height_ratios=heights)
        _repeat_shared_axes(narrow, panels)
        for row, axes in enumerate(panels):
            axes.set_subplotspec(grid[row])
        height = sum(inches + PANEL_MARGIN for inches in heights)
    height += LINE * (_wrap_texts(narrow, panels) + _narrow_legends(narrow))
    for width in WIDTHS:
        narrow.set_size_inches(width, height)
        narrow.draw_without_rendering()
        if not any(map(_crowded, panels)):
            break
    return narrow


def phone_copy(figure: Figure) -> dict[str, Any]:
    """`for_phones` as a notebook's metadata can hold it."""
    from ..display import png

    narrow = for_phones(figure)
    return {"png": b64encode(png(narrow)).decode(), "width": round(100 * narrow.get_figwidth())}


def _repeat_shared_axes(figure: Figure, panels: list[Axes]) -> None:
    """Give each panel the ticks and titles that it took from its neighbours."""
    for axes in panels:
        beside, below = (
            axes.get_shared_y_axes().get_siblings(axes),
            axes.get_shared_x_axes().get_siblings(axes),
        )
        if len(beside) > 1:
            axes.tick_params(labelleft=True)
            axes.set_ylabel(axes.get_ylabel() or max((other.get_ylabel() for other in beside), key=len))
        if len(below) > 1:
            axes.tick_params(labelbottom=True)
            axes.set_xlabel(axes.get_xlabel() or max((other.get_xlabel() for other in below), key=len))
    for text in figure.texts:
        if text.get_text() == figure.get_supxlabel() and text.get_horizontalalignment() == "center":
            for axes in panels:
                axes.set_xlabel(text.get_text())
            text.set_text("")


def _wrap_texts(figure: Figure, panels: list[Axes]) -> int:
    """Keep names, axis titles and footnotes inside the figure. Returns about how many lines that adds."""
    for axes in panels:
        axes.xaxis.label.set(wrap=True, visible=True)
        for name in axes.texts:
            name.set_in_layout(True)
    footnotes = [text for text in figure.texts if not text.get_rotation()]
    for text in footnotes:
        text.set_wrap(True)
    return sum(len(text.get_text().splitlines()) for text in footnotes)


def _narrow_legends(figure: Figure) -> int:
    """Move the figure's legends to the top, in as many columns as fit. Returns their number of lines."""
    # A legend's own keys lack the markers of error bars, so the plotted marks come first.
    plotted = {
        label: mark
        for axes in figure.axes
        for mark, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    legends, figure.legends, lines = figure.legends, [], 0
    for legend in legends:
        labels = [text.get_text() for text in legend.get_texts()]
        keys: list[Any] = list(map(plotted.get, labels, legend.legend_handles))
        columns = max(LINE_LETTERS // (max(map(len, labels), default=0) + KEY_LETTERS), 1)
        figure.legend(keys, labels, loc="outside upper center", ncols=columns, columnspacing=1)
        lines += -(-len(labels) // columns)
    return lines


def _crowded(axes: Axes) -> bool:
    """Whether level labels along the bottom run into each other."""
    labels = [label for label in axes.get_xticklabels() if label.get_text() and not label.get_rotation()]
    boxes = sorted((label.get_window_extent() for label in labels), key=lambda box: box.x0)
    return axes.axison and any(left.x1 > right.x0 for left, right in pairwise(boxes))
