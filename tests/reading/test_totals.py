"""Summary rows are found by their numbers, and observations are never taken for them."""

import numpy as np
import pandas as pd
import pytest

from regsim_helpers.errors import InputError
from regsim_helpers.reading import open_table


def table(seed, n=24):
    numbers = np.random.default_rng(seed).normal([50, 20, 0], [10, 4, 30], (n, 3)).round(1)
    return pd.DataFrame(numbers, columns=["x", "z", "y"]).assign(g=np.resize(["a", "b", "c"], n))


def summary(rows, how, label):
    return rows[["x", "z", "y"]].agg([how]).round(2).assign(g=label)


def read(*parts, others=False):
    return open_table(pd.concat(parts, ignore_index=True), ["y"]).read(["y", "x"], others)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("label", [None, "Zwischensumme", "All of these"])
@pytest.mark.parametrize("columns", [["g", "x", "z", "y"], ["x", "z", "y"]])
def test_subtotals_need_no_label(seed, label, columns):
    rows = table(seed)
    parts = [part for _, group in rows.groupby("g") for part in (group, summary(group, "sum", label))]
    assert read(*(part[columns] for part in [*parts, summary(rows, "sum", None)])).removed == {"total": 4}


@pytest.mark.parametrize(
    "closing",
    [
        [("sum", None), ("mean", "Average")],
        [("mean", None)],
        [("max", "Max")],
        [("count", "N"), ("std", "SD")],
    ],
)
def test_closing_summaries(closing):
    rows = table(0)
    assert read(rows, *(summary(rows, *row) for row in closing)).removed == {"total": len(closing)}


def test_a_total_that_was_sorted_into_the_rows_or_outlived_a_filter():
    rows = table(0)
    total = summary(rows, "sum", "Total")
    assert read(rows[:10], total, rows[10:]).removed == read(rows[:12], total).removed == {"total": 1}


@pytest.mark.parametrize(
    "labels",
    [
        ["mean", "median"],
        ["min", "max"],
        ["Y", "N"],
        ["Pro"] * 23 + ["Std"],
        [*"abcdefghijklmnopqrstuv", "Min", "Max"],
    ],
)
def test_levels_and_names_that_sound_like_summaries_stay(labels):
    assert read(table(0).assign(g=np.resize(labels, 24))).removed == {}


def test_chance_makes_no_totals():
    rng = np.random.default_rng(0)
    for seed in range(150):
        scores = pd.DataFrame(rng.integers(0, 6, (30, 3)), columns=["x", "z", "y"])
        assert read(scores).removed == read(table(seed)).removed == {}


def test_numbers_that_would_be_misread_are_not():
    rows = table(0)
    first = next(
        read(rows.assign(x=["11²", *rows.x[1:].astype(str)])).map(lambda chunk: chunk.values["x"][0])
    )
    assert np.isnan(first)
    with pytest.raises(InputError, match="25 or 0"):
        read(rows.assign(x=["25.3%", *(rows.x[1:] / 100)]))
    fitted = read(rows.assign(x=rows.x.astype(str) + " kg")).columns
    with pytest.raises(InputError, match='"lb", but the model has it in "kg"'):
        open_table(pd.DataFrame({"x": ["50 lb"]}), ["x"]).read(["x"], like=fitted)


def test_serial_numbers_are_no_predictors_but_counts_are():
    rng = np.random.default_rng(0)
    extra = {"Customer No.": rng.integers(10_000, 99_999, 24), "Visit number": rng.integers(1, 900, 24)}
    assert extra.keys() & read(table(0).assign(**extra), others=True).columns.keys() == {"Visit number"}


def test_a_row_that_equals_numbers_used_as_names_is_data():
    rows = pd.DataFrame([[0, 1, "a"], [3, 2, "b"], [0, 1, "a"], [5, 9, "b"]])
    assert open_table(rows, ["0"]).read(["0", "1"]).removed == {}
