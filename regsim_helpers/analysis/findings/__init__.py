"""What to know before trusting a model, in plain words.

A check is a function from a `Case` to findings. To add one, write it in a file of its own, list it here, and
give benchmarks/calibration.py a problem for it to find.
"""

from collections.abc import Sequence
from dataclasses import fields
from textwrap import fill
from typing import TYPE_CHECKING

import pandas as pd

from ...core.threads import one_thread
from ...errors import Note
from .case import Case
from .collinear import collinear
from .curvature import curvature
from .finding import Finding
from .influential import influential
from .normality import normality
from .notes import from_notes
from .restating import restating
from .reversal import reversal
from .serial import autocorrelation
from .size import few_rows, weak_model
from .variance import unequal_variance

if TYPE_CHECKING:
    from ..result import Analysis

ALWAYS = [restating, collinear, reversal, few_rows]
UNLESS_PERFECT = [
    weak_model,
    influential,
    curvature,
    autocorrelation,
    unequal_variance,
    normality,
]
# Among serious findings, and among the others, what should be dealt with first comes first.
ORDER = [
    *["perfect", "restating", "aliased", "weak_model", "strong", "stability", "reading", "rows", "columns"],
    *["constant", "influential", "collinear", "curvature", "reversal", "autocorrelation", "variance"],
    *["few_rows", "normality"],
]


def examine(analysis: "Analysis", skipping: Sequence[object] = ()) -> list[Finding]:
    """Run every check that the model allows, but those that it is `skipping`."""
    case = Case(analysis)
    checks = ALWAYS if case.fit.perfect else ALWAYS + UNLESS_PERFECT
    checks = [check for check in checks if case.fit.names and check not in skipping]
    with one_thread():
        return [finding for check in checks for finding in check(case)]


def checks_table(found: Sequence[Finding], perfect: bool) -> pd.DataFrame:
    rows = []
    for check in ALWAYS + UNLESS_PERFECT:
        topic = check.__name__.removeprefix("unequal_")
        titles = "; ".join(finding.title for finding in found if finding.topic == topic)
        skipped = perfect and check not in ALWAYS
        outcome = "not run" if skipped else "found" if titles else "passed"
        rows.append((topic, topic, outcome, "The fit is perfect." if skipped else titles))
    return pd.DataFrame(rows, columns=["topic", "check", "outcome", "detail"]).set_index("topic")


def findings_table(found: Sequence[Finding], notes: Sequence[Note]) -> pd.DataFrame:
    place = {topic: i for i, topic in enumerate(ORDER)}
    ordered = sorted(
        [*found, *from_notes(notes)], key=lambda f: (not f.serious, place.get(f.topic, len(place)))
    )
    index = pd.RangeIndex(1, len(ordered) + 1, name="finding")
    rows = [{**vars(finding), "overturns": tuple(finding.overturns)} for finding in ordered]
    table = pd.DataFrame(rows, index, columns=[field.name for field in fields(Finding)][:-1])
    return table.astype({"serious": bool})


def as_paragraphs(findings: pd.DataFrame, width: int = 88) -> str:
    """The findings as wrapped text, for a terminal."""
    lines = ["Findings" if len(findings) else "Findings: none of the checks found anything to report."]
    for place, row in findings.iterrows():
        parts = [row.seen, f"Meaning: {row.meaning}", f"Advice: {row.advice}"]
        lines += [
            "",
            fill(f"{place}. {'SERIOUS: ' * row.serious}{row.title}", width, subsequent_indent="   "),
        ]
        lines += [fill(part, width, initial_indent="   ", subsequent_indent="   ") for part in parts]
    return "\n".join(lines)
