"""The parts of the report that hold the user's names and numbers. Each shows itself in a notebook."""

from typing import Any

import numpy as np
import pandas as pd
from IPython.display import HTML

from ..analysis import Analysis
from ..analysis.diagnostics.plot_data import strongest
from ..analysis.planning import PlannedStudy
from ..summary import NO_MATH
from ..text import amount, counted, listing, p_value, percent, quoted, two_places
from .page import templates
from .tables import predictor_table, provenance

MOST_IN_MATRIX, LONGEST_HEADING = 12, 22


def heading(analysis: Analysis) -> HTML:
    specification, fit = analysis.engine.specification, analysis.fit
    left_out = sum(analysis.dropped.values())
    terms = len(specification.terms)
    figures = [
        (f"{fit.n:,.0f}", "rows used" + f", {left_out:,} left out" * bool(left_out)),
        (terms, "predictor" if terms == 1 else "predictors"),
        (percent(fit.r2), f"of the variation accounted for ({'uncentred ' * bool(fit.uncentred)}R²)"),
        (amount(fit.sigma), "typical error of the model"),
    ]
    return _part("heading", specification.response.name, specification.source, figures)


def findings(analysis: Analysis) -> HTML:
    found = analysis.findings
    serious = int(found.serious.sum())
    verdict = "No finding is serious: the table of slopes below can be read as it stands."
    if serious:
        verdict = (
            f"{counted(serious, 'finding')} {'are' if serious > 1 else 'is'} serious: taken at face value, "
            "the table of slopes below would mislead."
        )
    verdict += " The report describes what goes together in these data. It cannot say what causes what."
    return _part("findings", verdict, list(found.itertuples()))


def predictors(analysis: Analysis) -> HTML:
    fit, table = analysis.engine, predictor_table(analysis)
    interval = f"{100 * fit.level:g}% interval"
    ranges = zip(table.conf_low, table.conf_high, strict=True)
    text = pd.DataFrame(
        {
            "Slope": _shown(table.estimate, amount),
            interval: ["" if np.isnan(low) else f"{amount(low)} to {amount(high)}" for low, high in ranges],
            "p": _shown(table.p, p_value),
            "VIF": _shown(table.vif, lambda vif: f"{vif:,.1f}" if vif < 100 else amount(vif)),
            "EI": _shown(table.ei, two_places),
            "Contribution": _shown(table.contribution, _points),
            "Shapley share": _shown(table.shapley, _points),
        }
    ).rename_axis("Predictor")
    classes = ["level " * row.part + "clear" * (row.p < 1 - fit.level) for row in table.itertuples()]
    references = [
        f"{quoted(fit.specification.level(name, level))} for {quoted(name)}"
        for name, level in fit.model.coding.references.items()
        if level is not None
    ]
    notes = [
        "Bold marks a slope whose interval leaves out zero. The others are uncertain, which is not to say "
        "useless.",
        f"The intercept is {amount(fit.values[0])}." * fit.intercept,
        f"A category in square brackets is compared with a reference: {listing(references, 20)}."
        * bool(references),
        f"Dropped, and so without a slope: {listing(map(quoted, analysis.aliased))}."
        * bool(analysis.aliased),
    ]
    return _part("table", text, "list", classes, [" ".join(notes)])


def reference_matrix(analysis: Analysis) -> HTML:
    whole = analysis.reference_matrix
    kept = [0, *(1 + strongest(analysis.indicators.contribution.to_numpy(), MOST_IN_MATRIX))]
    text = whole.iloc[kept, kept].apply(_alike).rename_axis("Weighted by")
    if max(map(len, text.columns)) > LONGEST_HEADING:
        numbers = [f"({i})" for i in range(1, len(kept))]
        text.index = pd.Index([text.index[0], *(numbers + (" " + text.index[1:]))], name=text.index.name)
        text.columns = pd.Index(["Response", *numbers])
    crowded = sum(map(len, text.columns)) > 70
    note = f"The {MOST_IN_MATRIX} of {len(whole) - 1:,} predictors with the largest contributions are shown."
    return _part("table", text, "matrix" + " crowded" * crowded, None, [note * (len(kept) < len(whole))])


def plan(study: PlannedStudy) -> HTML:
    """Only the stated effects are shown, if there are any: power at a fitted effect tells nothing new."""
    stated, design = study.plan.query("source == 'stated'"), study.scenarios[0]
    table = stated if len(stated) else study.plan

    def rate(name: str, shown: Any) -> list[str]:
        pairs = zip(table[name], table[f"{name}_mcse"], strict=True)
        return ["–" if np.isnan(value + error) else shown(value, error) for value, error in pairs]

    def chance(value: float, error: float) -> str:
        return f"{100 * value:.1f} ± {error:.1%}"

    text = pd.DataFrame(
        {
            "Assumed slope": table.effect.map(amount),
            "Source": table.source,
            "Found (power)": rate("power", chance),
            "Wrong sign": rate("wrong_sign", chance),
            "Overstated by": rate("exaggeration", lambda value, error: f"{value:,.2f} ± {error:,.2f}×"),
            "Rows for 80% power": table.n_for_power.map(amount),
        }
    ).rename_axis("Predictor")
    method = (
        f"From {study.reps:,} simulated studies of {counted(design.n, 'row')}; ± is the simulation's "
        "standard error. “Found” is how often the slope is significant, and “overstated by” how many "
        "times too large it then is, on average."
    )
    cautions = [
        note.message
        for note in study.notes
        if note.topic == "errors" or (note.topic == "optimistic" and stated.empty)
    ]
    return _part("table", text, "list plan", None, [method, *cautions])


def about(analysis: Analysis) -> HTML:
    return _part("definitions", provenance(analysis).value.to_dict())


def _part(macro: str, *arguments: Any) -> HTML:
    html = getattr(templates().get_template("parts.html").module, macro)(*arguments)
    return HTML(f'<div class="{NO_MATH}">{html}</div>')


def _shown(values: pd.Series, as_text: Any) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else as_text(value))


def _alike(values: pd.Series) -> pd.Series:
    """With the decimals that give the largest value four digits, so that small differences show."""
    decimals = max(3 - int(np.floor(np.log10(values.abs().max().round(12) or 1))), 0)
    return _shown(values, lambda value: f"{value:z,.{decimals}f}".replace("-", "−"))


def _points(share: float) -> str:
    return f"{share:z.1%}".replace("-", "−")
