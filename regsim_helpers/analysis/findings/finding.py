"""What a check gives: findings, or the reason why it could not run."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from ...text import PHRASE, counted, named


@dataclass(frozen=True)
class Finding:
    """What was `seen`, its `meaning` and the `advice`, as plain text.

    Attributes:
        serious: Whether a slope and its interval in `trust`, taken at face value, would mislead.
        overturns: For each slope whose result does not survive this finding, why, in a sentence.
        qualifies: For each slope whose result stands but is easily misread, a sentence of caution.
    """

    topic: str
    serious: bool
    title: str
    seen: str
    meaning: str
    advice: str
    overturns: Mapping[str, str] = field(default_factory=dict)
    qualifies: Mapping[str, str] = field(default_factory=dict)


class NotRun(Exception):
    """A check cannot be made on this model. The message says why, in a sentence."""


def in_title(names: Collection[str], noun: str = "slope") -> str:
    """Names for a title, or their count where they are as long as a survey's questions."""
    if max(map(len, list(names)[:3])) <= PHRASE:
        return named(names, 2)
    return counted(len(names), noun) if len(names) > 1 else f"one {noun}"
