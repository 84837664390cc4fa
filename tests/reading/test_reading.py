"""Tables as people make them give the clean table's columns, or a refusal that names the cause."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from regsim_helpers.errors import InputError
from regsim_helpers.reading import Column, ReadOptions, open_table, source, storage

CLEAN = "y,x,g\n1.5,1200,a\n-2.25,950,b\n4.5,3100,a\n8.75,40,b\n3.5,77,a\n"
ROWS = CLEAN.partition("\n")[2]


def as_frame(dataset):
    def decode(chunk):
        frame = pd.DataFrame(chunk.values, index=chunk.labels)
        for name, column in dataset.columns.items():
            if column.kind == "factor":
                frame[name] = pd.Categorical.from_codes(frame[name], column.levels)
        return frame

    return pd.concat(dataset.map(decode))


def said(dataset):
    return " ".join(note.message for note in dataset.notes)


@pytest.fixture
def read(tmp_path):
    def read(data, names=("y", "x", "g"), others=False, like=None, **options):
        if isinstance(data, str | bytes):
            (tmp_path / "t.csv").write_bytes(data.encode() if isinstance(data, str) else data)
            data = tmp_path / "t.csv"
        table = open_table(data, names, ReadOptions(**options))
        return table.read([table.resolve(name) for name in names], others, like)

    return read


@pytest.mark.parametrize(
    ("text", "removed"),
    [
        (CLEAN.replace(",", ";").replace(".", ",").replace("1200", "1.200").replace("3100", "3 100"), {}),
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
        ("y,x,g\n16,5367,World\n" + ROWS, {"total": 1}),
        (
            CLEAN.replace("8.75", "3.75,5250,Subtotal\n8.75") + "12.25,117,Subtotal\n16,5367,Grand total\n",
            {"total": 3},
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_columns(read, text, removed):
    dataset = read(text)
    assert as_frame(dataset).to_numpy().tolist() == pd.read_csv(io.StringIO(CLEAN)).to_numpy().tolist()
    assert dataset.removed == removed


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("y;x;g\n1;1.234;a\n2;2.500;b\n", "decimal"),
        ("y,x,g\n1,01/02/2024,a\n2,03/04/2024,b\n", "day or the month"),
        ("y,x,g\n1,5 kg,a\n2,300 g,b\n", "units"),
        (CLEAN + "1,5,2,a\n" + ROWS, "Row 7 .* 4 cells"),
        (CLEAN + '1,5,"a\n' + ROWS, "quote in row 7"),
        (CLEAN + "x,y,g\n" + ROWS, "second table"),
        ("y,x,x,g\n1,2,3,a\n", '2 columns are called "x"'),
        ("Title\n\ny,xx,g\n1,2,a\n", 'Did you mean "xx"'),
        ("y,x,g\n1,,a\n2,NA,b\n", '"x" is empty'),
        ("y,x,g\n" + "".join(f"1,{n},a{n}\n" for n in range(501)), "500"),
        ("y,x,g\n", "no rows"),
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


def test_options_settle_marks(read):
    text = "y;x;g\n1;1.234;a\n-999;2.500;b\n"
    assert as_frame(read(text, decimal=",")).x.tolist() == [1234, 2500]
    assert as_frame(read(text, decimal=".", missing="-999")).y.isna().tolist() == [False, True]


@pytest.mark.parametrize("last", ["6.5,800,Total", "16,3,b", "3,1073,Average\n9,5,Average", "2,7,Max"])
def test_a_real_observation_stays(read, last):
    assert read(f"{CLEAN}{last}\n").removed == {}


def test_totals_are_found_in_dataframes(read):
    frame = pd.read_csv(io.StringIO(CLEAN))[["y", "x"]]
    for label in ("Total", 5):
        summed = frame.copy()
        summed.loc[label] = frame.sum()
        assert as_frame(read(summed, ["y"])).index.tolist() == [0, 1, 2, 3, 4]


def test_stray_words_and_short_rows_are_told_with_spreadsheet_rows(read):
    dataset = read("Title\n" + CLEAN + "\n1,?,None\n2,None,a\n3,<5,a\n4,4\n")
    assert dataset.columns["x"] == Column("number")
    assert dataset.columns["g"].levels == ("None", "a", "b")
    assert '"?" in row 9' in said(dataset)
    assert "Row 12 has fewer cells" in said(dataset)


def test_pandas_types(read):
    frame = pd.DataFrame(
        {
            "flag": pd.array([True, None, False, True]),
            "mixed": [1.234, "2", "n/a", 4],
            "order": pd.Categorical([4, 8, 4, 6], [8, 6, 5, 4]),
            "when": pd.to_datetime(["1970-01-02", "1970-01-03", None, "1969-12-31"]),
            "typed": ["2.1.1970", "03.01.1970", "4 Jan 1970", "1970/1/5 12:00"],
            "gene": ["AA", "Aa", "aa", "Aa"],
        }
    )
    dataset = read(frame, list(frame))
    expected = [[1, np.nan, 0, 1], [1.234, 2, np.nan, 4], [1, 2, np.nan, -1], [1, 2, 3, 4.5]]
    np.testing.assert_array_equal(as_frame(dataset)[["flag", "mixed", "when", "typed"]].T, expected)
    assert dataset.columns["order"].levels == ("8", "6", "4")
    assert dataset.columns["gene"].levels == ("AA", "Aa", "aa")


def test_identifiers_are_left_out_and_sorted_predictors_are_not(read):
    rows = np.arange(30)
    frame = pd.DataFrame(
        {"y": np.sin(rows), "Unnamed: 0": rows, "CustomerID": rows * 7 % 31, "house": rows + 1}
    )
    frame = frame.assign(Year=rows + 1947, dose=rows + 1, name=[f"n{row}" for row in rows], blank=np.nan)
    dataset = read(frame, ["y"], others=True)
    assert list(dataset.columns) == ["y", "Year", "dose"]
    assert all(name in said(dataset) for name in ("CustomerID", "house", "name", "blank"))


def test_new_rows_take_the_kinds_and_codes_of_the_training_data(read):
    like = {"g": Column("factor", ("8", "4")), "x": Column("number")}
    for level in (4, 4.0, "4", "4.0"):
        dataset = read(pd.DataFrame({"g": [level], "x": ["2"]}), ["g", "x"], like=like)
        assert as_frame(dataset).to_numpy().tolist() == [["4", 2]]
    with pytest.raises(InputError, match=r'"g".*"6"'):
        read("g,x\n6,1\n", ["g", "x"], like=like)


@pytest.mark.parametrize("rows", [20, 60_000])
def test_later_changes_to_a_dataframe_change_nothing(read, rows):
    frame = pd.DataFrame(np.random.default_rng(1).normal(size=(rows, 2)), columns=["y", "x"])
    before, dataset = frame.copy(), read(frame, ["y", "x"])
    frame.loc[3, "x"] = 99.0
    pd.testing.assert_frame_equal(as_frame(dataset), before)


def test_the_sheet_is_the_one_with_the_columns(read, tmp_path):
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    book.active.append(["About these data"])
    sheet = book.create_sheet("May")
    for row in [[], [None, "y", "x", "g"], [None, 1.234, "2,5", "a"], [None, 3, 4], [None, 5, 7, "b"]]:
        sheet.append(row)
    sheet.merge_cells("D3:D4")
    book.save(path)
    assert as_frame(read(path)).reset_index().to_numpy().tolist() == [
        [3, 1.234, 2.5, "a"],
        [4, 3, 4, "a"],
        [5, 5, 7, "b"],
    ]
    book.copy_worksheet(sheet)
    book.save(path)
    with pytest.raises(InputError, match="--sheet"):
        read(path)
    assert open_table(path, ["y"], ReadOptions(sheet="may")).name == "book.xlsx, sheet May"


@pytest.mark.parametrize("holder", ["csv", "parquet", "dask"])
def test_chunks_give_what_memory_gives_whatever_comes_last(read, tmp_path, monkeypatch, holder):
    random = np.random.default_rng(2)
    frame = pd.DataFrame(
        {
            "y": [*random.normal(size=398), 1.0, 2.0],
            "x": [*map(str, random.integers(9, size=398)), "1.6", "?"],
            "g": [*random.choice(["b", "c"], 399), "a"],
            "code": [*random.choice(["01", "02"], 200), *["other"] * 200],
        }
    )
    frame.loc[400] = [frame.y.sum(), str(pd.to_numeric(frame.x, errors="coerce").sum()), "Total", None]
    names, whole = list(frame), read(frame, list(frame))
    monkeypatch.setattr(source, "CHUNK_CELLS", 200)
    monkeypatch.setattr(storage, "MEMORY_CELLS", 500)
    if holder == "dask":
        data = pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=7)
    else:
        getattr(frame, f"to_{holder}")(data := tmp_path / f"long.{holder}", index=False)
    chunked = read(data, names)
    assert chunked.streamed and not whole.streamed
    assert chunked.columns == whole.columns
    assert chunked.removed == whole.removed == {"total": 1}
    for _ in range(2):
        expected = as_frame(whole).set_axis(range(2, 402) if holder == "csv" else range(400))
        pd.testing.assert_frame_equal(as_frame(chunked), expected, check_exact=True, check_names=False)
