"""Plots of effects: along each variable, and in each segment."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from ..analysis import Analysis
from ..analysis.effects.segments import Segments
from ..errors import find
from ..text import amount, named, p_is
from .marks import footnote, nothing_to_draw, slanted
from .names import literal, literals
from .theme import BLUE, INK, MUTED, ORANGE, WIDTH, canvas, themed

MOST_PANELS = 12
# Of a factor with more levels, those with the lowest and the highest predictions are drawn.
MOST_LEVELS = 12


@themed
def effects(analysis: Analysis, variables: str | Sequence[str] | None = None) -> Figure:
    """The average prediction along each variable, with its confidence band, in the response's own units.

    Of more than 12 variables, those that change the response most are drawn unless some are named.
    """
    sizes = analysis.effects.change.abs().groupby(analysis.effects.variable, sort=False).max()
    defined = analysis.effects.dropna(how="all", subset=["estimate", "change"]).variable.unique()
    if variables is None:
        largest = sizes[defined].fillna(0).nlargest(MOST_PANELS)
        names = [name for name in sizes.index if name in largest]
    else:
        names = [find("variable", name, list(sizes.index)) for name in np.atleast_1d(variables).tolist()]
    if not names:
        return nothing_to_draw("The model has no effects to draw.")
    figure, panels = _grid("The average prediction along each variable.", len(names), 2.3, sharey=True)
    for axes, name, title in zip(panels, names, literals(names, 24), strict=True):
        draw_effect(axes, analysis, name)
        axes.set(title=title, xlabel="")
        if not axes.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            axes.set_ylabel("")
    left_out = variables is None and len(names) < len(defined)
    footnote(
        figure,
        "Every row is given the value on the axis, and keeps its other values.",
        f"Bands and bars are {100 * analysis.description.level:g}% intervals. Ticks mark the deciles.",
        "Effects are absorbed, so an interval is that of the distance from the average row."
        if analysis.description.design.absorb
        else "",
        f"Of {len(defined):,} variables, the {len(names)} with the largest effects are drawn."
        if left_out
        else "",
    )
    return figure


def draw_effect(axes: Axes, analysis: Analysis, variable: str) -> None:
    """One variable's panel."""
    curve = analysis.effect_curve(variable)
    about, name, typical = curve.attrs, literal(curve.index.name), "typical" in curve
    curve = curve.iloc[:, -3:].set_axis(["fit", "low", "high"], axis=1)
    if about["continuous"]:
        axes.fill_between(curve.index, curve.low, curve.high, color=BLUE, alpha=0.18, linewidth=0)
        axes.plot(curve.index, curve.fit, color=BLUE)
        deciles = about["deciles"]
        axes.vlines(deciles, 0, 0.035, colors=MUTED, linewidth=0.8, transform=axes.get_xaxis_transform())
        axes.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
    else:
        if (count := len(curve)) > MOST_LEVELS:
            half = MOST_LEVELS // 2
            curve = curve.sort_values("fit").iloc[np.r_[:half, count - half : count]]
            axes.text(0.02, 1, f"The extremes of {count} levels", transform=axes.transAxes, va="top", size=8)
        places = np.arange(len(curve))
        labels = literals([amount(k) if isinstance(k, float) else k for k in curve.index], 14)
        axes.vlines(places, curve.low, curve.high, colors=BLUE)
        axes.plot(places, curve.fit, "o", color=BLUE)
        crowded = len(labels) * max(map(len, labels)) > 27
        axes.set_xticks(places, labels, size=8.5, **(slanted(40) if crowded else {}))
        axes.set_xlim(-0.6, len(curve) - 0.4)
    axes.set(xlabel=name, ylabel=f"{'Typical' if typical else 'Mean'} {literal(about['response'], 20)}")


@themed
def segments(by: Segments) -> Figure:
    """Each slope in each segment, with its interval and the term's share of R² there.

    Of more than 12 slopes, those whose terms differ most are drawn.
    """
    estimates = by.slopes.estimate.groupby("term", sort=False).count()
    order = by.tests.p[[by.terms[name] for name in estimates.index]].set_axis(estimates.index).fillna(1)
    chosen = order[estimates > 0].nsmallest(MOST_PANELS)
    names = [name for name in estimates.index if name in chosen]
    if not names:
        return nothing_to_draw("No segment has a slope to draw.")
    alt = f"Each slope in each segment of {literal(by.column)}. {by.sentence}"
    figure, panels = _grid(alt, len(names), 0.85 + 0.2 * len(by.analyses), sharey=True)
    for axes, name, title in zip(panels, names, literals(names, 22), strict=True):
        draw_segments(axes, by, name)
        axes.set_title(title)
    footnote(
        figure,
        f"Lines are {100 * by.level:g}% intervals. At the right, the term's share of R² in the segment.",
        "p tests whether the term's slopes differ. Orange: they do, allowing for the number of terms.",
        f"Too thin to fit: {literal(named(by.thin, 3), 70)}." if by.thin else "",
        f"The {len(names)} of {len(estimates):,} slopes that differ most."
        if len(names) < len(estimates)
        else "",
    )
    return figure


def draw_segments(axes: Axes, by: Segments, slope: str) -> None:
    """One model column's panel."""
    slopes, term = by.slopes.xs(slope, level="term"), by.terms[slope]
    places, test = np.arange(len(slopes)), by.tests.loc[term]
    colour = ORANGE if test.adjusted_p < 1 - by.level else BLUE
    axes.axvline(0, color=INK, linewidth=0.8)
    axes.hlines(places, slopes.conf_low, slopes.conf_high, colors=colour)
    axes.plot(slopes.estimate, places, "o", color=colour)
    for place, share in enumerate(by.shares.reindex([term]).iloc[0]):
        words = "–" if np.isnan(share) else f"{share:.0%}"
        axes.text(1.03, place, words, transform=axes.get_yaxis_transform(), size=8, va="center", color=MUTED)
    axes.set_yticks(places, literals(slopes.index, 18), size=8.5)
    axes.set_ylim(len(slopes) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.set_xlabel(f"Slope (all equal: {p_is(test.p)})", size=8.5)


def _grid(alt: str, count: int, height: float, **sharing: bool) -> tuple[Figure, list[Axes]]:
    columns = 2 if count == 4 else min(count, 3)
    rows = -(-count // columns)
    figure, panels = canvas(alt, rows, columns, 0.5 + height * rows, WIDTH, **sharing)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]
