"""Subsets, Shapley shares and their rivals against brute force on the rows."""

from functools import cache
from itertools import permutations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import hadamard
from scipy.stats import chisquare

from regsim_helpers.core.importance import orders
from regsim_helpers.core.importance.orders import draw_orders
from regsim_helpers.core.importance.other_measures import OtherMeasures
from regsim_helpers.core.importance.sampled_shapley import SampledShapley, in_term_order
from regsim_helpers.core.importance.shapley import shapley
from regsim_helpers.core.moments import Moments
from regsim_helpers.core.subsets import best as subsets
from regsim_helpers.core.subsets import branch_and_bound as pruning
from regsim_helpers.core.subsets.every import best_of_each_size
from regsim_helpers.core.term_sets import Terms, members, set_of
from tests.core.subset_table import subset_r2


def problem(seed, count):
    """Rows and terms with, by chance, factors, a hierarchy, exact relations and columns always in."""
    rng = np.random.default_rng(seed)
    widths = rng.choice([1, 1, 2, 3], count) if rng.random() < 0.6 else np.ones(count, int)
    p = widths.sum() + rng.integers(2)
    x = rng.normal(size=(3 * p, p)) @ (np.eye(p) + rng.random() * rng.normal(size=(p, p)))
    x += rng.integers(3) * rng.normal(size=(3 * p, 1))
    for _ in range(rng.integers(3)):
        target, *sources = rng.choice(p, rng.integers(1, 5), replace=False)
        x[:, target] = x[:, sources].sum(axis=1) + 0.3
    y = x @ [np.ones(p), rng.normal(size=p)][rng.integers(2)] + rng.choice([0.1, 3]) * rng.normal(size=3 * p)
    needs, order = [0] * count, rng.permutation(count).tolist()
    for place in np.sort(rng.integers(2, count, rng.choice([0, 2, 4]))):
        for parent in rng.choice(order[:place], 2).tolist():
            needs[order[place]] |= 1 << parent | needs[parent]
    *columns, always = np.split(np.arange(p), widths.cumsum())
    return np.column_stack([x, y]), Terms([own.tolist() for own in columns], needs, always.tolist())


def refitter(rows, terms):
    centred = rows - rows.mean(axis=0)

    @cache
    def r2(chosen):
        x, y = centred[:, terms.positions(members(chosen))], centred[:, -1]
        basis, values, _ = np.linalg.svd(x, full_matrices=False)
        return np.sum((y @ basis[:, values > 1e-9]) ** 2) / (y @ y)

    return r2


def allowed(terms, chosen):
    return all(terms.needs[i] & ~chosen == 0 for i in members(chosen))


def allowed_orders(terms):
    for order in permutations(range(len(terms))):
        if all(terms.needs[i] & ~set_of(order[:turn]) == 0 for turn, i in enumerate(order)):
            yield order


def sampled(moments, terms, rounds, seed=0):
    turns = draw_orders(terms, rounds, np.random.default_rng(seed))
    return SampledShapley.of(in_term_order(moments, terms), terms, turns, lambda done: None)


@pytest.mark.parametrize("seed", range(30))
def test_shares_are_mean_gains_over_the_allowed_orders(seed):
    rows, terms = problem(seed, 5)
    r2, moments = refitter(rows, terms), Moments.from_rows(rows)
    gains = [
        np.diff([r2(set_of(order[:turn])) for turn in range(6)])[np.argsort(order)]
        for order in allowed_orders(terms)
    ]
    exact, estimate = np.mean(gains, axis=0), sampled(moments, terms, 300)
    assert_allclose(shapley(moments, terms), exact, atol=1e-11)
    assert (np.abs(estimate.shares - exact) < 4.5 * estimate.error + 1e-9).all()
    assert OtherMeasures(moments, terms).pratt().sum() == pytest.approx(r2(31) - r2(0), abs=1e-10)
    early, late = terms.needs, [31 & ~waiting & ~(1 << i) for i, waiting in enumerate(terms.needed_by)]
    for ours, before in zip(OtherMeasures(moments, terms).first_and_last(), [early, late], strict=True):
        assert_allclose(ours, [r2(s | 1 << i) - r2(s) for i, s in enumerate(before)], atol=1e-10)


@pytest.mark.parametrize("seed", range(10))
def test_every_subset_matches_a_refit(seed):
    rows, terms = problem(seed, 7)
    r2 = refitter(rows, terms)
    expected = [r2(chosen) if allowed(terms, chosen) else np.nan for chosen in range(2**7)]
    assert_allclose(subset_r2(Moments.from_rows(rows), terms), expected, atol=1e-11)


