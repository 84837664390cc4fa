import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs


def test_the_truth_is_the_tables_own_fit_and_samples_are_its_rows(salaries):
    formula = "log(salary) ~ sex + rank"
    population, fit = rs.Population(salaries, formula, n=60), rs.analyze(salaries, formula)
    assert dict(zip(population.names, population.coefficients, strict=True)) == pytest.approx(
        fit.coefficients.estimate[1:].to_dict()
    )
    sample = population.sample()
    assert len(sample.merge(fit.model_matrix.drop_duplicates())) == len(sample) == 60


def test_estimates_spread_as_the_sandwich_says(salaries):
    model = salaries, "salary", ["yrs.service", "discipline"]
    found = rs.simulate(rs.Population(*model, n=2000), 600).performance
    expected = rs.analyze(*model, errors="hc0").coefficients.se[1:].to_numpy() * np.sqrt(len(salaries) / 2000)
    assert (np.abs(found.emp_se - expected) < 4 * found.emp_se_mcse).all()
    assert (found.bias.abs() < 4 * found.bias_mcse).all()


def test_groups_are_drawn_whole_and_count_again_if_drawn_again(cars):
    population = rs.Population(
        cars.sample(frac=1, random_state=0), "Price", ["Weight"], cluster="Type", groups=9
    )
    whole = {tuple(sorted(rows)) for _, rows in cars.groupby("Type", observed=True).Price}
    drawn = [tuple(sorted(rows)) for _, rows in population.sample().groupby("Type").Price]
    assert len(drawn) == 9 and set(drawn) <= whole


def test_samples_of_unequal_size_each_get_their_own_errors(cars):
    population = rs.Population(cars, "Price", ["Weight", "Width"], cluster="Manufacturer", groups=6)
    methods = {
        "classical": "classical",
        "cr1": "cr1",
        "own classical": lambda rows: rs.analyze(rows, "Price ~ Weight + Width"),
        "own cr1": lambda rows: rs.analyze(
            rows, "Price ~ Weight + Width", cluster="Manufacturer", errors="cr1"
        ),
        "ridge": "ridge",
    }
    ends = rs.simulate(population, 5, methods=methods).draws.set_index("method").conf_low
    for kind in ["classical", "cr1"]:
        np.testing.assert_allclose(ends[kind], ends[f"own {kind}"])


def test_stated_slopes_become_the_truth_and_keep_the_residuals(cars):
    own, stated = (
        rs.Population(cars, "Price", ["Weight", "Width"], coefficients=c) for c in (None, {"Width": 0})
    )
    fits = rs.OLS(own.population()), rs.OLS(stated.population())
    assert stated.coefficients.tolist() == [own.coefficients[0], 0]
    np.testing.assert_allclose(fits[1].slopes, stated.coefficients, atol=1e-12)
    assert fits[1].sigma == pytest.approx(fits[0].sigma)


def test_a_sample_that_lacks_a_level_is_drawn_again_and_counted(salaries):
    population = rs.Population(salaries, "salary", ["sex"], n=8)
    with pytest.warns(rs.AnalysisWarning, match="drawn again") as caught:
        draws, fewer = (rs.simulate(population, reps).draws for reps in (500, 40))
    assert np.isfinite(draws.t).all()
    assert fewer.estimate.tolist() == draws.estimate[:40].tolist()
    redrawn = int(str(caught[0].message).split(": ")[1].split()[0])
    assert redrawn / (redrawn + 500) == pytest.approx((salaries.sex == "Male").mean() ** 8, abs=0.06)


def test_a_level_too_rare_for_the_sample_is_refused():
    table = pd.DataFrame({"y": np.arange(10**5) % 7, "rare": np.arange(10**5) == 0})
    with pytest.raises(rs.InputError, match="too rare"):
        rs.simulate(rs.Population(table, "y", n=5))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"groups": 5}, "Give n"),
        ({"cluster": "Type", "n": 50}, "Give n"),
        ({"cluster": "Typ"}, 'Did you mean "Type"'),
        ({"n": 2}, "too few"),
        ({"response": "Price ~ Weight - 1"}, "intercept"),
        ({"response": "Price ~ Weight | Type"}, "absorb"),
        ({"coefficients": {"Wieght": 0}}, 'Did you mean "Weight"'),
    ],
)
def test_bad_populations_are_refused_with_the_cause(cars, options, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.Population(cars, **{"response": "Price ~ Weight"} | options)


@pytest.mark.filterwarnings("ignore:Left out for the condition")
def test_a_condition_picks_the_population_and_is_stored(salaries, tmp_path):
    salaries.to_csv(file := tmp_path / "salaries.csv", index=False)
    population = rs.Population(file, "salary ~ sex", where="discipline == 'B'")
    rs.simulate(population, 2, output=tmp_path / "study")
    (again,) = rs.read_design(tmp_path / "study")["scenarios"]
    expected = rs.analyze(salaries[salaries.discipline == "B"], "salary ~ sex").coefficients.estimate.iloc[1]
    assert again.coefficients.item() == pytest.approx(expected)
