import os
import re
import shutil
import subprocess
import tempfile
from html import escape, unescape
from html.parser import HTMLParser
from pathlib import Path

import nbformat
import numpy as np
import openpyxl
import pandas as pd
import pytest
import statsmodels.api as sm

import regsim_helpers as rs
from regsim_helpers.cli import main
from regsim_helpers.plots.marks import MOST_NAMED
from regsim_helpers.report import figures, sections
from regsim_helpers.report.extras import Extras
from regsim_helpers.report.headings import USERS_COLUMNS
from regsim_helpers.report.markup import prose
from regsim_helpers.report.pages import whole_report
from regsim_helpers.report.tables import all_tables, predictor_table
from regsim_helpers.text import amount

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
    arguments += ["--by", "group"]
    assert main(list(map(str, arguments))) == 0
    return folder


def grunfeld():
    return sm.datasets.grunfeld.load_pandas().data


def quarters():
    table = sm.datasets.macrodata.load_pandas().data[["unemp", "infl"]]
    return table.set_axis(pd.date_range("1959", periods=len(table), freq="QS"))


def html_of(folder):
    return (folder / "r.html").read_text(encoding="utf-8")


def test_only_the_outputs_are_written(written):
    assert {path.name for path in written.iterdir()} == {"data.csv", "r.html", "r.ipynb", "r.xlsx"}


def test_the_page_stands_alone_and_holds_no_path(written):
    html = html_of(written)
    elements = Elements(html).found
    links = [value for _, given in elements for name, value in given.items() if name in {"src", "href"}]
    assert links and all(link.startswith(("data:", "#")) for link in links)
    assert all(given["aria-label"] for tag, given in elements if tag == "svg")
    assert not re.search(r"url\([^#]|@import|https?:", html)
    assert "data.csv" in html and written.name not in html and str(Path(rs.__file__).parent) not in html


def test_names_stay_text_in_the_page(written):
    html = html_of(written)
    assert all(escape(name) in html for name in [*NAMES, LEVEL])
    assert not {"script", "r"} & {tag for tag, _ in Elements(html).found} and "<i>" not in html


def test_the_answer_comes_first_and_the_plan_is_there(written):
    html = html_of(written).partition("<main>")[2]
    order = [
        'class="predictor"',
        "What to fix",
        "What was checked",
        "<table",
        "Rows for 80% power",
        ">stated<",
    ]
    assert sorted(order, key=html.index) == order


def test_the_workbook_holds_text_and_every_digit(written):
    book = openpyxl.load_workbook(written / "r.xlsx")
    assert not any(cell.data_type == "f" for sheet in book for row in sheet for cell in row)
    slopes = {row[0].value: row[1].value for row in book["Coefficients"].iter_rows(min_row=2)}
    expected = rs.analyze(written / "data.csv", "<i>y").coefficients.estimate
    assert slopes == pytest.approx(dict(expected), rel=1e-14)
    assert "Plan" in book


def results_of(notebook):
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    return [output.data["text/html"] for output in outputs if "text/html" in output.get("data", {})]


def test_the_notebook_reads_the_file_and_uses_only_documented_calls(written):
    notebook = nbformat.read(written / "r.ipynb", 4)
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert "data.csv" in code and "from regsim_helpers" not in code
    for name in re.findall(r"(?:analysis|repaired)\.(\w+)", code):
        assert ":meta private:" not in getattr(rs.Analysis, name).__doc__
    assert amount(0.3) in results_of(notebook)[-1]


def test_a_refitted_formula_on_a_data_frame_can_be_carried_on_from(cars, tmp_path):
    analysis = rs.analyze(cars.set_index("Make"), "np.log(Price) ~ center(Horsepower) * Origin + Type")
    smaller = analysis.refit("Mercedes-Benz 300E")
    smaller.report(tmp_path / "r.html", notebook=tmp_path / "r.ipynb")
    assert "92 used; 1 left out" in html_of(tmp_path) and len(list(tmp_path.iterdir())) == 3
    notebook, kept = nbformat.read(tmp_path / "r.ipynb", 4), {}
    exec(next(c.source for c in notebook.cells if "injected-parameters" in c.metadata.get("tags", [])), kept)
    again = rs.analyze(kept["file"], kept["response"], kept["predictors"], **kept["options"])
    pd.testing.assert_frame_equal(again.coefficients, smaller.coefficients)
    assert f"{smaller.trust.conf_low['Type[Van]']:.6f}" in results_of(notebook)[0]


@pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
@pytest.mark.parametrize(
    "make",
    [
        lambda cars: rs.analyze(cars, "Price", weights="Width", errors="hc3", reference={"Type": "Small"}),
        lambda cars: rs.analyze(cars.set_index(["Type", "Model"]), "Price ~ C(Passengers, ref=5) + Weight"),
        lambda cars: rs.analyze(
            cars, "Price ~ Weight | Type", cluster="Manufacturer", survey_weights="Width"
        ),
        lambda cars: rs.analyze(grunfeld(), "invest ~ value"),
        lambda cars: rs.analyze(
            grunfeld(), "invest ~ lag(value) + year", cluster="firm", time="year", lags=0
        ),
        lambda cars: rs.analyze(quarters(), "unemp ~ infl"),
        lambda cars: rs.analyze(quarters().reset_index()[::-1], "unemp ~ infl", time="index"),
        lambda cars: rs.analyze(cars, "Price ~ Weight + Luggage.room", gaps="impute", imputations=3, seed=4),
        lambda cars: rs.analyze(cars, "Price ~ Weight + Luggage.room", where="Origin == 'USA'").refit(6),
        lambda cars: rs.analyze(sm.OLS(cars.Price, cars[["Rev.per.mile", "Width"]]).fit()),
    ],
)
def test_the_copy_beside_a_notebook_gives_the_same_fit(cars, tmp_path, make):
    analysis, path = make(cars), tmp_path / "rows.parquet"
    kept = analysis.copy_rows(path)
    again = rs.analyze(path, kept["response"], kept["predictors"], **kept["options"])
    pd.testing.assert_frame_equal(again.coefficients, analysis.coefficients)
    pd.testing.assert_frame_equal(again.repaired.coefficients, analysis.repaired.coefficients)


def test_a_page_and_a_workbook_need_no_other_process_and_no_temporary_folder(salaries, tmp_path, monkeypatch):
    monkeypatch.setattr(subprocess.Popen, "__init__", None)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    rs.analyze(salaries, "salary").report(tmp_path / "r.html", xlsx=tmp_path / "r.xlsx")
    assert {path.name for path in tmp_path.iterdir()} == {"r.html", "r.xlsx"}


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ('"<b>" & "x"', '"&lt;b&gt;" &amp; "x"'),
        ('"عمر (سنة)", "دخل".', '"<bdi>عمر (سنة)</bdi>", "<bdi>دخل</bdi>".'),
        ("Rows أبو ظبي, 5 and دبي", "Rows <bdi>أبو ظبي</bdi>, 5 and <bdi>دبي</bdi>"),
    ],
)
def test_right_to_left_names_are_isolated(text, html):
    assert prose(text) == html


def page_of(analysis, **options):
    """The page as its reader sees it, without the tags."""
    html = whole_report(analysis, Extras.of(analysis, **options)).partition("<main>")[2]
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", html)).split())


def test_the_page_and_the_workbook_have_one_set_of_intervals():
    analysis = rs.analyze(grunfeld(), "invest ~ value + capital")
    tables, text = all_tables(analysis, Extras()), page_of(analysis)
    assert '"firm"' in analysis.repaired.choice and analysis.repaired.choice in text
    for name, row in analysis.trust.iterrows():
        for sheet in ["Verdicts", "Predictors", "Coefficients"]:
            assert tables[sheet].conf_low[name] == pytest.approx(row.conf_low)
        textbook = analysis.coefficients.loc[name]
        assert f"{amount(row.conf_low)} to {amount(row.conf_high)}" in text
        assert f"{amount(textbook.conf_low)} to {amount(textbook.conf_high)}" not in text


