"""A table of models, in each format."""

import re
from html import unescape

import openpyxl
import pytest
from markdown_it import MarkdownIt

import regsim_helpers as rs

pytestmark = pytest.mark.filterwarnings("ignore::regsim_helpers.AnalysisWarning")
NAMES = ["a_b|c", "$x$ & 5%", "<b>#1</b>", "=1+1", "*a* [b](c) `d`", "[1]", "~^\\{}", "&amp;"]


@pytest.fixture(scope="module")
def salaries():
    return rs.datasets.salaries()


@pytest.fixture(scope="module")
def awkward(salaries):
    rows = salaries.assign(**{name: salaries.index % (i + 3) for i, name in enumerate(NAMES)})
    return rs.side_by_side(**{"=my_model": rs.analyze(rows, "salary", NAMES)})


def cells(page):
    rows = re.findall(r"<tr>(.*?)</tr>", page, re.DOTALL)
    return [re.findall(r"<t[hd]\b[^>]*>(.*?)</t[hd]>", row) for row in rows]


def test_any_models_stand_side_by_side(salaries):
    plain = rs.analyze(salaries, "salary ~ sex")
    within = rs.analyze(salaries, "log(salary) ~ discipline | rank", cluster="yrs.service")
    assert cells(rs.side_by_side(plain, within=within, stars=True).to_html()) == [
        ["", "(1)", "within"],
        ["Response", "salary", "log(salary)"],
        ["sex[Male]", "14,088**", ""],
        ["", "(5,065)", ""],
        ["discipline[B]", "", f"{within.coefficients.estimate.iloc[0]:.3f}***"],
        ["", "", f"({within.coefficients.se.iloc[0]:.3f})"],
        ["Intercept", "101,002***", ""],
        ["", "(4,809)", ""],
        ["N", "397", "397"],
        ["R²", "0.019", f"{within.fit['r2']:.3f}"],
        ["R², within", "", f"{within.fit['within_r2']:.3f}"],
        ["Fixed effects", "", "rank"],
        ["Errors", "Classical", "CR3"],
        ["Clustered by", "", "yrs.service"],
        ["Clusters", "", "52"],
    ]


def test_what_changes_a_coefficients_meaning_is_shown(salaries):
    rows = salaries.assign(twin=2 * salaries["yrs.service"], salary=salaries.salary.mask(salaries.index < 1))
    rows.loc[5:20, "rank"] = None
    first = rs.analyze(rows, "salary", ["rank", "yrs.service", "twin"])
    second = rs.analyze(
        rows, "salary", ["rank", "twin"], reference={"rank": "Prof"}, gaps="impute", imputations=2
    )
    shown = {name: rest for name, *rest in cells(rs.side_by_side(first, second).to_html())}
    assert shown["Reference for rank"] == ["AssocProf", "Prof"]
    assert shown["Imputations"] == ["", "2"]
    assert shown["twin"][0] == "dropped"


def test_a_perfect_fit_has_a_table(salaries):
    perfect = rs.analyze(salaries.assign(copy=salaries.salary / 2), "salary ~ copy")
    assert re.search(r"copy +2\.000\n", repr(rs.side_by_side(perfect, stars=True)))


def test_names_stay_text_in_html_and_markdown(awkward):
    markdown = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(awkward.to_markdown())
    for page in [awkward.to_html(), markdown]:
        names = [row[0] for row in cells(page)[2:18:2]]
        assert [unescape(name) for name in names] == NAMES
        assert "<" not in "".join(names)


def test_names_stay_text_in_latex(awkward):
    names = [line.split(" & ")[0] for line in awkward.to_latex().splitlines()[5:21:2]]
    assert names == [
        r"a\_b\textbar{}c",
        r"\$x\$ \& 5\%",
        r"\textless{}b\textgreater{}\#1\textless{}/b\textgreater{}",
        "=1+1",
        r"{}*a* [b](c) \textasciigrave{}d\textasciigrave{}",
        "{}[1]",
        r"\textasciitilde{}\textasciicircum{}\textbackslash{}\{\}",
        r"\&amp;",
    ]


def test_a_workbook_holds_names_as_text_and_numbers_in_full(awkward, salaries, tmp_path):
    sheet = openpyxl.load_workbook(awkward.save(tmp_path / "models.xlsx")).active
    assert [cell.value for cell in sheet["A"][2:18:2]] == NAMES
    assert sheet["B1"].value == "=my_model"
    assert "f" not in {cell.data_type for row in sheet for cell in row}
    model = rs.analyze(salaries, "salary ~ sex")
    sheet = openpyxl.load_workbook(rs.side_by_side(model).save(tmp_path / "models.xlsx")).active
    expected = model.coefficients.loc["sex[Male]", ["estimate", "se"]]
    assert [sheet["B3"].value, sheet["B4"].value] == pytest.approx(list(expected), rel=1e-14)


def test_the_suffix_chooses_the_format(awkward, tmp_path):
    for name, text in [
        ("t.tex", awkward.to_latex()),
        ("t.MD", awkward.to_markdown()),
        ("t.html", awkward.to_html()),
    ]:
        assert awkward.save(tmp_path / name).read_text(encoding="utf-8").endswith(text)
    for name in ["t.docx", "t"]:
        with pytest.raises(rs.InputError, match=r"\.tex"):
            awkward.save(tmp_path / name)


def test_the_table_never_replaces_its_data(salaries, tmp_path):
    salaries.to_excel(tmp_path / "pay.xlsx", index=False)
    with pytest.raises(rs.InputError, match="being analysed"):
        rs.side_by_side(rs.analyze(tmp_path / "pay.xlsx", "salary ~ sex")).save(tmp_path / "pay.xlsx")


@pytest.mark.parametrize("models", [[], ["salary ~ sex"]])
def test_only_analyses_are_taken(models):
    with pytest.raises(rs.InputError, match="results of analyze"):
        rs.side_by_side(*models)


def test_the_facts_tell_a_levels_mean_from_its_difference_and_which_clusters_are_counted(salaries):
    means = rs.analyze(salaries, "salary ~ rank - 1")
    differences = rs.analyze(salaries, "salary ~ rank", cluster=["yrs.service", "yrs.since.phd"])
    rows = {name: rest for name, *rest in cells(rs.side_by_side(means, differences).to_html())}
    assert rows["Reference for rank"] == ["(none)", "AssocProf"]
    assert rows["Clusters"] == ["", f"{salaries['yrs.service'].nunique()} (the fewer)"]
