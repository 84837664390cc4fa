"""From terms to the columns of the model matrix, with factors coded as R codes them."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from .. import limits
from ..errors import InputError
from ..text import quoted
from .specification import Specification, Variable

INTERCEPT = "Intercept"


@dataclass(frozen=True)
class Term:
    """One predictor, factor or interaction.

    Attributes:
        variables: The variables that it multiplies. An interaction's contain those of its main effects.
        columns: Its positions in the model matrix, the intercept not counted.
        has_factor: Whether any of its variables is a factor.
    """

    name: str
    variables: frozenset[str]
    columns: tuple[int, ...]
    has_factor: bool


class Coding:
    """The model matrix of a specification, given which levels of each factor have rows."""

    def __init__(self, specification: Specification, present: Mapping[str, list[int]]) -> None:
        self.present = present
        self.references = {name: _reference(specification.variables[name], present[name]) for name in present}
        self.names: list[str] = []
        self.terms: list[Term] = []
        self._recipes: list[list[tuple[str, list[int] | None, int]]] = []
        covered = {frozenset(term) for term in specification.terms}
        if specification.intercept:
            covered.add(frozenset())
        for term in specification.terms:
            recipe, labels = [], []
            for name in term:
                variable, levels = specification.variables[name], None
                if variable.levels is None:
                    labels.append(variable.parts or (name,))
                else:
                    # The reference level is left out only if a simpler term already stands for it.
                    rest = frozenset(term) - {name}
                    levels = [k for k in present[name] if rest not in covered or k != self.references[name]]
                    labels.append(tuple(f"{name}[{variable.levels[k]}]" for k in levels))
                    if not rest:
                        covered.add(rest)
                recipe.append((name, levels, len(labels[-1])))
            start, width = len(self.names), prod(map(len, labels))
            if start + width > limits.MODEL_COLUMNS:
                raise InputError(
                    f"With {quoted(':'.join(term))} the model passes the limit of {limits.MODEL_COLUMNS:,} "
                    "columns. Name fewer predictors, or merge the levels of a factor."
                )
            self.names += [":".join(reversed(parts)) for parts in product(*reversed(labels))]
            has_factor = not present.keys().isdisjoint(term)
            self.terms.append(
                Term(":".join(term), frozenset(term), tuple(range(start, start + width)), has_factor)
            )
            self._recipes.append(recipe)
        if len(set(names := [INTERCEPT] * specification.intercept + self.names)) < len(names):
            repeated = Counter(names).most_common(1)[0][0]
            raise InputError(f"Two of the model's columns would be called {quoted(repeated)}. Rename one.")

    def matrix(self, values: Mapping[str, np.ndarray], rows: slice) -> np.ndarray:
        """The model's columns for these rows, and an unfilled last column for the response."""
        columns = np.empty((len(self.names) + 1, rows.stop - rows.start))
        for position, term in enumerate(self.terms):
            if len(term.columns) == len(term.variables) == 1 and not term.has_factor:
                columns[term.columns[0]] = values[self._recipes[position][0][0]][rows].ravel()
            elif term.columns:
                columns[term.columns[0] : term.columns[-1] + 1] = self.block(position, values, rows)
        return columns.T

    def block(
        self, term: int, values: Mapping[str, np.ndarray], rows: slice, ones: Collection[str] = ()
    ) -> np.ndarray:
        """One term's `(columns, rows)`: the products of its variables' columns, with 1 for the `ones`."""
        block = None
        for name, levels, width in self._recipes[term]:
            if name in ones:
                part = np.ones((width, rows.stop - rows.start))
            elif levels is None:
                part = values[name][rows].T.reshape(width, -1)
            else:
                part = np.equal.outer(levels, values[name][rows])
            block = part if block is None else (part[:, None] * block).reshape(-1, part.shape[-1])
        assert block is not None
        return block


def _reference(variable: Variable, present: list[int]) -> int | None:
    if variable.reference is None or variable.levels is None or not present:
        return present[0] if present else None
    position = variable.levels.index(variable.reference)
    if position not in present:
        raise InputError(
            f"No usable row has the level {quoted(variable.reference)} of {quoted(variable.name)}, "
            "so it cannot be the reference. Choose another with reference=."
        )
    return position
