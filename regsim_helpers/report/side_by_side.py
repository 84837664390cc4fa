"""Several models in one table, for a paper."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import floor, isfinite, log10
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from ..analysis import Analysis
from ..core.covariance import KINDS
from ..errors import InputError, whole_number
from ..files import output_path, whole_files
from ..model.coding import INTERCEPT
from ..summary import NO_MATH
from ..text import counted, listing, minus, quoted
from .workbook import write_workbook

STARS = (0.05, 0.01, 0.001)
# A double holds no more.
MOST_DIGITS = 15
LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "`": r"\textasciigrave{}", '"': r"\texttt{\char34}"}
    | {"−": "$-$", "–": "--", "-": "-{}", "²": "$^2$"}
)
# What opens emphasis, a link, a tag, an entity, an emoji or mathematics, or ends a cell.
MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~$:@]")
STYLES = {
    "table": "border-collapse:collapse;border-top:2px solid;border-bottom:2px solid",
    "cell": "padding:0.1em 0.8em;background:none;font-variant-numeric:tabular-nums",
}


class Cell(NamedTuple):
    """As it is printed, and as a workbook holds it."""

    text: str = ""
    value: Any = None


Row = list[Cell]


@dataclass(frozen=True, repr=False)
class SideBySide:
    """The result of `side_by_side`. It shows itself in a notebook or a terminal.

    Attributes:
        blocks: The heading, the coefficients and the facts about each model. A row's first cell names it.
        note: What the parentheses and stars mean.
        inputs: The files that the models were read from, which `save` will not replace.
    """

    blocks: tuple[list[Row], list[Row], list[Row]]
    note: str
    inputs: tuple[Path | None, ...]

    def to_latex(self) -> str:
        """A `tabular` for the booktabs package."""
        count = len(self.blocks[0][0])
        body = "\\midrule\n".join("".join(map(_latex_row, block)) for block in self.blocks)
        note = f"\\multicolumn{{{count}}}{{l}}{{\\footnotesize {self.note.translate(LATEX)}}} \\\\\n"
        opening = f"\\begin{{tabular}}{{l{'c' * (count - 1)}}}\n\\toprule\n"
        return f"{opening}{body}\\bottomrule\n{note}\\end{{tabular}}\n"

    def to_markdown(self) -> str:
        """A pipe table."""
        rows = [
            [MARKDOWN.sub(r"\\\g<0>", cell.text) for cell in row] for block in self.blocks for row in block
        ]
        rows.insert(1, [":--", *[":-:"] * (len(rows[0]) - 1)])
        lines = (f"| {' | '.join(row)} |" for row in _padded(rows))
        return "\n".join([*lines, "", MARKDOWN.sub(r"\\\g<0>", self.note), ""])

    def to_html(self) -> str:
        """A table to paste into a page."""

        def line(row: Row, scope: str) -> str:
            name, *cells = (escape(cell.text) for cell in row)
            tag, style = "th" if scope else "td", f'style="{STYLES["cell"]};text-align:'
            cells = [f'<{tag} {style}center"{scope}>{cell}</{tag}>' for cell in cells]
            return f'<tr><th {style}left;font-weight:normal" scope="row">{name}</th>{"".join(cells)}</tr>\n'

        (heading, *bodies), column = self.blocks, ' scope="col"'
        parts = [f"<thead>\n{line(heading[0], column)}{line(heading[1], '')}</thead>"]
        for body in bodies:
            parts.append(
                f'<tbody style="border-top:1px solid">\n{"".join(line(r, "") for r in body)}</tbody>'
            )
        table = f'<table style="{STYLES["table"]}">{"".join(parts)}</table>'
        return f'<div class="{NO_MATH}">{table}\n<p><small>{escape(self.note)}</small></p></div>\n'

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the table as `.tex`, `.md`, `.html` or `.xlsx`. A workbook keeps every digit."""
        texts = {
            ".tex": self.to_latex,
            ".md": self.to_markdown,
            ".html": lambda: (
                f'<!doctype html>\n<meta charset="utf-8">\n<title>Models</title>\n{self.to_html()}'
            ),
        }
        path = output_path(path, *texts, ".xlsx")
        if not path.suffix:
            raise InputError(
                f"Cannot write {quoted(path)}: add .tex, .md, .html or .xlsx to choose a format."
            )
        with whole_files([path], self.inputs) as (file,):
            if write := texts.get(path.suffix.lower()):
                file.write(write().encode())
            else:
                heading, *rows = ([cell.value for cell in row] for block in self.blocks for row in block)
                sheet = pd.DataFrame([row[1:] for row in rows], [row[0] for row in rows], heading[1:], object)
                write_workbook(file, {"Models": sheet})
        return path

    def __repr__(self) -> str:
        rows = iter(_padded([[cell.text for cell in row] for block in self.blocks for row in block]))
        blocks = [["   ".join(next(rows)) for _ in block] for block in self.blocks]
        rule = "─" * len(blocks[0][0])
        return "\n".join([*(line.rstrip() for block in blocks for line in [rule, *block]), rule, self.note])

    def _repr_html_(self) -> str:
        return self.to_html()


