"""The best subset of every size for one data set, without trying them all."""

from collections.abc import Callable

import numpy as np

from ..echelon import REVIVAL, echelon
from ..moments import Array, Moments, triangle
from ..rank import rounding_noise
from ..term_sets import TermColumns, Terms, members, membership, set_of
from .branch_and_bound import Nodes, descend, search
from .every import NOTHING, every_subset
from .records import Records

# Up to this many open terms, trying every subset is quicker than pruning.
FEW = 14
# Pruning works on (X′X)⁻¹, which keeps about seven digits at this VIF.
PRUNING_VIF = 1e9


def best_subsets(
    moments: Moments, terms: TermColumns = None, advance: Callable[[float], object] = lambda settled: None
) -> tuple[list[list[int]], Array]:
    """The terms and the 1 − R² of the best subset of each size, from 0 to all of at most 62 terms.

    Ties go to the earlier terms. `advance` is told how many more of the subsets have been settled.
    """
    terms = Terms.of(moments, terms)
    records = Records(terms, max(NOTHING, (rounding_noise(moments)[-1] / moments.norms[-1]) ** 2))
    _settle(moments, 0, list(range(len(terms))), records, advance)
    best = [members(chosen) for chosen in records.sets.tolist()]
    fits = records.unexplained
    if len(terms) > FEW:
        # Refits give back the digits that pruning does without.
        fits = np.array([echelon(moments, terms.positions(chosen)).factor[0, -1, -1] ** 2 for chosen in best])
    return best, np.where(fits <= records.nothing, 0, fits)


def _settle(
    moments: Moments, kept: int, open: list[int], records: Records, advance: Callable[[float], object]
) -> None:
    """Decide collinear terms one by one from the factor itself, until the rest are safe to prune."""
    terms = records.terms
    fixed = terms.positions(members(kept))
    if len(open) <= FEW:
        rest = Terms([terms.columns[term] for term in open], [0] * len(open), fixed)
        for _, sets, unexplained in every_subset(moments, rest):
            records.offer(kept | membership(sets, len(open)) @ (1 << np.array(open, int)), unexplained[:, 0])
        advance(2.0 ** len(open))
        return
    reduced = echelon(moments, terms.positions([*members(kept), *open]))
    factor, noise = reduced.factor[0, len(fixed) :, len(fixed) :], reduced.noise[0, len(fixed) :]
    earliest = kept | np.cumsum([0, *(1 << term for term in open)])
    if not records.beaten(np.bitwise_count(earliest), earliest, factor[-1, -1] ** 2).any():
        advance(2.0 ** len(open))
        return
    # A column that the kept terms make up adds nothing, whatever else is in.
    useful = np.linalg.norm(factor[:, :-1], axis=0) > noise
    owners = np.repeat(np.arange(len(open)), [terms.widths[term] for term in open])[useful]
    factor = triangle(factor[:, np.append(useful, True)])
    inflation = _inflation(factor[:-1, :-1])
    if inflation.max(initial=0) < PRUNING_VIF:
        root = Nodes.root(kept, open, np.bincount(owners, minlength=len(open)).tolist(), factor)
        if np.isinf(records.unexplained).any():
            descend(root, records)
        search(root, records, advance)
        return
    worst = open[owners[np.argmax(inflation >= inflation.max() / 10)]]
    others, node = [term for term in open if term != worst], np.array(kept)
    for child, allowed in [
        (kept | 1 << worst, terms.may_enter(worst, node, set_of(others))),
        (kept, terms.may_leave(worst, node)),
    ]:
        if allowed:
            _settle(moments, child, others, records, advance)
        else:
            advance(2.0 ** len(others))


def _inflation(factor: Array) -> Array:
    """The VIF of each column; enormous, but finite, under exact collinearity."""
    _, values, directions = np.linalg.svd(factor / np.linalg.norm(factor, axis=0))
    return np.maximum(values, REVIVAL) ** -2.0 @ directions**2
