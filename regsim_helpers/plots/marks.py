"""Marks that the plots of an analysis share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.ticker import MaxNLocator

from ..analysis.diagnostics.plot_rows import PlotRows
from ..core.moments import Array
from ..model.fit import Fit
from .names import literals
from .theme import BLUE, INK, MUTED, PURPLE, canvas

# Where a point's name may start, in points from it.
OFFSETS = np.array([(across, up) for up in (0, 11, -11, 22, -22, 33, -33) for across in (8, -8)])


def slanted(degrees: int) -> dict[str, Any]:
    """The settings for tick labels that hang from their ticks at an angle."""
    return {"rotation": degrees, "ha": "right", "va": "center", "rotation_mode": "anchor"}


def dots(axes: Axes, x: Array, y: Array, fair: Any = True, sizes: Any = 1.0) -> None:
    """A cloud of rows: the more there are, the smaller and fainter.

    Rows that are not `fair`, being kept as extremes, get a colour of their own. `sizes` multiplies the areas.
    """
    crowd = max(len(x), 100) / 100
    area, alpha = 18 / crowd**0.35, 0.7 / crowd**0.2
    colours = to_rgba_array([PURPLE, BLUE])[np.atleast_1d(fair).astype(int)]
    axes.scatter(x, y, s=area * np.clip(sizes, 0.2, 25), c=colours, alpha=alpha, linewidths=0)
    for axis, most in ((axes.xaxis, 5), (axes.yaxis, 6)):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))


def name_points(axes: Axes, x: Array, y: Array, names: Sequence[object]) -> None:
    """Name points. Each name takes the nearby place where it covers least of the cloud and of other names."""
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    # Places are in points from the axes' corner. The layout is not final, so sizes are estimates.
    room = 72 * np.array(axes.bbox.size) / axes.figure.dpi

    def placed(values: Any) -> Array:
        return (values - limits[:, 0]) / np.diff(limits)[:, 0] * room

    cloud, named = placed(np.ma.filled(axes.collections[-1].get_offsets(), np.nan)), placed(np.c_[x, y])
    taken = [(point, np.array([4, 4])) for point in named]
    for place, point, words in zip(zip(x, y, strict=True), named, literals(names, 20), strict=True):
        half = np.array([2.4 * len(words), 4.5])
        centres = point + OFFSETS + np.sign(OFFSETS) * [half[0], 0]
        covers = (np.abs(cloud - centres[:, None]) < half + 2).all(axis=-1).sum(axis=-1)
        clashes = sum((np.abs(centre - centres) < size + half).all(axis=-1) for centre, size in taken)
        outside = ((centres < half) | (centres > room - half + 4)).any(axis=-1)
        best = np.argmin(np.minimum(covers, 20) + 30 * clashes + 60 * outside + np.abs(OFFSETS[:, 1]) / 12)
        taken.append((centres[best], half))
        across, up = OFFSETS[best]
        tie: dict[str, Any] = {"arrowstyle": "-", "color": MUTED, "linewidth": 0.5, "shrinkA": 0}
        axes.annotate(
            words,
            place,
            (across, up),
            textcoords="offset points",
            ha="left" if across > 0 else "right",
            va="center",
            fontsize=8,
            color=INK,
            arrowprops=tie | {"relpos": (int(across < 0), 0.5)} if up else None,
            path_effects=[withStroke(linewidth=2, foreground="white")],
            in_layout=False,
        )


def footnote(figure: Figure, *sentences: str) -> None:
    """Say under the figure, and in its alt text, what it leaves out or how to read it."""
    if lines := [sentence for sentence in sentences if sentence]:
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color=MUTED)
    # Alt text is never read as mathematics, so it needs no escapes.
    figure.set_label(" ".join([str(figure.get_label()), *lines]).replace(r"\$", "$"))


def sampling(fit: Fit, rows: PlotRows) -> str:
    if len(rows) == fit.n:
        return ""
    drawn = rows["random"].sum()
    return (
        f"Of {fit.n:,} rows, a random {drawn:,} are blue and {len(rows) - drawn:,} extreme ones purple. "
        "The gaps between the two are not real."
    )


def nothing_to_draw(reason: str) -> Figure:
    figure, (axes,) = canvas(reason, height=0.8)
    axes.text(0.5, 0.5, reason, ha="center", va="center", color=MUTED)
    axes.set_axis_off()
    return figure
