"""What the checks share: the fit, and whatever more than one of them computes from it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.moments import Array, ratio
from ...core.ols import OLS
from ...model.coding import Term
from ...model.fit import Fit
from ...text import PHRASE, counted, folded, quoted
from .finding import NotRun
from .rows.flagged import Flagged, flagged_rows
from .trial import Sample, Slopes, Trial

# A check speaks only if chance alone would give its evidence this seldom, over all that it looked at.
CHANCE = 0.01
# With fewer residual degrees of freedom, no pattern can be told from chance.
FEWEST_SPARE_ROWS = 5
# A trial fit costs the square of the model's width, and takes seconds past this many columns.
WIDEST_TRIAL = 500


class Case:
    """A fit under examination. `slopes` are in the order of `names`, with the intervals of `table`."""

    def __init__(self, fit: Fit) -> None:
        self.fit, self.names, self.alpha = fit, fit.names, 1 - fit.level
        name = fit.specification.response.name
        self.response = quoted(name) if len(name) <= PHRASE else "the response"
        table = fit.estimates.table()
        self.table = table.iloc[len(table) - len(fit.names) :]
        self.slopes = Slopes.of(self.table)
        self.terms = [term for term in fit.terms if term.columns]
        self.term_of = {j: term for term in self.terms for j in term.columns}

    def inputs(self, term: Term) -> set[str]:
        """The table's columns that a term is made of."""
        return {name for v in term.variables for name in self.fit.specification.variables[v].inputs}

    @cached_property
    def lone_terms(self) -> dict[str, Term]:
        """The terms that share no column with another, as a power or an interaction does."""
        uses = Counter(name for term in self.terms for name in self.inputs(term))
        return {term.name: term for term in self.terms if all(uses[name] == 1 for name in self.inputs(term))}

    @cached_property
    def lone_columns(self) -> list[int]:
        """The columns whose slope can be read alone: no other level, power or interaction goes with it."""
        return [term.columns[0] for term in self.lone_terms.values() if len(term.columns) == 1]

    def is_namesake(self, name: str) -> bool:
        """Whether a column is named after the response, or the response after it."""
        shorter, longer = sorted([folded(name), folded(self.fit.specification.response.name)], key=len)
        return len(shorter) > 2 and shorter in longer

    def only(self, columns: Sequence[int]) -> OLS:
        """The fit with these columns alone."""
        return OLS(self.fit.moments.subset(columns))

    def others(self, columns: Sequence[int]) -> list[int]:
        return sorted(set(range(len(self.names))) - set(columns))

    @cached_property
    def inflation(self) -> Array:
        """Each column's variance inflation by the other terms. A factor's levels do not count as overlap."""
        moments = self.fit.centred if self.constant_term else self.fit.moments
        alone, together = ratio(1, moments.norms[:-1] ** 2), self.fit.ols.unscaled_variance
        for term in self.terms:
            columns = list(term.columns)
            if term is self.constant_term:
                alone[columns] = together[columns]
            elif len(columns) > 1:
                alone[columns] = OLS(moments.subset(columns)).unscaled_variance
        return together / alone

    @cached_property
    def constant_term(self) -> Term | None:
        """The factor whose levels stand in for a missing intercept."""
        factors = (term for term in self.terms if term.has_factor and len(term.variables) == 1)
        return None if self.fit.intercept else next(factors, None)

    @cached_property
    def sample(self) -> Sample:
        return Sample.of(self.fit)

    @cached_property
    def is_dummy(self) -> np.ndarray:
        values = self.sample.predictors
        return ((values == 0) | (values == 1)).all(axis=0)

    @cached_property
    def flagged(self) -> Flagged:
        return flagged_rows(self.fit)

    def need_noise(self, spare_rows: int = FEWEST_SPARE_ROWS) -> None:
        """Stop a check that looks at the residuals, if they cannot show anything."""
        if self.fit.perfect:
            raise NotRun("The fit is perfect, so there are no residuals to look at.")
        if self.fit.df < spare_rows:
            raise NotRun(f"It needs {spare_rows} more rows than there are coefficients.")

    @cached_property
    def trial(self) -> Trial:
        """The model on the sample, less the odd cells and outliers, which pass for any other trouble."""
        self.need_noise()
        if len(self.names) > WIDEST_TRIAL:
            raise NotRun(f"The model has more than {WIDEST_TRIAL} columns.")
        strays = np.isin(self.fit.sample.rows.places, self.flagged.strays)
        trial = (self.sample.only(~strays) if strays.any() else self.sample).fitted()
        if trial.df < FEWEST_SPARE_ROWS or trial.rss <= 1e-20 * self.fit.ols.rss:
            raise NotRun("Without the flagged rows, too few residuals are left to look at.")
        return trial

    @property
    def scope(self) -> str:
        """Which rows a trial's figures describe, in a sentence to append, if not all of them."""
        rows, sampled = len(self.trial.errors), len(self.sample.rows)
        if sampled < self.fit.n:
            return f" These figures are from a sample of {counted(rows, 'row')}."
        return f" These figures leave out {counted(sampled - rows, 'flagged row')}." if rows < sampled else ""

    def slopes_in(self, trial: Trial) -> Slopes:
        """The model's own slopes in a trial fit."""
        return Slopes(*(values[: len(self.names)] for values in trial.slopes()))

    def lost_in(self, trial: Trial, share: float) -> np.ndarray:
        """The clear slopes that a trial fit turns, or shrinks to this share and leaves unclear."""
        return self.slopes.clear & self.slopes_in(self.trial).lost_in(self.slopes_in(trial), share)