def test_predictors_come_in_order_of_their_shares(salaries):
    analysis = rs.analyze(salaries, "salary")
    shown = re.findall(r'class="name"><b><bdi>(.*?)<', sections.verdicts(analysis).data)
    assert shown == list(analysis.importance().shapley.sort_values(ascending=False).index)


@pytest.mark.parametrize(
    ("formula", "sentence"),
    [
        ("y ~ x", 'With one unit more, "y" is 2.00 higher'),
        ("y ~ grams", 'With 100 units more, "y" is 0.400 lower'),
        ("y ~ rate", 'With 0.01 units more, "y" is 1.00 higher'),
        ("z ~ rare", 'With one unit more, "z" is 3.00 higher'),
        ("z ~ kind", 'Compared with "a", "z" is 3.00 higher'),
        ("log(doubling) ~ x", 'With one unit more, "doubling" is 100% higher'),
        ("log10(doubling) ~ x", 'With one unit more, "doubling" is 100% higher'),
        ("log(square) ~ log2(doubling)", '"square" is 21% higher'),
    ],
)
def test_an_effect_is_told_in_the_users_units(formula, sentence):
    x, noise = np.random.default_rng(1).normal(size=(2, 400)) * [[1], [1e-4]]
    rare = np.arange(400) < 3
    table = pd.DataFrame({"x": x, "y": 2 * x + noise, "grams": -500 * x, "rare": 1.0 * rare})
    table = table.assign(rate=x / 50, z=3 * rare + noise, kind=np.where(rare, "b", "a"))
    table = table.assign(doubling=2 ** (x + noise), square=4**x)
    assert sentence in unescape(sections.verdicts(rs.analyze(table, formula)).data)


def test_the_typical_error_is_in_the_units_of_the_response(salaries):
    plain = rs.analyze(salaries, "salary ~ rank")
    weighted = rs.analyze(salaries.assign(w=2500.0), "salary ~ rank", weights="w")
    assert f"<b>{amount(plain.fit.sigma)}</b> typical error" in sections.facts(weighted).data
    logged = rs.analyze(salaries, "log(salary) ~ rank")
    assert (
        f"logarithm, which is a factor of {amount(np.exp(logged.fit.sigma))}" in sections.facts(logged).data
    )


def test_absorbed_effects_are_accounted_for():
    table = grunfeld().assign(founded=lambda t: t.firm.str.len())
    table.loc[0, "firm"] = "alone"
    analysis = rs.analyze(table, "invest ~ value + founded | firm", cluster="firm")
    text = page_of(analysis)
    assert f'{analysis.fit.within_r2:.0%} of the variation within "firm"' in text
    assert "(a singleton): 1 row" in text and "it varies only with the absorbed effects" in text
    assert 'the 11 groups of "firm"' in text and "intercept" not in text


def test_figures_name_the_flagged_rows_and_no_others_in_real_text(cars):
    table = cars[["Price", "Horsepower", "Weight"]].rename(index="車<{}>".format)
    table.loc["車<40>", "Horsepower"] *= 10
    analysis = rs.analyze(table, "Price")
    named = re.findall(r">([^<>]*車.*?)</text>", figures.residuals(analysis).data)
    assert "車&lt;40&gt;" in named[0]
    assert set(map(unescape, named)) == set(analysis.flagged["name"].head(MOST_NAMED))


def test_a_variable_in_several_terms_has_one_average_effect(cars):
    analysis = rs.analyze(cars, "Price ~ Horsepower + I(Horsepower**2)", errors="hc3")
    low, high = analysis.predict({"Horsepower": [103, 170]}).fit
    assert f'from 103 to 170 (its quartiles), "Price" is {amount(high - low)} higher' in page_of(analysis)


