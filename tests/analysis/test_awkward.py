"""Tables of the kinds that break regression tools."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers import limits

FOLDER = Path(__file__).parents[1] / "data" / "awkward"
CASES = json.loads((FOLDER / "cases.json").read_text(encoding="utf-8"))

pytestmark = [pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning", "error::RuntimeWarning")]


def analyze(name):
    case = CASES[name]
    return rs.analyze(FOLDER / case["file"], case["response"], case["predictors"])


def every_table(analysis):
    names = ["coefficients", "indicators", "reference_matrix", "fit", "anova", "terms", "correlations"]
    names += ["covariances", "collinear_groups", "rows", "dfbetas", "tests", "durbin_watson"]
    return [getattr(analysis, name) for name in names] + [analysis.condition_indices(), repr(analysis)]


@pytest.fixture
def table():
    return pd.DataFrame(np.random.default_rng(0).normal(3, 1, (30, 4)), columns=["y", "a", "b", "c"])


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "refusal" not in case])
def test_cases_match_exact_arithmetic(name, recwarn):
    case, analysis = CASES[name], analyze(name)
    ours = analysis.coefficients.join(analysis.indicators.vif)
    assert analysis.fit["n"] == case["n"]
    for column in case.keys() & {"estimate", "se", "vif"}:
        assert ours[column][list(case[column])].to_dict() == pytest.approx(case[column], rel=1e-7)
    assert all(word in " ".join(str(w.message) for w in recwarn) for word in case.get("warning", []))
    every_table(analysis)


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "refusal" in case])
def test_cases_that_are_refused(name):
    with pytest.raises(rs.InputError) as refusal:
        analyze(name)
    assert all(word in str(refusal.value) for word in CASES[name]["refusal"])


def test_nullable_columns_give_the_file_s_result():
    frame = pd.read_csv(FOLDER / "bool_nullable.csv").convert_dtypes()
    pd.testing.assert_frame_equal(rs.analyze(frame, "y").coefficients, analyze("bool_nullable").coefficients)


def test_exact_collinearity_is_explained(table):
    table = table.assign(farenheit=32 + 1.8 * table.a, gap=table.c - table.b, five=5.0, kind="same")
    analysis = rs.analyze(
        table.rename(columns={"a": "celcius"}), "y ~ celcius + farenheit + b + c + gap + five + kind"
    )
    assert analysis.aliased == {
        "farenheit": "farenheit = 32 + 1.8·celcius",
        "gap": "gap = −b + c",
        "five": "five = 5 in every row",
        "kind": "kind = same in every row",
    }
    assert analysis.terms.df.tolist() == [1, 0, 1, 1, 0, 0, 0]
    every_table(analysis)


@pytest.mark.parametrize(
    ("store", "dropped"),
    [
        (lambda column: column.astype("float32"), True),
        (lambda column: column.map(lambda value: float(f"{value:.10g}")), True),
        (lambda column: column.round(6), True),
        (lambda column: column.round(1), False),
    ],
)
def test_a_relation_is_judged_by_the_digits_that_were_stored(table, store, dropped):
    table = table.assign(a=10 * table.a, f=32 + 18 * table.a).apply(store)
    analysis = rs.analyze(table, "y")
    assert analysis.aliased == ({"f": "f = 32 + 1.8·a"} if dropped else {})
    assert not analysis.predict(table).extrapolated.any()
    assert analysis.importance(resamples=50).shapley.sum() == pytest.approx(analysis.fit["r2"])


def test_whole_numbers_are_exact_however_close_their_columns(table):
    start = (1.7e12 + 3e10 * table.a).round()
    assert not rs.analyze(table.assign(a=start, b=start + (100 * table.b).round()), "y").aliased


def test_a_perfect_fit_gives_only_what_is_defined():
    analysis = analyze("perfect_fit")
    assert analysis.fit["r2"] == 1
    assert analysis.coefficients[["t", "p"]].isna().all(axis=None)
    assert analysis.rows[["studentized", "cooks"]].isna().all(axis=None)
    assert analysis.fit[["f", "aic"]].isna().all()
    assert analysis.tests.p.isna().all()


def test_leverage_one_spoils_only_its_own_row_and_coefficient():
    analysis = analyze("leverage_one")
    with pytest.warns(rs.AnalysisWarning, match="Leverage is 1 in row 13"):
        assert np.flatnonzero(analysis.rows.cooks.isna()).tolist() == [11]
    robust = rs.analyze(FOLDER / "leverage_one.csv", "y", errors="hc3")
    assert robust.coefficients.se.isna().tolist() == [False, False, True]


@pytest.mark.parametrize("formula", ["y ~ 1", "y ~ a", "y ~ a - 1", "y ~ a + b + c"])
@pytest.mark.parametrize("n", [5, 30])
@pytest.mark.parametrize("errors", ["classical", "hc3"])
def test_the_smallest_models_give_every_table(table, formula, n, errors):
    analysis = rs.analyze(table.head(n), formula, errors=errors)
    every_table(analysis)
    assert analysis.rows.leverage.sum() == pytest.approx(len(analysis.coefficients))
    np.testing.assert_allclose(analysis.predict(table.head(n))["fit"], analysis.rows.fitted)


def test_dropped_rows_are_counted_and_the_costly_column_is_named(table):
    table.loc[:9, "a"], table.loc[9:10, "b"], table.loc[20, "c"] = np.nan, np.nan, 0
    with pytest.warns(rs.AnalysisWarning) as caught:
        analysis = rs.analyze(table, "y", weights="c")
    assert '"a" alone costs 9 rows' in str(caught[0].message)
    assert analysis.dropped == {"a missing value": 11, "a weight of zero": 1}
    assert analysis.fit[["n", "dropped"]].tolist() == [18, 12]


def test_a_centred_predictor_has_nan_in_the_reference_matrix_with_the_reason(table):
    with pytest.warns(rs.AnalysisWarning, match='mean is zero for "a"'):
        analysis = rs.analyze(table.assign(a=table.a - table.a.mean()), "y")
    assert analysis.reference_matrix.loc["a"].isna().all()
    assert analysis.indicators.rm_r_std.notna().all()


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        (lambda t: t.assign(a=t.a.mask(t.index == 7, np.inf)), {}, '"a" is infinite in row 7'),
        (lambda t: t.assign(y=0.1), {}, '"y" is constant'),
        (lambda t: t.assign(y=["u", "v"] * 15), {}, '"y" must be one column of numbers'),
        (lambda t: t.assign(c=-t.c), {"weights": "c"}, '"c" is negative in row 0'),
        (lambda t: t.assign(a=t.a.head(2)), {}, r'Too few rows: 2 .*"a" \(28\)'),
        (lambda t: t.assign(a=t.a.head(9), b=t.b.tail(9)), {}, "Too few rows: 0"),
        (lambda t: t.assign(a=t.a * 1e200), {}, "too large"),
        (lambda t: t.rename(columns={"a": "Intercept"}), {}, 'called "Intercept"'),
        (lambda t: t.rename(columns={"a": "weight"}), {"predictors": ["wieght"]}, 'Did you mean "weight"'),
        (lambda t: t, {"predictors": ["a", "y"]}, "is the response"),
        (lambda t: t, {"level": 95}, "between 0 and 1"),
        (lambda t: t, {"errors": "hc9"}, "hc3"),
        (lambda t: t, {"shet": "A"}, 'Did you mean "sheet"'),
        (lambda t: t, {"reference": {"a": 1}}, "no reference level"),
    ],
)
def test_bad_input_is_refused_with_the_cause(table, change, options, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.analyze(change(table), "y", **options)


def test_too_many_columns_are_refused(table, monkeypatch):
    monkeypatch.setattr(limits, "MODEL_COLUMNS", 2)
    with pytest.raises(rs.InputError, match="limit of 2 columns"):
        rs.analyze(table, "y")


def test_later_changes_to_the_data_change_nothing(table):
    analysis, expected = rs.analyze(table, "y"), rs.analyze(table.copy(), "y").rows
    table.loc[0, "y"] = 1e6
    pd.testing.assert_frame_equal(analysis.rows, expected)
