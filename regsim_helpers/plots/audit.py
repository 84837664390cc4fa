"""Plots of the audit of one slope."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis.audit.result import Audit
from ..text import amount
from .marks import footnote
from .names import literal, literals
from .theme import BLUE, INK, MUTED, ORANGE, canvas, themed

# A longer curve is drawn as this many runs of neighbouring sets.
MOST_SETS = 256
MOST_TERMS, MOST_BENCHMARKS = 12, 4


@themed
def specification_curve(audit: Audit) -> Figure:
    """The slope under each set of the other terms, in order of size, above the terms that each set holds.

    The terms are in order of how far they move the slope. Of more than 12, the first are drawn.
    """
    count, table = min(len(audit.movers), MOST_TERMS), audit.specifications
    alt = f"The slope of {literal(audit.term)} under each set of the other terms."
    heights = [2.3, 0.2 + 0.2 * count][: 2 if count else 1]
    figure, panels = canvas(alt, len(heights), 1, 1.2 + sum(heights), sharex=True, height_ratios=heights)
    draw_curve(panels[0], audit)
    if count:
        panels[0].set_xlabel("")
        draw_terms(panels[1], audit)
    footnote(
        figure,
        f"Classical {100 * audit.level:g}% intervals, blue if they leave out zero. Orange: all terms.",
        "At the right, how far each term moves the slope on average as it enters." if count else "",
        "Shading is the share of neighbouring sets that hold the term." if len(table) > MOST_SETS else "",
        f"Of {len(audit.movers):,} terms, these move it most." if count < len(audit.movers) else "",
    )
    return figure


def draw_curve(axes: Axes, audit: Audit) -> None:
    """The upper panel of the specification curve."""
    table, order, starts = audit.specifications, *_runs(audit)
    # Evenly spaced sets stand for their runs, so that both extremes are drawn.
    drawn = table.iloc[order[np.linspace(0, len(order) - 1, len(starts)).round().astype(int)]]
    places, few = np.arange(len(drawn)), len(drawn) <= 64
    colours = np.where((drawn.conf_low > 0) | (drawn.conf_high < 0), BLUE, MUTED).tolist()
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.vlines(places, drawn.conf_low, drawn.conf_high, colors=colours, lw=1.5 if few else 1, alpha=0.45)
    axes.scatter(places, drawn.estimate, s=16 if few else 4, c=colours, zorder=3)
    whole = np.flatnonzero(order == len(table) - 1) * (len(drawn) - 1) / max(len(order) - 1, 1)
    axes.scatter(whole, table.estimate.iloc[-1], s=36, c=ORANGE, marker="D", zorder=4)
    axes.set(xticks=[], xlim=(-0.5, len(drawn) - 0.5), xlabel=_sets(audit))
    axes.set_ylabel(f"Slope of {literal(audit.term, 22)}")


def draw_terms(axes: Axes, audit: Audit) -> None:
    """The lower panel: which terms each set holds."""
    movers, (order, starts) = audit.movers.head(MOST_TERMS), _runs(audit)
    inside = [audit.specifications[name].to_numpy()[order] for name in movers.index]
    shares = np.add.reduceat(inside, starts, axis=1, dtype=np.int32) / np.diff(starts, append=len(order))
    edges = np.arange(len(starts) + 1) - 0.5
    for place, (row, shift) in enumerate(zip(shares, movers["shift"], strict=True)):
        colours = LinearSegmentedColormap.from_list("inside", ["#f3f3f3", MUTED if place else INK])
        gaps = {"ec": "white", "lw": 1} if len(starts) <= 64 else {"lw": 0, "rasterized": True}
        axes.pcolormesh(edges, [place - 0.36, place + 0.36], [row], cmap=colours, vmin=0, vmax=1, **gaps)
        words = f"{'+' if shift > 0 else ''}{amount(shift)}"
        axes.text(1.01, place, words, transform=axes.get_yaxis_transform(), size=8, va="center")
    axes.set_yticks(range(len(movers)), literals(movers.index, 20), size=8.5)
    axes.set(xticks=[], ylim=(len(movers) - 0.5, -0.5), xlabel=_sets(audit))
    axes.tick_params(length=0, grid_alpha=0)
    axes.spines[:].set_visible(False)


@themed
def sensitivity(audit: Audit) -> Figure:
    """The slope's interval under each kind of errors, and with a confounder as strong as each other term."""
    alt = f"The interval of {literal(audit.term)} under each kind of errors, and under confounding."
    bounded = audit.benchmarks.estimate.count()
    height = 1.2 + 0.26 * max(len(audit.intervals), min(bounded, MOST_BENCHMARKS) + 1)
    figure, panels = canvas(alt, 1, 2 if bounded else 1, height, sharex=True)
    draw_intervals(panels[0], audit)
    if bounded:
        draw_benchmarks(panels[1], audit)
    footnote(figure, f"{100 * audit.level:g}% intervals, blue if they leave out zero.")
    return figure


def draw_intervals(axes: Axes, audit: Audit) -> None:
    table = audit.intervals
    names = [f"{kind} (in use)" if used else kind for kind, used in table.in_use.items()]
    _intervals(axes, audit, names, table[["estimate", "conf_low", "conf_high"]].to_numpy())
    axes.set_title("By kind of errors")


def draw_benchmarks(axes: Axes, audit: Audit) -> None:
    table = audit.benchmarks.dropna(subset="estimate").head(MOST_BENCHMARKS)
    columns = ["estimate", "conf_low", "conf_high"]
    values = np.vstack([audit.coefficient[columns], table[columns]])
    _intervals(axes, audit, ["(none)", *literals(table.index, 18)], values)
    axes.set_title("With a confounder as strong as")


def _intervals(axes: Axes, audit: Audit, names: list[str], values: np.ndarray) -> None:
    (estimates, low, high), places = values.T, np.arange(len(names))
    colours = np.where((low > 0) | (high < 0), BLUE, MUTED).tolist()
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.hlines(places, low, high, colors=colours)
    axes.scatter(estimates, places, s=22, c=colours, zorder=3)
    axes.set_yticks(places, names, size=8.5)
    axes.set(ylim=(len(names) - 0.4, -0.6), xlabel=f"Slope of {literal(audit.term, 22)}")
    axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)


def _runs(audit: Audit) -> tuple[np.ndarray, np.ndarray]:
    """The sets in order of their slope, and where each drawn run of them starts."""
    order = np.argsort(audit.specifications.estimate.to_numpy(), kind="stable")
    return order, np.linspace(0, len(order), min(len(order), MOST_SETS), endpoint=False).astype(int)


def _sets(audit: Audit) -> str:
    table = audit.specifications
    return f"{len(table):,} {'' if table.attrs['exact'] else 'sampled '}sets of terms, in order of the slope"
