"""The report's figures, which fit a phone: a list of names is HTML, which wraps, and a plot is one panel."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from ..analysis import Analysis
from ..analysis.diagnostics.plot_data import strongest
from ..plots import diagnostics
from ..plots.marks import about_rows
from ..plots.shares import remarks_on_shares
from ..plots.theme import STYLE, canvas
from ..text import two_places
from .markup import Part, part, svg
from .sections import MOST_IN_MATRIX, MOST_PREDICTORS
from .tables import shares, slopes_in_order

# In inches. On a screen 390 pixels wide, the theme's text is then 12 pixels high.
WIDTH, HEIGHT = 3.9, 2.7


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
    numbers: pd.DataFrame, told: Iterable[str], notes: Sequence[str], kinds: Iterable[str] | None = None
) -> Part:
    """Named estimates on a scale that holds zero. The columns are the value and its interval's ends."""
    values = numbers.to_numpy(float)
    values = np.where(np.isfinite(values), values, values[:, :1])
    least, most = np.nanmin(values, initial=0), np.nanmax(values, initial=0)
    places = (100 * (np.c_[values, np.zeros(len(values))] - least) / (most - least or 1)).round(1)
    kinds = [""] * len(numbers) if kinds is None else kinds
    return part("ranges", list(zip(numbers.index, places, told, kinds, strict=True)), notes)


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
            "The line is a local mean of the residuals. A bend means a curve that the model lacks.",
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
            "If so, they keep to the band. Points that leave it at the ends are unusually large errors.",
        ),
    ]
    if analysis.description.df > 1:
        caption = "Rows to the right have unusual predictors, and rows high or low have large errors."
        draw = diagnostics.draw_leverage
        panels.append(panel(lambda axes: draw(axes, analysis), "Do a few rows pull on the slopes?", caption))
    if analysis.plot_data.dependence() is not None:
        panels.append(
            panel(lambda axes: diagnostics.draw_dependence(axes, analysis), "Do rows share errors?")
        )
    return part("panels", panels, about_rows(analysis))


def panel(
    draw: Callable[[Axes], Sequence[str] | None], title: str, caption: str = "", **labels: str
) -> dict[str, Any]:
    """One plot. What `draw` returns is added to the caption."""
    with mpl.rc_context(STYLE):
        figure, (axes,) = canvas(title, height=HEIGHT, width=WIDTH)
        remarks = draw(axes) or []
        axes.set(**labels)
    return {"title": title, "svg": svg(figure), "caption": " ".join(filter(None, [caption, *remarks]))}
