import numpy as np
import pytest

from regsim_helpers.core.moments import Moments
from regsim_helpers.core.ols import OLS


def assert_same(one, other):
    np.testing.assert_allclose(one.means, other.means, rtol=1e-11, atol=1e-12)
    np.testing.assert_allclose(one.cross_products, other.cross_products, rtol=1e-9, atol=1e-9)
    np.testing.assert_allclose([one.n, one.weight], [other.n, other.weight])


@pytest.mark.parametrize("n", [3, 40, 1500, 70_000])
def test_moments_are_the_weighted_means_and_covariances(n):
    rng = np.random.default_rng(n)
    rows, weights = rng.normal(5, 2, (n, 5)), rng.uniform(0.5, 3, n)
    moments = Moments.from_rows(rows, weights)
    np.testing.assert_allclose(moments.means, np.average(rows, axis=0, weights=weights))
    expected = np.cov(rows.T, aweights=weights, ddof=0) * weights.sum()
    np.testing.assert_allclose(moments.cross_products, expected, atol=1e-7)
    assert not np.tril(moments.factor, -1).any()


@pytest.mark.parametrize("seed", range(8))
def test_any_split_merges_back_into_the_whole(seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(60, 4)) + np.arange(60)[:, None]
    parts = np.split(rows, np.sort(rng.integers(0, 61, size=4)))
    assert_same(Moments.pooled(map(Moments.from_rows, parts)), Moments.from_rows(rows))


def test_counts_resample_the_parts():
    parts = np.random.default_rng(0).normal(size=(3, 10, 4))
    resamples = Moments.from_rows(parts).merged(np.array([[2, 0, 1], [0, 1, 0]]))
    assert_same(resamples[0], Moments.from_rows(np.concatenate(parts[[0, 0, 2]])))
    assert_same(resamples[1], Moments.from_rows(parts[1]))


def test_a_large_offset_costs_no_digits():
    rows = np.random.default_rng(1).integers(0, 1000, (200_000, 3)).astype(float)
    shifted = OLS(Moments.from_rows(rows + 1.7e12)).slopes
    np.testing.assert_allclose(shifted, OLS(Moments.from_rows(rows)).slopes, atol=1e-8)


@pytest.mark.parametrize("seed", range(5))
def test_batches_subsets_and_the_origin_agree_with_plain_least_squares(seed):
    rows = np.random.default_rng(seed).normal(2, 1, (2, 3, 25, 5))
    moments, x, y = Moments.from_rows(rows), rows[1, 2, :, :-1], rows[1, 2, :, -1]
    with_ones = np.linalg.lstsq(np.column_stack([np.ones(25), x[:, [3, 0]]]), y)[0]
    fit = OLS(moments.subset([3, 0]))
    np.testing.assert_allclose([fit.intercept[1, 2], *fit.slopes[1, 2]], with_ones)
    np.testing.assert_allclose(OLS(moments.through_origin()).slopes[1, 2], np.linalg.lstsq(x, y)[0])


@pytest.mark.parametrize("closeness", 10.0 ** -np.arange(0, 7, 0.5))
@pytest.mark.parametrize("weighted", [False, True])
def test_summed_products_cost_no_digits_on_either_side_of_the_switch_to_qr(closeness, weighted):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(3000, 1)) + closeness * rng.normal(size=(3000, 3))
    rows = np.column_stack([x, x.sum(axis=1) + closeness * rng.normal(size=3000)]) + 100
    weights = rng.uniform(1, 3, 3000) if weighted else None
    pieces = [slice(start, start + 700) for start in range(0, 3000, 700)]
    ours = Moments.from_pieces(lambda: ((rows[s].copy(), weights[s] if weighted else None) for s in pieces))
    ours, by_qr = OLS(ours), OLS(Moments.from_rows(rows, weights))
    # QR itself is good to the rounding of the data, over the closeness of its columns.
    tolerance = max(1e-11, 1e-14 / closeness)
    for name in ["slopes", "se", "rss"]:
        np.testing.assert_allclose(getattr(ours, name), getattr(by_qr, name), rtol=tolerance)
