"""Effects, and predictions in own units. R's values are from marginaleffects 0.32 and sandwich 3.1-3."""

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
close = np.testing.assert_allclose


@pytest.fixture
def pay(salaries):
    place = np.arange(len(salaries))
    rows = salaries.rename(columns={"yrs.since.phd": "phd", "yrs.service": "service"})
    return rows.assign(g=place % 30, w=1 + place % 3, t=place)


def test_effects_equal_avg_slopes_and_avg_comparisons(pay):
    effects = rs.analyze(pay, "log(salary) ~ rank + sex * service + log(phd) + I(service^2)").effects
    assert list(effects.index) == ["rank[AsstProf]", "rank[Prof]", "sex[Male]", "service", "phd"]
    close(effects.estimate, [-0.13381144, 0.29175439, 0.04956688, -0.00107236, 0.00081134], 1e-4)
    close(effects.se, [0.04496641, 0.03145434, 0.03914772, 0.00169810, 0.00271513], 1e-3)
    close(effects.change.iloc[3:], [-0.019191087633, 0.009185723575])
    close(effects.loc["phd", ["from_value", "to_value"]].astype(float), pay.phd.quantile([0.25, 0.75]))
    close(effects.change_percent_low, 100 * np.expm1(effects.change_low))


def test_only_survey_weights_weigh_the_average(pay):
    formula = "salary ~ discipline * poly(phd, 2)"
    survey = rs.analyze(pay, formula, survey_weights="w", cluster="g", errors="cr1").effects
    close(survey[["estimate", "se"]], [[15903.9297, 2614.0554], [1263.82496, 90.065107]], 1e-4)
    precise = rs.analyze(pay, formula, weights="w")
    close(precise.effects[["estimate", "se"]], [[15823.4935, 2453.75035], [1294.39504, 99.523298]], 1e-4)
    close(precise.effect_curve("discipline").fit, [104996.2701, 120819.7637])


@pytest.mark.parametrize(
    "right",
    [
        "bs(phd, 5) * sex",
        "I(service / phd) + rank:phd",
        "phd + I(phd > 20) + sqrt(service)",
        "0 + rank + I((rank == 'Prof') * phd)",
        "phd * sex + offset(1000 * log(phd))",
        "phd * sex + I(phd^2) | g",
    ],
)
def test_effects_are_differences_of_average_predictions(pay, right):
    a = rs.analyze(pay, f"salary ~ {right}")

    def mean(phd):
        return a.predict(pay.assign(phd=phd)).fit.to_numpy()

    effect, curve = a.effects.loc["phd"], a.effect_curve("phd").fit
    inwards = np.where((pay.phd == pay.phd.max()) | (pay.phd == 20), -1e-6, 1e-6)
    close(effect.estimate, np.mean((mean(pay.phd + inwards) - mean(pay.phd)) / inwards), 1e-4)
    close(effect.change, np.mean(mean(32) - mean(12)))
    close(curve.iloc[[0, 20]], [mean(phd).mean() for phd in curve.index[[0, 20]]])


def test_a_variable_that_enters_once_has_its_coefficient(pay):
    a = rs.analyze(pay, "salary ~ rank + phd + lag(phd) + I(service > 20)", time="t")
    close(a.effects[a.coefficients.columns], a.coefficients.iloc[1:])
    assert list(a.effects.index) == list(a.coefficients.index[1:])


def test_what_the_data_cannot_give_is_nan(pay):
    def undefined(formula, rows=pay):
        effects = rs.analyze(rows, formula).effects
        return list(effects.index[effects.estimate.isna()])

    assert undefined("salary ~ phd + months", pay.assign(months=12 * pay.phd)) == ["months"]
    assert undefined("salary ~ phd * w | g") == ["w"]
    assert undefined("salary ~ sqrt(service) + sqrt(phd)") == ["service"]
    no_junior_women = pay[(pay["rank"] != "AsstProf") | (pay.sex == "Male")]
    assert undefined("salary ~ rank * sex", no_junior_women) == ["rank[AsstProf]", "sex[Male]"]
    assert rs.analyze(pay, "salary ~ 1").effects.empty
    assert "percent" not in rs.analyze(pay, "log1p(salary) ~ phd").effects


