"""Plots of the response against each predictor: as it is, and with the other predictors taken out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..analysis.diagnostics.plot_data import strongest
from ..errors import InputError
from ..text import amount
from .marks import (
    LINE,
    MOST_NAMED,
    about_rows,
    cloud,
    footnote,
    name_flagged,
    nothing_to_draw,
    slanted,
)
from .names import literals
from .theme import GRID, WIDTH, canvas, themed

PANELS, MOST_PANELS, MOST_LEVEL_NAMES = 12, 60, 20


@themed
def scatter(analysis: Analysis, terms: str | Sequence[str] | None = None) -> Figure:
    """The response against each predictor alone, with its least-squares line, or the mean of each level.

    Args:
        analysis: The fitted model.
        terms: The terms or model columns to draw; by default the 12 most correlated with the response.
    """
    rows, relations = analysis.plot_data.rows, analysis.plot_data.relations(terms)
    if not relations:
        return nothing_to_draw("The model has no predictors.")
    names = list(relations)
    if terms is None:
        names = [names[j] for j in strongest(np.array([r.strength for r in relations.values()]), PANELS)]
    response, *labels = literals([analysis.description.response, *names], 26)
    figure, panels = _panels(f"Scatter plots of {response} against each predictor.", len(names), sharey=True)
    for axes, name, label in zip(panels, names, labels, strict=True):
        x, line = relations[name].values, relations[name].line
        if isinstance(x, pd.Categorical):
            _by_level(axes, analysis, x)
        elif line is not None:
            cloud(axes, analysis, x, rows.matrix[:, -1], rows["weight"])
            ends = np.array([x.min(), x.max()])
            axes.plot(ends, line[0] + line[1] * ends, color=LINE, scaley=False)
        axes.set(xlabel=label, ylabel="")
    figure.supylabel(response)
    chosen = f"The {PANELS} of {len(relations):,} predictors most correlated with {response} are drawn."
    footnote(figure, chosen if len(names) < len(relations) else "", *_about_weighted_rows(analysis))
    return figure


@themed
def added_variable(analysis: Analysis, terms: str | Sequence[str] | None = None) -> Figure:
    """What the other predictors leave unexplained of the response, against the same of each predictor.

    The line's slope is the predictor's coefficient.

    Args:
        analysis: The fitted model.
        terms: The terms or model columns to draw; by default the 12 with the largest standardised slopes.
    """
    model = analysis.description
    if not model.slopes:
        return nothing_to_draw("The model has no slopes.")
    if terms is None:
        scaled = analysis.plot_data.standardised(analysis.coefficients).estimate
        names = list(scaled.index[strongest(scaled.to_numpy(), PANELS)])
    else:
        names = analysis.plot_data.slopes_called(terms)
    response, *labels = literals([model.response, *names], 20)
    figure, panels = _panels(f"Added-variable plots of {response}, one for each predictor.", len(names))
    for axes, name, label in zip(panels, names, labels, strict=True):
        draw_added_variable(axes, analysis, name, most_named=1)
        axes.set_xlabel(f"{label} | others", size=9)
    figure.supylabel(f"{response} | others")
    chosen = f"The {PANELS} largest of {len(model.slopes):,} standardised slopes are drawn."
    footnote(
        figure,
        '"| others" is what the other predictors leave unexplained.',
        chosen if terms is None and len(model.slopes) > PANELS else "",
        *_about_weighted_rows(analysis),
    )
    return figure


def draw_added_variable(axes: Axes, analysis: Analysis, name: str, most_named: int = MOST_NAMED) -> None:
    x, y, slope = analysis.plot_data.added_variable(name)
    ends = np.array([x.min(), x.max()])
    cloud(axes, analysis, x, y, analysis.plot_data.rows["weight"])
    axes.plot(ends, slope * ends, color=LINE)
    axes.set_title(f"slope {amount(slope)}", fontweight="normal", size=9, loc="right")
    name_flagged(axes, analysis, x, y, most_named)


def _panels(alt: str, count: int, sharey: bool = False) -> tuple[Figure, list[Axes]]:
    if count > MOST_PANELS:
        raise InputError(f"These terms need {count:,} panels, and a figure holds {MOST_PANELS}. Name fewer.")
    across = 2 if count == 4 else min(count, 3)
    down = -(-count // across)
    height = 3.3 if down == 1 else 0.3 + 2.2 * down
    figure, panels = canvas(alt, down, across, height, WIDTH if count > 1 else 5.2, sharey=sharey)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _by_level(axes: Axes, analysis: Analysis, levels: pd.Categorical) -> None:
    import seaborn

    rows = analysis.plot_data.rows
    count, y, fair = len(levels.categories), rows.matrix[:, -1], rows["random"]
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(y))
    cloud(axes, analysis, levels.codes + jitter, y, rows["weight"])
    if count > MOST_LEVEL_NAMES:
        axes.set_xticks([(count - 1) / 2], [f"{count:,} levels"])
        return
    sample = {"x": levels.codes[fair], "y": y[fair], "order": range(count), "ax": axes}
    seaborn.violinplot(**sample, inner=None, cut=0, density_norm="width", color=GRID, linewidth=0, zorder=0.8)
    seaborn.pointplot(
        **sample, weights=rows["weight"][fair], errorbar=None, color=LINE, marker="_", ms=16, linestyle=""
    )
    names = literals(levels.categories, 14)
    crowded = count * max(map(len, names)) > 27
    slant = slanted(40 if count < 9 else 90) if crowded else {}
    axes.set_xticks(range(count), names, fontsize=8 if count < 13 else 6.5, **slant)
    axes.set_xlim(-0.5, count - 0.5)


def _about_weighted_rows(analysis: Analysis) -> list[str]:
    weights = "" if analysis.description.design.weights is None else "Larger dots have more weight."
    return [weights, *about_rows(analysis)]
