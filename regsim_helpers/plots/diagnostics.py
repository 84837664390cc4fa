"""Plots of an analysis's residuals and influential rows."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..analysis.diagnostics import plot_data
from ..analysis.diagnostics.plot_rows import PlotRows, largest, plot_rows
from .marks import dots, footnote, name_points, nothing_to_draw, sampling
from .names import literal, literals
from .theme import BLUE, INK, MUTED, ORANGE, canvas, themed

PERFECT = "The fit is perfect: every residual is zero."
LIMIT: dict[str, Any] = {"color": MUTED, "linewidth": 0.9, "linestyle": "--"}


@themed
def residuals(analysis: Analysis) -> Figure:
    """The residuals and their squares against the fitted and the observed response, each with a smooth.

    A bend at the top left means a missing curve, and a slope at the bottom left unequal spread. With weights,
    each residual is multiplied by the root of its weight.
    """
    fit = analysis.engine
    if fit.perfect:
        return nothing_to_draw(PERFECT)
    rows, response = plot_rows(fit), literal(fit.specification.response.name)
    alt = f"Residuals and their squares against fitted and observed {response}, each with its local mean."
    figure, panels = canvas(alt, 2, 2, height=5, sharex="col", sharey="row")
    errors, fair = rows["error"], rows["random"]
    for column, (kind, x) in enumerate({"Fitted": rows["fitted"], "Observed": rows.matrix[:, -1]}.items()):
        for axes, y, least in ((panels[column], errors, None), (panels[column + 2], errors**2, 0)):
            dots(axes, x, y, fair)
            along, mean = plot_data.smooth(x[fair], y[fair])
            axes.plot(along, np.clip(mean, least, None), color=ORANGE)
        panels[column].axhline(0, color=INK, linewidth=0.8)
        panels[column + 2].set_xlabel(f"{kind} {response}")
    word = "residual" if fit.specification.weights is None else "weighted residual"
    panels[0].set_ylabel(word.capitalize())
    panels[2].set_ylabel(f"Squared {word}")
    worst = largest(np.abs(errors), 3)
    name_points(panels[0], rows["fitted"][worst], errors[worst], list(rows.labels[worst]))
    footnote(
        figure,
        "The line is a local mean. It should be flat on the left. Even a sound model trends on the right.",
        sampling(fit, rows),
    )
    return figure


@themed
def qq(analysis: Analysis) -> Figure:
    """The sorted standardised residuals against those of normal noise, with a pointwise band."""
    fit = analysis.engine
    if fit.perfect:
        return nothing_to_draw(PERFECT)
    rows = plot_rows(fit)
    points, band = plot_data.normal_quantiles(rows, fit.level)
    figure, (axes,) = canvas("A normal Q-Q plot of the standardised residuals.", height=3.8, width=5.6)
    axes.fill_between(band.expected, band.low, band.high, color=MUTED, alpha=0.18, linewidth=0)
    axes.plot(band.expected, band.expected, color=INK, linewidth=0.8)
    dots(axes, points.expected.to_numpy(), points.value.to_numpy())
    axes.set(xlabel="Expected of normal noise", ylabel="Standardised residual")
    worst = points.iloc[largest(points.value.abs().to_numpy(), 3)]
    name_points(axes, worst.expected.to_numpy(), worst.value.to_numpy(), list(rows.labels[worst.row]))
    footnote(
        figure,
        f"With normal noise, each point has about a {100 * fit.level:g}% chance to lie in the band.",
        f"Quantiles of all {fit.n:,} rows are drawn, and the most extreme rows." * (len(rows) < fit.n),
        _undefined(rows),
    )
    return figure


@themed
def influence(analysis: Analysis) -> Figure:
    """Each row's studentised residual against its leverage, and the largest Cook's distances by name."""
    fit = analysis.engine
    if fit.perfect:
        return nothing_to_draw(PERFECT)
    if fit.df < 2:
        return nothing_to_draw("Too few rows: without any one of them, the fit is perfect.")
    rows = plot_rows(fit)
    leverage, cooks = rows["leverage"], np.nan_to_num(rows["cooks"])
    high_leverage, outlier, influential = plot_data.influence_limits(fit)
    alt = "Studentised residuals against leverage, beside the rows with the largest Cook's distances."
    figure, (cloud, ranking) = canvas(alt, 1, 2, height=3.7, width_ratios=[5, 2])
    # An infinite residual, off rows that fit perfectly, is drawn at the edge.
    finite = np.isfinite(rows["studentized"])
    edge = 1.2 * np.max(np.abs(rows["studentized"][finite]), initial=outlier)
    studentized = np.clip(np.where(leverage == 1, 0, rows["studentized"]), -edge, edge)
    sizes = 0.6 + 10 * cooks / cooks.max()
    dots(cloud, leverage, np.where(leverage == 1, np.nan, studentized), rows["random"], sizes)
    pinned = np.flatnonzero(leverage == 1)
    cloud.plot(leverage[pinned], studentized[pinned], "x", color=ORANGE, markersize=7)
    cloud.axhline(0, color=INK, linewidth=0.8)
    for bound in (-outlier, outlier):
        cloud.axhline(bound, **LIMIT)
    if high_leverage < 1:
        cloud.axvline(high_leverage, **LIMIT)
    cloud.set(xlabel="Leverage", ylabel="Studentised residual", xlim=(0, None))
    cloud.margins(y=0.08)
    worst = [*pinned[:2], *largest(cooks, 3), *largest(np.abs(studentized), 1), *largest(leverage, 1)]
    worst = list(dict.fromkeys(worst))
    name_points(cloud, leverage[worst], studentized[worst], list(rows.labels[worst]))
    _rank_cooks(ranking, rows, influential)
    footnote(
        figure,
        "Dots grow with Cook's distance. Dashes mark twice the mean leverage and Bonferroni's outlier test.",
        f"A Cook's distance past {influential:.2f}, the median of F, is flagged as influential.",
        "An infinite residual is drawn at the edge." * bool(np.isinf(rows["studentized"]).any()),
        _undefined(rows),
        sampling(fit, rows),
    )
    return figure


def _rank_cooks(axes: Axes, rows: PlotRows, influential: float) -> None:
    top = largest(rows["cooks"], min(8, np.isfinite(rows["cooks"]).sum()))
    cooks, places = rows["cooks"][top], np.arange(len(top))
    axes.barh(places, cooks, height=0.6, color=np.where(cooks > influential, ORANGE, BLUE))
    axes.set_yticks(places, literals(rows.labels[top], 20), fontsize=8.5)
    if cooks[0] > influential / 3:
        axes.axvline(influential, **LIMIT)
    axes.set(xlabel="Cook's distance", ylim=(len(top) - 0.5, -0.5))
    axes.tick_params(axis="y", length=0, grid_alpha=0)
    axes.locator_params(axis="x", nbins=3)


def _undefined(rows: PlotRows) -> str:
    return "A row of leverage 1 has no scaled residual." * bool((rows["leverage"] == 1).any())
