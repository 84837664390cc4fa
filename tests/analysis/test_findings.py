import re
import warnings

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers.cli import main

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning", "error::RuntimeWarning")

PAPER = (
    "EngineSize Horsepower RPM Rev.per.mile Fuel.tank.capacity Passengers Length Wheelbase Width "
    "Turn.circle Weight"
)
TEXT = ["title", "seen", "meaning", "advice"]


def made(n=200, seed=0):
    rng = np.random.default_rng(seed)
    table = pd.DataFrame(rng.normal(size=(n, 3)), columns=["a", "b", "c"])
    return table.assign(y=table.a + 0.5 * table.b + rng.normal(size=n))


def about(topic, analysis):
    (row,) = analysis.findings.query("topic == @topic").itertuples()
    return row


def serious(analysis):
    return list(analysis.findings.query("serious").topic)


def test_width_runs_against_its_correlation_and_the_named_predictor_turns_it(cars):
    finding = about("reversal", rs.analyze(cars, "Price", PAPER.split()))
    assert finding.serious and '"Width"' in finding.title
    turner = re.search(r'turns once "(\w+)" is held', finding.seen)[1]
    assert rs.analyze(cars, "Price", ["Width", turner]).coefficients.estimate["Width"] < 0


def test_the_lowest_and_highest_price_restate_the_price(cars):
    found = rs.analyze(cars, "Price", ["Min.Price", "Max.Price", "Horsepower", "Weight"]).findings
    assert found.serious[1] and found.title[1] == '"Min.Price" and "Max.Price" all but restate "Price"'
    assert found.serious.is_monotonic_decreasing


def test_two_parts_of_a_total_restate_it():
    table = made().assign(rest=lambda t: t.y.round(2) - 2 * t.c.round(2))
    assert about("restating", rs.analyze(table, "y")).title.startswith('"c" and "rest"')


@pytest.mark.parametrize("options", [{}, {"errors": "hc3"}, {"weights": "w"}])
@pytest.mark.parametrize("labels", [range(200), [7] * 200], ids=["unique", "repeated"])
def test_the_fit_without_a_row_is_the_refit(options, labels):
    table = made().assign(w=np.linspace(1, 2, 200))
    table.loc[7, "a"] = 999
    without = rs.analyze(table.drop(7), "y", ["a", "b"], **options).coefficients.estimate["a"]
    finding = about("influential", rs.analyze(table.set_axis(labels), "y", ["a", "b"], **options))
    assert finding.serious and finding.title.endswith("hangs on row 7")
    assert f" to {rs.summary.number(without)} (p < 0.001)" in finding.seen


def test_a_slip_that_hides_a_modest_slope_is_serious(salaries):
    salaries.loc[128, "yrs.since.phd"] *= 1000
    assert about("influential", rs.analyze(salaries, "salary")).serious


def test_the_slopes_of_a_curve_are_those_of_the_model_with_its_square():
    table = made().assign(y=lambda t: t.y + t.a**2)
    curved = rs.analyze(table, "y ~ a + I(a**2) + b + c")
    _, linear, square, *_ = curved.coefficients.estimate
    high = linear + 2 * square * table.a.quantile(0.9)
    assert f"{high:.2f} where it is high" in about("curvature", rs.analyze(table, "y")).seen
    assert serious(curved) == []


def test_a_power_beside_its_base_is_no_serious_collinearity():
    table = made().assign(a=lambda t: t.a + 100)
    assert not about("collinear", rs.analyze(table, "y ~ a + I(a**2)")).serious


def test_sorting_by_the_response_is_not_autocorrelation():
    analysis = rs.analyze(made().sort_values("y"), "y")
    assert analysis.tests.p["durbin_watson"] < 0.001 and serious(analysis) == []


def test_too_few_rows():
    assert about("few_rows", rs.analyze(made(7), "y")).serious
    assert not about("few_rows", rs.analyze(made(40), "y")).serious


ODD_MODELS = {
    "gaps": ("y ~ a + b", lambda t: t.assign(a=t.a.where(t.c < 0.5))),
    "aliased and constant": ("y ~ a + b + c", lambda t: t.assign(b=2 * t.a, c=1)),
    "perfect": ("y ~ a + b + c", lambda t: t.assign(y=t.a - t.b, c=t.a + t.c / 10)),
    "no intercept": ("y ~ a + b - 1", lambda t: t),
    "no predictor": ("y ~ 1", lambda t: t),
    "one predictor": ("y ~ a", lambda t: t),
    "one spare row": ("y ~ a + b", lambda t: t.head(4)),
    "a level of one row": ("y ~ a + g", lambda t: t.assign(g=["p", *["q", "r"] * 99, "s"])),
    "only a factor": ("y ~ g", lambda t: t.assign(g=["p", "q"] * 100, y=t.y * ([1, 5] * 100))),
    "an interaction": ("y ~ a * g", lambda t: t.assign(g=["p", "q"] * 100)),
    "a yes-or-no response": ("y ~ a + b", lambda t: t.assign(y=1.0 * (t.y > 2))),
    "mostly zeros": ("y ~ a + b", lambda t: t.assign(y=t.y * (t.c > 1))),
    "perfect but for one row": ("y ~ a + b", lambda t: t.assign(y=t.a + 9 * (t.index == 3))),
    "an enormous value": ("y ~ a + b", lambda t: t.assign(a=t.a + 1e12 * (t.index == 3))),
}


@pytest.mark.parametrize("name", ODD_MODELS)
def test_every_warning_is_a_finding_and_every_finding_has_real_numbers(name):
    formula, change = ODD_MODELS[name]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = rs.analyze(change(made()), formula).findings
    assert all(str(warning.message) in " ".join(found.seen) for warning in caught)
    assert list(found) == ["topic", "serious", *TEXT, "overturns"] and found.serious.dtype == bool
    assert not re.search(r"\bnan\b|\binf\b|∞| –[ .)]", " ".join(found[TEXT].to_numpy().flat))


def test_the_command_prints_wrapped_text(salaries, tmp_path, capsys):
    salaries.to_csv(tmp_path / "pay.csv", index=False)
    assert main(["analyze", str(tmp_path / "pay.csv"), "--response", "salary", "--tables", "findings"]) == 0
    printed = capsys.readouterr().out
    assert "1. SERIOUS: " in printed and max(map(len, printed.splitlines())) <= 88
