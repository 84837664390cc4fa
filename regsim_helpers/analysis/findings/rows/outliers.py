"""The fit to the bulk of the rows, which shows outliers even where several hide each other."""

import warnings
from dataclasses import dataclass, replace
from itertools import combinations_with_replacement

import numpy as np
import pandas as pd

from ....core.moments import Array, ratio
from ....core.ols import critical_t, f_p_value
from ....model.fit import Fit, FittedRows
from ....model.sampling import lots
from .separation import threshold

# A normal column's median absolute value, in standard deviations.
MEDIAN_SIZE = 0.6745
# The chance that any ordinary row is called an outlier, and that one is kept out of the bulk on the way.
CHANCE, CHANCE_ON_THE_WAY = 0.01, 0.1
# So few outliers need no break between them and the rest. More than this share are no exceptions.
FEW, MOST = 2, 1 / 3
# The search for masked outliers: the rows that it looks at, and the widest model that it takes on.
SEARCHED_ROWS, WIDEST_SEARCH = 1000, 50
# With fewer rows a coefficient, some two thirds of them always fit closely by chance.
ROWS_A_COEFFICIENT = 3
FEWEST_SPARE_ROWS = 4
# The search starts from each half of this many columns, and takes this many steps.
SPLIT_COLUMNS, STEPS = 8, 6
# An outlier is masked if its own studentized residual is no larger than this.
UNREMARKABLE = 2.5
# Where one value of the response has this share of the rows, a trimmed fit finds only that value.
HEAPED = 0.25
# The bulk may bend or twist, by so many squares or products of its first columns, if they are this clear.
MOST_BENDS, CLEAR_BEND = 2, 0.001


@dataclass(frozen=True)
class Bends:
    """Squares and products of pairs of the model's columns, each less its `centres` over its `spreads`."""

    pairs: np.ndarray
    centres: Array
    spreads: Array

    def of(self, piece: FittedRows) -> Array:
        rows = piece.rows
        first, second = ((rows.matrix[:, j] - self.centres[j]) / self.spreads[j] for j in self.pairs.T)
        return first * second if rows.weights is None else first * second * np.sqrt(rows.weights)[:, None]


@dataclass(frozen=True)
class Bulk:
    """The fit to most rows, as a `shift` from the whole fit in its orthonormal basis and any `bends`.

    Attributes:
        members: The places of the sampled rows that it was fitted to.
        limit: An outlier misses it by more than this.
    """

    members: pd.Index
    bends: Bends | None
    shift: Array
    inverse: Array
    sigma: float
    df: int
    limit: float = np.inf

    @classmethod
    def of(cls, fit: Fit, chosen: np.ndarray, least_sigma: float, bends: Bends | None) -> "Bulk":
        sample = fit.sample
        columns, errors = _columns(sample, bends)[chosen], sample.influence.errors[chosen]
        inverse = _inverse(columns.T @ columns)
        shift = inverse @ (errors @ columns)
        df = max(round(len(errors) * (1 - fit.absorbed / fit.n)) - len(shift), 1)
        sigma = max(float(np.linalg.norm(errors - columns @ shift)) / np.sqrt(df), least_sigma)
        return cls(pd.Index(sample.rows.places[chosen]), bends, shift, inverse, sigma, df)

    def errors(self, piece: FittedRows) -> Array:
        return piece.influence.errors - _columns(piece, self.bends) @ self.shift

    def misses(self, piece: FittedRows) -> Array:
        """How far each row lies from this fit, in standard deviations. Small misses ignore leverage."""
        misses = np.abs(self.errors(piece)) / self.sigma
        rows = np.flatnonzero((misses > 2) | (piece.influence.leverage > 0.2))
        columns = _columns(piece, self.bends)[rows]
        leverage = np.einsum("ij,ij->i", columns @ self.inverse, columns)
        inside = self.members.get_indexer(piece.rows.places[rows]) >= 0
        misses[rows] /= np.sqrt(np.maximum(1 + np.where(inside, -leverage, leverage), 1e-6))
        return misses

    def bonferroni(self, rows: int, chance: float) -> float:
        """The miss that any of so many ordinary rows exceeds only with this chance."""
        return float(critical_t(self.df, 1 - chance / rows))


def can_judge(fit: Fit) -> bool:
    return bool(fit.names) and not fit.perfect and fit.df >= FEWEST_SPARE_ROWS


def can_unmask(fit: Fit) -> bool:
    return fit.parameters <= WIDEST_SEARCH and fit.df >= (ROWS_A_COEFFICIENT - 1) * fit.parameters


def bulk(fit: Fit) -> Bulk | None:
    """None if the residuals are too few, or the response has too few values, for any row to be an outlier."""
    sample = fit.sample
    counts = np.unique(fit.observed(sample.rows), return_counts=True)[1]
    if not can_judge(fit) or counts.max() > max(HEAPED * counts.sum(), 3):
        return None
    sizes = np.nan_to_num(np.abs(sample.influence.studentized))
    if not can_unmask(fit):
        return _grown(fit, sizes < sizes.max())
    searched = lots(sample.rows.places) < SEARCHED_ROWS / len(sizes)
    basis, errors = sample.influence.basis[searched], sample.influence.errors[searched]
    start = _trimmed(basis, errors, sample.rows.matrix[searched][:, fit.kept])
    found = _grown(fit, _near(sample, start))
    if (sizes[found.misses(sample) > found.limit] <= UNREMARKABLE).any():
        return _grown(fit, _near(sample, _biweight(basis, errors, found.shift)))
    return found


