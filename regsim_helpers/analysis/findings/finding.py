"""What a check gives: findings, or the reason why it could not run."""

from collections.abc import Mapping
from dataclasses import dataclass, field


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
