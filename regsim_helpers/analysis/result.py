"""The result of `analyze`: a door to each table, computed when first asked for."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from ..errors import Note, warn
from ..model.cautions import aliases
from ..model.fit import Fit
from ..model.hierarchy import Groups, Names
from ..model.opening import read_options
from ..model.specification import Specification
from ..summary import Summarised, Summary
from . import planning, resampling
from .audit.result import Audit
from .diagnostics import predictors, residual_tests, rows
from .diagnostics.copying import copy_rows
from .diagnostics.description import Description, Slope, describe, slopes_by_predictor
from .diagnostics.plot_data import PlotData
from .effects.segments import Segments
from .effects.tables import Effects
from .findings import Examination, examine
from .findings.case import Case
from .findings.rows.flagged import SHOWN
from .folds import FOLDS
from .importance.shares import Orders
from .importance.table import importance
from .inference import confounding, prediction, refitting
from .inference import tests as inference
from .overview import overview
from .selection.best_subsets import best_subsets
from .selection.by_rule import select
from .shrinkage import Shrinkage, lasso_path, shrinkage
from .trust.verdicts import verdicts

# By the most model columns that it is used for. A wider model is not resampled, which would take minutes.
RESAMPLES = {40: 1000, 150: 200}


class Analysis(Summarised):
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
    def trust(self) -> pd.DataFrame:
        """Each slope's `estimate conf_low conf_high`, its `verdict` and the `reason`.

        The intervals have the errors that were named, or else those that the data call for. A verdict is
        `"solid"`, `"fragile"`, `"negligible"` or `"unclear"`. Its `cause` is the topic of the finding that
        overturns the slope, or `"noise"`, `"overlap"` or `"no interval"`; `rows_needed` would settle it.
        """
        return verdicts(self._case, self._examination.findings)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """What to know before trusting the model, in plain words, most serious first.

        Each has a `topic` and a `title`, what was `seen`, its `meaning`, the `advice`, and the slopes that it
        `overturns`. It is `serious` if the slopes and intervals of `trust`, taken alone, would mislead.
        """
        return self._examination.findings_table()

    @cached_property
    def checks(self) -> pd.DataFrame:
        """By topic: each `check`, its `outcome` (`"passed"`, `"found"` or `"not run"`) and a `detail`."""
        return self._examination.checks_table()

    @cached_property
    def flagged(self) -> pd.DataFrame:
        """The rows that the findings name and the figures mark, and `why`: at most 1,000, worst first."""
        return self._case.flagged.table[SHOWN]

    def summary(self, tables: Mapping[str, pd.DataFrame] | None = None, notes: bool = True) -> Summary:
        """The model, its verdicts and its coefficients, as a notebook or a terminal shows an analysis.

        Args:
            tables: What to show in their place, by name. `"trust"` and `"findings"` are put into words.
            notes: Whether to list the notes.
        """
        if tables is None:
            coefficients = self.coefficients.join(self.indicators[["vif", "ei", "contribution"]])
            tables = {"trust": self.trust, "coefficients": coefficients}
        return overview(self.engine, tables, notes, self._examination if "trust" in tables else None)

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
        return self if self.engine.repaired is self.engine else self._of(self.engine.repaired)

    @cached_property
    def effects(self) -> pd.DataFrame:
        """Each variable's average slope, however many terms it enters. A factor has a row for each level.

        `change` is what the move from `from_value` to `to_value`, the quartiles, does to the response. A log
        response adds `percent` and `change_percent`. Each has its interval.
        """
        return self._effects.table()

    def effect_curve(self, variable: str) -> pd.DataFrame:
        """The average prediction (`fit conf_low conf_high`) with every row at each value of a variable.

        A transformed response adds the same in its own units, as `typical typical_low typical_high`.
        """
        return self._effects.curve(variable)

    def audit(self, term: str, seed: int = 1) -> Audit:
        """How far one slope depends on the errors, a few rows, an omitted confounder and the other terms.

        Args:
            term: A model column such as `"sex[Male]"`, or a term that has only one.
            seed: For the simulated tables, and for the sets of more than 20 terms.
        """
        return Audit(self.engine, term, seed)

    def by(self, column: str) -> Segments:
        """The slopes and shares in each segment of a column, and a test of whether the slopes differ."""
        return Segments(self.engine, column, self._of)

    def importance(
        self,
        resamples: int = 0,
        seed: int = 1,
        groups: Groups = None,
        always: Names = (),
        *,
        orders: Orders = None,
    ) -> pd.DataFrame:
        """Each variable's part of R². An interaction follows its main effects.

        A factor counts as one term, and so do all the terms of one column, such as `x` and `I(x**2)`.

        Args:
            resamples: Bootstrap resamples for intervals at the analysis's level; 1,000 is usual.
            seed: One seed gives one result.
            groups: Terms that enter together, as in `{"size": ["Length", "Width"]}`.
            always: Terms that are in every model. The others share what these leave unexplained.
            orders: By default, the shares are exact up to 25 terms, and so are the resamples' when that
                takes about a second; otherwise orders of entry are sampled. A number gives each resample
                about that many orders, and bounds the work. `"all"` is exact however long it takes.

        Returns:
            Each term's `shapley pratt car johnson first last`; with resamples, `shapley_low shapley_high
            rank rank_low rank_high`; with sampled orders, `shapley_mcse`. `attrs` says how they were found.
        """
        return importance(self._resampler, resamples, seed, groups, always, orders)

    def best_subsets(self) -> pd.DataFrame:
        """By number of terms, the model with the highest R²: `terms r2 adj_r2 cp aic bic parameters`.

        The search is exact. A factor counts as one term, as do all the terms of one column. An interaction
        comes only with its main effects.
        """
        return best_subsets(self.engine)

    def select(self, rule: str, size: int | None = None, seed: int = 1) -> tuple[str, ...]:
        """The terms that a rule chooses, in model order. Main effects come before their interaction.

        A factor, or all the terms of one column such as `x` and `I(x**2)`, stay together and count as one.

        There are no p-values here on purpose: those of a refit on the same rows would be too small.

        Args:
            rule: `"t"`, `"vif"`, `"ei"`, `"reference_matrix"`, `"contribution"`, `"ei_contribution"`,
                `"shapley"`, `"best_subset"`, `"stepwise"`, `"lasso"` or `"stability"`.
            size: How many terms to choose. By default, the rule decides, and may choose none.
            seed: For the rules that deal the rows into folds, or sample orders.
        """
        return select(self.engine, rule, size, seed)

    def report(
        self,
        path: str | Path = "report.html",
        *,
        notebook: str | Path | None = None,
        xlsx: str | Path | None = None,
        focus: str | None = None,
        by: str | None = None,
        effects: planning.Effects = None,
        n: int | None = None,
        seed: int = 1,
    ) -> Path:
        """Write the verdicts, the findings and the evidence as one HTML file, and return its path.

        Args:
            path: Where the page goes. All files appear together or not at all, and none replaces the input.
            notebook: Where to write an executed notebook to carry on from. The model's columns are saved
                beside it, under the same name plus `.parquet`, so that it can run again.
            xlsx: Where to write the tables as a workbook.
            focus: A slope, as for `audit`. The page is then about that one alone.
            by: A column, as for `by`. It adds the slopes in each segment.
            effects: With `n`, as for `simulate`. Either adds the plan of a study.
            n: Rows in that study.
            seed: For the audit and the plan.
        """
        from ..report import write_report

        return write_report(
            self, path, notebook=notebook, xlsx=xlsx, focus=focus, by=by, effects=effects, n=n, seed=seed
        )[0]

    @cached_property
    def shares(self) -> pd.DataFrame:
        """The one table of importance that the report draws on, resampled where that is quick.

        :meta private:
        """
        counts = [count for widest, count in RESAMPLES.items() if self.engine.everything.p <= widest]
        return self.repaired.importance(counts[0] if counts and self.engine.df >= 5 else 0)

    def like(self, specification: Specification) -> "Analysis":
        """Another specification, with this analysis's errors and level.

        :meta private:
        """
        return self._of(self.engine.like(specification))

    @cached_property
    def description(self) -> Description:
        """The model in plain values, for plots and reports.

        :meta private:
        """
        return describe(self.engine)

    @cached_property
    def slopes_by_predictor(self) -> dict[str, list[Slope]]:
        """How each slope can be read.

        :meta private:
        """
        return slopes_by_predictor(self.engine)

    @cached_property
    def plot_data(self) -> PlotData:
        """The rows and lines that plots draw.

        :meta private:
        """
        return PlotData(self.engine, lambda: self.flagged)

    def copy_rows(self, path: Path, segments: str | None = None) -> dict[str, Any]:
        """Write the model's columns as Parquet, and say how `analyze` fits the same model to them.

        :meta private:
        """
        return copy_rows(self.engine, path, segments)

    @cached_property
    def _case(self) -> Case:
        return Case(self.engine.repaired)

    @cached_property
    def _examination(self) -> Examination:
        return examine(self._case)

    @cached_property
    def _reach(self) -> prediction.Reach:
        return prediction.reach(self.engine)

    @cached_property
    def _resampler(self) -> resampling.Resampler:
        return resampling.Resampler(self.engine)

    @cached_property
    def _effects(self) -> Effects:
        return Effects(self.engine)

    def _of(self, fit: Fit) -> "Analysis":
        return Analysis(fit)
