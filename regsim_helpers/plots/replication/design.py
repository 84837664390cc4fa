"""What the simulated data look like."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ..theme import BLUE, MUTED, PREDICTOR_COLOURS, canvas, themed

DOTS: dict[str, Any] = {"s": 4, "alpha": 0.35, "linewidth": 0}


@themed
def data_set(rows: pd.DataFrame) -> Figure:
    """The predictors' correlations in one data set, and a child and a loner against x1."""
    alt = "A map of the ten predictors' correlations, with two blocks, and plots of x2 and of x8 against x1."
    figure, (heat, *scatters) = canvas(alt, columns=3, height=2.9, width_ratios=[1.45, 1, 1])
    correlations = rows.drop(columns="y").corr()
    image = heat.imshow(correlations, cmap="RdBu", vmin=-1, vmax=1)
    heat.set_xticks(range(len(correlations)), correlations.columns, rotation=90, fontsize=8)
    heat.set_yticks(range(len(correlations)), correlations.columns, fontsize=8)
    heat.set_title("Correlations")
    heat.grid(False)
    figure.colorbar(image, shrink=0.8, ticks=[-1, 0, 1])
    for axes, term, title in zip(scatters, ["x2", "x8"], ["Parent and child", "Unrelated"], strict=True):
        axes.scatter("x1", term, data=rows, color=PREDICTOR_COLOURS[term], **DOTS)
        axes.set(xlabel="x1", ylabel=term, title=title)
    return figure


@themed
def distortions(samples: Mapping[str, pd.DataFrame]) -> Figure:
    """x2 and x5 against x1 in one distorted data set under each reading."""
    alt = "x2 and x5 against x1 under each reading of the distorted data. The rows form two distant clusters."
    figure, panels = canvas(alt, 2, len(samples), height=4.2, sharex=True, sharey="row")
    for row, term in zip(np.reshape(np.array(panels), (2, -1)), ["x2", "x5"], strict=True):
        for axes, (reading, rows) in zip(row, samples.items(), strict=True):
            axes.scatter("x1", term, data=rows, color=PREDICTOR_COLOURS[term], **DOTS)
            axes.set_title(f"{term}: {reading}")
        row[0].set_ylabel(term)
    figure.supxlabel("x1")
    return figure


@themed
def agreement(by_rows: pd.DataFrame, exact: pd.DataFrame) -> Figure:
    """For each column, the percentiles from simulated rows against those from exact draws."""
    alt = "Percentiles from simulated rows against those from exact draws, with the line on which they agree."
    figure, panels = canvas(alt, columns=by_rows.shape[1], height=2.7)
    levels = np.linspace(0.02, 0.98, 49)
    for axes, name in zip(panels, by_rows, strict=True):
        centre = exact[name].median()
        axes.axline((centre, centre), slope=1, color=MUTED, linewidth=1)
        axes.plot(exact[name].quantile(levels), by_rows[name].quantile(levels), "o", color=BLUE, markersize=3)
        axes.set_title(name)
        axes.locator_params(nbins=4)
    panels[0].set_ylabel("From rows")
    figure.supxlabel("From exact draws")
    return figure
