"""A formula means what it means in R, or is refused. It never runs code."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")


@pytest.fixture
def d():
    rng = np.random.default_rng(5)
    rows = pd.DataFrame(rng.normal(10, 2, size=(60, 3)), columns=["x", "z", "y"])
    return rows.assign(g=np.resize(["a", "b", "c"], 60), t=np.arange(60))


def assert_fits(analysis, response, *predictors):
    rows = np.column_stack([np.ones(len(response)), *predictors, response]).astype(float)
    rows = rows[~np.isnan(rows).any(axis=1)]
    assert analysis.fit["n"] == len(rows)
    assert_allclose(analysis.coefficients.estimate, np.linalg.lstsq(rows[:, :-1], rows[:, -1])[0], atol=1e-9)


@pytest.mark.parametrize("left", ["y - z", "y + z", "y * z", "y / z", "-y", "y**2", "(y - z) / 2", "y - 1"])
def test_the_left_side_is_arithmetic(d, left):
    assert_fits(rs.analyze(d, f"{left} ~ x"), d.eval(left), d.x)


@pytest.mark.parametrize(
    ("term", "values"),
    [
        ("I((x > 9) + (x > 11))", lambda d: 1 * (d.x > 9) + (d.x > 11)),
        ("I((x > 9) - (z > 9))", lambda d: 1 * (d.x > 9) - (d.z > 9)),
        ("I(-(x > 9))", lambda d: -1 * (d.x > 9)),
        ("I(x > 9 & z < 11 | g == 'a')", lambda d: (d.x > 9) & (d.z < 11) | (d.g == "a")),
        ("I(!(9 < x <= 11))", lambda d: (d.x <= 9) | (d.x > 11)),
        ("I(g %in% c('a', 'c'))", lambda d: d.g != "b"),
        ("I(log(x - 9) > 0)", lambda d: (1 * (d.x > 10)).where(d.x > 9)),
        ("I(-x^2)", lambda d: -(d.x**2)),
        ("I((x > 9).astype(int))", lambda d: d.x > 9),
        ("poly(x, 1, raw=True)", lambda d: d.x),
        ("{x / z}", lambda d: d.x / d.z),
        ("log(x, 2)", lambda d: np.log2(d.x)),
        ("np.maximum(x - 10, 0)", lambda d: (d.x - 10).clip(0)),
        ("ifelse(x > 10, x, z)", lambda d: d.x.where(d.x > 10, d.z)),
        ("np.where(x > 10, 'high', 'low')", lambda d: d.x <= 10),
        ("C(x > 10)", lambda d: d.x > 10),
        ("I((x - x.mean()) / sd(x))", lambda d: (d.x - d.x.mean()) / d.x.std()),
        ("scale(log(x))", lambda d: (np.log(d.x) - np.log(d.x).mean()) / np.log(d.x).std()),
        ("I(x > quantile(x, 0.25))", lambda d: d.x > d.x.quantile(0.25)),
    ],
)
def test_expressions_fit_and_predict(d, term, values):
    analysis = rs.analyze(d, f"y ~ {term}")
    assert_fits(analysis, d.y, values(d))
    assert_allclose(analysis.predict(d.head(9))["fit"], analysis.rows.fitted.reindex(range(9)))


def test_an_analysis_with_expressions_can_be_pickled(d):
    analysis = rs.analyze(d, "log(y) ~ bs(x, df=4) + C(z > 9) + offset(z / 9)", where="t > 3")
    assert_allclose(pickle.loads(pickle.dumps(analysis)).predict(d)["fit"], analysis.predict(d)["fit"])


def test_the_sas_contrast_compares_with_the_last_level(d):
    assert list(rs.analyze(d, "y ~ C(g, contr.SAS())").coefficients.index[1:]) == ["g[a]", "g[b]"]


def test_a_factor_keeps_its_text(d, tmp_path):
    d.assign(g=np.resize(["3.1", "3.10", "3.9"], 60)).to_csv(path := tmp_path / "d.csv", index=False)
    for formula in ["y ~ C(g)", "y ~ . - g - x - z - t + C(g)"]:
        analysis = rs.analyze(path, formula)
        assert list(analysis.coefficients.index[1:]) == ["g[3.10]", "g[3.9]"]
        assert_allclose(analysis.predict(path)["fit"], analysis.rows.fitted)


def test_an_offset_is_in_the_fitted_values_and_the_predictions(d):
    analysis = rs.analyze(d, "y ~ x + offset(z) + offset(2 * log(x))")
    offset = d.z + 2 * np.log(d.x)
    assert_fits(analysis, d.y - offset, d.x)
    expected = np.polyval(np.polyfit(d.x, d.y - offset, 1), d.x) + offset
    assert_allclose(analysis.rows.fitted, expected)
    assert_allclose(analysis.predict(d.drop(columns="y"))["fit"], expected)


@pytest.mark.parametrize("parts", [1, 4])
def test_a_lag_is_taken_before_any_row_is_dropped(d, parts):
    import dask.dataframe as dd

    d = d.assign(y=d.y.mask(d.t % 5 == 0), z=d.z.mask(d.t % 7 == 0))
    analysis = rs.analyze(dd.from_pandas(d, parts) if parts > 1 else d, "y ~ log(lag(x, 2)) + diff(z)")
    columns = np.log(d.x.shift(2)), d.z.diff()
    assert_fits(analysis, d.y, *columns)
    assert_fits(analysis.refit([11, 12]), d.y.mask(d.t.isin([11, 12])), *columns)


def test_compare_keeps_the_lags(d):
    d = d.assign(z=d.z.mask(d.t % 4 == 0))
    table = rs.compare(rs.analyze(d, "y ~ lag(x)"), rs.analyze(d, "y ~ lag(x) + z"))
    assert table.r2.iloc[0] == pytest.approx(d.y.where(d.z.notna()).corr(d.x.shift()) ** 2)


def test_a_lag_follows_time_within_each_cluster(d):
    d = d.assign(t=d.t // 3).drop([7, 20, 21]).sample(frac=1, random_state=1)
    earlier = d.merge(d.assign(t=d.t + 1), "left", ["g", "t"], suffixes=("", "_before"))
    assert_fits(rs.analyze(d, "y ~ lag(x)", cluster="g", time="t"), earlier.y, earlier.x_before)
    with pytest.raises(rs.InputError, match="Name the time"):
        rs.analyze(d, "y ~ lag(x)", cluster="g")


def test_a_row_outside_a_spline_loses_only_its_own_prediction(d):
    analysis = rs.analyze(d, "y ~ bs(x, df=5)")
    assert_allclose(analysis.predict({"x": [d.x[0], 99]})["fit"], [analysis.rows.fitted[0], np.nan])
    assert analysis.predict({"x": 99})["fit"].isna().all()


@pytest.mark.parametrize("left", ["np.log(y)", "log10(y / 3)", "log1p(y)", "I(log(2 + y, 3))", "sqrt(y - 1)"])
def test_a_transformed_response_knows_the_way_back(d, left):
    response = rs.analyze(d, f"{left} ~ x").engine.specification.response
    assert_allclose(response.inverse(response.read({"y": d.y.to_numpy()})), d.y)
    assert (response.log_base is None) == left.startswith("sqrt")


def test_names_in_any_script_need_no_backticks(d):
    names = {"x": "उम्र", "z": "2nd", "y": "価格"}
    assert_fits(rs.analyze(d.rename(columns=names), "価格 ~ log(उम्र) + 2nd"), d.y, np.log(d.x), d.z)


@pytest.mark.parametrize(
    ("right", "cause"),
    [
        ("x + x**2", r"I\(x \*\* 2\)"),
        ("z + log(x)^2", r"I\(log\(x\) \^ 2\)"),
        ("x + x*x", r"I\(x \* x\)"),
        ("x + x:x", r"I\(x \* x\)"),
        ("x - z", r"I\(… - z\)"),
        ("2 * x", "cannot be read"),
        ("x > 3", r"inside I\("),
        ("x:offset(z)", "no coefficient"),
        ("I(g == 'd')", 'no level "d"'),
        ("I(x == 'a')", "text"),
        ("I(x = 1)", "uses no column"),
        ("max(x, 0)", "too many"),
        ("lag(x, 0.5)", "whole"),
        ("poly(x, 1e9)", "at most 100"),
        ("poly(x > 9, 2)", "different values"),
        ("I(x * 9**9**9**9)", "infinite"),
        ("(x + z + t + g)**30", "too many terms"),
        ("(" * 5000 + "x" + ")" * 5000, "cannot be read"),
        ("I(" + "-" * 5000 + "x)", "cannot be"),
    ],
    ids=lambda text: text[:24],
)
def test_what_would_vanish_or_never_end_is_refused(d, right, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.analyze(d, f"y ~ {right}")


@pytest.mark.parametrize(
    "code",
    [
        "np.savetxt('marker', x)",
        "x.to_csv('marker')",
        "x.tofile('marker')",
        "I(x + open('marker', 'w').write(''))",
        "I(x + __import__('os').mkdir('marker'))",
        "I(x.__class__)",
        "I((lambda: x)())",
        "I([x for x in x])",
        "I(x[0])",
        "I(x + f'{x}')",
        "np.exp(x, z)",
        "np.exp(x, out=z)",
        "scale(x, _state=1)",
        "log(**x)",
    ],
)
def test_a_formula_runs_no_code(d, code, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for formula in [f"y ~ {code}", f"{code} ~ z"]:
        with pytest.raises(rs.InputError):
            rs.analyze(d, formula)
    assert not list(tmp_path.iterdir())


def test_any_jumble_of_words_is_fitted_or_refused_in_one_line(d):
    pieces = (
        "x z g t . ( ( ) ) + + - * : / ^ , 1 2 0 'a' I( C( log( lag( poly( bs( mean( offset( == > & [ ] { }"
    )
    rng, fitted = np.random.default_rng(2), 0
    for size in rng.integers(1, 7, size=1500):
        right = " ".join(rng.choice(pieces.split(), size))
        try:
            fitted += bool(rs.analyze(d, f"y ~ {right}{')' * (right.count('(') - right.count(')'))}"))
        except rs.InputError as error:
            assert "\n" not in str(error)
    assert fitted > 20


@pytest.mark.parametrize(
    ("where", "chosen"),
    [
        ("z > 9 & g != 'a'", lambda d: (d.z > 9) & (d.g != "a")),
        ("g in ['a', 'b'] or z > median(z)", lambda d: (d.g != "c") | (d.z > d.z.median())),
        ("not z > 11", lambda d: d.z <= 11),
        ("day >= '2024-01-20'", lambda d: d.t >= 19),
    ],
)
def test_a_condition_picks_rows_and_one_that_it_cannot_judge_is_left_out(d, where, chosen, tmp_path):
    d = d.assign(z=d.z.mask(d.t % 9 == 0), day=pd.date_range("2024-01-01", periods=60))
    d.to_csv(path := tmp_path / "d.csv", index=False)
    for table in (d, path):
        assert_fits(rs.analyze(table, "y", ["x"], where=where), d.y.where(chosen(d)), d.x)


def test_rows_outside_a_condition_serve_as_lags_unless_they_are_another_series(d):
    assert_fits(rs.analyze(d, "y ~ lag(x)", time="t", where="t >= 30"), d.y.where(d.t >= 30), d.x.shift())
    one = d[d.g == "b"]
    assert_fits(
        rs.analyze(d.assign(t=d.t // 3), "y ~ lag(x)", time="t", where="g == 'b'"), one.y, one.x.shift()
    )


def test_a_column_named_like_an_expression_is_not_taken_for_it(d):
    d = d.rename(columns={"z": "log(x)"})
    assert_fits(rs.analyze(d, "y ~ `log(x)`"), d.y, d["log(x)"])
    with pytest.raises(rs.InputError, match="Rename"):
        rs.analyze(d, "y ~ `log(x)` + log(x)")
