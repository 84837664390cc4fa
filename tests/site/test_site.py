"""The site in a real browser, with the network off."""

import os
import re
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pytest
import yaml
from bs4 import BeautifulSoup
from playwright.sync_api import expect, sync_playwright

import regsim_helpers as rs
from regsim_helpers import paper
from regsim_helpers.display import DPI
from regsim_helpers.paper import CLAIMS, Verdict
from regsim_helpers.site.front_page import sample_analysis

ROOT = Path(__file__).parents[2]
SOURCES = [*sorted(ROOT.glob("book/**/*.md")), *sorted(ROOT.glob("notebooks/*.ipynb"))]
PAGES = [path.relative_to(ROOT).with_suffix(".html").as_posix() for path in SOURCES] + ["cars93-report.html"]
# Jupyter Book declares these twice on every page, to no ill effect.
HARMLESS = ["THEBE_JS_URL", "togglebuttonSelector"]
WIDTH = 390
EXECUTED, EXPLORER = "notebooks/04_contributions", "notebooks/18_explorer.html"
# The size on the screen, in pixels, of a figure's 9.5 pt text.
TEXT_SIZES = f"images => images.map(i => 9.5 / 72 * {DPI} * i.width / i.naturalWidth)"
EVERY_SCROLLING_TABLE_HAS_A_CUE = """[...document.querySelectorAll(".bd-article :is(table, picture)")]
    .filter(wide => wide.getBoundingClientRect().right > innerWidth && wide.checkVisibility())
    .every(wide => wide.closest(".scroll-cue:not([hidden]) + *"))"""


def build(source, config):
    (source / "_config.yml").write_text(yaml.safe_dump(config))
    command = [
        Path(sys.executable).with_name("jupyter-book"),
        "build",
        source,
        "--warningiserror",
        "--keep-going",
    ]
    return subprocess.run(command, capture_output=True, text=True)


def our_config():
    return yaml.safe_load((ROOT / "_config.yml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("these tests need chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    """Built from the stored outputs, which nbval holds equal to fresh ones. Only one chapter is run."""
    source = tmp_path_factory.mktemp("book")
    for folder in ["book", "notebooks"]:
        shutil.copytree(ROOT / folder, source / folder)
    shutil.copy(ROOT / "_toc.yml", source)
    notebook = nbformat.read(source / f"{EXECUTED}.ipynb", 4)
    notebook.metadata["mystnb"] = {"execution_mode": "force"}
    nbformat.write(notebook, source / f"{EXECUTED}.ipynb")
    result = build(source, our_config() | {"execute": {"execute_notebooks": "off"}})
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return source / "_build" / "html"


@pytest.fixture(scope="module")
def phone(browser, site):
    context = browser.new_context(offline=True, viewport={"width": WIDTH, "height": 740}, has_touch=True)
    # Search fetches a snippet of each page, which a browser allows over HTTP only.
    context.route(
        "http://localhost/**", lambda route: route.fulfill(path=site / urlsplit(route.request.url).path[1:])
    )
    return context


@pytest.fixture
def visit(phone, site):
    """Opens a page at phone width. No script may fail on it, and no request."""
    page, problems = phone.new_page(), []
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("requestfailed", lambda request: problems.append(request.url))

    def open_page(name):
        page.goto((site / name).as_uri())
        return page

    yield open_page
    assert [problem for problem in problems if not any(word in problem for word in HARMLESS)] == []
    page.close()


@cache
def parsed(path):
    return BeautifulSoup(path.read_text(encoding="utf-8"), "html.parser")


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]+)"', path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_loads_whole_and_fits_a_phone(visit, name):
    page = visit(name)
    if formulas := page.locator(".math").count():
        page.evaluate("MathJax.startup.promise")
        assert page.locator(".math mjx-container").count() == formulas
        assert page.locator("mjx-merror").count() == 0
    assert page.evaluate("[...document.images].filter(i => !i.naturalWidth).map(i => i.src)") == []
    assert page.evaluate("[...document.images].filter(i => !/ .* /.test(i.alt)).map(i => i.src)") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= WIDTH
    assert min(page.locator("picture img").evaluate_all(TEXT_SIZES), default=10) >= 10
    page.wait_for_function(EVERY_SCROLLING_TABLE_HAS_A_CUE, timeout=5000)
    for link in set(page.evaluate("[...document.links].map(a => a.href)")):
        parts = urlsplit(link)
        if parts.scheme == "file":
            target = Path(url2pathname(parts.path))
            assert target.is_file(), link
            assert not parts.fragment or unquote(parts.fragment) in anchors(target), link


