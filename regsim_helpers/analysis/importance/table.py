"""Who explains R²: Shapley's shares beside the other measures."""

from typing import Any

import numpy as np
import pandas as pd

from ...core.importance.other_measures import OtherMeasures
from ...core.moments import Array
from ...core.threads import one_thread
from ...errors import whole_number
from ...model.hierarchy import Groups, Names, Predictor, grouped
from ..resampling import Resampler, percentiles
from .shares import Orders, Shares

# Shares that differ by less than this are tied.
TIE = 1e-11


def importance(
    resampler: Resampler, resamples: int, seed: int, groups: Groups, always: Names, orders: Orders
) -> pd.DataFrame:
    fit, seed = resampler.fit, whole_number("seed", seed, least=0)
    drawn = resampler.draw(resamples, seed) if whole_number("resamples", resamples, least=0) else None
    by_name, terms = grouped(fit, groups, always)
    with one_thread():
        others = OtherMeasures(fit.candidates, terms)
        shares = Shares(fit, terms, others.reduced, orders, seed)
        columns: dict[str, Any] = {"shapley": shares.values}
        if not shares.exact:
            columns["shapley_mcse"] = shares.sampled.error
        attrs = {"r2": float(fit.ols.r2), "always_r2": 0.0}
        if terms.always:
            attrs["always_r2"] = max(attrs["r2"] - float(shares.values.sum()), 0)
        if drawn:
            columns |= _intervals(shares.values, shares.resample(drawn), fit.level)
            attrs |= drawn.describe()
        columns["pratt"] = others.pratt()
        coded = any(_depends_on_coding(predictor) for own in by_name.values() for predictor in own)
        columns["car"], columns["johnson"] = (np.nan,) * 2 if coded else others.car_and_johnson()
        columns["first"], columns["last"] = others.first_and_last()
    table = pd.DataFrame(columns, index=pd.Index(list(by_name), name="term"))
    table.attrs = attrs | shares.description
    return table


def _depends_on_coding(predictor: Predictor) -> bool:
    """Another reference level only flips a lone dummy's sign. Otherwise it gives new columns, as another
    origin does for x and x²."""
    term, *others = predictor.terms
    return bool(others) or (term.has_factor and (len(term.columns) > 1 or len(term.variables) > 1))


def _intervals(shares: Array, resampled: Array, level: float) -> dict[str, Any]:
    low, high = percentiles(resampled, level)
    best, worst = _ranks(resampled[~np.isnan(resampled).any(axis=1)])
    return {
        "shapley_low": low,
        "shapley_high": high,
        "rank": np.argsort(_ranks(shares[None])[0][0], kind="stable").argsort() + 1,
        "rank_low": percentiles(best, level, "lower")[0],
        "rank_high": percentiles(worst, level, "higher")[1],
    }


def _ranks(shares: Array) -> tuple[np.ndarray, np.ndarray]:
    """The best and the worst rank that each share can claim in its row. They differ only in a tie."""
    ahead = [(shares > own[:, None] + TIE).sum(axis=1) for own in shares.T]
    behind = [(shares < own[:, None] - TIE).sum(axis=1) for own in shares.T]
    return 1 + np.transpose(ahead), shares.shape[1] - np.transpose(behind)
