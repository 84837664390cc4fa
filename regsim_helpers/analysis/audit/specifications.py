"""One slope under every set of the other terms, with classical errors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ... import limits
from ...core.covariance.pooled import rubin
from ...core.moments import Array, Moments, triangle
from ...core.ols import critical_t
from ...core.subsets.every import every_factor
from ...core.term_sets import Terms, members, membership
from ...core.threads import one_thread
from ...model.fit import Fit
from ...model.hierarchy import needs, predictors
from ..inference.confounding import constant_factor

VALUES = ["estimate", "se", "conf_low", "conf_high"]
# So many sets are sampled, and fewer past this many columns, since a fit takes time as their cube.
SAMPLED, WIDE, FEWEST_SAMPLED = 4096, 100, 100


@dataclass(frozen=True)
class Controls:
    """The terms that can leave a model and keep the slope's `column`, with their columns in `fit.names`.

    The other columns of the slope's own variable always stay, and so do the main effects of its interaction
    and a factor that stands in for the intercept.
    """

    column: int
    names: list[str]
    terms: Terms

    @classmethod
    def of(cls, fit: Fit, term: str) -> "Controls":
        column, known = fit.names.index(term), [p for p in predictors(fit).values() if p.columns]
        own = next(predictor for predictor in known if column in predictor.columns)
        constant = constant_factor(fit)
        free = {p.name: [p] for p in known if not (p.sources <= own.sources or p.name == constant)}
        always = [j for p in known if p.name not in free for j in p.columns if j != column]
        return cls(column, list(free), Terms([p.columns for (p,) in free.values()], needs(free), always))

    @property
    def exact(self) -> bool:
        return len(self.names) <= limits.EXACT_SPECIFICATION_TERMS

    @property
    def labels(self) -> list[str]:
        """Of the terms' true/false columns."""
        return [f"{name} (term)" if name in VALUES else name for name in self.names]


def specifications(fit: Fit, controls: Controls, seed: int) -> pd.DataFrame:
    """From the model with no other term to that with all."""
    with one_thread():
        if controls.exact:
            found = [_every(part.moments, controls) for part in fit.completed]
            inside, factors = membership(found[0][0], len(controls.names)), [f for _, f in found]
        else:
            inside = _drawn(controls.terms, np.random.default_rng(seed))
            factors = [_fitted(part.moments, controls, inside) for part in fit.completed]
    flags, widths = np.ascontiguousarray(inside.T), np.array(controls.terms.widths, np.int16)
    left_out = widths.sum() - np.einsum("i,ij->j", widths, flags.view(np.int8))
    estimates = np.array([along / length for length, along, _ in factors])
    variances = np.array([rss / (fit.df + left_out) / length**2 for length, _, rss in factors])
    estimate, variance = rubin(estimates, variances) if len(factors) > 1 else (estimates[0], variances[0])
    se = np.sqrt(variance)
    margin = se * critical_t(fit.df + np.arange(widths.sum() + 1), fit.level)[left_out]
    columns = [*flags, estimate, se, estimate - margin, estimate + margin]
    table = pd.DataFrame(dict(zip([*controls.labels, *VALUES], columns, strict=True)), copy=False)
    table.attrs = {"exact": controls.exact}
    return table


def movers(table: pd.DataFrame, controls: Controls) -> pd.DataFrame:
    """The slope's mean with and without each term, among the sets that could take it or leave it."""
    inside, estimates = [table[label].to_numpy() for label in controls.labels], table.estimate.to_numpy()
    means = []
    for term, own in enumerate(inside):
        free = np.ones(len(own), bool)
        for needed in members(controls.terms.needs[term]):
            free &= inside[needed]
        for waiting in members(controls.terms.needed_by[term]):
            free &= ~inside[waiting]
        sides = [free & ~own, free & own]
        means.append([estimates @ side / side.sum() if side.any() else np.nan for side in sides])
    found = pd.DataFrame(means, pd.Index(controls.labels, name="term"), ["left_out", "included"], float)
    found["shift"] = found.included - found.left_out
    return found.sort_values("shift", key=lambda shift: -shift.abs(), kind="stable")


def _every(moments: Moments, controls: Controls) -> tuple[np.ndarray, Array]:
    """The sets in order, and net of each: the column's length, the response's part along it, and the RSS."""
    pieces = [
        (sets, factors[[0, 0, 1], [0, 1, 1], :, 0])
        for _, sets, factors in every_factor(moments, controls.terms, [controls.column])
    ]
    sets, scaled = (np.concatenate(parts, axis=-1) for parts in zip(*pieces, strict=True))
    own, response = moments.norms[[controls.column, -1]]
    places = np.full(2 ** len(controls.names), -1)
    places[sets] = np.arange(len(sets))
    order = places[places >= 0]
    return sets[order], scaled.take(order, axis=1) * np.array([[own], [response], [response**2]])


def _drawn(terms: Terms, rng: np.random.Generator) -> np.ndarray:
    """Each term is in half of the sets that hold all it needs. The first is empty, and the last whole."""
    count = max(int(SAMPLED * min(WIDE / sum(terms.widths), 1) ** 3), FEWEST_SAMPLED)
    inside = rng.random((count, len(terms))) < 0.5
    for term in sorted(range(len(terms)), key=lambda term: terms.needs[term].bit_count()):
        inside[:, term] &= inside[:, members(terms.needs[term])].all(axis=1)
    inside[0], inside[-1] = False, True
    return np.unique(inside, axis=0)


def _fitted(moments: Moments, controls: Controls, inside: np.ndarray) -> Array:
    def corner(flags: np.ndarray) -> tuple[float, float, float]:
        columns = controls.terms.positions(np.flatnonzero(flags).tolist())
        factor = triangle(moments.factor[:, [*columns, controls.column, -1]])
        return factor[-2, -2], factor[-2, -1], factor[-1, -1] ** 2

    return np.transpose(list(map(corner, inside)))
