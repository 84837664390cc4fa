"""The parts put together as a page."""

from ..analysis import Analysis
from ..analysis.planning import PlannedStudy
from . import figures, sections, sentences
from .markup import page


def whole_report(analysis: Analysis, study: PlannedStudy | None = None) -> str:
    return page(
        "report.html",
        analysis=analysis,
        model=analysis.description,
        tally=sentences.tally(analysis.trust.verdict),
        serious=list(analysis.findings.query("serious").itertuples()),
        study=study,
        sections=sections,
        figures=figures,
    )
