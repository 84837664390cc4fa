"""A column is judged by its own cells, and what has two readings is refused."""

import numpy as np
import pandas as pd
import pytest

from regsim_helpers.errors import InputError
from regsim_helpers.reading import labels_key, times_key


def column(cells, separator=","):
    cells = cells.split("|")
    return pd.DataFrame({"y": np.sin(range(len(cells))).round(5), "x": cells}).to_csv(
        index=False, sep=separator
    )


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        ("12%|7.5%|0", [0.12, 0.075, 0]),
        ("12.50-|3.25", [-12.5, 3.25]),
        ("$1,200|950", [1200, 950]),
        ("1|:|3|:|n/a", [1, np.nan, 3, np.nan, np.nan]),
        ("1.5|None|None|2.5", [1.5, np.nan, np.nan, 2.5]),
        ("1|2|3|4|5|6|7|8|9|broken", [*range(1, 10), np.nan]),
        ("36:00:00|1 days 12:00:00|6:00 PM|-0:00:54", [1.5, 1.5, 0.75, -0.000625]),
        ("6:00|36:00", [0.25, 1.5]),
        ("6am|12am|1h 30m|PT12H|0:43.2", [0.25, 0, 0.0625, 0.5, 0.0005]),
        ("1 year|2 years", [1, 2]),
        ("1.5|Na|Na|2.5", [1.5, np.nan, np.nan, 2.5]),
        ("2.1.1970|03.01.1970|4 Jan 1970|1970/1/5 12:00", [1, 2, 3, 4.5]),
        ("15/03/55|01/01/70|2-Jan-70|Jan 3, 70", [-5406, 0, 1, 2]),
        ("1970-01|1970-02", [0, 31]),
    ],
)
def test_numbers(read, cells, values):
    np.testing.assert_allclose(read(column(cells), ["x"]).frame.x, values)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ("0|1|5+|2|5+", r'"5\+" \(2 rows, first in row 4\).*recode'),
        ("1|2|3|4|5|6|7|8|9|<8", '"<8"'),
        ("1|2|3|4|5|6|7|8|9|10 - Good", '"10 - Good"'),
        ("control|10|20|30|40", '"control"'),
        ("1|2|3|" * 9 + "Unsure|unsure", '"Unsure"'),
        ("1|2|3|" * 9 + "None|None", '"None"'),
        ("1|2|2-|3", '"2-"'),
        ("11²|2|3", '"11²"'),
        ("$900,000|$1.2m|$950,000", r'units.*"\$1.2m"'),
        ("1.5|90 min|2", 'units.*"90 min"'),
        ("25.3%|0.21|0.3", "units"),
        ('mill|"|dock', "ditto"),
        ("mill|ditto|dock|''", "ditto"),
        ("1.0|1.3-|2.0", '"1.3-"'),
        ("1.2M|900K", "units"),
        ("45:10|1:02:03", "units"),
        ("1|2|3|" * 9 + "placebo", '"placebo"'),
        ("15/03/55|20/04/05", "century"),
    ],
)
def test_refusals(read, cells, cause):
    with pytest.raises(InputError, match=cause):
        read(column(cells), ["x"])


@pytest.mark.parametrize(
    ("cells", "levels"),
    [
        ("2008-09|2011-12|2010-11", ("2008-09", "2010-11", "2011-12")),
        ("NA|EU|AS", ("AS", "EU", "NA")),
        ("NA|Europe|Asia", ("Asia", "Europe", "NA")),
        ("NA|male|female", ("female", "male")),
        ("+|-|+", ("+", "-")),
        ("North|north |North|South", ("North", "South")),
        ("AA|Aa|aa", ("AA", "Aa", "aa")),
    ],
)
def test_levels(read, cells, levels):
    assert read(column(cells), ["x"]).columns["x"].levels == levels


def test_a_column_with_words_is_left_out_by_name_if_nobody_asked_for_it(read):
    dataset = read(column("0|1|5+|2"), ["y"], others=True)
    assert list(dataset.columns) == ["y"]
    assert '"x" (numbers mixed with "5+")' in dataset.said


def test_recode(read):
    text, recode = column("0|1,5|5+|99,0|ND", ";"), {"X": {"5+": 5.125, 99: None, "ND": "0"}}
    fitted = read(text, ["x"], recode=recode)
    np.testing.assert_array_equal(fitted.frame.x, [0, 1.5, 5.125, np.nan, 0])
    assert read("x\n5+\n1.200\n", ["x"], like=fitted.columns).frame.x.tolist() == [5.125, 1200]
    assert read(column("NA|a|b"), ["x"], recode={"x": {"NA": "NA"}}).columns["x"].levels == ("NA", "a", "b")
    frame = pd.DataFrame({"x": ["low", "high"], "g": [1, 2]})
    both = read(frame, ["x", "g"], recode={"x": {"low": 1, "high": 3}, "g": {1: "male", 2: "female"}})
    assert both.frame.to_numpy().tolist() == [[1, "male"], [3, "female"]]
    for wrong, cause in [({"xx": {}}, 'Did you mean "x"'), ({"5+": 5}, "by column")]:
        with pytest.raises(InputError, match=cause):
            read(text, ["x"], recode=wrong)