def test_a_phone_gets_stacked_panels_and_a_desktop_does_not(visit):
    page = visit(f"{EXECUTED}.html")
    figure = page.locator("#figure-6 img")
    box = figure.bounding_box()
    assert box["x"] + box["width"] <= WIDTH < box["height"]
    page.set_viewport_size({"width": 1280, "height": 800})
    page.wait_for_function("image => image.width > image.height", arg=figure.element_handle())


def test_table_2_fits_a_phone_under_headings_in_words(visit):
    table = visit("notebooks/05_efficiency_indicator.html").locator("#table-2 + .cell table").first
    assert table.locator("thead th").all_inner_texts() == ["Predictor", "EI", "t²", "VIF"]
    last = table.locator("td").last.bounding_box()
    assert last["x"] + last["width"] <= WIDTH


def test_a_wide_table_keeps_its_first_column_in_view(visit):
    table = visit("notebooks/07_cars93.html").locator("#table-4 + .cell table").first
    table.locator("td").last.scroll_into_view_if_needed()
    assert table.locator("td").first.bounding_box()["x"] < 0 <= table.locator(".key").last.bounding_box()["x"]


@pytest.mark.parametrize("name", [name for name in PAGES if name.startswith("notebooks")])
def test_a_chapter_has_its_number_and_links_and_hides_its_plumbing(site, name):
    article = parsed(site / name).article
    assert article.h1.text.startswith(Path(name).name.split("_")[0].lstrip("0") + ". ")
    assert article.select("a.glossary-term[href*='glossary.html#term-']")
    assert "18_" in name or article.select("a[href='18_explorer.html']")
    in_view = "\n".join(
        code.text for code in article.select(".cell_input") if not code.find_parent("details")
    )
    assert "rs." in in_view or "paper." in in_view or "18_" in name
    assert not re.search(r"^(import |from \S+ import |say\(|show\()", in_view, re.MULTILINE)


def test_the_list_of_figures_and_tables_is_complete(site):
    links = parsed(site / "book/figures.html").select("table a")
    expected = [f"figure-{number}" for number in range(1, 11)] + [f"table-{number}" for number in range(1, 6)]
    assert sorted(link["href"].split("#")[1] for link in links) == sorted(expected)


@pytest.mark.parametrize(
    ("name", "count"), [("book/index.html", 10), ("notebooks/08_verdicts.html", len(CLAIMS))]
)
def test_each_verdict_agrees_with_the_evidence_that_it_links_to(site, name, count):
    links = parsed(site / name).select("td a[href*='#claim-']")
    assert len(links) == count
    for link in links:
        page, anchor = link["href"].split("#")
        evidence = parsed((site / name).parent / page).find(id=anchor).parent.select_one(".verdict")
        stated = link.find_parent("tr").select_one(".verdict")
        assert stated.text.lower() == evidence.text.replace("Verdict: ", "")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_each_kind_of_verdict_has_its_own_colour(visit, theme):
    page = visit("notebooks/08_verdicts.html")
    page.evaluate("theme => document.documentElement.dataset.theme = theme", theme)
    looks = page.locator("#what-held > .cell li .verdict").evaluate_all(
        "all => all.map(v => getComputedStyle(v).color)"
    )
    assert len(set(looks)) == len(looks) == len(Verdict)


def test_the_front_page_has_a_picture_and_the_sample_reports_verdicts(site):
    front = parsed(site / "book/index.html").article
    assert front.select("figure img")
    shown = {cell.parent.th.text: cell.text for cell in front.select(".sample-verdicts .verdict")}
    assert len(set(shown.values())) > 1
    assert shown.items() <= sample_analysis().trust.verdict.to_dict().items()


@pytest.mark.parametrize(
    ("query", "target"),
    [
        ("efficiency indicator", "05_efficiency_indicator"),
        ("multicollinearity", "10_collinearity"),
        ("heteroskedasticity", "glossary.html#term-Heteroskedasticity"),
        ("Table 2", "05_efficiency_indicator.html#table-2"),
        ("Figure 5", "03_reference_matrix.html#figure-5"),
        ("fig. 1", "02_coefficient_quality.html#figure-1"),
        ("eq. 26", "05_efficiency_indicator.html#equation-26"),
        ("Q5a", "02_coefficient_quality.html#claim-q5a"),
    ],
)
def test_search_puts_the_page_among_its_first_three(phone, query, target):
    with phone.new_page() as page:
        page.goto(f"http://localhost/search.html?q={quote(query)}")
        first = page.locator("#search-results li:nth-child(-n + 3) > a")
        expect(first.and_(page.locator(f"[href*='{target}']")).first).to_be_visible()


