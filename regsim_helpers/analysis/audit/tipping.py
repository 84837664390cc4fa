"""The fewest rows that tip a slope's test, found and confirmed by refitting the model."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from ...core.moments import Array
from ...core.threads import one_thread
from ...core.tipping import Standing, by_chance, row_measures, search
from ...errors import InputError
from ...model.fit import Fit
from ...model.ordering import in_memory
from ..inference.refitting import without_places
from .comparable import comparable_slopes

# By the most cells that it is used for. A refit of a larger table takes longer, so fewer are made.
PACES = {200_000: 16, 4_000_000: 4}
QUICKEST_PACE = 2
# By the most rows. The range of 19 draws holds a twentieth with a chance of 90%.
DRAWS = {20_000: 19, 200_000: 7}
FEWEST_DRAWS = 3
# Past this many rows times squared columns, the draws refit only the slope and the intercept.
WHOLE_MODEL = 1_000_000


class Tipping:
    """The search for one slope.

    Attributes:
        most: The search gives up at half the rows.
    """

    def __init__(self, fit: Fit, term: str, seed: int) -> None:
        self.fit, self.term, self.seed = fit, term, seed
        self.most = min(fit.n // 2, fit.df - 2)
        cells = fit.n * fit.parameters * len(fit.completed) ** 2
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
                other = search(start, self._refit, most, self._pace, margins=False)
                found = found if other is None else other
        return found

    def labels(self) -> list:
        if self.places is None:
            return []
        model = self.fit.model
        return model.labels()[pd.Index(model.places()).get_indexer(pd.Index(self.places))].tolist()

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
        if self.term not in slopes.index or not (slope := slopes.loc[self.term]).se > 0:
            return None
        rows = fit.completed[0]
        direction = rows.to_coefficients[rows.coefficient_names.index(self.term)]
        pieces = rows.each(lambda piece: (piece.rows.places, row_measures(direction, piece.influence)))
        places, measures = (np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True))
        groups = None if fit.errors == "classical" else [*fit.dependence.clusters, np.arange(fit.n)][0]
        return Standing.of(slope.estimate, slope.conf_high - slope.estimate, places, measures, groups)

    def _chance(self) -> list[float]:
        if (start := self._start) is None:
            return []
        fit, rng, robust = (
            self.fit.completed[0],
            np.random.default_rng(self.seed),
            self.fit.errors != "classical",
        )
        basis, direction = self._basis(fit)
        spread = np.sqrt(np.nansum(start.pulls**2) / (direction @ direction)) if robust else fit.sigma
        count = next((count for most, count in DRAWS.items() if fit.n <= most), FEWEST_DRAWS)
        noises = (spread * rng.standard_normal(fit.n) for _ in range(count))
        with one_thread():
            return [
                by_chance(start, basis, direction, robust, noise, self.most, min(self._pace, 4))
                for noise in noises
            ]

    def _basis(self, fit: Fit) -> tuple[Array, Array]:
        direction, axes = fit.to_coefficients[fit.coefficient_names.index(self.term)], np.eye(fit.parameters)
        if fit.n * fit.parameters**2 > WHOLE_MODEL:
            axes = np.column_stack([*axes[: fit.intercept], direction / np.linalg.norm(direction)])
        return np.concatenate(list(fit.each(lambda piece: piece.influence.basis @ axes))), direction @ axes
