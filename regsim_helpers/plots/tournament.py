"""The tournament's results. Each function takes `Tournament.scores` by one label, `n` and `entrant`."""

from collections.abc import Mapping, Sequence
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from ..beyond.tournament import POOLED
from ..beyond.tournament_field import FROM_THE_PAPER, SHRINKAGE_NAMES
from .theme import BLUE, GREEN, INK, MUTED, ORANGE, canvas, themed

MEASURES = {
    "r2_lost": "R² lost on new rows, in points (lower is better)",
    "error": "Error of the slopes, in % of their length (lower is better)",
    "agreement": "Agreement between two data sets' choices, in % (higher is better)",
}
ROW_HEIGHT = 0.175
PALE, POOLED_GROUND = "#a9b8c6", "#f3f3f3"


@themed
def ranking(scores: pd.DataFrame, measure: str) -> Figure:
    """A bar for each entrant, with two Monte Carlo errors each side. Each panel has a scale of its own."""
    designs, ns, entrants = _levels(scores)
    figure, panels = canvas(
        f"Bars for each entrant, by design and number of rows. {MEASURES[measure]}.",
        rows=len(ns),
        columns=len(designs),
        height=0.6 + len(ns) * (0.75 + ROW_HEIGHT * len(entrants)),
        sharey=True,
    )
    for axes, (n, design) in zip(panels, product(ns, designs), strict=True):
        rows = scores.xs((design, n))
        values = rows[measure].round(9)
        best = values == (values.max() if measure == "agreement" else values.min())
        _bars(axes, rows, measure, color=np.where(best, GREEN, PALE))
        row = best.argmax()
        if values.iloc[row] < values.max() / 10:  # Too short a bar to show its colour.
            axes.text(values.max() / 8, row, f"← {values.iloc[row]:.2g}", color=GREEN, va="center")
        axes.set_title(f"{design.capitalize()},\nN = {n:,}")
        if design == POOLED:
            axes.set_facecolor(POOLED_GROUND)
    _name_rows(panels, entrants)
    figure.legend([Patch(color=GREEN)], ["Best in its panel"], loc="outside upper right")
    figure.supxlabel(MEASURES[measure])
    return figure


@themed
def kept(scores: pd.DataFrame, real: Mapping[str, int]) -> Figure:
    """Useless predictors kept, to the left, and real ones, to the right. `real` counts each design's."""
    designs, ns, entrants = _levels(scores)
    figure, panels = canvas(
        "Bars for each rule at its own size: useless predictors kept to the left, real ones to the right.",
        rows=len(ns),
        columns=len(designs),
        height=0.8 + len(ns) * (0.4 + ROW_HEIGHT * len(entrants)),
        sharex="col",
        sharey=True,
    )
    for axes, (n, design) in zip(panels, product(ns, designs), strict=True):
        rows = scores.xs((design, n))
        _bars(axes, rows, "false", side=-1, color=ORANGE, label="Useless and kept")
        _bars(axes, rows, "true", color=BLUE, label="Real and kept")
        count = fmean(real[name] for name in designs[1:]) if design == POOLED else real[design]
        axes.axvline(count, color=INK, linestyle="--", linewidth=0.9, label="All the real ones")
        axes.xaxis.set_major_formatter(lambda value, _: f"{abs(value):g}")
        axes.set_title(f"{design.capitalize()}, N = {n:,}")
    _name_rows(panels, entrants)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    figure.supxlabel("Predictors kept, on average")
    return figure


@themed
def choices(scores: pd.DataFrame, real: Mapping[str, pd.Series]) -> Figure:
    """How often each rule keeps each predictor, at one N. `real` flags each design's real predictors."""
    designs, (n,), entrants = _levels(scores)
    figure, panels = canvas(
        f"Grid of how often each rule keeps each predictor at N = {n:,}: real blue, useless orange.",
        columns=len(designs),
        height=1.1 + 1.4 * ROW_HEIGHT * len(entrants),
        sharey=True,
    )
    for axes, design in zip(panels, designs, strict=True):
        flags = real[design]
        rates = scores.xs((design, n))[flags.index].to_numpy()
        for wanted, colours in [(True, "Blues"), (False, "Oranges")]:
            axes.imshow(np.where(flags == wanted, rates, np.nan), colours, vmin=0, vmax=125, aspect="auto")
        for (row, column), rate in np.ndenumerate(rates):
            colour = "white" if rate > 75 else INK
            axes.text(column, row, f"{rate:.0f}", ha="center", va="center", fontsize=7.5, color=colour)
        axes.set_xticks(range(len(flags)), flags.index, fontsize=8.5)
        axes.set_title(design.capitalize())
        axes.grid(False)
    _name_rows(panels, entrants)
    figure.supxlabel("Percent of data sets in which the predictor is kept. Blue: real. Orange: useless.")
    return figure


def _bars(axes: Axes, rows: pd.DataFrame, measure: str, side: int = 1, **style: Any) -> None:
    whiskers = {"xerr": 2 * rows[f"{measure}_mcse"], "error_kw": {"linewidth": 0.8, "ecolor": INK}}
    axes.barh(np.arange(len(rows)), side * rows[measure], 0.7, **whiskers, **style)
    axes.grid(False, axis="y")


def _levels(scores: pd.DataFrame) -> list[list]:
    return [list(scores.index.unique(level)) for level in range(3)]


def _name_rows(panels: Sequence[Axes], entrants: Sequence[str]) -> None:
    """The paper's rules are in bold. A line parts them from the other rules, and those from shrinkage."""
    kinds = [(name in FROM_THE_PAPER.values(), name in SHRINKAGE_NAMES.values()) for name in entrants]
    for axes in panels:
        axes.set_yticks(range(len(entrants)), entrants)
        axes.set_ylim(len(entrants) - 0.5, -0.5)
        axes.tick_params(axis="y", length=0)
        for label, (bold, _) in zip(axes.get_yticklabels(), kinds, strict=False):
            label.set_fontweight("bold" if bold else "normal")
        for row in range(1, len(kinds)):
            if kinds[row] != kinds[row - 1]:
                axes.axhline(row - 0.5, color=MUTED, linewidth=0.6)
