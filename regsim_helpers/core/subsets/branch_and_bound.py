"""Branch and bound over well-conditioned terms, on a batch of nodes at a time.

A node has kept some terms, dropped some, and left the rest open; it is fitted with the open ones in. The
nodes of a batch have the same open terms, so each step is a few operations on long vectors.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..moments import Array
from ..term_sets import Terms, members, set_of
from .records import Records

# Numbers in a batch of nodes: enough to keep NumPy busy, few enough that new records soon prune the rest.
BATCH = 2**18
# Keeps a difference of nearly equal numbers clear of their rounding.
MARGIN = 1e-5


@dataclass(frozen=True)
class Nodes:
    """Nodes run along the last axis of each array but `ceiling`.

    Attributes:
        open: The undecided terms.
        widths: How many of the columns are each one's.
        kept: Each node's set of kept terms.
        unexplained: 1 − R² with all kept and open terms in.
        slopes: `(columns, nodes)`, of the open terms.
        inverse: `(columns, columns, nodes)`, their part of (X′X)⁻¹.
        ceiling: The same before any term was dropped. Dropping only ever shrinks it.
    """

    open: list[int]
    widths: list[int]
    kept: np.ndarray
    unexplained: Array
    slopes: Array
    inverse: Array
    ceiling: Array

    @classmethod
    def root(cls, kept: int, open: list[int], widths: list[int], factor: Array) -> "Nodes":
        """From the triangular factor of the open columns and the response, net of the kept ones."""
        rows = np.linalg.inv(factor[:-1, :-1])
        # Each term's columns are recoded to make its own block of the inverse an identity.
        rows = np.concatenate([np.linalg.qr(own.T).Q.T for own in np.split(rows, np.cumsum(widths)[:-1])])
        slopes, inverse = rows @ factor[:-1, -1:], rows @ rows.T
        return cls(open, widths, np.array([kept]), factor[-1, -1:] ** 2, slopes, inverse[..., None], inverse)

    def __getitem__(self, index: np.ndarray) -> "Nodes":
        arrays = ["kept", "unexplained", "slopes", "inverse"]
        return replace(self, **{name: getattr(self, name).take(index, axis=-1) for name in arrays})

    def costs(self) -> Array:
        """What dropping each open term alone adds to 1 − R², `(open, nodes)`."""
        if set(self.widths) == {1}:
            return self.slopes**2 / np.diagonal(self.inverse).T
        costs = np.zeros((len(self.open), len(self.kept)))
        widths, starts = np.array(self.widths), np.cumsum([0, *self.widths[:-1]])
        for width in set(self.widths) - {0}:
            own = starts[widths == width] + np.arange(width)[:, None]
            costs[widths == width] = _drop(self.inverse[own[:, None], own], self.slopes[own], width)
        return costs

    def least_sums(self, values: Array) -> Array:
        """`(nodes, t)`: the least sum of `values`, one a column, over the columns of t open terms."""
        if set(self.widths) == {1}:
            return np.sort(values.T.copy()).cumsum(axis=1)
        return np.sort(values.T @ np.repeat(np.eye(len(self.open)), self.widths, axis=0)).cumsum(axis=1)

    def branch(self, choice: int, keeping: np.ndarray, dropping: np.ndarray) -> "Nodes":
        """The children of the nodes `keeping` the open term at `choice`, then of those `dropping` it."""
        start, width, split = sum(self.widths[:choice]), self.widths[choice], len(keeping)
        order = np.r_[start : start + width, :start, start + width : len(self.slopes)]
        parents = np.concatenate([keeping, dropping])
        inverse = self.inverse[order[:, None], order].take(parents, axis=-1)
        slopes, kept, unexplained = (
            self.slopes[order][:, parents],
            self.kept[parents],
            self.unexplained[parents],
        )
        kept[:split] |= 1 << self.open[choice]
        unexplained[split:] += _drop(inverse[..., split:], slopes[:, split:], width)
        open, widths = ([*old[:choice], *old[choice + 1 :]] for old in (self.open, self.widths))
        ceiling = self.ceiling[order[width:, None], order[width:]]
        return Nodes(open, widths, kept, unexplained, slopes[width:], inverse[width:, width:], ceiling)


def descend(nodes: Nodes, records: Records) -> None:
    """Set first records by backward elimination, so that the search can prune from its start."""
    terms = records.terms
    while nodes.open:
        model = nodes.kept | set_of(nodes.open)
        free = [terms.may_leave(term, model)[0] for term in nodes.open]
        choice = int(np.where(free, nodes.costs()[:, 0], np.inf).argmin())
        nodes = nodes.branch(choice, np.arange(0), np.arange(1))
        records.offer(nodes.kept | set_of(nodes.open), nodes.unexplained)


def search(nodes: Nodes, records: Records, advance: Callable[[float], object]) -> None:
    """Offer `records` every subset below these nodes that might beat one. `advance` counts those settled."""
    terms, pending = records.terms, [nodes]
    while pending:
        nodes = pending.pop()
        unsettled = len(nodes.kept) * 2.0 ** len(nodes.open)
        records.offer(nodes.kept | set_of(nodes.open), nodes.unexplained)
        if nodes.open:
            costs = nodes.costs()
            alive = _promising(nodes, costs, records)
            # Nodes that would branch on the same term go into the same batch.
            alive = alive[np.argsort(costs[:, alive].argmax(axis=0), kind="stable")]
            for part in np.array_split(alive, 1 + len(alive) * len(nodes.slopes) ** 2 // BATCH):
                if len(part):
                    choice = int(costs[:, part].sum(axis=1).argmax())
                    term, kept = nodes.open[choice], nodes.kept[part]
                    keeping = part[terms.may_enter(term, kept, set_of(nodes.open))]
                    pending.append(nodes.branch(choice, keeping, part[terms.may_leave(term, kept)]))
                    unsettled -= len(pending[-1].kept) * 2.0 ** len(pending[-1].open)
        advance(unsettled)


def _promising(nodes: Nodes, costs: Array, records: Records) -> np.ndarray:
    """The nodes where dropping some number t of the open terms might give a record."""
    forced = _apply_hierarchy(nodes, costs, records.terms) if any(records.terms.needs) else 0
    # Dropping t terms costs at least as much as the dearest of them alone.
    bounds = np.maximum(np.maximum(np.sort(costs.T.copy()), forced), _joint_costs(nodes))
    sizes = np.bitwise_count(nodes.kept)[:, None] + np.arange(len(nodes.open))[::-1]
    earliest = np.cumsum([0, *(1 << term for term in nodes.open[:-1])])[::-1]
    beaten = records.beaten(sizes, nodes.kept[:, None] | earliest, bounds + nodes.unexplained[:, None])
    return np.flatnonzero(beaten.any(axis=1))


def _joint_costs(nodes: Nodes) -> Array:
    """A floor under the cost of dropping any t open terms, `(nodes, t)`.

    The cost is b′C⁻¹b over their columns. With λ above every eigenvalue of C, it is at least b′b / λ.
    Since M = λI − C is positive, so is M − uu′ for u = Mb / √(b′Mb); inverting λI − uu′ in place of C adds
    (u′b)² / λ(λ − u′u), which is large when the predictors share a factor and pull the same way.
    """
    slopes, largest = nodes.slopes, np.linalg.eigvalsh(nodes.ceiling).max(initial=1)
    lengths, above = nodes.least_sums(slopes**2), largest * (1 + MARGIN)
    pull = above * slopes - np.einsum("ijn,jn->in", nodes.inverse, slopes)
    pull /= np.sqrt(np.maximum(np.einsum("in,in->n", pull, slopes), np.finfo(float).tiny))
    shared = np.maximum(nodes.least_sums(pull * slopes), 0) ** 2 / (above - nodes.least_sums(pull**2))
    return np.maximum(lengths / largest, (lengths + shared) / above)


def _apply_hierarchy(nodes: Nodes, costs: Array, terms: Terms) -> Array:
    """Raise the costs of needed terms in place. Returns a floor for t drops, from those that must go."""
    place, undecided = {term: i for i, term in enumerate(nodes.open)}, set_of(nodes.open)
    must = np.array([~terms.may_enter(term, nodes.kept, undecided) for term in nodes.open])
    for i, term in enumerate(nodes.open):
        if terms.needed_by[term]:
            following = [place[other] for other in members(terms.needed_by[term] & undecided)]
            alone = costs[[i, *following]].max(axis=0)
            costs[i] = np.where(terms.may_leave(term, nodes.kept), alone, np.inf)
    too_few = np.arange(1, len(nodes.open) + 1) < must.sum(axis=0)[:, None]
    return np.where(too_few, np.inf, np.where(must, costs, 0).max(axis=0)[:, None])


def _drop(inverse: Array, slopes: Array, width: int) -> Array:
    """Take the first `width` columns out of the fit, in place. Returns what that adds to 1 − R²."""
    cost = np.zeros(slopes.shape[1:])
    for j in range(width):
        column = inverse[j, j + 1 :] / inverse[j, j]
        cost += slopes[j] ** 2 / inverse[j, j]
        slopes[j + 1 :] -= column * slopes[j]
        inverse[j + 1 :, j + 1 :] -= column[:, None] * inverse[j, j + 1 :]
    return cost
