"""Errors for rows in order of time."""

from dataclasses import replace

import numpy as np

from ..groups import group_sums
from ..moments import Array
from ..ols import critical_t
from .matrix import Covariance, Residuals

# So many cosines, times n to the power 2/3. More would narrow the interval, but miss slow swings.
COSINES = 0.4
# Whitening divides by 1 − ρ, so ρ is held below this.
MOST_PERSISTENCE = 0.97
# The cosines see a longer gap as one of this many steps, which keeps their series short.
LONGEST_GAP = 8
# A longer series is summed over runs of neighbours first, which slow cosines cannot tell.
LONGEST_SERIES = 100_000
# Below this correlation of neighbouring residuals the cosines suffice. It also spares a model with a lagged
# response, whose residuals are white and whose fit to differences is biased.
PERSISTENT = 0.4
# The squared margin holds the filtered fit's, and this many times its squared distance. On pairs of real
# series more than 2 widened the intervals and covered no better.
REACH = 2


def hac(rows: Residuals) -> Covariance:
    if rows.lags is not None:
        return newey_west(rows, rows.lags)
    return replace(cosine(rows), rivals=tuple(filter(None, [_beside_filtered(rows)])))


def newey_west(rows: Residuals, lags: int) -> Covariance:
    """Bartlett's weights on the pairs of rows that are up to `lags` steps apart."""
    places = _places(rows, lags + 1)
    scores = rows.scores(places, int(places.max()) + 1)
    # The squares of all moving sums hold each pair as often as its weight says.
    running = np.cumsum(np.pad(scores, ((0, 0), (lags + 1, lags))), axis=1)
    sums = running[:, lags + 1 :] - running[:, : -lags - 1]
    factor = 1 if rows.correction == "none" else rows.n / rows.df
    return Covariance("hac", "Newey–West", factor * sums @ sums.T / (lags + 1), rows.df)


def cosine(rows: Residuals) -> Covariance:
    """The scores' variance along the slowest cosines, after an AR(1) filter has whitened them."""
    from scipy.fft import dct

    places = _places(rows, LONGEST_GAP)
    times = np.count_nonzero(np.bincount(places))
    places //= int(places.max()) // LONGEST_SERIES + 1
    pieces = rows.each(lambda piece: piece.basis.T * np.nan_to_num(piece.deleted))
    scores = group_sums(pieces, places, int(places.max()) + 1)
    count = int(np.clip(round(COSINES * times ** (2 / 3)), 1, max(scores.shape[1] // 4, 1)))
    back, series, persistence = _by_persistence(scores)
    persistence = np.clip(persistence, 0, MOST_PERSISTENCE)[:, None]
    white = (series[:, 1:] - persistence * series[:, :-1]) / (1 - persistence)
    waves = back @ dct(white, norm="ortho")[:, 1 : count + 1]
    pinned = sum(rows.each(lambda piece: (alone := piece.basis[piece.leverage == 1]).T @ alone))
    return Covariance(
        "hac", "HAC", scores.shape[1] / count * waves @ waves.T, count, np.asarray(pinned), few_parts=True
    )


def _beside_filtered(rows: Residuals) -> Covariance | None:
    """Errors that reach the fit to the series' changes (Prais–Winsten), and that fit's own interval.

    A short series that wanders hides its slowest swings from its residuals, and so from the cosines. The
    filtered fit does not rest on those swings, so its distance from least squares shows what they did.
    """
    assert rows.steps is not None
    if rows.n > LONGEST_SERIES:
        return None
    order = np.argsort(rows.steps, kind="stable")
    intervals = np.diff(rows.steps[order])
    if not intervals.all():
        return None
    series = np.hstack(list(rows.each(lambda piece: np.vstack([piece.basis.T, piece.errors]))))[:, order]
    near = intervals == 1

    def persistence(errors: Array) -> float:
        return 1 - np.mean(np.diff(errors)[near] ** 2) / (2 * errors.var() or np.nan)

    if not (near.any() and persistence(series[-1]) > PERSISTENT):
        return None
    rho = 1 - 1 / rows.n
    # The first round fits differences. Its residuals show what persistence least squares took for a slope.
    for _ in range(2):
        kept = np.append(0, rho**intervals)
        white = (series - kept * np.roll(series, 1, axis=1)) / np.sqrt(1 - kept**2)
        solver = np.linalg.pinv(white[:-1].T)
        shift = solver @ white[-1]
        rho = persistence(series[-1] - shift @ series[:-1])
        # A series of n rows understates ρ by about (1 + 3ρ) / n.
        rho = float(np.clip(rho + (1 + 3 * rho) / rows.n, 0, 1 - 1 / rows.n))
    scores = solver * (white[-1] - shift @ white[:-1])
    matrix = REACH * np.outer(shift, shift) / critical_t(rows.df) ** 2 + rows.n / rows.df * scores @ scores.T
    return Covariance("hac", "HAC", matrix, rows.df)


def _places(rows: Residuals, longest_gap: int) -> np.ndarray:
    """Each row's place in a series with zeros in its gaps."""
    assert rows.steps is not None
    steps, at = np.unique(rows.steps, return_inverse=True)
    return np.append(0, np.cumsum(np.minimum(np.diff(steps), longest_gap), dtype=np.intp))[at]


def _by_persistence(scores: Array) -> tuple[Array, Array, Array]:
    """Uncorrelated mixtures of the scores: the way back from them, their series, and each one's ρ.

    They are the same however the model's columns are ordered or scaled.
    """
    sizes, axes = np.linalg.eigh(scores @ scores.T)
    real = sizes > 1e-14 * sizes[-1]
    roots, axes = np.sqrt(sizes[real]), axes[:, real]
    unit = (axes / roots).T @ scores
    lagged = unit[:, 1:] @ unit[:, :-1].T
    persistence, turn = np.linalg.eigh((lagged + lagged.T) / 2)
    return axes * roots @ turn, turn.T @ unit, persistence
