"""The report's figures, which fit a phone: a list of names is HTML, which wraps, and a plot is one panel."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..analysis import Analysis
from ..analysis.audit.result import Audit
from ..analysis.diagnostics.plot_data import strongest
from ..analysis.effects.segments import Segments
from ..plots import diagnostics
from ..plots.audit import draw_curve
from ..plots.effect_curves import draw_effect
from ..plots.marks import about_rows
from ..plots.relations import draw_added_variable
from ..plots.shares import remarks_on_shares
from ..plots.theme import INK, STYLE, canvas
from ..text import amount, counted, listing, p_is, quoted, two_places
from .markup import Part, part
from .sections import MOST_IN_MATRIX, MOST_LEVELS, MOST_PREDICTORS, intervals, table
from .sentences import effects_of
from .tables import shares, slopes_in_order

# In inches. On a screen 390 pixels wide, the theme's text is then 12 pixels high.
WIDTH, HEIGHT = 3.9, 2.7
MOST_EFFECTS = 6


class Panel(NamedTuple):
    figure: Figure
    title: str
    caption: str


def slopes(analysis: Analysis) -> Part:
    scaled = analysis.plot_data.standardised(analysis.trust)
    drawn = scaled.loc[slopes_in_order(analysis)[:MOST_PREDICTORS]]
    spread = "standard deviation" if analysis.description.intercept else "root mean square"
    notes = [
        f"The change in the response for one {spread} of the predictor, in {spread}s.",
        "The upright line is zero.",
    ]
    if len(drawn) < len(scaled):
        notes.append(f"The first {len(drawn)} of {len(scaled):,} slopes are drawn.")
    return ranges(drawn, drawn.estimate.map(two_places), notes, analysis.trust.verdict[drawn.index])


def importance(analysis: Analysis) -> Part:
    whole = shares(analysis)
    drawn = whole.head(MOST_PREDICTORS)
    told = [f"{share:z.1%}" for share in drawn.shapley]
    if "rank_low" in drawn:
        ranks = zip(told, drawn.rank_low, drawn.rank_high, strict=True)
        told = [f"{share}, rank {low}" + ("" if low == high else f" to {high}") for share, low, high in ranks]
    return ranges(
        drawn.reindex(columns=["shapley", "shapley_low", "shapley_high"]),
        told,
        remarks_on_shares(whole, len(drawn)),
    )


def ranges(
    numbers: pd.DataFrame,
    told: Iterable[str],
    notes: Sequence[str],
    kinds: Iterable[str] | None = None,
    title: str = "",
) -> Part:
    """Named estimates on a scale that holds zero. The columns are the value and its interval's ends."""
    values = numbers.to_numpy(float)
    values = np.where(np.isfinite(values), values, values[:, :1])
    least, most = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
    places = (100 * (np.c_[values, np.zeros(len(values))] - least) / (most - least or 1)).round(1)
    kinds = [""] * len(numbers) if kinds is None else kinds
    return part("ranges", list(zip(numbers.index, places, told, kinds, strict=True)), notes, title)


def effects(analysis: Analysis) -> Part:
    repaired = analysis.repaired
    slopes = (own[0] for name in shares(analysis).index if (own := analysis.slopes_by_predictor[name]))
    found = (
        effects_of(analysis, slope).dropna(subset="change").variable
        for slope in islice(slopes, 2 * MOST_EFFECTS)
    )
    variables = list(dict.fromkeys(chain.from_iterable(found)))[:MOST_EFFECTS]
    panels = [_effect(repaired, name) for name in variables]
    every = [drawn.figure.axes[0] for drawn in panels]
    limits = np.array([axes.get_ylim() for axes in every])
    for axes in every:
        axes.set_ylim(limits.min(), limits.max())
    notes = [
        "Each line is the average prediction when every row is given the value on the axis, and keeps its "
        "other values. Bands and bars are intervals of that prediction, and ticks mark the deciles."
    ]
    if len(variables) < (total := repaired.effects.variable.nunique()):
        notes.append(f"The first {len(variables)} of {total:,} variables are drawn.")
    return part("panels", panels, notes)


def segments(analysis: Analysis, found: Segments, only: str | None) -> Part:
    """Each slope in every segment, on a scale of its own."""
    compared = set(found.slopes.index.get_level_values("term"))
    names = [name for name in slopes_in_order(analysis) if name in compared and only in (None, name)]
    drawn = []
    for name in names[:MOST_IN_MATRIX]:
        rows = found.slopes.xs(name, level="term").dropna(subset="estimate")
        labels = [f"{label} ({counted(found.sizes[label], 'row')})" for label in rows.index]
        p = found.tests.adjusted_p[found.terms[name]]
        title = quoted(name) + ("" if np.isnan(p) else f": {p_is(p)} for a difference")
        drawn.append(_estimates(rows.set_axis(labels), title=title).data)
    notes = [note.message for note in found.notes]
    notes.append(
        "Each segment has its own fit, and each p is that of the whole term, allowing for the number of "
        "terms. The checks behind the verdicts were run on all rows together."
    )
    if len(drawn) < len(names):
        notes.append(f"The first {len(drawn)} of {len(names):,} slopes are drawn.")
    return Part("".join(drawn) + part("small", notes).data)


def kinds_of_errors(audit: Audit) -> Part:
    rows = audit.intervals
    labels = [f"{row.label} (in use)" if row.in_use else row.label for row in rows.itertuples()]
    return _estimates(rows.set_axis(labels), "The verdict rests on the interval in use.")


