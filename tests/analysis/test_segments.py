"""Segments against separate fits, and against one model with every interaction."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.anova import anova_lm

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
close = np.testing.assert_allclose


def made_up(seed=1, n=360, segments=3, clusters=30):
    """Every cluster has rows in every segment, and the slopes are the same in all."""
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(n, 2)), columns=["x", "z"]).assign(
        s=rng.choice(list("abcdefghij")[:segments], n),
        f=rng.choice(list("pqr"), n),
        g=rng.integers(clusters, size=n),
        w=rng.uniform(1, 3, n),
        t=rng.permutation(n),
    )
    noise = rng.normal(size=n) * (1 + (rows.s == "a")) + rng.normal(size=clusters)[rows.g] * (1 + rows.x)
    return rows.assign(y=rows.x + noise)


@pytest.mark.parametrize(
    "options", [{}, {"cluster": "g"}, {"absorb": "g", "errors": "hc1"}, {"survey_weights": "w"}], ids=str
)
@pytest.mark.parametrize("right", ["x + z + f", "x * s + z + f"])
def test_each_segment_is_its_own_analysis(right, options):
    rows = made_up()
    by = rs.analyze(rows, f"y ~ {right}", **options).by("s")
    for name, part in rows.groupby("s"):
        alone = rs.analyze(part, "y ~ x + z + f", **options)
        close(by.slopes.loc[name], alone.coefficients.drop("Intercept", errors="ignore"))
        close(by.shares[name], alone.importance().shapley)
    assert by.sizes.to_dict() == rows.s.value_counts().to_dict()


@pytest.mark.parametrize(("absorb", "dummies"), [(None, "s"), ("g", "s:C(g)")])
def test_the_classical_test_is_chows(absorb, dummies):
    rows = made_up(clusters=5)
    tests = rs.analyze(rows, "y ~ x + f", absorb=absorb, errors="classical").by("s").tests
    common = f"y ~ {dummies} + x + f"
    chow = anova_lm(smf.ols(common, rows).fit(), smf.ols(f"{common} + s:x + s:f", rows).fit()).iloc[1]
    close(tests.iloc[0, :3], chow[["F", "df_diff", "Pr(>F)"]])


@pytest.mark.parametrize("options", [{"errors": "hc3"}, {"cluster": "g"}, {"time": "t", "lags": 2}], ids=str)
def test_two_segments_differ_by_the_interaction(options):
    rows = made_up(segments=2)
    tests = rs.analyze(rows, "y ~ x + z", **options).by("s").tests
    joint = rs.analyze(rows, "y ~ s * (x + z)", **options).coefficients.loc[["s[b]:x", "s[b]:z"]]
    close(tests.f.iloc[1:], joint.t**2)
    close(tests.p.iloc[1:], joint.p, 0.01)
    assert tests.adjusted_p.min() == pytest.approx(min(2 * tests.p.iloc[1:].min(), 1))


def test_many_slopes_in_few_clusters_are_not_called_different():
    tables = (made_up(seed, n=400, segments=4, clusters=15) for seed in range(50))
    p = [rs.analyze(rows, "y ~ x + z + f", cluster="g").by("s").tests.p.iloc[0] for rows in tables]
    assert np.mean(np.less(p, 0.05)) < 0.05 + 3 * np.sqrt(0.05 * 0.95 / 50)


def test_a_real_difference_is_named():
    rows = made_up()
    by = rs.analyze(rows.assign(y=rows.y + 2 * rows.z * (rows.s == "b")), "y ~ x + z", cluster="g").by("s")
    assert by.sentence.startswith("The slopes differ") and by.sentence.endswith('shows for "z".')
    assert by.sentence in repr(by) and "<table" in by._repr_html_()
    assert [axes.get_title("left") for axes in rs.plots.segments(by).axes] == ["x", "z"]


def test_thin_segments_and_gaps_are_named():
    rows = made_up()
    rows.loc[:3, "s"], rows.loc[4:9, "s"], rows.loc[rows.g < 2, "s"] = "few", None, "narrow"
    with pytest.warns(rs.AnalysisWarning) as caught:
        by = rs.analyze(rows, "y ~ x", cluster="g").by("s")
    assert list(by.analyses) == ["a", "b", "c"] and by.thin["narrow"] == "2 clusters, of 5 needed"
    assert all(words in " ".join(str(w.message) for w in caught) for words in ['"few" (', 'lacking "s"'])
    kept = rs.analyze(rows[rows.s.isin(["a", "b", "c"])], "y ~ x", cluster="g").by("s")
    close(by.tests, kept.tests)


def test_a_slope_that_changes_its_meaning_in_a_segment_is_nan():
    rows = made_up().query("s != 'a' or f != 'q'")
    rows = rows.assign(z=rows.z.mask(rows.s == "b", 2 * rows.x))
    by = rs.analyze(rows, "y ~ x + z + f", reference={"f": "q"}).by("s")
    assert set(by.slopes.index[by.slopes.estimate.isna()]) == {
        ("a", "f[p]"),
        ("a", "f[r]"),
        ("b", "x"),
        ("b", "z"),
    }
    assert by.tests.df.tolist() == [4, 1, 1, 2]


def test_a_factor_in_place_of_the_intercept_leaves_the_other_tests_alone():
    rows = made_up().eval("late = t > 200").astype({"late": str})
    with_one, without = (rs.analyze(rows, f"y ~ {one} + f + C(late) + x").by("s").tests for one in (1, 0))
    close(without.iloc[2:, :3], with_one.iloc[2:, :3])


def test_segments_that_are_the_clusters_fall_back_on_rows():
    by = rs.analyze(made_up(), "y ~ x", cluster="s").by("s")
    assert by.analyses["a"].errors == "hc3" and "one cluster" in by.notes[0].message


def test_a_table_in_parts_gives_the_same_segments():
    dask, rows = pytest.importorskip("dask.dataframe"), made_up()
    whole, parts = (
        rs.analyze(data, "y ~ x + f").by("s") for data in (rows, dask.from_pandas(rows, npartitions=2))
    )
    close(parts.slopes, whole.slopes)
    close(parts.tests, whole.tests)


@pytest.mark.parametrize(
    ("formula", "column", "words"),
    [
        ("y ~ x", "region", 'no column "region"'),
        ("y ~ x", "y", "in the response"),
        ("y ~ x", "w", "limit of 100 segments"),
        ("y ~ x + z + f", "g", "two segments that can be fitted"),
        ("y ~ s", "s", "no slope to compare"),
        ("y ~ x", ["s", "f"], "one column"),
    ],
)
def test_bad_segments_are_refused(formula, column, words):
    with pytest.raises(rs.InputError, match=words):
        rs.analyze(made_up(), formula).by(column)


def test_segments_that_are_thin_for_one_reason_share_it():
    rows = made_up(segments=3, n=30).assign(s=list("abc") * 10)
    with pytest.raises(rs.InputError, match=r'"a", "b" and "c" \(10 rows, of 15 needed\)\.$'):
        rs.analyze(rows, "y ~ x + z").by("s")


def test_a_model_whose_slopes_are_all_absorbed_has_none_to_compare():
    with pytest.raises(rs.InputError, match="no slope to compare"):
        rs.analyze(made_up().assign(x=lambda rows: rows.g), "y ~ x | g").by("s")
