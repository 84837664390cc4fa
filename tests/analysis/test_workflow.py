"""Refitting, comparing, predicting, adjusting and planning."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")


@pytest.mark.parametrize("weights", [None, "Length"])
def test_closed_forms_match_real_refits(cars, weights):
    analysis = rs.analyze(cars, "Price ~ Weight + Origin + Horsepower", weights=weights)
    for label in [0, 27, 58]:
        moved, without = analysis.changes(label), analysis.refit(without=label)
        scale = analysis.coefficients.se * without.fit["sigma"] / analysis.fit["sigma"]
        np.testing.assert_allclose(analysis.dfbetas.loc[label], (moved.before - moved.after) / scale)
    assert analysis.rows.r2_contribution.sum() == pytest.approx(analysis.fit["r2"])


def test_flags_single_out_a_planted_outlier():
    data = rs.Scenario([1, 2], n=40).sample().set_axis([f"r{i}" for i in range(40)])
    data.loc["r7"] = [3.5, 3.5, -10]
    analysis = rs.analyze(data, "y")
    rows = analysis.rows
    for flags in [rows.beyond_3sd, rows.influential, rows.outlier_p < 0.05]:
        assert list(rows.index[flags]) == ["r7"]
    as_dummy = rs.analyze(data.assign(odd=data.index == "r7"), "y").coefficients.p["odd"]
    assert rows.outlier_p["r7"] == pytest.approx(40 * as_dummy)
    pd.testing.assert_frame_equal(
        analysis.refit(rows.influential).coefficients, rs.analyze(data.drop("r7"), "y").coefficients
    )
    with pytest.raises(rs.InputError, match="no row labelled 7"):
        analysis.refit(without=[7])


def test_a_mask_must_have_the_analysis_s_own_labels(cars, tmp_path):
    cars.to_csv(tmp_path / "cars.csv", index=False)
    analysis = rs.analyze(tmp_path / "cars.csv", "Price ~ Weight")
    with pytest.raises(rs.InputError, match="other row labels"):
        analysis.refit(cars.Weight > 4000)
    assert analysis.refit(analysis.model_matrix.Weight > 4000).model_matrix.Weight.max() <= 4000


def test_a_label_of_several_levels_is_one_row(cars):
    analysis = rs.analyze(cars.set_index(["Manufacturer", "Model"]), "Price ~ Weight")
    assert analysis.refit(analysis.rows.cooks.idxmax()).fit["n"] == 92


def test_a_coefficient_that_loses_its_reference_level_is_not_compared(cars):
    moved = rs.analyze(cars, "Price ~ DriveTrain + Weight").changes(cars.DriveTrain == "4WD")
    assert list(moved.index[moved.after.notna()]) == ["Weight"]


def test_compare_uses_the_same_rows_in_either_order(cars):
    small, large = rs.analyze(cars, "Price ~ Weight"), rs.analyze(cars, "Price ~ Weight + Luggage.room")
    with pytest.warns(rs.AnalysisWarning, match="82 rows"):
        forward, backward = rs.compare(small, large), rs.compare(large, small)
    assert forward.n.tolist() == [82, 82]
    for table in [forward, backward]:
        assert table.p.iloc[1] == pytest.approx(large.coefficients.p["Luggage.room"])
    assert forward.relative_likelihood.min() == pytest.approx(np.exp(-abs(forward.aic.diff().iloc[1]) / 2))


def test_nesting_is_judged_by_the_columns_not_their_names(cars):
    line, levels, other = (
        rs.analyze(cars, f"Price ~ {x}") for x in ["Passengers", "C(Passengers)", "Weight + Width"]
    )
    table = rs.compare(line=line, other=other, levels=levels)
    assert table.f.notna().tolist() == [False, False, True]
    assert table.against["levels"] == "line"
    with pytest.raises(rs.InputError, match="response"):
        rs.compare(line, rs.analyze(cars, "log(Price) ~ Weight"))


def test_hidden_extrapolation_is_flagged(cars):
    analysis = rs.analyze(cars, "Price", ["Weight", "Width"])
    new = analysis.predict({"weight ": [3000, 1800, 6000, np.nan], "Width": [69, 77, 69, 69]})
    assert new.extrapolated.tolist() == [False, True, True, False]
    assert new.hidden.tolist() == [False, True, False, False]
    assert new["fit"].isna().tolist() == [False, False, False, True]
    assert not analysis.predict(cars).extrapolated.any()


def test_a_row_that_breaks_an_exact_relation_is_an_extrapolation(cars):
    analysis = rs.analyze(cars.assign(kg=cars.Weight * 0.4536), "Price", ["Weight", "kg"])
    assert analysis.predict({"Weight": [3000] * 2, "kg": [3000 * 0.4536, 1000]}).hidden.tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("formula", "new", "cause"),
    [
        ("Price ~ Origin", {"Origin": "Mars"}, "Origin.*Mars|Mars.*Origin"),
        ("Price ~ C(Passengers)", {"Passengers": 3}, 'Passengers.*"3"'),
        ("Price ~ Weight + Width", {"Weight": 3000}, "Width"),
        ("Price ~ Weight", {"Weight": np.inf}, "infinite"),
        ("Price ~ lag(Weight)", {"Weight": 3000}, "other rows"),
    ],
)
def test_rows_that_cannot_be_predicted_are_refused(cars, formula, new, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.analyze(cars, formula).predict(new)


def test_a_weighted_prediction_interval_needs_the_weight(cars):
    analysis = rs.analyze(cars, "Price ~ Weight", weights="Length")
    with pytest.warns(rs.AnalysisWarning, match="Length"):
        new = analysis.predict({"Weight": 3000})
    assert new.iloc[0][["conf_low", "pred_low"]].isna().tolist() == [False, True]


def test_the_lecture_s_salary_gap_by_adjustment_and_by_strata(salaries):
    analysis = rs.analyze(salaries, "salary ~ sex + rank", reference={"sex": "Male", "rank": "Prof"})
    estimates = analysis.confounding("sex", by="rank").estimate
    assert estimates[["unadjusted", "adjusted"]].tolist() == pytest.approx([-14_100, -4_940], rel=2e-3)
    means = salaries.pivot_table("salary", "rank", "sex")
    np.testing.assert_allclose(estimates.iloc[2:], means.Female - means.Male)


def test_a_number_is_stratified_at_its_quartiles(cars):
    table = rs.analyze(cars, "Price ~ Width + Luggage.room").confounding("Width")
    assert len(table) == 6
    assert table.n.iloc[0] == table.n.iloc[1] == table.n.iloc[2:].sum() == 82


def test_collinear_groups_are_kept_apart():
    data = rs.paper_scenarios([0.95], [20])[0].sample()
    analysis = rs.analyze(data.assign(x8=data.x8 + 1e6, x9=data.x9 + 1e6), "y")
    assert analysis.collinear_groups == [("x1", "x2", "x3", "x4"), ("x5", "x6", "x7")]
    assert rs.analyze(rs.paper_scenarios([0.6], [20])[0].sample(), "y").collinear_groups == []


def test_condition_indices_are_belsley_s(cars):
    table = rs.analyze(cars, "Price", ["Weight", "Width"]).condition_indices()
    matrix = np.column_stack([np.ones(93), cars.Weight, cars.Width])
    values, vectors = np.linalg.eigh((scaled := matrix / np.linalg.norm(matrix, axis=0)).T @ scaled)
    parts = (vectors**2 / values)[:, ::-1]
    np.testing.assert_allclose(table.condition_index, np.sqrt(values[-1] / values[::-1]))
    np.testing.assert_allclose(table.iloc[:, 1:].T, parts / parts.sum(axis=1, keepdims=True), atol=1e-9)


@pytest.mark.parametrize("level", [0.95, 0.99])
def test_the_planned_n_gives_the_planned_power(cars, level):
    analysis = rs.analyze(cars, "Price", ["Weight", "Width"], level=level)
    with pytest.warns(rs.AnalysisWarning, match='"Width".*optimistic'):
        plan = analysis.simulate({"Weight": 0.003}).plan
    se = analysis.coefficients.se["Weight"] * np.sqrt(93 / plan.n_for_power["Weight"])
    assert 0.003 / se == pytest.approx(stats.norm.ppf([0.8, (1 + level) / 2]).sum(), rel=0.02)
    assert plan.source.tolist() == ["stated", "fitted (optimistic)"]
    larger = analysis.simulate({"Weight": 0.003}, n=plan.n_for_power["Weight"], reps=20_000).plan.loc[
        "Weight"
    ]
    assert larger.power == pytest.approx(0.8, abs=4 * larger.power_mcse)


def test_factors_keep_their_observed_rows_in_a_plan(salaries):
    analysis = rs.analyze(salaries, "salary ~ sex + rank")
    performance = analysis.simulate([5000, 0, 0], reps=20_000).performance
    gaps = performance.emp_se - analysis.coefficients.se.iloc[1:].to_numpy()
    assert (gaps.abs() < 4 * performance.emp_se_mcse).all()
