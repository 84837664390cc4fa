"""When two texts are the same name or level, and which texts stand for a gap."""

import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

PADDING = " \t\r\n\0\u00a0\u2007\u202f\u200b\u3000\ufeff"

# What programs write for a gap passes in silence. What people type, and a spreadsheet's errors, are reported.
SILENT_GAPS = ("NA", "NaN", "nan", "NULL", "null", "<NA>", "NaT", "\\N")
TYPED_GAP = (
    r"^(?i:n/a|n\.a\.?|missing|\?+|\.+|[-–—]+"
    r"|#(N/A|NV|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!|SPILL!|CALC!)|#{3,})$"
)
_GAP = re.compile(TYPED_GAP)

# Beside one of these, the mark is a level: minus beside plus, North America beside Europe.
_COMPANIONS = {"-": {"+"}, "NA": {"EU", "EMEA", "APAC", "LATAM"}}


def fold(text: str) -> str:
    """The text without its letter case, padding, final point and way of storing letters; 4.0 becomes 4."""
    plain = " ".join(unicodedata.normalize("NFKC", text).strip(PADDING).casefold().split()).removesuffix(".")
    return re.sub(r"^(-?\d+)\.0+$", r"\1", plain)


def tidy(text: str) -> str:
    """The text as it is shown: without padding, and with accents stored in one way."""
    return unicodedata.normalize("NFC", text).strip(PADDING)


def is_gap(text: str, among: Collection[str] = ()) -> bool:
    """Whether `text` marks a gap in a text column that holds `among`."""
    marks_gap = not text or text in SILENT_GAPS or bool(_GAP.match(text))
    return marks_gap and not any(other in among for other in _COMPANIONS.get(text, ()))


@dataclass(frozen=True)
class Levels:
    """A factor's levels, and the position of each spelling among them. A gap's spelling is absent."""

    names: tuple[str, ...]
    codes: dict[str, int]

    @classmethod
    def exactly(cls, names: Iterable[str]) -> "Levels":
        """These levels, in this order."""
        names = tuple(names)
        return cls(names, {name: code for code, name in enumerate(names)})

    @classmethod
    def of_text(cls, spellings: Counter[str]) -> "Levels":
        """Levels in sort order, each under its commonest spelling."""
        shown = {text: tidy(text) for text in spellings}
        present = set(shown.values())
        keys = {text: fold(text) for text in spellings if not is_gap(shown[text], present)}
        if _case_matters(set(keys.values()), present):
            keys = {text: shown[text] for text in keys}
        names: dict[str, str] = {}
        for text in sorted(keys, key=lambda text: (-spellings[text], shown[text])):
            names.setdefault(keys[text], shown[text])
        levels = cls.exactly(sorted(names.values()))
        return cls(levels.names, {text: levels.codes[names[key]] for text, key in keys.items()})

    def code(self, text: str) -> int | None:
        """The position of the level that `text` spells."""
        if text in self.codes:
            return self.codes[text]
        alike = [code for code, name in enumerate(self.names) if fold(name) == fold(text)]
        return alike[0] if len(alike) == 1 else None


def _case_matters(keys: set[str], present: set[str]) -> bool:
    """Genotypes such as AA, Aa and aa differ in nothing else."""
    doubled = all(re.fullmatch(r"(?:(\w)\1)+", key) for key in keys)
    return doubled and any(text not in (text.upper(), text.lower()) for text in present)
