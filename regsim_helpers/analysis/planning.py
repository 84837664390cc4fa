"""The user's own design in the paper's experiment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ..core.covariance import KINDS
from ..errors import InputError, Note, warn, whole_number
from ..model.fit import Fit
from ..simulation import Design, FixedDesign, Scenario, Study, simulate
from ..simulation.design import Effects, number, stated_effects
from ..simulation.performance import tally
from ..simulation.replication import BATCH_NUMBERS
from ..simulation.results import Results
from ..simulation.run import checked_reps, design_notes, without_warnings
from ..summary import Summary, with_errors
from ..text import amount, counted, listing, named, quoted

if TYPE_CHECKING:
    from ..simulation.theory import Theory

# A data set costs the cube of its columns. Past this many, each slope is drawn from its own distribution.
WIDEST_SIMULATED = 250
# Past this condition number, a correlation matrix is too near singular to draw from.
WORST_CONDITION = 1e10
RATES = ["power", "wrong_sign", "type_s", "exaggeration"]


class PlannedStudy(Study):
    """A study of one user's design.

    Attributes:
        plan: For each model column, the `effect` and its `source`; the rates of `performance` with their
            Monte Carlo errors; and, from exact theory, `n_for_power` and `n_for_precision`.
    """

    def __init__(self, results: Results, plan: pd.DataFrame, heading: Sequence[str]) -> None:
        super().__init__(results)
        self.plan = plan
        self._heading = heading

    def summary(self, most_rows: int | None = None, notes: bool = True) -> Summary:
        # The plan has no rm_r, which is all that a mean of zero bears on.
        shown = [note for note in self.notes if notes and note.topic != "centred"]
        lines = [*self._heading, *(f"Note: {note.message}" for note in shown)]
        return Summary(lines, {"Plan": with_errors(self.plan)})


def design_of(fit: Fit, effects: Effects, n: int | None, sigma: float | None) -> tuple[Design, list[str]]:
    """The design, and the columns whose effects the user stated."""
    if not fit.names:
        raise InputError("The model has no predictor to plan a study for.")
    if sigma is None and fit.perfect:
        raise InputError(
            "The fit is perfect, so it tells nothing of the noise. Give simulate or plan a sigma."
        )
    if sigma is not None and number("sigma", sigma) <= 0:
        raise InputError("A plan needs noise, so sigma must be positive.")
    stated = stated_effects(effects, fit.names)
    slopes = [stated.get(*pair) for pair in zip(fit.names, fit.values[int(fit.intercept) :], strict=True)]
    observed, noise = replace(fit.moments, absorbed=0), fit.sigma
    if fit.specification.design.survey:
        # The weights' scale means nothing, so they get a mean of 1, and sigma the response's units.
        noise = fit.typical_error
        observed = replace(observed, weight=fit.n, factor=observed.factor * np.sqrt(fit.n / observed.weight))
    sigma, n = noise if sigma is None else sigma, fit.n if n is None else n
    if not (_is_classical(fit) and _could_be_normal(fit)):
        return FixedDesign(observed, slopes, sigma, n, names=fit.names), list(stated)
    means, sds = fit.moments.means[:-1], np.sqrt(fit.moments.covariance.diagonal()[:-1])
    correlation = fit.moments.correlation[:-1, :-1]
    return Scenario(slopes, correlation, sigma, n, means=means, sds=sds, names=fit.names), list(stated)


def planned_study(
    fit: Fit, design: Design, stated: Sequence[str], reps: int, seed: int, power: float, precision: float
) -> PlannedStudy:
    reps, seed = checked_reps(reps), whole_number("seed", seed, least=0)
    theory = _theory(fit, design)
    needed = theory.rows_needed(power, precision, fit.level)
    if _is_classical(fit) and design.p <= WIDEST_SIMULATED:
        with without_warnings():
            results = simulate(design, reps, seed, level=fit.level).results
    else:
        results = _slope_by_slope(theory, reps, seed, fit.level)
    cautions = _cautions(fit, [name for name in design.names if name not in stated])
    # The plan shows neither rd nor rm_r, so only what bears on it is raised as a warning.
    warn([*(note for note in results.notes if note.topic == "zero"), *cautions])
    results.notes += cautions
    rates = results.performance()[[name + end for name in RATES for end in ["", "_mcse"]]]
    sources = ["stated" if name in stated else "fitted (optimistic)" for name in design.names]
    effects = pd.DataFrame({"effect": design.coefficients, "source": sources}, index=needed.index)
    kind = "the observed predictors" if isinstance(design, FixedDesign) else "normal predictors"
    precise = fit.specification.weights and not fit.specification.design.survey
    heading = [
        f"{counted(reps, 'data set')} of {counted(design.n, 'row')}, with {kind} and noise of SD "
        f"{amount(design.sigma)}{' at weight 1' if precise else ''}; seed {seed}. "
        "± is the Monte Carlo standard error.",
        f"The N are for {power:.0%} power at the {100 * (1 - fit.level):.3g}% level, and for a "
        f"{100 * fit.level:g}% margin of {precision:.0%} of the effect.",
        *([] if _is_classical(fit) else [_allowance(fit)]),
    ]
    return PlannedStudy(results, pd.concat([effects, rates.set_axis(needed.index), needed], axis=1), heading)


def _is_classical(fit: Fit) -> bool:
    return fit.errors == "classical" and not fit.absorbed and len(fit.completed) == 1


def _theory(fit: Fit, design: Design) -> "Theory":
    """With any other errors, each slope keeps the pilot's design effect and its degrees of freedom a row."""
    from ..simulation.theory import Theory

    if _is_classical(fit):
        return Theory(design)
    variance, df = fit.covariance.spread(fit.to_coefficients[int(fit.intercept) :])
    if unknown := [name for name, value in zip(fit.names, variance, strict=True) if not value > 0]:
        raise InputError(
            f"A plan takes its {fit.covariance.label} errors from this table, which gives none for "
            f"{named(unknown)}: the fit is perfect, or one row or cluster decides the slope."
        )
    theory = Theory(design, variance / (fit.sigma**2 * fit.ols.unscaled_variance), (df + 1) / fit.n)
    if design.n < theory.least_rows.max():
        raise InputError(
            f"n = {design.n:,} rows like these leave {fit.covariance.label} errors no degree of freedom: "
            f"n must be at least {theory.least_rows.max():,}."
        )
    return theory


