"""The four verdicts, and how an analysis shows them."""

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning", "error::RuntimeWarning")


def made(n, **slopes):
    """A table whose fitted slopes are exactly these."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n, len(slopes))), columns=list(slopes))
    noise = rs.analyze(table.assign(y=rng.normal(size=n)), "y").rows.residual
    return table.assign(y=table @ pd.Series(slopes) + noise)


@pytest.mark.parametrize("options", [{}, {"errors": "hc1"}, {"cluster": "yrs.service"}, {"level": 0.8}])
def test_the_intervals_are_the_repaired_ones(salaries, options):
    analysis = rs.analyze(salaries, "salary ~ rank + sex", **options)
    columns = ["estimate", "conf_low", "conf_high"]
    pd.testing.assert_frame_equal(analysis.trust[columns], analysis.repaired.coefficients[columns].iloc[1:])
    clear = analysis.trust.conf_low * analysis.trust.conf_high > 0
    assert (analysis.trust.verdict.isin(["solid", "fragile"]) == clear).all()


def test_a_slope_too_small_to_matter_is_negligible_even_if_it_is_not_zero():
    trust = rs.analyze(made(40_000, large=0.1, tiny=0.025, none=0), "y").trust
    assert list(trust.verdict) == ["solid", "negligible", "negligible"] and trust.conf_low["tiny"] > 0


def test_half_of_a_rare_events_chance_is_not_negligible():
    rng = np.random.default_rng(0)
    treated = rng.integers(2, size=100_000)
    table = pd.DataFrame({"treated": treated, "died": 1.0 * (rng.random(100_000) < 0.008 - 0.004 * treated)})
    assert rs.analyze(table, "died").trust.verdict["treated"] == "solid"


def test_a_flat_line_through_a_u_shape_is_not_negligible():
    table = made(20_000, x=0).assign(x=np.linspace(-1, 1, 20_000), y=lambda t: t.y + t.x**2)
    assert tuple(rs.analyze(table, "y").trust.loc["x", ["verdict", "cause"]]) == ("unclear", "curvature")


def test_unclear_says_whether_noise_or_overlap_is_to_blame():
    table = made(100, a=1, b=0, c=0.1).assign(b=lambda t: t.a + t.b / 20)
    trust = rs.analyze(table, "y").trust
    assert list(trust.cause) == ["overlap", "overlap", "noise"] and '"b"' in trust.reason["a"]


def test_a_factor_in_the_intercepts_place_brings_no_overlap():
    table = made(100, a=0.1, b=1).assign(a=lambda t: t.a + 50, g=list("pq") * 50)
    analysis = rs.analyze(table, "y ~ a + b + g - 1")
    assert analysis.trust.cause["a"] == "noise" and "collinear" not in set(analysis.findings.topic)


def test_the_rows_needed_give_the_stated_power():
    from scipy.stats import norm

    analysis = rs.analyze(made(300, a=0.07), "y")
    trust, se = analysis.trust.loc["a"], analysis.repaired.coefficients.se["a"]
    assert trust.verdict == "unclear"
    assert norm.cdf(abs(trust.estimate) / se * np.sqrt(trust.rows_needed / 300) - 1.96) == pytest.approx(
        0.8, abs=0.03
    )


def test_units_change_no_verdict(cars):
    columns = ["Weight", "Horsepower", "Width"]
    rescaled = cars.assign(Weight=cars.Weight * 1e6, Horsepower=cars.Horsepower / 1e6, Price=cars.Price * 1e3)
    one, other = (rs.analyze(table, "Price", columns) for table in (cars, rescaled))
    assert list(one.trust.verdict) == list(other.trust.verdict)
    assert list(one.findings.title) == list(other.findings.title)


def test_the_display_leads_with_the_verdicts_and_says_why_the_intervals_differ(salaries):
    analysis = rs.analyze(salaries.rename(columns={"sex": "<b>"}), "salary")
    for shown in (" ".join(repr(analysis).split()), analysis._repr_html_()):
        assert shown.index("Verdicts") < shown.index("equal scatter. Beside") < shown.index("Coefficients (")
    assert "<b>[Male]" not in analysis._repr_html_()


def test_control_codes_in_a_name_do_not_reach_the_terminal():
    assert "\x1b" not in repr(rs.analyze(made(50, **{"a\x1b[2J": 1}), "y"))


def test_a_check_that_could_not_run_is_named():
    analysis = rs.analyze(made(6, a=1, b=0), "y")
    assert (
        analysis.checks.outcome["curvature"] == "not run"
        and "more rows" in analysis.checks.detail["curvature"]
    )
    assert rs.analyze(made(11, a=1, b=0, c=0), "y").checks.outcome["masked"] == "not run"
    assert "a curved relation" in " ".join(repr(analysis).split())
