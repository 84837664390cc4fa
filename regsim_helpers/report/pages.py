"""The parts put together as a page."""

from ..analysis import Analysis
from . import figures, sections, sentences
from .extras import Extras
from .markup import page


def whole_report(analysis: Analysis, extras: Extras) -> str:
    """About every slope, or about the one that is audited."""
    shown = analysis.trust.verdict if extras.audit is None else analysis.trust.verdict[[extras.audit.term]]
    return page(
        "report.html" if extras.audit is None else "focus.html",
        analysis=analysis,
        model=analysis.description,
        tally=sentences.tally(analysis.trust.verdict),
        meanings={name: meaning for name, meaning in sentences.VERDICTS.items() if (shown == name).any()},
        serious=list(analysis.findings.query("serious").itertuples()),
        extras=extras,
        sections=sections,
        figures=figures,
    )
