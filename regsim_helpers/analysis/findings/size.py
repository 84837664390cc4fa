"""Too few rows for the model, and slopes that may stand out by luck."""

from collections.abc import Iterator

from ...text import counted, named, p_is, percent
from .case import Case
from .finding import Finding


def few_rows(case: Case) -> Iterator[Finding]:
    fit, statistics = case.fit, case.analysis.fit
    if fit.n >= statistics.n_advised:
        return
    serious = fit.df < max(fit.parameters, 5)
    seen = (
        f"{counted(fit.n, 'row')} carry {counted(len(fit.names), 'slope')}; a common rule of thumb asks for "
        f"{statistics.n_advised:,.0f} rows."
    )
    if statistics.r2 - statistics.adj_r2 >= 0.01:
        seen += (
            f" The model accounts for {percent(statistics.r2)} of the variation in {case.response}, but for "
            f"{percent(max(statistics.adj_r2, 0))} after allowing for its size."
        )
    yield Finding(
        "few_rows",
        serious,
        f"There are {'too ' if serious else ''}few rows for a model of this size",
        seen,
        "Real effects can easily be missed, and those that do stand out tend to be overstated.",
        "Collect more rows, or choose fewer predictors from what you know of the subject, not by their "
        "p-values.",
    )


def weak_model(case: Case) -> Iterator[Finding]:
    statistics = case.analysis.fit
    if not statistics.f_p >= case.alpha:
        return
    seen = f"All predictors together fit no better than chance often would ({p_is(statistics.f_p)})."
    if len(lucky := case.slopes.index[case.slopes.p < case.alpha]):
        seen += f" Among {len(case.slopes)} slopes, {named(lucky)} may stand out by luck alone."
    yield Finding(
        "weak_model",
        False,
        f"The model shows no clear link with {case.response}",
        seen,
        "That does not prove there is none. The intervals show how large an effect could have gone unseen.",
        "Treat any single slope as a lead to check on new data.",
    )
