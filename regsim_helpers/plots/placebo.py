"""The figure of the chapter "When rows are not independent"."""

from collections.abc import Mapping

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from .theme import BLUE, INK, WIDTH, canvas, themed


@themed
def false_stars(rates: Mapping[str, pd.DataFrame]) -> Figure:
    """A panel for each titled result of `star_rates`, with two Monte Carlo errors each way."""
    alt = "How often a placebo is significant under each kind of errors, beside the promised 5%."
    figure, panels = canvas(alt, 1, len(rates), height=2.5, width=min(WIDTH, 5 * len(rates)), sharey=True)
    widest = max((table.star + 2 * table.star_mcse).max() for table in rates.values())
    for axes, (title, table) in zip(panels, rates.items(), strict=True):
        axes.barh(table.index, table.star, 0.6, xerr=2 * table.star_mcse, color=BLUE, error_kw={"lw": 1})
        axes.axvline(0.05, color=INK, linestyle="--", linewidth=1)
        axes.set(title=title, xlim=(0, max(1.05 * widest, 0.1)), ylim=(len(table) - 0.5, -0.5))
        axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(axis="y", visible=False)
    figure.supxlabel("Tables in which the placebo has p < 0.05")
    return figure
