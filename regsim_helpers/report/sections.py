"""The parts of the report that tell the answer and list its numbers. Each shows itself in a notebook."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from ..analysis import Analysis
from ..analysis.diagnostics.description import Slope
from ..analysis.diagnostics.plot_data import strongest
from ..analysis.effects.segments import Segments
from ..analysis.planning import PlannedStudy
from ..summary import html_table, with_one_heading_row
from ..text import PHRASE, amount, counted, listing, minus, named, p_value, percent, quoted, two_places
from . import sentences
from .markup import Part, part
from .tables import predictor_table, provenance, shares

# Past these, predictors and the levels of one are left to the table of slopes.
MOST_PREDICTORS, MOST_LEVELS = 30, 12
MOST_IN_MATRIX, LONGEST_HEADING = 12, 12
# A longer table is folded.
MOST_UNFOLDED = 60
CLEAR = ["solid", "fragile"]


def facts(analysis: Analysis) -> Part:
    model, left_out = analysis.description, sum(analysis.dropped.values())
    figures = [(f"{model.n:,}", f"rows used, {left_out:,} left out" if left_out else "rows used")]
    if model.design.absorb:
        within = f"of the variation within {named(model.design.absorb)} accounted for (within R²)"
        figures += [
            (percent(model.r2), within),
            (percent(analysis.fit.r2), "of all the variation, with their effects (R²)"),
        ]
    else:
        kind = "R²" if model.intercept else "uncentred R²"
        figures.append((percent(model.r2), f"of the variation accounted for ({kind})"))
    error = f"typical error in {quoted(model.response)}"
    if model.logged:
        factor = amount(np.power(model.logged[1], model.typical_error))
        error = f"typical error in the logarithm, which is a factor of {factor}"
    elif len(model.response) > PHRASE:
        error = "typical error in the response"
    return part("facts", [*figures, (amount(model.typical_error), error)])


def method(analysis: Analysis) -> Part:
    return part("small", sentences.method(analysis))


def verdicts(analysis: Analysis, only: str | None = None) -> Part:
    """Each predictor in order of importance, with its effect in a sentence, its verdict and the reason."""
    ranked, by_predictor = shares(analysis).shapley, analysis.slopes_by_predictor
    names = [name for name in ranked.index if only in [None, *(slope.name for slope in by_predictor[name])]]
    variation = "variation within" if analysis.description.design.absorb else "variation"
    cards = []
    for name in names[:MOST_PREDICTORS]:
        slopes = [slope for slope in by_predictor[name] if only in (None, slope.name)]
        remarks = [sentences.remark(analysis, name, slopes)]
        if len(slopes) > MOST_LEVELS:
            remarks.append(f"The table of slopes has its other {len(slopes) - MOST_LEVELS:,} slopes.")
            clear = analysis.trust.verdict.isin(CLEAR)
            slopes = sorted(slopes, key=lambda slope: not clear[slope.name])[:MOST_LEVELS]
        alone = [slope.name for slope in by_predictor[name]] == [name]
        cards.append(
            {
                "name": name,
                "share": f"{percent(max(ranked[name], 0))} of the {variation}",
                "averages": sentences.averages(analysis, slopes)[:MOST_LEVELS],
                "lines": [
                    _verdict(analysis, slope, "" if alone else slope.level or slope.name) for slope in slopes
                ],
                "remarks": remarks,
            }
        )
    rest = len(names) - len(cards)
    return part(
        "verdicts", cards, f"The table of slopes has {counted(rest, 'more predictor')}." if rest else ""
    )


def findings(analysis: Analysis) -> Part:
    return part("findings", list(analysis.findings.itertuples()))


def checks(analysis: Analysis) -> Part:
    return part("checks", list(analysis.checks.itertuples()))


def predictors(analysis: Analysis) -> Part:
    model, numbers = analysis.description, predictor_table(analysis)
    text = pd.DataFrame(
        {
            "Slope": _shown(numbers.estimate, amount),
            f"{100 * model.level:g}% interval": intervals(numbers),
            "Verdict": _shown(numbers.verdict, str),
            "p": _shown(numbers.p, p_value),
            "VIF": _shown(numbers.vif, lambda vif: f"{vif:,.1f}" if vif < 100 else amount(vif)),
            "EI": _shown(numbers.ei, two_places),
            "Contribution": _shown(numbers.contribution, _points),
            "Shapley share": _shown(numbers.shapley, _points),
        }
    ).rename_axis("Predictor")
    notes = []
    if model.imputations:
        text["Missing"] = _shown(numbers.missing_information, percent)
        notes.append("“Missing” is the share of the information on a slope that the gaps have cost.")
    if model.intercept and not model.design.absorb:
        notes.append(f"The intercept is {amount(analysis.coefficients.estimate.iloc[0])}.")
    if references := [f"{quoted(level)} for {quoted(name)}" for name, level in model.references.items()]:
        notes.append(
            f"A category in square brackets is compared with a reference: {listing(references, 20)}."
        )
    if analysis.aliased:
        notes.append(f"Dropped, and so without a slope: {listing(map(quoted, analysis.aliased))}.")
    return table(text, "list slopes", [" ".join(notes)])


def reference_matrix(analysis: Analysis) -> Part:
    whole = analysis.reference_matrix
    kept = [0, *(1 + strongest(analysis.indicators.contribution.to_numpy(), MOST_IN_MATRIX))]
    text = whole.iloc[kept, kept].apply(_alike).rename_axis("Weighted by")
    if max(map(len, text.columns)) > LONGEST_HEADING:
        numbers = [f"({i})" for i in range(1, len(kept))]
        text.index = pd.Index([text.index[0], *(numbers + (" " + text.index[1:]))], name=text.index.name)
        text.columns = pd.Index(["Response", *numbers])
    note = f"The {MOST_IN_MATRIX} of {len(whole) - 1:,} predictors with the largest contributions are shown."
    return table(text, "matrix", [note] if len(kept) < len(whole) else [])


def segment_shares(segments: Segments) -> Part:
    largest = segments.shares.mean(axis=1).nlargest(MOST_PREDICTORS).index
    text = segments.shares.loc[largest].apply(_shown, as_text=_points)
    return table(text.rename_axis("Predictor"), "matrix")


def plan(study: PlannedStudy) -> Part:
    """Only the stated effects are shown, if there are any: power at a fitted effect tells nothing new."""
    stated = study.plan.query("source == 'stated'")
    rows = stated if len(stated) else study.plan

    def rate(name: str, shown: Callable[[float, float], str]) -> list[str]:
        pairs = zip(rows[name], rows[f"{name}_mcse"], strict=True)
        return ["–" if np.isnan(value + error) else shown(value, error) for value, error in pairs]

    def chance(value: float, error: float) -> str:
        return f"{100 * value:.1f} ± {error:.1%}"

    text = pd.DataFrame(
        {
            "Assumed slope": rows.effect.map(amount),
            "Source": rows.source,
            "Found (power)": rate("power", chance),
            "Wrong sign": rate("wrong_sign", chance),
            "Overstated by": rate("exaggeration", lambda value, error: f"{value:,.2f} ± {error:,.2f}×"),
            "Rows for 80% power": rows.n_for_power.map(amount),
        }
    ).rename_axis("Predictor")
    words = (
        "“Found” is how often the slope is significant, and “overstated by” how many times too large it then "
        "is, on average."
    )
    cautions = [note.message for note in study.notes if note.topic == "optimistic" and stated.empty]
    return table(text, "list", [words, *study.summary(notes=False).lines, *cautions])


def about(analysis: Analysis) -> Part:
    return part("definitions", provenance(analysis).value.to_dict())


def table(text: pd.DataFrame, kind: str, notes: Sequence[str] = ()) -> Part:
    """On a phone, each row of a "list" is a card that repeats the headings. They must be our own words."""
    headings = text.columns if "list" in kind else []
    html = Markup(html_table(with_one_heading_row(text)))
    return part("table", html, kind, headings, notes, len(text) if len(text) > MOST_UNFOLDED else 0)


def intervals(numbers: pd.DataFrame) -> list[str]:
    ends = zip(numbers.conf_low, numbers.conf_high, strict=True)
    return ["" if np.isnan(low) else f"{amount(low)} to {amount(high)}" for low, high in ends]


def _verdict(analysis: Analysis, slope: Slope, label: str) -> dict[str, str]:
    row = analysis.trust.loc[slope.name]
    sentence = sentences.slope_sentence(analysis.description, slope, row)
    if row.verdict in CLEAR:
        sentence += f" {sentences.typical_change(analysis, slope)}"
    return {"label": label, "sentence": sentence, "verdict": str(row.verdict), "reason": str(row.reason)}


def _shown(values: pd.Series, as_text: Callable[[Any], str]) -> pd.Series:
    return values.map(lambda value: "" if pd.isna(value) else as_text(value))


def _alike(values: pd.Series) -> pd.Series:
    """With the decimals that give the largest value four digits, so that small differences show."""
    decimals = max(3 - int(np.floor(np.log10(values.abs().max().round(12) or 1))), 0)
    return _shown(values, lambda value: minus(f"{value:z,.{decimals}f}"))


def _points(share: float) -> str:
    return minus(f"{share:z.1%}")
