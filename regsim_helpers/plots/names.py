"""A user's names as the labels of a figure: short, told apart, and never read as mathematics."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile


def literal(text: object, most: int = 28) -> str:
    """One name, cut in the middle if it is longer than `most`."""
    return literals([text], most)[0]


def literals(texts: Iterable[object], most: int = 28) -> list[str]:
    """Names that share a figure. Those that one cut would make alike show the part in which they differ."""
    names = [str(text) for text in texts]
    groups = defaultdict(list)
    for name in dict.fromkeys(names):
        groups[_cut(name, most)].append(name)
    labels, uses = {}, Counter[str]()
    for short, alike in groups.items():
        for name, label in zip(alike, _differences(alike, most) if alike[1:] else [short], strict=True):
            uses[label] += 1
            # Names that differ in too many places, or only in their spaces, are numbered.
            labels[name] = f"{label} ({uses[label]})" if uses[label] > 1 else label
    return [labels[name].replace("$", r"\$") for name in names]


def _cut(text: str, most: int) -> str:
    words = " ".join(text.split())
    return words if len(words) <= most else f"{words[: most // 2]}…{words[-((most - 1) // 2) :]}"


def _differences(names: list[str], most: int) -> list[str]:
    """Each name's opening, then its words from the first that they do not all share to the last."""
    pieces = [re.findall(r"[A-Z]?[a-z]+|\d+|.", " ".join(name.split())) for name in names]
    start = _shared(pieces)
    end = _shared([words[start:][::-1] for words in pieces])
    middles = ["".join(words[start : len(words) - end]) for words in pieces]
    if not any(middles):
        return [_cut(name, most) for name in names]
    room = max(most - 2 - max(map(len, middles)), most // 4)
    opening = "".join(pieces[0][:start])
    opening = opening if len(opening) <= room else f"{opening[:room]}…"
    ending = "…" if end else ""
    return [opening + _cut(middle, most - 1 - len(opening)) + ending for middle in middles]


def _shared(pieces: list[list[str]]) -> int:
    """How many words all the names have in common at their start."""
    return len(list(takewhile(lambda words: len(set(words)) == 1, zip(*pieces, strict=False))))
