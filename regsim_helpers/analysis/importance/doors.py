"""Methods of `Analysis`."""

from typing import Any

import pandas as pd

from ...model.fit import Fit
from ...model.hierarchy import Groups, Names
from ..selection.best_subsets import best_subsets
from ..selection.by_rule import select
from .shares import Orders
from .table import importance


class Ranking:
    engine: Fit
    _resampler: Any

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
