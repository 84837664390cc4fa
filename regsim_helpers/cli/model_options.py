"""The options that name a table and a model, shared by the commands that fit one."""

from argparse import ArgumentParser, Namespace
from typing import Any

from ..errors import InputError
from ..text import quoted

# Each is the keyword of `analyze` with the same name.
MODEL: dict[str, dict[str, Any]] = {
    "where": {"metavar": "TEST", "help": "fit only these rows, as in \"age >= 18 & region != 'West'\""},
    "weights": {"metavar": "W", "help": "a column of precision weights"},
    "gaps": {"metavar": "HOW", "help": "drop the rows with gaps (the default), or impute"},
    "imputations": {"type": int, "metavar": "N", "help": "with --gaps impute (default: 20)"},
    "level": {"type": float, "help": "the confidence level (default: 0.95)"},
}
DESIGN: dict[str, dict[str, Any]] = {
    "cluster": {"nargs": "+", "metavar": "G", "help": "one column or two that put the rows in groups"},
    "absorb": {"nargs": "+", "metavar": "G", "help": "columns whose fixed effects are swept out"},
    "time": {"metavar": "T", "help": "the column that orders the rows"},
    "lags": {"type": int, "metavar": "N", "help": "with --time, for Newey-West errors"},
    "survey_weights": {"metavar": "W", "help": "a column of how many people each row stands for"},
    "errors": {"metavar": "KIND", "help": "classical, hc1, hc3, cr1, cr3, hac or auto (default: by design)"},
}
READING: dict[str, dict[str, Any]] = {
    "sheet": {"help": "the worksheet of a workbook"},
    "separator": {"help": "the character between fields"},
    "decimal": {"help": "the decimal mark, . or ,"},
    "encoding": {"help": "the text encoding, such as cp1252"},
    "header_row": {"type": int, "metavar": "N", "help": "the row of the names, counted from 1"},
    "last_row": {"choices": ["data", "total"], "help": "what a last row is, if it adds up"},
    "missing": {"nargs": "+", "metavar": "MARK", "help": "further marks of a gap, such as -999"},
    "recode": {
        "nargs": 3,
        "action": "append",
        "metavar": ("COLUMN", "OLD", "NEW"),
        "help": "read OLD as NEW, as in --recode children 5+ 5",
    },
}


def add_model_arguments(parser: ArgumentParser, several: bool = False) -> None:
    """With `several`, the command takes a list of formulas in place of one model."""
    parser.add_argument("data", metavar="DATA", help="a table, such as a CSV, xlsx or Parquet file")
    model = parser.add_argument_group("the model")
    example = 'such as "log(price) ~ size * region"'
    if several:
        model.add_argument("--formula", nargs="+", action="extend", required=True, metavar="F", help=example)
    else:
        choice = model.add_mutually_exclusive_group(required=True)
        choice.add_argument("--response", metavar="Y", help="the column to explain")
        choice.add_argument("--formula", metavar="F", help=example)
        model.add_argument("--predictors", nargs="+", metavar="X", help="default: every other usable column")
    model.add_argument("--reference", nargs="+", metavar="X=LEVEL", help="the reference level of a factor")
    design = parser.add_argument_group("how the rows came about")
    reading = parser.add_argument_group("only where a file is ambiguous")
    for group, options in [(model, MODEL), (design, DESIGN), (reading, READING)]:
        for name, settings in options.items():
            group.add_argument(f"--{name.replace('_', '-')}", **settings)
    model.add_argument("--seed", type=int, default=1, help="for whatever is drawn at random (default: 1)")


def model_keywords(arguments: Namespace, formula: str | None = None) -> dict[str, Any]:
    """The keywords of `analyze` that were given. `formula` is one of several."""
    formula = arguments.formula if formula is None else formula
    if formula is not None and "~" not in formula:
        raise InputError(f'The formula {quoted(formula)} needs a "~", as in "y ~ a + b".')
    keywords = {name: getattr(arguments, name, None) for name in ["data", "predictors", *MODEL, *DESIGN]} | {
        "response": formula or arguments.response,
        "reference": pairs("--reference", arguments.reference) or None,
        "seed": arguments.seed if arguments.gaps else None,
    }
    return {name: value for name, value in keywords.items() if value is not None} | reading_keywords(
        arguments
    )


def reading_keywords(arguments: Namespace) -> dict[str, Any]:
    """The fields of `ReadOptions` that were given."""
    keywords = {name: value for name in READING if (value := getattr(arguments, name)) is not None}
    for column, old, new in keywords.pop("recode", []):
        keywords.setdefault("recode", {}).setdefault(column, {})[old] = new
    return keywords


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
