"""Plots of an analysis's residuals and influential rows."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..analysis.diagnostics import plot_data
from ..analysis.diagnostics.plot_rows import largest
from ..core.moments import Array
from .marks import LINE, about_rows, cloud, dots, flagging, footnote, name_flagged, nothing_to_draw
from .names import literal, literals
from .theme import BLUE, INK, MUTED, ORANGE, canvas, themed

PERFECT = "The fit is perfect: every residual is zero."
LIMIT: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": "--"}
MOST_RANKED, MOST_GROUPS = 8, 25


@themed
def residuals(analysis: Analysis) -> Figure:
    """The residuals and their squares against the fitted and the observed response, each with a smooth.

    Against the fitted response, a bend in the residuals means a missing curve, and a slope in their squares
    unequal spread. With weights, each residual is multiplied by the root of its weight.
    """
    if analysis.description.perfect:
        return nothing_to_draw(PERFECT)
    rows, response = analysis.plot_data.rows, literal(analysis.description.response)
    alt = f"Residuals and their squares against fitted and observed {response}, each with its local mean."
    figure, panels = canvas(alt, 2, 2, height=5, sharex="col", sharey="row")
    for column, (kind, x) in enumerate({"Fitted": rows["fitted"], "Observed": rows.matrix[:, -1]}.items()):
        draw_residuals(panels[column], analysis, x, named=not column)
        draw_spread(panels[column + 2], analysis, x, squared=True)
        panels[column + 2].set_xlabel(f"{kind} {response}")
    for axes in panels[1::2]:
        axes.set_ylabel("")
    footnote(
        figure,
        "The line is a local mean. It should be flat against the fitted values.",
        "Against the observed ones, even a sound model trends.",
        *about_rows(analysis),
    )
    return figure


@themed
def qq(analysis: Analysis) -> Figure:
    """The sorted standardised residuals against those of normal noise, with a pointwise band."""
    model = analysis.description
    if model.perfect:
        return nothing_to_draw(PERFECT)
    figure, (axes,) = canvas("A normal Q-Q plot of the standardised residuals.", height=3.8, width=5.6)
    draw_quantiles(axes, analysis)
    sampled = len(analysis.plot_data.rows) < model.n
    footnote(
        figure,
        f"With normal noise, each point has about a {100 * model.level:g}% chance to lie in the band.",
        f"Quantiles of all {model.n:,} rows are drawn, and the most extreme rows." if sampled else "",
        flagging(analysis),
        _undefined(analysis),
    )
    return figure


@themed
def influence(analysis: Analysis) -> Figure:
    """Each row's studentised residual against its leverage, and the largest Cook's distances by name."""
    if analysis.description.perfect:
        return nothing_to_draw(PERFECT)
    if analysis.description.df < 2:
        return nothing_to_draw("Too few rows: without any one of them, the fit is perfect.")
    alt = "Studentised residuals against leverage, beside the rows with the largest Cook's distances."
    figure, (left, right) = canvas(alt, 1, 2, height=3.7, width_ratios=[5, 2])
    remarks = draw_leverage(left, analysis)
    _rank_cooks(right, analysis)
    footnote(figure, *remarks, *about_rows(analysis))
    return figure


@themed
def dependence(analysis: Analysis) -> Figure:
    """The residuals by group or in order of time, whichever was named or else was found in the table."""
    if analysis.description.perfect:
        return nothing_to_draw(PERFECT)
    if analysis.plot_data.dependence() is None:
        return nothing_to_draw("There is no order in time, and any groups are absorbed or too small to draw.")
    figure, (axes,) = canvas("The residuals by group or in order of time.", width=5.6)
    footnote(figure, *draw_dependence(axes, analysis), *about_rows(analysis))
    return figure


def draw_dependence(axes: Axes, analysis: Analysis) -> list[str]:
    """Returns how to read it."""
    kind, x = analysis.plot_data.dependence() or ("", np.empty(0))
    if kind == "time":
        draw_residuals(axes, analysis, x)
        axes.set_xlabel("Steps in time")
        return ["Runs on one side of zero mean that neighbours in time are not independent."]
    errors, largest_groups = analysis.plot_data.rows["error"], pd.Series(x).value_counts().index
    place = largest_groups[:MOST_GROUPS].sort_values().get_indexer(pd.Index(x))
    cloud(axes, analysis, np.where(place < 0, np.nan, place), errors)
    fair = analysis.plot_data.rows["random"] & (place >= 0)
    axes.plot(pd.Series(errors[fair]).groupby(place[fair]).mean(), "_", color=LINE, markersize=8, mew=2)
    axes.axhline(0, color=INK, linewidth=0.8)
    chosen = f"{MOST_GROUPS} of the groups" if len(largest_groups) > MOST_GROUPS else "Groups"
    axes.set(xticks=[], xlabel=f"{chosen}, each with its mean", ylabel=_residual(analysis).capitalize())
    return ["A group that keeps to one side of zero has rows that are not independent."]


def draw_residuals(axes: Axes, analysis: Analysis, x: Array, named: bool = True) -> None:
    errors = analysis.plot_data.rows["error"]
    cloud(axes, analysis, x, errors)
    _local_mean(axes, analysis, x, errors)
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.set_ylabel(_residual(analysis).capitalize())
    if named:
        name_flagged(axes, analysis, x, errors)


def draw_spread(axes: Axes, analysis: Analysis, x: Array, squared: bool = False) -> None:
    sizes = np.abs(analysis.plot_data.rows["error"]) ** (2 if squared else 1)
    cloud(axes, analysis, x, sizes)
    _local_mean(axes, analysis, x, sizes, least=0)
    axes.set_ylabel(f"{'Squared' if squared else 'Size of the'} {_residual(analysis)}")


def draw_quantiles(axes: Axes, analysis: Analysis) -> None:
    rows = analysis.plot_data.rows
    points, band = plot_data.normal_quantiles(rows, analysis.description.level)
    axes.fill_between(band.expected, band.low, band.high, color=MUTED, alpha=0.18, linewidth=0)
    axes.plot(band.expected, band.expected, color=INK, linewidth=0.8)
    flagged = np.where(points.row < 0, False, rows["flagged"][points.row])
    dots(axes, points.expected.to_numpy(), points.value.to_numpy(), flagged=flagged)
    axes.set(xlabel="Expected of normal noise", ylabel="Standardised residual")
    by_row = points[points.row >= 0].set_index("row").reindex(range(len(rows)))
    name_flagged(axes, analysis, by_row.expected.to_numpy(), by_row.value.to_numpy())


def draw_leverage(axes: Axes, analysis: Analysis) -> list[str]:
    """Returns what a reader needs to know of the marks."""
    rows = analysis.plot_data.rows
    leverage, cooks = rows["leverage"], np.nan_to_num(rows["cooks"])
    high_leverage, outlier = analysis.plot_data.influence_limits()
    finite = np.isfinite(rows["studentized"])
    edge = 1.2 * np.max(np.abs(rows["studentized"][finite]), initial=outlier)
    studentized = np.clip(np.where(leverage == 1, 0, rows["studentized"]), -edge, edge)
    cloud(
        axes, analysis, leverage, np.where(leverage == 1, np.nan, studentized), 0.6 + 10 * cooks / cooks.max()
    )
    axes.plot(leverage[leverage == 1], studentized[leverage == 1], "x", color=INK, markersize=7)
    axes.axhline(0, color=INK, linewidth=0.8)
    for bound in (-outlier, outlier):
        axes.axhline(bound, **LIMIT)
    if high_leverage < 1:
        axes.axvline(high_leverage, **LIMIT)
    axes.set(xlabel="Leverage", ylabel="Studentised residual", xlim=(0, None))
    axes.margins(y=0.08)
    name_flagged(axes, analysis, leverage, studentized)
    return [
        "Dots grow with Cook's distance. Dashes mark twice the mean leverage and Bonferroni's outlier test.",
        "An infinite residual is drawn at the edge." if np.isinf(rows["studentized"]).any() else "",
        _undefined(analysis),
    ]


def _local_mean(axes: Axes, analysis: Analysis, x: Array, y: Array, least: float | None = None) -> None:
    fair = analysis.plot_data.rows["random"]
    along, mean = plot_data.smooth(x[fair], y[fair])
    axes.plot(along, np.clip(mean, least, None), color=LINE)


def _rank_cooks(axes: Axes, analysis: Analysis) -> None:
    rows = analysis.plot_data.rows
    top = largest(rows["cooks"], min(MOST_RANKED, np.isfinite(rows["cooks"]).sum()))
    places = np.arange(len(top))
    axes.barh(places, rows["cooks"][top], height=0.6, color=np.where(rows["flagged"][top], ORANGE, BLUE))
    axes.set_yticks(places, literals(rows.labels[top], 20), fontsize=8.5)
    axes.set(xlabel="Cook's distance", ylim=(len(top) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0, grid_alpha=0)
    axes.locator_params(axis="x", nbins=3)


def _residual(analysis: Analysis) -> str:
    return "residual" if analysis.description.design.weights is None else "weighted residual"


def _undefined(analysis: Analysis) -> str:
    pinned = (analysis.plot_data.rows["leverage"] == 1).any()
    return "A row of leverage 1 has no scaled residual." if pinned else ""
