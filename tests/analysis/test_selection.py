from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.stats.outliers_influence import variance_inflation_factor

import regsim_helpers as rs
from regsim_helpers.core.selection.rules import RULES
from regsim_helpers.reading.dataset import Chunk, Dataset

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning", "error::RuntimeWarning")

NUMERIC = ["EngineSize", "Horsepower", "RPM", "Passengers", "Length", "Wheelbase", "Width", "Weight"]
TERMS = ["Horsepower", "Origin", "Type", "Weight", "Width", "Horsepower:Origin", "Type:Width"]
MIXED = "Price ~ " + " + ".join(TERMS)
every_rule = pytest.mark.parametrize("rule", RULES)


def whole(terms):
    return all(set(term.split(":")) <= set(terms) for term in terms)


def fitted(rows, terms):
    return smf.wls("Price ~ " + " + ".join(["1", *terms]), rows, weights=rows.w).fit()


def in_order(terms):
    return tuple(term for term in TERMS if term in terms)


@pytest.fixture(params=range(3))
def weighted(request, cars):
    return cars.assign(w=np.random.default_rng(request.param).exponential(size=len(cars)) + 0.1)


@every_rule
def test_every_size_is_met_in_model_order_with_main_effects(cars, rule):
    analysis = rs.analyze(cars, MIXED)
    for size in [None, *range(1, len(TERMS) + 1)]:
        chosen = analysis.select(rule, size)
        assert chosen == in_order(chosen) and whole(chosen)
        assert size in (None, len(chosen))


@every_rule
def test_units_origins_directions_and_the_scale_of_weights_change_nothing(weighted, rule):
    w = weighted
    other = w.assign(
        Price=7 - 1e6 * w.Price, Horsepower=32 + w.Horsepower / 1e5, Width=1e4 - w.Width, w=w.w * 1e3
    )
    before, after = (rs.analyze(rows, MIXED, weights="w") for rows in (w, other))
    assert all(before.select(rule, size) == after.select(rule, size) for size in [None, 2, 4, 6])


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in ("lasso", "stability")])
def test_the_reference_level_changes_nothing(cars, rule):
    before, after = (
        rs.analyze(cars, MIXED),
        rs.analyze(cars, MIXED, reference={"Type": "Van", "Origin": "non-USA"}),
    )
    assert all(before.select(rule, size) == after.select(rule, size) for size in [None, 2, 4, 6])


@pytest.mark.parametrize("errors", ["classical", "hc3"])
def test_t_follows_the_tests_of_terms(weighted, errors):
    analysis = rs.analyze(weighted, "Price", [*NUMERIC, "Type"], weights="w", errors=errors)
    p = analysis.terms.p
    assert analysis.select("t") == tuple(p.index[p < 0.05])
    assert all(set(analysis.select("t", size)) == set(p.nsmallest(size).index) for size in range(1, 9))


def test_t_keeps_its_order_where_p_underflows():
    rows = rs.Scenario([1, 3, 2], sigma=1e-3, n=2000).sample()
    assert rs.analyze(rows, "y").select("t", 2) == ("x2", "x3")


@pytest.mark.parametrize(
    ("rule", "column"), [("ei", "ei"), ("contribution", "contribution"), ("reference_matrix", "rm_r_std")]
)
def test_rankings_follow_the_indicators_and_stop_at_the_least_bic(weighted, rule, column):
    analysis = rs.analyze(weighted, "Price", NUMERIC, weights="w")
    order = list(analysis.indicators[column].sort_values(ascending=False).index)
    assert all(set(analysis.select(rule, size)) == set(order[:size]) for size in range(1, 9))
    best = min(range(9), key=lambda size: fitted(weighted, order[:size]).bic)
    assert set(analysis.select(rule)) == set(order[:best])


def test_ei_with_contribution_sums_the_ranks(cars):
    analysis = rs.analyze(cars, "Price", NUMERIC)
    table = analysis.indicators
    order = table.assign(ranks=table.ei.rank() + table.contribution.rank()).sort_values(
        ["ranks", "contribution"]
    )
    assert all(set(analysis.select("ei_contribution", k)) == set(order.index[-k:]) for k in range(1, 9))


