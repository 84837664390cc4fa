"""Too few rows for the model, and slopes that may stand out by luck."""

from collections.abc import Iterator

import numpy as np

from ...core.ols import f_p_value
from ...text import counted
from .case import FEWEST_SPARE_ROWS, Case
from .finding import Finding, in_title

# Below this many rows a slope, the estimates that stand out tend to be overstated.
ROWS_A_SLOPE = 10


def few_rows(case: Case) -> Iterator[Finding]:
    fit, slopes = case.fit, len(case.names)
    if fit.n >= ROWS_A_SLOPE * slopes:
        return
    serious = fit.df < max(fit.parameters, FEWEST_SPARE_ROWS)
    yield Finding(
        "few_rows",
        serious,
        f"There are {'too ' if serious else ''}few rows for a model of this size",
        f"{counted(fit.n, 'row')} carry {counted(slopes, 'slope')}; a common rule of thumb asks for "
        f"{ROWS_A_SLOPE} rows a slope.",
        "Real effects can easily be missed, and those that do stand out tend to be overstated.",
        "Collect more rows, or choose fewer predictors from what you know of the subject, not by their "
        "p-values.",
    )


def weak_model(case: Case) -> Iterator[Finding]:
    """Neither the F test nor Bonferroni's correction finds anything, so a clear slope may be luck."""
    case.need_noise(spare_rows=1)
    fit, slopes = case.fit, len(case.names)
    p = float(f_p_value(fit.ols.explained / slopes / fit.sigma**2, slopes, fit.df))
    lucky = [case.names[j] for j in np.flatnonzero(case.slopes.clear)]
    if not lucky or p < case.alpha or (case.table["p"].to_numpy() * slopes < case.alpha).any():
        return
    yield Finding(
        "weak_model",
        False,
        f"The result for {in_title(lucky)} may be luck",
        f"The {slopes} slopes together fit no better than chance often would, and none stands out further "
        "than the largest of so many often does.",
        "Of every twenty slopes that are truly zero, one has a 95% interval that leaves zero out.",
        "Treat it as a lead to check on new data.",
        dict.fromkeys(lucky, f"It may be luck: it is one of {slopes} slopes, which together show nothing."),
    )
