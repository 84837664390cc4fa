"""A model's answer in plain sentences."""

from collections.abc import Callable
from math import expm1, isnan, log
from typing import Any

import pandas as pd

from ..analysis.diagnostics.description import Description, Slope
from ..text import PHRASE, amount, counted, listing, percent, quoted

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


def slope_sentence(model: Description, slope: Slope, row: Any) -> str:
    """What one row of `trust` says of the response."""
    if slope.level is not None:
        return difference(model, row, f"Compared with {quoted(slope.reference)}")
    if slope.per_unit:
        return difference(model, row, "With one unit more")
    interval = "" if isnan(row.conf_low) else f" ({amount(row.conf_low)} to {amount(row.conf_high)})"
    return f"The coefficient is {amount(row.estimate)}{interval}."


def difference(model: Description, row: Any, comparison: str) -> str:
    """An `estimate` with its `conf_low` and `conf_high`, as how much higher or lower the response is."""
    subject = quoted(model.response) if len(model.response) <= PHRASE else "the response"
    size: Callable[[float], str] = lambda value: amount(abs(value))  # noqa: E731

    def told(value: float) -> str:
        return f"{size(value)} {'lower' if value < 0 else 'higher'}"

    estimate, low, high = row.estimate, row.conf_low, row.conf_high
    if isnan(low) or model.perfect:
        return f"{comparison}, {subject} is {told(estimate)} in these rows."
    if low <= 0 <= high:
        span = f"{size(low)} lower to {size(high)} higher"
        return f"{comparison}, {subject} could be from {span}. The best guess is {told(estimate)}."
    near, far = sorted([low, high], key=abs)
    return f"{comparison}, {subject} is {told(estimate)} ({size(near)} to {told(far)})."