def test_a_table_in_parts_gives_the_same_effects(pay):
    dask = pytest.importorskip("dask.dataframe")
    formula = "log2(salary) ~ sex * log(phd) + service"
    whole, parts = (rs.analyze(rows, formula).effects for rows in (pay, dask.from_pandas(pay, npartitions=3)))
    close(parts.select_dtypes("number"), whole.select_dtypes("number"), 1e-6)
    close(whole.percent, 100 * (2**whole.estimate - 1))


def test_imputed_effects_are_pooled(pay):
    a = rs.analyze(pay.assign(phd=pay.phd.mask(pay.t % 4 == 0)), "salary ~ rank + phd", gaps="impute")
    close(a.effects.iloc[:, :6], a.coefficients.iloc[1:, :6])


@pytest.mark.parametrize(
    ("response", "back"),
    [("log(salary)", np.exp), ("log10(salary + 5)", lambda v: 10**v - 5), ("sqrt(salary)", np.square)],
)
def test_own_units_are_smeared(pay, response, back):
    a = rs.analyze(pay, f"{response} ~ rank + phd + service")
    scaled, own = a.predict(pay), a.predict(pay, own_units=True)
    close(own.fit, back(scaled.fit.to_numpy()[:, None] + a.rows.residual.to_numpy()).mean(axis=1))
    close(own[["pred_low", "pred_high"]], back(scaled[["pred_low", "pred_high"]]))
    close(a.predict(pay.head(1), own_units=True).fit, own.fit.head(1))


def test_the_interval_in_own_units_covers_the_mean():
    rng, covered = np.random.default_rng(1), []
    for _ in range(300):
        x = rng.normal(size=400)
        rows = pd.DataFrame({"x": x, "y": np.exp(x + rng.normal(size=400))})
        found = rs.analyze(rows, "log(y) ~ x").predict({"x": 0}, own_units=True).iloc[0]
        covered.append(found.conf_low < np.exp(0.5) < found.conf_high)
    assert abs(np.mean(covered) - 0.95) < 3 * np.sqrt(0.95 * 0.05 / 300)


def test_own_units_leave_a_plain_response_and_refuse_an_unknown_transform(pay):
    a = rs.analyze(pay, "salary ~ phd + offset(service)")
    pd.testing.assert_frame_equal(a.predict(pay, own_units=True), a.predict(pay))
    with pytest.raises(rs.InputError, match="logarithm or a square root"):
        rs.analyze(pay, "I(1 / salary) ~ phd").predict(pay, own_units=True)


def test_the_plot_has_a_panel_for_each_variable(pay):
    a = rs.analyze(pay, "log(salary) ~ C(g) + sex * poly(phd, 2)")
    figure = rs.plots.effects(a)
    assert [axes.get_title("left") for axes in figure.axes] == ["g", "sex", "phd"]
    close(figure.axes[2].lines[0].get_ydata(), np.exp(a.effect_curve("phd").fit))
    with pytest.raises(rs.InputError, match='no variable "pdh"'):
        rs.plots.effects(a, "pdh")


def test_absorbed_predictions_flag_a_value_out_of_range_and_skip_a_group_of_one(salaries):
    a = rs.analyze(salaries, "salary ~ yrs.since.phd | yrs.service")
    alone = salaries.groupby("yrs.service").salary.transform("size") == 1
    with pytest.warns(rs.AnalysisWarning, match="absorbed group that had no fitted row"):
        found = a.predict(salaries)
    assert found.fit.isna().equals(alone) and not found.extrapolated.any()
    np.testing.assert_allclose(found.fit[~alone], a.rows.fitted)
    assert a.predict({"yrs.since.phd": [30, 300], "yrs.service": [3, 3]}).extrapolated.tolist() == [
        False,
        True,
    ]


def test_a_curve_under_precision_weights_is_the_same_with_absorbed_effects_as_with_dummies(salaries):
    rows = salaries.assign(w=salaries["yrs.since.phd"])
    models = (rs.analyze(rows, f"salary ~ yrs.service + sex {sign} rank", weights="w") for sign in "|+")
    np.testing.assert_allclose(*(model.effect_curve("yrs.service").fit for model in models))
