"""Each check finds the trouble that was planted for it, and says nothing false about it."""

import re
import warnings

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers.text import amount

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning", "error::RuntimeWarning")

TEXT = ["title", "seen", "meaning", "advice"]
# Anscombe (1973), Graphs in statistical analysis.
X = [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5]
ANSCOMBE = [
    (X, [8.04, 6.95, 7.58, 8.81, 8.33, 9.96, 7.24, 4.26, 10.84, 4.82, 5.68]),
    (X, [9.14, 8.14, 8.74, 8.77, 9.26, 8.1, 6.13, 3.1, 9.13, 7.26, 4.74]),
    (X, [7.46, 6.77, 12.74, 7.11, 7.81, 8.84, 6.08, 5.39, 8.15, 6.42, 5.73]),
    ([8] * 7 + [19] + [8] * 3, [6.58, 5.76, 7.71, 8.84, 8.47, 7.04, 5.25, 12.5, 5.56, 7.91, 6.89]),
]
DESIGNS = {
    "plain": {},
    "weights": {"weights": "w"},
    "survey": {"survey_weights": "w"},
    "cluster": {"cluster": "g"},
    "absorb": {"absorb": "g"},
    "time": {"time": "t"},
    "panel": {"cluster": "g", "time": "t"},
}
in_every_design = pytest.mark.parametrize("design", DESIGNS.values(), ids=DESIGNS)


