"""The other readings of the paper, and the trials of what it leaves untested."""

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import LeaveOneOut, cross_val_predict

import regsim_helpers as rs
from regsim_helpers import paper
from regsim_helpers.paper.cars import car_rows
from regsim_helpers.summary import with_errors

RHO, N = 0.6, 200_000


@pytest.mark.parametrize("reading", paper.DISTORTIONS)
def test_each_distortion_equals_its_recipe_on_rows(reading):
    rng = np.random.default_rng(0)
    centre = np.repeat([-20, 1], [2 * N // 5, 3 * N // 5])
    parent = centre + rng.standard_normal(N)
    inherited = {
        "raw parent": RHO * parent,
        "standardised parent": 1 + RHO * (parent - parent.mean()) / parent.std(),
        "shared shift": centre + RHO * (parent - centre),
    }[reading]
    rows = np.column_stack([parent, *(inherited + np.sqrt(1 - RHO**2) * rng.standard_normal((2, N)))])
    truth = paper.distorted_scenarios(reading, [RHO], [20], N)[0].population()
    np.testing.assert_allclose(truth.means[4:7], rows.mean(axis=0), atol=0.02)
    np.testing.assert_allclose(truth.covariance[4:7, 4:7], np.cov(rows.T), rtol=0.02)


def test_an_unknown_distortion_is_refused():
    with pytest.raises(rs.InputError, match='Did you mean "raw parent"'):
        paper.distorted_scenarios("raw parents")


def test_held_out_errors_equal_scikit_learns():
    cars, terms = rs.datasets.cars93(), ["Width", "Horsepower"]
    predicted = cross_val_predict(LinearRegression(), cars[terms], cars.Price, cv=LeaveOneOut())
    np.testing.assert_allclose(paper.held_out_errors(terms), (cars.Price - predicted) ** 2, rtol=1e-6)


def test_a_rule_never_sees_the_held_out_car():
    seen = []
    paper.held_out_errors(lambda moments: seen.append(moments.n) or [0])
    assert seen == [92] * 93


def test_the_two_rules_make_the_papers_choices():
    names, moments = np.array(paper.CARS_PREDICTORS), rs.Moments.from_rows(car_rows())
    assert set(names[paper.most_efficient(moments)]) == {"Horsepower", "Weight", "Fuel.tank.capacity"}
    assert set(names[paper.significant(moments)]) == {"Horsepower", "Wheelbase", "Width"}


def test_one_line_is_taken_from_the_study_of_each_reading():
    studies = paper.simulate_readings([RHO], [20], 500, reps=5, seed=1)
    lines = paper.figures.one_line(studies, paper.figures.response_correlations, "x2")
    assert list(lines.term) == ["smooth", *paper.DISTORTIONS]
    expected = [study.draws.query("term == 'x2'").r.mean() for study in studies.values()]
    np.testing.assert_allclose(lines.value, expected)
    assert lines.value.is_unique


def test_our_reading_is_the_nearer_to_each_published_number():
    def number(text):
        return text.str.replace("−", "-").str.extract(r"^(-?[\d.]+)")[0].astype(float)

    found = paper.readings()
    published, ours, other = (number(found[name]) for name in ["published", "with_ours", "with_other"])
    assert published.count() == 7
    # Chapters 6 and 8 both print this number.
    table3 = with_errors(paper.table3(rs.simulate(rs.paper_scenarios(), seed=1)))
    assert f"{table3.max_rd_any_noise_percent.Total}%" in list(found.with_other)
    assert ((ours - published).abs() < (other - published).abs())[published.notna()].all()
