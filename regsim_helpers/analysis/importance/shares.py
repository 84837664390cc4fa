"""A fit's Shapley shares: exact where that is affordable, else from sampled orders with their error."""

from functools import cached_property
from typing import Any, Literal

import numpy as np

from ... import limits
from ...core.echelon import Echelon
from ...core.importance.method import QUICK, SLOW, is_exact, rounds_for, sampled_turns, usual_orders
from ...core.importance.orders import allowed_sets, round_size
from ...core.importance.sampled_shapley import SampledShapley
from ...core.importance.shapley import shapley
from ...core.moments import Array, ratio
from ...core.subsets.every import work
from ...core.term_sets import Terms
from ...errors import InputError, Note, warn, whole_number
from ...model.fit import Fit
from ...progress import progress_bar
from ...text import number
from ..resampling import Resamples

Orders = int | Literal["all"] | None

# By default a resample gets up to this many orders, and fewer past this many columns.
RESAMPLE_ORDERS, NARROW = 256, 22
# Sampled orders that widen an interval by more than this deserve a warning.
NOTICEABLE = 0.1


class Shares:
    """The shares of one set of terms.

    Attributes:
        values: The data's shares.
        exact: Whether they are.
        description: How they, and any resampled ones, were found.
    """

    def __init__(self, fit: Fit, terms: Terms, reduced: Echelon, orders: Orders, seed: int) -> None:
        self.terms, self._reduced, self.seed = terms, reduced, seed
        self.all_orders = isinstance(orders, str) and orders == "all"
        self.orders = (
            0 if orders is None or self.all_orders else whole_number('orders, if not "all",', orders, 1)
        )
        if self.orders > limits.SAMPLED_ORDERS:
            raise InputError(f"orders can be at most {limits.SAMPLED_ORDERS:,}, not {self.orders:,}.")
        self.exact = is_exact(terms, np.inf if self.all_orders else QUICK if self.orders else SLOW)
        if self.all_orders and not self.exact:
            raise InputError(
                f"{len(terms)} terms have too many orders to take them all. Group some terms, or leave "
                "orders unset to sample them."
            )
        self.description: dict[str, Any] = {"orders": "all"}
        if self.exact:
            with progress_bar(self._subsets, "Shapley shares", " subsets") as bar:
                self.values = shapley(fit.candidates, terms, bar.update)
        else:
            self.values = self.sampled.shares
            self.description["orders"] = count = self.sampled.turns[..., 0].size
            message = (
                f"The Shapley shares of these {len(terms)} terms come from {count:,} sampled orders. Their "
                f"Monte Carlo error is at most {number(self.sampled.error.max(), 2)}."
            )
            warn([Note("importance", message)])

    @cached_property
    def sampled(self) -> SampledShapley:
        turns = sampled_turns(self.terms, max(usual_orders(self.terms), self.orders), self.seed)
        with progress_bar(turns[..., 0].size, "Shapley shares", " orders") as bar:
            return SampledShapley.of(self._reduced, self.terms, turns, bar.update)

    def resample(self, resamples: Resamples) -> Array:
        """`(resamples, terms)`; NaN for a resample whose response is constant."""
        quick = self.exact and not self.orders and resamples.count * work(self.terms) <= QUICK
        if not (self.all_orders or quick or len(self.terms) < 3):
            return self._resample_orders(resamples)
        self.description["resample_orders"] = "all"
        with progress_bar(resamples.count * self._subsets, "Resampled shares", " subsets") as bar:
            return np.concatenate([shapley(batch, self.terms, bar.update) for batch in resamples.batches])

    def _resample_orders(self, resamples: Resamples) -> Array:
        # The time of one order grows about as the square of the columns.
        affordable = RESAMPLE_ORDERS * min(NARROW / (sum(self.terms.widths) + 1), 1) ** 2
        sampled, each = self.sampled, rounds_for(self.terms, self.orders or affordable, fewest=2)
        orders, step = each * round_size(self.terms), max(2**22 // sampled.turns[:each].size, 1)
        found, done = [], 0
        with progress_bar(resamples.count * orders, "Resampled shares", " orders") as bar:
            for batch in resamples.batches:
                for start in range(0, len(batch.means), step):
                    part = batch[start : start + step]
                    rounds = (done + np.arange(len(part.means) * each)) % len(sampled.turns)
                    found.append(sampled.changes(part, rounds.reshape(-1, each), bar.update))
                    done += rounds.size
        changes, noise = np.concatenate(found, axis=1)
        # The luck of the orders adds to the spread of the resamples, so it can only widen an interval.
        spread = np.nanvar(changes, axis=0, ddof=1)
        luck = np.nan_to_num(ratio(np.nanmean(noise, axis=0), np.where(spread > 1e-20, spread, 0)))
        widening = float((1 - min(luck.max(), 0.99)) ** -0.5 - 1)
        self.description |= {"resample_orders": orders, "widening": widening}
        if widening > NOTICEABLE:
            message = (
                f"Each resample's shares come from {orders:,} sampled orders, which makes their intervals up "
                f"to {widening:.0%} too wide. Ask for more, as with orders={5 * orders}, to narrow them."
            )
            warn([Note("importance", message)])
        return np.maximum(self.values + changes, 0)

    @property
    def _subsets(self) -> int:
        sets = allowed_sets(self.terms)
        assert sets is not None
        return len(sets) << len(self.terms) - int(sets[-1]).bit_count()
