"""Chapters follow the book's conventions and run with other parameters. nbval checks their stored outputs."""

import re
import warnings
from pathlib import Path

import nbformat
import pytest
from IPython.display import Markdown

import regsim_helpers as rs
from regsim_helpers import display
from regsim_helpers.notebook import execute

ROOT = Path(__file__).parents[1]
CHAPTERS = sorted((ROOT / "notebooks").glob("*.ipynb"))

SMALL_STUDY = {"rhos": [0.5], "sigmas": [50], "n": 200, "reps": 20, "seed": 3}
SALARIES = {"file": str(ROOT / "regsim_helpers/datasets/salaries.csv"), "response": "salary"}
OTHER_PARAMETERS = dict.fromkeys(["01", "02", "03", "04", "05", "06"], SMALL_STUDY | {"reruns": 20}) | {
    "07": {"rpm_origin": 4000, "reruns": 20},
    "08": {"reruns": 20, "seed": 3},
    "09": {"predictors": ["Weight", "MPG.city", "Type"], "new_car": {"Weight": 3000}, "level": 0.9},
    "10": {"resamples": 50, "seed": 2},
    "11": {"level": 0.7, "reps": 20, "seed": 2, "hidden": 0},
    "11a": {"groups": [6], "size": 8, "rhos": [0.7], "reps": 20, "seed": 2},
    "11b": {"level": 0.9, "seed": 2},
    "11c": {"segment": "education", "leading": 2, "resamples": 20, "reps": 3, "seed": 2},
    "12": SMALL_STUDY,
    "13": {"rhos": [0.0], "sigma": 20, "n": 200, "reps": 20, "resamples": 50, "seed": 3},
    "14": {"rhos": [0.6], "sigmas": [50], "reps": 12, "slow_reps": 4},
    "15": {"rho": 0.9, "sigmas": [50], "n": 200, "shares": [0.2], "reps": 20},
    "15a": {"tables": ["Votes"], "ns": [60, 120], "reps": 40, "judged": 3, "seed": 2},
    "16": SALARIES | {"predictors": ["sex", "yrs.service"], "absorb": "rank", "report": "report.html"},
    "17": SALARIES
    | {"predictors": ["sex", "rank", "yrs.service"], "effects": {"sex[Male]": 5000}, "n": 100}
    | {"design_file": str(ROOT / "tests/data/study_format_1/design.json")},
    "18": SMALL_STUDY,
}

each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def tagged(notebook, tag):
    return [cell for cell in notebook.cells if tag in cell.metadata.get("tags", [])]


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def prose(notebook):
    return "\n".join(output.get("data", {}).get("text/markdown", "") for output in outputs(notebook))


def chapter(number):
    return next(path for path in CHAPTERS if path.stem.startswith(f"{number}_"))


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a chapter in this process, which saves starting a kernel and importing. Returns its prose."""
    shown = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(display, "display", lambda output, **options: shown.append(output))
    monkeypatch.setattr(display, "DPI", 20)

    def run_chapter(path, parameters):
        notebook, names = nbformat.read(path, 4), {"__name__": "__main__"}
        with warnings.catch_warnings():
            warnings.simplefilter("error", RuntimeWarning)
            warnings.simplefilter("error", UserWarning)
            for cell in (cell for cell in notebook.cells if cell.cell_type == "code"):
                exec(cell.source, names)
                if cell in tagged(notebook, "parameters"):
                    assert parameters.keys() <= names.keys()
                    names |= parameters
        text = "\n".join(output.data for output in shown if isinstance(output, Markdown))
        assert not re.search(r"\b(nan|inf)\b", text)
        assert not capsys.readouterr().err
        return text

    return run_chapter


@each_chapter
def test_conventions(path):
    notebook = nbformat.read(path, 4)
    assert len(tagged(notebook, "parameters")) == 1
    markdown = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert not re.search(r"```\{|:::|\{\w+\}`", markdown + prose(notebook)), "MyST is raw in Lab"
    for output in outputs(notebook):
        assert output.output_type in {"display_data", "execute_result"}
        assert "image/png" not in output.data or output.metadata["image/png"]["alt"]


@each_chapter
def test_each_exercise_is_followed_by_its_folded_solution_alone(path):
    cells = nbformat.read(path, 4).cells
    heading = next(i for i, cell in enumerate(cells) if "## Exercises" in cell.source)
    first = heading if "**1.**" in cells[heading].source else heading + 1
    assert len(cells[first:]) >= 4
    for number, (exercise, solution) in enumerate(
        zip(cells[first::2], cells[first + 1 :: 2], strict=True), 1
    ):
        assert f"**{number}.**" in exercise.source
        assert {"solution", "hide-cell"} <= set(solution.metadata.tags)
        assert solution.outputs


@each_chapter
def test_runs_with_other_parameters(path, run):
    text = run(path, OTHER_PARAMETERS[path.stem.split("_")[0]])
    assert text.split() != prose(nbformat.read(path, 4)).split()


def test_runs_alone_through_papermill(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "With 4,000 subtracted" in prose(execute(chapter("07"), OTHER_PARAMETERS["07"]))


@pytest.mark.parametrize(
    ("predictors", "words"),
    [
        (["Horsepower", "Cylinders", "Luggage.room", "AirBags"], "the other 82"),
        (["weight", "Rear.seat.room", "Manufacturer"], "the other 84"),
    ],
)
def test_the_workflow_takes_columns_with_gaps_words_or_rare_levels(run, predictors, words):
    assert words in run(chapter("09"), {"predictors": predictors})


@pytest.mark.parametrize(
    ("number", "parameters", "message"),
    [
        ("09", {"new_car": {"Horsepwer": 170}}, 'Did you mean "Horsepower"'),
        ("09", {"predictors": ["Weight", "Type"]}, "two predictors"),
        ("10", {"celsius": "celcius"}, 'Did you mean "celsius"'),
    ],
)
def test_a_mistaken_parameter_is_refused_by_name(run, number, parameters, message):
    with pytest.raises(rs.InputError, match=message):
        run(chapter(number), parameters)
