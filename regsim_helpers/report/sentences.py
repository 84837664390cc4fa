"""A model's answer in plain sentences."""

from collections.abc import Iterable, Iterator, Sequence
from math import isnan, log
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import Analysis
from ..analysis.diagnostics.description import Description, Slope
from ..text import PHRASE, amount, counted, listing, named, number, p_is, percent, quoted

VERDICTS = {
    "solid": "The interval leaves out zero, and no check overturns it.",
    "fragile": "The interval leaves out zero, but hangs on something that the reason names.",
    "negligible": "The whole interval is too small to matter.",
    "unclear": "The data cannot tell. That is not to say that there is no effect.",
}


def tally(verdicts: pd.Series) -> str:
    """`Of the 6 slopes, 3 are solid and 3 are unclear.`"""
    counts = [(verdict, count) for verdict in VERDICTS if (count := int((verdicts == verdict).sum()))]
    if len(counts) == 1:
        who = {1: "The one slope is", 2: "Both slopes are"}.get(
            len(verdicts), f"All {len(verdicts):,} slopes are"
        )
        return f"{who} {counts[0][0]}."
    told = [f"{count:,} {'is' if count == 1 else 'are'} {verdict}" for verdict, count in counts]
    return f"Of the {counted(len(verdicts), 'slope')}, {listing(told)}."


def method(analysis: Analysis) -> list[str]:
    """How to read the sentences, and where their intervals come from."""
    level = f"{100 * analysis.description.level:g}%"
    return [
        "Each sentence compares rows that are alike in the other predictors. It says what goes together in "
        f"these data, not what causes what. Its range is a {level} interval.",
        analysis.repaired.choice,
        *design_sentences(analysis),
    ]


def design_sentences(analysis: Analysis) -> Iterator[str]:
    design = analysis.description.design
    if design.where:
        yield f"Only rows that meet {quoted(design.where)} are used."
    if imputations := analysis.description.imputations:
        missing = analysis.repaired.coefficients.missing_information[analysis.description.slopes]
        yield (
            f"Gaps in {counted(int(analysis.fit.imputed_rows), 'row')} were imputed {imputations} times, and "
            f"the intervals allow for that. Up to {percent(missing.max())} of the information on a slope is "
            "missing."
        )
    if design.weights:
        meaning = "how many it stands for" if design.survey else "how precise it is"
        yield f"Each row is weighted by {quoted(design.weights)}, taken as {meaning}."
    if design.absorb:
        absorbed, singletons = int(analysis.fit.absorbed), int(analysis.fit.singletons)
        yield (
            f"The effects of {named(design.absorb)} are absorbed ({counted(absorbed, 'parameter')}), so only "
            "differences within them count."
        )
        if singletons:
            yield f"Left out as the only one of its level (a singleton): {counted(singletons, 'row')}."


def slope_sentence(model: Description, slope: Slope, row: Any) -> str:
    """What one row of `trust` says of the response."""
    values = np.array([row.estimate, row.conf_low, row.conf_high])
    if slope.level is not None:
        return difference(model, f"Compared with {quoted(slope.reference)}", values)
    if slope.step:
        more = "one unit" if slope.step == 1 else f"{number(slope.step, 1)} units"
        return difference(model, f"With {more} more", slope.step * values)
    if slope.log_base and slope.variable:
        return difference(model, f"With 10% more {quoted(slope.variable)}", log(1.1, slope.log_base) * values)
    interval = "" if isnan(row.conf_low) else f" ({amount(row.conf_low)} to {amount(row.conf_high)})"
    if slope.between:
        first, *others = slope.between
        return (
            f"The effect of {quoted(first)} changes with {named(others)} by {amount(row.estimate)}{interval}."
        )
    return f"This coefficient alone is {amount(row.estimate)}{interval}."


def averages(analysis: Analysis, slopes: Sequence[Slope]) -> list[str]:
    """A variable's effect through all its terms, if no one coefficient gives it."""
    if all(slope.stands_alone for slope in slopes):
        return []
    model, sentences = analysis.description, []
    for row in effects_of(analysis, slopes[0]).dropna(subset="change").itertuples():
        move = (
            f"for {quoted(row.level)} compared with {quoted(row.reference)}"
            if pd.notna(row.level)
            else _move(row)
        )
        sentences.append(
            difference(model, f"On average, {move}", (row.change, row.change_low, row.change_high))
        )
    return sentences


def effects_of(analysis: Analysis, slope: Slope) -> pd.DataFrame:
    """The rows of `effects` for the variable behind a slope."""
    effects = analysis.repaired.effects
    return effects[effects.variable.isin([slope.variable, slope.term])]


def typical_change(analysis: Analysis, slope: Slope) -> str:
    """What a slope of a number comes to between its quartiles."""
    effect = effects_of(analysis, slope).dropna(subset=["change", "from_value"])
    if not slope.stands_alone or len(effect) != 1:
        return ""
    (row,) = effect.itertuples()
    if row.to_value - row.from_value == slope.step:
        return ""
    return f"That comes to {_told(analysis.description, row.change)} {_move(row)}."


def remark(analysis: Analysis, name: str, slopes: Sequence[Slope]) -> str:
    """What the lines for a predictor's slopes leave unsaid."""
    model = analysis.description
    if not slopes:
        if any(column == name or column.startswith(f"{name}[") for column in model.swallowed):
            return "It has no slope: it varies only with the absorbed effects."
        return "It has no slope: it is constant, or repeats other predictors exactly."
    verdicts = analysis.trust.verdict[[slope.name for slope in slopes]]
    if len(slopes) > 1 and slopes[0].level is not None and (verdicts == "unclear").all():
        p = analysis.repaired.terms.p[slopes[0].term]
        if p < 1 - model.level:
            return f"No level clearly differs from the reference, but taken together they differ ({p_is(p)})."
    return ""


def difference(model: Description, comparison: str, values: Iterable[Any]) -> str:
    """An estimate and the ends of its interval, as a higher or a lower response."""
    name = model.logged[0] if model.logged else model.response
    subject = f"{comparison}, {quoted(name) if len(name) <= PHRASE else 'the response'}"
    estimate, low, high = values
    if isnan(low) or model.perfect:
        return f"{subject} is {_told(model, estimate)} in these rows."
    if low <= 0 <= high:
        span = f"{_size(model, low)} lower to {_size(model, high)} higher"
        return f"{subject} could be from {span}. The best guess is {_told(model, estimate)}."
    near, far = sorted([low, high], key=abs)
    return f"{subject} is {_told(model, estimate)} ({_size(model, near)} to {_told(model, far)})."


def _move(effect: Any) -> str:
    quartiles = "" if (effect.from_value, effect.to_value) == (0, 1) else " (its quartiles)"
    return f"from {amount(effect.from_value)} to {amount(effect.to_value)}{quartiles}"


def _told(model: Description, change: Any) -> str:
    return f"{_size(model, change)} {'lower' if change < 0 else 'higher'}"


def _size(model: Description, change: float) -> str:
    if model.logged is None:
        return amount(abs(change))
    with np.errstate(over="ignore"):
        return f"{number(100 * abs(np.expm1(change * log(model.logged[1]))), 2)}%"
