"""The methods that a study can compare, by name or as the user's own function."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from ..core.covariance import KINDS
from ..core.moments import Array
from ..core.selection.cross_validation import in_units
from ..core.selection.paths import METHODS as SHRINKAGE
from ..core.selection.rules import RULES, choose, known_name
from ..errors import InputError
from ..text import listing, named, quoted
from .design import Design, name_of
from .performance import BatchEstimates
from .samples import DataSets
from .standard_errors import robust_errors

OwnMethod: TypeAlias = Callable[[pd.DataFrame], Any]
Methods: TypeAlias = str | OwnMethod | Iterable[str | OwnMethod] | Mapping[str, str | OwnMethod]


@dataclass(frozen=True)
class Method:
    """A way to estimate the slopes of a batch of data sets, at a confidence level."""

    estimate: Callable[[DataSets, Design, float], BatchEstimates]
    needs_rows: bool = False
    needs_groups: bool = False


def classical(data: DataSets, design: Design, level: float) -> BatchEstimates:
    return BatchEstimates.with_t(data.fit.slopes, data.fit.se, np.reshape(data.fit.df, (-1, 1)), level)


def _robust(kind: str, data: DataSets, design: Design, level: float) -> BatchEstimates:
    return BatchEstimates.with_t(data.fit.slopes, *robust_errors(kind, data), level)


def _automatic(data: DataSets, design: Design, level: float) -> BatchEstimates:
    """Each data set is searched for groups or an order in time, as a user's table would be."""
    from ..model.fit import Fit
    from ..model.opening import design_of, read_options, specify

    def analyse(frame: pd.DataFrame) -> pd.DataFrame:
        specification = specify(frame, frame.columns[design.p], design.names, design_of(), read_options({}))
        return Fit(specification, "auto", level).estimates.table()

    return _own("auto", analyse, data, design, level)


def _selected(rule: str, data: DataSets, design: Design, level: float) -> BatchEstimates:
    """Least squares on the chosen predictors, with classical intervals that ignore the choice."""
    candidates = data.candidates
    chosen, products = choose(rule, candidates, None), candidates.moments.cross_products
    slopes = candidates.refitted(chosen)
    gram = np.where(chosen[:, None] & chosen[..., None], products[:, :-1, :-1], np.eye(design.p))
    unexplained = np.maximum(1 - np.vecdot(slopes, products[:, :-1, -1]), 0)[:, None]
    df = candidates.df + np.sum(~chosen, axis=-1, keepdims=True)
    se = chosen * np.sqrt(unexplained / df * np.linalg.inv(gram).diagonal(axis1=-2, axis2=-1))
    return BatchEstimates.with_t(in_units(slopes, data.moments), in_units(se, data.moments), df, level)


def _shrunk(name: str, data: DataSets, design: Design, level: float) -> BatchEstimates:
    slopes = in_units(data.candidates.cross_validation.tuned(name).slopes, data.moments)
    return BatchEstimates(slopes, *np.full((3, *slopes.shape), np.nan))


# "lasso" is the shrinkage method, so the rule of that name takes another.
NAMED_METHODS = {
    **{kind: Method(partial(_robust, kind), True, KINDS[kind].needs == "cluster") for kind in KINDS},
    "auto": Method(_automatic, needs_rows=True),
    **{f"{r}_refitted" if r in SHRINKAGE else r: Method(partial(_selected, r)) for r in RULES},
    **{name: Method(partial(_shrunk, name)) for name in SHRINKAGE},
    **dict.fromkeys(["classical", "ols"], Method(classical)),
}


def labelled(methods: Methods) -> dict[str, str | OwnMethod]:
    """Each method under its label in the results. Names are checked, and given their usual spelling."""
    if isinstance(methods, str) or not isinstance(methods, Iterable):
        methods = [methods]
    given = list(methods.values() if isinstance(methods, Mapping) else methods)
    if not given or not all(isinstance(method, str) or callable(method) for method in given):
        raise InputError('methods must list names or functions, as in ["classical", "hc3", my_function].')
    given = [known_name("method", m, NAMED_METHODS) if isinstance(m, str) else m for m in given]
    labels = list(map(str, methods)) if isinstance(methods, Mapping) else list(map(name_of, given))
    if repeated := [label for label in labels if labels.count(label) > 1]:
        raise InputError(
            f"Two methods are called {quoted(repeated[0])}. Name them with a dict, as in "
            '{"first": one, "second": other}.'
        )
    return dict(zip(labels, given, strict=True))


def resolved(label: str, method: str | OwnMethod) -> Method:
    return NAMED_METHODS[method] if isinstance(method, str) else Method(partial(_own, label, method), True)


def _own(label: str, function: OwnMethod, data: DataSets, design: Design, level: float) -> BatchEstimates:
    frames = (frame for samples in data.samples for frame in samples.frames(design.names, design.roles))
    return BatchEstimates(
        *np.stack([_read(label, function(frame), design, level) for frame in frames], axis=1)
    )


def _read(label: str, result: Any, design: Design, level: float) -> Array:
    """What the user's function gave for one data set, as the four fields of `BatchEstimates`: `(4, p)`."""
    from scipy.special import ndtri

    if hasattr(result, "conf_int"):  # A statsmodels result.
        low, high = np.asarray(result.conf_int(1 - level)).T
        result = pd.DataFrame(
            {"estimate": result.params, "se": result.bse, "conf_low": low, "conf_high": high}
        )
    if hasattr(result, "aliased"):
        result = _table_of(label, result, level)
    tabular = isinstance(result, pd.DataFrame | Mapping) and "estimate" in result
    columns = result if tabular else {"estimate": result}
    if ("conf_low" in columns) != ("conf_high" in columns):
        raise InputError(f"The method {quoted(label)} must return both conf_low and conf_high, or neither.")
    values, se, low, high = (
        _by_term(label, columns[name], design) if name in columns else np.full(design.p, np.nan)
        for name in ["estimate", "se", "conf_low", "conf_high"]
    )
    if "conf_low" not in columns:
        low, high = values + np.outer([-1, 1], ndtri((1 + level) / 2) * se)
    if (low > high).any():
        raise InputError(
            f"The method {quoted(label)} returned an interval whose ends are the wrong way round."
        )
    return np.array([values, se, low, high])


def _table_of(label: str, analysis: Any, level: float) -> pd.DataFrame:
    """An `Analysis` stands for its coefficients, and has failed for a column that it found aliased."""
    if (own := analysis.description.level) != level:
        raise InputError(
            f"The method {quoted(label)} gives {100 * own:g}% intervals, and the study scores "
            f"{100 * level:g}% ones. Give analyze level={level:g}."
        )
    table = analysis.coefficients
    return table.reindex([*table.index, *analysis.aliased])


def _by_term(label: str, values: Any, design: Design) -> Array:
    if isinstance(values, Mapping) or (
        isinstance(values, pd.Series) and not isinstance(values.index, pd.RangeIndex)
    ):
        by_name = dict(values.items())
        if missing := [name for name in design.names if name not in by_name]:
            raise InputError(
                f"The method {quoted(label)} returned nothing for {named(missing)}. "
                "Give 0 for a predictor that it drops, and NaN where it fails."
            )
        values = [by_name[name] for name in design.names]
    try:
        array = np.atleast_1d(np.array(values, dtype=float))
    except (TypeError, ValueError):
        array = np.empty(0)
    if values is None or array.shape != (design.p,):
        raise InputError(
            f"The method {quoted(label)} must return a slope for each of {listing(design.names)}, in that "
            "order or by name, or a table with a column called estimate."
        )
    return array