def test_the_menu_opens_on_a_phone(visit):
    page = visit("book/index.html")
    page.locator(".primary-toggle:visible").first.click()
    page.get_by_role("link", name="8. The verdicts").click()
    page.wait_for_url("**/08_verdicts.html")


def test_a_slider_holds_its_real_value_and_changes_its_chart(visit):
    chart = visit(EXPLORER).locator(".regsim-chart").first
    slider, curve = chart.get_by_role("slider", name="ρ"), chart.locator(".mark-area path").first
    vif, before = chart.locator("text[aria-label^='VIF']"), curve.get_attribute("d")
    expect(slider).to_have_value("0.9")
    for rho in [0.9, 0.35, 0.15, 0]:
        slider.fill(str(rho))
        expect(vif).to_have_text(f"{1 + 3 * rho**2 / (1 - rho**2):.2f}")
    assert curve.get_attribute("d") != before


def test_going_back_restores_the_controls_and_the_chart(visit):
    page = visit(EXPLORER)
    page.locator("input[name=pick_rho]").fill("0.5")
    page.locator("select[name=pick_n]").select_option("100")
    page.locator("select[name=pick_figure]").select_option("2")
    page.get_by_role("link", name="known exactly").click()
    page.wait_for_url("**/12_*")
    page.go_back()
    expect(page.locator(".role-title-text")).to_contain_text(["ρ = 0.5, σ = 20, N = 100", "3. Mean"])
    for name, value in {"rho": "0.5", "n": "100", "figure": "2"}.items():
        expect(page.locator(f"[name=pick_{name}]")).to_have_value(value)


@pytest.mark.parametrize(("figure", "term"), [(3, "x7"), (1, "x6"), (5, "x2")])
def test_the_picked_dots_show_their_own_values_beside_a_whole_axis(visit, figure, term):
    page = visit(EXPLORER)
    chart = page.locator(".regsim-chart").last
    for name, value in {"figure": figure - 1, "sigma": 200, "term": term}.items():
        chart.locator(f"[name=pick_{name}]").select_option(str(value))
    expect(chart.locator(".role-title-text")).to_contain_text(f"{figure}. ")
    chart.evaluate("chart => chart.scrollIntoView({block: 'center', behavior: 'instant'})")
    labels = chart.locator(".role-axis-label text").evaluate_all(
        "all => all.map(t => t.getBoundingClientRect().x)"
    )
    assert min(labels) >= chart.locator("svg").bounding_box()["x"]
    expect(chart).to_contain_text("Point at a dot")
    spec = paper.FIGURES[figure]
    line = spec.values(rs.simulate(rs.paper_scenarios(), 120, 1)).query("sigma == 200 and term == @term")
    dots = chart.locator(".mark-symbol.role-mark").last.locator("path").all()
    for turn, (dot, row) in enumerate(zip(dots, line.itertuples(), strict=True)):
        box = dot.bounding_box()
        point = page.touchscreen.tap if turn % 2 else page.mouse.move
        point(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        readout = chart.locator(".mark-text.role-mark text", has_text=" at ρ")
        expect(readout).to_contain_text(f"{term} at ρ = {row.rho:g}:")
        value = float(readout.text_content().split()[-3].replace(",", "").replace("−", "-"))
        assert value == pytest.approx(row.value * (100 if spec.percent else 1), rel=0.006)
    expect(chart).not_to_contain_text("Point at a dot")
    expect(page.locator("#vg-tooltip-element")).to_contain_text(term)


def test_a_notebook_that_raises_fails_the_build(tmp_path):
    cells = [nbformat.v4.new_markdown_cell("# Title"), nbformat.v4.new_code_cell("1 / 0")]
    metadata = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), tmp_path / "broken.ipynb")
    (tmp_path / "_toc.yml").write_text("format: jb-book\nroot: broken\n")
    result = build(tmp_path, our_config())
    assert result.returncode != 0
    assert "ZeroDivisionError" in result.stdout + result.stderr
