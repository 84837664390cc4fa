"""The package works outside the checkout, with no extras. Run these with `make test-install`."""

import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]

TEST_TOOLS = ["markdown-it-py", "odfpy", "openpyxl", "pyreadstat"]

pytestmark = pytest.mark.install


def run(*command, cwd=None):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-3000:] + result.stderr[-3000:]
    return result.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, ROOT)
    return next(folder.glob("*.whl"))


def install(folder, *requirements):
    """The folder of programs of a new environment."""
    run(sys.executable, "-m", "venv", folder / "env")
    programs = folder / "env" / ("Scripts" if sys.platform == "win32" else "bin")
    run(programs / "python", "-m", "pip", "install", "--quiet", *requirements)
    return programs


def assert_commands_work(programs, folder):
    shutil.copy(ROOT / "regsim_helpers/datasets/cars93.csv", folder)
    model = ["cars93.csv", "--formula", "Price ~ Horsepower + Origin"]
    study = json.loads(run(programs / "regsim", "simulate", "--json", "-o", "study", cwd=folder))
    assert len(study["performance"]) == 150
    assert json.loads(run(programs / "regsim", "analyze", *model, "--json", cwd=folder))["fit"]["n"] == 93
    run(programs / "regsim", "report", *model, "-o", "report.html", "--xlsx", "tables.xlsx", cwd=folder)
    assert "Horsepower" in (folder / "report.html").read_text(encoding="utf-8")


def test_from_a_wheel(wheel, tmp_path):
    assert {"regsim_helpers/py.typed", "regsim_helpers/datasets/cars93.txt"} <= set(
        zipfile.ZipFile(wheel).namelist()
    )
    assert_commands_work(install(tmp_path, wheel), tmp_path)


def test_from_a_git_url(tmp_path):
    assert_commands_work(install(tmp_path, f"git+{ROOT.as_uri()}"), tmp_path)


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the oldest libraries go with the oldest Python")
def test_at_the_lower_bounds(wheel, tmp_path):
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = project["dependencies"] + project["optional-dependencies"]["dask"]
    programs = install(tmp_path, wheel, "pytest", *TEST_TOOLS, *(line.replace(">=", "==") for line in needed))
    assert_commands_work(programs, tmp_path)
    packages = ["core", "reading", "model", "simulation", "analysis", "plots", "report", "cli"]
    run(
        programs / "pytest",
        "-q",
        "-p",
        "no:cacheprovider",
        *(ROOT / "tests" / name for name in packages),
        cwd=tmp_path,
    )