def side_by_side(*analyses: Analysis, digits: int = 2, stars: bool = False, **named: Analysis) -> SideBySide:
    """Any models as the columns of one table: coefficients, errors, N, R² and the kind of errors.

    Args:
        *analyses: Results of `analyze`, headed (1), (2) and so on. Each keeps its own rows and errors.
        digits: The significant digits of a standard error. Its estimate gets as many decimals.
        stars: Mark p below 0.05, 0.01 and 0.001.
        **named: More models, headed by keyword.
    """
    models = [*analyses, *named.values()]
    if not models or not all(isinstance(model, Analysis) for model in models):
        raise InputError("side_by_side takes results of analyze, as in side_by_side(a, b).")
    digits = min(whole_number("digits", digits, least=1), MOST_DIGITS)
    heading = [
        _row("", [*(f"({i + 1})" for i in range(len(analyses))), *named]),
        _row("Response", [model.description.response for model in models]),
    ]
    names = dict.fromkeys(name for model in models for name in model.coefficients.index)
    coefficients = []
    for name in sorted(names, key=lambda name: name == INTERCEPT):
        estimates, errors = zip(*(_coefficient(model, name, digits, stars) for model in models), strict=True)
        coefficients += [[_text(name), *estimates], [Cell("", "(standard error)"), *errors]]
    marks = ", ".join(f"{'*' * count} p < {limit}" for count, limit in enumerate(STARS, 1))
    note = "Standard errors in parentheses." + (f" {marks}." if stars else "")
    return SideBySide(
        (heading, coefficients, _facts(models)), note, tuple(m.description.path for m in models)
    )


def _coefficient(model: Analysis, name: str, digits: int, stars: bool) -> tuple[Cell, Cell]:
    if name not in model.coefficients.index:
        return (_text("dropped") if name in model.aliased else Cell()), Cell()
    estimate, se, p = model.coefficients.loc[name, ["estimate", "se", "p"]]
    # In a perfect fit, a coefficient far below the others is rounding.
    scale = model.coefficients.estimate.abs().max() if model.description.perfect else abs(estimate)
    size = float(f"{se if se > 0 else scale / 100 or 1:.{digits - 1}e}")
    decimals = max(digits - 1 - floor(log10(size)), 0)
    marks = "*" * sum(p < limit for limit in STARS) if stars else ""
    error = f"{se:,.{decimals}f}" if isfinite(se) else "–"
    return Cell(minus(f"{estimate:z,.{decimals}f}") + marks, estimate), Cell(f"({error})", se)


def _facts(models: Sequence[Analysis]) -> list[Row]:
    by_model = [_facts_of(model) for model in models]
    rows = [[_text(name), *(facts[name] for facts in by_model)] for name in by_model[0]]
    references = [_references(model) for model in models]
    for factor in dict.fromkeys(factor for own in references for factor in own):
        # One name, such as rank[Prof], then stands for different comparisons.
        if len({own[factor] for own in references if factor in own}) > 1:
            rows.append(_row(f"Reference for {factor}", [own.get(factor, "") for own in references]))
    return [row for row in rows if any(cell.text for cell in row[1:])]


def _references(model: Analysis) -> dict[str, str]:
    """Without an intercept a factor may have a column for every level, and so no reference."""
    about = model.description
    return {
        factor: "(none)" if f"{factor}[{level}]" in about.slopes else level
        for factor, level in about.references.items()
    }


def _facts_of(model: Analysis) -> dict[str, Cell]:
    about, design, needs = model.description, model.description.design, KINDS[model.errors].needs
    r2 = model.fit["r2"] if design.absorb else about.r2
    kind = model.errors.capitalize() if model.errors == "classical" else model.errors.upper()
    if needs == "time" and design.lags is not None:
        kind = f"Newey–West, {counted(design.lags, 'lag')}"
    if design.evidence and needs:
        # Such an error is never below HC3's, so it may differ from the plain kind's.
        kind += " (auto)"
    clusters = int(model.fit["clusters"]) if needs == "cluster" else None
    fewer = " (the fewer)" if len(design.cluster) > 1 else ""
    return {
        "N": Cell(f"{about.n:,}", about.n),
        "R²": Cell(f"{r2:.3f}", r2) if about.intercept else Cell(),
        "R², uncentred": Cell() if about.intercept else Cell(f"{r2:.3f}", r2),
        "R², within": Cell(f"{about.r2:.3f}", about.r2) if design.absorb else Cell(),
        "Fixed effects": _text(listing(design.absorb)),
        "Errors": _text(kind),
        "Clustered by": _text(listing(design.cluster) if clusters else ""),
        "Clusters": Cell(f"{clusters:,}{fewer}", clusters) if clusters else Cell(),
        "Ordered by": _text(design.time if needs == "time" else ""),
        "Weights": _text("" if design.survey else design.weights),
        "Survey weights": _text(design.weights if design.survey else ""),
        "Rows where": _text(design.where),
        "Imputations": _text(str(about.imputations or "")),
    }


def _text(words: str | None) -> Cell:
    """On one line, since a row of LaTeX or Markdown must be."""
    text = " ".join((words or "").split())
    return Cell(text, text)


def _row(name: str, texts: Sequence[str]) -> Row:
    return [_text(text) for text in [name, *texts]]


def _latex_row(row: Row) -> str:
    line = " & ".join(cell.text.translate(LATEX) for cell in row)
    # After the previous row's end, these would be read as its options.
    return ("{}" if line.startswith(("[", "*")) else "") + line + " \\\\\n"


def _padded(rows: list[list[str]]) -> list[list[str]]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return [[name.ljust(first), *map(str.center, cells, widths)] for name, *cells in rows]
