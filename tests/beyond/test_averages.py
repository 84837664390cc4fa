import numpy as np
import pandas as pd
import pytest

from regsim_helpers.beyond.averages import averaged, mean_and_sd, mean_of, stated


def test_the_sd_has_the_error_that_normal_theory_gives():
    values = np.random.default_rng(1).normal(5, [1, 3], (20_000, 2))
    table = mean_and_sd(pd.DataFrame(values).melt(), ["variable"], "value")
    np.testing.assert_allclose(table.sd, values.std(axis=0, ddof=1))
    assert list(table.sd_mcse) == pytest.approx([1 / 200, 3 / 200], rel=0.05)


def test_a_rate_is_stated_with_its_error():
    assert stated(mean_of(pd.Series([True, False] * 50, name="hit")), "hit", True).split() == [
        "50",
        "±",
        "5%",
    ]


def test_a_row_and_a_mean_are_worded_alike():
    values = pd.DataFrame({"group": 0, "loss": [-3.0, -1.0, -2.5]})
    row = averaged(values, ["group"], ["loss"]).iloc[0]
    assert stated(row, "loss") == str(mean_of(values.loss))
    assert stated(row, "loss").startswith("−2.2")
