"""The options that name a table and a model, shared by the commands that fit one."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import InputError
from ..text import quoted

READING = {
    "sheet": "the worksheet of an xlsx file",
    "separator": "the character between fields",
    "decimal": "the decimal mark, . or ,",
    "encoding": "the text encoding, such as cp1252",
}


def add_model_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("data", metavar="DATA", help="a CSV, TSV, xlsx or Parquet file")
    model = parser.add_argument_group("the model")
    choice = model.add_mutually_exclusive_group(required=True)
    choice.add_argument("--response", metavar="Y", help="the column to explain")
    choice.add_argument("--formula", metavar="F", help='such as "np.log(price) ~ size * region"')
    model.add_argument("--predictors", nargs="+", metavar="X", help="default: every other usable column")
    model.add_argument("--weights", metavar="W", help="a column of precision weights")
    model.add_argument("--reference", nargs="+", metavar="X=LEVEL", help="the reference level of a factor")
    model.add_argument("--errors", type=str.lower, choices=["classical", "hc3"], help="default: classical")
    model.add_argument("--level", type=float, default=0.95, help="the confidence level (default: 0.95)")
    reading = parser.add_argument_group("only where a file is ambiguous")
    for name, meaning in READING.items():
        reading.add_argument(f"--{name}", help=meaning)
    reading.add_argument("--missing", nargs="+", metavar="MARK", help="further marks of a gap, such as -999")
    reading.add_argument("--header-row", type=int, metavar="N", help="the row of the names, counted from 1")


def model_keywords(arguments: Namespace) -> dict[str, Any]:
    """The keywords of `analyze`."""
    if arguments.formula is not None and "~" not in arguments.formula:
        raise InputError(f'The formula {quoted(arguments.formula)} needs a "~", as in "y ~ a + b".')
    names = ["data", "predictors", "weights", "errors", "level", "header_row", "missing", *READING]
    return {name: getattr(arguments, name) for name in names} | {
        "response": arguments.formula or arguments.response,
        "reference": pairs("--reference", arguments.reference),
    }


def add_effect_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("the planned study")
    group.add_argument("--effects", nargs="+", metavar="X=SLOPE", help="the effects worth finding")
    group.add_argument("--n", type=float, help="rows in the study (default: as many as in DATA)")


def pairs(option: str, words: list[str] | None) -> dict[str, str]:
    """`NAME=VALUE` words as a dict. A name may hold "=" itself."""
    for word in words or []:
        if "=" not in word:
            raise InputError(f"{option} takes NAME=VALUE, not {quoted(word)}.")
    return {name: value for name, _, value in (word.rpartition("=") for word in words or [])}
