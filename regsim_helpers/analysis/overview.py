"""An analysis at a glance."""

from collections.abc import Mapping

import pandas as pd

from ..core.criteria import adjusted_r2
from ..model.fit import Fit
from ..summary import Summary
from ..text import counted, number, p_value
from .inference.tests import overall_test


def overview(fit: Fit, tables: Mapping[str, pd.DataFrame], notes: bool = True) -> Summary:
    """Two lines on the model and its fit, which need no pass over the rows, then the notes and tables."""
    specification, r2 = fit.specification, float(fit.ols.r2)
    f, p = overall_test(fit)
    dropped = fit.losses.reasons.total()
    facts = [counted(fit.n, "row") + (f" ({dropped:,} left out)" if dropped else "")]
    facts += [f"weighted by {specification.weights}"] if specification.weights else []
    facts += [
        f"R² {r2:.3f}" + ("" if fit.intercept else " (uncentred)"),
        f"adjusted {adjusted_r2(r2, fit.n, fit.parameters, fit.intercept):z.3f}",
        f"residual SD {number(fit.sigma)}",
        f"F({fit.moments.p}, {fit.df}) {number(f)}",
        f"p {p_value(p)}",
    ]
    lines = [str(specification), ", ".join(facts)]
    lines += [f"Note: {note.message}" for note in fit.notes if notes]
    errors = ", HC3 errors" if fit.errors == "hc3" else ""
    titles = {"coefficients": f"Coefficients ({100 * fit.level:g}% intervals{errors})"}
    return Summary(lines, {titles.get(n, n.replace("_", " ").capitalize()): t for n, t in tables.items()})
