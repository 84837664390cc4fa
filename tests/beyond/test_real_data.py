import numpy as np
import pytest
from scipy import stats
from statsmodels import datasets

import regsim_helpers as rs
from regsim_helpers.beyond import real_data
from regsim_helpers.beyond.averages import mean_of
from regsim_helpers.simulation.replication import batches

SCENARIOS = real_data.real_scenarios(["Votes"], [60, 200])


@pytest.fixture(scope="module")
def draws():
    return real_data.judged_draws(SCENARIOS, reps=200, judged=4, seed=1)


def test_every_table_is_in_the_public_domain():
    assert all("public domain" in getattr(datasets, t.dataset).COPYRIGHT for t in real_data.TABLES.values())


def test_the_verdicts_are_those_of_the_samples_in_the_draws(draws):
    design = SCENARIOS[1]
    (samples,) = next(batches([design], 3, 1)).data_sets(folds=10).samples
    *_, third = samples.frames(design.names, design.roles)
    trust, ours = rs.analyze(third, "PID").trust, draws.query("scenario == 1 and rep == 2")
    np.testing.assert_allclose(ours.estimate, trust.estimate)
    assert ours.verdict.tolist() == trust.verdict.tolist()
    assert real_data.solid_choices(draws)[1][2].tolist() == (trust.verdict == "solid").tolist()
    assert draws.verdict.notna().tolist() == (draws.rep < 4).tolist()


def test_table_2_is_pearsons_correlation(draws):
    age = draws.query("term == 'age'")
    found = real_data.error_correlations(draws).loc["Votes", "age"]
    assert found["t²"] == pytest.approx(stats.pearsonr(age.t**2, age.rd.abs()).statistic)


def test_figure_8_is_spearmans_with_ties_and_zero_for_no_order(draws):
    def spearman(rows, column):
        return stats.spearmanr(rows[column], rows.abs_rd).statistic if rows[column].nunique() > 1 else 0

    changed = draws.assign(firmness=draws.firmness.mask(draws.rep == 0, 0))
    found = real_data.rank_correlations(changed).loc["Votes", 200]
    for guide, column in [("EI", "ei"), ("Verdict", "firmness")]:
        samples = changed.query("n == 200").dropna(subset=column).groupby("rep")
        expected = mean_of([spearman(rows, column) for _, rows in samples])
        assert [found[guide], found[f"{guide}_mcse"]] == pytest.approx([expected.value, expected.mcse])


def test_vouching_counts_the_backed_slopes_with_the_error_of_a_mean(draws):
    zeros = real_data.real_scenarios(["Votes"], [60], zeros=True)
    assert np.count_nonzero(zeros[0].coefficients) == 4
    useless = real_data.judged_draws(zeros, 200, 1, 1)
    # Verdicts for every sample let the jackknife use all its parts.
    found = real_data.vouching(draws.fillna({"verdict": "unclear"}), useless).loc["|t| ≥ 1.96"]
    backed = draws.t.abs() >= 1.96
    assert found.wrong_sign == pytest.approx((draws.estimate * draws.true < 0)[backed].mean())
    assert found.useless == pytest.approx((useless.query("true == 0").t.abs() >= 1.96).mean())
    # Twenty parts give an error that is itself off by about 16%.
    assert found.backed_mcse == pytest.approx(backed.groupby(draws.rep).mean().sem(), rel=0.5)
