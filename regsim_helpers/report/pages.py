"""The parts put together as a page."""

from ..analysis import Analysis
from . import figures, sections, sentences
from .extras import Extras
from .markup import page


def whole_report(analysis: Analysis, extras: Extras) -> str:
    """About every slope, or about the one that is audited."""
    return page(
        "report.html" if extras.audit is None else "focus.html",
        analysis=analysis,
        model=analysis.description,
        tally=sentences.tally(analysis.trust.verdict),
        serious=list(analysis.findings.query("serious").itertuples()),
        extras=extras,
        sections=sections,
        figures=figures,
    )
