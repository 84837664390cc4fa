"""One table gives one result in every format and at any length, and a clean one loses no row or level."""

import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pytest

from regsim_helpers.errors import InputError
from regsim_helpers.reading import open_table

LEVELS = [
    ["Y", "N"],
    ["Poor", "Average", "Good"],
    ["Shell", "Total", "BP"],
    ["Min", "Median", "Max", "Mean"],
    ["NA", "EU", "AS"],
    ["y", "x", "g"],
    ["None", "Some of the time", "All"],
    ["2008-09", "2009-10", "2011-12"],
]
FILES = {
    "csv": lambda rows, path: rows.to_csv(path, index=False),
    "csv.gz": lambda rows, path: rows.to_csv(path, index=False),
    "tsv": lambda rows, path: rows.to_csv(path, index=False, sep="\t"),
    "txt": lambda rows, path: rows.to_csv(path, index=False, sep=";", decimal=",", encoding="utf-16"),
    "xlsx": lambda rows, path: rows.to_excel(path, index=False),
    "ods": lambda rows, path: rows.to_excel(path, index=False),
    "parquet": lambda rows, path: rows.to_parquet(path, row_group_size=97),
    "dta": lambda rows, path: rows.to_stata(path, write_index=False),
    "sav": lambda rows, path: pytest.importorskip("pyreadstat").write_sav(rows, path),
}
FRAMES = {
    "pandas": lambda rows: rows,
    "arrow": pa.table,
    "polars": lambda rows: pytest.importorskip("polars").from_pandas(rows),
    "dask": lambda rows: pytest.importorskip("dask.dataframe").from_pandas(rows, npartitions=3),
}


