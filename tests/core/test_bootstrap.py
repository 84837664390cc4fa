import numpy as np
import pytest
from numpy.testing import assert_allclose

from regsim_helpers.core import bootstrap
from regsim_helpers.core.moments import Moments
from tests.core.subset_table import subset_r2


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("trouble", ["none", "rare value", "huge outlier", "twin", "far from zero"])
def test_resampled_moments_are_those_of_the_resampled_rows(trouble, intercept):
    rng = np.random.default_rng(0)
    rows, weights = rng.normal(size=(30, 5)), rng.uniform(0.2, 5, 30)
    rows[:, 1] = {
        "none": rows[:, 1],
        "rare value": np.arange(30) == 4,
        "huge outlier": np.where(np.arange(30) == 4, 1e9, rows[:, 1]),
        "twin": 2 * rows[:, 0],
        "far from zero": rows[:, 1] + 1e6,
    }[trouble]

    def reduce(taken):
        moments = Moments.from_rows(rows[taken], weights[taken])
        return moments if intercept else moments.through_origin()

    parts = bootstrap.augmented(rows, weights, intercept)[:, None]
    (ours,) = bootstrap.resampled(parts, reduce(np.arange(30)), 40, np.random.default_rng(1))
    counts = bootstrap.draw_counts(30, 40, np.random.default_rng(1)).astype(int)
    direct = Moments.stack([reduce(np.repeat(np.arange(30), taken)) for taken in counts])
    assert_allclose(subset_r2(ours), subset_r2(direct), atol=1e-8)
    assert_allclose(ours.means, direct.means, rtol=1e-8, atol=1e-9)


def test_blocks_hold_every_row_however_the_table_is_cut(monkeypatch):
    monkeypatch.setattr(bootstrap, "PIECE", 900)
    rows = np.random.default_rng(0).normal(size=(2000, 3))
    whole, cut = (
        bootstrap.blocks_of(pieces, np.random.default_rng(1).integers(7, size=2000), 3)
        for pieces in ([rows], np.split(rows, [1, 299, 300, 1500]))
    )
    assert (whole == cut).all()
    assert_allclose((whole.mT @ whole).sum(axis=0), rows.T @ rows)
