"""Links from each chapter to the glossary and to the other pages that a reader keeps at hand."""

import re
from collections.abc import Iterator
from typing import Any

from docutils import nodes
from sphinx.util.nodes import make_refnode

from .labels import CHAPTER

AT_HAND = {
    "book/glossary": "Glossary",
    "notebooks/18_explorer": "Explorer",
    "book/figures": "The paper's figures and tables",
}
# These have everyday senses too, so they are linked only where a chapter defines them, in bold.
EVERYDAY = {
    *["beta", "cluster", "contribution", "factor", "fragile", "moments", "negligible", "power", "solid"],
    *["tolerance", "unclear", "verdict"],
}


def link_chapter(app: Any, tree: nodes.document, page: str) -> None:
    if not CHAPTER.match(page):
        return
    terms = {
        _key(name): place for (kind, name), place in app.env.domains["std"].objects.items() if kind == "term"
    }
    if terms:
        _link_first_uses(app, tree, page, terms)
    links = nodes.paragraph(classes=["at-hand"])
    for other, name in AT_HAND.items():
        if other != page and other in app.env.all_docs:
            links += make_refnode(app.builder, page, other, None, nodes.Text(name))
    tree.next_node(nodes.section).insert(1, links)


def _link_first_uses(app: Any, tree: nodes.document, page: str, terms: dict[str, tuple[str, str]]) -> None:
    longest_first = sorted(terms, key=len, reverse=True)
    spellings = "|".join(re.escape(term).replace(r"\ ", r"\s") for term in longest_first)
    uses, linked = re.compile(rf"(?<![\w-])({spellings})s?(?![\w-])", re.IGNORECASE), set()
    for text in list(_running_text(tree)):
        pieces: list[nodes.Node] = []
        done = 0
        for use in uses.finditer(text):
            term = _key(use[1])
            if term in linked or (term in EVERYDAY and not isinstance(text.parent, nodes.strong)):
                continue
            linked.add(term)
            link = make_refnode(app.builder, page, *terms[term], nodes.Text(use[0]), "In the glossary")
            link["classes"].append("glossary-term")
            pieces += [nodes.Text(text[done : use.start()]), link]
            done = use.end()
        if pieces:
            text.parent.replace(text, [*pieces, nodes.Text(text[done:])])


def _running_text(tree: nodes.document) -> Iterator[nodes.Text]:
    """The words of paragraphs, but not those of code, formulas and links."""
    for paragraph in tree.findall(nodes.paragraph):
        # A quotation holds a claim, in which R2 names the claim and not the statistic.
        if isinstance(paragraph.parent, nodes.block_quote):
            continue
        for child in paragraph:
            if isinstance(child, nodes.Text):
                yield child
            elif isinstance(child, nodes.strong | nodes.emphasis) and not child["classes"]:
                yield from (text for text in child if isinstance(text, nodes.Text))


def _key(term: str) -> str:
    return " ".join(term.replace("’", "'").lower().split())
