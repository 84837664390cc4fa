"""What errors="auto" finds, what it leaves alone, and whether the intervals cover."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")


def grouped(rng, groups=20, size=8):
    codes = np.repeat(np.arange(groups), size)
    x, y = (rng.normal(size=groups)[codes] + rng.normal(size=len(codes)) for _ in "xy")
    return pd.DataFrame({"x": x, "y": y, "school": rng.permutation(900)[codes]})


def timed(rng, n=100, rho=0.8):
    x, y = lfilter([1], [1, -rho], rng.normal(size=(2, n + 50)))[:, 50:]
    return pd.DataFrame({"x": x, "y": y, "when": pd.date_range("2020", periods=n, freq="MS")})


def uneven(rng, n=60):
    x = rng.lognormal(size=n)
    return pd.DataFrame({"x": x, "y": np.sqrt(x) * rng.normal(size=n)})


def auto(rows, **options):
    return rs.analyze(rows, "y ~ x", errors="auto", **options)


@pytest.mark.parametrize(
    ("draw", "options"),
    [(grouped, {"cluster": "school"}), (timed, {"time": "when"}), (uneven, {"errors": "hc3"})],
)
def test_intervals_cover_a_true_slope_of_zero_where_classical_ones_do_not(draw, options):
    rng, reps = np.random.default_rng(1), 200
    ways = [{}, options, {"errors": "auto"}]
    covers = [
        [rs.analyze(rows, "y ~ x", **way).coefficients.p["x"] > 0.05 for way in ways]
        for rows in (draw(rng) for _ in range(reps))
    ]
    classical, named, found = np.mean(covers, axis=0)
    # Three Monte Carlo errors below 95%.
    assert classical < 0.95 - 3 * np.sqrt(0.95 * 0.05 / reps) < min(named, found)


@pytest.mark.parametrize(
    ("draw", "change", "kind", "words"),
    [
        (grouped, lambda d: d, "cr3", '20 groups of "school"'),
        (grouped, lambda d: d.assign(school=d.school.map("S{}".format)), "cr3", '"school"'),
        (grouped, lambda d: d.assign(school=d.school.mask(d.index < 5)), "cr3", '21 groups of "school"'),
        (timed, lambda d: d, "hac", '"when"'),
        (timed, lambda d: d.set_index("when"), "hac", "index"),
        (timed, lambda d: d.assign(when=d["when"].dt.strftime("%Y-%m")), "hac", '"when"'),
        (timed, lambda d: d.assign(when=range(len(d))), "hac", '"when"'),
        (uneven, lambda d: d, "hc3", "no column shows"),
    ],
)
def test_the_choice_is_stated_and_the_same_in_any_row_order(draw, change, kind, words):
    rows = change(draw(np.random.default_rng(4)))
    ordered, shuffled = auto(rows), auto(rows.sample(frac=1, random_state=1))
    assert (ordered.errors, ordered.fit["n"]) == (kind, len(rows))
    assert words in ordered.choice
    assert shuffled.choice == ordered.choice
    assert_allclose(shuffled.coefficients, ordered.coefficients, rtol=1e-7)


@pytest.mark.parametrize("shape", [lambda v: v, lambda v: (v - 0.4) ** 2, lambda v: np.log(v + 0.05)])
@pytest.mark.parametrize("n", [200, 5000])
def test_an_omitted_age_or_income_is_no_group(shape, n):
    rng, chosen = np.random.default_rng(5), []
    for _ in range(10):
        rows = pd.DataFrame(
            {"age": rng.integers(20, 65, n), "income": 1000 * rng.lognormal(3, 0.5, n).round()}
        )
        effect = sum((e := shape((v - v.min()) / np.ptp(v))) / e.std() for _, v in rows.items())
        chosen.append(auto(rows.assign(x=rng.normal(size=n), y=effect + rng.normal(size=n))).errors)
    assert chosen.count("hc3") >= 9


def test_a_coarser_or_a_second_grouping_is_taken_where_it_adds():
    rng = np.random.default_rng(6)
    rows = grouped(rng, 60, 12).assign(district=lambda d: d.index // 48, rater=lambda d: d.index % 12)
    rows[["district", "rater"]] = rows[["district", "rater"]].astype(str)
    assert '60 groups of "school" (' in auto(rows).choice
    assert 'for the 15 groups of "district" (' in auto(rows.eval("y = y + 2 * sin(9 * (index // 48))")).choice
    both = auto(rows.eval("y = y + sin(9 * (index % 12))")).choice
    assert '"school"' in both and '"rater"' in both


def test_rows_in_order_are_a_time_unless_they_were_sorted_by_a_column_of_the_model():
    rng = np.random.default_rng(7)
    assert "the order of the rows" in auto(timed(rng).drop(columns="when")).choice
    assert auto(uneven(rng).sort_values("y")).errors == "hc3"
    assert auto(uneven(rng).eval("y = y + x**2").sort_values("x")).errors == "hc3"


def test_a_named_column_wins_and_the_default_table_stays_classical():
    rows = grouped(np.random.default_rng(8)).assign(other=lambda d: d.index % 16)
    assert_allclose(
        auto(rows, cluster="other").coefficients, rs.analyze(rows, "y ~ x", cluster="other").coefficients
    )
    plain = rs.analyze(rows, "y ~ x")
    assert (plain.errors, plain.repaired.errors) == ("classical", "cr3")
    assert rs.analyze(rows, "y ~ x | school").repaired.errors == "cr3"


def test_an_absorbed_firm_is_the_cluster_even_where_the_years_are_more():
    rows = grouped(np.random.default_rng(8), 11, 20).assign(year=lambda d: 1935 + d.index % 20)
    assert 'for the 11 groups of "school" (' in rs.analyze(rows, "y ~ x | school + year").repaired.choice


def test_a_joint_test_of_many_slopes_in_few_clusters_keeps_its_level():
    rng, reps, rejected = np.random.default_rng(10), 100, 0
    for _ in range(reps):
        rows = grouped(rng, 15, 10).join(pd.DataFrame(rng.normal(size=(150, 8))).add_prefix("z"))
        rejected += rs.analyze(rows, "y", cluster="school").anova.p["model"] < 0.05
    assert rejected / reps < 0.05 + 3 * np.sqrt(0.05 * 0.95 / reps)


def test_groups_are_found_in_a_file_and_in_a_dask_frame(tmp_path):
    dd = pytest.importorskip("dask.dataframe")
    rows = grouped(np.random.default_rng(9)).sample(frac=1, random_state=1).reset_index(drop=True)
    rows.to_csv(tmp_path / "rows.csv", index=False)
    for source in [tmp_path / "rows.csv", dd.from_pandas(rows, npartitions=3)]:
        assert_allclose(auto(source).coefficients, auto(rows).coefficients)
