"""Verdicts as a chapter shows them."""

from collections.abc import Mapping

import pandas as pd

from ..simulation import Study
from ..summary import with_errors
from ..text import listing, minus
from .published import decimals, is_papers_design, published_table
from .ranges import ODDS
from .verdicts import Judgement, Verdict

# Longer families of numbers are drawn, or given as a table of their own. Only their misses are listed.
LISTED = 12
# The site colours bold text by these signs.
SIGNS = {Verdict.REPLICATES: "✓", Verdict.QUALIFIED: "≈", Verdict.FAILS: "✗", Verdict.UNTESTABLE: "?"}
# The chapter with a claim's evidence, by the claim's letter.
CHAPTERS = {
    "D": "01_design",
    "Q": "02_coefficient_quality",
    "R": "03_reference_matrix",
    "K": "04_contributions",
    "E": "05_efficiency_indicator",
    "S": "06_selection",
    "C": "07_cars93",
}


def settings_text(study: Study) -> str:
    """Tell the reader whether the published numbers apply to this study."""
    if is_papers_design(study):
        return "These are the paper's settings, so our numbers and the published ones can be compared."
    return (
        "**These settings are not the paper's**, so the published numbers are not comparable with this "
        "study's figures and tables. The verdicts still apply: they come from reruns at the paper's settings."
    )


def beside_published(ours: pd.DataFrame, number: int, study: Study) -> pd.DataFrame:
    """Our Table 2 or 3 as text. If `study` has the paper's settings, its figures follow ours in brackets."""
    text = with_errors(ours)
    if is_papers_design(study):
        published = published_table(number, as_text=True)
        for name in text.columns.intersection(published.columns):
            text[name] += " [" + published[name] + "]"
    return text


def verdict_text(judgement: Judgement) -> str:
    """The claim, its verdict and the evidence, as a Markdown quotation."""
    claim, several = judgement.claim, len(judgement.readings) > 1
    verdict = f"**{SIGNS[judgement.verdict]} Verdict: {judgement.verdict}.** {finding(judgement)}"
    parts = [f"**Claim {claim.id}.** {claim.says}", verdict]
    numbers, statements = judgement.numbers, judgement.statements
    if several and len(numbers):
        cells = numbers.assign(
            text=[f"{_range(row)}{'' if row.inside else ' **✗**'}" for row in numbers.itertuples()]
        )
        columns = {name: rows.text.to_numpy() for name, rows in cells.groupby("reading", sort=False)}
        first = numbers[numbers.reading == numbers.reading[0]]
        parts.append(
            markdown_table(pd.DataFrame({"Number": first.label, "Published": first.printed, **columns}))
        )
        parts.append("Each cell is the range that one study gives. ✗ marks a published number outside it.")
    elif len(listed := numbers if len(numbers) <= LISTED else numbers[~numbers.inside]):
        parts.append(markdown_table(_numbers_as_text(listed)))
    if len(statements):
        parts.append("\n".join(_bullet(row, judgement.reruns) for row in statements.itertuples()))
    if 1 < judgement.reruns < ODDS:
        parts.append(f"With only {judgement.reruns} reruns, this verdict is provisional.")
    return "\n".join(f"> {line}".rstrip() for line in "\n\n".join(parts).splitlines())


def finding(judgement: Judgement) -> str:
    """The evidence in one line."""
    if len(judgement.readings) > 1:
        found = [f"“{reading}”, it {judgement.under(reading)}" for reading in judgement.readings]
        return f"Read as {'; as '.join(found)}."
    tallies = {
        "Published numbers in range": judgement.numbers.inside,
        "Statements that hold": judgement.statements.holds,
    }
    return " ".join(f"{name}: {ok.sum()} of {len(ok)}." for name, ok in tallies.items() if len(ok))


def ledger(judgements: Mapping[str, Judgement]) -> pd.DataFrame:
    """One row a claim: its `id`, what the paper `says`, the `verdict` and the `evidence`."""
    rows = [(id, j.claim.says, str(j.verdict), finding(j)) for id, j in judgements.items()]
    return pd.DataFrame(rows, columns=["id", "says", "verdict", "evidence"])


def ledger_text(judgements: Mapping[str, Judgement]) -> str:
    """The ledger as a Markdown table, in which each claim links to its evidence."""
    rows = [
        (
            f"{evidence_link(id)}. {j.claim.says}",
            f"**{SIGNS[j.verdict]} {j.verdict.capitalize()}.** {finding(j)}",
        )
        for id, j in judgements.items()
    ]
    return markdown_table(pd.DataFrame(rows, columns=["The paper says", "We found"]))


def evidence_link(id: str) -> str:
    """A claim's id as a Markdown link, for use in a chapter."""
    return f"[{id}]({CHAPTERS[id[0]]}.ipynb#claim-{id.lower()})"


def tally_text(judgements: Mapping[str, Judgement]) -> str:
    """A Markdown list of the claims under each verdict."""
    groups = {verdict: [id for id, j in judgements.items() if j.verdict == verdict] for verdict in Verdict}
    return "\n".join(
        f"- **{SIGNS[verdict]} {verdict.capitalize()}** ({len(ids)}): "
        f"{listing(map(evidence_link, ids), most=len(ids)) or 'none'}."
        for verdict, ids in groups.items()
    )


def markdown_table(frame: pd.DataFrame) -> str:
    """A table of our own sentences, which reads better flush left and wrapped than as a table of numbers."""
    rows = [frame.columns, [":--"] * frame.shape[1], *frame.to_numpy()]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in row) + " |" for row in rows)


def _numbers_as_text(numbers: pd.DataFrame) -> pd.DataFrame:
    rows = [
        (
            row.label,
            minus(row.printed),
            _shown(row.ours, row),
            _range(row),
            "yes" if row.inside else "**✗ no**",
        )
        for row in numbers.itertuples()
    ]
    return pd.DataFrame(rows, columns=["Number", "Published", "Ours", "Range", "In range"])


def _range(row: pd.Series) -> str:
    return f"{_shown(row.low, row)} to {_shown(row.high, row)}"


def _shown(value: float, row: pd.Series) -> str:
    """One digit more than the paper prints."""
    return minus(f"{value:z,.{decimals(row.printed) + 1}f}")


def _bullet(row: pd.Series, reruns: int) -> str:
    notes = [f"true in {round(row.share * reruns)} of {reruns} reruns"] if reruns > 1 else []
    notes += [] if row.central else ["a side point"]
    reading = f"*{row.reading.capitalize()}.* " if row.reading else ""
    ending = f" ({'; '.join(notes)})" if notes else ""
    return f"- **{'✓ Holds' if row.holds else '✗ Fails'}**{ending}: {reading}{row.label}"
