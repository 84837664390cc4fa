"""How often a predictor that can have no effect is called significant."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from ..core.moments import Array
from ..model.design import Design
from ..model.fit import Fit
from ..model.opening import design_of, specify
from ..reading import ReadOptions
from .averages import averaged

PLACEBO = "placebo"


def wandering(rng: np.random.Generator, n: int, rho: float) -> Array:
    """A stationary AR(1) series of variance 1."""
    from scipy.signal import lfilter

    shocks = rng.standard_normal(n)
    shocks[1:] *= np.sqrt(1 - rho**2)
    return lfilter([1], [1, -rho], shocks)


def star_rates(
    draw: Callable[[np.random.Generator], pd.DataFrame],
    formula: str,
    ways: Mapping[str, Mapping[str, Any]],
    reps: int,
    seed: int,
) -> pd.DataFrame:
    """By way of fitting: the share of tables that give `placebo` a `star` at 5%, and `star_mcse`.

    Args:
        draw: Makes one table.
        formula: A model with the column `placebo`.
        ways: By label, the `errors`, `cluster`, `time` and `lags` of `analyze`. Each sees the same tables.
        reps: How many tables.
        seed: One seed gives one result.
    """
    rng, stars = np.random.default_rng(seed), []
    for _ in range(reps):
        rows, fits = draw(rng), dict[Design, Fit]()
        for label, way in ways.items():
            design = design_of(**{name: value for name, value in way.items() if name != "errors"})
            # The ways that share a design share the least squares too.
            if (shared := replace(design, lags=None)) not in fits:
                fits[shared] = Fit(specify(rows, formula, None, shared, ReadOptions()), "classical")
            known = fits[shared].specification
            specification = replace(known, design=replace(known.design, lags=design.lags))
            fit = Fit(specification, way.get("errors"), reduction=fits[shared].reduction)
            stars.append((label, float(fit.estimates.table().p[PLACEBO] < 0.05)))
    return averaged(pd.DataFrame(stars, columns=["errors", "star"]), ["errors"], ["star"])
