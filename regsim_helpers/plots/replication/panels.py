"""The paper's Figures 1 to 10."""

from collections.abc import Sequence
from itertools import cycle

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, MultipleLocator

from ...errors import InputError, one_of
from ...paper import FIGURES, is_papers_design
from ...paper.grid import StudyGrid
from ...paper.small_models import SET_NAMES
from ...simulation import Study
from ...simulation.paper_design import SIGMAS
from ...text import listing, minus
from ..theme import BLUE, GREEN, MUTED, ORANGE, PREDICTOR_COLOURS, PURPLE, canvas, label_ends, themed
from .marks import PUBLISHED

SET_COLOURS = {SET_NAMES["good"]: ORANGE, SET_NAMES["other"]: BLUE}
# Longer names at the lines' ends would squeeze the panels, so they go in a legend.
SHORT_NAME = 3


def paper_figure(study: Study, number: int, terms: Sequence[str] | None = None) -> Figure:
    """One of the paper's Figures 1 to 10, for a study of `paper_scenarios()`.

    Args:
        study: Figures 9 and 10 need it simulated with `measure=paper.submodels`.
        number: The figure's number in the paper.
        terms: The lines to draw; all of them by default.
    """
    if number == 9:
        return _small_model_fits(study)
    if number not in FIGURES:
        raise InputError(f"The paper has Figures 1 to 10, and no Figure {number!r}.")
    spec = FIGURES[number]
    frame = spec.values(study)
    if terms:
        frame = frame[frame.term.isin([one_of("line", term, frame.term.unique()) for term in terms])]
    published = spec.published if is_papers_design(study) else ()
    return scenario_lines(frame, spec.title, spec.percent, published, log=number == 3)


@themed
def scenario_lines(
    frame: pd.DataFrame,
    title: str,
    percent: bool = False,
    published: Sequence[tuple[float, float, float]] = (),
    log: bool = False,
) -> Figure:
    """A panel for each σ and a line over ρ for each term, in a band of two Monte Carlo errors."""
    terms, sigmas = list(frame.term.unique()), sorted(frame.sigma.unique())
    spare = cycle([GREEN, PURPLE, ORANGE, BLUE, MUTED])
    colours = {term: (PREDICTOR_COLOURS | SET_COLOURS).get(term) or next(spare) for term in terms}
    alt = f"{title}, against the correlation ρ, for {listing(terms, most=10)}. One panel a level of noise."
    # Each line's name needs room near the line's end.
    height = max(3.4, 0.43 * len(terms))
    figure, panels = canvas(alt, columns=len(sigmas), height=height, sharex=True, sharey=True)
    scale = 100 if percent else 1
    panels[0].set(yscale="log" if log else "linear", ylabel=title)
    for axes, sigma in zip(panels, sigmas, strict=True):
        for term, colour in colours.items():
            line = frame[(frame.sigma == sigma) & (frame.term == term)].sort_values("rho")
            value, reach = scale * line.value, 2 * scale * line.mcse
            axes.fill_between(line.rho, value - reach, value + reach, color=colour, alpha=0.14, linewidth=0)
            axes.plot(line.rho, value, marker="o", markersize=3, color=colour, label=term)
        for _, rho, value in (point for point in published if point[0] == sigma):
            axes.plot(rho, scale * value, **PUBLISHED)
        _title_and_ticks(axes, sigma)
    if percent:
        panels[0].yaxis.set_major_formatter(FuncFormatter(lambda y, _: minus(f"{y:z,g}%")))
    if max(map(len, terms)) > SHORT_NAME:
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=len(terms))
    else:
        for axes, sigma in zip(panels, sigmas, strict=True):
            last = frame[(frame.sigma == sigma) & (frame.rho == frame.rho.max())].dropna(subset="value")
            if ends := {row.term: (row.rho, scale * row.value) for row in last.itertuples()}:
                label_ends(axes, ends, [colours[term] for term in ends])
    figure.supxlabel("Correlation ρ of a child with its parent")
    return figure


@themed
def _small_model_fits(study: Study) -> Figure:
    """Figure 9: the R² of each three-predictor model against the full model's, one dot a data set."""
    alt = (
        "R² of two three-predictor models against the full model's R², with the line on which they are equal."
    )
    figure, (axes,) = canvas(alt, height=4.2, width=5.6)
    grid = StudyGrid(study)
    axes.axline((0, 0), slope=1, color=MUTED, linewidth=1, linestyle="--", label="as good as the full model")
    for key, name in SET_NAMES.items():
        points = grid["r2"].ravel(), grid[f"{key}_r2"].ravel()
        axes.scatter(*points, s=5, color=SET_COLOURS[name], alpha=0.6, linewidth=0, label=name)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="R² of the full model", ylabel="R² of the small model")
    axes.legend(loc="upper left", markerscale=3)
    return figure


def _title_and_ticks(axes: Axes, sigma: float) -> None:
    letter = f"{'ABC'[SIGMAS.index(sigma)]}: " if sigma in SIGMAS else ""
    axes.set_title(f"{letter}noise σ = {sigma:g}")
    axes.xaxis.set_major_locator(MultipleLocator(0.3))
    axes.update_datalim([(0, 1), (0.95, 1)], updatey=False)
