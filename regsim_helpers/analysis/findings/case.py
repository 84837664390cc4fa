"""What the checks share: the analysis, and whatever more than one of them computes from it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np

from ...core.moments import Array
from ...core.ols import OLS, t_p_value
from ...model.coding import Term
from ...model.fit import FittedRows
from ...text import PHRASE, quoted

if TYPE_CHECKING:
    from ..result import Analysis

# A check speaks only if chance alone would give its evidence this seldom, over all that it looked at.
CHANCE = 0.01
# A 95% interval that should be this many times as wide misses the truth one time in eight, not in twenty.
TOO_NARROW = 1.25
# A pattern that this many rows cannot show is too faint to matter.
SAMPLE_ROWS, SAMPLE_CELLS = 50_000, 4_000_000
# A value is far out beyond this many times the range of the middle 80%: 14 SDs, for a normal column.
FAR = 5


@dataclass(frozen=True)
class Sample:
    """Some of the fitted rows, or all. `basis` and `errors` are multiplied by the weights' `roots`."""

    predictors: Array
    response: Array
    fitted: Array
    roots: Array
    basis: Array
    errors: Array
    standardized: Array


class Case:
    """An analysis under examination. `slopes` is its coefficient table without the intercept."""

    def __init__(self, analysis: "Analysis") -> None:
        self.analysis, self.fit = analysis, analysis.engine
        name = self.fit.specification.response.name
        self.response = quoted(name) if len(name) <= PHRASE else "the response"
        self.alpha = 1 - self.fit.level
        # On few rows the estimate of such a factor is unsure and tends to fall short, so less is asked of it.
        self.too_narrow = TOO_NARROW - 0.7 / np.sqrt(self.fit.n)
        self.slopes = analysis.coefficients.loc[self.fit.names]
        self.terms = [term for term in self.fit.terms if term.columns]

        self.estimates = self.slopes.estimate.to_numpy()
        self.margins = self.slopes.conf_high.to_numpy() - self.estimates
        self.clear = np.abs(self.estimates) > self.margins
        self.term_of = {j: term for term in self.terms for j in term.columns}
        self.typical_error = self.fit.sigma * float(np.sqrt(self.fit.n / self.fit.moments.weight))
        self.spreads = np.sqrt(np.diagonal(self.fit.centred.covariance))
        self.new_rows = ""

    @cached_property
    def is_dummy(self) -> np.ndarray:
        return np.isin(self.sample.predictors, (0, 1)).all(axis=0)

    @cached_property
    def positive_mean(self) -> float:
        return float(self.fit.centred.means[-1]) if self.sample.response.min() >= 0 else np.nan

    @cached_property
    def unscaled_alone(self) -> dict[str, Array]:
        return {term.name: self.only(term.columns).unscaled_variance for term in self.terms}

    def relatives(self, column: int) -> list[Term]:
        own = self.term_of[column]
        return [term for term in self.terms if term is not own and self.inputs(term) & self.inputs(own)]

    def inputs(self, term: Term) -> set[str]:
        """The table's columns that a term is made of."""
        return {name for v in term.variables for name in self.fit.specification.variables[v].inputs}

    @cached_property
    def lone_columns(self) -> list[int]:
        """The columns whose slope can be read alone: no other level, power or interaction goes with it."""
        uses = Counter(name for term in self.terms for name in self.inputs(term))
        single = [term for term in self.terms if len(term.columns) == 1]
        return [term.columns[0] for term in single if all(uses[name] == 1 for name in self.inputs(term))]

    @cached_property
    def correlation_p(self) -> Array:
        """For each column, the p-value of its correlation with the response."""
        r, df = self.fit.moments.correlation[:-1, -1], max(self.fit.n - 2, 1)
        return t_p_value(r * np.sqrt(df / np.maximum(1 - r**2, 1e-300)), df)

    def only(self, columns: Sequence[int]) -> OLS:
        """The fit with these columns alone."""
        return OLS(self.fit.moments.subset(columns))

    def others(self, columns: Sequence[int]) -> list[int]:
        return sorted(set(range(len(self.fit.names))) - set(columns))

    @cached_property
    def sample(self) -> Sample:
        width = self.fit.parameters
        rows = max(min(SAMPLE_ROWS, SAMPLE_CELLS // width), 5 * width)
        parts = self.fit.each(partial(_sampled, self.fit.kept, rows / self.fit.n))
        return Sample(*map(np.concatenate, zip(*parts, strict=True)))

    @cached_property
    def deciles(self) -> Array:
        """The 10th, 50th and 90th percentile of each column."""
        return np.quantile(self.sample.predictors, [0.1, 0.5, 0.9], axis=0)

    @cached_property
    def fences(self) -> Array:
        """For each column, the values below and above which it is far out. Dummies and splines have none."""
        low, _, high = self.deciles
        # A column with one usual value has its range in the tails.
        wider = np.quantile(self.sample.predictors, [0.03, 0.97], axis=0)
        low, high = np.where(high > low, [low, high], wider)
        reach = np.where(high > low, FAR * (high - low), np.inf)
        reach[
            [j for term in self.terms if term.has_factor or len(term.columns) > 1 for j in term.columns]
        ] = np.inf
        return np.array([low - reach, high + reach])


def far_out(predictors: Array, fences: Array) -> np.ndarray:
    return np.any((predictors < fences[0]) | (predictors > fences[1]), axis=1)


def _sampled(kept: list[int], share: float, piece: FittedRows) -> list[Array]:
    count, influence = len(piece.fitted), piece.influence
    # At random, since every k-th row could be every Monday.
    chosen = np.random.default_rng(count).random(count) < share
    roots = np.ones(count) if piece.rows.weights is None else np.sqrt(piece.rows.weights)
    columns = [piece.response, piece.fitted, roots, influence.basis, influence.errors, influence.standardized]
    return [piece.rows.matrix[chosen][:, kept], *(column[chosen] for column in columns)]