def one_slope(analysis: Analysis, audit: Audit) -> Part:
    def draw(axes: Axes) -> list[str]:
        draw_added_variable(axes, analysis, audit.term)
        x, y, _ = analysis.plot_data.added_variable(audit.term)
        labels = analysis.plot_data.rows.labels
        tipping = labels.isin(audit.tipping_rows) & ~labels.duplicated(keep=False)
        axes.scatter(x[tipping], y[tipping], s=45, facecolors="none", edgecolors=INK, linewidths=0.8)
        return ["Rings mark rows among those that tip the test." if tipping.any() else ""]

    caption = "What the other predictors leave unexplained of the response, against the same of this one."
    labels = {"xlabel": "Predictor, less the others", "ylabel": "Response, less the others"}
    return part("panels", [panel(draw, "The rows behind the slope", caption, **labels)], about_rows(analysis))


def confounders(audit: Audit) -> Part:
    rows = audit.benchmarks.dropna(subset="estimate").head(MOST_IN_MATRIX)
    return (
        _estimates(rows, title="The slope at worst, with a confounder as strong as")
        if len(rows)
        else Part("")
    )


def specifications(audit: Audit) -> Part:
    if audit.movers.empty:
        return Part("")
    means = audit.movers.head(MOST_IN_MATRIX)[["left_out", "included"]].map(amount)
    means = means.set_axis(["Mean slope without it", "With it"], axis=1).rename_axis("Term")
    caption = "Classical intervals, blue if they leave out zero. The diamond is the model with all terms."
    drawn = panel(partial(draw_curve, audit=audit), "The slope under each set of the other terms", caption)
    return Part(part("panels", [drawn], []).data + table(means, "list").data)


def correlations(analysis: Analysis) -> Part:
    model = analysis.description
    whole = analysis.correlations.drop(index=model.swallowed, columns=model.swallowed, errors="ignore")
    kept = [0, *(1 + strongest(whole.to_numpy()[0, 1:], MOST_IN_MATRIX))]
    values = whole.to_numpy()[np.ix_(kept, kept)]
    rows = [
        (name, [(0, "–") if np.isnan(r) else (round(r, 2), two_places(r)) for r in values[i, :i]])
        for i, name in enumerate(whole.index[kept])
    ]
    note = f"The {MOST_IN_MATRIX} of {len(whole) - 1:,} columns most correlated with the response are shown."
    within = "The absorbed effects are taken out first." if model.design.absorb else ""
    return part("heat", rows, [note if len(kept) < len(whole) else "", within])


def residuals(analysis: Analysis) -> Part:
    if analysis.description.perfect:
        return part("panels", [], [diagnostics.PERFECT])
    fitted = analysis.plot_data.rows["fitted"]
    panels = [
        panel(
            lambda axes: diagnostics.draw_residuals(axes, analysis, fitted),
            "Does a straight line fit?",
            "The line is a local mean. A bend among many dots means a curve that the model lacks.",
            xlabel="Fitted value",
        ),
        panel(
            lambda axes: diagnostics.draw_spread(axes, analysis, fitted),
            "Is the scatter even?",
            "A line that rises or falls means uneven scatter.",
            xlabel="Fitted value",
        ),
        panel(
            lambda axes: diagnostics.draw_quantiles(axes, analysis),
            "Are the residuals bell-shaped?",
            "If so, they keep to the band. Points that leave it at the ends are unusually large.",
        ),
    ]
    if analysis.description.df > 1:
        caption = "Rows to the right have unusual predictors, and rows high or low have large residuals."
        draw = diagnostics.draw_leverage
        panels.append(panel(lambda axes: draw(axes, analysis), "Do a few rows pull on the slopes?", caption))
    if analysis.plot_data.dependence() is not None:
        panels.append(
            panel(lambda axes: diagnostics.draw_dependence(axes, analysis), "Are the rows independent?")
        )
    return part("panels", panels, about_rows(analysis))


def _effect(analysis: Analysis, variable: str) -> Panel:
    """The names stand outside the plot, where they are whole."""
    draw = partial(draw_effect, analysis=analysis, variable=variable)
    drawn = panel(draw, quoted(variable), xlabel="", ylabel="Predicted response")
    if not any("…" in label.get_text() for label in drawn.figure.axes[0].get_xticklabels()):
        return drawn
    levels = analysis.effect_curve(variable).index
    return drawn._replace(caption=f"The levels in full: {listing(map(quoted, levels), MOST_LEVELS)}.")


def _estimates(rows: pd.DataFrame, note: str = "", title: str = "") -> Part:
    told = [
        f"{amount(value)} ({span or 'no interval'})"
        for value, span in zip(rows.estimate, intervals(rows), strict=True)
    ]
    return ranges(rows[["estimate", "conf_low", "conf_high"]], told, [note], title=title)


def panel(
    draw: Callable[[Axes], Sequence[str] | None], title: str, caption: str = "", **labels: str
) -> Panel:
    """One plot. What `draw` returns is added to the caption."""
    with mpl.rc_context(STYLE):
        figure, (axes,) = canvas(title, height=HEIGHT, width=WIDTH)
        remarks = draw(axes) or []
        axes.set(**labels)
    return Panel(figure, title, " ".join(filter(None, [caption, *remarks])))
