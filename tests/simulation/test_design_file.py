import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers.cli import main

FORMAT_1 = Path(__file__).parents[1] / "data" / "study_format_1"
TABLES = ["performance", "draws", "models"]


def written(folder, content):
    (folder / "mine.json").write_text(content if isinstance(content, str) else json.dumps(content))
    return folder / "mine.json"


def assert_same_tables(folder, other):
    for name in TABLES:
        again, stored = (pd.read_parquet(place / f"{name}.parquet") for place in (folder, other))
        assert list(again) == list(stored)
        np.testing.assert_allclose(again.select_dtypes("number"), stored.select_dtypes("number"), 1e-7, 1e-9)
        assert (
            again.select_dtypes(exclude="number").to_dict()
            == stored.select_dtypes(exclude="number").to_dict()
        )


def test_a_study_of_format_1_gives_its_numbers_again(tmp_path, capsys):
    assert main(["simulate", "--design", str(FORMAT_1 / "design.json"), "-o", str(tmp_path)]) == 0
    assert_same_tables(tmp_path, FORMAT_1)
    assert "unweighted rows" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
def test_every_kind_of_design_comes_back(tmp_path, cars):
    cars.to_csv(table := tmp_path / "cars.csv", index=False, sep=";")
    rows = rs.Scenario([1, 2], 0.5, n=30).sample().to_numpy()
    weighted = rs.Moments.from_rows(rows, np.arange(1.0, 31))
    exact = [
        *rs.paper_scenarios([0.3], [20], 100, distorted=True),
        rs.FixedDesign(weighted, [1, 2], 3, n=75, labels={"size": np.int64(75)}),
        rs.FixedDesign(weighted.through_origin(), [1, 2], 3),
    ]
    by_rows = [
        rs.Scenario([1, 2], groups=10, icc=[0.5, 0.1], serial=0.3, noise="heavy_tailed"),
        rs.Population(table, "Price ~ Weight + Origin", n=40, coefficients={"Weight": 0}, separator=";"),
        rs.Population(table, "Price", ["Weight"], cluster="Manufacturer", groups=12),
    ]
    for designs, options in [(exact, {"level": 0.8}), (by_rows, {"methods": {"White": "hc0", "t": "t"}})]:
        rs.simulate(designs, 6, 3, output=tmp_path / "first", **options)
        rs.simulate(**rs.read_design(tmp_path / "first"), output=tmp_path / "again")
        assert_same_tables(tmp_path / "again", tmp_path / "first")


def test_a_short_file_finds_its_table_beside_it_and_options_win(tmp_path, cars, capsys):
    cars.to_csv(tmp_path / "cars.csv", index=False)
    file = written(tmp_path, {"reps": 9, "scenarios": [{"data": "cars.csv", "response": "Price ~ Weight"}]})
    assert main(["simulate", "--design", str(file), "--seed", "4", "--methods", "hc1", "hc3", "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert [printed["reps"], printed["seed"]] == [9, 4]
    assert [row["method"] for row in printed["performance"].values()] == ["hc1", "hc3"]
    assert main(["simulate", "--design", str(file), "--n", "50"]) == 2


def test_a_changed_table_is_noticed(tmp_path, cars):
    cars.to_csv(table := tmp_path / "cars.csv", index=False)
    rs.simulate(rs.Population(table, "Price ~ Weight"), 2, output=tmp_path)
    cars[1:].to_csv(table, index=False)
    with pytest.warns(rs.AnalysisWarning, match="changed"):
        rs.read_design(tmp_path)


def test_a_study_stores_neither_rows_nor_code(tmp_path, cars):
    for design, methods, cause in [
        (rs.Population(cars, "Price ~ Weight"), None, "was a DataFrame"),
        (rs.Scenario([1], noise=lambda rng, x: rng.random(len(x))), None, 'noise "<lambda>" was a Python'),
        (rs.Scenario([1]), [lambda rows: 0], 'method "<lambda>" was a Python'),
    ]:
        rs.simulate(design, 2, methods=methods, output=tmp_path)
        assert (tmp_path / "design.json").stat().st_size < 700
        with pytest.raises(rs.InputError, match=cause):
            rs.read_design(tmp_path)


def test_a_formula_in_a_file_runs_no_code(tmp_path, cars):
    cars.to_csv(tmp_path / "cars.csv", index=False)
    formula = f"Price ~ I(Weight + len(str(open({str(tmp_path / 'made')!r}, 'w'))))"
    with pytest.raises(rs.InputError):
        rs.read_design(written(tmp_path, {"scenarios": [{"data": "cars.csv", "response": formula}]}))
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("{", "not valid JSON"),
        ([], "no list"),
        ({"scenarios": [], "format_version": 3}, "newer regsim"),
        ({"scenarios": [], "rep": 3}, 'Did you mean "reps"'),
        ({"scenarios": [], "output": "elsewhere"}, "no setting"),
        ({"scenarios": [{"sigma": 1}]}, 'Scenario 0 .* lacks "coefficients"'),
        ({"scenarios": [{"coefficients": [1], "sgima": 1}]}, 'Did you mean "sigma"'),
    ],
)
def test_bad_files_are_refused_with_the_cause(tmp_path, content, cause):
    with pytest.raises(rs.InputError, match=cause):
        rs.read_design(written(tmp_path, content))


@pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
def test_any_value_in_any_place_runs_or_is_refused(tmp_path, cars):
    cars[["Price", "Weight"]].to_csv(tmp_path / "cars.csv", index=False)
    plain = {"coefficients": [1, 2], "n": 12}
    scenarios = [
        (plain, "coefficients correlation sigma n means noise groups icc serial names labels"),
        (plain | {"predictors": "fixed"}, "observed labels"),
        ({"blocks": [plain]}, "blocks names labels"),
        ({"data": "cars.csv", "response": "Price"}, "data response predictors n cluster coefficients"),
    ]
    for value in [None, True, -1, 1e300, "", "x", [], [[1], "a"], {"a": [1]}]:
        contents = [{"scenarios": [base | {key: value}]} for base, keys in scenarios for key in keys.split()]
        contents += [{"scenarios": [plain], key: value} for key in ["seed", "method", "methods", "folds"]]
        for content in contents:
            try:
                study = rs.simulate(**rs.read_design(written(tmp_path, content | {"reps": 2})))
            except rs.InputError as error:
                assert "\n" not in str(error)
            else:
                assert np.isfinite(study.performance.rmse).all(), content
