"""A total is labelled, stands where totals do, and adds up. An observation is never taken for one."""

import numpy as np
import pandas as pd
import pytest

from regsim_helpers.errors import InputError

STANDARDS = "x,y\n0,0\n10,0.102\n20,0.199\n30,0.303\n40,0.398\n100,1.001\n"


def table(seed=0, n=24):
    numbers = np.random.default_rng(seed).normal([50, 20, 0], [10, 4, 30], (n, 3)).round(1)
    return pd.DataFrame(numbers, columns=["x", "z", "y"]).assign(g=np.resize(["a", "b", "c"], n))


def summary(rows, how, label):
    return rows[["x", "z", "y"]].agg([how]).round(2).assign(g=label)


def saved(*parts):
    return pd.concat(parts).to_csv(index=False)


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("label", [None, "Zwischensumme", "{} total"])
def test_subtotals(read, in_batches, label, long):
    rows, parts = table(n=240), []
    for name, group in rows.groupby("g"):
        parts += [group, summary(group, "sum", label and label.format(name))]
    if long:
        in_batches()
    dataset = read(saved(*parts, summary(rows, "sum", "Grand total")))
    assert dataset.removed == {"total": 4}
    assert sorted(dataset.frame.y) == sorted(rows.y)


@pytest.mark.parametrize(
    "closing",
    [
        [("sum", None)],
        [("sum", None), ("mean", "Average")],
        [("max", "Max"), ("sum", "Total")],
        [("count", "N"), ("std", "SD"), ("median", "Median")],
    ],
)
def test_closing_summaries(read, closing):
    rows = table()
    assert read(saved(rows, *(summary(rows, *row) for row in closing))).removed == {"total": len(closing)}


def test_a_total_is_found_below_levels_that_sound_like_one(read):
    rows = table().assign(g=np.resize(["Shell", "Total", "Average"], 24))
    assert read(saved(rows, summary(rows, "sum", "Sum"))).removed == {"total": 1}


def test_a_total_out_of_place_or_of_other_rows_stays_and_is_named(read):
    rows = table()
    total, world = summary(rows, "sum", "Total"), summary(rows, "sum", "World")
    for parts, row in [((rows[:10], total, rows[10:]), 12), ((rows[:12], total), 14), ((world, rows), 2)]:
        dataset = read(saved(*parts))
        assert dataset.removed == {}
        assert f"Row {row} may be a total" in dataset.said
    assert read(saved(rows[:12], total), last_row="total").removed == {"total": 1}


def test_a_last_row_that_only_adds_up_has_two_readings(read):
    for text, row in [(STANDARDS, 7), (saved(table(), summary(table(), "sum", "World")), 26)]:
        with pytest.raises(InputError, match=f"Row {row}, the last.*--last-row"):
            read(text, ["y", "x"])
        assert read(text, ["y"], last_row="data").frame.index[-1] == row
        assert read(text, ["y"], last_row="total").frame.index[-1] == row - 1


def test_a_dataframe_and_new_rows_keep_every_row(read):
    rows = pd.concat([table(), summary(table(), "sum", "Total")])
    whole = read(rows)
    assert len(whole.frame) == len(read(saved(rows), like=whole.columns).frame) == 25


def test_a_block_of_statistics(read):
    rows = pd.DataFrame(np.random.default_rng(0).normal(50, 9, (12, 2)).round(2), columns=["x", "y"])
    rows.index = pd.Index([f"plot {letter}" for letter in "abcdefghijkl"], name="g")
    block = {"Mean": rows.mean(), "SE": rows.sem(), "Variance": rows.var(), "N": rows.count()}
    assert len(read(pd.concat([rows, pd.DataFrame(block).T]).to_csv(index_label="g")).frame) == 12
    unknown = pd.concat([rows, pd.DataFrame(block | {"Skew": rows.skew()}).T])
    assert "Rows 14, 15, 16 and 17 may be a total" in read(unknown.to_csv(index_label="g")).said
