"""The levels of a factor, found in its column or given by an earlier table."""

from collections import Counter

from .. import limits
from ..errors import InputError, Note
from ..text import counted, listing, quoted
from .meaning import shown, those_rows
from .spelling import SILENT_GAPS, Levels, is_gap, tidy
from .tally import Role, Tally


def own_levels(tally: Tally) -> Levels | None:
    """The levels that occur, or None if there are more than a factor may have."""
    if tally.spellings is None:
        return None
    if tally.stored == "category":
        levels = Levels.exactly(text for text in +tally.spellings if text)
    else:
        levels = Levels.of_text(tally.spellings)
    return levels if len(levels.names) <= limits.FACTOR_LEVELS else None


def too_many_levels(name: str) -> InputError:
    """The refusal of a column past the limit."""
    return InputError(
        f"Column {quoted(name)} has more than {limits.FACTOR_LEVELS:,} different values that are text, "
        "which is the limit for a factor. Merge the rare ones, or leave the column out."
    )


def known_levels(name: str, tally: Tally, names: tuple[str, ...]) -> Levels:
    """The column's spellings as codes of the levels that a model was fitted on."""
    if tally.spellings is None:
        raise too_many_levels(name)
    known, codes = Levels.exactly(names), {}
    for text in +tally.spellings:
        if (code := known.code(text)) is not None:
            codes[text] = code
        elif not is_gap(tidy(text)):
            raise InputError(
                f"Column {quoted(name)} has the level {shown(tidy(text))}, which the model has not seen. "
                f"Its levels are {listing(map(quoted, names))}."
            )
    return Levels(names, codes)


def factor_notes(name: str, tally: Tally, levels: Levels, outcome: str) -> list[Note]:
    """Spellings that were merged, marks that were taken for gaps, and numbers that became levels."""
    column, notes, spellings = f"Column {quoted(name)}", [], tally.spellings or Counter()
    by_level: dict[int, list[str]] = {}
    for text, code in sorted(levels.codes.items()):
        by_level.setdefault(code, []).append(shown(text))
    if merged := [" = ".join(texts[:4]) for texts in by_level.values() if len(texts) > 1]:
        message = f"{column} has levels that differ only in how they are typed: {listing(merged, most=3)}."
        notes.append(Note("reading", message))
    if tally.stored == "category":
        return notes
    if marks := [
        text for text in spellings if text not in levels.codes and tidy(text) not in ("", *SILENT_GAPS)
    ]:
        count = sum(spellings[text] for text in marks)
        message = f"{column} has {counted(count, 'gap')} marked {listing(map(shown, marks), most=3)}."
        notes.append(Note("rows", f"{message} {those_rows(count, outcome)}"))
    if 3 * tally.roles[Role.NUMBER] >= tally.filled and (words := tally.examples.get(Role.WORD)):
        message = (
            f"{column} mixes numbers with words such as {shown(words[0][0])}, so it was read as a factor. "
            "If those words mark gaps, list them in the missing option (--missing)."
        )
        notes.append(Note("reading", message))
    return notes
