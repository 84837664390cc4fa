"""An analysis at a glance: the model, the verdicts, then other tables."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from textwrap import fill

import numpy as np
import pandas as pd

from ..core.criteria import adjusted_r2
from ..model.fit import Fit
from ..summary import NO_MATH, Summary
from ..text import counted, listing, number, p_value, percent, printable, times
from .findings import Examination
from .inference.tests import overall_test

WIDTH = 88
NOTHING = "None of the checks found anything to report."
# Intervals whose widths are within this share of each other are called the same.
SAME_WIDTH = 0.05


@dataclass(frozen=True, repr=False)
class Overview(Summary):
    """A summary with paragraphs after some titles. A title may have paragraphs and no table."""

    paragraphs: Mapping[str, Sequence[str]] = field(default_factory=dict)

    def __repr__(self) -> str:
        parts = [repr(Summary(self.lines, {}))]
        for title, paragraphs in self.paragraphs.items():
            head = repr(Summary([], {title: self.tables[title]})) if title in self.tables else title
            wrapped = [fill(text, WIDTH, subsequent_indent="    ") for text in paragraphs]
            parts.append("\n".join([head, *([""] if wrapped and title in self.tables else []), *wrapped]))
        return printable("\n\n".join(parts))

    def _repr_html_(self) -> str:
        parts = [Summary(self.lines, {})._repr_html_()]
        for title, paragraphs in self.paragraphs.items():
            table = {title: self.tables[title]} if title in self.tables else {}
            parts.append(Summary([], table)._repr_html_() if table else f"<p><b>{escape(title)}</b></p>")
            parts += [f"<p>{escape(text)}</p>" for text in paragraphs]
        return f'<div class="{NO_MATH}">{"".join(parts)}</div>'


def overview(
    fit: Fit, tables: Mapping[str, pd.DataFrame], notes: bool = True, examined: Examination | None = None
) -> Overview:
    """The verdicts come first, and need the examination."""
    lines = _header(fit) + [f"Note: {note.message}" for note in fit.notes if notes]
    shown, paragraphs, rest = {}, dict[str, list[str]](), dict(tables)
    trust = rest.pop("trust", None)
    if examined and trust is not None and len(trust):
        title = _with_errors("Verdicts", fit.repaired)
        shown[title] = trust[["estimate", "conf_low", "conf_high", "verdict"]]
        paragraphs[title] = _reasons(trust)
        paragraphs["Intervals"] = [_why_intervals_differ(fit, trust)]
        if "findings" not in rest:
            paragraphs["Findings"] = _findings_in_brief(examined, {note.topic for note in fit.notes})
    for name, table in rest.items():
        title = name.replace("_", " ").capitalize()
        title = _with_errors(title, fit) if name == "coefficients" else title
        paragraphs[title] = _findings_in_full(table) if name == "findings" else []
        shown |= {} if name == "findings" else {title: table}
    return Overview(lines, shown, paragraphs)


def _header(fit: Fit) -> list[str]:
    """Two lines on the model and its fit."""
    specification, r2 = fit.specification, float(fit.ols.r2)
    f, p = overall_test(fit)
    dropped = fit.losses.reasons.total()
    facts = [counted(fit.n, "row") + (f" ({dropped:,} left out)" if dropped else "")]
    facts += [f"weighted by {specification.weights}"] if specification.weights else []
    if specification.design.absorb:
        facts.append(f"within R² {r2:.3f}")
    else:
        facts.append(f"R² {r2:.3f}" + ("" if fit.intercept else " (uncentred)"))
        facts.append(f"adjusted {adjusted_r2(r2, fit.n, fit.parameters, fit.intercept):z.3f}")
    facts += [
        f"residual SD {number(fit.typical_error if specification.design.survey else fit.sigma)}",
        f"F({fit.moments.p}, {fit.df}) {number(f)}" if fit.errors == "classical" else f"Wald F {number(f)}",
        f"p {p_value(p)}",
    ]
    return [str(specification), ", ".join(facts)]


def _with_errors(name: str, fit: Fit) -> str:
    return f"{name} ({100 * fit.level:g}% intervals, {fit.covariance.label} errors)"


def _reasons(trust: pd.DataFrame) -> list[str]:
    """Slopes with the same reason share a paragraph."""
    names: dict[str, list[str]] = {}
    for name, reason in trust.reason.items():
        names.setdefault(reason, []).append(str(name))
    return [f"{listing(sharing, 12)}: {reason}" for reason, sharing in names.items()]


def _why_intervals_differ(fit: Fit, trust: pd.DataFrame) -> str:
    """What the verdicts' errors allow for, and how their intervals compare with those of `coefficients`."""
    if fit.repaired is fit:
        return fit.choice
    own = fit.estimates.table().loc[trust.index]
    ratios = ((trust.conf_high - trust.conf_low) / (own.conf_high - own.conf_low)).to_numpy()
    ratios = ratios[np.isfinite(ratios)]
    if not len(ratios):
        return fit.repaired.choice
    extremes = [_width(ratio) for ratio in (ratios.min(), ratios.max())]
    compared = extremes[0] if extremes[0] == extremes[1] else "from {} to {}".format(*extremes)
    other = (
        "assumes independent rows with equal scatter"
        if fit.errors == "classical"
        else f"has {fit.covariance.label} errors"
    )
    return (
        f"{fit.repaired.choice} An interval that few rows carry is widened too. The table of coefficients "
        f"{other}. Beside its intervals, those of the verdicts are {compared}."
    )


def _width(ratio: float) -> str:
    if abs(ratio - 1) < SAME_WIDTH:
        return "about as wide"
    if ratio >= 2:
        return f"{times(ratio)} times as wide"
    return f"{percent(abs(ratio - 1))} {'wider' if ratio > 1 else 'narrower'}"


def _findings_in_brief(examined: Examination, noted: set[str]) -> list[str]:
    """Serious findings with their evidence, the others by title, and the checks that could not run."""
    found = [finding for finding in examined.findings if finding.topic not in noted]
    paragraphs = [f"SERIOUS: {f.title}. {f.seen} {f.advice}" for f in found if f.serious]
    if others := [f"{finding.title}." for finding in found if not finding.serious]:
        paragraphs.append(f"Not serious: {' '.join(others)}")
    skipped = [words.lower() for words, outcome, _ in examined.outcomes.values() if outcome == "not run"]
    return (paragraphs or [NOTHING]) + ([f"Could not be checked: {'; '.join(skipped)}."] if skipped else [])


def _findings_in_full(findings: pd.DataFrame) -> list[str]:
    return [
        f"{place}. {'SERIOUS: ' if row.serious else ''}{row.title}. {row.seen} {row.meaning} {row.advice}"
        for place, row in findings.iterrows()
    ] or [NOTHING]
