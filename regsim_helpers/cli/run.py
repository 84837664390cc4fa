"""Run a notebook with papermill, refusing any parameter that it does not declare."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..errors import InputError
from ..text import quoted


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
        help='the value is YAML: -p reps 500 -p rhos "[0.3, 0.9]"',
    )


def run(arguments: Namespace) -> str:
    import nbformat
    import yaml

    from ..files import whole_files
    from ..notebook import execute

    parameters = {}
    for name, text in arguments.parameter:
        try:
            parameters[name] = yaml.safe_load(text)
        except yaml.YAMLError:
            raise InputError(f"The value of {quoted(name)} is not valid YAML. Put text in quotes.") from None
    with whole_files([arguments.output]) as (file,):
        file.write(nbformat.writes(execute(arguments.notebook, parameters)).encode())
    return f"Wrote {arguments.output}"
