"""The model's columns averaged over its rows, with one variable set to other values or nudged.

Each average is a row of all model columns and then the offset. It is zero where the variable plays no part.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from ...core.moments import Array, spans
from ...errors import InputError
from ...model.coding import Coding
from ...model.fit import Fit
from ...model.usable_rows import Observations
from .variables import Focus, Values, derivative, is_plain


@dataclass(frozen=True, eq=False)
class Request:
    """The averages with `focus` at each of the `settings`, and last, if `slope`, their derivative."""

    focus: Focus
    settings: np.ndarray
    slope: bool = False


def averages(fit: Fit, requests: Sequence[Request]) -> list[Array]:
    """One pass over the rows serves all requests. A variable that enters once, as it is, needs none."""
    columns, rows = _Columns.of(fit), fit.sample.rows.source
    by_rows = [request for request in requests if columns.differ_by_row(request)]
    found: dict[Request, Any] = {}
    if by_rows:
        parts = [part for part in fit.model.each_chunk(partial(columns.sums, by_rows)) if part[0]]
        weight = sum(weight for weight, _ in parts)
        found = {r: sum(sums[i] for _, sums in parts) / weight for i, r in enumerate(by_rows)}
    others = [request for request in requests if request not in found]
    weight, sums = columns.sums(others, rows.taken(np.arange(1)))
    found |= {request: total / weight for request, total in zip(others, sums, strict=True)}
    return [found[request] for request in requests]


def plain_means(fit: Fit) -> Array:
    """The average with nothing changed."""
    specification = fit.specification
    if specification.offset is None and (specification.weights is None or specification.design.survey):
        return np.append(fit.everything.means[:-1], 0)
    parts = list(fit.model.each_chunk(_Columns.of(fit).plain_sums))
    return np.sum([sums for _, sums in parts], axis=0) / sum(weight for weight, _ in parts)


def mean_fitted(fit: Fit) -> float:
    """The average prediction, with the absorbed effects and without an offset."""
    specification = fit.specification
    if specification.weights is None or specification.design.survey:
        return float(fit.everything.means[-1])
    sums = fit.each(lambda piece: np.sum(piece.rows.values(specification.response.name) - piece.residuals))
    return float(sum(sums)) / fit.n


@dataclass(frozen=True, eq=False)
class _Columns:
    """`terms` has the positions of each variable's terms. Only survey weights weigh an average."""

    coding: Coding
    terms: dict[str, list[int]]
    offset: str | None
    survey: bool

    @classmethod
    def of(cls, fit: Fit) -> "_Columns":
        terms, offset = defaultdict(list), fit.specification.offset
        for position, term in enumerate(fit.model.coding.terms):
            for name in term.variables if term.columns else ():
                terms[name].append(position)
        return cls(fit.model.coding, terms, offset.name if offset else None, fit.specification.design.survey)

    def differ_by_row(self, request: Request) -> bool:
        forms = request.focus.forms
        curved = any(len(form.inputs) > 1 or (request.slope and not is_plain(form)) for form in forms)
        return curved or any(len(self.coding.terms[t].variables) > 1 for t in self._terms(request.focus))

    def sums(self, requests: Sequence[Request], rows: Observations) -> tuple[float, list[Array]]:
        if not len(rows.labels):
            return 0, []
        weights = self._weights(rows)
        with np.errstate(all="ignore"):
            return weights.sum(), [self._answer(request, rows.values, weights) for request in requests]

    def plain_sums(self, rows: Observations) -> tuple[float, Array]:
        if not len(rows.labels):
            return 0, np.zeros(len(self.coding.names) + 1)
        weights, terms = self._weights(rows), {t for own in self.terms.values() for t in own}
        return weights.sum(), self._summed(terms, rows.values, weights, self.offset is not None)

    def _answer(self, request: Request, values: Values, weights: Array) -> Array:
        sums = np.full((len(request.settings) + request.slope, len(self.coding.names) + 1), np.nan)
        try:
            sums[: len(request.settings)] = self._set(request.focus, request.settings, values, weights)
            if request.slope:
                sums[-1] = self._nudged(request.focus, values, weights)
        except InputError:
            pass  # An expression that has no value there leaves the effect undefined.
        return sums

    def _set(self, focus: Focus, settings: np.ndarray, values: Values, weights: Array) -> Array:
        terms, names = self._terms(focus), {form.name for form in focus.forms}
        if any(len(form.inputs) > 1 for form in focus.forms):
            each = []
            for setting in settings:
                column = {focus.key: np.full(len(weights), setting)}
                changed = {form.name: form.read(focus.inputs(form, values) | column) for form in focus.forms}
                each.append(self._summed(terms, {**values, **changed}, weights, self.offset in names))
            return np.array(each)
        # Each column is a part that the setting decides, times a part that the row does.
        own = {form.name: form.read({focus.key: settings}) for form in focus.forms}
        sums = np.tile(self._summed(terms, values, weights, False, names), (len(settings), 1))
        for position in terms:
            term = self.coding.terms[position]
            part = self.coding.block(position, own, slice(0, len(settings)), term.variables - names)
            sums[:, term.columns] *= part.T
        if self.offset in own:
            sums[:, -1] = own[self.offset] * weights.sum()
        return sums

    def _nudged(self, focus: Focus, values: Values, weights: Array) -> Array:
        sums = np.zeros(len(self.coding.names) + 1)
        for form in (form for form in focus.forms if form.levels is None):
            change: Array = np.ones(len(weights))
            if not is_plain(form):
                change = derivative(form, focus.key, focus.inputs(form, values), values[form.name])
            changed = {**values, form.name: change}
            sums += self._summed(self.terms[form.name], changed, weights, form.name == self.offset)
        return sums

    def _summed(
        self, terms: Collection[int], values: Values, weights: Array, offset: bool, ones: Collection[str] = ()
    ) -> Array:
        sums = np.zeros(len(self.coding.names) + 1)
        for position in terms:
            columns = list(self.coding.terms[position].columns)
            pieces = spans(len(weights), len(columns))
            sums[columns] = sum(
                self.coding.block(position, values, rows, ones) @ weights[rows] for rows in pieces
            )
        if offset:
            sums[-1] = values[str(self.offset)] @ weights
        return sums

    def _terms(self, focus: Focus) -> set[int]:
        return {position for form in focus.forms for position in self.terms[form.name]}

    def _weights(self, rows: Observations) -> Array:
        return rows.weights if self.survey and rows.weights is not None else np.ones(len(rows.labels))