def test_vif_pruning_agrees_with_a_loop(cars):
    analysis, kept, own = rs.analyze(cars, "Price", NUMERIC), list(NUMERIC), None
    while len(kept) > 2:
        matrix = cars[kept].assign(one=1).to_numpy(float)
        vif = [variance_inflation_factor(matrix, j) for j in range(len(kept))]
        own = own or (tuple(kept) if max(vif) < 5 else None)
        del kept[np.argmax(vif)]
        assert analysis.select("vif", len(kept)) == tuple(kept)
    assert analysis.select("vif") == own


def test_vif_pruning_judges_a_factor_by_its_gvif(cars):
    kept = ["Type", "Origin", "DriveTrain", "Weight", "RPM"]
    analysis = rs.analyze(cars, "Price", kept)
    while len(kept) > 2:
        kept.remove(rs.analyze(cars, "Price", kept).terms.interval_inflation.idxmax())
        assert analysis.select("vif", len(kept)) == tuple(kept)


def test_stepwise_agrees_with_a_loop(weighted):
    chosen = frozenset()
    while True:
        moves = [chosen, *(chosen ^ {term} for term in TERMS if whole(chosen ^ {term}))]
        if (best := min(moves, key=lambda terms: fitted(weighted, terms).aic)) == chosen:
            break
        chosen = best
    assert rs.analyze(weighted, MIXED, weights="w").select("stepwise") == in_order(chosen)


def test_stepwise_drops_what_later_terms_make_needless():
    rng = np.random.default_rng(1)
    a, b, noise = rng.normal(size=(3, 400))
    total = a + b + rng.normal(size=400) / 2
    leftover = np.linalg.qr(np.column_stack([np.ones(400), a, b, total, noise])).Q[:, -1]
    analysis = rs.analyze(pd.DataFrame({"a": a, "b": b, "total": total, "y": a + b + leftover}), "y")
    assert analysis.select("stepwise", 1) == ("total",)
    assert analysis.select("stepwise") == ("a", "b")


def test_best_subset_agrees_with_brute_force(weighted):
    analysis = rs.analyze(weighted, MIXED, weights="w")
    fits = {s: fitted(weighted, s) for k in range(8) for s in combinations(TERMS, k) if whole(s)}
    assert analysis.select("best_subset") == min(fits, key=lambda s: fits[s].bic)
    for size in range(1, 8):
        assert analysis.select("best_subset", size) == min(
            (s for s in fits if len(s) == size), key=lambda s: fits[s].ssr
        )


def test_lasso_and_shapley_agree_with_their_tables(cars):
    analysis = rs.analyze(cars, "Price", NUMERIC)
    slopes = analysis.shrinkage("lasso", seed=3).coefficients.lasso[NUMERIC]
    assert analysis.select("lasso", seed=3) == tuple(slopes.index[slopes != 0])
    entries = (analysis.lasso_path()[NUMERIC] != 0).idxmax()
    assert set(analysis.select("lasso", 4)) == set(entries.nlargest(4).index)
    assert set(analysis.select("shapley", 4)) == set(analysis.importance().shapley.nlargest(4).index)


@pytest.mark.parametrize("rule", [rule for rule in RULES if rule not in ("vif", "stability")])
def test_ties_go_to_the_earlier_term(rule):
    rows = pd.DataFrame(list(product([1.0, 3.0], repeat=5)), columns=list("dcbae"))
    rows["y"] = rows[list("dcba")].sum(axis=1) + rows.pop("e")
    assert rs.analyze(rows, "y").select(rule, 2) == ("d", "c")


def test_vif_pruning_drops_the_later_of_two():
    assert rs.analyze(rs.Scenario([1, 5], 0.99).sample(), "y").select("vif") == ("x1",)


@pytest.mark.parametrize("rule", ["t", "contribution", "best_subset", "stepwise", "lasso", "stability"])
def test_a_perfect_fit_earns_no_other_term_a_place(rule):
    rows = rs.Scenario([0, 2, 0, 1, 0], 0.3, sigma=0, n=60).sample()
    assert rs.analyze(rows, "y").select(rule) == ("x2", "x4")


@every_rule
def test_awkward_models_get_an_answer(cars, rule):
    rare = cars.assign(one=np.arange(93) == 5, twice=2 * cars.Weight)
    assert rs.analyze(cars.head(3), "Price ~ Weight").select(rule, 1) == ("Weight",)
    assert rs.analyze(cars, "Price ~ Horsepower").select(rule) == ("Horsepower",)
    assert rs.analyze(cars, "Price ~ 1").select(rule) == ()
    assert len(rs.analyze(cars, "Price ~ 0 + Type + Weight + RPM").select(rule, 2)) == 2
    with pytest.warns(rs.AnalysisWarning, match='No rule weighs "twice"'):
        assert "twice" not in rs.analyze(rare, "Price ~ Weight + twice + one + Cylinders").select(rule)


