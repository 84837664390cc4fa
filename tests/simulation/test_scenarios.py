import numpy as np
import pytest
from scipy import stats

import regsim_helpers as rs
from regsim_helpers.simulation.theory import Theory

CORRELATION = [[1, 0.8, 0.2], [0.8, 1, 0], [0.2, 0, 1]]


def scenario(**changes):
    return rs.Scenario(
        **{"coefficients": [1, -2, 0.5], "correlation": CORRELATION, "sigma": 3, "n": 9} | changes
    )


def fixed():
    return rs.FixedDesign(rs.Moments.from_rows(scenario().sample().to_numpy()), [1, -2, 0.5], 3, n=14)


@pytest.mark.parametrize(
    ("design", "options"),
    [(scenario(), {}), (scenario(), {"method": "rows"}), (scenario(), {"folds": 4}), (fixed(), {})],
)
def test_estimates_and_t_have_their_exact_distributions(design, options):
    draws = rs.simulate(design, reps=8000, seed=3, **options).draws.query("term == 'x1'")
    assert stats.kstest(draws.estimate, Theory(design).distribution("x1").cdf).pvalue > 1e-4
    assert stats.kstest((draws.estimate - draws.true) / draws.se, stats.t(design.n - 4).cdf).pvalue > 1e-4


@pytest.mark.parametrize("design", [scenario(n=12, sigma=1), fixed()])
def test_theory_agrees_with_the_simulated_rates(design):
    ours, exact = rs.simulate(design, reps=40_000).performance, Theory(design).table()
    for simulated, true in {"power": "power", "wrong_sign": "wrong_sign", "emp_se": "sd"}.items():
        gaps = np.abs(ours[simulated] - exact[true].to_numpy())
        assert (gaps < 4 * ours[f"{simulated}_mcse"] + 1 / 40_000).all(), simulated


def test_the_rows_needed_are_the_fewest_that_do():
    theory = Theory(scenario(n=50))
    needed = theory.rows_needed(power=0.9, precision=0.25)
    assert (theory.power(needed.n_for_power.to_numpy()) >= 0.9).all()
    assert (theory.power(needed.n_for_power.to_numpy() - 1) < 0.9).all()
    assert (theory.margin(needed.n_for_precision.to_numpy()) <= 0.25 * np.abs([1, -2, 0.5])).all()
    assert (theory.margin(needed.n_for_precision.to_numpy() - 1) > 0.25 * np.abs([1, -2, 0.5])).all()


def test_rows_and_exact_draws_agree_on_the_distorted_design():
    design = rs.paper_scenarios([0.6], [100], n=100, distorted=True)
    rows, exact = (
        rs.simulate(design, 1500, method=m).draws.query("term == 'x2'") for m in ["rows", "moments"]
    )
    for column in ["estimate", "se", "vif", "ei", "rm_r"]:
        assert stats.ks_2samp(rows[column], exact[column]).pvalue > 1e-4, column


@pytest.mark.parametrize(
    "design", [scenario(n=10**5, means=[5, 0, 2], sds=2), *rs.paper_scenarios([0.9], [20], 10**5, True)]
)
def test_a_long_sample_has_the_population_moments(design):
    rows, population = design.sample(), design.population()
    sds = np.sqrt(population.covariance.diagonal())
    np.testing.assert_allclose((rows.mean() - population.means) / sds, 0, atol=0.02)
    np.testing.assert_allclose(rows.std(), sds, rtol=0.02)
    np.testing.assert_allclose(rows.corr(), population.correlation, atol=0.02)


def test_other_noise_keeps_its_sd_and_has_its_shape():
    def errors(noise):
        rows = scenario(n=400_000, noise=noise).sample()
        return rows.y - rows.drop(columns="y") @ [1, -2, 0.5], rows.x1

    heavy, uneven, x1 = errors("heavy_tailed")[0], *errors("heteroscedastic")
    assert [heavy.std(), uneven.std()] == pytest.approx([3, 3], rel=0.02)
    assert stats.kurtosis(heavy) > 2
    assert uneven[x1 > 2].std() > 3 * uneven[x1 < 0].std()


