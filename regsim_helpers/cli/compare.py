"""Fit several formulas to one table, and set them side by side."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import InputError, Note, warn
from ..text import counted, matching
from .json_output import as_json
from .model_options import add_model_arguments, model_keywords

FORMATS = ["latex", "markdown", "html"]


def add_arguments(parser: ArgumentParser) -> None:
    add_model_arguments(parser, several=True)
    output = parser.add_argument_group("output")
    output.add_argument("--names", nargs="+", metavar="NAME", help="a heading for each model")
    output.add_argument("--digits", type=int, default=2, help="of a standard error (default: 2)")
    output.add_argument("--stars", action="store_true", help="mark p below 0.05, 0.01 and 0.001")
    form = output.add_mutually_exclusive_group()
    form.add_argument("-o", "--output", metavar="FILE", help="write the table as .tex, .md, .html or .xlsx")
    form.add_argument("--format", choices=FORMATS, help="print the table in this form")
    form.add_argument("--json", action="store_true", help="print one JSON object, with every digit")


def run(arguments: Namespace) -> str:
    from ..report.side_by_side import side_by_side
    from ..summary import Summary

    models = _models(arguments)
    if arguments.json:
        tables = {
            n: {"formula": m.formula, "coefficients": m.coefficients, "fit": m.fit} for n, m in models.items()
        }
        return as_json({"models": tables, "comparison": _comparison(models)})
    table = side_by_side(digits=arguments.digits, stars=arguments.stars, **models)
    if arguments.output is not None:
        return f"Wrote {table.save(arguments.output)}"
    if arguments.format:
        return getattr(table, f"to_{arguments.format}")().rstrip()
    comparison = _comparison(models)
    return repr(table) + ("" if comparison is None else f"\n\n{Summary([], {'Comparison': comparison})!r}")


def _models(arguments: Namespace) -> dict[str, Any]:
    from ..analysis import analyze
    from ..model.formula.syntax import words

    formulas = arguments.formula
    names = arguments.names or [f"({i + 1})" for i in range(len(formulas))]
    if not len(formulas) == len(names) == len({*names} - {"digits", "stars"}):
        raise InputError(
            f'--names needs {counted(len(formulas), "different name")}, but not "digits" or "stars".'
        )
    calls = [model_keywords(arguments, formula) for formula in formulas]
    # A reference level is for the models that hold its factor. If none does, the first will say so.
    for factor in list(calls[0].get("reference", {})):
        lacking = [
            call for call in calls if not any(matching(n, words(call["response"])) for n in (factor, "."))
        ]
        for call in lacking if len(lacking) < len(calls) else []:
            del call["reference"][factor]
    return {name: analyze(**call) for name, call in zip(names, calls, strict=True)}


def _comparison(models: dict[str, Any]) -> Any:
    """Any models can stand side by side, but only some can be tested against each other."""
    from ..analysis import compare

    try:
        return compare(**models) if len(models) > 1 else None
    except InputError as error:
        warn([Note("compare", str(error))])
        return None
