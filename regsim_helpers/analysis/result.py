"""The result of `analyze`: a door to each table, computed when first asked for."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import pandas as pd

from ..errors import Note, warn
from ..model.cautions import aliases
from ..model.fit import Fit
from ..model.opening import read_options
from ..model.specification import Specification
from . import planning, resampling
from .audit.doors import Interpreting
from .diagnostics import predictors, residual_tests, rows
from .diagnostics.doors import Presenting
from .folds import FOLDS
from .importance.doors import Ranking
from .inference import confounding, prediction, refitting
from .inference import tests as inference
from .shrinkage import Shrinkage, lasso_path, shrinkage
from .trust.doors import Judging


class Analysis(Judging, Interpreting, Ranking, Presenting):
    """A fitted regression. Each table is a plain pandas object.

    Attributes:
        aliased: For each column that was dropped as constant or exactly collinear, the equation it obeys.
        notes: What was left out or is undefined, and why. Each was also raised as an `AnalysisWarning`.
    """

    def __init__(self, engine: Fit) -> None:
        self.engine = engine
        self.aliased = {name: alias.equation for name, alias in aliases(engine.reduction).items()}
        self.notes: list[Note] = list(engine.notes)

    @property
    def formula(self) -> str:
        """The model, as a formula."""
        return str(self.engine.specification)

    @property
    def dropped(self) -> dict[str, int]:
        """How many rows were left out, by reason. Unlike `fit["dropped"]`, it counts totals rows too."""
        return {**self.engine.specification.dataset.removed, **self.engine.losses.reasons}

    @property
    def errors(self) -> str:
        """The kind of errors in `coefficients`, such as `"cr3"`."""
        return self.engine.errors

    @property
    def choice(self) -> str:
        """What those errors allow for, in a sentence; under `"auto"`, with the evidence."""
        return self.engine.choice

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Each model column's `estimate se t p conf_low conf_high`."""
        return inference.coefficients(self.engine)

    @cached_property
    def indicators(self) -> pd.DataFrame:
        """Each model column's indicators from the paper, its VIF, and its partial correlations."""
        return predictors.indicators(self.engine)

    @cached_property
    def reference_matrix(self) -> pd.DataFrame:
        """The plain means, then the means weighted by each predictor (eq. 14). The response is first."""
        return predictors.reference_table(self.engine)

    @cached_property
    def fit(self) -> pd.Series:
        """Statistics of the whole model. AIC and BIC are R's; `mpe` and `mape` are in percent.

        `n_advised` is 50 + 8k for k predictors. `uncentred` is 1 if, for lack of an intercept, R² is.
        """
        return inference.fit_statistics(self.engine, rows.totals(self.engine))

    @cached_property
    def anova(self) -> pd.DataFrame:
        """Sums of squares of the model, the residuals and their total, with the overall F test."""
        return inference.anova(self.engine)

    @cached_property
    def terms(self) -> pd.DataFrame:
        """Each term's type II test, its `gvif`, and how many times wider collinearity makes its intervals."""
        return inference.term_tests(self.engine)

    @cached_property
    def correlations(self) -> pd.DataFrame:
        """Pearson's correlations among the response and all model columns."""
        return predictors.pairwise(self.engine, self.engine.everything.correlation)

    @cached_property
    def covariances(self) -> pd.DataFrame:
        """The covariances among the response and all model columns."""
        return predictors.pairwise(self.engine, self.engine.everything.covariance)

    def condition_indices(self, centred: bool = False) -> pd.DataFrame:
        """Belsley's condition indices, each with its proportion of every coefficient's variance."""
        return predictors.condition_indices(self.engine, centred)

    @cached_property
    def collinear_groups(self) -> list[tuple[str, ...]]:
        """Sets of terms that nearly depend on each other, from the centred variance proportions."""
        return predictors.collinear_groups(self.engine)

    @cached_property
    def rows(self) -> pd.DataFrame:
        """Each row's fitted value, residuals, leverage and influence. `mahalanobis` is squared.

        `outlier_p` is Bonferroni's. `beyond_3sd` marks a residual past three residual SDs, and `influential`
        a Cook's distance past the median of F.
        """
        return rows.row_table(self.engine)

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        """How many standard errors each row adds to each coefficient."""
        return rows.dfbetas(self.engine)

    @cached_property
    def model_matrix(self) -> pd.DataFrame:
        """The response as it was fitted, then each model column but the intercept."""
        return rows.model_matrix(self.engine)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """The `statistic`, `p` and `method` of the Durbin–Watson, Lilliefors and Breusch–Pagan tests."""
        return residual_tests.residual_tests(self.engine)

    @cached_property
    def durbin_watson(self) -> pd.Series:
        """The statistic beside its bounds dL and dU, and what they conclude."""
        return residual_tests.durbin_watson_bounds(self.engine, self.tests.loc["durbin_watson"])

    def predict(self, new: Any, *, own_units: bool = False, **reading: Any) -> pd.DataFrame:
        """Predict the response, on the model's scale, for a DataFrame, a dict or a file of new rows.

        With `own_units`, a log or root response comes back in its own units: `fit` and `conf_…` are then for
        its mean, by Duan's smearing.

        Returns:
            `fit`, the interval for the mean (`conf_…`) and for one new row (`pred_…`). `extrapolated` marks
            rows unlike any that were fitted; `hidden` marks those whose values are each in range even so.
        """
        return prediction.predict(self.engine, self._reach, new, read_options(reading), own_units)

    def refit(self, without: Any) -> "Analysis":
        """The same model without some rows: a label, a list of them, or a true/false column of `rows`."""
        smaller = self.like(refitting.without_rows(self.engine, without))
        warn(note for note in smaller.notes if note.topic != "rows" and note not in self.notes)
        return smaller

    def changes(self, without: Any) -> pd.DataFrame:
        """What moves in the coefficient table when some rows, given as for `refit`, are left out."""
        return refitting.changes(self.engine, self.refit(without).engine)

    def confounding(self, exposure: str, by: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The coefficients of the term `exposure` without the predictors `by`, with them, and in strata.

        `by` defaults to all other predictors. Strata need a single one: a factor, or a number, which is
        cut at its quartiles.
        """
        return confounding.confounding(self.engine, exposure, by)

    def bootstrap(self, resamples: int = 1000, seed: int = 1) -> pd.DataFrame:
        """How firm each slope's sign, EI and `rm_r_std` are when the rows are drawn again.

        Returns:
            Each model column's `same_sign`, the share of the `usable` resamples that keep the slope's sign,
            its Monte Carlo error, and `ei_low ei_high rm_r_std_low rm_r_std_high`. `attrs` says what was
            resampled, and how many resamples were `singular`.
        """
        return resampling.bootstrap(self._resampler.draw(resamples, seed))

    def shrinkage(
        self, methods: str | Sequence[str] | None = None, folds: int = FOLDS, seed: int = 1
    ) -> Shrinkage:
        """Shrunk fits beside least squares, each tuned by cross-validation on the same folds.

        Args:
            methods: Any of `"ridge"`, `"lasso"`, `"elastic_net"` and `"pls"`; by default all.
            folds: How many parts the rows are dealt into, at random.
            seed: One seed gives one deal.
        """
        return shrinkage(self.engine, methods, folds, seed)

    def lasso_path(self) -> pd.DataFrame:
        """The lasso's coefficients at each `penalty` where a column enters or leaves the model (LARS)."""
        return lasso_path(self.engine)

    def simulate(
        self,
        coefficients: planning.Effects = None,
        n: int | None = None,
        reps: int = 2000,
        seed: int = 1,
        *,
        sigma: float | None = None,
        power: float = 0.8,
        precision: float = 0.5,
    ) -> planning.PlannedStudy:
        """Put this design through the paper's experiment: its correlations, noise and N, with stated effects.

        Numeric predictors are drawn as normal with their observed means and covariances. A model with
        factors, interactions, weights or no intercept keeps its observed rows, and draws only the noise.
        With clusters, time, absorbed effects, survey weights or robust errors, each slope keeps its design
        effect and its degrees of freedom in this table.

        Args:
            coefficients: The effects worth finding, in the data's units: a dict by model column, or a
                list of all. A column without one takes its fitted effect, which is optimistic.
            n: Rows in each simulated data set; the observed number by default.
            reps: Simulated data sets.
            seed: One seed gives one result.
            sigma: The noise's standard deviation; the fitted one by default.
            power: The power that the result's `plan` finds the N for.
            precision: The same for an interval's half-width, as a fraction of the effect.
        """
        design, stated = planning.design_of(self.engine, coefficients, n, sigma)
        return planning.planned_study(self.engine, design, stated, reps, seed, power, precision)

    @cached_property
    def repaired(self) -> "Analysis":
        """The same model with the errors of `trust` and the report: those named, or else `"auto"`."""
        return self if self.engine.repaired is self.engine else Analysis(self.engine.repaired)

    def like(self, specification: Specification) -> "Analysis":
        """Another specification, with this analysis's errors and level.

        :meta private:
        """
        return Analysis(self.engine.like(specification))

    @cached_property
    def _reach(self) -> prediction.Reach:
        return prediction.reach(self.engine)

    @cached_property
    def _resampler(self) -> resampling.Resampler:
        return resampling.Resampler(self.engine)
