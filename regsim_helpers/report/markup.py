"""Text and figures as HTML, in which a user's names stay text."""

import io
import re
import warnings
from dataclasses import dataclass
from typing import Any
from xml.etree import ElementTree

import matplotlib as mpl
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.collections import PathCollection
from matplotlib.figure import Figure

from ..summary import NO_MATH
from ..text import printable

RIGHT_TO_LEFT = r"\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
# A name in such a script: all that stands in its quotes, or else its words.
TO_ISOLATE = re.compile(rf'"([^"]*)"|([{RIGHT_TO_LEFT}]+(?:[ _][{RIGHT_TO_LEFT}]+)*)')
# Past this many, dots take less room as one picture than as shapes.
MOST_VECTOR_DOTS = 100
DPI = 170


@dataclass(frozen=True, repr=False)
class Part:
    """Some HTML. It goes into a page as it is, and shows itself in a notebook."""

    data: str

    def __html__(self) -> str:
        return self.data

    def _repr_html_(self) -> str:
        return f'<div class="{NO_MATH}">{self.data}</div>'

    def __repr__(self) -> str:
        return "<A part of the report>"


def part(macro: str, *arguments: Any) -> Part:
    """What a macro of `parts.html` gives."""
    return Part(printable(getattr(TEMPLATES.get_template("parts.html").module, macro)(*arguments)))


def page(template: str, **values: Any) -> str:
    return printable(TEMPLATES.get_template(template).render(values))


def prose(text: str) -> Markup:
    """A sentence, escaped. Right-to-left names are isolated, or they would take its punctuation with them."""
    pieces = []
    text = re.sub(r"\bp ([=<]) ", "p\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", str(text))
    for plain, in_quotes, bare in zip(*[iter([*TO_ISOLATE.split(text), None, None])] * 3, strict=True):
        pieces.append(plain)
        if in_quotes is not None:
            mixed = re.search(f"[{RIGHT_TO_LEFT}]", in_quotes)
            pieces.append(Markup('"<bdi>{}</bdi>"' if mixed else '"{}"').format(in_quotes))
        elif bare:
            pieces.append(Markup("<bdi>{}</bdi>").format(bare))
    return Markup().join(pieces)


def svg(figure: Figure) -> Markup:
    """A figure whose text the browser draws, in whatever script it is."""
    for axes in figure.axes:
        for marks in axes.collections:
            if isinstance(marks, PathCollection) and marks.get_offsets().size > 2 * MOST_VECTOR_DOTS:  # type: ignore[union-attr]
                marks.set_rasterized(True)
    buffer = io.StringIO()
    with (
        mpl.rc_context({"svg.fonttype": "none", "svg.hashsalt": "regsim", "svg.image_inline": True}),
        warnings.catch_warnings(),
    ):
        # Matplotlib's fonts only measure the text here.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(buffer, format="svg", dpi=DPI)
    root = ElementTree.fromstring(re.sub("[\ufffe\uffff]", "", printable(buffer.getvalue())))
    for element in root.iter():
        # Inside HTML, SVG needs no namespaces. Groups' ids would repeat from figure to figure.
        element.tag = element.tag.rpartition("}")[2]
        element.attrib = {
            name.rpartition("}")[2]: " ".join(value.split())
            for name, value in element.items()
            if (element.tag, name) != ("g", "id")
        }
        element.tail = None
    root.remove(root.find("metadata"))  # type: ignore[arg-type]
    root.attrib = {"viewBox": root.attrib["viewBox"], "role": "img", "aria-label": str(figure.get_label())}
    return Markup(ElementTree.tostring(root, "unicode"))


def _templates() -> Environment:
    loader = PackageLoader(str(__package__), "html")
    templates = Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=StrictUndefined
    )
    templates.filters |= {"prose": prose, "svg": svg}
    return templates


TEMPLATES = _templates()
