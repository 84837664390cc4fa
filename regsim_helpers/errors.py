"""How the package refuses input, and how it reports what the user must know."""

import sys
import warnings
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from difflib import get_close_matches
from numbers import Integral, Real

from .text import listing, matching, quoted


class InputError(ValueError):
    """The input cannot be used. The message is one line that names the cause."""


class AnalysisWarning(UserWarning):
    """Something the user must know about a result that still stands."""


@dataclass(frozen=True)
class Note:
    """One such thing: it is raised as an `AnalysisWarning` and listed among the findings.

    `topic` is "rows" or "columns" for what was left out, "reading" for how a file was understood,
    or the name of the trouble, such as "aliased". A `serious` note changes how the result must be read.
    """

    topic: str
    message: str
    serious: bool = False


def unknown(kind: str, name: object, known: Iterable[object]) -> InputError:
    """The refusal of a name that does not exist, with the nearest one that does."""
    by_spelling = {str(option).casefold(): option for option in known}
    if nearest := get_close_matches(str(name).casefold(), by_spelling, n=1):
        hint = f"Did you mean {quoted(by_spelling[nearest[0]])}?"
    elif not by_spelling:
        hint = "There is none to choose from."
    else:
        hint = f"The choices are {listing(map(quoted, by_spelling.values()), most=12)}."
    return InputError(f"There is no {kind} {quoted(name)}. {hint}")


def find(kind: str, name: object, known: Collection[str]) -> str:
    """The one known name that `name` means, allowing for letter case and spacing."""
    if len(matches := matching(name, known)) != 1:
        raise unknown(kind, name, known)
    return matches[0]


def whole_number(name: str, value: object, least: int) -> int:
    """`value` as an int; 1e6 counts as whole."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def fraction(name: str, value: object) -> float:
    """`value` as a float strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(f"{name} must lie between 0 and 1, such as 0.9, not {value!r}.")
    return float(value)


def one_of(kind: str, name: str, known: Collection[str]) -> str:
    """`name`, if it is among the known ones."""
    if name not in known:
        raise unknown(kind, name, known)
    return name


def warn(notes: Iterable[Note]) -> None:
    """Raise each note as a warning from the line of the user's code that called into the package."""
    frame, depth = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(f"{__package__}."):
        frame, depth = frame.f_back, depth + 1
    for note in notes:
        warnings.warn(note.message, AnalysisWarning, stacklevel=depth)
