"""Results as text for a terminal and as HTML for a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any

import numpy as np
import pandas as pd

from .text import number, p_value, printable, with_error

# These classes keep MathJax from reading dollar signs in a user's names as mathematics.
NO_MATH = "tex2jax_ignore mathjax_ignore"


@dataclass(frozen=True, repr=False)
class Summary:
    """A few lines, then titled tables."""

    lines: Sequence[str]
    tables: Mapping[str, pd.DataFrame]

    def __repr__(self) -> str:
        sections = [f"{title}\n{as_text(table)}" for title, table in self.tables.items()]
        return printable("\n\n".join(filter(None, ["\n".join(self.lines), *sections])))

    def _repr_html_(self) -> str:
        lines = "<br>".join(map(escape, self.lines))
        sections = [f"<p><b>{escape(title)}</b></p>{as_html(table)}" for title, table in self.tables.items()]
        return f'<div class="{NO_MATH}"><p>{lines}</p>{"".join(sections)}</div>'


class Summarised(ABC):
    """A result that a terminal and a notebook show by its summary."""

    @abstractmethod
    def summary(self) -> Summary: ...

    def __repr__(self) -> str:
        return repr(self.summary())

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()


def as_text(table: pd.DataFrame) -> str:
    return _without_index_names(formatted(table)).to_string()


def as_html(table: pd.DataFrame) -> str:
    return html_table(_without_index_names(formatted(table)))


def html_table(text: pd.DataFrame, index: bool = True) -> str:
    """A table of text as HTML, escaped, with no cell cut short."""
    with pd.option_context("display.max_colwidth", None):
        return text.to_html(border=0, index=index)


def with_one_heading_row(text: pd.DataFrame) -> pd.DataFrame:
    """Put the index's name beside the columns' names, not on a row of its own."""
    return text.rename_axis(index=None, columns=text.index.name or text.columns.name)


def formatted(table: pd.DataFrame, digits: int | Mapping[Any, int] | None = None) -> pd.DataFrame:
    """The table as text. `digits` gives decimals for all columns or by column; others get what they need."""
    chosen = digits if isinstance(digits, Mapping) else dict.fromkeys(table.columns, digits)
    columns = [_formatted(name, column, chosen.get(name)) for name, column in table.items()]
    return pd.DataFrame(dict(enumerate(columns)), index=table.index).set_axis(table.columns, axis=1)


def with_errors(table: pd.DataFrame) -> pd.DataFrame:
    """Fold each `…_mcse` column into the column that it belongs to."""
    names = [name for name in table if f"{name}_mcse" in table]
    folded = {name: list(map(with_error, table[name], table[f"{name}_mcse"])) for name in names}
    return table.drop(columns=[f"{name}_mcse" for name in names]).assign(**folded)


def _without_index_names(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename_axis(index=[None] * table.index.nlevels)


def _formatted(name: Any, column: pd.Series, decimals: int | None) -> list[str]:
    def cell(value: Any) -> str:
        if isinstance(value, tuple):
            return ", ".join(map(str, value))
        if pd.isna(value):
            return "–"
        if isinstance(value, bool | np.bool_):
            return "yes" if value else "no"
        if not isinstance(value, float | np.floating):
            return str(value)
        if decimals is not None:
            return f"{value:z,.{decimals}f}"
        return p_value(float(value)) if name == "p" or str(name).endswith("_p") else number(float(value))

    return [cell(value) for value in column]
