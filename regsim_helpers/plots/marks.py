"""Marks that the plots of an analysis share."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis import Analysis
from ..core.moments import Array
from .names import literals
from .theme import BLUE, INK, MUTED, ORANGE, PURPLE, canvas

# Orange is for flagged rows, so a line through a cloud has another colour.
LINE = "#0b3568"
# More names than this would hide the cloud.
MOST_NAMED = 5
# Where a point's name may start, in points from it.
OFFSETS = np.array([(across, up) for up in (0, 11, -11, 22, -22, 33, -33) for across in (8, -8)])


def slanted(degrees: int) -> dict[str, Any]:
    """The settings for tick labels that hang from their ticks at an angle."""
    return {"rotation": degrees, "ha": "right", "va": "center", "rotation_mode": "anchor"}


def dots(axes: Axes, x: Array, y: Array, fair: Any = True, sizes: Any = 1.0, flagged: Any = False) -> None:
    """A cloud of rows: the more there are, the smaller and fainter.

    Rows that are `flagged`, and those that are not `fair`, being kept as extremes, get colours of their own.
    `sizes` multiplies the areas.
    """
    crowd = max(len(x), 100) / 100
    area, alpha = 18 / crowd**0.35, 0.7 / crowd**0.2
    palette = to_rgba_array([(PURPLE, alpha), (BLUE, alpha), (ORANGE, 0.9)])
    colours = palette[np.atleast_1d(np.where(flagged, 2, fair))]
    areas = np.maximum(area * np.clip(sizes, 0.2, 25), np.where(flagged, 18, 0))
    axes.scatter(x, y, s=areas, c=colours, linewidths=0)
    for axis, most in ((axes.xaxis, 5), (axes.yaxis, 6)):
        axis.set_major_locator(MaxNLocator(most, steps=[1, 2, 5, 10]))


def cloud(axes: Axes, analysis: Analysis, x: Array, y: Array, sizes: Any = 1.0) -> None:
    """A dot for each of the rows that the analysis draws."""
    rows = analysis.plot_data.rows
    dots(axes, x, y, rows["random"], sizes, rows["flagged"])


def name_flagged(axes: Axes, analysis: Analysis, x: Array, y: Array, most: int = MOST_NAMED) -> None:
    """Name the worst of the rows that the findings flag. `x` and `y` have a value for each drawn row."""
    names = analysis.plot_data.flagged_names
    places = [place for place in names if np.isfinite(x[place] + y[place])][:most]
    _name_points(axes, x[places], y[places], [names[place] for place in places])


def _name_points(axes: Axes, x: Array, y: Array, names: Sequence[object]) -> None:
    """Name points. Each name takes the nearby place where it covers least of the cloud and of other names."""
    limits = np.array([axes.get_xlim(), axes.get_ylim()])
    # Places are in points from the axes' corner. The layout is not final, so sizes are estimates.
    room = 72 * np.array(axes.bbox.size) / axes.figure.dpi

    def placed(values: Any) -> Array:
        return (values - limits[:, 0]) / np.diff(limits)[:, 0] * room

    others, named = placed(np.ma.filled(axes.collections[-1].get_offsets(), np.nan)), placed(np.c_[x, y])
    taken = [(point, np.array([4, 4])) for point in named]
    for place, point, words in zip(zip(x, y, strict=True), named, literals(names, 26), strict=True):
        half = np.array([2.4 * len(words), 4.5])
        centres = point + OFFSETS + np.sign(OFFSETS) * [half[0], 0]
        covers = (np.abs(others - centres[:, None]) < half + 2).all(axis=-1).sum(axis=-1)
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
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5},
            in_layout=False,
        )


def footnote(figure: Figure, *sentences: str) -> None:
    """Say under the figure, and in its alt text, what it leaves out or how to read it."""
    if lines := [sentence for sentence in sentences if sentence]:
        figure.supxlabel("\n".join(lines), x=0.01, ha="left", fontsize=8, color=MUTED)
    # Alt text is never read as mathematics, so it needs no escapes.
    figure.set_label(" ".join([str(figure.get_label()), *lines]).replace(r"\$", "$"))


def flagging(analysis: Analysis) -> str:
    return "Orange marks the rows that the findings flag." if analysis.plot_data.flagged_names else ""


def about_rows(analysis: Analysis) -> list[str]:
    """What a reader must know of a cloud's colours and values."""
    rows, model, remarks = analysis.plot_data.rows, analysis.description, [flagging(analysis)]
    if model.design.absorb:
        remarks.append("The absorbed effects are taken out of every value, and its overall mean put back.")
    if model.imputations:
        remarks.append(f"The rows are those of the first of {model.imputations} completed tables.")
    if len(rows) < model.n:
        drawn = rows["random"].sum()
        remarks.append(
            f"Of {model.n:,} rows, a random {drawn:,} and {len(rows) - drawn:,} extreme ones (purple) are "
            "drawn. The gaps between are not real."
        )
    return remarks


def nothing_to_draw(reason: str) -> Figure:
    figure, (axes,) = canvas(reason, height=0.8)
    axes.text(0.5, 0.5, reason, ha="center", va="center", color=MUTED)
    axes.set_axis_off()
    return figure