def test_another_column_never_sets_the_decimal_mark(read):
    for text in ['y,x\n"1,234","1,2"\n987,3\n', "y;x\n1.234;1,2\n987;3\n"]:
        with pytest.raises(InputError, match="--decimal"):
            read(text, ["y"])
    assert read('y,x\n1.234,"1,2"\n987,3\n', ["y"]).frame.y.tolist() == [1.234, 987]


def test_new_rows_keep_the_fitted_unit_and_order_of_dates(read):
    weights, dates = (read(column(cells), ["x"]).columns for cells in ("5 kg|7 kg", "13/01/1970|02/01/1970"))
    with pytest.raises(InputError, match='"lb", but the model has it in "kg"'):
        read(pd.DataFrame({"x": ["50 lb"]}), ["x"], like=weights)
    assert read(pd.DataFrame({"x": ["01/02/1970"]}), ["x"], like=dates).frame.x.tolist() == [31]


def test_typed_columns_are_taken_as_they_are(read):
    texts = {"region": ["NA", "null", "a", "A "], "day": ["2020-01-01", "2020-01-02", "?", "1"]}
    numbers = {
        "flag": pd.array([True, None, False, True]),
        "when": pd.to_datetime(["1970-01-02", "1970-01-03", None, "1969-12-31"]),
        "span": pd.to_timedelta([6, 12, None, 48], unit="h"),
    }
    frame = pd.DataFrame(texts | numbers | {"order": pd.Categorical([4, 8, 4, 6], [8, 6, 5, 4])})
    dataset = read(frame, list(frame))
    assert dataset.frame[list(texts)].to_dict("list") == texts
    expected = [[1, np.nan, 0, 1], [1, 2, np.nan, -1], [0.25, 0.5, np.nan, 2]]
    np.testing.assert_array_equal(dataset.frame[list(numbers)].T, expected)
    assert dataset.columns["order"].levels == ("8", "6", "4")


def test_measurements_stored_as_text_are_refused_until_their_gaps_are_named(read):
    frame = pd.DataFrame({"x": [*map(str, range(20)), "?"]})
    with pytest.raises(InputError, match="stored as text"):
        read(frame, ["x"])
    np.testing.assert_array_equal(read(frame, ["x"], missing="?").frame.x, [*range(20), np.nan])


@pytest.mark.parametrize("levels", [("3.1", "3.10", "3.9", "20"), ("007", "7", str(2**53), str(2**53 + 1))])
def test_labels_are_as_written_and_sorted_as_numbers(read, in_batches, levels):
    in_batches()
    dataset = read(column("|".join(levels[::-1] * 100)), ["y"], as_labels=["x"])
    assert dataset.columns[labels_key("x")].levels == levels


def test_times(read):
    for cells in ["1970Q1|1970-Q2", "Q1 1970|Q2 1970", "1970M01|1970M04", "1970-01|1970-04", "0|90"]:
        for data in column(cells), pd.DataFrame({"y": [1, 2], "x": cells.split("|")}):
            assert read(data, ["y"], as_times=["x"]).frame[times_key("x")].tolist() == [0, 90]
    with pytest.raises(InputError, match='"spring", which is no time'):
        read(column("spring|fall"), ["y"], as_times=["x"])


def test_serial_numbers_are_no_predictors_but_counts_are(read):
    rng = np.random.default_rng(0)
    counts = {"Customer No.": rng.integers(10_000, 99_999, 24), "Visit number": rng.integers(1, 900, 24)}
    assert list(read(pd.DataFrame({"y": 0.5} | counts), ["y"], others=True).columns) == ["y", "Visit number"]


def test_sodium_is_a_level(read):
    assert read(column("Na|K|Ca|NA"), ["x"]).columns["x"].levels == ("Ca", "K", "Na")


def test_bare_numbers_for_fitted_percentages(read):
    fitted = read(column("12%|5%"), ["x"]).columns
    with pytest.raises(InputError, match="Write the % sign"):
        read(pd.DataFrame({"x": [12]}), ["x"], like=fitted)
    fraction = read(pd.DataFrame({"x": [0.12]}), ["x"], like=fitted)
    assert fraction.frame.x.tolist() == [0.12] and "12% is 0.12" in fraction.said


def test_one_column_of_new_rows_may_have_decimal_commas(read):
    fitted = read(column("1,5|2,25", ";"), ["x"]).columns
    assert read("x\n12,5\n1,200\n", ["x"], like=fitted).frame.x.tolist() == [12.5, 1.2]


def test_new_rows_may_have_an_unused_category(read):
    rows = pd.DataFrame({"g": pd.Categorical(["lo", "hi"], ["lo", "mid", "hi"])})
    assert read(rows, ["g"], like=read(rows, ["g"]).columns).frame.g.tolist() == ["lo", "hi"]


def test_split_decimals_are_no_row_names(read):
    with pytest.raises(InputError, match="3 cells in row 2"):
        read("x,y\n1,2,5\n2,4,1\n3,6,2\n", ["x", "y"])


@pytest.mark.parametrize("shift", [0, -20, 2**60])
def test_whole_numbers_as_labels_are_sorted_and_exact(read, shift):
    groups = np.random.default_rng(0).integers(0, 40, 60) + shift
    labels = read(pd.DataFrame({"g": groups}), [], as_labels=["g"]).frame[labels_key("g")]
    assert labels.tolist() == list(map(str, groups))
    assert list(labels.cat.categories) == list(map(str, np.unique(groups)))