@pytest.mark.parametrize("seed", range(60))
def test_pruning_finds_what_trying_all_finds(seed, monkeypatch):
    monkeypatch.setattr(subsets, "FEW", 2)
    monkeypatch.setattr(pruning, "BATCH", 2**13)
    rows, terms = problem(seed, 12)
    moments, settled = Moments.from_rows(rows), []
    best, unexplained = subsets.best_subsets(moments, terms, settled.append)
    inside, r2 = best_of_each_size(moments, terms)
    assert_allclose(1 - unexplained, r2, atol=1e-11)
    assert best == [np.flatnonzero(row).tolist() for row in inside]
    assert sum(settled) == 2**12


def test_a_batch_gives_what_each_data_set_gives_alone():
    rows = np.random.default_rng(1).normal(size=(3, 500, 20, 9))
    rows[1, 7, :, 2] = rows[1, 7, :, 0]
    batch = Moments.from_rows(rows)
    shares, (inside, r2) = shapley(batch), best_of_each_size(batch)
    for index in [(0, 0), (1, 7), (2, 499)]:
        assert_allclose(shares[index], shapley(batch[index]), atol=1e-13)
        table = subset_r2(batch[index])
        assert_allclose(
            r2[index], [table[np.bitwise_count(np.arange(256)) == k].max() for k in range(9)], atol=1e-13
        )
        assert_allclose(table[inside[index] @ 2 ** np.arange(8)], r2[index], atol=1e-13)


def test_exact_ties_go_to_the_earlier_terms_without_trying_them_all():
    design = hadamard(64)[:, 1:].astype(float)
    rows = np.column_stack([design[:, :40], design[:, :41].sum(axis=1)])
    best, _ = subsets.best_subsets(Moments.from_rows(rows))
    assert best == [list(range(size)) for size in range(41)]


def test_drawn_orders_are_uniform_over_the_allowed_ones():
    terms = Terms([[j] for j in range(6)], [0, 0, 0, 0b11, 0b110, 0])
    turns = draw_orders(terms, 12_000, np.random.default_rng(2))[:, 0]
    drawn, counts = np.unique(turns.argsort(axis=1), axis=0, return_counts=True)
    assert list(map(tuple, drawn)) == list(allowed_orders(terms))
    assert chisquare(counts).pvalue > 1e-3


def test_the_error_of_sampled_shares_is_their_spread():
    rows, terms = problem(3, 9)
    moments = Moments.from_rows(rows)
    runs = [sampled(moments, terms, 20, seed) for seed in range(150)]
    misses = np.array([run.shares for run in runs]) - shapley(moments, terms)
    assert np.mean(misses**2) / np.mean([run.error**2 for run in runs]) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("seed", range(8))
def test_inserting_each_term_at_every_depth_gives_the_exact_shares_on_average(seed, monkeypatch):
    monkeypatch.setattr(orders, "WIDE", 0)
    monkeypatch.setattr("regsim_helpers.core.importance.insertion.CUTS", 5)
    rows, terms = problem(seed, 8)
    moments = Moments.from_rows(rows)
    exact, estimate = shapley(moments, terms), sampled(moments, terms, 200)
    assert (np.abs(estimate.shares - exact) <= 4.5 * estimate.error + 1e-6).all()
    assert estimate.shares.sum() == pytest.approx(exact.sum(), abs=1e-6)


def test_the_error_of_a_wide_model_s_shares_is_honest():
    """Predictors that all measure one thing gain nearly all of their share in the first few turns."""
    count, rho = 150, 0.5
    correlation = np.full((count + 1, count + 1), rho) + (1 - rho) * np.eye(count + 1)
    noise = np.random.default_rng(0).normal(size=(400, count + 1))
    moments = Moments.from_rows(noise @ np.linalg.cholesky(correlation).T)
    terms = Terms.of(moments, None)
    runs = [sampled(moments, terms, 16, seed) for seed in range(12)]
    shares, errors = np.array([run.shares for run in runs]), np.array([run.error for run in runs])
    assert np.median(errors.mean(axis=0) / shares.std(axis=0, ddof=1)) == pytest.approx(1, abs=0.15)
    assert np.median(errors / shares) < 0.1


@pytest.mark.parametrize("seed", range(6))
def test_a_wide_term_leaves_by_one_factorisation_as_by_rotations(seed, monkeypatch):
    rows, terms = problem(seed, 6)
    rotated = subset_r2(Moments.from_rows(rows), terms)
    monkeypatch.setattr("regsim_helpers.core.subsets.every.WIDE_TERM", 1)
    assert_allclose(subset_r2(Moments.from_rows(rows), terms), rotated, atol=1e-11)
