"""What to know before trusting a model, in plain words.

A check is a function from a `Case` to findings, which raises `NotRun` if it cannot be made. To add one, write
it in a file of its own, list it in `CHECKS`, and give tests/analysis/test_findings.py a table to fault.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace

import pandas as pd

from ...core.threads import one_thread
from ...text import counted
from .case import Case
from .collinear import collinear
from .confounded import unused_columns
from .dependence import clusters, dependence, variance
from .finding import Finding, NotRun
from .gaps import gaps
from .influential import influential, leverage, masking
from .lagged import lagged_response
from .notes import from_notes
from .response import bounded, normality
from .restating import restating
from .reversal import reversal
from .scale import scale
from .shape import shape
from .size import few_rows, weak_model
from .trends import common_trend


@dataclass(frozen=True)
class Check:
    """`topics` says in words what it looks for. It is `sampled` if on a long table it reads only a sample."""

    run: Callable[[Case], Iterable[Finding]]
    topics: Mapping[str, str]
    sampled: bool = False


# What should be dealt with first comes first.
CHECKS = [
    Check(restating, {"restating": "A predictor that restates the response"}),
    Check(leverage, {"leverage": "A row that alone decides a slope"}),
    Check(influential, {"influential": "Odd cells, outliers and influential rows"}),
    Check(masking, {"masked": "Outliers that hide each other"}),
    Check(lagged_response, {"lagged": "The response's own past beside absorbed effects"}),
    Check(gaps, {"gaps": "Rows with gaps that differ from the rest"}),
    Check(unused_columns, {"unused": "An unused column that overturns a slope"}, sampled=True),
    Check(common_trend, {"trend": "A common trend or season"}, sampled=True),
    Check(shape, {"curvature": "A curved relation", "interaction": "A missing interaction"}, sampled=True),
    Check(scale, {"scale": "A scale that wants a logarithm"}, sampled=True),
    Check(collinear, {"collinear": "Predictors that move together"}),
    Check(reversal, {"reversal": "A slope against its own correlation"}),
    Check(weak_model, {"weak_model": "Slopes that stand out by luck"}),
    Check(
        dependence,
        {"groups": "Rows in groups", "autocorrelation": "Dependence in time, if there are no groups"},
        sampled=True,
    ),
    Check(clusters, {"clusters": "Few or very unequal groups"}),
    Check(variance, {"variance": "Uneven scatter"}, sampled=True),
    Check(bounded, {"bounded": "A capped or two-valued response"}, sampled=True),
    Check(normality, {"normality": "Residuals that are not bell-shaped"}, sampled=True),
    Check(few_rows, {"few_rows": "Too few rows for the model"}),
]


@dataclass(frozen=True)
class Examination:
    """The `findings`, serious ones first, and by topic each check's words, outcome and detail."""

    findings: list[Finding]
    outcomes: dict[str, tuple[str, str, str]]

    def findings_table(self) -> pd.DataFrame:
        columns = ["topic", "serious", "title", "seen", "meaning", "advice", "overturns"]
        rows = [vars(finding) | {"overturns": tuple(finding.overturns)} for finding in self.findings]
        index = pd.RangeIndex(1, len(rows) + 1, name="finding")
        return pd.DataFrame(rows, index, columns=columns).astype({"serious": bool})

    def checks_table(self) -> pd.DataFrame:
        index = pd.Index(list(self.outcomes), name="topic")
        return pd.DataFrame(list(self.outcomes.values()), index, columns=["check", "outcome", "detail"])


def examine(case: Case) -> Examination:
    findings: list[Finding] = []
    outcomes: dict[str, tuple[str, str, str]] = {}
    rows = len(case.sample.rows)
    on_sample = [f"Judged on a random sample of {counted(rows, 'row')}."] if rows < case.fit.n else []
    if (tables := len(case.fit.completed)) > 1:
        on_sample.append(f"Judged on the first of {tables} completed tables.")
    for check in CHECKS:
        try:
            if not case.names:
                raise NotRun("The model has no slopes.")
            with one_thread():
                found = list(check.run(case))
        except NotRun as reason:
            outcomes |= {topic: (words, "not run", str(reason)) for topic, words in check.topics.items()}
            continue
        findings += found
        for topic, words in check.topics.items():
            titles = [f"{finding.title}." for finding in found if finding.topic == topic]
            detail = " ".join(titles + on_sample if check.sampled else titles)
            outcomes[topic] = (words, "found" if titles else "passed", detail)
    if outcomes["masked"][1] == "passed":
        del outcomes["masked"]
    # Once imputation has measured what the lost rows do, its finding says whether that is serious.
    measured = {"rows"} if outcomes["gaps"][1] == "found" else set()
    findings += [replace(f, serious=False) if f.topic in measured else f for f in from_notes(case.fit.notes)]
    return Examination(sorted(findings, key=lambda f: (not f.serious, not f.overturns)), outcomes)
