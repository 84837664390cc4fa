"""Fit a regression to a table, and print a verdict on each slope above the usual tables."""

from argparse import ArgumentParser, Namespace
from typing import Any

from .json_output import as_json
from .model_options import add_model_arguments, model_keywords

TABLES = [
    *["trust", "coefficients", "indicators", "fit", "reference_matrix", "terms"],
    *["findings", "checks", "flagged", "effects", "importance", "best_subsets"],
    *["anova", "correlations", "covariances", "condition_indices", "tests", "rows", "dfbetas"],
]
USUAL = TABLES[:4]
USUAL_IN_JSON = TABLES[:6]
# The other indicators follow from these, and would make the table wider than a terminal.
PRINTED_INDICATORS = ["r", "beta", "contribution", "vif", "ri", "ei", "rm_r", "rm_r_std", "partial"]
IN_LABEL = ["variable", "level"]
IN_HEADER = ["n", "dropped", "df", "r2", "adj_r2", "sigma", "f", "f_p", "uncentred"]


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    output = parser.add_argument_group("output")
    output.add_argument(
        "--tables",
        nargs="+",
        choices=TABLES,
        metavar="NAME",
        help=f"from {', '.join(TABLES)} (default: the first four; six with --json; none with --audit, --by)",
    )
    output.add_argument("--audit", metavar="TERM", help='how fragile one slope is, such as "sex[Male]"')
    output.add_argument("--by", metavar="COLUMN", help="the slopes and shares in each segment")
    output.add_argument("--json", action="store_true", help="print one JSON object, with every digit")


def run(arguments: Namespace) -> str:
    from ..analysis import analyze

    analysis = analyze(**model_keywords(arguments))
    audit = None if arguments.audit is None else analysis.audit(arguments.audit, arguments.seed)
    segments = None if arguments.by is None else analysis.by(arguments.by)
    usual = [] if audit or segments else USUAL_IN_JSON if arguments.json else USUAL
    tables = {name: _table(analysis, name, arguments.seed) for name in arguments.tables or usual}
    if arguments.json:
        if audit:
            tables["audit"] = audit.tables | {"sentences": audit.sentences}
        if segments:
            tables["by"] = segments.tables | {"sentence": segments.sentence}
        return as_json(tables | {"aliased": analysis.aliased, "notes": [n.message for n in analysis.notes]})
    if "indicators" in tables:
        tables["indicators"] = _as_in_the_paper(analysis)
    if "effects" in tables:
        tables["effects"] = tables["effects"].drop(columns=IN_LABEL).dropna(axis=1, how="all")
    if "fit" in tables:
        tables["fit"] = analysis.fit.drop(IN_HEADER).to_frame("").T
    return "\n\n".join(map(repr, [analysis.summary(tables, notes=False), *filter(None, [audit, segments])]))


def _table(analysis: Any, name: str, seed: int) -> Any:
    if name == "importance":
        return analysis.importance(seed=seed)
    table = getattr(analysis, name)
    return table() if callable(table) else table


def _as_in_the_paper(analysis: Any) -> Any:
    """With the digits and ranks of the paper's Table 5."""
    from ..summary import formatted

    table = analysis.indicators[PRINTED_INDICATORS].assign(contribution=lambda t: 100 * t.contribution)
    ranked = table.join(analysis.coefficients.t)[["contribution", "t", "ei"]].round(10)
    ranks = ranked.rank(ascending=False, method="min").add_suffix("_rank")
    digits = dict.fromkeys(table, 2) | dict.fromkeys(ranks, 0) | {"contribution": 1}
    return formatted(table.join(ranks), digits).rename(columns={"contribution": "contribution_%"})
