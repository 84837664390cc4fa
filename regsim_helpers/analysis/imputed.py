"""The result of `analyze(..., gaps="impute")`: the tables that differ from those of complete rows."""

from dataclasses import astuple
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from ..errors import InputError, Note, warn
from ..model.fit import Fit
from ..model.gaps import PooledFit
from .diagnostics import rows
from .inference import tests as inference
from .result import Analysis


class ImputedAnalysis(Analysis):
    """Each table is pooled over the completed tables, or warns that it rests on the first, or is refused."""

    engine: PooledFit

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """The pooled coefficients, with the `df` and the share of `missing_information` of each."""
        covariance, directions = self.engine.covariance, self.engine.estimates.directions
        return inference.coefficients(self.engine).assign(
            df=covariance.spread(directions)[1],
            missing_information=covariance.missing_information(directions),
        )

    @cached_property
    def fit(self) -> pd.Series:
        """The pooled statistics, with `imputations` and `imputed_rows`, and no likelihood."""
        totals = np.mean([astuple(rows.totals(fit)) for fit in self.engine.completed], axis=0)
        statistics = inference.fit_statistics(self.engine, rows.Totals(*totals))
        statistics[["loglik", "aic", "aicc", "bic"]] = np.nan
        statistics["imputations"] = self.engine.imputation.count
        statistics["imputed_rows"] = self.engine.imputation.rows
        return statistics

    @cached_property
    def completed(self) -> list[Analysis]:
        """The analysis of each completed table. Its errors take the imputed values as observed."""
        return [Analysis(fit) for fit in self.engine.completed]

    @cached_property
    def rows(self) -> pd.DataFrame:
        return self._of_first("rows")

    @cached_property
    def dfbetas(self) -> pd.DataFrame:
        return self._of_first("dfbetas")

    @cached_property
    def model_matrix(self) -> pd.DataFrame:
        return self._of_first("model_matrix")

    @cached_property
    def tests(self) -> pd.DataFrame:
        return self._of_first("tests")

    @cached_property
    def durbin_watson(self) -> pd.Series:
        return self._of_first("durbin_watson")

    def best_subsets(self) -> pd.DataFrame:
        """By the mean cross-products. Cp, AIC and BIC would count imputed values as observed, so are NaN."""
        return super().best_subsets().assign(cp=np.nan, aic=np.nan, bic=np.nan)

    def select(self, *_: Any, **__: Any) -> NoReturn:
        raise _refusal("select")

    def shrinkage(self, *_: Any, **__: Any) -> NoReturn:
        raise _refusal("shrinkage")

    def _of(self, fit: Fit) -> Analysis:
        return analysis_of(fit)

    def _of_first(self, table: str) -> Any:
        message = (
            f"{table} describes the first of the {self.engine.imputation.count} completed tables, as if its "
            "imputed values had been observed."
        )
        warn([Note("gaps", message)])
        return getattr(self.completed[0], table)


def analysis_of(fit: Fit) -> Analysis:
    return ImputedAnalysis(fit) if isinstance(fit, PooledFit) else Analysis(fit)


def _refusal(method: str) -> InputError:
    return InputError(
        f"{method} would judge models on values that were imputed from the response. Run it without "
        'gaps="impute".'
    )
