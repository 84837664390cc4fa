"""A model's answer in plain sentences."""

from collections.abc import Iterator, Sequence
from math import isnan, log
from typing import Any

import numpy as np
import pandas as pd

from ..analysis import Analysis
from ..analysis.diagnostics.description import Description, Slope
from ..text import PHRASE, amount, counted, listing, named, number, p_is, quoted

VERDICTS = ["solid", "fragile", "negligible", "unclear"]


def tally(verdicts: pd.Series) -> str:
    """`Of the 6 slopes, 3 are solid and 3 unclear.`"""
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
    if slope.level is not None:
        return difference(model, f"Compared with {quoted(slope.reference)}", row)
    if slope.step:
        more = "one unit" if slope.step == 1 else f"{number(slope.step, 1)} units"
        return difference(model, f"With {more} more", row, slope.step)
    if slope.log_base:
        return difference(model, "With 10% more before the logarithm", row, log(1.1, slope.log_base))
    interval = "" if isnan(row.conf_low) else f" ({amount(row.conf_low)} to {amount(row.conf_high)})"
    return f"The coefficient is {amount(row.estimate)}{interval}."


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


def difference(model: Description, comparison: str, row: Any, step: float = 1) -> str:
    """An `estimate` with its `conf_low` and `conf_high`, times `step`, as a higher or a lower response."""
    name, base = model.logged or (model.response, None)
    subject = f"{comparison}, {quoted(name) if len(name) <= PHRASE else 'the response'}"
    estimate, low, high = (step * value for value in (row.estimate, row.conf_low, row.conf_high))

    def size(value: float) -> str:
        if base is None:
            return amount(abs(value))
        with np.errstate(over="ignore"):
            return f"{amount(100 * abs(np.expm1(value * log(base))))}%"

    def told(value: float) -> str:
        return f"{size(value)} {'lower' if value < 0 else 'higher'}"

    if isnan(low) or model.perfect:
        return f"{subject} is {told(estimate)} in these rows."
    if low <= 0 <= high:
        span = f"{size(low)} lower to {size(high)} higher"
        return f"{subject} could be from {span}. The best guess is {told(estimate)}."
    near, far = sorted([low, high], key=abs)
    return f"{subject} is {told(estimate)} ({size(near)} to {told(far)})."
