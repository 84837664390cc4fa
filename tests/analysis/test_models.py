"""Formulas, factors and statsmodels results."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")


@pytest.mark.parametrize(
    "formula",
    [
        "Price ~ Origin * DriveTrain + Weight",
        "Price ~ Type + Origin - 1",
        "Price ~ Weight:Origin",
        "Price ~ Origin / Weight",
        "Price ~ (Weight + Width + Origin)**2",
        "np.log(Price) ~ C(Passengers) + I(Weight / 1000) + np.sqrt(Horsepower)",
        "Price ~ bs(Weight, df=4) + center(Width) * Origin",
        "Price ~ I(Origin == 'USA') + I(Weight > 3000)",
    ],
)
def test_formulas_fit_and_predict_as_in_statsmodels(cars, formula):
    ours, theirs = rs.analyze(cars, formula), smf.ols(formula, cars).fit()
    assert not ours.aliased
    np.testing.assert_allclose(ours.rows.fitted, theirs.fittedvalues)
    np.testing.assert_allclose(np.sort(ours.coefficients.se), np.sort(theirs.bse), rtol=1e-6)
    np.testing.assert_allclose(ours.predict(cars.iloc[[40]])["fit"], theirs.fittedvalues.iloc[[40]])


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("salary ~ sex", {"reference": {"sex": "Male"}}),
        ("salary ~ C(sex, ref='Male')", {}),
        ("salary ~ C(sex, Treatment('Male'))", {}),
        ("Salary ~ C(Sex, contr.treatment(base='male'))", {}),
        ("salary ~ C(sex, levels=['Male', 'Female'])", {}),
    ],
)
def test_ways_to_choose_the_reference_level(salaries, formula, options):
    means = salaries.groupby("sex").salary.mean()
    estimate = rs.analyze(salaries, formula, **options).coefficients.estimate["sex[Female]"]
    assert estimate == pytest.approx(means["Female"] - means["Male"])


def test_dots_backticks_and_carets_mean_what_r_users_expect(salaries):
    data = salaries.rename(columns={"yrs.service": "years here"})
    ours = rs.analyze(data, "salary ~ log(yrs.since.phd) + I(`years here`^2 + 1)")
    by_hand = data.assign(a=np.log(data["yrs.since.phd"]), b=data["years here"] ** 2 + 1)
    np.testing.assert_allclose(ours.coefficients, rs.analyze(by_hand, "salary", ["a", "b"]).coefficients)


def test_a_dot_stands_for_the_other_usable_columns(cars):
    data = cars[["Price", "Make", "Weight", "Origin", "Width"]]
    assert rs.analyze(data, "log(Price) ~ . - Width").formula == "log(Price) ~ Weight + Origin"


def test_a_column_s_name_is_never_evaluated(cars):
    data = cars.rename(columns={"Price": "a ~ b", "Weight": "1/0"})
    assert list(rs.analyze(data, "a ~ b", ["1/0"]).coefficients.index) == ["Intercept", "1/0"]


def test_a_gap_stays_a_gap_inside_an_expression(cars):
    assert (
        rs.analyze(cars, "Price ~ I(Luggage.room > 12)").fit["dropped"] == cars["Luggage.room"].isna().sum()
    )


def test_an_undefined_expression_is_counted(cars):
    analysis = rs.analyze(cars, "Price ~ log(Weight - 2000.5)")
    assert analysis.dropped == {"an undefined expression": (cars.Weight < 2000.5).sum()}


def test_a_level_that_gaps_remove_is_not_the_reference(cars):
    data = cars.assign(Weight=cars.Weight.mask(cars.Type == "Compact"))
    analysis = rs.analyze(data, "Price", ["Type", "Weight"])
    assert not analysis.aliased
    assert "Type[Large]" not in analysis.coefficients.index
    with pytest.raises(rs.InputError, match='"Compact" of "Type"'):
        analysis.predict(cars)


def test_no_intercept_is_labelled_uncentred(cars):
    with pytest.warns(rs.AnalysisWarning, match="uncentred"):
        ours = rs.analyze(cars, "Price ~ Weight + Width - 1")
    theirs = sm.OLS(cars.Price, cars[["Weight", "Width"]]).fit()
    assert ours.fit[["r2", "adj_r2", "f"]].tolist() == pytest.approx(
        [theirs.rsquared, theirs.rsquared_adj, theirs.fvalue]
    )
    assert "(uncentred)" in repr(ours)
    with_intercept = rs.analyze(cars, "Price ~ Weight + Width")
    np.testing.assert_allclose(ours.rows.mahalanobis, with_intercept.rows.mahalanobis)


@pytest.mark.parametrize(
    ("formula", "cause"),
    [
        ("Price ~ Wieght", 'Did you mean "Weight"'),
        ("Price ~ log(Wieght)", 'Did you mean "Weight"'),
        ("Price ~ Weight +", "cannot be read"),
        ("Price ~ log(Weight", "cannot be read"),
        ("~ Weight", "one response"),
        ("Price ~ lg(Weight)", 'Did you mean "log"'),
        ("Price ~ log(Origin)", "cannot be worked out"),
        ("Price ~ log(Passengers - 2)", "infinite in rows"),
        ("Price ~ C(Origin, ref='US')", 'Did you mean "USA"'),
        ("Price ~ C(Type, Sum)", "reference level only"),
        ("Price ~ 0", "neither"),
    ],
)
def test_bad_formulas_are_refused_with_the_cause(cars, formula, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.analyze(cars, formula)


def tenfold(x):
    return 10 * x


@pytest.mark.parametrize(
    "fit",
    [
        lambda cars: sm.OLS(cars.Price, sm.add_constant(cars[["Weight", "Width"]])).fit(
            cov_type="HC3", use_t=True
        ),
        lambda cars: sm.OLS(cars.Price.to_numpy(), cars[["Weight", "Width"]].to_numpy()).fit(),
        lambda cars: smf.ols("Price ~ DriveTrain + Q('Luggage.room')", cars).fit(),
        lambda cars: smf.ols("Price ~ tenfold(Weight) + C(Type, Sum)", cars).fit(),
        lambda cars: smf.ols("Price ~ Weight", cars, subset=cars.Origin == "USA").fit(),
        lambda cars: smf.wls("Price ~ Origin + Q('Luggage.room')", cars, weights=cars.Width).fit(),
    ],
)
def test_a_statsmodels_result_keeps_its_numbers(cars, fit):
    result = fit(cars)
    ours = rs.analyze(result).coefficients
    np.testing.assert_allclose(
        ours[["estimate", "se", "p"]].T, [result.params, result.bse, result.pvalues], rtol=1e-6
    )


def test_a_statsmodels_formula_keeps_its_factors_whole(cars):
    assert rs.analyze(smf.ols("Price ~ Type + Weight", cars).fit()).terms.df.to_dict() == {
        "Type": 5,
        "Weight": 1,
    }
    with pytest.raises(rs.InputError, match="OLS or WLS"):
        rs.analyze(smf.glm("Price ~ Weight", cars).fit())


def test_a_statsmodels_result_outlives_changes_to_its_frame(cars):
    result = smf.ols("Price ~ Weight", cars).fit()
    cars["Weight"] *= 10
    np.testing.assert_allclose(rs.analyze(result).coefficients.estimate, result.params)


def test_hc3_reaches_every_test_and_interval(cars):
    formula = "Price ~ Type + Weight"
    ours, theirs = (
        rs.analyze(cars, formula, errors="hc3", level=0.9),
        smf.ols(formula, cars).fit(cov_type="HC3", use_t=True),
    )
    type_test = theirs.f_test(np.eye(7)[1:6])
    assert ours.fit["f"] == pytest.approx(theirs.fvalue)
    assert ours.terms.f["Type"] == pytest.approx(type_test.fvalue)
    assert rs.compare(rs.analyze(cars, "Price ~ Weight", errors="hc3"), ours).p.iloc[1] == pytest.approx(
        type_test.pvalue
    )
    np.testing.assert_allclose(ours.coefficients[["conf_low", "conf_high"]], theirs.conf_int(0.1))
    band = theirs.get_prediction(cars.head()).summary_frame(0.1)
    pd.testing.assert_series_equal(ours.predict(cars.head()).conf_low, band.mean_ci_lower, check_names=False)