def bent(fit: Fit, found: Bulk) -> Bulk:
    """The bulk with the bends that its own rows show, so that the ends of a curve are no outliers."""
    sample = fit.sample
    members = found.members.get_indexer(sample.rows.places) >= 0
    values = sample.rows.matrix[members]
    pairs = np.array(list(combinations_with_replacement(fit.kept[:SPLIT_COLUMNS], 2)))
    candidates = Bends(pairs, values.mean(axis=0), np.where(np.ptp(values, axis=0), values.std(axis=0), 1))
    products, best = candidates.of(sample)[members], []
    for _ in range(MOST_BENDS):
        columns, errors = _columns(sample, found.bends)[members], found.errors(sample)[members]
        left = products - columns @ (_inverse(columns.T @ columns) @ (columns.T @ products))
        squares = np.sum(left**2, axis=0) + 1e-6 * np.sum(products**2, axis=0)
        gains = np.nan_to_num(ratio((errors @ left) ** 2, squares * (errors @ errors)))
        f = gains.max() * (found.df - 1) / (1 - gains.max())
        if not f_p_value(f, 1, found.df - 1) * len(pairs) < CLEAR_BEND:
            break
        best.append(gains.argmax())
        found = _grown(fit, members, replace(candidates, pairs=pairs[best]))
    return found


def _columns(piece: FittedRows, bends: Bends | None) -> Array:
    return piece.influence.basis if bends is None else np.hstack([piece.influence.basis, bends.of(piece)])


def _trimmed(basis: Array, errors: Array, predictors: Array) -> Array:
    """Least trimmed squares, by the concentration steps of Rousseeuw and Van Driessen from fixed starts."""
    rows, width = basis.shape
    size = max((rows + width + 1) // 2, round(rows * (1 - MOST)))
    splits = np.vstack([errors, np.einsum("ij,ij->i", basis, basis), predictors.T[:SPLIT_COLUMNS]])
    middles = np.median(splits, axis=1, keepdims=True)
    chosen = np.vstack([np.ones(rows, dtype=bool), splits <= middles, splits >= middles])
    for _ in range(STEPS):
        products = np.array([(part := basis[kept]).T @ part for kept in chosen])
        shifts = (_inverse(products) @ ((chosen * errors) @ basis)[..., None])[..., 0]
        squares = (errors - shifts @ basis.T) ** 2
        smallest = np.partition(squares, size - 1, axis=1)[:, :size]
        chosen = squares <= smallest[:, -1:]
    return shifts[smallest.sum(axis=1).argmin()]


def _biweight(basis: Array, errors: Array, start: Array) -> Array:
    """Tukey's biweight from a high-breakdown start: as resistant, and less swayed by a lucky subset."""
    from statsmodels.robust.norms import TukeyBiweight
    from statsmodels.robust.robust_linear_model import RLM

    # It warns where most rows fit exactly, and then returns that fit.
    with warnings.catch_warnings(action="ignore"):
        return RLM(errors, basis, TukeyBiweight()).fit(start_params=start).params


def _near(sample: FittedRows, shift: Array) -> np.ndarray:
    """The rows within three robust standard deviations of a fit, which passes through some by design."""
    misses = np.abs(sample.influence.errors - sample.influence.basis @ shift)
    return misses <= 3 * np.median(np.sort(misses)[len(shift) - 1 :]) / MEDIAN_SIZE


def _grown(fit: Fit, chosen: np.ndarray, bends: Bends | None = None) -> Bulk:
    """Let in every row that agrees with the chosen ones, and then see which of the others stand apart."""
    sample, rows = fit.sample, len(chosen)
    # Ties show that the response was rounded, and a miss within the rounding is none.
    steps = np.diff(np.sort(fit.observed(sample.rows)))
    rounding = steps[steps > 0].min() / np.sqrt(12) if steps.any() and not steps.all() else 0
    least_sigma = fit.sigma * max(rounding / fit.typical_error, 1e-7)
    for _ in range(STEPS):
        found = Bulk.of(fit, chosen, least_sigma, bends)
        misses = found.misses(sample)
        agreeing = misses <= found.bonferroni(rows, CHANCE_ON_THE_WAY)
        if (agreeing == chosen).all():
            break
        chosen = agreeing
    limit = found.bonferroni(fit.n, CHANCE)
    if np.count_nonzero(misses > limit) > FEW:
        limit = threshold(misses, limit, int(MOST * rows), whole=rows == fit.n)
    return replace(found, limit=limit)


def _inverse(products: Array) -> Array:
    """The ridge lets in any row that the others know nothing about, such as one of a rare level."""
    return np.linalg.inv(products + 1e-12 * np.eye(products.shape[-1]))
