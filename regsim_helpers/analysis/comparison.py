"""Several models of one response, side by side."""

from functools import reduce

import numpy as np
import pandas as pd

from ..core.criteria import adjusted_r2
from ..core.moments import Array
from ..errors import InputError, Note, warn
from ..model.fit import Fit
from ..model.matrix import Rows
from ..text import counted, quoted
from .inference.refitting import without_labels
from .result import Analysis

STATISTICS = ["n", "df", "r2", "adj_r2", "aic", "aicc", "bic"]


def compare(*analyses: Analysis, **named: Analysis) -> pd.DataFrame:
    """Compare models on the rows that all of them can use, refitting any that had more.

    Args:
        *analyses: Models of the same response, labelled by their formulas.
        **named: More of them, labelled by keyword.

    Returns:
        One row a model. `relative_likelihood` is exp((smallest AIC − AIC) / 2). `f` and `p` test a model
        `against` the nearest earlier one that contains it or that it contains, and are NaN if there is none.
        The test has the larger model's errors. R² is centred in every row, unless no model has an intercept.
    """
    models = [*analyses, *named.values()]
    if len(models) < 2 or not all(isinstance(model, Analysis) for model in models):
        raise InputError("compare takes two or more results of analyze.")
    if any(len(model.engine.completed) > 1 for model in models):
        raise InputError(
            "compare cannot rank models whose gaps were imputed, which have no likelihood. Test terms with "
            "the larger one's terms table, or use side_by_side."
        )
    labels = [*(model.formula for model in analyses), *named]
    labels = [f"{label} ({i + 1})" if labels.count(label) > 1 else label for i, label in enumerate(labels)]
    models = _on_common_rows(models)
    table = pd.DataFrame([model.fit[STATISTICS] for model in models], index=pd.Index(labels, name="model"))
    if any(model.engine.intercept for model in models):
        for label, fit in zip(labels, (model.engine for model in models), strict=True):
            if not fit.intercept:
                r2 = 1 - fit.ols.rss / fit.everything.norms[-1] ** 2
                table.loc[label, ["r2", "adj_r2"]] = r2, adjusted_r2(r2, fit.n, fit.parameters)
    table["relative_likelihood"] = np.exp((table.aic.min() - table.aic) / 2)
    tests = []
    for i, model in enumerate(models):
        nested = ((_nested_test(models[j].engine, model.engine), labels[j]) for j in reversed(range(i)))
        tests.append(next(((*test, label) for test, label in nested if test), (np.nan, np.nan, None)))
    table[["f", "p", "against"]] = pd.DataFrame(tests, index=table.index)
    return table.astype({"n": int, "df": int})


def _on_common_rows(models: list[Analysis]) -> list[Analysis]:
    labels = [model.engine.model.labels() for model in models]
    if not all(own.equals(labels[0]) for own in labels):
        if not all(own.is_unique for own in labels):
            raise InputError("The models use different rows, and the labels repeat. Use reset_index() first.")
        common = reduce(lambda shared, own: shared[shared.isin(own)], labels)
        if common.empty:
            raise InputError("The models have no row in common.")
        reason = "the comparison"
        models = [
            model.like(without_labels(model.engine, own[~own.isin(common)], reason))
            if len(own) > len(common)
            else model
            for model, own in zip(models, labels, strict=True)
        ]
    first = _responses(models[0].engine)
    for model in models[1:]:
        if not np.allclose(first, _responses(model.engine), rtol=1e-10, atol=0):
            raise InputError(
                f"{quoted(model.formula)} differs from the first model in its response, its weights or the "
                "labels or order of its rows, so their fits cannot be compared."
            )
    if any(len(own) > len(first) for own in labels):
        warn([Note("rows", f"The models are compared on the {counted(len(first), 'row')} that all can use.")])
    return models


def _responses(fit: Fit) -> Array:
    def part(rows: Rows) -> Array:
        return np.column_stack(
            np.broadcast_arrays(fit.observed(rows), 1 if rows.weights is None else rows.weights)
        )

    return np.concatenate(list(fit.model.each(part)))


def _nested_test(one: Fit, other: Fit) -> tuple[float, float] | None:
    """F and p if the larger model's columns span the smaller one's, whatever they are called."""
    small, large = sorted([one, other], key=lambda fit: fit.parameters)
    responses = {
        fit.specification.response.name
        for fit in (small, large)
        if small.specification.offset or large.specification.offset
    }
    absorbed = [set(fit.specification.design.absorb) for fit in (small, large)]
    if small.parameters == large.parameters or absorbed[0] != absorbed[1] or len(responses) > 1:
        return None
    # The small model's Q in terms of the large one's. It is orthonormal only if nothing is lost.
    overlap = np.zeros((large.parameters, small.parameters))
    pieces, waiting = small.each(lambda piece: piece.influence.basis), np.empty((0, small.parameters))
    for basis in large.each(lambda piece: piece.influence.basis):
        while len(waiting) < len(basis):
            waiting = np.concatenate([waiting, next(pieces)])
        overlap += basis.T @ waiting[: len(basis)]
        waiting = waiting[len(basis) :]
    directions, cosines, _ = np.linalg.svd(overlap)
    return large.test(directions.T[small.parameters :]) if cosines.min() > 1 - 1e-9 else None
