"""Chapter numbers, verdict colours, and addresses for the paper's figures, tables, equations and claims."""

import re

from docutils import nodes
from sphinx import addnodes
from sphinx.transforms import SphinxTransform

CHAPTER = re.compile(r"notebooks/0?(\d+[a-z]?)_")
CAPTION = re.compile(r"(Figure|Table|Claim) (\w?\d+[a-z]?)\.")
EQUATION = re.compile(r"\b(?:eq\.|equation)\s(\d+)")
MARKS = {"✓": "passed", "≈": "qualified", "✗": "failed", "?": "open"}


class AddLabels(SphinxTransform):
    # Before Sphinx collects titles and index entries.
    default_priority = 500

    def apply(self) -> None:
        for bold in self.document.findall(nodes.strong):
            if kind := MARKS.get(bold.astext()[:1]):
                bold["classes"] += ["verdict", kind]
        if not (chapter := CHAPTER.match(self.env.docname)):
            return
        self.document.next_node(nodes.title).insert(0, nodes.Text(f"{chapter[1]}. "))
        for paragraph in list(self.document.findall(nodes.paragraph)):
            opening = next((child for child in paragraph if child.astext()), None)
            if isinstance(opening, nodes.strong) and (caption := CAPTION.fullmatch(opening.astext())):
                kind, number = caption.groups()
                start = _whole_output(paragraph) if kind == "Figure" else paragraph
                short = {"Figure": [f"Fig. {number}", f"Fig {number}"], "Claim": [number]}.get(kind, [])
                self._address(start, [f"{kind} {number}", *short])
            for number in EQUATION.findall(paragraph.astext()):
                self._address(paragraph, [f"Equation {number}", f"Eq. {number}", f"Eq {number}"])

    def _address(self, node: nodes.Element, names: list[str]) -> None:
        """Let links reach `node` by its first name, and search by any.

        Search ignores the numbers in a query, except in the index entries made here.
        """
        anchor = nodes.make_id(names[0])
        known = self.env.metadata[self.env.docname].setdefault("myst_slugs", {})
        if anchor not in known:
            known[anchor] = (node.line, anchor, names[0])
            node["ids"].append(anchor)
            self.document += addnodes.index(
                entries=[("single", name, anchor, "main", None) for name in names]
            )


def _whole_output(caption: nodes.Element) -> nodes.Element:
    """The output that holds a caption, and so opens with the figure above it."""
    node = caption
    while node.parent is not None and "cell_output" not in node["classes"]:
        node = node.parent
    return caption if node.parent is None else node
