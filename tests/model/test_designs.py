"""Clusters, absorbed effects, time and survey weights: against R, against brute force, and on bad input."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import stdtrit
from scipy.stats import kstest

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")

FOLDER = Path(__file__).parents[1] / "data" / "designs"
VALUES = json.loads((FOLDER / "values.json").read_text())
OPTIONS = {
    "hc0": {"errors": "hc0"},
    "hc1": {"errors": "hc1"},
    "hc2": {"errors": "HC2"},
    "survey": {"survey_weights": "w"},
    "survey_package": {"survey_weights": "w", "cluster": "firm", "errors": "cr1"},
    "cr1": {"cluster": "firm", "errors": "cr1"},
    "two_way": {"cluster": ["firm", "year"], "errors": "cr1"},
    "cr3": {"cluster": "firm"},
    "cr3_weighted": {"cluster": "firm", "weights": "w"},
    "absorb": {"absorb": "firm"},
    "absorb_two": {"absorb": ["year", "firm"], "weights": "w"},
    "absorb_three": {"absorb": ["firm", "year", "grade"], "errors": "hc1"},
    "absorb_cr1": {"absorb": ["firm", "year"], "cluster": "firm", "errors": "cr1"},
    "absorb_coarser": {"absorb": "firm", "cluster": "region", "errors": "cr1"},
    "absorb_hc3": {"absorb": "firm", "errors": "hc3"},
    "absorb_cr3": {"absorb": "year", "cluster": "firm", "weights": "w"},
    "newey_west": {"time": "t", "lags": 4},
}
MODEL = "y ~ x + z"


@pytest.fixture
def panel():
    return pd.read_csv(FOLDER / "panel.csv")


def shuffled(rows):
    return rows.sample(frac=1, random_state=1)


@pytest.mark.parametrize("case", VALUES)
def test_estimates_are_those_of_r_in_any_row_order(panel, case):
    analysis, want = rs.analyze(shuffled(panel), MODEL, **OPTIONS[case]), dict(VALUES[case])
    assert analysis.fit["n"] == want.pop("n")
    for column, values in want.items():
        assert_allclose(analysis.coefficients.loc[["x", "z"], column], values, rtol=1e-6)


@pytest.mark.parametrize("case", ["cr3_weighted", "two_way", "absorb_cr1", "newey_west", "survey"])
def test_a_dask_frame_gives_the_same(panel, case):
    dd = pytest.importorskip("dask.dataframe")
    parts = dd.from_pandas(shuffled(panel).reset_index(drop=True), npartitions=3)
    assert_allclose(rs.analyze(parts, MODEL, **OPTIONS[case]).coefficients.se[["x", "z"]], VALUES[case]["se"])


def test_the_jackknife_is_the_spread_of_refits_even_with_a_dummy_for_one_cluster(panel):
    rows = panel.assign(first=1.0 * (panel.firm == 1))
    with pytest.warns(rs.AnalysisWarning, match='"first", which a single cluster decides'):
        table = rs.analyze(rows, "y ~ x + z + first", cluster="firm").coefficients
    refits = [smf.ols("y ~ x + z + first", rows[rows.firm != g]).fit().params.x for g in rows.firm.unique()]
    assert table.se["x"] == pytest.approx(np.sqrt(30 / 31 * np.sum((refits - table.estimate["x"]) ** 2)))
    assert table.se.isna().tolist() == [False, False, False, True]


def test_the_jackknife_is_exact_in_a_balanced_panel_with_both_effects():
    rng = np.random.default_rng(2)
    rows = pd.DataFrame({"g": np.repeat(range(8), 5), "t": np.tile(range(5), 8)})
    rows[["x", "y"]] = rng.normal(size=(40, 2))
    table = rs.analyze(rows, "y ~ x | g + t", cluster="g").coefficients
    refits = [smf.ols("y ~ x + C(g) + C(t)", rows[rows.g != g]).fit().params.x for g in range(8)]
    assert table.se["x"] == pytest.approx(np.sqrt(7 / 8 * np.sum((refits - table.estimate["x"]) ** 2)))


@pytest.mark.parametrize("seed", range(8))
def test_absorbing_equals_dummies_however_the_groups_connect(seed):
    rng = np.random.default_rng(seed)
    a = rng.integers(12, size=90)
    # Islands of groups that share no row, or one grouping inside the other.
    b = [a // 4 * 3 + rng.integers(3, size=90), a // 3, rng.integers(5, size=90)][seed % 3]
    rows = pd.DataFrame({"a": a, "b": b, "x": rng.normal(1e4, 1, 90) + a, "y": rng.normal(size=90) + b})
    rows = rows[rows.groupby("a").x.transform("size") > 1]
    absorbed, dummies = rs.analyze(rows, "y ~ x | a + b"), rs.analyze(rows, "y ~ C(a) + C(b) + x")
    assert_allclose(absorbed.coefficients, dummies.coefficients.loc[["x"]], rtol=1e-7)
    same = ["n", "df", "r2", "adj_r2", "sigma", "aic", "bic", "mae"]
    assert_allclose(absorbed.fit[same], dummies.fit[same], rtol=1e-7)
    assert_allclose(absorbed.rows.fitted, dummies.rows.fitted, atol=1e-7)
    assert_allclose(absorbed.predict(rows[:5]).fit, dummies.rows.fitted[:5], atol=1e-7)


def test_absorbing_reports_singletons_the_within_r2_and_what_it_swallows(panel):
    rows = panel.assign(age=panel.year - panel.firm % 7, size=np.sqrt(panel.firm), more=panel.x + panel.year)
    analysis = rs.analyze(rows, "y ~ x + age + size + more + region | firm + year")
    assert list(analysis.coefficients.index) == ["x"]
    assert analysis.fit["singletons"] == 1
    assert analysis.aliased["more"] == "more = x + the effects of firm and year"
    assert any(n.topic == "swallowed" and '"age", "size"' in n.message for n in analysis.notes)
    both, effects = (smf.ols(f"y ~ {x} + C(firm) + C(year)", rows).fit().ssr for x in "x1")
    assert analysis.fit["within_r2"] == pytest.approx(1 - both / effects)


def test_cooks_distance_under_absorbing_measures_the_move_of_the_slopes(panel):
    analysis = rs.analyze(panel, "y ~ x | year")
    worst = analysis.rows.cooks.idxmax()
    # The intercept counts as a coefficient, and adds a part in n.
    move = analysis.changes(without=worst).change_in_se["x"]
    extra = analysis.rows.standardized[worst] ** 2 / len(panel) / (1 - analysis.rows.leverage[worst])
    assert analysis.rows.cooks[worst] == pytest.approx((move**2 + extra) / 2)


def test_newey_west_pairs_rows_by_time_and_not_by_position(panel):
    rows = panel[panel.t % 7 > 1].assign(month=lambda d: pd.date_range("2000", periods=400, freq="MS")[d.t])
    fit = smf.ols(MODEL, rows).fit()
    scores = fit.model.pinv_wexog * fit.resid.to_numpy()
    weights = np.maximum(1 - np.abs(np.subtract.outer(*[rows.t.to_numpy()] * 2)) / 4, 0)
    want = np.sqrt(np.diag(scores @ weights @ scores.T) * fit.nobs / fit.df_resid)
    for time in ["t", "month"]:
        assert_allclose(rs.analyze(shuffled(rows), MODEL, time=time, lags=3).coefficients.se, want)


def test_monday_follows_friday_in_data_without_weekends(panel):
    days = pd.bdate_range("2024", periods=len(panel))
    assert rs.analyze(panel.assign(day=days).drop(50), "y ~ lag(x)", time="day").fit["n"] == len(panel) - 3


def test_the_formula_of_an_analysis_gives_it_again(panel):
    rows = panel.rename(columns={"z": "log(w)", "firm": "the firm"})
    for one in [
        rs.analyze(rows, "y", ["x", "log(w)"], absorb="the firm"),
        rs.analyze(rows, "y ~ C(year) * x + grade"),
    ]:
        pd.testing.assert_frame_equal(rs.analyze(rows, one.formula).coefficients, one.coefficients)


def test_hac_errors_do_not_depend_on_the_order_or_origin_of_the_columns(panel):
    rows = panel.assign(x=panel.x.cumsum(), y=panel.y.cumsum())
    one, other = rs.analyze(rows, MODEL, time="t"), rs.analyze(rows.eval("x = x + 9"), "y ~ z + x", time="t")
    assert_allclose(one.coefficients.loc[["x", "z"]], other.coefficients.loc[["x", "z"]], rtol=1e-6)


def test_the_design_reaches_term_tests_comparisons_and_predictions(panel):
    theirs = smf.ols("y ~ x + grade", panel).fit(
        cov_type="cluster", cov_kwds={"groups": panel.firm}, use_t=True
    )
    small, large = (rs.analyze(panel, f, cluster="firm", errors="cr1") for f in ["y ~ x", "y ~ x + grade"])
    test = theirs.f_test(np.eye(4)[1:3])
    assert_allclose(large.terms.loc["grade", ["f", "p"]], [test.fvalue, test.pvalue])
    assert_allclose(rs.compare(small, large).iloc[1][["f", "p"]].astype(float), [test.fvalue, test.pvalue])
    predicted = large.predict(panel[:3])
    margins = theirs.get_prediction(panel[:3]).se_mean * stdtrit(30, 0.975)
    assert_allclose(predicted.conf_high - predicted["fit"], margins)


def test_the_columns_of_the_design_are_no_predictors(panel):
    design = {"cluster": "firm", "absorb": "grade", "time": "year", "survey_weights": "w"}
    assert list(rs.analyze(panel.drop(columns=["t", "region"]), "y", **design).coefficients.index) == [
        "x",
        "z",
    ]


def test_lags_and_the_durbin_watson_test_follow_time_within_each_cluster(panel):
    analysis = rs.analyze(shuffled(panel), "y ~ lag(x)", cluster="firm", time="year")
    earlier = panel.eval("year = year + 1")[["firm", "year", "x"]]
    paired = panel[["firm", "year", "y"]].merge(earlier)
    assert_allclose(analysis.coefficients.estimate, smf.ols("y ~ x", paired).fit().params)
    # The firms' effects are in the residuals, unless they are absorbed.
    apart = rs.analyze(shuffled(panel.eval("y = y + firm")), "y ~ x", cluster="firm", time="year")
    assert apart.durbin_watson.conclusion == "positive autocorrelation"
    rng, p = np.random.default_rng(0), []
    for _ in range(100):
        rows = panel.assign(y=panel.firm + rng.normal(size=len(panel)))
        p.append(rs.analyze(rows, "y ~ x | firm", cluster="firm", time="year").tests.p["durbin_watson"])
    assert kstest(p, "uniform").pvalue > 0.01


def test_resamples_and_folds_take_whole_groups():
    rng = np.random.default_rng(3)
    groups = pd.DataFrame(rng.normal(size=(30, 2)), columns=["x", "y"]).rename_axis("g").reset_index()
    copies = groups.loc[groups.index.repeat(40)].reset_index(drop=True)
    once, grouped = rs.analyze(groups, "y ~ x"), rs.analyze(copies, "y ~ x", cluster="g")
    assert grouped.bootstrap().same_sign["x"] == pytest.approx(once.bootstrap().same_sign["x"], abs=0.06)
    assert '30 groups of "g"' in grouped.bootstrap().attrs["resampling"]
    assert_allclose(*(a.shrinkage("ridge").tuning.cv_r2["ols"] for a in (once, grouped)))
    timed = rs.analyze(copies.rename_axis("t").reset_index(), "y ~ x", time="t")
    assert "blocks of time" in timed.bootstrap().attrs["resampling"]


def test_survey_weights_have_no_likelihood_and_no_scale(panel):
    with pytest.warns(rs.AnalysisWarning, match="likelihood is undefined"):
        one, other = (rs.analyze(panel.eval(f"w = {k} * w"), MODEL, survey_weights="w").fit for k in [1, 900])
    assert one[["loglik", "aic", "bic"]].isna().all()
    assert_allclose(one.drop("press"), other.drop("press"))


def test_a_gap_in_the_cluster_is_a_counted_row(panel):
    analysis = rs.analyze(panel.assign(firm=panel.firm.mask(panel.t < 4)), MODEL, cluster="firm")
    assert analysis.dropped == {"a missing value": 3}
    assert '"firm" (3)' in analysis.notes[0].message


@pytest.mark.parametrize(
    ("change", "options", "words"),
    [
        ("firm = 1", {"cluster": "firm"}, 'one cluster of "firm"'),
        ("w = w - 1", {"survey_weights": "w"}, "negative"),
        ("y = firm", {"absorb": "firm"}, 'varies only with "firm"'),
        ("t = t", {"absorb": "t"}, "alone in an absorbed group"),
        ("t = t", {"time": "year"}, 'same "year"'),
        ("t = t", {"time": "year", "cluster": "region"}, 'same "year" and the same "region"'),
        ("t = t", {"cluster": ["firm", "year", "region"]}, "one column or two"),
        ("t = t", {"cluster": "frim"}, 'Did you mean "firm"'),
        ("t = t", {"errors": "cr3"}, "cluster option"),
        ("t = t", {"errors": "hac"}, "time option"),
        ("t = t", {"lags": 2}, "time option"),
        ("t = t", {"time": "t", "lags": 1e9}, "fewer than the"),
        ("t = t", {"errors": "robust"}, "no kind of errors"),
        ("t = t", {"survey_weights": "w", "errors": "classical"}, "survey weights"),
        ("t = t", {"survey_weights": "w", "weights": "w"}, "not both"),
    ],
)
def test_a_bad_design_is_refused_with_the_cause(panel, change, options, words):
    with pytest.raises(rs.InputError, match=words):
        rs.analyze(panel.eval(change), MODEL, **options)


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        *[(kind, {}) for kind in ["hc3", "HC0", "HC1", "HC2"]],
        ("cluster", {"groups": "firm"}),
        ("cluster", {"groups": "firm", "use_correction": False}),
        ("cluster", {"groups": ["firm", "year"]}),
        ("HAC", {"maxlags": 3}),
        ("HAC", {"maxlags": 3, "use_correction": True}),
    ],
)
def test_a_statsmodels_result_keeps_its_errors(panel, kind, options):
    options = {
        name: panel[value].to_numpy() if name == "groups" else value for name, value in options.items()
    }
    model = smf.wls(MODEL, panel, weights=panel.w)
    for result in [
        model.fit(cov_type=kind, cov_kwds=options),
        model.fit().get_robustcov_results(kind, **options),
    ]:
        assert_allclose(rs.analyze(result).coefficients.se, result.bse)


def test_errors_that_cannot_be_kept_are_refused(panel):
    result = smf.ols(MODEL, panel).fit(cov_type="HAC", cov_kwds={"maxlags": 3, "kernel": "uniform"})
    with pytest.raises(rs.InputError, match='"HAC" errors'):
        rs.analyze(result)
    assert rs.analyze(result, errors="hc3").errors == "hc3"
