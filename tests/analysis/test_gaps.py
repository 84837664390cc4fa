"""`gaps="impute"`: Rubin's rules, the slopes that imputation recovers, and what it refuses."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import regsim_helpers as rs
from regsim_helpers import limits
from regsim_helpers.core.covariance import Covariance
from regsim_helpers.core.covariance.pooled import FEWEST_DF, Pooled, barnard_rubin
from regsim_helpers.model.gaps import costly, imputed, pooled_fit

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")


def table(n=300, seed=0):
    rng = np.random.default_rng(seed)
    x, z, noise = rng.normal(size=(3, n))
    kind = np.array(["a", "b", "c"])[np.digitize(x + rng.logistic(size=n), [-0.7, 0.7])]
    rows = pd.DataFrame({"x": x, "z": z + x / 2, "kind": kind, "size": rng.lognormal(size=n), "noise": noise})
    rows = rows.assign(firm=np.arange(n) // 6, year=np.arange(n) % 6, day=range(n), w=rng.uniform(1, 3, n))
    return rows.assign(y=rows.x + rows.z + (kind == "b") + noise)


def skipped(rows, columns, seed=0):
    """Gaps that are far more common where the response is high, which biases a fit to complete rows."""
    chance = np.where(rows.y > rows.y.median(), 0.4, 0.03)[:, None]
    gaps = np.random.default_rng(seed).random((len(rows), len(columns))) < chance
    return rows.assign(**{name: rows[name].mask(gap) for name, gap in zip(columns, gaps.T, strict=True)})


def impute(rows, model="y ~ x + z + kind", imputations=3, **options):
    return rs.analyze(rows, model, gaps="impute", imputations=imputations, **options)


@pytest.fixture(scope="module")
def rows():
    return skipped(table(), ["x", "z", "kind", "size"])


@pytest.fixture(scope="module")
def pooled(rows):
    return impute(rows, imputations=5)


def test_pooling_agrees_with_mice():
    # mice 3.19.0: pool.scalar(c(1.2, .7, 1.5, .9), c(.2, .25, .22, .3), n = 43, k = 3)
    parts = [Covariance("classical", "classical", np.array([[v]]), 40) for v in [0.2, 0.25, 0.22, 0.3]]
    covariance = Pooled.of(parts, [np.eye(1)] * 4, np.array([[1.2], [0.7], [1.5], [0.9]]))
    ours = [*covariance.spread(np.eye(1)), covariance.missing_information(np.eye(1))]
    np.testing.assert_allclose(np.ravel(ours), [0.395625, 10.786268484382031, 0.475968234777633])


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"errors": "auto"},
        {"weights": "w", "errors": "hc1"},
        {"survey_weights": "w"},
        {"cluster": ["firm", "year"], "errors": "cr1"},
        {"absorb": ["firm", "year"], "cluster": "firm"},
        {"time": "day"},
        {"time": "year", "cluster": "firm", "lags": 1},
    ],
    ids=str,
)
def test_every_design_follows_rubins_rules(rows, options):
    analysis = impute(rows, "y ~ x + z", **options)
    tables = [one.coefficients for one in analysis.completed]
    estimates, errors = (np.array([one[name] for one in tables]) for name in ["estimate", "se"])
    total = np.mean(errors**2, axis=0) + (1 + 1 / 3) * estimates.var(axis=0, ddof=1)
    np.testing.assert_allclose(analysis.coefficients[["estimate", "se"]].T, [estimates.mean(0), total**0.5])
    np.testing.assert_allclose(analysis.repaired.coefficients.estimate, estimates.mean(axis=0))
    assert analysis.fit["n"] == len(rows)


def test_a_factor_is_tested_with_the_variance_between_tables(pooled):
    names, fits = ["kind[b]", "kind[c]"], pooled.engine.completed
    estimates = np.array([one.coefficients.estimate[names] for one in pooled.completed])
    within = np.mean([f.sigma**2 * (f.to_coefficients @ f.to_coefficients.T)[-2:, -2:] for f in fits], axis=0)
    added = (1 + 1 / 5) * np.trace(np.linalg.solve(within, np.cov(estimates.T))) / 2
    mean = estimates.mean(axis=0)
    f = mean @ np.linalg.solve(within, mean) / 2 / (1 + added)
    assert pooled.terms.f["kind"] == pytest.approx(f)
    assert stats.f.sf(f, 2, pooled.engine.df) < pooled.terms.p["kind"] < stats.f.sf(f, 2, 8)
    assert pooled.terms.p["x"] == pytest.approx(pooled.coefficients.p["x"])


def test_a_joint_test_over_few_clusters_is_no_surer_for_being_pooled():
    part = Covariance("cr3", "CR3", np.eye(9), 14, few_parts=True)
    along = np.full(9, 1.8)
    f, p = Pooled.of([part] * 2, [np.eye(9)] * 2, np.array([along] * 2)).test(np.eye(9), along)
    assert f == pytest.approx(part.test(np.eye(9), along)[0])
    assert p >= part.test(np.eye(9), along)[1]


def test_predictions_effects_and_shares_are_pooled(pooled):
    new = {"x": [0, 2], "z": [0, -1], "kind": ["a", "c"]}
    predicted, tables = pooled.predict(new), pooled.completed
    np.testing.assert_allclose(predicted["fit"], np.mean([one.predict(new)["fit"] for one in tables], axis=0))
    assert predicted.conf_low[0] == pytest.approx(pooled.coefficients.conf_low["Intercept"])
    assert pooled.effects.se["x"] == pytest.approx(pooled.coefficients.se["x"])
    shares = pooled.importance(resamples=40)
    assert shares.shapley.sum() == pytest.approx(pooled.fit["r2"])
    each = np.mean([one.importance().shapley for one in tables], axis=0)
    np.testing.assert_allclose(shares.shapley, each, atol=0.002)


def test_predictions_pool_the_absorbed_effects(rows):
    analysis, new = impute(rows, "y ~ x + z | firm"), {"x": [1, 1], "z": [0, 0], "firm": [3, 8]}
    each = [one.predict(new)["fit"] for one in analysis.completed]
    np.testing.assert_allclose(analysis.predict(new)["fit"], np.mean(each, axis=0))


@pytest.mark.parametrize(
    ("model", "signal"),
    [
        ("y ~ x + z + kind", lambda r: r.x + r.z + (r.kind == "b")),
        ("y ~ x + I(x**2) + z", lambda r: r.x + r.x**2 + r.z),
        ("y ~ x + I(x**2)", lambda r: r.x + r.x**2),
        ("y ~ x * z", lambda r: r.x + r.z + r.x * r.z),
        ("y ~ z * kind", lambda r: r.z + r.z * (r.kind == "b")),
        ("y ~ log(size) + z", lambda r: np.log(r["size"]) + r.z),
        ("y ~ sqrt(size) + z", lambda r: 2 * np.sqrt(r["size"]) + r.z),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_imputation_recovers_the_slopes_of_the_whole_table(model, signal):
    whole = table(3000)
    whole["y"] = signal(whole) + whole.noise
    analysis = impute(skipped(whole, ["x", "z", "kind", "size"]), model)
    expected = rs.analyze(whole, model).coefficients
    # What the gaps alone move a slope by has an SD of under one of these errors.
    assert ((analysis.coefficients.estimate - expected.estimate).abs() < 2.5 * expected.se).all()
    assert analysis.fit["n"] == 3000


@pytest.mark.parametrize("design", [{"absorb": "firm"}, {"time": "day"}], ids=str)
def test_a_rows_neighbours_inform_its_gaps(design):
    whole = table(1200)
    level = whole.z.groupby(whole.firm).transform("first") if "absorb" in design else whole.z.cumsum()
    whole = whole.assign(x=whole.x + 10 * level, y=whole.x + whole.noise)
    gappy = skipped(whole, ["x"])
    filled = impute(gappy, "y ~ x", **design).engine.model.column("x")
    assert np.median(np.abs(filled - whole.x)[gappy.x.isna()]) < whole.x.std() / 3


def test_a_column_that_is_constant_within_groups_stays_so():
    whole = table()
    gappy = skipped(whole.assign(z=whole.z.groupby(whole.firm).transform("first")), ["x", "z"])
    gappy.loc[gappy.firm == 4, "z"] = np.nan
    assert list(impute(gappy, "y ~ x + z | firm").aliased) == ["z"]


def test_intervals_cover_where_those_of_complete_rows_do_not():
    covers = {"drop": [], "impute": []}
    for seed in range(60):
        whole = table(400, seed)
        gappy = skipped(whole.assign(y=whole.x + whole.z + 2 * whole.noise), ["x", "z"], seed)
        for gaps, found in covers.items():
            fitted = rs.analyze(gappy, "y", ["x", "z"], gaps=gaps, imputations=5, seed=seed).coefficients
            found += list((fitted.conf_low <= [0, 1, 1]) & (fitted.conf_high >= [0, 1, 1]))
    # Three Monte Carlo errors below 95%.
    assert np.mean(covers["impute"]) > 0.9 > np.mean(covers["drop"])


def test_no_response_is_invented_and_no_observed_value_changes(rows):
    gappy = rows.assign(y=rows.y.mask(rows.day < 10), size=rows["size"].mask(rows.day == 20, -1))
    analysis = impute(gappy, "y ~ x + log(size)")
    assert analysis.dropped == {"a missing value": 10, "an undefined expression": 1}
    assert 'in "log(size)" (1)' in " ".join(note.message for note in analysis.notes)
    for one in analysis.completed:
        observed = gappy.loc[one.model_matrix.index, ["y", "x"]]
        pd.testing.assert_frame_equal(one.model_matrix[["y", "x"]].where(observed.notna()), observed)


def test_a_lag_of_the_response_is_not_invented_either(rows):
    analysis = impute(rows.assign(y=rows.y.mask(rows.day == 50)), "y ~ x + lag(y)", time="day")
    assert sorted(set(rows.index) - set(analysis.model_matrix.index)) == [0, 50, 51]


def test_one_seed_gives_one_result_in_any_order_and_from_any_source(rows, pooled, tmp_path):
    rows.to_parquet(tmp_path / "rows.parquet")
    parts = pytest.importorskip("dask.dataframe").from_pandas(rows, npartitions=3)
    for same in [rows.sample(frac=1, random_state=1), tmp_path / "rows.parquet", parts]:
        pd.testing.assert_frame_equal(impute(same, imputations=5).coefficients, pooled.coefficients)
    assert (impute(rows, imputations=5, seed=2).coefficients.estimate != pooled.coefficients.estimate).all()


def test_a_row_that_is_left_out_has_no_say_in_the_imputation(rows):
    wild = rows.assign(y=rows.y.mask(rows.day == 0, 1e4))
    refit, picked = impute(wild, "y ~ x + z").refit(0), impute(wild, "y ~ x + z", where="day > 0")
    np.testing.assert_allclose(refit.coefficients, picked.coefficients)
    assert refit.coefficients.se.max() < 0.3


def test_without_gaps_nothing_changes():
    pd.testing.assert_frame_equal(
        impute(table()).coefficients, rs.analyze(table(), "y ~ x + z + kind").coefficients
    )


@pytest.mark.parametrize("name", ["rows", "dfbetas", "model_matrix", "tests", "durbin_watson"])
def test_a_table_of_one_completed_table_says_so(pooled, name):
    with pytest.warns(rs.AnalysisWarning, match=f"^{name} describes the first of the 5 completed tables"):
        assert getattr(pooled, name).equals(getattr(pooled.completed[0], name))


def test_nothing_counts_imputed_values_as_observed(pooled):
    assert pooled.fit[["loglik", "aic", "aicc", "bic"]].isna().all()
    assert pooled.best_subsets()[["cp", "aic", "bic"]].isna().all(axis=None)
    for refused in [lambda: pooled.select("t"), pooled.shrinkage, lambda: rs.compare(pooled, pooled)]:
        with pytest.raises(rs.InputError, match="impute"):
            refused()


def test_only_gaps_that_imputation_could_fill_are_costly(rows, pooled):
    assert costly(rs.analyze(rows, "y ~ x").engine)
    assert not costly(rs.analyze(rows, "x ~ y").engine)
    assert not costly(pooled.engine)


def test_the_verdicts_impute_only_as_often_as_is_quick(rows, monkeypatch):
    fit = rs.analyze(rows, "y ~ x").engine
    monkeypatch.setattr(pooled_fit, "CHECK_WORK", 6 * 600)
    assert len(imputed(fit).completed) == 6
    monkeypatch.setattr(pooled_fit, "CHECK_WORK", 600)
    with pytest.raises(rs.InputError, match="slow"):
        imputed(fit)


@pytest.mark.parametrize(
    ("change", "model", "message"),
    [
        (lambda r: {"x": r.x.where(r.day < 3)}, "y ~ x + z", 'impute "x" from: it has [123] value'),
        (lambda r: {"x": (r.x * 0 + 1)}, "y ~ x + z", 'impute "x" from: it has only one value'),
        (
            lambda r: {"x": r.x.where(r.day < 9), "y": r.y.mask(r.day < 9)},
            "y ~ x",
            '"x" from: it has no value',
        ),
        (lambda r: {"x": np.nan}, "y ~ x + z", '"x"'),
        (lambda r: {"x": r.x.where(r.day < 150), "z": r.z.mask(r.day < 150)}, "y ~ x + z", "same row as"),
        (lambda r: {"w": r.x + r.z}, "y ~ x + z + w", '"w" follows exactly from "x" and "z"'),
        (lambda r: {"x": r.x.mask(r.kind == "b")}, "y ~ x * kind", r'"x:kind\[b\]" never varies'),
        (lambda r: {"y": np.nan * r.y.where(r.day > 0, 1)}, "y ~ x", '"y"'),
        (lambda r: {"x": r.x.mask(r.day == 5, np.inf)}, "y ~ x", '"x" is infinite in row 5'),
    ],
)
def test_gaps_that_cannot_be_filled_are_refused_by_name(rows, change, model, message):
    with pytest.raises(rs.InputError, match=message):
        impute(rows.assign(**change(rows)), model)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"gaps": "imputed"}, 'Did you mean "impute"'),
        ({"imputations": 1}, "at least 2"),
        ({"imputations": 10**6}, "at most 200"),
        ({"seed": -1}, "seed"),
    ],
)
def test_bad_options_are_refused(rows, options, message):
    with pytest.raises(rs.InputError, match=message):
        rs.analyze(rows, "y ~ x", **{"gaps": "impute"} | options)


@pytest.mark.parametrize(("limit", "size"), [("IMPUTED_CELLS", 1000), ("IMPUTED_COLUMNS", 4)])
def test_a_model_past_a_limit_is_refused(rows, monkeypatch, limit, size):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(rs.InputError, match="at most"):
        impute(rows)


def test_the_rows_that_a_lag_costs_are_no_gaps_to_impute():
    assert not costly(rs.analyze(table(), "y ~ lag(x)", cluster="firm", time="year").engine)


def test_a_plan_keeps_the_pooled_slopes_and_the_information_that_the_gaps_cost():
    a = rs.analyze(skipped(table(), ["x"]), "y ~ x + z", gaps="impute")
    plan, slopes = a.simulate(reps=2).plan, a.coefficients.iloc[1:]
    np.testing.assert_allclose(plan.effect, slopes.estimate)
    # At the pilot's own size the margin is about the pilot's.
    margin = (slopes.conf_high - slopes.estimate) / slopes.estimate
    assert a.simulate(reps=2, precision=margin.x).plan.n_for_precision.x == pytest.approx(300, rel=0.02)


def test_confounding_keeps_the_completed_tables_when_a_factor_stood_in_for_the_intercept():
    a = rs.analyze(skipped(table(), ["kind"]), "y ~ kind + x - 1", gaps="impute", imputations=2)
    expected = rs.analyze(table(), "y ~ x").coefficients.estimate.x
    assert a.confounding("x").estimate["unadjusted"] == pytest.approx(expected)


def test_a_variance_that_is_all_between_the_tables_still_has_quantiles():
    assert barnard_rubin(np.ones(1), 5, np.full(1, 10.0)) == FEWEST_DF
