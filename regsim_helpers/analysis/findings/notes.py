"""The fit's notes as findings, one a topic."""

from collections.abc import Iterator, Sequence

from ...errors import Note
from .finding import Finding

# By topic: the title, the meaning and the advice.
WORDING = {
    "rows": (
        "Some rows were left out",
        "The results describe the rows that remain. If those left out differ from them, the results may not "
        "hold for the whole table.",
        "Check that these are rows you can do without. Where one column costs many, try the model without "
        "it.",
    ),
    "gaps": (
        "Gaps were imputed",
        "The results assume that whether a value is missing depends only on what was observed.",
        "See what share of each slope's information is missing, among the coefficients.",
    ),
    "columns": (
        "Some columns were left out",
        "They play no part in the results.",
        "Check that the model needs none of them.",
    ),
    "reading": (
        "How the file was read",
        "Every result rests on this reading.",
        "Check that it is what the file means.",
    ),
    "aliased": (
        "Some predictors repeat others exactly",
        "Which one was dropped depends only on the order of the columns. It is no less important than those "
        "that stayed.",
        "Choose which of them to keep, and read their slopes as standing for the dropped one too.",
    ),
    "constant": (
        "A predictor never varies",
        "These data say nothing of what happens when it changes.",
        "If it should vary, check the column, and the rows that were left out.",
    ),
    "perfect": (
        "The fit is perfect",
        "The response was probably calculated from the predictors, so the model only recovers that formula.",
        "Leave out the columns that it was calculated from.",
    ),
    "swallowed": (
        "The absorbed effects leave some predictors no variation",
        "A predictor that is the same throughout each group cannot be told from the groups' effects.",
        "To estimate its slope, cluster by the groups and do not absorb them.",
    ),
    "uncentred": (
        "The model has no intercept",
        "It assumes that the response is zero when every predictor is.",
        "Keep the intercept unless you know that to be true.",
    ),
    "centred": (
        "Some statistics are not defined",
        "The slopes and their intervals are not affected.",
        "Nothing needs doing.",
    ),
}
OTHER = ("A note on the analysis", "It bears on how the results are read.", "Keep it in mind.")


def from_notes(notes: Sequence[Note]) -> Iterator[Finding]:
    groups: dict[tuple[str, str, str], list[Note]] = {}
    for note in notes:
        groups.setdefault(WORDING.get(note.topic, OTHER), []).append(note)
    for (title, meaning, advice), group in groups.items():
        seen = " ".join(dict.fromkeys(note.message for note in group))
        yield Finding(group[0].topic, any(note.serious for note in group), title, seen, meaning, advice)
