"""Plots of an analysis that need no rows: its slopes and its correlations."""

from textwrap import fill

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..analysis.diagnostics.plot_data import strongest
from ..text import amount, two_places
from .marks import footnote, nothing_to_draw, slanted
from .names import literal, literals
from .theme import BLUE, INK, MUTED, ORANGE, WIDTH, canvas, themed

MOST_COLUMNS = 60
# The characters of a footnote that fit the figure.
LINE_LENGTH = 120
MOST_WITH_NUMBERS = 14


@themed
def coefficients(analysis: Analysis) -> Figure:
    """Each slope with its confidence interval, standardised so that different units can share an axis.

    The slopes in their own units stand at the right. Of more than 60, the largest are drawn.
    """
    model = analysis.description
    if not model.slopes:
        return nothing_to_draw("The model has no slopes.")
    scaled = analysis.plot_data.standardised(analysis.coefficients)
    scaled = scaled.iloc[strongest(scaled.estimate.to_numpy(), MOST_COLUMNS)]
    count, total = len(scaled), len(model.slopes)
    response, *names = literals([model.response, *scaled.index], 32)
    alt = f"The standardised slopes of {response}, each with its {100 * model.level:g}% confidence interval."
    figure, (axes,) = canvas(alt, height=1.3 + count * (0.27 if count < 25 else 0.17))
    clear = ((scaled.conf_low > 0) | (scaled.conf_high < 0)).to_numpy()
    colours, places = np.where(clear, BLUE, MUTED), np.arange(count)
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.hlines(places, scaled.conf_low, scaled.conf_high, colors=list(colours))
    axes.scatter(
        scaled.estimate, places, s=26, c=np.where(clear, BLUE, "white"), edgecolors=list(colours), zorder=3
    )
    size = 9 if count < 25 else 8
    axes.set_yticks(places, names, fontsize=size)
    axes.set_ylim(count - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    spread = "SD" if model.intercept else "root mean square"
    axes.set_xlabel(f"Change in {response} per {spread} of the predictor, in {spread}s")
    own = analysis.coefficients.loc[scaled.index, ["estimate", "conf_low", "conf_high"]].to_numpy()
    beside = axes.get_yaxis_transform()
    for place, (estimate, low, high) in enumerate(own):
        words = f"{amount(estimate)}  ({amount(low)} to {amount(high)})"
        axes.text(1.02, place, words, transform=beside, size=size - 0.5, va="center")
    axes.text(1.02, 1, "In the data's units", transform=axes.transAxes, va="bottom", weight="bold", size=8.5)
    footnote(
        figure,
        f"Lines are {100 * model.level:g}% confidence intervals. A filled dot's interval excludes zero.",
        "" if analysis.errors == "classical" else fill(literal(analysis.choice, 300), LINE_LENGTH),
        f"The {count} largest of {total:,} slopes are drawn." if count < total else "",
    )
    return figure


@themed
def correlations(analysis: Analysis) -> Figure:
    """A heat map of the correlations among the response and the model's columns.

    Of more than 60 columns, those most correlated with the response are drawn.
    """
    whole = analysis.correlations
    if len(whole) < 2:
        return nothing_to_draw("The model has no predictors.")
    kept = [0, *(1 + strongest(whole.to_numpy()[0, 1:], MOST_COLUMNS))]
    names = literals(whole.index[kept], 24)
    count = len(kept) - 1
    values = whole.to_numpy()[np.ix_(kept[1:], kept[:-1])]
    lower = np.tri(count, dtype=bool)
    side = min(0.9 + 0.45 * count, WIDTH - 1.6)
    margin = 0.065 * max(map(len, names))
    alt = f"A heat map of the correlations among {names[0]} and its predictors."
    figure, (axes,) = canvas(alt, height=side + 0.7 * margin, width=min(side + margin + 1.8, WIDTH))
    colours = LinearSegmentedColormap.from_list("correlation", [ORANGE, "#f7f7f7", BLUE])
    mesh = axes.pcolormesh(np.where(lower, values, np.nan), cmap=colours, vmin=-1, vmax=1, ec="white", lw=0.5)
    size, centres = float(np.clip(380 / count, 6, 9)), np.arange(count) + 0.5
    slant = slanted(40 if count < 25 else 90)
    axes.set_xticks(centres, names[:-1], fontsize=size, **slant)
    axes.set_yticks(centres, names[1:], fontsize=size)
    axes.get_xticklabels()[0].set_fontweight("bold")
    axes.set_ylim(count, 0)
    axes.tick_params(length=0, grid_alpha=0)
    axes.spines[:].set_visible(False)
    for i, j in np.argwhere(lower) if count <= MOST_WITH_NUMBERS else ():
        r = values[i, j]
        words = "–" if np.isnan(r) else two_places(r)
        colour = "white" if abs(r) > 0.8 else INK
        axes.text(j + 0.5, i + 0.5, words, ha="center", va="center", size=8, color=colour, in_layout=False)
    key = axes.inset_axes((0.9, 0.55, 0.025, 0.42) if count > 4 else (1.05, 0.05, 0.12 / side, 0.9))
    figure.colorbar(mesh, cax=key, ticks=[-1, 0, 1], label="Correlation").outline.set_visible(False)
    chosen = f"The {count} of {len(whole) - 1:,} columns most correlated with {names[0]} are drawn."
    footnote(figure, chosen if count < len(whole) - 1 else "")
    return figure
