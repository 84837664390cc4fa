import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import regsim_helpers as rs
from regsim_helpers.core.covariance import KINDS
from regsim_helpers.simulation.methods import NAMED_METHODS
from regsim_helpers.simulation.samples import Samples

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")

PLAIN = rs.Scenario([1, 0.3, 0], 0.4, n=40, noise="heteroscedastic")
GROUPED = rs.Scenario([1, -2], 0.3, n=62, groups=12, icc=0.4)
FIELDS = ["estimate", "se", "conf_low", "conf_high"]


def assert_same(study, first, second, fields=FIELDS):
    one, other = (study.draws[study.draws.method == name][fields] for name in (first, second))
    np.testing.assert_allclose(one, other, rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("kind", [*KINDS, "auto"])
def test_each_kind_of_errors_is_that_of_analyze(kind):
    design, named = GROUPED, {"cluster": "group"} if kind.startswith("cr") else {}
    if kind == "hac":
        design, named = rs.Scenario([1, -2], n=60, serial=0.6), {"time": "time"}

    def analyze(rows):
        return rs.analyze(rows, "y", ["x1", "x2"], errors=kind, level=0.9, **named)

    assert_same(rs.simulate(design, 4, methods=[kind, analyze], level=0.9), kind, "analyze")


def test_a_row_of_leverage_one_leaves_hc3_without_an_interval():
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"rare": np.arange(200) < 12, "x": rng.normal(size=200), "y": rng.normal(size=200)})
    methods = {"hc3": "hc3", "own": lambda rows: rs.analyze(rows, "y", errors="hc3")}
    study = rs.simulate(rs.Population(table.astype(float), "y", n=25), 20, methods=methods)
    assert_same(study, "hc3", "own")
    rare = study.draws.query("method == 'hc3' and term == 'rare'")
    row = study.performance.iloc[0]
    assert 0 < row.failed == rare.se.isna().mean()
    assert row.coverage == pytest.approx(
        rare.true.between(rare.conf_low, rare.conf_high)[rare.se.notna()].mean()
    )


@pytest.mark.parametrize("gap", 10.0 ** -np.arange(1, 14, 2))
def test_samples_keep_their_digits_however_collinear(gap):
    design = rs.Scenario([1, 1], [[1, 1 - gap], [1 - gap, 1]], n=50, means=1000, serial=0.1)
    (samples,) = design.draw_samples(np.random.default_rng(0), 20)
    by_qr = rs.OLS(rs.Moments.from_rows(samples.rows))
    np.testing.assert_allclose((rs.OLS(samples.moments).slopes - by_qr.slopes) / by_qr.se, 0, atol=1e-8)
    assert not samples.unfit.any()


@pytest.mark.parametrize("n", [3, 40, 5000, 200_000])
def test_exactly_collinear_samples_are_unfit(n):
    rng = np.random.default_rng(n)
    dummy, y = rng.random((4, n)) < 0.3, rng.normal(size=(4, n))
    for other in [0.1 + 0.7 * dummy, np.full((4, n), 0.1)]:
        assert Samples(np.stack([dummy, other, y], axis=-1)).unfit.all()


def test_a_rule_refits_what_select_chooses():
    def by_hand(rows):
        chosen = list(rs.analyze(rows, "y").select("stepwise"))
        return rs.analyze(rows, "y", chosen).coefficients.reindex(["x1", "x2", "x3"], fill_value=0)

    study = rs.simulate(PLAIN, 12, methods=["stepwise", by_hand])
    assert_same(study, "stepwise", "by_hand")
    assert 0 < study.performance.kept[2] < 1


def test_every_name_runs_and_the_data_sets_do_not_depend_on_the_list():
    everything = rs.simulate(GROUPED, 3, methods=list(NAMED_METHODS)).draws
    assert everything.estimate.notna().all()
    for name in ["hc3", "lasso"]:
        alone = rs.simulate(GROUPED, 2, methods=name).draws
        assert alone.estimate.tolist() == everything.query("method == @name and rep < 2").estimate.tolist()


def test_methods_add_a_column_to_the_study_without_them():
    plain, compared = rs.simulate(PLAIN, 300), rs.simulate(PLAIN, 300, methods=["classical", "hc3"], n_jobs=2)
    assert "method" not in plain.performance and "width" not in plain.performance
    for table in ["performance", "draws"]:
        expected = getattr(plain, table)
        classical = getattr(compared, table).query("method == 'classical'").reset_index(drop=True)
        pd.testing.assert_frame_equal(classical[expected.columns], expected)
    by_draw = compared.draws.eval("width = conf_high - conf_low").groupby(["method", "term"], observed=True)
    np.testing.assert_allclose(
        compared.performance[["width", "width_mcse"]], by_draw.width.agg(["mean", "sem"])
    )