def _slope_by_slope(theory: "Theory", reps: int, seed: int, level: float) -> Results:
    design, rng = theory.design, np.random.default_rng(seed)
    results, step = Results([design], reps, seed), BATCH_NUMBERS // design.p
    for first in range(0, reps, step):
        results.sums[0] += tally(theory.draw(rng, min(step, reps - first), level), design.coefficients)
    results.notes += design_notes([design])
    return results


def _allowance(fit: Fit) -> str:
    """What a larger study is taken to look like."""
    design = fit.specification.design
    if design.cluster and KINDS[fit.errors].needs:
        size = fit.n / min(len(np.unique(codes)) for codes in fit.dependence.clusters)
        growth = f"more clusters, of about {counted(round(size), 'row')} each"
    elif design.time and not design.cluster:
        growth = "a longer stretch of a steady series"
    else:
        growth = "more rows like these"
        growth += f", with no fewer to a level of {named(design.absorb)}" if design.absorb else ""
    if len(fit.completed) > 1:
        growth += ", with the same share of gaps"
    return f"{fit.choice} Each slope keeps its design effect in this table, and a larger N means {growth}."


def _cautions(fit: Fit, fitted: Sequence[str]) -> list[Note]:
    notes = []
    if fitted:
        message = (
            f"No effect was stated for {listing(map(quoted, fitted))}, so the fitted one stands in. That is "
            "optimistic: effects that stand out in a sample tend to be too large. "
            "State the smallest effect worth finding."
        )
        notes.append(Note("optimistic", message))
    found = fit.repaired.specification.design
    if fit.repaired is not fit and (found.cluster or found.time):
        message = (
            f"The plan takes the rows as independent, but {found.evidence}. Name the cluster or the time, or "
            'use errors="auto", and it will allow for that.'
        )
        notes.append(Note("errors", message, serious=True))
    return notes


def _could_be_normal(fit: Fit) -> bool:
    """Whether each column is a measurement of its own: no dummy, product, power or weight ties it down."""
    specification = fit.specification
    if (
        not fit.intercept
        or specification.weights
        or any(t.has_factor or len(t.columns) > 1 for t in fit.terms)
    ):
        return False
    inputs = [
        i for term in fit.terms for name in term.variables for i in specification.variables[name].inputs
    ]
    if len(set(inputs)) < len(inputs) or any(len(term.variables) > 1 for term in fit.terms):
        return False
    if np.linalg.cond(fit.moments.correlation[:-1, :-1]) > WORST_CONDITION:
        return False
    dummies = fit.model.each(lambda rows: np.isin(rows.matrix[:, fit.kept], (0, 1)).all(axis=0))
    return not np.all(list(dummies), axis=0).any()
