"""One finding."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    """What was `seen`, its `meaning` and the `advice`, as plain text.

    It is `serious` if taking the coefficient table at face value would mislead.
    """

    topic: str
    serious: bool
    title: str
    seen: str
    meaning: str
    advice: str
