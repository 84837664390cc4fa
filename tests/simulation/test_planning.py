import tracemalloc

import numpy as np
import pytest

import regsim_helpers as rs
from regsim_helpers.analysis import planning

pytestmark = pytest.mark.filterwarnings("ignore:No effect was stated", "ignore:With no intercept")


def grouped(groups):
    return rs.Scenario([0.3], n=10 * groups, groups=groups, icc=0.5)


@pytest.mark.parametrize(
    ("design", "named", "kind"),
    [
        (lambda n: grouped(round(n / 10)), {"cluster": "group"}, "cr3"),
        (lambda n: rs.Scenario([0.3], n=n, serial=0.6), {"time": "time", "lags": 10}, "hac"),
        (lambda n: rs.Scenario([0.3], n=n, noise="heteroscedastic"), {"errors": "hc3"}, "hc3"),
    ],
)
def test_the_planned_rows_give_about_the_power_under_the_real_design(design, named, kind):
    pilot = design(20_000).sample()
    allowed, naive = (
        rs.analyze(pilot, "y", ["x1"], **options).simulate([0.2], reps=2).plan.n_for_power.item()
        for options in (named, {"errors": "classical"})
    )
    assert allowed > 1.7 * naive
    # Stated effects shift the estimates and leave their errors alone.
    draws = rs.simulate(design(int(allowed)), 400, methods=kind).draws
    # The plan is a large-sample one, which may be off by a few points beside the Monte Carlo error of 2.
    assert (draws.conf_low - 0.3 + 0.2 > 0).mean() == pytest.approx(0.8, abs=0.09)


@pytest.mark.parametrize(
    "named",
    [{"cluster": "Manufacturer"}, {"absorb": "Type"}, {"survey_weights": "Passengers"}, {"errors": "auto"}],
)
def test_a_plan_at_the_pilots_size_has_the_pilots_errors(cars, named):
    analysis = rs.analyze(cars, "Price", ["Horsepower", "Width"], **named)
    study, table = analysis.simulate(reps=20_000, precision=0.5), analysis.coefficients.iloc[-2:]
    found = study.performance
    assert (np.abs(found.emp_se - table.se.to_numpy()) < 4 * found.emp_se_mcse).all()
    margins = (table.conf_high - table.estimate).to_numpy()
    assert analysis.simulate(2.0001 * margins, reps=2).plan.n_for_precision.tolist() == [93, 93]
    assert "design effect" in repr(study)


def test_a_plan_refuses_what_its_pilot_cannot_tell(cars):
    with pytest.raises(rs.InputError, match="at least 31"):
        rs.analyze(cars, "Price", ["Width"], cluster="Type").simulate(n=20)
    with pytest.raises(rs.InputError, match="reps is past"):
        rs.analyze(cars, "Price", ["Width"], cluster="Type").simulate(reps=1e30)
    alone = cars.assign(first=np.arange(93) == 0)
    with pytest.raises(rs.InputError, match='gives none for "first'):
        rs.analyze(alone, "Price", ["Width", "first"], errors="hc3").simulate()


def test_a_plan_warns_of_groups_that_were_not_named():
    with pytest.warns(rs.AnalysisWarning, match='as independent.*"group"'):
        rs.analyze(grouped(30).sample(), "y", ["x1"]).simulate([0.3], reps=2)


def test_slope_by_slope_gives_the_rates_of_whole_data_sets(cars, monkeypatch):
    analysis = rs.analyze(cars, "Price", ["Horsepower", "Width"])
    whole = analysis.simulate(n=8, reps=40_000).plan
    monkeypatch.setattr(planning, "WIDEST_SIMULATED", 1)
    alone = analysis.simulate(n=8, reps=40_000).plan
    for rate in planning.RATES:
        error = np.hypot(whole[f"{rate}_mcse"], alone[f"{rate}_mcse"])
        assert ((whole[rate] - alone[rate]).abs() <= 4 * error).all(), rate


@pytest.mark.parametrize(("columns", "reps"), [(200, 200), (500, 2000)])
def test_a_wide_plan_keeps_no_matrix_for_each_data_set(columns, reps):
    analysis = rs.analyze(rs.Scenario(np.ones(columns), n=700).sample(), "y")
    tracemalloc.start()
    analysis.simulate(reps=reps)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * columns**2 * min(reps / 2, 200)


def test_the_scale_of_survey_weights_has_no_say_in_a_plan(salaries):
    plans = [
        rs.analyze(salaries.assign(w=scale * salaries["yrs.since.phd"]), "salary ~ sex", survey_weights="w")
        .simulate([5000], sigma=20_000, reps=50)
        .plan.select_dtypes("number")
        for scale in (1, 1000)
    ]
    np.testing.assert_allclose(*(plan.astype(float) for plan in plans))


def test_a_plan_needs_noise_and_says_nothing_of_the_reference_matrix(salaries):
    a = rs.analyze(salaries, "salary ~ rank + sex - 1")
    assert "rm_r" not in str(a.simulate(reps=2))
    with pytest.raises(rs.InputError, match="sigma must be positive"):
        a.simulate(sigma=0)