def clean_table(seed, n=None):
    rng = np.random.default_rng(seed)
    n = n or int(rng.choice([5, 5, 6, 8, 12, 40]))
    x, y = rng.integers(1, 8, (2, n)) if seed % 2 else rng.normal(20, 8, (2, n)).round(2)
    return pd.DataFrame({"g": rng.choice(LEVELS[seed // 2 % len(LEVELS)], n), "x": x, "y": y})


def through(door, rows, folder):
    if door in FRAMES:
        return FRAMES[door](rows)
    FILES[door](rows, path := folder / f"table.{door}")
    return path


def assert_same(dataset, rows):
    assert dataset.removed == {}
    assert (
        dataset.frame[list(rows)].astype(object).fillna(-1).to_numpy().tolist()
        == rows.astype(object).fillna(-1).to_numpy().tolist()
    )
    assert dataset.columns["g"].levels == tuple(sorted(set(rows.g)))


@pytest.mark.parametrize("door", [*FILES, *FRAMES])
def test_a_clean_table_loses_no_row_or_level(read, tmp_path, door):
    for seed in range(160 if door == "csv" else 16):
        rows = clean_table(seed)
        assert_same(read(through(door, rows, tmp_path)), rows)


@pytest.mark.parametrize("door", ["csv", "csv.gz", "txt", "parquet", "dask"])
def test_a_long_table_gives_what_a_short_one_does_whatever_comes_last(read, tmp_path, in_batches, door):
    rows = clean_table(0, 600).assign(k=[*range(598), 1.5, np.nan], code=["01", "02"] * 100 + ["other"] * 400)
    rows.loc[599, "g"], rows.loc[300, "x"] = "A", np.nan
    in_batches()
    dataset = read(data := through(door, rows, tmp_path), list(rows))
    assert dataset.streamed
    assert_same(dataset, rows)
    table, positions = open_table(data, ["y"]), np.array([598, 3, 300, 3])
    starts = list(table.read(["y"]).map(lambda chunk: (chunk.start, len(chunk.labels))))
    assert [start for start, _ in starts] == np.cumsum([0, *(n for _, n in starts[:-1])]).tolist()
    seen, expected = table.peek(["g", "x", "k"], positions), rows.iloc[positions].reset_index()
    pd.testing.assert_frame_equal(seen, expected[["g", "x", "k"]], check_dtype=False)


def test_a_partitioned_folder(read, tmp_path):
    rows = clean_table(2, 40)
    rows.to_parquet(tmp_path / "parts", partition_cols=["g"])
    assert_same(read(tmp_path / "parts"), rows.sort_values("g", kind="stable"))


def test_labels_and_missing_codes_of_stata_and_spss(read, tmp_path):
    rows = pd.DataFrame({"y": [1.5, 2, 4, 3], "x": [7, np.nan, 9, 1], "g": [2, 1, 2, 1]})
    labels = {"g": {1: "low", 2: "high"}, "x": {9: "top"}}
    rows.to_stata(tmp_path / "t.dta", write_index=False, value_labels=labels)
    coded = {"variable_value_labels": labels, "missing_ranges": {"x": [-99]}}
    pytest.importorskip("pyreadstat").write_sav(rows.fillna(-99), tmp_path / "t.sav", **coded)
    for dataset in read(tmp_path / "t.dta"), read(tmp_path / "t.sav"):
        assert dataset.columns["g"].levels == ("low", "high")
        np.testing.assert_array_equal(dataset.frame.x, rows.x)
        assert 'Only some values of "x"' in dataset.said


def test_a_sheet_s_percentages_durations_and_times_agree_with_its_csv(read, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["y", "x", "g"])
    book.active.append([0.12, datetime.timedelta(hours=36), datetime.time(6)])
    book.active["A2"].number_format = "0%"
    book.save(tmp_path / "t.xlsx")
    for data in tmp_path / "t.xlsx", "y,x,g\n12%,36:00:00,6:00 AM\n":
        assert read(data).frame.to_numpy().tolist() == [[0.12, 1.5, 0.25]]


def test_odd_cells_and_rows_are_read_alike_early_and_late_in_a_file(read, in_batches):
    odd = [
        "",
        "NA",
        "?",
        "NULL",
        "oops",
        "<5",
        "1.234",
        '"1,234"',
        "2,5",
        " 3 ",
        "$4",
        '"a\nb"',
        '"',
        "1\n\n2",
    ]
    lines = clean_table(0, 90).to_csv(index=False).splitlines()
    texts = ["\n".join([*lines[:60], f"Y,{cell},{at}", *lines[60:]]) for at, cell in enumerate(odd)]

    def outcome(text):
        try:
            dataset = read(text)
        except InputError as error:
            return str(error)
        return dataset.frame.to_csv(), dataset.said

    whole = list(map(outcome, texts))
    in_batches()
    assert list(map(outcome, texts)) == whole


def test_a_labelled_code_outside_the_scale_is_no_number(read, tmp_path):
    rows = pd.DataFrame({"x": [*range(20), -9], "g": [1, 2, 9] * 7})
    labels = {"x": {-9: "refused"}, "g": {1: "low", 2: "high", 9: "unsure"}}
    rows.to_stata(path := tmp_path / "t.dta", write_index=False, value_labels=labels)
    with pytest.raises(InputError, match='"refused"'):
        read(path, ["x"])
    dataset = read(path, ["x", "g"], missing=-9, recode={"g": {9: None}})
    np.testing.assert_array_equal(dataset.frame.x, [*range(20), np.nan])
    assert dataset.columns["g"].levels == ("low", "high")


def test_every_part_of_a_parquet_folder_is_read(read, tmp_path):
    (tmp_path / "_temporary").mkdir()
    for name, values in {"000000_0": [1, 2], "a.PARQUET": [2.5], "b.pq": [4], "_temporary/c.pq": [9]}.items():
        pd.DataFrame({"x": values}).to_parquet(tmp_path / name)
    (tmp_path / "README").write_text("Three parts.")
    assert read(tmp_path, ["x"]).frame.x.tolist() == [1, 2, 2.5, 4]
    (tmp_path / "_delta_log").mkdir()
    with pytest.raises(InputError, match="Delta"):
        read(tmp_path, ["x"])


def test_long_numbers_beside_a_gap_stay_apart_in_an_arrow_table(read):
    dataset = read(pa.table({"g": [2**60, None, 2**60 + 1]}), [], as_labels=["g"])
    assert [column.levels for column in dataset.columns.values()] == [(str(2**60), str(2**60 + 1))]
