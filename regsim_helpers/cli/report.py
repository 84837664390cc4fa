"""Write one HTML file that says which of a table's coefficients to trust, and why."""

from argparse import ArgumentParser, Namespace

from ..text import listing
from .model_options import add_effect_arguments, add_model_arguments, model_keywords, pairs


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser)
    add_effect_arguments(parser)
    output = parser.add_argument_group("output")
    output.add_argument("-o", "--output", default="report.html", metavar="FILE", help="default: report.html")
    output.add_argument("--focus", metavar="TERM", help="make the page an audit of this one slope")
    output.add_argument("--by", metavar="COLUMN", help="compare the slopes between its segments")
    output.add_argument("--notebook", metavar="FILE", help="write a notebook to carry on from")
    output.add_argument("--xlsx", metavar="FILE", help="write the tables as a workbook too")


def run(arguments: Namespace) -> str:
    from ..analysis import analyze
    from ..report import write_report

    call = model_keywords(arguments)
    effects: dict = pairs("--effects", arguments.effects)
    extras = {name: getattr(arguments, name) for name in ["notebook", "xlsx", "focus", "by", "n", "seed"]}
    written = write_report(analyze(**call), arguments.output, effects=effects, call=call, **extras)
    return f"Wrote {listing(written)}"
