import json
import subprocess
import sys

import nbformat
import pandas as pd
import pytest

import regsim_helpers as rs
from regsim_helpers.cli.analyze import TABLES
from regsim_helpers.cli.run import parameter

PAPER = "EngineSize Horsepower RPM Rev.per.mile Fuel.tank.capacity Passengers"
PAPER += " Length Wheelbase Width Turn.circle Weight"


def test_help_loads_no_numerical_library():
    command = [sys.executable, "-X", "importtime", "-m", "regsim_helpers", "analyze", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--response" in result.stdout
    assert "argparse" in result.stderr
    assert not any(name in result.stderr for name in ["numpy", "pandas", "scipy", "matplotlib"])


def test_analyze_prints_the_paper_s_table_5(regsim):
    status, out, err = regsim(
        f"analyze cars.csv --response Price --predictors {PAPER} --tables coefficients indicators"
    )
    coefficients, indicators = (line.split() for line in out.splitlines() if line.startswith("Width"))
    assert (status, err) == (0, "")
    assert "R² 0.742" in out
    assert "-4.03" in coefficients
    assert {"0.46", "-28.5", "0.27"} < set(indicators)
    assert indicators[-3:] == ["11", "11", "8"]


def test_json_holds_the_library_s_tables_and_notes_go_to_stderr(regsim, cars):
    _, out, err = regsim(
        "analyze cars.csv --json --reference Origin=non-USA --formula", "Price ~ Origin + Luggage.room"
    )
    with pytest.warns(rs.AnalysisWarning):
        analysis = rs.analyze(cars, "Price ~ Origin + Luggage.room", reference={"Origin": "non-USA"})
    result = json.loads(out)
    pd.testing.assert_frame_equal(
        pd.DataFrame(result["coefficients"]).T, analysis.coefficients, check_names=False
    )
    assert result["fit"]["n"] == 82
    assert err == f"regsim: note: {result['notes'][0]}\n"


@pytest.mark.parametrize("table", TABLES)
def test_every_table_prints_in_both_forms(regsim, table):
    line = f"analyze cars.csv --response Price --predictors Weight Width Type --tables {table}"
    assert ("Verdicts" if table == "trust" else table.replace("_", " ").capitalize()) in regsim(line)[1]
    assert json.loads(regsim(f"{line} --json")[1])[table]


def test_simulate_gives_the_library_s_numbers(regsim):
    _, out, _ = regsim("simulate --rho 0.3 0.9 --sigma 50 --n 80 --reps 1e2 --seed 4 --json -o study")
    expected = rs.simulate(rs.paper_scenarios([0.3, 0.9], [50], 80), 100, 4).performance
    assert [row["bias"] for row in json.loads(out)["performance"].values()] == expected.bias.tolist()
    assert len(pd.read_parquet("study/draws.parquet")) == 2000
    assert regsim("simulate")[1].count("Scenario ") == 15


def test_plan_uses_the_stated_effects(regsim):
    _, out, err = regsim(
        "plan cars.csv --response Price --predictors Weight Width --effects Weight=0.002 --n 50 --json"
    )
    assert json.loads(out)["plan"]["Weight"]["effect"] == 0.002
    assert "optimistic" in err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("analyze cars.csv --response Prise", 'Did you mean "Price"'),
        ("analyze nowhere.csv --response Price", "nowhere.csv"),
        ("analyze cars.csv", "--response"),
        ("analyze cars.csv --formula Price", "~"),
        ("analyze cars.csv --response Price --reference USA", "NAME=VALUE"),
        ("plan cars.csv --response Price --predictors Width --effects Width=big", "Width"),
        ("simulate --sigma -1", "negative"),
        ("simulate --rho 1", "positive definite"),
        ("simulate --n 11", "too few"),
        ("simulate -o cars.csv", "Cannot write"),
        ("run cars.csv out.ipynb", "not a notebook"),
    ],
)
def test_a_refusal_is_one_line_and_status_2(regsim, line, cause):
    status, out, err = regsim(line)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert cause in err


def test_run_checks_parameters_and_ignores_registered_kernels(regsim, tmp_path, monkeypatch):
    kernel = tmp_path / "kernels" / "python3"
    kernel.mkdir(parents=True)
    (kernel / "kernel.json").write_text(
        json.dumps({"argv": ["false"], "display_name": "x", "language": "python"})
    )
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    cells = [
        nbformat.v4.new_code_cell("rhos = [1]", metadata={"tags": ["parameters"]}),
        nbformat.v4.new_code_cell("print(1 / sum(rhos))"),
    ]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), "in.ipynb")
    assert 'Did you mean "rhos"' in regsim("run in.ipynb out.ipynb -p rho 1")[2]
    assert "ZeroDivisionError" in regsim("run in.ipynb out.ipynb -p rhos [0]")[2]
    assert not (tmp_path / "out.ipynb").exists()
    assert regsim("run in.ipynb out.ipynb -p rhos [1,3]")[0] == 0
    assert nbformat.read("out.ipynb", 4).cells[-1].outputs[0].text == "0.25\n"


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("1e4", 10_000),
        ("5e-2", 0.05),
        ("2.0", 2.0),
        ("No", "No"),
        ("010", "010"),
        ("1:30", "1:30"),
        ("2024-01-31", "2024-01-31"),
        ("`a b` ~ x # z", "`a b` ~ x # z"),
        ("'12'", "12"),
        ("[1e3, off, '5', true, None]", [1000, "off", "5", True, None]),
        ("{x: -.5}", {"x": -0.5}),
    ],
)
def test_run_reads_a_value_as_it_is_written(text, value):
    assert repr(parameter("name", text)) == repr(value)


def test_a_dead_kernel_in_a_folder_with_braces_is_one_line(tmp_path):
    (folder := tmp_path / "{draft}").mkdir()
    cells = [nbformat.v4.new_code_cell("import os; os._exit(1)")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), folder / "in.ipynb")
    command = [sys.executable, "-m", "regsim_helpers", "run", folder / "in.ipynb", folder / "out.ipynb"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "kernel died" in result.stderr
    assert [path.name for path in folder.iterdir()] == ["in.ipynb"]


def test_control_codes_in_names_do_not_reach_the_terminal(regsim, cars):
    odd = cars.rename(columns={"Luggage.room": "a\x1b[2J\x9bb"}).replace({"USA": "US\x07\x08A"})
    odd[["Price", "a\x1b[2J\x9bb", "Origin"]].to_parquet("odd.parquet")
    for response in ["Price", "missing"]:
        _, out, err = regsim(f"analyze odd.parquet --response {response}")
        assert "a\ufffd[2J" in err
        assert (out + err).replace("\n", "").isprintable()
