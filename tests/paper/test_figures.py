"""The numbers behind the figures, and the figures themselves."""

import numpy as np
import pytest
from matplotlib.text import Text
from scipy import stats

import regsim_helpers as rs
from regsim_helpers import paper
from regsim_helpers.display import png
from regsim_helpers.paper.grid import DERIVED, DrawnGrid, ResampledGrid, StudyGrid
from regsim_helpers.plots import replication as plots
from regsim_helpers.plots.phone import for_phones


@pytest.fixture(scope="module")
def study():
    """Levels out of order, so that a mix-up of axes shows."""
    scenarios = rs.paper_scenarios([0.9, 0.1, 0.5], [150, 30], n=400)
    return rs.simulate(scenarios, reps=40, seed=2, measure=paper.submodels)


@pytest.mark.parametrize(
    ("number", "values"),
    [
        (1, lambda d: d.estimate < 0),
        (2, lambda d: d.t.abs() < 1.96),
        (3, lambda d: d.rd.where(d.rd > 0)),
        (4, lambda d: d.r),
        (5, lambda d: d.rm_r),
        (6, lambda d: d.share.where(d.share >= 0)),
        (7, lambda d: d.log_share),
    ],
)
def test_figure_values_equal_plain_pandas(study, number, values):
    keys = ["rho", "sigma", "term"]
    expected = study.draws.assign(v=values(study.draws).astype(float)).groupby(keys).v.agg(["mean", "sem"])
    ours = paper.FIGURES[number].values(study)
    assert list(ours) == [*keys, "value", "mcse"]
    np.testing.assert_allclose(ours.set_index(keys).loc[expected.index], expected, atol=1e-12)


def test_figure8_is_spearmans_correlation(study):
    data_sets = study.draws.query("rho == 0.5 and sigma == 30").groupby("rep")
    ours = paper.figures.rank_correlations(study).query("rho == 0.5 and sigma == 30")
    expected = [
        np.mean([stats.spearmanr(d[name].abs(), d.rd.abs()).statistic for _, d in data_sets])
        for name in ["ei", "t", "vif"]
    ]
    np.testing.assert_allclose(ours.value, expected)


def test_small_models_equal_a_fit_to_their_rows(study):
    rows = study.scenarios[0].sample(1)
    found = paper.submodels(rs.Moments.from_rows(rows.to_numpy()))
    terms, true = ["x3", "x4", "x10"], np.array([10, 12, 24])
    small, full = rs.analyze(rows, "y", terms), rs.analyze(rows, "y")
    errors = [(fit.coefficients.estimate[terms] / true - 1).abs().mean() for fit in (small, full)]
    assert found["other_r2"] == pytest.approx(small.fit.r2)
    assert found["other_gap"] == pytest.approx(errors[0] - errors[1])


def test_reruns_have_the_distribution_of_a_simulated_study(study):
    simulated = StudyGrid(rs.simulate(study.scenarios, reps=600, measure=paper.submodels))
    drawn = DrawnGrid(study.scenarios, np.random.default_rng(0), studies=3, reps=200)
    for name in [*DERIVED, "ei", "rm_r", "r2", "good_gap"]:
        first, second = simulated[name][0].astype(float), np.concatenate(drawn[name], axis=2).astype(float)
        error = np.sqrt(sum(np.nanvar(x, axis=2) / (~np.isnan(x)).sum(axis=2) for x in (first, second)))
        assert (np.abs(np.nanmean(first, axis=2) - np.nanmean(second, axis=2)) <= 5 * error).all(), name


def test_resampling_keeps_each_data_set_in_its_scenario(study):
    pool = StudyGrid(study)
    again = ResampledGrid(pool, np.random.default_rng(0), studies=2, reps=7)
    for sigma, rho in np.ndindex(2, 3):
        assert np.isin(again["r2"][:, sigma, rho], pool["r2"][0, sigma, rho]).all()


@pytest.mark.parametrize("number", range(1, 11))
def test_each_figure_draws_and_has_alt_text(study, number):
    figure = plots.paper_figure(study, number)
    assert figure.get_label()
    assert png(figure).startswith(b"\x89PNG")


def test_published_marks_appear_only_at_the_papers_settings():
    def marks(reps=120, **settings):
        figure = plots.paper_figure(rs.simulate(rs.paper_scenarios(**settings), reps), 3)
        return sum(line.get_marker() == "D" for axes in figure.axes for line in axes.lines)

    assert marks() == 2
    assert marks(n=200) == marks(distorted=True) == marks(reps=20) == 0


def test_a_study_of_another_design_is_refused(study):
    for scenarios in [rs.Scenario([1, 2]), study.scenarios[:-1]]:
        with pytest.raises(rs.InputError, match="paper_scenarios"):
            paper.figures.negative_estimates(rs.simulate(scenarios, 5))
    with pytest.raises(rs.InputError, match="measure="):
        plots.paper_figure(rs.simulate(study.scenarios, 5), 9)
    with pytest.raises(rs.InputError, match="Figures 1 to 10"):
        plots.paper_figure(study, 11)
    with pytest.raises(rs.InputError, match='no line "x11"'):
        plots.paper_figure(study, 1, ["x11"])


def test_the_small_models_table_equals_plain_pandas(study):
    ours, models = paper.small_model_table(study).loc["x3, x4, x10"], study.models
    assert ours.kept_percent == pytest.approx(100 * (models.other_r2 / models.r2).mean())
    assert ours.correlation == pytest.approx(models.other_r2.corr(models.r2))


@pytest.mark.parametrize("layout", [lambda figure: figure, for_phones], ids=["wide", "phone"])
def test_each_name_is_tied_to_its_line_and_clear_of_the_others(layout):
    study = rs.simulate(rs.paper_scenarios(), 20)
    figure = layout(plots.paper_figure(study, 4))
    figure.draw_without_rendering()
    axes = figure.axes[-1]
    ends = paper.figures.response_correlations(study).query("sigma == 200 and rho == 0.95")
    assert {name.get_text(): name.xy[1] for name in axes.texts} == dict(
        zip(ends.term, ends.value, strict=True)
    )
    heights = {name.get_text(): Text.get_window_extent(name).intervaly.mean() for name in axes.texts}
    assert np.diff(sorted(heights.values())).min() >= 8.5 / 72 * figure.dpi
    assert (
        heights["x10"] < axes.transData.transform((0, ends.set_index("term").value.x6))[1] - 0.25 * figure.dpi
    )
