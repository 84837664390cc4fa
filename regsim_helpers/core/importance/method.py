"""Exact Shapley shares, or sampled orders, and how many."""

import numpy as np

from ... import limits
from ..subsets.every import work
from ..term_sets import Terms
from .orders import WIDE, allowed_sets, draw_orders, is_wide, round_size

# In the units of `work`: about a second, and about a minute.
QUICK, SLOW = 2**26, 2**32
# Orders for a table's own shares: about a second's worth. Those of a wide model each tell far more.
ORDERS, WIDE_ORDERS = 10_000, 500
# With fewer independent rounds, the Monte Carlo error would itself be too uncertain to quote.
FEWEST_ROUNDS = 16


def is_exact(terms: Terms, most_work: float = SLOW) -> bool:
    """Whether to fit every subset."""
    return (
        len(terms) <= limits.EXACT_SHAPLEY_TERMS
        and work(terms) <= most_work
        and allowed_sets(terms, limits.EXACT_SHAPLEY_HIERARCHY) is not None
    )


def usual_orders(terms: Terms) -> float:
    # This power reaches the fewest rounds near the limit on columns, where they take seconds.
    return WIDE_ORDERS * (WIDE / sum(terms.widths)) ** 1.2 if is_wide(terms) else ORDERS


def rounds_for(terms: Terms, orders: float, fewest: int = FEWEST_ROUNDS) -> int:
    return max(int(np.ceil(orders / round_size(terms))), fewest)


def sampled_turns(terms: Terms, orders: float, seed: int) -> np.ndarray:
    """About this many orders, as `draw_orders` gives them."""
    return draw_orders(terms, rounds_for(terms, orders), np.random.default_rng(seed))
