"""Ridge, lasso, elastic net and PLS beside least squares, in the table's own units."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import limits
from ..core.moments import Array
from ..core.selection.cross_validation import CrossValidation, in_units, mean_rows, standardised
from ..core.selection.paths import METHODS, lars, solving
from ..core.selection.rules import known_name
from ..errors import InputError, whole_number
from ..model.fit import Fit
from ..progress import progress_bar
from ..summary import Summarised, Summary
from ..text import counted
from .folds import fold_moments, units


@dataclass(frozen=True, repr=False, eq=False)
class Shrinkage(Summarised):
    """What `Analysis.shrinkage` returns. Shrunk coefficients are biased on purpose, and have no p-values.

    Attributes:
        coefficients: By model column, one column a method, in the data's units.
        tuning: By method: the chosen `penalty` (on standardised variables) or PLS's `components`, how many
            slopes are `nonzero`, and the cross-validated `cv_rmse`, `cv_rmse_se` and `cv_r2`. A tuned
            method's error is the least of many tried, and so a little optimistic.
        curves: The same errors for every `method` and `setting` that was tried. `chosen` marks the best.
        heading: The model and its folds, in words.
    """

    coefficients: pd.DataFrame
    tuning: pd.DataFrame
    curves: pd.DataFrame
    heading: str

    def summary(self) -> Summary:
        """The tuning and the coefficients, as a notebook or a terminal shows them."""
        return Summary([self.heading], {"Tuning": self.tuning, "Coefficients": self.coefficients})


def shrinkage(fit: Fit, methods: str | Sequence[str] | None, folds: int, seed: int) -> Shrinkage:
    asked = [methods] if isinstance(methods, str) else METHODS if methods is None else methods
    names = list(dict.fromkeys(["ols", *(known_name("method", name, METHODS) for name in asked)]))
    folds, seed = whole_number("folds", folds, least=2), whole_number("seed", seed, least=0)
    if (folds := min(folds, fit.n)) > limits.FOLDS:
        raise InputError(f"{folds:,} folds are past the limit of {limits.FOLDS:,}. Ten are usually enough.")
    _require_slopes(fit)
    parts = fold_moments(fit, folds, seed)
    validation = CrossValidation(standardised(fit.moments[None]), standardised(parts, fit.moments))
    with progress_bar(len(names), "Cross-validating", " methods") as bar:
        tuned = {}
        for name in names:
            tuned[name] = validation.tuned(name)
            bar.update()

    slopes = in_units(np.concatenate([found.slopes for found in tuned.values()]), fit.moments)
    slopes[0] = fit.ols.slopes
    counts = [found.grid.size for found in tuned.values()]
    best = np.cumsum(counts) - counts + [found.best[0] for found in tuned.values()]
    settings = np.concatenate([found.grid[0] for found in tuned.values()])
    errors = np.concatenate([found.errors[:, 0] for found in tuned.values()], axis=-1)
    scores = _scores(fit, errors, parts.weight / fit.moments.weight)
    tried = {"method": np.repeat(names, counts), "setting": settings}
    index = pd.Index(names, name="method")
    chosen = {
        "penalty": np.where(index == "pls", np.nan, settings[best]),
        "components": np.where(index == "pls", settings[best], np.nan),
        "nonzero": np.count_nonzero(slopes, axis=1),
    }
    whole = f" that keep {found.description} whole" if (found := units(fit)) else ""
    return Shrinkage(
        _with_intercept(fit, slopes, index).T,
        pd.DataFrame(chosen | {name: values[best] for name, values in scores.items()}, index=index),
        pd.DataFrame(tried | scores | {"chosen": np.isin(np.arange(len(settings)), best)}),
        f"{fit.specification}: {counted(fit.n, 'row')} in {len(parts.means):,} folds{whole}, seed {seed}",
    )


def lasso_path(fit: Fit) -> pd.DataFrame:
    _require_slopes(fit)
    with solving():
        penalties, slopes = lars(mean_rows(standardised(fit.moments)))
    # LARS may stop just short of no penalty, where least squares is known exactly.
    bends = penalties > 1e-10
    slopes = np.vstack([in_units(slopes[bends], fit.moments), fit.ols.slopes])
    return _with_intercept(fit, slopes, pd.Index(np.append(penalties[bends], 0), name="penalty"))


def _require_slopes(fit: Fit) -> None:
    if not fit.names:
        raise InputError("The model has no predictor that varies, so there is nothing to shrink.")


def _with_intercept(fit: Fit, slopes: Array, index: pd.Index) -> pd.DataFrame:
    means = fit.moments.means
    values = np.column_stack([means[-1] - slopes @ means[:-1], slopes]) if fit.intercept else slopes
    table = pd.DataFrame(values, index=index, columns=pd.Index(fit.coefficient_names, name="term"))
    return table[fit.names] if fit.model.absorbed else table


def _scores(fit: Fit, errors: Array, shares: Array) -> dict[str, Array]:
    """From each fold's part of the unexplained variance, and its share of the rows' weight."""
    unexplained, spread = errors.sum(axis=0), fit.moments.norms[-1] / np.sqrt(fit.moments.weight)
    se = np.sqrt(np.sum(shares * (errors / shares - unexplained) ** 2, axis=0) / (len(errors) - 1))
    root = np.sqrt(unexplained)
    return {
        "cv_rmse": spread * root,
        "cv_rmse_se": spread * se / np.maximum(2 * root, 1e-300),
        "cv_r2": 1 - unexplained,
    }
