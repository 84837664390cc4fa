"""The audit of one slope, against refits and PySensemakr 0.0.8."""

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
close = np.testing.assert_allclose
VALUES = ["estimate", "se", "conf_low", "conf_high"]


def made_up(slope, seed=1, n=200):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        rng.normal(size=(n, 3)), columns=["x", "z", "noise"], index=[f"r{i}" for i in range(n)]
    )
    rows = rows.assign(f=rng.choice(list("pqr"), n), g=rng.integers(20, size=n), step=rng.permutation(n))
    return rows.assign(w=rng.uniform(1, 3, n), y=slope * rows.x + rows.z + rows.noise).drop(columns="noise")


@pytest.mark.parametrize(
    ("options", "kinds"),
    [
        ({"errors": "hc2"}, "classical hc1 hc2 hc3 auto"),
        ({"survey_weights": "w", "cluster": "g"}, "hc1 hc3 cr1 cr3 auto"),
        ({"time": "step"}, "classical hc1 hc3 hac auto"),
    ],
)
def test_intervals_are_those_of_each_kind_that_applies(options, kinds):
    rows = made_up(0.3)
    a = rs.analyze(rows, "y ~ x + z", **options)
    intervals = a.audit("x").intervals
    assert list(intervals.index) == kinds.split() and list(intervals.index[intervals.in_use]) == [a.errors]
    for kind, found in intervals[VALUES].iterrows():
        close(
            found, rs.analyze(rows, "y ~ x + z", **options | {"errors": kind}).coefficients.loc["x", VALUES]
        )


def test_clusters_that_were_not_named_are_found():
    rows = made_up(0.3)
    rows["y"] += np.random.default_rng(2).normal(size=20)[rows.g] * 2
    assert {"cr1", "cr3"} < set(rs.analyze(rows, "y ~ x + z").audit("x").intervals.index)


@pytest.mark.parametrize(
    "options",
    [{}, {"errors": "auto"}, {"cluster": "g"}, {"absorb": "g"}, {"time": "step"}, {"survey_weights": "w"}],
    ids=str,
)
@pytest.mark.parametrize("slope", [0, 0.35])
def test_the_tipping_rows_tip_the_test_and_none_is_spare(slope, options):
    a = rs.analyze(made_up(slope), "y ~ x + z + f", **options)
    rows = a.audit("x").tipping_rows
    before, short, after = (fit.coefficients.p["x"] < 0.05 for fit in (a, a.refit(rows[:-1]), a.refit(rows)))
    assert rows and before == short != after


def test_no_more_rows_are_needed_than_by_dropping_the_worst_again_and_again(cars):
    a = left = rs.analyze(cars, "Price", ["Horsepower", "Width", "Wheelbase"])
    while left.coefficients.p["Horsepower"] < 0.05:
        pull = left.dfbetas["Horsepower"] * left.rows.standardized / left.rows.studentized
        left = left.refit([pull.idxmax()])
    assert 0 < len(a.audit("Horsepower").tipping_rows) <= len(cars) - left.fit["n"]


def test_planted_rows_are_found_and_are_fewer_than_chance_needs():
    rows = made_up(0, n=400)
    rows.loc[["r1", "r2"], ["x", "y"]] = 7.0, 16.0
    audit = rs.analyze(rows, "y ~ x + z").audit("x")
    assert sorted(audit.tipping_rows) == ["r1", "r2"] and "pull harder" in audit.sentences["tipping"]
    close(audit.tipping.estimate, rs.analyze(rows.drop(["r1", "r2"]), "y ~ x + z").coefficients.estimate["x"])


def test_rows_that_share_labels_are_told_apart_by_position():
    rows = made_up(0.35).set_index("f")
    audit = rs.analyze(rows, "y ~ x + z", time="step").audit("x")
    with pytest.warns(rs.AnalysisWarning, match="tipping_positions"):
        assert audit.tipping_rows == list(rows.index[audit.tipping_positions])
    left = rows.reset_index().drop(audit.tipping_positions)
    close(rs.analyze(left, "y ~ x + z").coefficients.estimate["x"], audit.tipping.estimate)


