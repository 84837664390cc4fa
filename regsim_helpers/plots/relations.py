"""Plots of the response against each predictor: as it is, and with the other predictors taken out."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..analysis.diagnostics import plot_data
from ..analysis.diagnostics.plot_rows import PlotRows, largest, plot_rows
from ..errors import InputError
from ..text import number
from .marks import dots, footnote, name_points, nothing_to_draw, sampling, slanted
from .names import literals
from .theme import GRID, ORANGE, WIDTH, canvas, themed

PANELS, MOST_PANELS, MOST_LEVEL_NAMES = 12, 60, 20


@themed
def scatter(analysis: Analysis, terms: str | Sequence[str] | None = None) -> Figure:
    """The response against each predictor alone, with its least-squares line, or the mean of each level.

    Args:
        analysis: The fitted model.
        terms: The terms or model columns to draw; by default the 12 most correlated with the response.
    """
    fit = analysis.engine
    rows, coding = plot_rows(fit), fit.model.coding
    predictors = plot_data.predictor_values(fit, rows)
    names = list(predictors)
    if not names:
        return nothing_to_draw("The model has no predictors.")
    if terms is None:
        r = np.abs(np.nan_to_num(fit.everything.correlation[-1]))
        strength = np.array([r[list(columns)].max() for columns, _ in predictors.values()])
        names = [names[j] for j in plot_data.strongest(strength, PANELS)]
    else:
        owner = {j: name for name, (columns, _) in predictors.items() for j in columns}
        names = list(
            dict.fromkeys(owner[j] for j in plot_data.named_columns(coding.terms, coding.names, terms))
        )
    response, *labels = literals([fit.specification.response.name, *names], 26)
    figure, panels = _panels(f"Scatter plots of {response} against each predictor.", len(names), sharey=True)
    for axes, name, label in zip(panels, names, labels, strict=True):
        (column, *_), x = predictors[name]
        if isinstance(x, pd.Categorical):
            _by_level(axes, x, rows)
        else:
            dots(axes, x, rows.matrix[:, -1], rows["random"], rows["weight"])
            intercept, slope = plot_data.simple_line(fit, column)
            ends = np.array([x.min(), x.max()])
            axes.plot(ends, intercept + slope * ends, color=ORANGE, scaley=False)
        axes.set(xlabel=label, ylabel="")
    figure.supylabel(response)
    chosen = f"The {PANELS} of {len(predictors):,} predictors most correlated with {response} are drawn."
    footnote(figure, chosen * (terms is None and len(predictors) > PANELS), *_about_rows(analysis, rows))
    return figure


@themed
def added_variable(analysis: Analysis, terms: str | Sequence[str] | None = None) -> Figure:
    """What the other predictors leave unexplained of the response, against the same of each predictor.

    The line's slope is the predictor's coefficient, and the drawn row that pulls hardest on it is named.

    Args:
        analysis: The fitted model.
        terms: The terms or model columns to draw; by default the 12 with the largest standardised slopes.
    """
    fit = analysis.engine
    if not fit.names:
        return nothing_to_draw("The model has no slopes.")
    if terms is None:
        scaled = plot_data.standardised_slopes(fit, analysis.coefficients)
        columns = list(plot_data.strongest(scaled.estimate.to_numpy(), PANELS))
    else:
        columns = plot_data.named_columns(fit.terms, fit.names, terms)
    rows = plot_rows(fit)
    response, *labels = literals([fit.specification.response.name, *(fit.names[j] for j in columns)], 20)
    figure, panels = _panels(f"Added-variable plots of {response}, one for each predictor.", len(columns))
    for axes, column, label in zip(panels, columns, labels, strict=True):
        x, y = plot_data.added_variable(fit, rows, column)
        slope, ends = fit.ols.slopes[column], np.array([x.min(), x.max()])
        dots(axes, x, y, rows["random"], rows["weight"])
        axes.plot(ends, slope * ends, color=ORANGE)
        axes.set_xlabel(f"{label} | others", size=9)
        axes.set_title(f"slope {number(slope).replace('-', '−')}", fontweight="normal", size=9, loc="right")
        if not fit.perfect:
            worst = largest(plot_data.pull_on_slope(rows, x), 1)
            name_points(axes, x[worst], y[worst], list(rows.labels[worst]))
    figure.supylabel(f"{response} | others")
    chosen = f"The {PANELS} largest of {len(fit.names):,} standardised slopes are drawn."
    footnote(
        figure,
        '"| others" is what the other predictors leave unexplained.',
        chosen * (terms is None and len(fit.names) > PANELS),
        *_about_rows(analysis, rows),
    )
    return figure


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


def _by_level(axes: Axes, levels: pd.Categorical, rows: PlotRows) -> None:
    import seaborn

    count, y, fair = len(levels.categories), rows.matrix[:, -1], rows["random"]
    jitter = np.random.default_rng(0).uniform(-0.25, 0.25, len(y))
    dots(axes, levels.codes + jitter, y, rows["random"], rows["weight"])
    if count > MOST_LEVEL_NAMES:
        axes.set_xticks([(count - 1) / 2], [f"{count:,} levels"])
        return
    sample = {"x": levels.codes[fair], "y": y[fair], "order": range(count), "ax": axes}
    seaborn.violinplot(**sample, inner=None, cut=0, density_norm="width", color=GRID, linewidth=0, zorder=0.8)
    seaborn.pointplot(
        **sample, weights=rows["weight"][fair], errorbar=None, color=ORANGE, marker="_", ms=16, linestyle=""
    )
    names = literals(levels.categories, 14)
    crowded = count * max(map(len, names)) > 27
    slant = slanted(40 if count < 9 else 90) if crowded else {}
    axes.set_xticks(range(count), names, fontsize=8 if count < 13 else 6.5, **slant)
    axes.set_xlim(-0.5, count - 0.5)


def _about_rows(analysis: Analysis, rows: PlotRows) -> list[str]:
    weighted = analysis.engine.specification.weights is not None
    return ["Larger dots have more weight." * weighted, sampling(analysis.engine, rows)]
