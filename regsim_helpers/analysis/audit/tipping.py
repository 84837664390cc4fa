"""The fewest rows that tip a slope's test, found and confirmed by refitting the model."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.covariance import KINDS
from ...core.groups import group_count
from ...core.moments import Array
from ...core.threads import one_thread
from ...core.tipping import Standing, by_chance, row_measures, search
from ...errors import InputError, Note, warn
from ...model.fit import Fit
from ...model.ordering import in_memory
from ..inference.refitting import without_places
from .comparable import comparable_slopes

# By the most cells that it is used for. A refit of a larger table takes longer, so fewer are made.
PACES = {200_000: 16, 4_000_000: 4}
QUICKEST_PACE = 1.25
# Rows go one at a time while their number times the cells stays below this: a few seconds of refits.
ONE_BY_ONE, SMALLEST_TABLE = 20_000_000, 20_000
# By the most rows. The range of 19 draws holds a twentieth with a chance of 90%.
DRAWS = {20_000: 19, 200_000: 7}
FEWEST_DRAWS, DRAW_PACE = 3, 4
# Past this many rows times squared columns, the draws refit only the slope and the intercept.
WHOLE_MODEL = 1_000_000
# An error below this share of the classical one is rounding, as CR1's is where one cluster decides the slope.
ROUNDING = 1e-6


class Tipping:
    """The search for one slope.

    Attributes:
        most: The search gives up at half the rows.
    """

    def __init__(self, fit: Fit, term: str, seed: int) -> None:
        self.fit, self.term, self.seed = fit, term, seed
        self.most = min(fit.n // 2, fit.df - 2)
        self._cells = cells = fit.n * fit.parameters * len(fit.completed) ** 2
        self._pace = next((pace for most, pace in PACES.items() if cells <= most), QUICKEST_PACE)

    @cached_property
    def places(self) -> np.ndarray | None:
        """In the order of their removal."""
        if (start := self._start) is None:
            return None
        with one_thread():
            found = search(start, self._refit, self.most, self._pace)
            if self._pace == max(PACES.values()):
                # A greedy search can miss: ranking by the estimate alone is sometimes shorter.
                most = self.most if found is None else len(found) - 1
                singly = (
                    most * max(self._cells, SMALLEST_TABLE) <= ONE_BY_ONE and self.fit.errors == "classical"
                )
                other = search(start, self._refit, most, np.inf if singly else self._pace, margins=False)
                found = found if other is None else other
        return found

    def labels(self) -> list:
        if self.places is None:
            return []
        model = self.fit.model
        labels = model.labels()
        chosen = labels[pd.Index(model.places()).get_indexer(pd.Index(self.places))]
        if not labels.is_unique and labels.isin(chosen).sum() > len(chosen):
            warn([Note("rows", "Other rows share the tipping rows' labels. Use tipping_positions.")])
        return chosen.tolist()

    def table(self) -> pd.Series:
        after = pd.Series(np.nan, ["estimate", "conf_low", "conf_high", "p"])
        if self.places is not None:
            refit = self._held.like(without_places(self._held, self.places, "the refit"))
            after = refit.estimates.table().loc[self.term, after.index]
        count, draws = np.nan if self.places is None else len(self.places), self._chance()
        low, median, high = np.sort(draws)[[0, len(draws) // 2, -1]] if draws else [np.nan] * 3
        chance = {"chance_rows": median, "chance_low": low, "chance_high": high, "chance_draws": len(draws)}
        found = {"rows": count, "share": count / self.fit.n, **after.to_dict()}
        return pd.Series(found | chance, dtype=float, name="tipping")

    @cached_property
    def _start(self) -> Standing | None:
        return self._standing(self.fit)

    @cached_property
    def _held(self) -> Fit:
        """The search refits many times, which a table that is read in parts would make slow."""
        specification = self.fit.specification
        if not specification.dataset.streamed:
            return self.fit
        dataset = in_memory(specification.dataset, "The search for tipping rows")
        return self.fit.like(replace(specification, dataset=dataset))

    def _refit(self, places: np.ndarray) -> Standing | None:
        specification = without_places(self._held, places, "the refit")
        try:
            return self._standing(self._held.like(specification))
        except InputError:
            return None

    def _standing(self, fit: Fit) -> Standing | None:
        slopes = comparable_slopes(fit, self.fit)
        if self.term not in slopes.index:
            return None
        if not (slope := slopes.loc[self.term]).se > ROUNDING * fit.ols.se[fit.names.index(self.term)]:
            return None
        rows = fit.completed[0]
        direction = rows.to_coefficients[rows.coefficient_names.index(self.term)]
        pieces = rows.each(lambda piece: (piece.rows.places, row_measures(direction, piece.influence)))
        places, measures = (np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True))
        return Standing.of(slope.estimate, slope.conf_high - slope.estimate, places, measures, _groups(fit))

    def _chance(self) -> list[float]:
        if (start := self._start) is None:
            return []
        fit, rng = self.fit.completed[0], np.random.default_rng(self.seed)
        (basis, direction), groups = self._basis(fit), _groups(fit)
        # The noise gives the slope the error that it has among independent rows.
        spread = fit.sigma if groups is None else np.sqrt(np.nansum(start.pulls**2) / (direction @ direction))
        errors = np.concatenate(list(fit.each(lambda piece: piece.influence.errors)))
        # Noise is dealt by the rank of a row's residual, so the order of the rows has no say.
        ranks = errors.argsort().argsort()
        shared = _shared(errors, groups) if groups is not None and fit.dependence.clusters else 0

        def draw() -> float:
            noise = np.sqrt(1 - shared) * rng.standard_normal(fit.n)[ranks]
            if shared:
                noise += np.sqrt(shared) * rng.standard_normal(fit.n)[groups]
            return by_chance(
                start, basis, direction, groups, spread * noise, self.most, min(self._pace, DRAW_PACE)
            )

        count = next((count for most, count in DRAWS.items() if fit.n <= most), FEWEST_DRAWS)
        with one_thread():
            return [draw() for _ in range(count)]

    def _basis(self, fit: Fit) -> tuple[Array, Array]:
        direction, axes = fit.to_coefficients[fit.coefficient_names.index(self.term)], np.eye(fit.parameters)
        if fit.n * fit.parameters**2 > WHOLE_MODEL:
            axes = np.column_stack([*axes[: fit.intercept], direction / np.linalg.norm(direction)])
        return np.concatenate(list(fit.each(lambda piece: piece.influence.basis @ axes))), direction @ axes


def _groups(fit: Fit) -> np.ndarray | None:
    """The clusters that the errors allow for, or else a group for each row; None under classical errors."""
    if fit.errors == "classical":
        return None
    return (
        min(fit.dependence.clusters, key=group_count)
        if KINDS[fit.errors].needs == "cluster"
        else np.arange(fit.n)
    )


def _shared(errors: Array, groups: np.ndarray) -> float:
    """The correlation of two residuals in one group."""
    sizes = np.bincount(groups)
    products = np.sum(np.bincount(groups, errors) ** 2) - errors @ errors
    return float(np.clip(products / max(int(sizes @ (sizes - 1)), 1) / np.mean(errors**2), 0, 1))
