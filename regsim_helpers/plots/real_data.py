"""The paper's Figure 8 on real tables."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from ..beyond.real_data import GUIDES
from .theme import BLUE, GREEN, INK, ORANGE, PURPLE, canvas, label_ends, themed

COLOURS = dict(zip(GUIDES, [BLUE, ORANGE, PURPLE, GREEN], strict=True))


@themed
def rank_lines(ranks: pd.DataFrame) -> Figure:
    """A panel a table and a line a guide, from `rank_correlations`. Bands are two Monte Carlo errors."""
    tables = ranks.index.unique("table")
    alt = "Each guide's rank correlation with the error of the slopes, by sample size, for each real table."
    figure, panels = canvas(alt, columns=len(tables), sharey=True)
    for axes, table in zip(panels, tables, strict=True):
        rows = ranks.xs(table).sort_index()
        for guide, colour in COLOURS.items():
            value, reach = rows[guide], 2 * rows[f"{guide}_mcse"]
            axes.plot(rows.index, value, "o--" if GUIDES[guide][1] > 0 else "o-", color=colour)
            axes.fill_between(rows.index, value - reach, value + reach, color=colour, alpha=0.15, linewidth=0)
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.set(xscale="log", ylim=(-1, 1), title=table, xlabel="Rows in a sample")
        axes.set_xticks(rows.index, [f"{n:,}" for n in rows.index])
        axes.xaxis.set_minor_locator(NullLocator())
        ends = {guide: (rows.index[-1], rows[guide].iloc[-1]) for guide in COLOURS}
        label_ends(axes, ends, list(COLOURS.values()))
    panels[0].set_ylabel("Rank correlation with |RD|")
    return figure
