"""The user's own design in the paper's experiment."""

from collections.abc import Mapping, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd

from ..errors import InputError, Note, find, warn
from ..model.fit import Fit
from ..simulation import Design, FixedDesign, Scenario, Study
from ..simulation.design import number
from ..simulation.run import run_study
from ..summary import Summary, with_errors
from ..text import counted, listing, quoted

Effects: TypeAlias = Mapping[str, float] | Sequence[float] | pd.Series | None

RATES = ["power", "wrong_sign", "type_s", "exaggeration"]


class PlannedStudy(Study):
    """A study of one user's design.

    Attributes:
        plan: For each model column, the `effect` and its `source`; the rates of `performance` with their
            Monte Carlo errors; and, from exact theory, `n_for_power` and `n_for_precision`.
    """

    def __init__(self, study: Study, plan: pd.DataFrame, aims: str) -> None:
        vars(self).update(vars(study))
        self.plan = plan
        self._aims = aims

    def summary(self, most_rows: int | None = None, notes: bool = True) -> Summary:
        design = self.scenarios[0]
        kind = "the observed predictors" if isinstance(design, FixedDesign) else "normal predictors"
        lines = [
            f"{counted(self.reps, 'data set')} of {counted(design.n, 'row')}, with {kind} and noise of SD "
            f"{design.sigma:.3g}; seed {self.seed}. ± is the Monte Carlo standard error.",
            self._aims,
            *(f"Note: {note.message}" for note in self.notes if notes),
        ]
        return Summary(lines, {"Plan": with_errors(self.plan)})


def design_of(fit: Fit, effects: Effects, n: int | None, sigma: float | None) -> tuple[Design, list[str]]:
    """The design, and the columns whose effects the user stated."""
    if not fit.names:
        raise InputError("The model has no predictor to plan a study for.")
    if sigma is None and fit.perfect:
        raise InputError(
            "The fit is perfect, so it tells nothing of the noise. Give simulate or plan a sigma."
        )
    stated = _stated(effects, fit.names)
    slopes = [stated.get(name, slope) for name, slope in zip(fit.names, fit.ols.slopes, strict=True)]
    sigma, n = fit.sigma if sigma is None else sigma, fit.n if n is None else n
    if not _could_be_normal(fit):
        return FixedDesign(fit.moments, slopes, sigma, n, names=fit.names), list(stated)
    means, sds = fit.moments.means[:-1], np.sqrt(fit.moments.covariance.diagonal()[:-1])
    correlation = fit.moments.correlation[:-1, :-1]
    return Scenario(slopes, correlation, sigma, n, means=means, sds=sds, names=fit.names), list(stated)


def planned_study(
    fit: Fit, design: Design, stated: Sequence[str], reps: int, seed: int, power: float, precision: float
) -> PlannedStudy:
    from ..simulation.theory import Theory

    needed = Theory(design).rows_needed(power, precision, fit.level)
    study = run_study([design], reps, seed, level=fit.level)
    # The plan shows neither rd nor rm_r, so only what bears on it is raised as a warning.
    notes = [note for note in study.notes if note.topic == "zero"]
    if fitted := [quoted(name) for name in design.names if name not in stated]:
        message = (
            f"No effect was stated for {listing(fitted)}, so the fitted one stands in. That is optimistic: "
            "effects that stand out in a sample tend to be too large. "
            "State the smallest effect worth finding."
        )
        notes.append(Note("optimistic", message))
    if fit.errors == "hc3":
        message = "The plan assumes equal variance and classical errors. With HC3, more rows may be needed."
        notes.append(Note("errors", message))
    study.notes += [note for note in notes if note not in study.notes]
    warn(notes)
    rates = study.performance[[name + end for name in RATES for end in ["", "_mcse"]]].set_axis(needed.index)
    sources = ["stated" if name in stated else "fitted (optimistic)" for name in design.names]
    effects = pd.DataFrame({"effect": design.coefficients, "source": sources}, index=needed.index)
    aims = (
        f"The N are for {power:.0%} power at the {100 * (1 - fit.level):.3g}% level, and for a "
        f"{100 * fit.level:g}% margin of {precision:.0%} of the effect."
    )
    return PlannedStudy(study, pd.concat([effects, rates, needed], axis=1), aims)


def _stated(effects: Effects, names: list[str]) -> dict[str, float]:
    if effects is None:
        return {}
    if not isinstance(effects, Mapping | pd.Series):
        values = np.atleast_1d(effects).tolist()
        if len(values) != len(names):
            raise InputError(f"coefficients has length {len(values)}, but the model has {listing(names)}.")
        effects = dict(zip(names, values, strict=True))
    return {
        find("model column", k, names): number(f"The effect of {quoted(k)}", v) for k, v in effects.items()
    }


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
    if np.linalg.cond(fit.moments.correlation[:-1, :-1]) > 1e10:
        return False
    dummies = fit.model.each(lambda rows: np.isin(rows.matrix[:, fit.kept], (0, 1)).all(axis=0))
    return not np.all(list(dummies), axis=0).any()
