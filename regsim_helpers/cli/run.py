"""Run a notebook with papermill, refusing any parameter that it does not declare."""

import logging
import re
from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import Any

from ..errors import InputError
from ..text import quoted

WORDS = {"true": True, "True": True, "false": False, "False": False, "null": None, "None": None}
# A leading zero marks a code, such as 007, and not a number.
NUMBER = re.compile(r"[-+]?((0|[1-9]\d*)(?P<fraction>\.\d*)?|(?P<small>\.\d+))(?P<power>[eE][-+]?\d+)?")


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("notebook", type=Path, metavar="NOTEBOOK")
    parser.add_argument("output", type=Path, metavar="OUTPUT", help="where the executed copy goes")
    parser.add_argument(
        "-p",
        "--parameter",
        nargs=2,
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help='a number, text, or a YAML list or mapping: -p reps 500 -p rhos "[0.3, 0.9]"',
    )


def run(arguments: Namespace) -> str:
    import nbformat

    from ..files import output_path, whole_files
    from ..notebook import execute

    # Papermill would log a failure that is about to be told in one line.
    logging.getLogger("papermill").addHandler(logging.NullHandler())
    parameters = {name: parameter(name, text) for name, text in arguments.parameter}
    with whole_files([output_path(arguments.output, ".ipynb")]) as (file,):
        file.write(nbformat.writes(execute(arguments.notebook, parameters)).encode())
    return f"Wrote {arguments.output}"


def parameter(name: str, text: str) -> Any:
    """YAML gives lists, mappings and quoted text their shape. Its own scalars would make `No` false."""
    import yaml

    def value(node: Any) -> Any:
        if isinstance(node, yaml.SequenceNode):
            return [value(item) for item in node.value]
        if isinstance(node, yaml.MappingNode):
            return {str(key.value): value(item) for key, item in node.value}
        return node.value if node.style else _scalar(node.value)

    try:
        return value(yaml.compose(text)) if text.startswith(("[", "{", '"', "'")) else _scalar(text)
    except (yaml.YAMLError, RecursionError):
        raise InputError(f"The value of {quoted(name)} is not valid YAML. Put text in quotes.") from None


def _scalar(text: str) -> Any:
    if not (number := NUMBER.fullmatch(text)):
        return WORDS.get(text, text)
    if not (number["fraction"] or number["small"] or number["power"]):
        return int(text)
    # 1e4 is a count, and `range` takes no float.
    return int(float(text)) if number["power"] and float(text).is_integer() else float(text)
