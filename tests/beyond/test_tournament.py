from itertools import combinations

import numpy as np
import pytest
from matplotlib.colors import to_hex

import regsim_helpers as rs
from regsim_helpers.beyond.tournament import Tournament, tournament
from regsim_helpers.beyond.tournament_aims import (
    AIMS,
    advice,
    contests,
    standings_by_aim,
    the_papers_best,
    winners,
)
from regsim_helpers.beyond.tournament_field import ENTRANTS, agreement, new_r2, tournament_scenarios
from regsim_helpers.plots import tournament as plots
from regsim_helpers.plots.theme import GREEN

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")

SCENARIOS = tournament_scenarios([100], [0.6], [20])


@pytest.fixture(scope="module")
def results():
    return tournament(SCENARIOS, reps=40, slow_reps=4)


def test_the_designs_are_what_they_claim():
    paper, zeros, suppressor = SCENARIOS
    assert paper.settings() == rs.paper_scenarios([0.6], [20], 100)[0].settings()
    assert zeros.coefficients[5] == 0 and zeros.population().correlation[5, -1] > 0.2
    assert suppressor.coefficients[0] < -10 and abs(suppressor.population().correlation[0, -1]) < 1e-12


def test_exact_r2_is_that_of_many_new_rows():
    small, large = (rs.Scenario([1, 2, 0], 0.5, 3, n, means=5, sds=[1, 2, 3]) for n in (8, 10**6))
    fit, new = rs.OLS(rs.Moments.from_rows(small.sample().to_numpy()[None])), large.sample(2)
    errors = new.y - fit.intercept - new.drop(columns="y") @ fit.slopes[0]
    shares = errors**2 / small.population().covariance[-1, -1]
    assert abs(new_r2(small, fit.slopes, fit.moments)[0] - (1 - shares.mean())) < 4 * shares.sem()


def test_agreement_is_the_mean_over_pairs_with_the_jackknifes_error():
    kept = np.random.default_rng(0).random((12, 3)) < 0.4

    def mean(rows):
        return 100 * np.mean(
            [(a & b).sum() / (a | b).sum() if (a | b).any() else 1 for a, b in combinations(rows, 2)]
        )

    np.testing.assert_allclose(
        agreement(kept), [12 * mean(kept) - 11 * mean(np.delete(kept, i, 0)) for i in range(12)]
    )


@pytest.mark.parametrize(("rule", "entrant", "reps"), [("ei", "EI", 40), ("lasso", "Lasso, refitted", 4)])
def test_the_tournament_plays_the_data_sets_of_simulate(results, rule, entrant, reps):
    draws = rs.simulate(SCENARIOS[1], reps, folds=10, measure=rs.selecting(rule)).draws
    false = draws.query("true == 0").groupby("rep").selected.sum()
    squares = ((draws.selected_estimate - draws.true) ** 2).groupby(draws.rep).sum()
    row = results.scores("own").loc["zeros", 100, entrant]
    assert [row["false"], row.false_mcse] == pytest.approx([false.mean(), false.sem()])
    assert row.error == pytest.approx(
        100 * np.sqrt(squares).mean() / np.linalg.norm(SCENARIOS[1].coefficients)
    )


def test_equal_sizes_are_equal_and_nothing_beats_the_truth(results):
    assert results.scores("equal")["size"].groupby("design").unique().to_dict() == {
        "paper": 3,
        "suppressor": 6,
        "zeros": 5,
    }
    assert list(results.scores("own").index.unique("entrant")) == ENTRANTS
    assert all((measures["r2_lost"] > 0).all() for measures in results.values.values())


def test_the_pooled_panel_marks_the_winner_of_the_standings(results):
    scores, standings = results.scores("own", pooled=True), results.standings("r2_lost", "own")
    np.testing.assert_allclose(scores.r2_lost["pooled", 100][standings.index], standings.score)
    panel = plots.ranking(scores, "r2_lost").axes[0]
    colours = [to_hex(bar.get_facecolor()) for bar in panel.patches]
    assert panel.get_title("left").startswith("Pooled")
    assert ENTRANTS[colours.index(GREEN)] == standings.index[0]


def test_a_guest_that_keeps_everything_ties_with_least_squares(cars):
    designs = [
        rs.Population(cars, "Price", names, n=40)
        for names in (["Weight", "Width", "RPM"], ["Length", "Width", "RPM"])
    ]
    guests = {"Guest": [np.ones((4, 3), dtype=bool)] * 2}
    found = tournament(designs, 4, 3, guests=guests, without=["Elastic net", "Stability selection"])
    scores = found.standings("error", "own").score
    assert scores["Guest"] == scores["Keep all (OLS)"]
    assert "Elastic net" not in scores and "Stability selection" not in scores


def test_the_error_of_a_gap_matches_its_spread_when_one_entrant_plays_fewer(results):
    rng, gaps = np.random.default_rng(0), []
    for _ in range(300):
        shared, own = rng.normal(size=(2, 3, 16))
        values = {("EI", "own"): {"error": shared}, ("PLS", "own"): {"error": 9 + (shared + own / 3)[:, :8]}}
        gaps.append(
            Tournament(results.scenarios, values).standings("error", "own").loc["PLS", ["gap", "gap_mcse"]]
        )
    gap, error = np.array(gaps, dtype=float).T
    assert np.sqrt(np.mean(error**2)) == pytest.approx(gap.std(), rel=4 / np.sqrt(2 * 300))


def test_the_advice_names_the_best_score(results):
    table = advice(standings_by_aim(results))
    for use, aim in zip(table.Use, AIMS.values(), strict=True):
        scores = results.scores(aim.stop, ["n"], design=aim.designs).loc[100, aim.measure]
        assert use.startswith(scores.idxmin() if aim.lowest else scores.idxmax())


def test_the_summary_in_words_follows_the_standings(results):
    standings = standings_by_aim(results)
    for (aim, n), outcome in contests(standings).iterrows():
        rows = standings.xs(aim).xs(n)
        assert winners(standings, aim) == f"**{outcome.winner}** at every N"
        assert outcome.winner == rows.index[0]
        assert outcome.level == ("trails" not in the_papers_best(rows))
        assert outcome.beats_t == (rows.gap[rows.from_the_paper].min() < rows.gap["t-statistics"])


def test_the_figures_draw_the_scores(results):
    scores = results.scores("own")
    bars = plots.ranking(scores, "r2_lost").axes[1].patches
    np.testing.assert_allclose([bar.get_width() for bar in bars], scores.r2_lost["zeros"])
    bars = plots.kept(scores.drop("paper"), {"zeros": 5, "suppressor": 6}).axes[0].patches
    expected = [*-scores["false"]["zeros"], *scores["true"]["zeros"]]
    np.testing.assert_allclose([bar.get_width() for bar in bars], expected)