@pytest.mark.parametrize("rule", ["t", "contribution", "shapley", "stepwise", "lasso", "stability"])
def test_a_wide_table(rule):
    rows = rs.Scenario(np.arange(70) % 23 == 0, 0.1, n=500).sample()
    assert rs.analyze(rows, "y").select(rule, 4) == ("x1", "x24", "x47", "x70")


def test_best_subset_searches_up_to_its_limit():
    rows = rs.Scenario(np.arange(41) % 9 == 0, 0.1, n=500).sample()
    assert rs.analyze(rows, "y", rows.columns[:20]).select("best_subset", 3) == ("x1", "x10", "x19")
    with pytest.raises(rs.InputError, match="stepwise"):
        rs.analyze(rows, "y").select("best_subset")


def test_names_are_forgiving_and_bad_requests_refused(cars):
    analysis = rs.analyze(cars, "Price", NUMERIC)
    assert analysis.select(" Best-Subset", 2) == analysis.select("best subset", 2.0)
    assert analysis.select("EI + contribution") == analysis.select("ei_contribution")
    with pytest.raises(rs.InputError, match='Did you mean "stepwise"'):
        analysis.select("stepwize")
    for size in [0, -1, 2.5, True, "3", 9]:
        with pytest.raises(rs.InputError, match="size"):
            analysis.select("t", size)


def test_a_streamed_table_gets_the_same_answers(weighted):
    class InPieces(Dataset):
        streamed = True

        def __init__(self, whole):
            self.whole, self.columns, self.notes, self.removed = whole, whole.columns, [], {}

        def map(self, function):
            (chunk,) = self.whole.map(lambda chunk: chunk)
            for rows in (slice(start, start + 17) for start in range(0, len(chunk.labels), 17)):
                yield function(Chunk(chunk.labels[rows], {k: v[rows] for k, v in chunk.values.items()}))

    held = rs.analyze(weighted, MIXED, weights="w")
    specification = held.engine.specification
    streamed = held.like(replace(specification, dataset=InPieces(specification.dataset)))
    assert all(streamed.select(rule) == held.select(rule) for rule in RULES)
    np.testing.assert_allclose(streamed.shrinkage().tuning, held.shrinkage().tuning, rtol=1e-6)


@pytest.mark.parametrize("rule", RULES)
def test_a_variable_and_its_square_are_chosen_together_wherever_its_zero_lies(rule):
    rows = pd.DataFrame(np.random.default_rng(3).normal(size=(80, 4)), columns=list("xzwy"))
    rows = rows.assign(y=rows.y + rows.x**2 + rows.z / 3)
    near, far = (rs.analyze(rows.assign(x=rows.x + shift), "y ~ x + z + w + I(x**2)") for shift in (0, 300))
    for size in (None, 1, 2):
        chosen = near.select(rule, size)
        assert chosen == far.select(rule, size)
        assert ("x" in chosen) == ("I(x ** 2)" in chosen)


def test_best_subsets_adjust_the_within_r2_for_the_rows_left_within(salaries):
    best = rs.analyze(salaries, "salary ~ sex + discipline | yrs.service").best_subsets()
    # fixest's r2(model, "war2").
    assert best.adj_r2.iloc[-1] == pytest.approx(0.049405445)


def test_t_keeps_the_terms_whose_own_p_is_small_under_few_clusters(salaries):
    a = rs.analyze(salaries, "salary ~ yrs.since.phd + yrs.service + discipline + sex", cluster="rank")
    # With the residual degrees of freedom, these would pass.
    assert ((a.terms.f > 4) & (a.terms.p > 0.05)).any()
    assert a.select("t") == tuple(a.terms.index[a.terms.p < 0.05])
    with pytest.warns(rs.AnalysisWarning, match='no test of "rank", so the classical one stands in'):
        rs.analyze(salaries, "salary ~ rank + sex", cluster="discipline").select("t")


def test_a_likelihood_says_that_it_ignores_the_design(salaries):
    a = rs.analyze(salaries, "salary ~ sex + rank", survey_weights="yrs.since.phd")
    assert a.best_subsets()[["cp", "aic", "bic"]].isna().all(axis=None)
    with pytest.warns(rs.AnalysisWarning, match="stops by AIC or BIC"):
        a.select("stepwise")