def made(n=200, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    return table.assign(y=table.a + 0.5 * table.b + rng.normal(size=n))


def designed(table, design):
    rows = np.arange(len(table))
    extra = {"w": 1 + rows / len(rows), "g": rows % 25, "t": np.random.default_rng(1).permutation(rows)}
    return rs.analyze(table.assign(**extra), "y", ["a", "b"], **design)


def about(topic, analysis):
    (row,) = analysis.findings.query("topic == @topic").itertuples()
    return row


def topics(analysis):
    return set(analysis.findings.topic)


def serious(analysis):
    return list(analysis.findings.query("serious").topic)


def test_anscombes_four_sets_get_four_answers():
    sets = [rs.analyze(pd.DataFrame({"x": x, "y": y}, range(1, 12)), "y") for x, y in ANSCOMBE]
    assert [serious(one) for one in sets] == [[], ["curvature"], ["influential"], ["leverage"]]
    assert [one.trust.verdict["x"] for one in sets] == ["solid", "fragile", "fragile", "unclear"]
    assert "row 3" in sets[2].trust.reason["x"] and "row 8" in sets[3].trust.reason["x"]


@pytest.mark.parametrize("n", [12, 30, 200])
def test_sound_tables_seldom_give_a_serious_finding(n):
    alarms = sum(bool(serious(rs.analyze(made(n, seed), "y", ["a", "b"]))) for seed in range(20))
    assert alarms <= 2


@in_every_design
def test_the_fit_without_a_row_is_the_refit(design):
    table = made()
    table.loc[7, "a"] = 999
    analysis = designed(table, design)
    without = analysis.refit(7).coefficients.estimate["a"]
    finding = about("influential", analysis)
    assert finding.serious and finding.title.endswith("hangs on row 7") and "a" in finding.overturns
    assert '"a" is 999' in finding.seen and f" to {amount(without)}" in finding.seen
    assert list(analysis.flagged.index) == [7] and analysis.trust.cause["a"] == "influential"


def test_rows_that_share_a_label_are_told_apart():
    table = made()
    table.loc[7, "a"] = 999
    without = rs.analyze(table.drop(7), "y").coefficients.estimate["a"]
    assert f" to {amount(without)}" in about("influential", rs.analyze(table.set_axis([7] * 200), "y")).seen


@pytest.mark.parametrize("n", [60, 200])
@pytest.mark.parametrize(("column", "factor"), [("kg", 2.2046), ("cm", 1 / 2.54), ("kg", 0.001), ("y", 10)])
def test_a_cell_in_the_wrong_unit_is_quoted_with_its_rows_name(n, column, factor):
    found = 0
    for seed in range(6):
        table = made(n, seed).eval("kg = 70 + 10 * a \n cm = 170 + 9 * b \n y = 120 + 8 * y")
        table["who"] = [f"person {i}" for i in table.index]
        table.loc[9, column] *= factor
        seen = " ".join(rs.analyze(table, "y", ["kg", "cm"]).findings.seen)
        found += f'row 9 ("person 9"), "{column}" is {amount(table.loc[9, column])},' in seen
    assert found >= 5


def test_outliers_that_hide_each_other_are_flagged_and_the_good_rows_are_not():
    table = made(60)
    table.loc[:7, ["a", "y"]] = table.loc[:7, ["a", "y"]] / 5 + [6, -4]
    analysis = rs.analyze(table.sample(frac=1, random_state=0), "y", ["a", "b"])
    assert analysis.rows.outlier_p[range(8)].min() > 0.05
    assert (
        sorted(analysis.flagged.index) == list(range(8)) and "8 rows" in about("influential", analysis).title
    )


def test_the_end_of_a_long_tail_is_no_odd_cell():
    tables = (made(200, seed).assign(a=lambda t: np.exp(t.a), y=lambda t: t.c + t.a) for seed in range(10))
    assert sum("odd cell" in set(rs.analyze(table, "y ~ a").flagged.why) for table in tables) <= 1


def test_the_slopes_of_a_curve_are_those_of_the_model_with_its_square():
    table = made().assign(y=lambda t: t.y + t.a**2)
    curved = rs.analyze(table, "y ~ a + I(a**2) + b + c")
    _, linear, square, *_ = curved.coefficients.estimate
    high = linear + 2 * square * table.a.quantile(0.9, "nearest")
    assert f"{high:.2f} where it is" in about("curvature", rs.analyze(table, "y")).seen
    assert serious(curved) == [] and "collinear" not in topics(curved)


@in_every_design
def test_a_u_shape_and_a_crossing_interaction_overturn_their_slope(design):
    u_shape = designed(made().assign(y=lambda t: t.y + 2 * t.a**2), design)
    crossing = designed(made().assign(y=lambda t: t.y + 2 * t.a * t.b), design)
    assert (u_shape.trust.cause["a"], crossing.trust.cause["a"]) == ("curvature", "interaction")
    assert "interaction" not in topics(u_shape) and "curvature" not in topics(crossing)


def test_a_relation_that_levels_off_is_not_said_to_turn():
    analysis = rs.analyze(made(2000).assign(y=lambda t: t.y - t.a + np.minimum(2 * t.a, -1)), "y")
    assert "far flatter where it is high" in about("curvature", analysis).seen


def test_a_wave_is_a_curve_too():
    analysis = rs.analyze(
        made().assign(a=np.linspace(0, 12, 200), y=lambda t: 3 * np.sin(t.a) + t.c), "y ~ a"
    )
    assert about("curvature", analysis).serious and "rises and falls" in analysis.trust.reason["a"]


def test_a_logarithm_is_advised_once():
    table = np.exp(made(600))
    assert 'logarithms of "y", "a" and "b"' in about("scale", rs.analyze(table, "y")).title
    assert "scale" not in topics(rs.analyze(table, "log(y) ~ log(a) + log(b)"))
    assert "scale" not in topics(rs.analyze(made() + 8, "y"))
    twice = np.exp(table / 20).rename(columns={"y": "log_y"})
    assert not any(
        '"log_y"' in title for title in rs.analyze(twice, "log_y").findings.query("topic == 'scale'").title
    )


def test_a_capped_or_two_valued_response_is_named():
    table = made()
    assert "exactly 1.50, the highest" in about("bounded", rs.analyze(table.clip(upper=1.5), "y")).seen
    assert "two values" in about("bounded", rs.analyze(table.assign(y=1.0 * (table.y > 0)), "y")).title
    assert "bounded" not in topics(rs.analyze(table.assign(y=table.y.round().clip(-2, 2)), "y"))


@in_every_design
def test_an_unused_column_that_reverses_a_slope_is_named(design):
    table = made().assign(a=lambda t: t.a + t.c, y=lambda t: t.y - 4 * t.c)
    analysis = designed(table, design)
    held = rs.analyze(analysis.model_matrix.assign(c=table.c), "y").coefficients.estimate["a"]
    assert about("unused", analysis).serious and analysis.trust.verdict["a"] == "fragile"
    assert design or f'"c" held fixed, it is {amount(held)}' in analysis.trust.reason["a"]


def test_groups_that_hide_a_slope_of_the_other_sign_are_named():
    table = made(150).assign(kind=list("pqr") * 50, shift=[0, 2, 4] * 50)
    table = table.assign(a=table.a + table["shift"], y=table.y - 0.6 * table["shift"]).drop(columns="shift")
    assert '"kind" held fixed' in rs.analyze(table, "y ~ a").trust.reason["a"]


COPIES = {
    "in another unit": lambda t: 2.2 * t.y,
    "with noise": lambda t: t.y + 0.6 * t.c,
    "its exponential": lambda t: np.exp(t.y),
    "in bands": lambda t: pd.qcut(t.y, 4, labels=list("pqrs")).astype(str),
    "less the predictor": lambda t: t.y + 3 * t.a,
    "the predictor again": lambda t: t.a.round(1),
}


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_copy_is_no_such_column(copy):
    assert "unused" not in topics(rs.analyze(made().assign(c=copy), "y", ["a", "b"]))


def test_nor_is_a_total_that_holds_the_response():
    table = made().assign(other=lambda t: 3 * t.a + t.c / 2, total=lambda t: t.y + t.other)
    assert "unused" not in topics(rs.analyze(table, "y", ["a"]))
    assert "unused" in topics(rs.analyze(table.drop(columns=["other", "c"]), "y", ["a"]))


def test_series_that_only_drift_together_are_not_solid():
    table = (
        made(120)
        .assign(day=range(120), a=lambda t: t.a + t.day / 10, y=lambda t: t.c + t.day / 10)
        .drop(columns="c")
    )
    assert rs.analyze(table, "y", ["a"], time="day").trust.cause["a"] == "trend"
    assert rs.analyze(table, "y", ["a"]).trust.verdict["a"] == "fragile"
    walks = [made(100, seed).cumsum().assign(day=range(100)) for seed in range(15)]
    assert sum(rs.analyze(w, "c", ["a"], time="day").trust.verdict["a"] == "solid" for w in walks) <= 1
    assert sum(rs.analyze(w, "y", ["a"], time="day").trust.verdict["a"] == "solid" for w in walks) >= 8


def test_series_that_only_share_a_season_are_not_solid():
    summer = 2 * np.sin(np.arange(120) * np.pi / 6)
    table = made(120).assign(month=range(120), a=lambda t: t.a + summer)
    shared, caused = (
        rs.analyze(table.assign(y=table.c + y), "y ~ a", time="month") for y in (summer, table.a)
    )
    assert "cycle of 12 steps" in shared.trust.reason["a"] and caused.trust.verdict["a"] == "solid"


def test_what_the_errors_allow_for_is_serious_only_if_the_user_chose_others():
    uneven = made().assign(y=lambda t: t.a + t.c * np.abs(t.a) * 2)[["a", "y"]]
    assert not about("variance", rs.analyze(uneven, "y")).serious
    assert about("variance", rs.analyze(uneven, "y", errors="classical")).serious
    grouped = made(30).loc[np.tile(range(30), 10)].reset_index(names="school")
    grouped["y"] += made(300, 1).c / 2
    assert not about("groups", rs.analyze(grouped, "y", ["a", "b"])).serious
    assert about("groups", rs.analyze(grouped, "y", ["a", "b"], errors="hc3")).serious


def test_clustered_errors_of_any_kind_allow_for_the_groups():
    table = made().assign(g=np.minimum(np.arange(200) // 3, 30))
    assert not about("groups", rs.analyze(table, "y ~ a", cluster="g", errors="cr1")).serious


def test_few_or_very_unequal_clusters_are_a_finding():
    def clustered(codes):
        return rs.analyze(made().assign(g=codes), "y ~ a", cluster="g")

    rows = np.arange(200)
    assert (
        about("clusters", clustered(rows % 3)).serious and not about("clusters", clustered(rows % 12)).serious
    )
    assert "very unequal" in about("clusters", clustered(np.minimum(rows, 100))).title
    assert "clusters" not in topics(clustered(rows % 40))


def test_gaps_are_serious_only_if_imputing_them_overturns_a_slope():
    table = made(1000)
    biased = rs.analyze(table.assign(b=table.b.where(table.y < 0.3)), "y", ["a", "b"])
    harmless = rs.analyze(table.assign(b=table.b.where(table.c < 0.3)), "y", ["a", "b"])
    assert serious(biased) == ["gaps"] and biased.trust.verdict["a"] == "fragile"
    assert serious(harmless) == [] and "gaps" in topics(harmless)


def test_width_runs_against_its_correlation_and_the_named_predictor_turns_it(cars):
    columns = ["Horsepower", "Width", "Wheelbase"]
    finding = about("reversal", rs.analyze(cars[["Price", *columns]], "Price"))
    turners = re.findall(r'"(\w+)"', finding.seen.split("turns once")[1])
    assert rs.analyze(cars, "Price", ["Width", *turners]).coefficients.estimate["Width"] < 0


def test_parts_of_the_response_restate_it_and_a_close_cause_does_not(cars):
    found = rs.analyze(cars, "Price", ["Min.Price", "Max.Price", "Horsepower", "Weight"]).findings
    assert found.serious[1] and found.title[1] == '"Min.Price" and "Max.Price" may only restate "Price"'
    assert found.serious.is_monotonic_decreasing
    table = made().assign(b=lambda t: t.a + t.b, y=lambda t: 4 * t.a + t.c)
    assert "restating" not in topics(rs.analyze(table, "y", ["a", "b"]))


def test_twins_that_hide_each_other_are_serious():
    assert about("collinear", rs.analyze(made().assign(b=lambda t: t.a + t.c / 100), "y", ["a", "b"])).serious


def test_one_clear_slope_among_twenty_of_noise_may_be_luck():
    tables = [pd.DataFrame(np.random.default_rng(seed).normal(size=(100, 21))) for seed in range(10)]
    analyses = [rs.analyze(table.add_prefix("x"), "x0") for table in tables]
    empty = [a for a in analyses if a.fit.f_p > 0.05 and a.repaired.coefficients.p.min() > 0.05 / 20]
    assert {"fragile", "unclear"} == set(pd.concat(analysis.trust.verdict for analysis in empty))


def test_too_few_rows():
    assert about("few_rows", rs.analyze(made(7), "y")).serious
    assert not about("few_rows", rs.analyze(made(25), "y")).serious


def test_a_long_table_is_sampled_and_says_so_but_every_row_is_searched():
    table = made(120_000)
    table.loc[119_000, "a"] = 5000
    analysis = rs.analyze(table, "y")
    assert "random sample of" in analysis.checks.detail["curvature"]
    assert list(analysis.flagged.index) == list(analysis.flagged.position) == [119_000]


def test_findings_depend_neither_on_earlier_calls_nor_on_the_order_of_the_rows(salaries):
    analysis = rs.analyze(salaries, "salary")
    analysis.select("stepwise"), analysis.rows, analysis.bootstrap(50)
    shuffled = rs.analyze(salaries.sample(frac=1, random_state=0), "salary")
    pd.testing.assert_frame_equal(analysis.findings, shuffled.findings)


ODD_MODELS = {
    "gaps": ("y ~ a + b", lambda t: t.assign(a=t.a.where(t.c < 0.5))),
    "aliased and constant": ("y ~ a + b + c", lambda t: t.assign(b=2 * t.a, c=1)),
    "only a constant": ("y ~ c", lambda t: t.assign(c=1)),
    "perfect": ("y ~ a + b + c", lambda t: t.assign(y=t.a - t.b, c=t.a + t.c / 10)),
    "no intercept": ("y ~ a + b - 1", lambda t: t),
    "no predictor": ("y ~ 1", lambda t: t),
    "one spare row": ("y ~ a + b", lambda t: t.head(4)),
    "three rows": ("y ~ a", lambda t: t.head(3)),
    "a level of one row": ("y ~ a + g", lambda t: t.assign(g=["p", *["q", "r"] * 99, "s"])),
    "only a factor": ("y ~ g", lambda t: t.assign(g=["p", "q"] * 100, y=t.y * ([1, 5] * 100))),
    "an interaction": ("y ~ a * g", lambda t: t.assign(g=["p", "q"] * 100)),
    "a spline and an offset": ("y ~ bs(a, df=4) + b + offset(c)", lambda t: t),
    "a yes-or-no response": ("y ~ a + b", lambda t: t.assign(y=1.0 * (t.y > 2))),
    "mostly zeros": ("y ~ a + b", lambda t: t.assign(y=t.y * (t.c > 1))),
    "one event": ("y ~ a + b", lambda t: t.assign(y=1.0 * (t.index == 3))),
    "perfect but for one row": ("y ~ a + b", lambda t: t.assign(y=t.a + 9 * (t.index == 3))),
    "an enormous value": ("y ~ a + b", lambda t: t.assign(a=t.a + 1e12 * (t.index == 3))),
}


@pytest.mark.parametrize("name", ODD_MODELS)
def test_every_note_is_a_finding_and_every_sentence_has_real_numbers(name):
    formula, change = ODD_MODELS[name]
    analysis = rs.analyze(change(made()), formula)
    with warnings.catch_warnings(action="error"):
        found, trust, checks = analysis.findings, analysis.trust, analysis.checks
    assert all(note.message in " ".join(found.seen) for note in analysis.notes)
    assert list(found) == ["topic", "serious", *TEXT, "overturns"] and found.serious.dtype == bool
    text = " ".join([*found[TEXT].to_numpy().flat, *trust.reason, *checks.detail])
    assert not re.search(r"\bnan\b|\binf\b|∞| –[ .,)]|1\.0 times", text)
    assert checks.detail[checks.outcome != "passed"].astype(bool).all()
    assert set(analysis.flagged.index) <= set(range(200)) and repr(analysis)


@pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
def test_a_lagged_response_in_short_absorbed_groups_is_never_solid():
    rows = pd.DataFrame(np.random.default_rng(1).normal(size=(1000, 2)), columns=["x", "y"])
    rows = rows.assign(g=rows.index // 5, t=rows.index % 5)
    within, by_time = (rs.analyze(rows, f"y ~ lag(y) + x | {c}", cluster="g", time="t") for c in "gt")
    assert tuple(within.trust.loc["lag(y)", ["verdict", "cause"]]) == ("fragile", "lagged")
    assert "lagged" not in set(by_time.findings.topic)