def test_ridge_trades_bias_for_error_and_has_no_interval():
    study = rs.simulate(rs.Scenario([1, 1, 1], 0.95, 4, 40), 60, methods=["ols", "ridge"])
    ols, ridge = (rows for _, rows in study.performance.groupby("method", observed=True))
    assert (ridge.rmse.to_numpy() < ols.rmse.to_numpy()).all()
    assert ridge.coverage.isna().all() and (ridge.failed == 0).all()


def test_the_jackknife_covers_where_classical_errors_do_not():
    design = rs.Scenario([1], n=300, groups=30, icc=0.5)
    classical, cr3 = rs.simulate(design, 400, methods=["classical", "cr3"]).performance.itertuples()
    assert classical.coverage < 0.8
    assert cr3.coverage == pytest.approx(0.95, abs=3 * cr3.coverage_mcse)


def test_own_functions_may_return_what_is_at_hand():
    def fitted(rows):
        return sm.OLS(rows.pop("y"), sm.add_constant(rows)).fit()

    methods = {
        "classical": "classical",
        "result": fitted,
        "series": lambda rows: fitted(rows).params[::-1],
        "array": lambda rows: fitted(rows).params.to_numpy()[1:],
        "with se": lambda rows: {"estimate": (fit := fitted(rows)).params, "se": fit.bse},
    }
    study = rs.simulate(PLAIN, 3, methods=methods)
    assert_same(study, "classical", "result")
    for name in ["series", "array"]:
        assert_same(study, "classical", name, ["estimate"])
    normal = study.draws.query("method == 'with se'")
    np.testing.assert_allclose(normal.conf_high, normal.estimate + 1.959964 * normal.se, rtol=1e-6)


def test_failures_are_counted_and_left_out():
    study = rs.simulate(rs.Scenario([1]), 50, methods=lambda rows: rows.y[0] if rows.x1[0] > 1 else np.nan)
    row, estimates = study.performance.iloc[0], study.draws.estimate
    assert [row.failed, row.bias, row.bias_mcse] == pytest.approx(
        [estimates.isna().mean(), estimates.mean() - 1, estimates.sem()]
    )
    assert "failed" in repr(study)


@pytest.mark.parametrize("design", [GROUPED, rs.Scenario([1], n=60, serial=0.5)])
def test_a_fold_holds_whole_groups_or_a_stretch_of_time(design):
    (samples,) = design.draw_samples(np.random.default_rng(0), 1)
    rows = samples.rows[0]
    first = rows[:20] if samples.groups is None else rows[samples.groups < 4]
    np.testing.assert_allclose(samples.folds(3).means[0, 0], first.mean(axis=0))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"methods": ["hc33"]}, 'Did you mean "hc3"'),
        ({"methods": []}, "names or functions"),
        ({"methods": [3]}, "names or functions"),
        ({"methods": [lambda rows: 1, lambda rows: 2]}, "Two methods"),
        ({"methods": "cr3"}, "in groups"),
        ({"scenarios": rs.Scenario([1]), "methods": "hc3", "method": "moments"}, "needs rows"),
        ({"scenarios": rs.Scenario([1], n=10**8), "methods": "hc3"}, "past the limit"),
        ({"scenarios": rs.Scenario([1], labels={"method": 1}), "methods": "hc3"}, "label"),
        ({"methods": lambda rows: [1, 2, 3, 4]}, "a slope for each"),
        ({"methods": lambda rows: None}, "a slope for each"),
        ({"methods": lambda rows: {"x1": 1}}, 'nothing for "x2" and "x3"'),
        ({"methods": lambda rows: {"estimate": [1, 2, 3], "conf_low": [0, 0, 0]}}, "both"),
        ({"methods": lambda rows: {"estimate": [1, 2, 3], "se": [-1, 1, 1]}}, "wrong way"),
    ],
)
def test_bad_methods_are_refused_with_the_cause(options, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.simulate(**{"scenarios": PLAIN, "reps": 2} | options)


def test_an_analysis_is_scored_only_at_the_studys_level_and_fails_where_it_is_aliased():
    def without_x2(rows):
        return rs.analyze(rows.assign(x2=rows.x1), "y")

    assert rs.simulate(PLAIN, 2, methods=without_x2).performance.failed.tolist() == [0, 1, 0]
    with pytest.raises(rs.InputError, match=r"Give analyze level=0\.5"):
        rs.simulate(PLAIN, 2, methods=without_x2, level=0.5)
