"""The `regsim` command. Numerical libraries load only once a command runs, so `--help` answers at once."""

import argparse
import gc
import io
import os
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from .. import __version__
from ..errors import AnalysisWarning, InputError
from ..text import printable
from . import analyze, compare, plan, predict, report, run, simulate

COMMANDS = [analyze, report, compare, predict, plan, simulate, run]


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see {self.prog} --help)")


def parser() -> Parser:
    top = Parser(prog="regsim", description="Which coefficients of a linear regression can I trust?")
    top.add_argument("--version", action="version", version=f"regsim {__version__}")
    commands = top.add_subparsers(title="commands", metavar="COMMAND")
    for module in COMMANDS:
        command = commands.add_parser(
            module.__name__.rpartition(".")[2], help=module.__doc__, description=module.__doc__
        )
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    top.set_defaults(run=lambda arguments: top.print_help())
    return top


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. A refusal is one line on stderr and status 2; notes go there too, once it has worked."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Windows gives a redirected stream a code page that lacks many of the signs in names and tables.
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    try:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", AnalysisWarning)
            arguments = parser().parse_args(argv)
            output = arguments.run(arguments)
        for message in dict.fromkeys(str(warning.message) for warning in caught):
            _tell(f"note: {message}")
    except InputError as error:
        _tell(error)
        return 2
    except OSError as error:
        _tell(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
        return 2
    except (MemoryError, OverflowError):
        _tell("The job is too large for this machine, or one of its numbers is. Ask for less.")
        return 2
    except KeyboardInterrupt:
        _tell("interrupted")
        return 130
    return 0 if output is None else _print(output)


def start() -> int:
    """`main`, as a process of its own.

    The libraries' objects live as long as it does, so searching them for garbage, while they load and again
    at the exit, would only waste a fifth of a short command's time.
    """
    # The debugger of an older ipykernel would print four lines about frozen modules.
    os.environ.setdefault("PYDEVD_DISABLE_FILE_VALIDATION", "1")
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()
    return status


def _print(output: str) -> int:
    try:
        print(printable(output), flush=True)
    except OSError as error:
        # Otherwise Python would complain of the same thing again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # A pipe breaks when its reader, such as `head`, has had enough.
        if not isinstance(error, BrokenPipeError):
            _tell(f"Cannot write the output: {error.strerror}.")
            return 2
    return 0


def _tell(message: Any) -> None:
    print("regsim:", printable(" ".join(str(message).splitlines())), file=sys.stderr)
