import os
import re
import shutil
from html import escape
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

import regsim_helpers as rs
from regsim_helpers.cli import main
from regsim_helpers.notebook import execute
from regsim_helpers.reading import storage
from regsim_helpers.report.page import page
from regsim_helpers.report.rerunning import from_a_copy
from regsim_helpers.report.saving import load, save
from regsim_helpers.report.tables import predictor_table

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")

NAMES = ["<b>", "$a_{b$", "=1+1", "{=1+1}", "<r>x</r>", "{{ 7 * 7 }}"]
LEVEL = "<script>alert(1)</script>"


class Elements(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


@pytest.fixture(scope="module")
def written(tmp_path_factory):
    """One run of the command, on names that could be taken for markup, with every output."""
    folder, rng = tmp_path_factory.mktemp("private"), np.random.default_rng(1)
    table = pd.DataFrame(rng.normal(size=(120, len(NAMES))), columns=NAMES)
    table = table.assign(group=["0", LEVEL, "z"] * 40, **{"<i>y": table["<b>"] + rng.normal(size=120)})
    table.to_csv(folder / "data.csv", index=False)
    outputs = ["-o", folder / "r.html", "--notebook", folder / "r.ipynb", "--xlsx", folder / "r.xlsx"]
    arguments = ["report", folder / "data.csv", "--response", "<i>y", "--effects", "=1+1=0.3", *outputs]
    assert main(list(map(str, arguments))) == 0
    return folder


def html_of(folder):
    return (folder / "r.html").read_text(encoding="utf-8")


def test_only_the_outputs_are_written(written):
    assert {path.name for path in written.iterdir()} == {"data.csv", "r.html", "r.ipynb", "r.xlsx"}


def test_the_page_stands_alone_and_holds_no_path(written):
    html = html_of(written)
    elements = Elements(html).found
    links = [value for _, given in elements for name, value in given.items() if name in {"src", "href"}]
    assert len(links) >= 6 and all(link.startswith("data:") for link in links)
    assert all(given["alt"] for tag, given in elements if tag == "img")
    assert not re.search(r"url\(|@import|https?:", html)
    assert "data.csv" in html and written.name not in html and str(Path(rs.__file__).parent) not in html


def test_names_stay_text_in_the_page(written):
    html = html_of(written)
    assert all(escape(name) in html for name in [*NAMES, LEVEL])
    assert not {"script", "i", "r"} & {tag for tag, _ in Elements(html).found}


def test_findings_come_first_and_the_plan_is_there(written):
    html = html_of(written)
    title = rs.analyze(written / "data.csv", "<i>y").findings.title[1]
    assert 0 < html.index(escape(title).replace("&quot;", "&#34;")) < html.index("<table")
    assert "Rows for 80% power" in html and ">stated<" in html


def test_the_workbook_holds_text_and_every_digit(written):
    book = openpyxl.load_workbook(written / "r.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    slopes = {row[0].value: row[1].value for row in book["Coefficients"].iter_rows(min_row=2)}
    expected = rs.analyze(written / "data.csv", "<i>y").coefficients.estimate
    assert slopes == pytest.approx(dict(expected), rel=1e-14)
    assert "Plan" in book


def test_the_kept_notebook_reads_the_file_again_and_gives_the_same_page(written):
    assert "saved.analysis" not in (written / "r.ipynb").read_text(encoding="utf-8")
    assert page(execute(written / "r.ipynb", {}), "<i>y") == html_of(written)


def test_a_refitted_formula_on_a_data_frame_can_be_carried_on_from(cars, tmp_path):
    analysis = rs.analyze(cars.set_index("Make"), "np.log(Price) ~ center(Horsepower) * Origin + Type")
    analysis.refit("Mercedes-Benz 300E").report(tmp_path / "r.html", notebook=tmp_path / "r.ipynb")
    assert "92 used; 1 left out" in html_of(tmp_path)
    again = page(execute(tmp_path / "r.ipynb", {}), "np.log(Price)")
    assert again.replace("r.ipynb.parquet", "DataFrame") == html_of(tmp_path)


@pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
@pytest.mark.parametrize(
    "make",
    [
        lambda cars: rs.analyze(cars, "Price", weights="Width", errors="hc3", reference={"Type": "Small"}),
        lambda cars: rs.analyze(cars.set_index(["Type", "Model"]), "Price ~ C(Passengers, ref=5) + Weight"),
        lambda cars: rs.analyze(sm.OLS(cars.Price, cars[["Rev.per.mile", "Width"]]).fit()),
    ],
)
def test_the_copy_beside_a_notebook_gives_the_same_fit(cars, tmp_path, make):
    analysis, path = make(cars), tmp_path / "rows.parquet"
    with path.open("wb") as file:
        kept = from_a_copy(analysis, file, path)
    again = rs.analyze(kept["file"], kept["response"], kept["predictors"], **kept["options"])
    pd.testing.assert_frame_equal(again.coefficients, analysis.coefficients)


def test_a_table_that_is_kept_in_a_temporary_file_is_saved_whole(tmp_path, monkeypatch):
    monkeypatch.setattr(storage, "MEMORY_CELLS", 1000)
    rows = rs.Scenario([1, 2], 0.3, sigma=1, n=600_000).sample(seed=1)
    rows.to_parquet(tmp_path / "long.parquet", row_group_size=100_000)
    analysis = rs.analyze(tmp_path / "long.parquet", "y")
    assert analysis.engine.specification.dataset.streamed
    save(analysis, tmp_path / "saved")
    (tmp_path / "long.parquet").unlink()
    pd.testing.assert_series_equal(load(tmp_path / "saved").fit, analysis.fit)


def test_the_table_shares_out_r2_once_with_factors_whole(salaries):
    analysis = rs.analyze(salaries, "salary")
    wholes = predictor_table(analysis).query("not part")
    assert len(wholes) == 5
    assert list(wholes[["contribution", "shapley"]].sum()) == pytest.approx([analysis.fit.r2] * 2)


@pytest.fixture
def pay(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Path(shutil.copy(Path(rs.datasets.__file__).with_name("salaries.csv"), "pay.csv"))


@pytest.mark.parametrize("option", ["-o", "--notebook", "--xlsx"])
@pytest.mark.parametrize("spelling", ["pay.csv", "new/../pay.csv", "soft", "hard"])
def test_no_output_replaces_the_input(pay, option, spelling, capsys):
    Path("soft").symlink_to(pay)
    os.link(pay, "hard")
    before = pay.read_bytes()
    assert main(["report", "pay.csv", "--response", "salary", option, spelling]) == 2
    assert "the table being analysed" in capsys.readouterr().err
    assert pay.read_bytes() == before and len(list(Path().iterdir())) == 3


def test_nor_from_python_after_a_refit(pay):
    with pytest.raises(rs.InputError, match="the table being analysed"):
        rs.analyze(pay, "salary").refit(5).report(pay)


@pytest.mark.parametrize(
    "model", [["--response", "wage"], ["--response", "rank"], ["--formula", "salary ~ +"]]
)
def test_a_refusal_is_that_of_analyze(pay, model, capsys):
    assert main(["analyze", "pay.csv", *model]) == main(["report", "pay.csv", *model]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert first == second and list(Path().iterdir()) == [pay]


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--effects", "age=1"], '"age"'), (["--xlsx", "report.html"], "Two outputs"), (["-o", "."], "folder")],
)
def test_bad_options_write_nothing(pay, options, cause, capsys):
    assert main(["report", "pay.csv", "--response", "salary", *options]) == 2
    assert cause in capsys.readouterr().err and list(Path().iterdir()) == [pay]
