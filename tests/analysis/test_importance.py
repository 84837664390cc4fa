"""`importance`, `bootstrap` and `best_subsets`, as a user calls them."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal

import regsim_helpers as rs
from regsim_helpers import limits
from regsim_helpers.analysis import resampling
from regsim_helpers.core.bootstrap import draw_counts
from regsim_helpers.paper import CARS_PREDICTORS
from regsim_helpers.reading import Chunk, Dataset

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning", "error::RuntimeWarning")
SPLITS = ["shapley", "pratt", "car", "johnson"]


def sample(p, n=200, rho=0.4):
    return rs.Scenario(np.linspace(1, 0, p), rho, sigma=2, n=n).sample()


def test_agrees_with_relaimpo_and_leaps(r_case):
    analysis = r_case.analyze()
    for table in r_case.tables.keys() & {"importance", "best_subsets"}:
        r_case.assert_agrees(table, getattr(analysis, table)())
    assert analysis.importance().shapley.sum() == pytest.approx(analysis.fit.r2)


def test_the_reference_level_changes_nothing(salaries):
    data = salaries.assign(senior=salaries["rank"] == "Prof")
    first, second = (
        rs.analyze(data, "salary", reference={"rank": level}).importance() for level in ["Prof", "AsstProf"]
    )
    assert_frame_equal(first, second, atol=1e-10)
    assert first[["car", "johnson"]].isna().all(axis=None)
    assert rs.analyze(data, "salary ~ sex + yrs.service").importance().notna().all(axis=None)


def test_groups_and_terms_always_in(cars):
    analysis = rs.analyze(cars, "Price ~ Length + Horsepower + Width + Type")
    table = analysis.importance(groups={"size": ["length", "Width"]}, always="Type")

    def r2(terms):
        return rs.analyze(cars, f"Price ~ Type{terms}").fit.r2

    first, last = r2(" + Length + Width") - r2(""), analysis.fit.r2 - r2(" + Horsepower")
    assert list(table.index) == ["size", "Horsepower"]
    assert_allclose(table.loc["size", ["first", "last", "shapley"]], [first, last, (first + last) / 2])
    assert table.attrs["always_r2"] == pytest.approx(r2(""))
    assert_allclose(table[SPLITS].sum(), analysis.fit.r2 - r2(""))


def test_an_interaction_waits_for_its_main_effects(salaries):
    analysis = rs.analyze(salaries, "salary ~ rank * yrs.service")
    table, gain = analysis.importance(), analysis.terms.sum_sq / analysis.anova.sum_sq["total"]
    assert_allclose(table["last"], gain)
    assert table.shapley["rank:yrs.service"] == pytest.approx(gain["rank:yrs.service"])
    assert analysis.best_subsets().terms[2] == ("rank", "yrs.service")


@pytest.mark.parametrize("p", [4, 30])
def test_twins_get_equal_shares_and_the_same_range_of_ranks(p):
    analysis = rs.analyze(sample(p).eval("twin = 32 - 1.8 * x1"), "y")
    table = analysis.importance(resamples=50)
    assert_allclose(table.drop(columns="rank").loc["twin"], table.drop(columns="rank").loc["x1"], atol=1e-9)
    assert table["rank"]["twin"] == table["rank"]["x1"] + 1
    assert_allclose(table[SPLITS].sum(), analysis.fit.r2)
    assert not any("twin" in terms for terms in analysis.best_subsets().terms.iloc[:-1])


def test_a_polynomial_of_degree_ten_keeps_its_digits():
    x = np.linspace(-9, -3, 80)
    data = pd.DataFrame({f"x{k}": x**k for k in range(1, 11)} | {"y": np.sin(3 * x)})
    analysis = rs.analyze(data, "y")
    table, best = analysis.importance(resamples=50), analysis.best_subsets()
    assert not analysis.aliased and table.attrs["singular"] == 0
    assert_allclose(table[SPLITS].sum(), analysis.fit.r2, atol=1e-4)
    assert_allclose(best.r2, [rs.analyze(data, "y", terms).fit.r2 for terms in best.terms], atol=1e-6)
    assert_allclose(analysis.importance(resamples=50, orders=100).shapley_high, table.shapley_high, atol=0.01)


def test_a_perfect_fit():
    analysis = rs.analyze(sample(30).eval("y = x3 - 2 * x9"), "y")
    best = analysis.best_subsets()
    assert best.terms[2] == ("x3", "x9") and best.terms[4] == ("x1", "x2", "x3", "x9")
    assert (best.r2.iloc[1:] == 1).all() and best.cp.isna().all()
    assert analysis.bootstrap(50).same_sign.dropna().to_dict() == {"x3": 1, "x9": 1}
    assert analysis.importance().shapley.sum() == pytest.approx(1)


def test_one_term_and_a_constant_one(cars):
    analysis = rs.analyze(cars, "Price", ["Horsepower"])
    assert_allclose(analysis.importance(50)[[*SPLITS, "first", "last"]], analysis.fit.r2)
    assert list(analysis.best_subsets().cp) == pytest.approx([2])
    table = rs.analyze(cars.assign(flat=0.1), "Price", ["flat", "Horsepower", "RPM"]).importance(50)
    assert_allclose(table.drop(columns=["rank", "rank_low", "rank_high"]).loc["flat"], 0, atol=1e-12)


@pytest.mark.parametrize(("weights", "intercept"), [(None, ""), ("Weight", ""), ("Weight", " - 1")])
def test_best_subsets_are_the_best_refits(cars, weights, intercept):
    terms = ["Width", "Type", "RPM", "Horsepower"]

    def fit(chosen):
        return rs.analyze(cars, f"Price ~ {' + '.join(chosen)}{intercept}", weights=weights)

    for size, row in fit(terms).best_subsets().iterrows():
        assert row.terms == max(combinations(terms, size), key=lambda chosen: fit(chosen).fit.r2)
        scores = ["r2", "adj_r2", "aic", "bic"]
        assert_allclose(row[scores].astype(float), fit(row.terms).fit[scores])


def test_the_bootstrap_is_a_loop_of_refits(cars):
    data = cars.assign(rare=cars.index == 5)[["Price", "Width", "rare", "RPM", "Origin", "Weight"]]
    analysis = rs.analyze(data, "Price", weights="Weight", level=0.8)
    counts = draw_counts(93, 40, np.random.default_rng(7).spawn(2)[1]).astype(int)
    names = ["Width", "rare", "RPM", "Origin"]
    refits = [rs.analyze(data.loc[data.index.repeat(k)], "Price", names, weights="Weight") for k in counts]
    indicators = pd.concat(refit.indicators for refit in refits).groupby("term", sort=False)
    shares = pd.concat([refit.importance().shapley for refit in refits], axis=1).T

    with pytest.warns(rs.AnalysisWarning, match='of 40 resamples were singular.*"rare"'):
        table = analysis.bootstrap(40, seed=7)
    assert table.attrs["singular"] == np.sum(counts[:, 5] == 0) == 40 - table.usable["rare"]
    same = {name: np.mean(own.beta * analysis.indicators.beta[name] > 0) for name, own in indicators}
    assert table.same_sign.to_dict() == pytest.approx(same)
    assert_allclose(table.ei_low, indicators.ei.quantile(0.1)[table.index])
    assert_allclose(table.rm_r_std_high, indicators.rm_r_std.quantile(0.9)[table.index])
    ours = analysis.importance(40, seed=7)
    assert_allclose(ours[["shapley_low", "shapley_high"]].T, shares.quantile([0.1, 0.9]), atol=1e-12)
    assert_allclose(
        ours.rank_high, shares.rank(axis=1, ascending=False).quantile(0.9, interpolation="higher")
    )


def test_a_resample_without_the_reference_level_gives_no_dummy_a_sign():
    data = sample(2).assign(kind=["a", *np.resize(["b", "c"], 199)])
    usable = rs.analyze(data, "y").bootstrap(200).usable
    assert usable["x1"] == 200 and 100 < usable["kind[b]"] == usable["kind[c]"] < 150


def test_a_resample_with_a_constant_response_is_left_out():
    analysis = rs.analyze(sample(4, n=30).assign(y=np.arange(30) == 3), "y")
    for table in [analysis.bootstrap(100), analysis.importance(100), analysis.importance(100, orders=8)]:
        assert table.notna().all(axis=None) and table.attrs["singular"] > 20
    assert (analysis.bootstrap(100).usable < 80).all()


def test_sampled_orders_give_nearly_the_exact_intervals(cars):
    analysis = rs.analyze(cars, "Price", CARS_PREDICTORS)
    exact, sampled = analysis.importance(500), analysis.importance(500, orders=200)
    assert (exact.attrs["resample_orders"], sampled.attrs["resample_orders"]) == ("all", 209)
    assert 0 < sampled.attrs["widening"] < 0.1
    for end in ["shapley_low", "shapley_high"]:
        assert ((sampled[end] - exact[end]).abs() < 0.1 * (exact.shapley_high - exact.shapley_low)).all()


def test_many_terms_get_sampled_shares_and_a_warning(monkeypatch):
    data = sample(12)
    exact = rs.analyze(data, "y").importance()
    monkeypatch.setattr(limits, "EXACT_SHAPLEY_TERMS", 11)
    with pytest.warns(rs.AnalysisWarning, match="sampled orders"):
        table = rs.analyze(data, "y").importance()
    assert ((table.shapley - exact.shapley).abs() < 4 * table.shapley_mcse).all()


def test_blocks_of_a_sorted_table_give_the_intervals_of_its_rows(monkeypatch):
    data = sample(3, n=6000).sort_values("y")
    blocks = rs.analyze(data, "y").importance(1000)
    monkeypatch.setattr(resampling, "MOST_ROWS", 6000)
    rows = rs.analyze(data, "y").importance(1000)
    assert "blocks" in blocks.attrs["resampling"] and not rows.attrs["blocks"]
    assert_allclose(blocks.shapley_high - blocks.shapley_low, rows.shapley_high - rows.shapley_low, rtol=0.2)


class InChunks(Dataset):
    def __init__(self, dataset):
        self.columns, self.notes, self.removed, self.streamed = dataset.columns, [], {}, True
        (self.chunk,) = dataset.map(lambda chunk: chunk)

    def map(self, function):
        for start in range(0, len(self.chunk.labels), 130):
            span = slice(start, start + 130)
            yield function(Chunk(self.chunk.labels[span], {k: v[span] for k, v in self.chunk.values.items()}))


@pytest.mark.parametrize("n", [300, 7000])
def test_streaming_changes_nothing(n):
    data = sample(3, n=n)
    data.loc[::50, "x2"] = np.nan
    whole = rs.analyze(data, "y")
    specification = whole.engine.specification
    streamed = whole.like(replace(specification, dataset=InChunks(specification.dataset)))
    assert_frame_equal(whole.importance(100), streamed.importance(100), rtol=1e-9)
    assert_frame_equal(whole.bootstrap(100), streamed.bootstrap(100), rtol=1e-9)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"resamples": 3}, "at least 20"),
        ({"resamples": 10**9}, "Ask for at most"),
        ({"orders": "exact"}, "whole number"),
        ({"always": "x11"}, 'Did you mean "x1"'),
        ({"always": "x1:x2"}, 'only if "x1" is too'),
        ({"groups": ["x1", "x2"]}, "must map a name"),
        ({"groups": {"a": []}}, "has no terms"),
        ({"groups": {"a": "x1", "b": "x1"}}, 'is in the group "a"'),
        ({"groups": {"a": "x1"}, "always": "x1"}, "is always in"),
        ({"groups": {"x2": "x1"}}, "both called"),
        ({"groups": {"a": ["x1", "x3:x4"], "b": ["x3", "x1:x2"]}}, "can never enter"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(rs.InputError, match=message):
        rs.analyze(sample(4), "y ~ x1 * x2 + x3 * x4").importance(**options)


def test_too_many_terms_are_refused_with_a_way_out():
    analysis = rs.analyze(sample(limits.BEST_SUBSET_TERMS + 1), "y")
    with pytest.raises(rs.InputError, match=r'select\("stepwise"\)'):
        analysis.best_subsets()
    with pytest.raises(rs.InputError, match="Group some terms"):
        analysis.importance(orders="all")


@pytest.mark.parametrize("curve", ["x + I(x**2) + z", "z + I(x**3) + x + I(x**2) + I(x * z) + w"])
def test_the_terms_of_one_column_are_one_variable_wherever_its_zero_lies(curve):
    rows = pd.DataFrame(np.random.default_rng(3).normal(size=(80, 4)), columns=list("xzwy"))
    rows = rows.assign(z=rows.z + rows.x**2 / 2, y=rows.y + rows.x**2 / 3 + rows.z / 3)
    near, far = (rs.analyze(rows.assign(x=rows.x + shift), f"y ~ {curve}") for shift in (0, 30))
    shares = near.importance()
    assert {"x", "z"} <= set(shares.index) <= {"x", "z", "w", "I(x * z)"}
    np.testing.assert_allclose(shares.shapley, far.importance().shapley, atol=1e-8)
    assert near.best_subsets().terms.tolist() == far.best_subsets().terms.tolist()
    for terms in near.best_subsets().terms:
        assert ("x" in terms) == ("I(x ** 2)" in terms)


def test_a_variable_goes_by_any_of_its_terms_and_a_ratio_stands_alone(cars):
    analysis = rs.analyze(cars, "Price ~ log(Weight) + Weight + I(Horsepower / Weight) + sqrt(Width)")
    shares = analysis.importance()
    assert list(shares.index) == ["Weight", "I(Horsepower / Weight)", "sqrt(Width)"]
    assert shares["first"].iloc[1] == pytest.approx(cars.Price.corr(cars.Horsepower / cars.Weight) ** 2)
    assert "Weight" not in analysis.importance(always="log(Weight)").index


@pytest.mark.parametrize("by", ["Weight", "I(Weight ** 2)", None])
def test_the_crude_estimate_leaves_out_every_form_of_a_variable(cars, by):
    analysis = rs.analyze(cars, "Price ~ Width + Weight + I(Weight**2)")
    table = analysis.confounding("Width", by)
    assert table.estimate["unadjusted"] == pytest.approx(np.polyfit(cars.Width, cars.Price, 1)[0])
    assert table.n.iloc[2:].sum() == len(cars)
    crude = analysis.confounding("Weight").loc["unadjusted"].estimate
    np.testing.assert_allclose(crude, np.polyfit(cars.Weight, cars.Price, 2)[1::-1])
