"""Plots of how R² is shared out."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis import Analysis
from ..text import number
from .marks import footnote
from .names import literal, literals
from .theme import BLUE, INK, ORANGE, PREDICTOR_COLOURS, canvas, themed

MOST_TERMS = 60
TITLES = {
    "shapley": "Shapley",
    "pratt": "Pratt",
    "car": "CAR",
    "johnson": "Johnson",
    "first": "First",
    "last": "Last",
}


@themed
def importance(shares: Analysis | pd.DataFrame) -> Figure:
    """Shapley shares of R², largest first. Of more than 60 terms, the largest are drawn.

    Args:
        shares: An analysis, or a table from its `importance`. One with resamples adds intervals and ranks.
    """
    whole = shares.importance() if isinstance(shares, Analysis) else shares
    table = largest_first(whole).head(MOST_TERMS)
    count, resampled = len(table), "shapley_low" in table
    alt = f"Bars of each term's Shapley share of R². The largest is that of {literals(table.index, 32)[0]}."
    figure, (axes,) = canvas(alt, height=1.3 + count * (0.27 if count < 25 else 0.17))
    places, size = np.arange(count), 9 if count < 25 else 8
    axes.barh(places, table.shapley, 0.68, color=BLUE, alpha=0.45 if resampled else 0.85)
    _name_rows(axes, table.index, size)
    axes.set_xlabel("Share of the variation in the response")
    beside = {"Share": [f"{share:.1%}" for share in table.shapley]}
    if resampled:
        axes.hlines(places, table.shapley_low, table.shapley_high, color=INK, linewidth=1.2)
        ranks = zip(table.rank_low, table.rank_high, strict=True)
        beside["Rank"] = [f"{low}" if low == high else f"{low} to {high}" for low, high in ranks]
    for across, (title, cells) in zip([38, 88], beside.items(), strict=False):
        style: dict[str, Any] = {
            "xytext": (across, 0),
            "textcoords": "offset points",
            "ha": "right",
            "size": size,
        }
        axes.annotate(title, (1, 1), xycoords="axes fraction", va="bottom", weight="bold", **style)
        for place, cell in enumerate(cells):
            axes.annotate(cell, (1, place), xycoords=axes.get_yaxis_transform(), va="center", **style)
    axes.set_xlim(left=0)
    axes.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    footnote(figure, *remarks_on_shares(whole, count))
    return figure


@themed
def measures(table: pd.DataFrame) -> Figure:
    """The six measures of a table from `importance`, side by side on one scale."""
    table = largest_first(table).head(MOST_TERMS)
    alt = "Six panels of bars, one for each measure of importance, with a bar for each term."
    figure, panels = canvas(alt, 2, 3, height=1.2 + 0.42 * len(table), sharex=True, sharey=True)
    for axes, (measure, title) in zip(panels, TITLES.items(), strict=True):
        axes.barh(range(len(table)), table[measure], 0.7, color=np.where(table[measure] < 0, ORANGE, BLUE))
        axes.axvline(0, color=INK, linewidth=0.8)
        axes.set_title(title)
        _name_rows(axes, table.index, 8.5)
    figure.supxlabel("Part of R²")
    return figure


@themed
def measures_by_rho(truth: pd.DataFrame) -> Figure:
    """The true value of each measure in the paper's design, from `beyond.importance.true_measures`."""
    alt = "Six panels, one for each measure of importance: a line for each predictor, against ρ."
    figure, panels = canvas(alt, 2, 3, height=5.4, sharex=True)
    for axes, (measure, title) in zip(panels, TITLES.items(), strict=True):
        lines = truth.pivot(index="rho", columns="term", values=measure)[list(PREDICTOR_COLOURS)]
        for term, colour in PREDICTOR_COLOURS.items():
            axes.plot(lines[term], color=colour, marker="o", markersize=2.5, linewidth=1.4)
        scale = truth[["first"] if measure == "first" else [name for name in TITLES if name != "first"]]
        axes.set_ylim(
            np.array([min(scale.min(axis=None), 0), scale.max(axis=None)]) + np.array([-0.005, 0.01])
        )
        axes.set_title(f"{title} (a taller scale)" if measure == "first" else title)
    figure.legend(
        panels[0].lines,
        list(PREDICTOR_COLOURS),
        loc="outside upper center",
        ncols=10,
        columnspacing=1.1,
        handlelength=1.5,
    )
    figure.supxlabel("Correlation within the groups, ρ")
    figure.supylabel("Part of R²")
    return figure


@themed
def gains(entries: pd.DataFrame, term: str) -> Figure:
    """What one predictor adds to every model of the others, from `beyond.importance.entries`."""
    name = literal(term)
    alt = f"What {name} adds to R² against the number of predictors already in, coloured by its slope's sign."
    figure, (axes,) = canvas(alt)
    spread = entries.others + np.random.default_rng(0).uniform(-0.25, 0.25, len(entries)) * (
        entries.others > 0
    )
    for word, colour, own in [
        ("positive", BLUE, entries.slope >= 0),
        ("negative", ORANGE, entries.slope < 0),
    ]:
        axes.scatter(
            spread[own], entries.gain[own], 12, colour, alpha=0.6, lw=0, label=f"Its slope is {word}"
        )
    axes.plot(entries.groupby("others").gain.mean(), color=INK, label="Mean at each turn")
    axes.set(xlabel="Predictors already in the model", ylabel=f"What {name} adds to R²")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend()
    return figure


def largest_first(table: pd.DataFrame) -> pd.DataFrame:
    return table.iloc[np.argsort(-table.shapley.to_numpy().round(11), kind="stable")]


def _name_rows(axes: Axes, names: pd.Index, size: float) -> None:
    axes.set_yticks(range(len(names)), literals(names, 32), fontsize=size)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", visible=False)
    axes.spines["left"].set_visible(False)


def remarks_on_shares(table: pd.DataFrame, drawn: int) -> list[str]:
    about, remarks = table.attrs, [f"Together the shares make {table.shapley.sum():.1%}."]
    if about.get("always_r2"):
        remarks[0] += f" The terms that are always in explain another {about['always_r2']:.1%}."
    if "shapley_low" in table and "resampling" in about:
        remarks.append(
            f"Lines and ranks are {100 * about['level']:g}% intervals, from {about['resampling']}."
        )
    if "shapley_mcse" in table:
        error = number(100 * table.shapley_mcse.max(), 2)
        remarks.append(f"Orders of entry were sampled: a share's standard error is at most {error} points.")
    if drawn < len(table):
        remarks.append(f"The {drawn} largest of {len(table):,} shares are drawn.")
    return remarks
