"""Which of a notebook's code the site shows. The notebook that a reader downloads keeps all of it."""

import ast
from itertools import groupby

from docutils import nodes
from sphinx.transforms import SphinxTransform

SETUP_CALLS = {"show_warnings_as_notes"}


class FoldPlumbing(SphinxTransform):
    """Fold the imports and parameters, and leave out the code of text that is printed right below it."""

    default_priority = 500

    def apply(self) -> None:
        cells = list(self.document.findall(lambda node: _is(node, "cell_code")))
        for cell in cells:
            if "solution" in _tags(cell):
                _fold(cell, "all", "the solution")
            elif "hide-input" in _tags(cell):
                _fold(cell, "input", "the code")
            elif code := _code(cell):
                _rewrite(code, without_prose(code.astext()))
        for parent in dict.fromkeys(cell.parent for cell in cells):
            for is_setup, run in groupby(list(parent.children), _is_setup):
                if is_setup:
                    _fold_together(list(run))


def without_prose(source: str) -> str:
    """The code without its `say` statements, and with `show(figure, caption)` cut to the figure."""
    lines = source.splitlines()
    for statement in reversed(_statements(source)):
        place = slice(statement.lineno - 1, statement.end_lineno)
        match statement:
            case ast.Expr(ast.Call(ast.Name("say"))):
                lines[place] = []
            case ast.Expr(ast.Call(ast.Name("show"), [figure, *_])):
                # The formatter indents the arguments of a long call by one level.
                lines[place] = [str(ast.get_source_segment(source, figure)).replace("\n    ", "\n")]
    return "\n".join(lines).strip()


def _statements(source: str) -> list[ast.stmt]:
    try:
        return ast.parse(source).body
    except SyntaxError:  # IPython's own syntax, such as `%pip`.
        return []


def _is(node: nodes.Node, element: str) -> bool:
    return isinstance(node, nodes.container) and node.get("nb_element") == element


def _tags(cell: nodes.Element) -> list[str]:
    return cell["cell_metadata"].get("tags", [])


def _code(cell: nodes.Element) -> nodes.literal_block | None:
    return cell[0][0] if len(cell) and _is(cell[0], "cell_code_source") else None


def _rewrite(code: nodes.literal_block, text: str) -> None:
    if text:
        code.rawsource, code[:] = text, [nodes.Text(text)]
    else:
        code.parent.parent.remove(code.parent)


def _is_setup(node: nodes.Element) -> bool:
    if not _is(node, "cell_code") or len(node) != 1 or not (code := _code(node)):
        return False
    if "parameters" in _tags(node):
        return "show-input" not in _tags(node)
    statements = _statements(code.astext())
    return bool(statements) and all(map(_imports_or_sets_up, statements))


def _imports_or_sets_up(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name(name))):
            return name in SETUP_CALLS
    return isinstance(statement, ast.Import | ast.ImportFrom)


def _fold_together(cells: list[nodes.Element]) -> None:
    kinds = dict.fromkeys("parameters" if "parameters" in _tags(cell) else "imports" for cell in cells)
    for cell in cells[1:]:
        cells[0].extend(cell.children)
        cell.parent.remove(cell)
    _fold(cells[0], "all", f"the {' and '.join(kinds)}")


def _fold(cell: nodes.Element, mode: str, contents: str) -> None:
    """MyST-NB's own `HideInputCells` reads these attributes."""
    cell.attributes.update(hide_mode=mode, prompt_show=f"Show {contents}", prompt_hide=f"Hide {contents}")
