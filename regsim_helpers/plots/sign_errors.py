"""Figures of the chapter "Noise or collinearity?"."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, PercentFormatter

from ..beyond.sign_errors import without_collinearity
from ..simulation import Study
from ..simulation.theory import Theory
from .theme import GRID, INK, MUTED, ORANGE, PREDICTOR_COLOURS, canvas, themed

RATES = {
    "wrong_sign": "Wrong sign, of all estimates",
    "power": "Power: the share that is significant",
    "type_s": "Wrong sign, of the significant ones",
    "exaggeration": "Exaggeration of the significant ones",
}


@themed
def distributions(study: Study, scenarios: Sequence[int], terms: Sequence[str]) -> Figure:
    """Simulated estimates under their exact density: a row for each term, a column for each scenario."""
    import seaborn

    alt = "Histograms of simulated estimates, each under its exact density and that without collinearity."
    figure, panels = canvas(alt, len(terms), len(scenarios), height=0.6 + 1.6 * len(terms), sharey=True)
    grid = np.reshape(np.array(panels, dtype=object), (len(terms), -1))
    theories = [Theory(study.scenarios[number]) for number in scenarios]
    # One width for all panels, so that spreads can be compared by eye.
    reach = 1.5 * max(
        np.ptp(theory.distribution(term).interval(0.68)) for theory in theories for term in terms
    )
    for row, term in zip(grid, terms, strict=True):
        for axes, number, theory in zip(row, scenarios, theories, strict=True):
            scenario, draws, law = study.scenarios[number], study.draws, theory.distribution(term)
            x = law.median() + np.linspace(-reach, reach, 600)
            estimates = draws.estimate[(draws.scenario == number) & (draws.term == term)]
            colour = PREDICTOR_COLOURS[term]
            seaborn.histplot(x=estimates, bins=30, stat="density", color=colour, alpha=0.5, lw=0, ax=axes)
            alone = Theory(without_collinearity(scenario)).distribution(term)
            axes.plot(x, law.pdf(x), color=INK, linewidth=1.3, label="Exact")
            axes.plot(x, alone.pdf(x), "--", color=ORANGE, linewidth=1.2, label="Exact, without collinearity")
            axes.axvspan(min(x[0], 0), 0, color=GRID, alpha=0.6, zorder=0, lw=0, label="Wrong sign")
            axes.set_title(f"{term} at ρ = {scenario.labels['rho']:g}")
            axes.set_title(f"true slope {law.median():g}", loc="right", weight="normal", size=9)
            axes.set(xlim=(x[0], x[-1]), yticks=[], xlabel="Estimate" if term == terms[-1] else "", ylabel="")
            axes.spines["left"].set_visible(False)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@themed
def split_bars(split: pd.DataFrame, performance: pd.DataFrame) -> Figure:
    """The exact chance of a wrong sign in its two parts, with the simulated rate. The rows must match."""
    alt = (
        "Stacked bars of the chance of a wrong sign, for each predictor, ρ and σ: noise below, "
        "collinearity above."
    )
    rhos, terms, count = sorted(set(split.rho)), list(split.term.unique()), split.sigma.nunique()
    figure, panels = canvas(alt, count, height=1 + 1.55 * count, sharex=True, sharey=True)
    width = 0.84 / len(rhos)
    for axes, (sigma, rows) in zip(panels, split.groupby("sigma"), strict=True):
        x = rows.term.map(terms.index) + width * (rows.rho.map(rhos.index) - (len(rhos) - 1) / 2)
        seen = performance.loc[rows.index]
        axes.bar(x, rows.noise, 0.88 * width, color="#b4b4b4", label="Noise alone")
        axes.bar(x, rows.collinearity, 0.88 * width, rows.noise, color=ORANGE, label="Added by collinearity")
        axes.errorbar(
            x,
            seen.wrong_sign,
            2 * seen.wrong_sign_mcse,
            fmt="o",
            ms=1.8,
            lw=0.7,
            color=INK,
            label="Simulated",
        )
        axes.set_title(f"σ = {sigma:g}")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
        axes.grid(axis="x", visible=False)
    slopes = split.groupby("term").true.first()
    panels[-1].set_xticks(range(len(terms)), [f"{term}\n({slopes[term]:g})" for term in terms])
    panels[-1].set_xlabel(
        f"Predictor (true slope). Its bars, from the left: ρ = {', '.join(f'{rho:g}' for rho in rhos)}"
    )
    figure.supylabel("Chance of the wrong sign")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure


@themed
def against_signal(exact: pd.DataFrame, simulated: pd.DataFrame) -> Figure:
    """The curves of `exact_rates` under the simulated rates, which also hold `signal` and `vif`."""
    alt = "Four error rates against the signal. Collinear and independent predictors lie on the same curves."
    figure, panels = canvas(alt, 2, 2, height=5.2, sharex=True)
    shown = simulated[simulated.signal.between(exact.index.min(), exact.index.max())]
    kinds = [
        ("VIF below 5", shown[shown.vif < 5], MUTED, "o"),
        ("VIF of 5 or more", shown[shown.vif >= 5], ORANGE, "D"),
    ]
    for axes, (rate, title) in zip(panels, RATES.items(), strict=True):
        axes.plot(exact.index, exact[rate], color=INK, linewidth=1, label="Exact")
        for label, rows, colour, marker in kinds:
            errors = 2 * rows[f"{rate}_mcse"]
            axes.errorbar(
                rows.signal, rows[rate], errors, fmt=marker, ms=3.2, lw=0.7, color=colour, label=label
            )
        axes.set(title=title, xscale="log")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0))
    panels[-1].set_yscale("log")
    panels[-1].yaxis.set_major_locator(LogLocator(subs=[1, 2, 5]))
    panels[-1].yaxis.set_major_formatter("×{x:g}")
    panels[-1].yaxis.set_minor_formatter("")
    figure.supxlabel("Signal: the true slope over its standard error")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=3)
    return figure
