"""What shrinkage does to the slopes of an analysis, and to its error on new rows."""

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis import Analysis
from ..analysis.shrinkage import Shrinkage
from .marks import footnote, nothing_to_draw
from .names import literals
from .theme import BLUE, GRID, INK, MUTED, ORANGE, canvas, label_ends, themed

MOST_NAMED = 12
TITLES = {"ridge": "Ridge", "lasso": "Lasso", "elastic_net": "Elastic net", "pls": "PLS"}


@themed
def lasso_path(analysis: Analysis) -> Figure:
    """The lasso's standardised slopes, from all zero to least squares. The largest are named."""
    slopes = analysis.description.slopes
    if not slopes:
        return nothing_to_draw("The model has no slopes to shrink.")
    betas = (analysis.lasso_path()[slopes] * analysis.plot_data.standardising).to_numpy()
    sizes = np.abs(betas).sum(axis=1)
    budget = 100 * sizes / (sizes[-1] or 1)
    figure, (axes,) = canvas("Lines of each standardised slope as the lasso's penalty is lifted.", height=3.8)
    named = np.sort(np.argsort(-np.abs(betas[-1]).round(10), kind="stable")[:MOST_NAMED])
    palette = [
        to_hex(colour) for colour in [*colormaps["Dark2"](range(8)), *colormaps["tab10"]([0, 3, 9]), INK]
    ]
    del palette[len(named) :]
    axes.plot(budget, np.delete(betas, named, axis=1), color=GRID, linewidth=1)
    for column, colour in zip(named, palette, strict=True):
        axes.plot(budget, betas[:, column], color=colour, linewidth=1.4)
    axes.axhline(0, color=MUTED, linewidth=0.8)
    axes.set(xlim=(0, 100), ylabel="Standardised slope")
    axes.set_xlabel("Total size of the slopes, in % of that without a penalty")
    names = literals(slopes[j] for j in named)
    ends = {name: (100.0, beta) for name, beta in zip(names, betas[-1, named], strict=True)}
    label_ends(axes, ends, palette)
    if len(named) < len(slopes):
        footnote(figure, f"The {len(named)} largest of {len(slopes):,} slopes are named.")
    return figure


@themed
def cross_validation(shrinkage: Shrinkage) -> Figure:
    """Each method's cross-validated error at every setting, beside that of least squares."""
    curves = shrinkage.curves[shrinkage.curves.method != "ols"].groupby("method", sort=False)
    if not len(curves):
        return nothing_to_draw("Least squares has no setting to tune.")
    figure, panels = canvas(
        "Cross-validated error against each method's amount of shrinkage, with the chosen one marked.",
        columns=len(curves),
        height=2.9,
        sharey=True,
    )
    for axes, (method, curve) in zip(panels, curves, strict=True):
        low, high = curve.cv_rmse - curve.cv_rmse_se, curve.cv_rmse + curve.cv_rmse_se
        axes.fill_between(curve.setting, low, high, color=BLUE, alpha=0.15, linewidth=0, label="± 1 SE")
        axes.plot(curve.setting, curve.cv_rmse, color=BLUE)
        axes.axhline(shrinkage.tuning.cv_rmse["ols"], color=MUTED, linestyle="--", linewidth=1, label="OLS")
        axes.plot(curve.setting[curve.chosen], curve.cv_rmse[curve.chosen], "o", color=ORANGE, label="Chosen")
        axes.set_title(TITLES[str(method)])
        if method == "pls":
            axes.set_xlabel("Components")
            axes.xaxis.set_major_locator(MaxNLocator(4, integer=True))
        else:
            axes.set(xlabel="Penalty", xscale="log")
            axes.invert_xaxis()
    panels[0].set_ylabel("Typical error on held-out rows")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    return figure
