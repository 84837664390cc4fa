import io
import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from scipy.stats import norm

import regsim_helpers as rs
from regsim_helpers.analysis.diagnostics import plot_data
from regsim_helpers.analysis.diagnostics.plot_rows import EXTREMES, SAMPLE
from regsim_helpers.reading import Chunk, Dataset

pytestmark = pytest.mark.filterwarnings("error", "ignore::regsim_helpers.AnalysisWarning")
PLOTS = ["coefficients", "correlations", "scatter", "added_variable", "residuals", "qq", "influence"]


def random_table(n, p=2):
    rng = np.random.default_rng(n)
    table = pd.DataFrame(rng.normal(size=(n, p))).add_prefix("x")
    return table.assign(y=table.sum(axis=1) + rng.standard_t(5, n), w=rng.uniform(0.2, 3, n))


def awkward_names():
    table = random_table(24).set_axis(["$a_{b$", "<b>", "$y^$", "w"], axis=1)
    table = table.assign(_x=["$u^$", "_v", "<i>"] * 8, alone=np.arange(24) == 3).rename("$_{}_$".format)
    return rs.analyze(table, "$y^$", ["$a_{b$", "<b>", "_x", "alone"], weights="w")


MODELS = {
    "awkward names, weights and leverage 1": awkward_names,
    "perfect": lambda: rs.analyze(random_table(9).assign(y=lambda t: 2 * t.x0), "y", ["x0"]),
    "perfect but for one row": lambda: rs.analyze(pd.DataFrame({"x": range(5), "y": [0, 1, 2, 3, 9]}), "y"),
    "one degree of freedom": lambda: rs.analyze(random_table(3), "y", ["x0"]),
    "only a constant": lambda: rs.analyze(random_table(12).assign(x0=1.0), "y", ["x0"]),
    "absorbed": lambda: rs.analyze(rs.datasets.cars93(), "Price ~ Weight | Type", cluster="Manufacturer"),
    "in time": lambda: rs.analyze(random_table(30).reset_index(), "y", time="index"),
    "no intercept": lambda: rs.analyze(rs.datasets.salaries(), "salary ~ 0 + rank", errors="hc3"),
}


def words(figure):
    return [text.get_text() for text in figure.findobj(Text)]


@pytest.mark.parametrize("model", MODELS)
def test_every_plot_draws_without_a_warning(model):
    analysis = MODELS[model]()
    for name in [*PLOTS, "dependence"]:
        figure = getattr(rs.plots, name)(analysis)
        figure.savefig(io.BytesIO(), dpi=30)
        assert figure.get_label()


def test_slopes_are_the_standardised_ones():
    analysis = rs.analyze(rs.datasets.cars93(), "Price", ["Horsepower", "Width", "Origin"])
    drawn = rs.plots.coefficients(analysis).axes[0].collections[-1].get_offsets()[:, 0]
    np.testing.assert_allclose(drawn, analysis.indicators.beta)


@pytest.mark.parametrize("weights", [None, "w"])
@pytest.mark.parametrize("start", ["", "0 + "])
def test_added_variable_equals_two_refits(weights, start):
    table = random_table(40, 3)
    analysis = rs.analyze(table, f"y ~ {start}x0 + x1 + x2", weights=weights)
    for drawn, name in zip(analysis.plot_data.added_variable("x1")[:2], ["x1", "y"], strict=True):
        refit = rs.analyze(table, f"{name} ~ {start}x0 + x2", weights=weights)
        np.testing.assert_allclose(drawn, refit.rows.residual)


def test_terms_choose_the_panels():
    analysis = rs.analyze(rs.datasets.salaries(), "salary", ["rank", "sex", "discipline"])
    assert len(rs.plots.added_variable(analysis, terms="rank").axes) == 2
    assert len(rs.plots.scatter(analysis, terms=["rank", "sex"]).axes) == 2
    with pytest.raises(rs.InputError, match="rnak"):
        rs.plots.added_variable(analysis, terms=["rnak"])


def test_a_factor_is_put_back_together_whatever_its_reference():
    table = rs.datasets.salaries()
    analysis = rs.analyze(table, "salary", ["rank"], reference={"rank": "Prof"})
    assert list(analysis.plot_data.relations(None)["rank"].values) == list(table["rank"])


def test_a_long_table_is_sampled_in_one_pass_and_keeps_its_extremes(monkeypatch):
    analysis = rs.analyze(random_table(120_000), "y", ["x0", "x1"])
    whole, rows = analysis.rows, analysis.plot_data.rows
    assert SAMPLE * 0.9 < len(rows) < SAMPLE * 1.1 + 4 * EXTREMES
    for measure in (whole.cooks, whole.leverage, whole.standardized, -whole.standardized):
        assert set(measure.nlargest(EXTREMES).index) <= set(rows.labels)
    monkeypatch.setattr(analysis.engine, "each", None)
    for name in PLOTS[2:]:
        assert any("120,000 rows" in text for text in words(getattr(rs.plots, name)(analysis)))
    assert str(whole.cooks.idxmax()) in words(rs.plots.influence(analysis))


@pytest.mark.parametrize("n", [50, 60_000])
def test_qq_points_are_exact_quantiles_of_all_rows(n):
    analysis = rs.analyze(random_table(n), "y", ["x0", "x1"])
    points, _ = plot_data.normal_quantiles(analysis.plot_data.rows, 0.95)
    at_or_below = np.searchsorted(np.sort(analysis.rows.standardized), points.value, side="right")
    np.testing.assert_allclose(norm.cdf(points.expected) * n + 0.5, at_or_below)


class Streamed(Dataset):
    """Held rows, handed out in chunks as a worker on another machine would get them."""

    def __init__(self, held):
        self.columns, self.notes, self.removed, self.streamed = held.columns, [], {}, True
        (self.whole,) = held.map(lambda chunk: chunk)

    def map(self, function):
        for start in range(0, len(self.whole.labels), 100):
            span = slice(start, start + 100)
            values = {name: column[span] for name, column in self.whole.values.items()}
            yield pickle.loads(pickle.dumps(function(Chunk(self.whole.labels[span], values, start))))


def test_a_streamed_table_keeps_the_same_extremes():
    held = rs.analyze(random_table(20_000), "y", ["x0", "x1"])
    specification = held.engine.specification
    rows = held.like(replace(specification, dataset=Streamed(specification.dataset))).plot_data.rows
    assert rows.counts.sum() == 20_000 > 3 * len(rows)
    assert set(held.rows.cooks.nlargest(EXTREMES).index) <= set(rows.labels)
    np.testing.assert_allclose(rows["leverage"], held.rows.leverage[rows.labels])


@pytest.mark.parametrize("floor", [-0.3, 0.5, 2])
def test_the_smooth_follows_a_line_though_many_values_tie(floor):
    x = np.maximum(np.random.default_rng(1).normal(size=2000), floor)
    along, mean = plot_data.smooth(x, 3 * x)
    np.testing.assert_allclose(mean, 3 * along, atol=1e-6)


def test_the_smooth_of_squares_follows_their_mean():
    x, noise = np.random.default_rng(1).normal(size=(2, 4000))
    assert np.median(plot_data.smooth(x, noise**2)[1]) == pytest.approx(1, abs=0.15)
