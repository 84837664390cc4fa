"""The look that all figures share."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.transforms import ScaledTranslation

Options = ParamSpec("Options")

INK, MUTED, GRID = "#222222", "#6b6b6b", "#e4e4e4"
BLUE, ORANGE, GREEN, PURPLE = "#1f6fb2", "#d55e00", "#00866b", "#8856a7"

# Three hue families for the paper's three groups, darker as the true coefficient grows.
PREDICTOR_COLOURS = {
    **{"x1": "#62aee0", "x2": "#3789c7", "x3": "#1a5fa3", "x4": "#0b3568"},
    **{"x5": "#eda02b", "x6": "#d9650b", "x7": "#963403"},
    **{"x8": "#a9a3b5", "x9": "#766d8a", "x10": "#332d40"},
}

WIDTH = 7.6
# In inches: between the names of two lines, and from a line's end to its name.
LABEL_GAP, LEADER = 0.125, 0.2
STYLE: dict[Any, Any] = {
    "font.size": 9.5,
    "axes.titlesize": 10,
    "axes.titlelocation": "left",
    "axes.titleweight": "bold",
    "figure.labelsize": 9.5,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": MUTED,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, PURPLE, MUTED]),
    "grid.color": GRID,
    "grid.linewidth": 0.6,
    "text.color": INK,
    "axes.labelcolor": INK,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "lines.linewidth": 1.7,
    "lines.markersize": 4.5,
}


class Picture(Figure):
    """A figure that pyplot does not track. It draws in the theme, and shows itself in a notebook."""

    def draw(self, renderer: Any) -> None:
        with mpl.rc_context(STYLE):
            super().draw(renderer)

    def _repr_png_(self) -> tuple[bytes, dict[str, Any]]:
        from ..display import png

        return png(self), {"width": round(100 * self.get_figwidth()), "alt": self.get_label()}


def themed(draw: Callable[Options, Figure]) -> Callable[Options, Figure]:
    """Apply the theme while `draw` runs, leaving the user's own Matplotlib settings alone."""

    @wraps(draw)
    def wrapper(*args: Options.args, **kwargs: Options.kwargs) -> Figure:
        with mpl.rc_context(STYLE):
            return draw(*args, **kwargs)

    return wrapper


def canvas(
    alt: str, rows: int = 1, columns: int = 1, height: float = 3.4, width: float = WIDTH, **subplots: Any
) -> tuple[Figure, list[Axes]]:
    """A figure with its alt text, and its axes as a flat list."""
    figure = Picture(figsize=(width, height), layout="constrained")
    figure.set_label(alt)
    return figure, list(figure.subplots(rows, columns, squeeze=False, **subplots).flat)


def label_ends(axes: Axes, ends: Mapping[str, tuple[float, float]], colours: Sequence[str]) -> None:
    """Name each line, moving names apart and tying each to its line's last point.

    Call it once the y limits are final.
    """
    from scipy.optimize import isotonic_regression

    to_axes = axes.transData + axes.transAxes.inverted()
    axes.get_ylim()  # Settles any pending autoscaling.
    heights = np.nan_to_num(to_axes.transform(list(ends.values()))[:, 1])
    gap = LABEL_GAP / (axes.get_position().height * axes.figure.bbox.height / axes.figure.dpi)
    order = np.argsort(heights, kind="stable")
    steps = gap * np.arange(len(order))
    # The nearest heights that keep their order and are a gap apart.
    spread = isotonic_regression(heights[order] - steps).x
    heights[order] = np.clip(spread, 0, max(1 - steps[-1], 0)) + steps
    beside = axes.get_xaxis_transform() + ScaledTranslation(LEADER, 0, axes.figure.dpi_scale_trans)
    for (name, end), height, colour in zip(ends.items(), heights, colours, strict=True):
        leader = {"arrowstyle": "-", "color": colour, "lw": 0.6, "relpos": (0, 0.5), "shrinkA": 0}
        axes.annotate(
            name,
            end,
            (end[0], height),
            textcoords=beside,
            arrowprops=leader | {"patchA": None},
            color=colour,
            va="center",
            fontsize=8.5,
            fontweight="bold",
            annotation_clip=False,
        )