def test_plain_noise_needs_about_what_chance_does():
    found = pd.DataFrame(rs.analyze(made_up(0.35, seed), "y ~ x + z").audit("x").tipping for seed in range(8))
    assert found["rows"].sum() / found.chance_rows.sum() == pytest.approx(1, abs=0.15)


def test_a_slope_that_half_the_rows_cannot_tip_has_no_tipping_rows():
    audit = rs.analyze(made_up(50, n=40), "y ~ x + z").audit("x")
    assert audit.tipping_rows == [] and audit.sentences["tipping"].startswith("No set of up to 20 rows")


def test_a_table_in_parts_has_the_same_tipping_rows():
    dask, rows = pytest.importorskip("dask.dataframe"), made_up(0.25).reset_index(drop=True)
    whole, parts = (
        rs.analyze(data, "y ~ x + z").audit("x") for data in (rows, dask.from_pandas(rows, npartitions=2))
    )
    assert whole.tipping_rows == parts.tipping_rows != []


def test_the_confounder_equals_sensemakr(salaries):
    audit = rs.analyze(salaries, "salary").audit("discipline")
    close(audit.confounder.robustness_value_alpha, 0.1906564306)
    # Its intervals take t from the df before the confounder is added, and ours from those after.
    close(
        audit.benchmarks.loc["yrs.since.phd"],
        [0.034074953, 0.013531102, 13406.7587, 8745.807, 18067.710],
        1e-5,
    )
    close(audit.benchmarks.loc["rank"], [0.00529794, 0.354580, 12406.93, 8691.757, 16122.108], 1e-2)
    assert audit.confounder.bound == audit.benchmarks.estimate.min()


def test_a_confounder_at_the_robustness_value_removes_the_slope():
    rows = made_up(0.3)
    a = rs.analyze(rows, "y ~ x + z")
    strength = a.audit("x").confounder.robustness_value
    spare = rs.analyze(rows, "w ~ x + y + z").rows.residual
    of_x, of_y, spare = (
        v / np.linalg.norm(v) for v in (rs.analyze(rows, "x ~ z").rows.residual, a.rows.residual, spare)
    )
    rest = np.sqrt(strength) * of_y + np.sqrt(1 - strength) * spare
    rows["u"] = np.sqrt(strength) * of_x + np.sqrt(1 - strength) * rest
    assert rs.analyze(rows, "y ~ x + z + u").coefficients.estimate["x"] == pytest.approx(0, abs=1e-10)


@pytest.mark.parametrize(
    ("right", "term", "always", "count", "options"),
    [
        ("x + z * f + step", "x", "x", 10, {"weights": "w"}),
        ("f + x + z", "f[q]", "f", 4, {"absorb": "g"}),
        ("x * z + f", "x:z", "x * z", 2, {}),
        ("0 + x + z + step", "x", "0 + x", 4, {}),
    ],
)
def test_each_specification_equals_its_fit(right, term, always, count, options):
    rows = made_up(0.3)
    table = rs.analyze(rows, f"y ~ {right}", **options).audit(term).specifications
    assert len(table) == count and table.attrs["exact"]
    for i, inside in table.drop(columns=VALUES).iterrows():
        fit = rs.analyze(rows, " + ".join([f"y ~ {always}", *inside.index[inside]]), **options)
        close(table.loc[i, VALUES].astype(float), fit.coefficients.loc[term, VALUES])


def test_past_twenty_terms_the_sets_are_sampled_and_the_mover_is_found():
    rng = np.random.default_rng(1)
    rows = pd.DataFrame(rng.normal(size=(200, 22))).add_prefix("v")
    rows["se"] = rows.v0 + rng.normal(size=200)
    audit = rs.analyze(rows.assign(y=rows.se + rng.normal(size=200)), "y").audit("v0")
    table = audit.specifications
    assert not table.attrs["exact"] and audit.movers.index[0] == "se (term)"
    assert audit.movers["shift"].iloc[0] == pytest.approx(-1, abs=0.3)
    close(table.iloc[-1][VALUES].astype(float), audit.coefficient[VALUES])
    assert len(rs.plots.specification_curve(audit).axes[1].get_yticklabels()) == 12