def test_a_long_data_set_is_made_in_pieces(monkeypatch):
    monkeypatch.setattr("regsim_helpers.simulation.design.PIECE_NUMBERS", 40)
    design = scenario(n=25)
    draws = rs.simulate(design, reps=400, method="rows").draws.query("term == 'x1'")
    assert stats.kstest(draws.estimate, Theory(design).distribution("x1").cdf).pvalue > 1e-4


def test_blocks_refuse_rows_that_they_would_split():
    with pytest.raises(rs.InputError, match="independent rows"):
        rs.Blocks([scenario(), scenario(serial=0.5)])


def noise_of(rows):
    return rows.y - rows[["x1", "x2", "x3"]] @ [1, -2, 0.5]


def test_own_noise_sees_the_predictors_and_is_scaled_by_sigma():
    rows = scenario(n=50, means=4, sds=2, noise=lambda rng, x: x[:, 1] ** 2).sample()
    np.testing.assert_allclose(noise_of(rows), 3 * rows.x2**2)
    with pytest.raises(rs.InputError, match="must be 9 numbers"):
        rs.simulate(scenario(noise=lambda rng, x: rng.normal()))


def test_groups_share_the_stated_part_of_the_variance():
    rows = scenario(n=200_000, groups=100_000, icc=[0.6, 0.2]).sample()
    for values, icc, sd in [(rows.x2, 0.6, 1), (noise_of(rows), 0.2, 3)]:
        assert np.corrcoef(values[::2], values[1::2])[0, 1] == pytest.approx(icc, abs=0.015)
        assert values.std() == pytest.approx(sd, rel=0.01)
    assert rows.x1.corr(rows.x2) == pytest.approx(0.8, abs=0.01)
    assert (rows.group.value_counts() == 2).all()


def test_a_series_is_stationary_and_starts_afresh_in_each_group():
    rows = scenario(n=150_001, groups=50_000, serial=[0, 0.8]).sample()
    by_time = rows.assign(e=noise_of(rows)).pivot(index="group", columns="time")
    errors = by_time.e[[1, 2, 3]]
    np.testing.assert_allclose(errors.std(), 3, rtol=0.015)
    np.testing.assert_allclose(errors.corr()[1], [1, 0.8, 0.64], atol=0.015)
    assert [errors[1].corr(errors[3].shift()), by_time.x1[1].corr(by_time.x1[2])] == pytest.approx(
        [0, 0], abs=0.02
    )


def test_a_predictor_keeps_its_name_beside_the_response_and_the_group():
    rows = scenario(names=["y", "group", "z"], groups=3).sample()
    assert list(rows) == ["y", "group", "z", "y_", "group_"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"icc": 0.3}, "how many groups"),
        ({"groups": 3, "icc": 1}, "below 1"),
        ({"groups": 10}, "cannot fill"),
        ({"serial": -1}, "between -1 and 1"),
        ({"serial": [0.1, 0.2, 0.3]}, "or two"),
        ({"correlation": -0.6}, "not positive definite"),
        ({"correlation": 1}, "not positive definite"),
        ({"correlation": np.eye(2)}, "3 × 3"),
        ({"correlation": np.triu(CORRELATION)}, "symmetric"),
        ({"correlation": 2 * np.eye(3)}, "diagonal"),
        ({"n": 4}, "too few"),
        ({"n": 10.5}, "whole number"),
        ({"sigma": 1e-320}, "Change its unit"),
        ({"sigma": -1}, "negative"),
        ({"means": [1, 2]}, "length 2"),
        ({"sds": 0}, "positive"),
        ({"coefficients": [1, np.nan, 2]}, "missing or infinite"),
        ({"noise": "heavy"}, "heavy_tailed"),
        ({"names": ["a", "a", "b"]}, "different names"),
    ],
)
def test_bad_scenarios_are_refused_with_the_cause(changes, cause):
    with pytest.raises(rs.InputError, match=cause):
        scenario(**changes)
