"""Figures of the chapter on confounding."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from .names import literal, literals
from .theme import BLUE, GRID, INK, MUTED, ORANGE, canvas, themed


@themed
def strata(table: pd.DataFrame, response: str, exposure: str, by: str, label: str) -> Figure:
    """The response of both exposure groups and their means: pooled, then in each stratum of `by`."""
    import seaborn

    alt = f"{label} by {literal(exposure)}: for everyone, and within each {literal(by)}."
    figure, (axes,) = canvas(alt, height=3.8)
    order = ["Everyone", *table.groupby(by)[response].mean().sort_values().index]
    both = pd.concat([table.assign(**{by: "Everyone"}), table], ignore_index=True)
    groups = list(table[exposure].value_counts().index)
    jitter = np.random.default_rng(0).uniform(-0.13, 0.13, len(both))
    x = both[by].map(order.index).astype(float) + 0.4 * both[exposure].map(groups.index) - 0.2 + jitter
    colours = dict(zip(groups, [BLUE, ORANGE], strict=True))
    seaborn.scatterplot(both, x=x, y=response, hue=exposure, palette=colours, s=14, alpha=0.55, lw=0, ax=axes)
    means = {
        "errorbar": None,
        "linestyle": "",
        "marker": "_",
        "ms": 30,
        "legend": False,
        "palette": [INK] * 2,
    }
    seaborn.pointplot(
        both, x=by, y=response, hue=exposure, order=order, hue_order=groups, dodge=0.4, ax=axes, **means
    )
    axes.axvline(0.5, color=MUTED, linewidth=0.8)
    axes.set(xlabel="", ylabel=label, xlim=(-0.5, len(order) - 0.5))
    axes.legend(loc="upper center", ncols=2, markerscale=1.6)
    return figure


@themed
def estimates_by_model(rows: pd.DataFrame, label: str) -> Figure:
    """The table of `Analysis.confounding`: each estimate with its interval."""
    alt = f"{label}, with intervals: unadjusted, adjusted and in each stratum."
    figure, (axes,) = canvas(alt, height=0.9 + 0.35 * len(rows), width=6.4)
    places, colours = np.arange(len(rows)), [ORANGE, BLUE, *[MUTED] * (len(rows) - 2)]
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.hlines(places, rows.conf_low, rows.conf_high, colors=colours)
    axes.scatter(rows.estimate, places, s=36, c=colours, zorder=3)
    names = zip(literals(rows.index), rows.n, strict=True)
    axes.set_yticks(places, [f"{name} (n = {n:,.0f})" for name, n in names])
    axes.set(xlabel=label, ylim=(len(rows) - 0.5, -0.5))
    return figure


@themed
def two_stories() -> Figure:
    """Rank as a confounder and as a mediator, as diagrams of causes."""
    alt = (
        "Two diagrams. First: the era of hiring affects both sex and rank, and each of these affects salary. "
        "Second: sex affects rank, and each affects salary."
    )
    figure, panels = canvas(alt, 1, 2, height=2.3)
    places = {"sex": (0.1, 0.15), "salary": (0.9, 0.15), "rank": (0.68, 0.8), "era of hiring": (0.22, 0.8)}
    shared = [("sex", "salary"), ("rank", "salary")]
    _diagram(panels[0], places, [*shared, ("era of hiring", "sex"), ("era of hiring", "rank")])
    _diagram(panels[1], places | {"rank": (0.5, 0.8)}, [*shared, ("sex", "rank")])
    panels[0].set_title("Rank as a confounder", loc="center")
    panels[1].set_title("Rank as a mediator", loc="center")
    return figure


@themed
def experiments(draws: pd.DataFrame, label: str) -> Figure:
    """The estimates of `World.simulate`: a row for each story, a column for each kind of study."""
    import seaborn

    alt = (
        "Distributions of the unadjusted and the adjusted estimate beside the true effect, in four settings."
    )
    figure, panels = canvas(alt, 2, 2, height=4.4, sharex=True, sharey=True)
    for axes, ((story, study), rows) in zip(panels, draws.groupby(["story", "study"]), strict=True):
        for model, colour in {"unadjusted": ORANGE, "adjusted": BLUE}.items():
            estimates = rows.estimate[rows.model == model]
            seaborn.kdeplot(x=estimates, fill=True, color=colour, label=model.capitalize(), ax=axes)
        axes.axvline(rows.effect.iloc[0], color=INK, linestyle="--", linewidth=1.2, label="True total effect")
        axes.set(title=f"{str(story).capitalize()} story, {study}", xlabel="", ylabel="", yticks=[])
        axes.spines["left"].set_visible(False)
    figure.supxlabel(label)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


def _diagram(axes: Axes, places: dict[str, tuple[float, float]], arrows: list[tuple[str, str]]) -> None:
    box = {"boxstyle": "round,pad=0.5", "facecolor": GRID, "edgecolor": "none"}
    names = {
        name: axes.text(*place, name, ha="center", va="center", size=10.5, bbox=box)
        for name, place in places.items()
        if any(name in arrow for arrow in arrows)
    }
    for cause, effect in arrows:
        ends = {"patchA": names[cause].get_bbox_patch(), "patchB": names[effect].get_bbox_patch()}
        look = {"arrowstyle": "-|>", "color": INK, "linewidth": 1.3, "mutation_scale": 14}
        axes.annotate("", places[effect], places[cause], arrowprops=look | ends, zorder=4)
    axes.set_axis_off()