def test_imputed_tables_are_pooled():
    rows = made_up(0.2, n=80)
    a = rs.analyze(rows.assign(z=rows.z.mask(rows.g < 3)), "y ~ x + z", gaps="impute")
    audit = a.audit("x")
    close(audit.specifications.iloc[-1, 1:3].astype(float), audit.coefficient[["estimate", "se"]])
    assert (a.refit(audit.tipping_rows).coefficients.p["x"] < 0.05) != (audit.coefficient.p < 0.05)


def test_the_summary_keeps_names_as_text():
    audit = rs.analyze(made_up(0.3).rename(columns={"x": "<b>$x$"}), "y", ["<b>$x$"]).audit("<b>$x$")
    assert "<b>$x$" in repr(audit) and "<b>$x$" not in audit._repr_html_()
    assert audit.benchmarks.empty and len(audit.specifications) == 1
    for figure in (rs.plots.specification_curve(audit), rs.plots.sensitivity(audit)):
        assert len(figure.axes) == 1


@pytest.mark.parametrize(
    ("formula", "term", "words"),
    [
        ("y ~ x + z", "q", 'no term "q"'),
        ("y ~ x + f", "f", r'several slopes.*"f\[q\]" and "f\[r\]"'),
        ("y ~ x + I(2 * x)", "I(2 * x)", "has no slope"),
        ("y ~ 1", "x", "no slope to audit"),
        ("I(2 * x) ~ x", "x", "perfect"),
    ],
)
def test_a_term_without_one_slope_is_refused(formula, term, words):
    with pytest.raises(rs.InputError, match=words):
        rs.analyze(made_up(0.3), formula).audit(term)


def test_a_factor_that_stands_in_for_the_intercept_leaves_no_model_through_the_origin(salaries):
    means, usual = (rs.analyze(salaries, f"salary ~ rank + sex + discipline {end}") for end in ("- 1", ""))
    expected = usual.audit("sex").specifications
    close(means.audit("sex").specifications[VALUES], expected[expected["rank"]][VALUES])
    for by in ("rank", None):
        pd.testing.assert_frame_equal(means.confounding("sex", by), usual.confounding("sex", by))


@pytest.mark.parametrize("options", [{}, {"cluster": "g"}], ids=str)
def test_what_chance_needs_does_not_depend_on_the_order_of_the_rows(options):
    rows = made_up(0.3)
    one, other = (rs.analyze(r, "y ~ x + z", **options).audit("x").tipping for r in (rows, rows[::-1]))
    close(one, other)


def test_a_confounder_that_would_explain_all_of_the_response_gives_a_bound_and_no_interval():
    rows = made_up(0.3).assign(y=lambda rows: rows.y + 50 * rows.z)
    audit = rs.analyze(rows, "y ~ x + z").audit("x")
    assert audit.benchmarks.r2_response.item() == 1
    assert np.isfinite(audit.confounder.bound) and np.isnan(audit.confounder.bound_low)
    assert "nan" not in audit.sentences["confounder"].lower() and "(" not in audit.sentences["confounder"]


def test_a_fit_with_no_row_to_spare_has_none_to_leave_out():
    sentences = rs.analyze(made_up(0.3, n=4), "y ~ x + z").audit("x").sentences
    assert sentences["tipping"] == "There are too few rows to leave any out."


@pytest.mark.parametrize("errors", ["cr1", "cr3"])
def test_a_slope_that_single_clusters_decide_has_no_test_to_tip(errors):
    sentences = rs.analyze(made_up(0.3), "y ~ f", cluster="f", errors=errors).audit("f[q]").sentences
    assert "no test to tip" in sentences["tipping"] and "–" not in sentences["slope"]
