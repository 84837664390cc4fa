"""The levels of a factor: found in its column, taken as written, or given by an earlier table."""

import re
from collections.abc import Collection

import pyarrow as pa

from ... import limits
from ...errors import InputError, Note
from ...text import folded, listing, quoted
from ..options import option
from .cells import TYPED_GAP, WRITTEN_GAP, Role
from .meaning import as_factor, found_at, shown
from .numerals import matches
from .tally import FEW_VALUES, Tally

REGIONS = {"EU", "EMEA", "APAC", "LATAM", "Europe", "Asia"}


def without_gaps(texts: list[str], given: Collection[str | None]) -> list[str]:
    """The different texts of a file's column that are levels. What the user gave is always one."""
    is_gap = matches(pa.array(texts, pa.string()), f"^$|{WRITTEN_GAP}|{TYPED_GAP}").tolist()
    words, kept = {text for text, gap in zip(texts, is_gap, strict=True) if not gap}, set(given)
    # Minus stands beside plus, Namibia among codes of two capitals, and North America among regions.
    codes = words and all(re.fullmatch("[A-Z]{2}", word) for word in words)
    regions = words & REGIONS and not words & {"North America", "Americas"}
    kept |= words | ({"-"} if "+" in words else set()) | ({"NA"} if codes or regions else set())
    return [text for text in texts if text in kept]


def _key(text: str) -> str:
    return folded(text).removesuffix(".")


def merged(texts: list[str], tally: Tally) -> dict[str, str]:
    """The level of each text of a file. Those that differ only in how they are typed take the commonest."""
    commonest = {_key(text): text for text in sorted(texts, key=lambda text: (tally.spellings[text], text))}
    # Genotypes such as AA, Aa and aa differ in nothing but case, and nor do the two levels mW and MW.
    doubled = all(re.fullmatch(r"(?:(\w)\1)+", key) for key in commonest)
    keeps_case = len(commonest) == 1 or (doubled and any(t not in (t.upper(), t.lower()) for t in texts))
    return {text: text if keeps_case else commonest[_key(text)] for text in texts}


def known_levels(name: str, texts: list[str], levels: tuple[str, ...]) -> dict[str, str]:
    """The level of a fitted model that each text means. 4.0 means 4."""
    known, alike = {level: level for level in levels}, {_key(level): level for level in levels}
    for text in texts:
        level = known.get(text) or alike.get(re.sub(r"^(-?\d+)\.0+$", r"\1", _key(text)))
        if level is None or (text not in known and len(alike) < len(levels)):
            unseen = f"Column {quoted(name)} has the level {shown(text)}, which the model has not seen."
            raise InputError(f"{unseen} Its levels are {listing(map(quoted, levels))}.")
        known[text] = level
    return known


def too_many_levels(name: str) -> InputError:
    fault = f"Column {quoted(name)} has more than {limits.FACTOR_LEVELS:,} levels, the limit for a factor."
    return InputError(f"{fault} Merge rare levels, or use absorb= (--absorb, or y ~ x | {name}).")


def is_numbers_as_text(tally: Tally) -> bool:
    """Whether typed text holds measurements, which nobody means as a factor. Digits alone may be codes."""
    codes = not (tally.fractions or "dressed" in tally.signs or tally.texts(Role.WORD, Role.MARK, Role.GAP))
    varied = len(tally.values) > FEW_VALUES and 2 * tally.roles[Role.NUMBER] >= tally.filled
    return tally.stored == "text" and varied and not codes


def check_factor(name: str, tally: Tally, levels: dict[str, str]) -> list[Note]:
    """The notes on a factor, unless it must be refused. `levels` has the level of each spelling."""
    column, notes = f"Column {quoted(name)}", []
    if is_numbers_as_text(tally):
        others = found_at(tally, tally.texts(Role.WORD, Role.MARK, Role.GAP))
        cure = f"Put {others} in missing or recode" if others else "Convert it with pd.to_numeric"
        raise InputError(f"{column} has numbers that are stored as text. {cure}, or write {as_factor(name)}.")
    if not tally.stored and levels.keys() & {'"', "〃", "”", "„", "''", ",,", '-"-', "ditto", "Ditto", "do."}:
        raise InputError(f"{column} has ditto marks. Write the values out.")
    if tally.too_many or len(set(levels.values())) > limits.FACTOR_LEVELS:
        raise too_many_levels(name)
    if pairs := [f"{shown(text)} as {shown(level)}" for text, level in levels.items() if text != level]:
        message = f"{column} has levels that differ only in their typing, and reads {listing(pairs, 3)}."
        notes.append(Note("reading", f"{message} {as_factor(name)} keeps them apart."))
    if marks := [shown(text) for text in +tally.spellings if text and text not in levels]:
        message = f"{column} has gaps marked {listing(marks, 3)}. If one is a level, name it with"
        notes.append(Note("rows", f"{message} {option('recode')}."))
    if "NA" in levels and not tally.stored:
        notes.append(Note("reading", f'{column} has the level "NA". If that is a gap, list it in missing.'))
    return notes
