"""The report's tables, as numbers."""

import platform
from collections.abc import Iterator
from importlib.metadata import version

import pandas as pd

from .. import __version__
from ..analysis import Analysis
from ..plots.shares import largest_first
from .extras import Extras
from .sentences import design_sentences

LIBRARIES = ["numpy", "scipy", "pandas", "statsmodels", "matplotlib"]
# A square table of more predictors would take minutes to write, and nobody could read it.
MOST_IN_SQUARE = 200


def shares(analysis: Analysis) -> pd.DataFrame:
    """The report's one table of importance, largest share first. Ties keep the model's order."""
    return largest_first(analysis.shares)


def slopes_in_order(analysis: Analysis) -> list[str]:
    return [slope.name for name in shares(analysis).index for slope in analysis.slopes_by_predictor[name]]


def predictor_table(analysis: Analysis) -> pd.DataFrame:
    """One row a predictor, largest share first: slope, interval, verdict, p, VIF, EI and shares.

    A predictor of several columns, such as a factor, has a row for the whole and then one for each `part`.
    The whole of one term has the joint p, and for its VIF the GVIF to the power 1/df, which is on that scale.
    """
    repaired = analysis.repaired
    columns = analysis.trust[["estimate", "conf_low", "conf_high", "verdict"]].join(
        repaired.coefficients.filter(["p", "missing_information"])
    )
    columns = columns.join(analysis.indicators[["vif", "ei", "contribution"]])
    by_slope = columns.to_dict("index")
    rows: list[tuple[object, dict]] = []
    for name, share in shares(analysis).shapley.items():
        slopes = analysis.slopes_by_predictor[str(name)]
        own = [(slope.name, by_slope[slope.name]) for slope in slopes]
        whole = {"shapley": share, "part": False}
        if len(own) == 1:
            rows.append((own[0][0], own[0][1] | whole))
            continue
        if own:
            whole["contribution"] = sum(row["contribution"] for _, row in own)
        if len({slope.term for slope in slopes}) == 1:
            test = repaired.terms.loc[slopes[0].term]
            whole |= {"p": test.p, "vif": test.interval_inflation**2}
        rows += [
            (f"{name}, all terms" if name in dict(own) else name, whole),
            *((column, row | {"part": True}) for column, row in own),
        ]
    names, values = zip(*rows, strict=True)
    return pd.DataFrame(list(values), pd.Index(names, name="predictor"), [*columns, "shapley", "part"])


def provenance(analysis: Analysis) -> pd.DataFrame:
    """What it takes to make this report again."""
    model, drawn = analysis.description, analysis.shares.attrs
    losses = [f"{count:,} left out for {reason}" for reason, count in analysis.dropped.items()]
    facts = {
        "Data": model.source,
        "Rows": "; ".join([f"{model.n:,} used", *losses]),
        "Row numbers": "As a spreadsheet shows them, or the table's own labels",
        "Model": analysis.formula,
        "Method": " ".join(["Least squares.", *design_sentences(analysis)]),
        "Standard errors": analysis.repaired.choice,
        "Resampling": f"{drawn['resampling']}, with seed {drawn['seed']}"
        if "resampling" in drawn
        else "None: the model is too large, or the rows too few",
        "Software": ", ".join(
            [f"regsim {__version__}", f"Python {platform.python_version()}"]
            + [f"{name} {version(name)}" for name in LIBRARIES]
        ),
    }
    return pd.Series(facts, name="value").rename_axis("about").to_frame()


def all_tables(analysis: Analysis, extras: Extras) -> dict[str, pd.DataFrame]:
    """By the name of its sheet in the workbook."""
    repaired = analysis.repaired
    predictors = predictor_table(analysis).drop(columns="part")
    return {
        "Verdicts": analysis.trust.loc[slopes_in_order(analysis)],
        "Findings": analysis.findings,
        "Checks": analysis.checks.set_index("check"),
        "Flagged rows": analysis.flagged.set_index("name").drop(columns="position").rename_axis("row"),
        "Effects": repaired.effects,
        "Predictors": predictors,
        "Coefficients": repaired.coefficients,
        "Fit": repaired.fit.rename_axis("statistic").to_frame("value"),
        "Terms": repaired.terms,
        "Importance": shares(analysis),
        "Indicators": repaired.indicators,
        "Correlations": _corner(analysis.correlations, analysis),
        "Reference matrix": _corner(analysis.reference_matrix, analysis),
        "Residual tests": repaired.tests,
        **dict(_asked_for(extras)),
        "About": provenance(analysis),
    }


def _asked_for(extras: Extras) -> Iterator[tuple[str, pd.DataFrame]]:
    if (audit := extras.audit) is not None:
        figures = pd.concat([audit.tipping.add_prefix("tipping_"), audit.confounder])
        yield "Audit", figures.rename_axis("statistic").to_frame("value")
        yield "Kinds of errors", audit.intervals
        yield "Tipping rows", pd.DataFrame(index=pd.Index(map(str, audit.tipping_rows), name="row"))
        yield "Confounders", audit.benchmarks
        yield "Other terms", audit.movers
    if (segments := extras.segments) is not None:
        yield "Segment slopes", segments.slopes.rename_axis(["segment", "term"]).reset_index("term")
        yield "Segment shares", segments.shares
        yield "Segment tests", segments.tests
    if extras.study is not None:
        yield "Plan", extras.study.plan


def _corner(square: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    """A table of the response and the model's columns, cut to the most important of these."""
    minor = slopes_in_order(analysis)[MOST_IN_SQUARE:]
    return square.drop(index=minor, columns=minor)
