"""Tables as people make them give the clean table's columns, or a refusal that names the cause."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from regsim_helpers.errors import InputError
from regsim_helpers.reading import Column, ReadOptions, open_table

CLEAN = "y,x,g\n1.5,1200,a\n-2.25,950,b\n4.5,3100,a\n8.75,40,b\n3.5,77,a\n"
ROWS = CLEAN.partition("\n")[2]


@pytest.mark.parametrize(
    ("text", "removed"),
    [
        (CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200,0").replace("3100", "3 100"), {}),
        (CLEAN.replace(",", "\t").encode("utf-16"), {}),
        (CLEAN.replace(",", "   "), {}),
        ("\ufeff" + CLEAN.replace("\n", "\r\n\r\n"), {}),
        (CLEAN.replace("\n", "\r"), {}),
        ("sep=;\n" + CLEAN.replace(",", ";"), {}),
        ("Yield, by plot,\nResponse,y\n,,\n Y , X ,G\n" + ROWS, {}),
        ("".join(f",{line},\n" for line in CLEAN.splitlines()), {}),
        ("y,x,g\n" + ROWS.replace("\n", ",\n"), {}),
        ("y,x,g\n" + "".join(f"{n},{line}\n" for n, line in enumerate(ROWS.split(), 1)), {}),
        (CLEAN.replace("1200", '"$1,200"').replace("-2.25", "(2.25)"), {}),
        (CLEAN.replace("-", "−").replace("77,a", "77, A "), {}),
        (CLEAN.replace("77,a", "77,ａ."), {}),
        ("y,x,g\n-,-,\n" + ROWS, {"row of units": 1}),
        ("y,x,g\nkg,m,\n" + ROWS, {"row of units": 1}),
        (CLEAN.replace("8.75", "y,x,g\n8.75"), {"repeated header": 1}),
        (CLEAN + "\nSource: a survey, of plots, in May, at noon\n", {"note": 1}),
        (CLEAN + "16,5367,Total\n3.2,1073.4,Mean\n", {"total": 2}),
        (CLEAN + "16,5367,\n", {"total": 1}),
        ("y,x,g\n16,5367,Total\n" + ROWS, {"total": 1}),
        (CLEAN.replace(",", " \t", 7).replace(",", "  "), {}),
        ("y,x,g,,,,,,\n,,,A,B,C,D,E,F\n" + ROWS.replace("\n", ",1,0,1,1,0,1\n"), {"row of units": 1}),
        (
            CLEAN.replace("8.75", "3.75,5250,Subtotal\n8.75") + "12.25,117,Subtotal\n16,5367,Grand total\n",
            {"total": 3},
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_columns(read, text, removed):
    dataset = read(text)
    assert dataset.frame.to_numpy().tolist() == pd.read_csv(io.StringIO(CLEAN)).to_numpy().tolist()
    assert dataset.removed == removed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y;x;g\n1;1.234;a\n2;2.500;b\n", "decimal"),
        ("y,x,g\n1,01/02/2024,a\n2,03/04/2024,b\n", "day or the month"),
        ("y,x,g\n1,5 kg,a\n2,300 g,b\n", "units"),
        (CLEAN + "1,5,2,a\n" + ROWS, "4 cells in row 7"),
        (CLEAN + '1,5,"a\n' + ROWS, "quote in row 7"),
        (CLEAN + "x,y,g\n" + ROWS, "second table"),
        ("y,x,x,g\n1,2,3,a\n", '2 columns are called "x"'),
        ("Title\n\ny,xx,g\n1,2,a\n", 'Did you mean "xx"'),
        ("y,x,g\n1,,a\n2,NA,b\n", '"x" is empty'),
        ("y,x,g\n" + "".join(f"1,{n},a{n}\n" for n in range(501)), "500 levels.*absorb="),
        ("y,x,g\n", "no rows"),
        ("y,x,g\nND,ND,a\n" + ROWS * 3 + "ND,5,b\n", r'"ND" \(2 rows, first in row 2'),
        ('g\tx\ty\nmill\t1\t2\n"\t2\t3\n"\t3\t6\ndock\t4\t7\n', "ditto mark .* row 3"),
        ('g,x,y\nmill,1,2\n",",3\n', "ditto mark .* row 3"),
        ('y,x,g\n1,2,mill\n2,3,"\n3,5,"\n', "ditto mark .* row 3"),
        ("y,x,g,,\n1,5,2,25,1\n2,75,3,5,2\n4,1,7,8,1\n", "column 4, which has no name"),
        ("1,2,3\n4,5,6\n", "no row of column names"),
        ("\n\n", "empty"),
        (bytes(range(256)) * 9, "binary"),
        (b"PK\x03\x04 cut short", "damaged"),
    ],
)
def test_a_refusal_names_its_cause(read, text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_folders_and_missing_or_damaged_files_are_refused(tmp_path):
    (tmp_path / "t.parquet").write_bytes(b"PAR1 cut short")
    for name, cause in [("", "folder"), ("absent.csv", "no file"), ("t.parquet", "damaged")]:
        with pytest.raises(InputError, match=cause):
            open_table(tmp_path / name, ["y"])


def test_an_absurd_header_row_is_refused(read):
    with pytest.raises(InputError, match="at most"):
        read(CLEAN, header_row=10**30)


def test_options_settle_marks(read):
    text = "y;x;g\n1;1.234;a\n-999;2.500;b\n"
    assert read(text, decimal=",").frame.x.tolist() == [1234, 2500]
    assert read(text, decimal=".", missing="-999").frame.y.isna().tolist() == [False, True]


@pytest.mark.parametrize("last", ["6.5,800,Total", "16,3,b", "3,1073,Average\n9,5,Average", "2,7,Max"])
def test_a_real_observation_stays(read, last):
    assert read(f"{CLEAN}{last}\n").removed == {}


def test_a_short_row_is_told_with_its_spreadsheet_row(read):
    dataset = read("Title\n" + CLEAN + "\n1,?,None\n4,4\n")
    assert dataset.columns["g"].levels == ("None", "a", "b")
    assert '"?" (row 9)' in dataset.said
    assert "Row 10: too few cells" in dataset.said


def test_identifiers_are_left_out_and_sorted_predictors_are_not(read):
    rows = np.arange(30)
    frame = pd.DataFrame(
        {"y": np.sin(rows), "Unnamed: 0": rows, "CustomerID": rows * 7 % 31, "house": rows + 1}
    )
    frame = frame.assign(Year=rows + 1947, dose=rows + 1, name=[f"n{row}" for row in rows], blank=np.nan)
    dataset = read(frame, ["y"], others=True)
    assert list(dataset.columns) == ["y", "Year", "dose"]
    assert all(name in dataset.said for name in ("CustomerID", "house", "name", "blank"))


def test_new_rows_take_the_kinds_and_codes_of_the_training_data(read):
    like = {"g": Column("factor", ("8", "4")), "x": Column("number")}
    for level in (4, 4.0, "4", "4.0"):
        dataset = read(pd.DataFrame({"g": [level], "x": ["2"]}), ["g", "x"], like=like)
        assert dataset.frame.to_numpy().tolist() == [["4", 2]]
    with pytest.raises(InputError, match=r'"g".*"6"'):
        read("g,x\n6,1\n", ["g", "x"], like=like)


@pytest.mark.parametrize("rows", [20, 60_000])
def test_later_changes_to_a_dataframe_change_nothing(read, rows):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, 2)), columns=["y", "x"])
    before, dataset = frame.copy(), read(frame, ["y", "x"])
    frame.loc[3, "x"] = 99.0
    pd.testing.assert_frame_equal(dataset.frame, before)


def test_the_sheet_is_the_one_with_the_columns(read, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["About these data"])
    sheet = book.create_sheet("May")
    for row in [[], [None, "y", "x", "g"], [None, 1.234, "2,5", "a"], [None, 3, 4], [None, 5, 7, "b"]]:
        sheet.append(row)
    sheet.merge_cells("D3:D4")
    book.save(path)
    assert read(path).frame.reset_index().to_numpy().tolist() == [
        [3, 1.234, 2.5, "a"],
        [4, 3, 4, "a"],
        [5, 5, 7, "b"],
    ]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="--sheet"):
        read(path)
    assert open_table(path, ["y"], ReadOptions(sheet="may")).name == "book.xlsx, sheet May"