def test_a_focus_is_on_one_slope_with_the_errors_of_its_verdict(salaries):
    analysis = rs.analyze(salaries, "salary")
    text, audit = page_of(analysis, focus="sex", by="discipline"), analysis.repaired.audit("sex")
    assert audit.coefficient.conf_low == pytest.approx(analysis.trust.conf_low["sex[Male]"])
    assert analysis.trust.reason["sex[Male]"] in text and audit.sentences["tipping"] in text
    assert "rank[Prof]" not in text.partition("What to fix")[0] and "A (181 rows)" in text


def test_segments_and_missing_information_are_shown(cars):
    analysis = rs.analyze(cars, "Price", ["Weight", "Luggage.room"], gaps="impute", imputations=5)
    text, slopes = page_of(analysis, by="Origin"), analysis.repaired.by("Origin").slopes
    assert all(f"{amount(row.estimate)} ({amount(row.conf_low)} to" in text for row in slopes.itertuples())
    missing = analysis.repaired.coefficients.missing_information["Luggage.room"]
    assert f"Up to {missing:.0%} of the information" in text


def test_the_workbooks_headings_are_words(written):
    book = openpyxl.load_workbook(written / "r.xlsx")
    headings = [cell.value for sheet in book if sheet.title not in USERS_COLUMNS for cell in sheet[1]]
    headings += [row[0].value for row in book["Fit"]]
    assert all(text[0].isupper() or text[:2] in {"p-", "t "} for text in headings)
    assert not [text for text in headings if "_" in text or len(text) < 2]
    assert [cell.value for cell in book["Correlations"][1]][1:3] == ["<i>y", "<b>"]


def test_a_long_name_stays_whole_and_inside_a_phones_screen(salaries, tmp_path):
    chromium = shutil.which("chromium") or pytest.skip("this test needs chromium on PATH")
    sync_playwright = pytest.importorskip("playwright.sync_api").sync_playwright

    question = "Thinking about the last twelve months, how long have you been working at this college?"
    table = salaries.rename(columns={"yrs.service": question, "sex": "x" * 70})
    path = rs.analyze(table, "salary").report(tmp_path / "r.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(
            viewport={"width": 390, "height": 700}
        )
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.locator(".slope").first.bounding_box()["y"] < 600
        assert min(text.bounding_box()["height"] for text in page.locator("svg text").all()[:9]) >= 11
        assert question in page.locator(".ranges").first.inner_text()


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
@pytest.mark.parametrize("spelling", ["soft", "new/../soft", "hard"])
def test_no_output_replaces_the_input(pay, option, spelling, capsys):
    Path("soft").symlink_to(pay)
    os.link(pay, "hard")
    before = pay.read_bytes()
    assert main(["report", "pay.csv", "--response", "salary", option, spelling]) == 2
    assert ("links to" if spelling == "soft" else "the table being analysed") in capsys.readouterr().err
    assert pay.read_bytes() == before and len(list(Path().iterdir())) == 3


def test_nor_from_python_after_a_refit(pay):
    os.link(pay, "hard")
    with pytest.raises(rs.InputError, match="the table being analysed"):
        rs.analyze(pay, "salary").refit(5).report("hard")


@pytest.mark.parametrize(
    "model", [["--response", "wage"], ["--response", "rank"], ["--formula", "salary ~ +"]]
)
def test_a_refusal_is_that_of_analyze(pay, model, capsys):
    assert main(["analyze", "pay.csv", *model]) == main(["report", "pay.csv", *model]) == 2
    first, second = capsys.readouterr().err.splitlines()
    assert first == second and list(Path().iterdir()) == [pay]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--effects", "age=1"], '"age"'),
        (["-o", "same", "--xlsx", "same"], "Two outputs"),
        (["--focus", "age"], '"age"'),
        (["--by", "region"], '"region"'),
        (["-o", "."], "folder"),
        (["--xlsx", "other.csv"], ".xlsx"),
        (["--notebook", "other.py"], ".ipynb"),
        (["-o", "pay.csv"], ".html"),
    ],
)
def test_bad_options_write_nothing(pay, options, cause, capsys):
    assert main(["report", "pay.csv", "--response", "salary", *options]) == 2
    assert cause in capsys.readouterr().err and list(Path().iterdir()) == [pay]
