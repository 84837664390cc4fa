"""The same model in each segment of the rows, and a test of whether the slopes differ."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from ...core.covariance import KINDS
from ...core.groups import group_count
from ...core.ols import f_p_value
from ...errors import InputError, Note, warn
from ...model.estimates import COLUMNS, Estimates
from ...model.fit import Fit
from ...model.hierarchy import predictors
from ...model.specification import column_name
from ...summary import Summarised, Summary
from ...text import counted, listing, named, p_is, quoted
from ..audit.comparable import comparable_slopes
from .division import Division, interacted_name

# With fewer rows a coefficient, or fewer clusters, neither the slopes nor their errors can be relied on.
ROWS_A_COEFFICIENT, FEWEST_CLUSTERS = 5, 5
ALL_SLOPES = "(all slopes)"


class Segments(Summarised):
    """A model fitted to each segment, without the terms that the segments hold constant.

    Attributes:
        column: What the rows are divided by.
        analyses: The analysis of each segment that was fitted.
        sizes: Each segment's usable rows.
        terms: For each model column, its row in `shares` and `tests`.
        thin: For each segment that was not fitted, why.
        notes: Each was also raised as an `AnalysisWarning`.
    """

    def __init__(self, fit: Fit, column: str, analysis: Callable[[Fit], Any]) -> None:
        self._division = division = Division(fit, column)
        self.column, self.sizes, self.level = division.column, division.sizes, fit.level
        self.notes: list[Note] = []
        if lacking := division.lacking:
            self.notes.append(
                Note("rows", f"Left out for lacking {quoted(self.column)}: {counted(lacking, 'row')}.")
            )
        self._whole = self._without_column(fit)
        known = predictors(self._whole).values()
        self.terms = {self._whole.names[j]: predictor.name for predictor in known for j in predictor.columns}
        self._fits: dict[str, Fit] = {}
        self.thin: dict[str, str] = {}
        for label in self.sizes.index:
            try:
                self._fits[label] = self._fitted(label)
            except InputError as error:
                self.thin[label] = str(error).rstrip(".")
        alike = {why: [k for k in self.thin if self.thin[k] == why] for why in self.thin.values()}
        reasons = listing((f"{named(labels, 5)} ({why})" for why, labels in alike.items()), most=5)
        if len(self._fits) < 2:
            too_thin = f" Too thin: {reasons}." if self.thin else ""
            raise InputError(f"{quoted(self.column)} needs two segments that can be fitted.{too_thin}")
        if self.thin:
            self.notes.append(Note("segments", f"Too thin to fit: {reasons}."))
        self.analyses = {label: analysis(own) for label, own in self._fits.items()}
        warn(self.notes)

    @cached_property
    def slopes(self) -> pd.DataFrame:
        """By segment and model column, as in `coefficients`. NaN where a segment cannot give that slope."""
        tables = {
            k: comparable_slopes(fit, self._whole).reindex(self._whole.names) for k, fit in self._fits.items()
        }
        return pd.concat(tables, names=[self.column, "term"])[COLUMNS]

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Each term's Shapley share of R², with a column for each segment."""
        shares = {label: analysis.importance().shapley for label, analysis in self.analyses.items()}
        return pd.DataFrame(shares).rename_axis(columns=self.column)

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Whether all slopes, and then each term's, are the same in every segment: `f df p adjusted_p`.

        The errors are the analysis's, but HC3 in place of classical ones that were not asked for by name:
        those would take the scatter to be the same in every segment. `adjusted_p` allows for the number of
        terms, by Holm's method. Under robust errors one test of all slopes rejects far too often, so the
        first row then has no `f`, and combines the terms' p by Simes's rule.
        """
        whole = self._tested
        known = {
            name: predictor.columns for name, predictor in predictors(whole).items() if predictor.columns
        }
        index = pd.Index([ALL_SLOPES, *known], name="term")
        try:
            estimates = whole.like(self._division.interacted(whole.specification, self._fits)).estimates
        except InputError as error:
            warn([Note("segments", f"The segments cannot be tested in one model. {error}")])
            return pd.DataFrame(np.nan, index, ["f", "df", "p", "adjusted_p"])
        df = np.array([fit.covariance.df for fit in self._fits.values()], float)
        differences = self._differences(list(estimates.names))
        matrices = [np.concatenate([differences[j] for j in columns]) for columns in known.values()]
        tests = pd.DataFrame(
            [_test(estimates, matrix, df) for matrix in matrices], index[1:], ["f", "df", "p"]
        )
        ordered, ranks = tests.p.dropna().sort_values(), np.arange(tests.p.count()) + 1
        overall = (np.nan, tests.df.sum(), (ordered * len(ranks) / ranks).min())
        if whole.errors == "classical":
            overall = _test(estimates, np.concatenate(matrices), df)
        table = pd.DataFrame([overall, *tests.itertuples(index=False)], index, tests.columns)
        return table.assign(adjusted_p=(ordered * ranks[::-1]).cummax().clip(upper=1))

    @property
    def tables(self) -> dict[str, pd.DataFrame | pd.Series]:
        """Every table by name."""
        thin = pd.Series(self.thin, dtype=object, name="thin")
        return {
            "sizes": self.sizes,
            "thin": thin,
            "slopes": self.slopes,
            "shares": self.shares,
            "tests": self.tests,
        }

    @cached_property
    def sentence(self) -> str:
        """What the tests show, in words."""
        alpha, overall = 1 - self.level, self.tests.p.iloc[0]
        between = f"between the {len(self._fits):,} segments of {quoted(self.column)}"
        evidence = f"({p_is(overall)}, {self._tested.covariance.label} errors)"
        verdict = (
            f"The slopes {'differ' if overall < alpha else 'do not clearly differ'} {between} {evidence}."
        )
        if np.isnan(overall):
            return f"The slopes cannot be tested {between}: there are too many for the data."
        if len(self.tests) == 2:
            return verdict
        differing = self.tests.adjusted_p[self.tests.adjusted_p < alpha].sort_values().index
        which = (
            f"a difference shows for {named(differing)}" if len(differing) else "no single term stands out"
        )
        return f"{verdict} Allowing for the number of terms, {which}."

    def summary(self) -> Summary:
        """The verdict and the tables, as a notebook or a terminal shows them."""
        rows = [(fit.n, float(fit.ols.r2), fit.typical_error) for fit in self._fits.values()]
        fits = pd.DataFrame(rows, list(self._fits), ["n", "r2", "sigma"])
        slopes = pd.DataFrame({label: self.slopes.estimate[label] for label in self._fits})
        lines = [
            str(self._whole.specification),
            self.sentence,
            *(f"Note: {note.message}" for note in self.notes),
        ]
        return Summary(
            lines, {"Segments": fits, "Slopes": slopes, "Shares of R²": self.shares, "Tests": self.tests}
        )

    @cached_property
    def _tested(self) -> Fit:
        whole = self._whole
        return whole.with_errors("hc3") if whole.errors == "classical" and not whole.asked else whole

    def _without_column(self, fit: Fit) -> Fit:
        """All rows, with what is left of the model once the column is held constant."""
        specification, design = fit.specification, fit.specification.design
        variables = {
            name: variable
            for name, variable in specification.variables.items()
            if set(map(column_name, variable.inputs)) != {self.column}
        }
        rests = (tuple(name for name in term if name in variables) for term in specification.terms)
        terms = sorted({frozenset(rest): rest for rest in rests if rest}.values(), key=len)
        # A factor that stood in for the intercept hands it back.
        constant = any(t.has_factor and t.variables.isdisjoint(variables) for t in fit.terms)
        if not any(term.columns and not term.variables.isdisjoint(variables) for term in fit.terms):
            raise InputError(
                f"The model has no slope to compare between the segments of {quoted(self.column)}."
            )
        if len(variables) < len(specification.variables):
            intercept = specification.intercept or constant
            specification = replace(
                specification, variables=variables, terms=tuple(terms), intercept=intercept
            )
        if self.column in design.cluster:
            others = tuple(name for name in design.cluster if name != self.column)
            specification = replace(specification, design=replace(design, cluster=others))
            if not others and KINDS[fit.errors].needs == "cluster":
                fit = fit.with_errors("hac" if design.time else "hc3")
            message = (
                f"Each segment is one cluster of {quoted(self.column)}, so the errors cannot allow for those."
            )
            self.notes.append(Note("segments", message))
        return fit if specification is fit.specification else fit.like(specification)

    def _fitted(self, label: str) -> Fit:
        whole, rows = self._whole, int(self.sizes[label])
        if rows < (needed := ROWS_A_COEFFICIENT * whole.parameters):
            raise InputError(f"{counted(rows, 'row')}, of {needed:,} needed")
        specification = self._division.restricted(whole.specification, [label])
        try:
            fit = whole.like(specification)
        except InputError:
            # The segment may lack a reference level that was named. That factor's slopes are then NaN.
            variables = {name: replace(v, reference=None) for name, v in specification.variables.items()}
            fit = whole.like(replace(specification, variables=variables))
        if (
            clusters := min(map(group_count, fit.dependence.clusters), default=FEWEST_CLUSTERS)
        ) < FEWEST_CLUSTERS:
            raise InputError(f"{counted(clusters, 'cluster')}, of {FEWEST_CLUSTERS} needed")
        return fit

    def _differences(self, names: list[str]) -> list[np.ndarray]:
        """For each model column, contrasts of each segment's slope with that of the first to have one."""
        position, found = {name: i for i, name in enumerate(names)}, []
        known = self.slopes.se.notna().to_numpy().reshape(len(self._fits), -1).T
        for term, has in zip(self._whole.names, known, strict=True):
            slopes = (interacted_name(term, label) for label in compress(self._fits, has))
            own = [position[name] for name in slopes if name in position]
            matrix = np.zeros((max(len(own) - 1, 0), len(names)))
            matrix[:, own[:1]], matrix[range(len(matrix)), own[1:]] = -1, 1
            found.append(matrix)
        return found


def _test(estimates: Estimates, matrix: np.ndarray, segment_df: np.ndarray) -> tuple[float, int, float]:
    """Wald's F, its df and p. A robust covariance is itself noisy, which Hotelling's T² allows for."""
    count, covariance = len(matrix), estimates.covariance
    f, p = estimates.test(matrix) if count else (np.nan, np.nan)
    if count and covariance.kind != "classical":
        # Each segment's part rests on its own rows alone. These df match the variance of their sum.
        segments, width = len(segment_df), count / (len(segment_df) - 1)
        noise = width * (width + 1) * (1 - 1 / segments) ** 2 * np.sum(1 / segment_df)
        df = min(covariance.df, count * (count + 1) / noise)
        left = df - count + 1
        p = float(np.maximum(p, f_p_value(f * left / df, count, left))) if left > 0 else np.nan
    return f, count, float(p)
