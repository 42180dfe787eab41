"""The built site in headless Chromium, on loopback. `make test` builds it and sets IRBL_SITE."""

import code
import os
import re
import shutil
import subprocess
import sys
import threading
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import unquote, urlsplit
from zipfile import ZipFile

import pandas as pd
import pytest
import vl_convert
from playwright.sync_api import expect, sync_playwright

import verdicts

ROOT = Path(__file__).parents[2]
PAGES = re.findall(r"(?:root|file): (\S+)", (ROOT / "_toc.yml").read_text())
MOVING = [
    f"notebooks/{script.stem}"
    for script in sorted(ROOT.glob("notebooks/*.py"))
    if "show_moving(" in script.read_text("utf-8")
]
SITE = Path(os.environ.get("IRBL_SITE", "")).resolve()
NAMES = (os.environ.get("IRBL_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
pytestmark = [
    pytest.mark.skipif("IRBL_SITE" not in os.environ, reason="run by `make test`, after the build"),
    pytest.mark.skipif(
        BROWSER is None and "CI" not in os.environ,
        reason="THE SITE WAS NOT TESTED: install Chromium, or set IRBL_CHROMIUM to its path",
    ),
]

# What a reader would see as prose: not code, and not the maths that has been typeset.
PROSE = """() => {
    const article = document.querySelector("article.bd-article").cloneNode(true);
    const others = "pre, code, .sig, mjx-container, script, style";
    article.querySelectorAll(others).forEach(e => e.remove());
    return article.textContent;
}"""
MARKS = "e => [...e.querySelectorAll('.role-mark > *')].map(mark => mark.outerHTML).join()"
VALUE = "e => [e.value, e.checked]"
CUT = Path(__file__).with_name("cut.js").read_text("utf-8")


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@pytest.fixture(scope="module")
def address():
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=SITE)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.fixture(scope="module")
def browser():
    no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=[no_other_host])


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request, browser, address):
    """A tab that fails its test on a request that leaves the site, a 404 or a script's error."""
    page, faults = browser.new_page(viewport={"width": request.param, "height": 800}), []
    page.on("request", lambda r: r.url.startswith(address) or faults.append(r.url))
    page.on("response", lambda r: r.status < 400 or faults.append(r.url))
    page.on("pageerror", lambda error: faults.append(error.message))
    yield page
    page.close()
    assert faults == []


@cache
def anchors(path):
    return set(re.findall(r'\bid="([^"]*)"', path.read_text(encoding="utf-8")))


def visit(page, url):
    page.goto(url)
    settle(page)


def settle(page):
    """Wait for the formulas, the tables and the moving figures."""
    page.wait_for_selector("html.laid-out", state="attached")
    page.wait_for_function(
        "![...document.querySelectorAll('.irbl-moving:not(.ready)')].some(e => e.checkVisibility())"
    )
    page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))")


def numbers(text):
    # On a phone, only a style parts a cell from its label. A true minus is never a hyphen.
    text = re.sub(r"(?<=\d),(?=\d{3})", "", text).replace("−", " -")
    return set(re.findall(r"(?:(?<![\w-])-)?\d+(?:\.\d+)?", text))


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_whole(page, address, name):
    visit(page, f"{address}{name}.html")
    page.evaluate("document.querySelectorAll('details.solution').forEach(e => e.open = true)")
    settle(page)
    raw = re.findall(
        r".{0,30}(?:\\[(\[a-zA-Z]|\$|\]\(|\*\*|\{\w+\}`|-- computed:|\bnan\b).{0,30}",
        page.evaluate(PROSE),
    )
    assert raw == []
    assert page.locator("mjx-merror, .problematic, .xref.myst, .stderr, .traceback").count() == 0
    assert page.evaluate(CUT) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    for image in page.locator("article img").all():
        assert image.evaluate("e => e.naturalWidth && e.alt && e.closest('figure').innerText")
    for link in page.eval_on_selector_all("a[href]", "links => links.map(link => link.href)"):
        assert "OWNER" not in link
        if link.startswith(address):
            url = urlsplit(link)
            target = SITE / unquote(url.path[1:])
            assert target.is_file(), link
            assert not url.fragment or unquote(url.fragment) in anchors(target), link
    moving = page.locator(".irbl-moving").count()
    assert page.locator("script[src*='vega']").count() == min(moving, 1)
    if name.startswith("notebooks/"):
        assert page.locator(".cell_output").count() > 0
        has_address = "OWNER/REPOSITORY" not in (ROOT / "_config.yml").read_text()
        assert page.locator(".dropdown-launch-buttons a[href*=mybinder]").count() == has_address
        assert page.locator(".dropdown-launch-buttons").count() == has_address
        assert page.locator(".tag_answer").count() == 0
        for solution in page.locator("details.solution .cell").all():
            assert solution.locator("> :first-child.cell_output > :first-child").evaluate(
                "e => e.tagName == 'P'"
            )


def test_the_menu_leads_to_a_chapter(page, address):
    page.goto(f"{address}book/index.html")
    if page.viewport_size["width"] < 960:
        page.locator("button.primary-toggle:visible").first.click()
    page.locator(".bd-docs-nav a:visible", has_text="Biquality data").click()
    expect(page.locator("article h1")).to_contain_text("Biquality data")


def test_the_contents_drawer_closes_after_a_choice(page, address):
    page.set_viewport_size({"width": 390, "height": 800})
    visit(page, f"{address}notebooks/11_auto_biquality.html")
    page.locator("button.secondary-toggle:visible").click()
    page.locator("dialog[open] a", has_text="Exercise").click()
    expect(page.locator("dialog[open]")).to_have_count(0)
    expect(page.locator("article h2", has_text="Exercise")).to_be_in_viewport()


def test_the_first_page_is_short_and_opens_with_the_finding(page, address):
    visit(page, f"{address}book/index.html")
    expect(page.locator("article p", has_text="We found")).to_be_in_viewport(ratio=1)
    expect(page.locator("article img").first).to_be_in_viewport(ratio=0.5)
    if page.viewport_size["width"] == 1280:
        assert page.evaluate("document.documentElement.scrollHeight") < 3000


def test_a_wide_table_is_split_without_losing_a_cell(page, address):
    """Under two levels of names, both for rows and for columns."""
    rows, columns = (pd.MultiIndex.from_product(x) for x in ([[*"ab"]] * 2, [[*"ABC"], [*"WXYZ"]]))
    table = pd.DataFrame([["".join(r + c) * 3 for c in columns] for r in rows], rows, columns)
    html = (SITE / "book/index.html").read_text("utf-8")
    html = html.replace("</h1>", f"</h1><div id='wide'>{table.to_html()}</div>")
    page.route("**/index.html", lambda route: route.fulfill(body=html, content_type="text/html"))
    visit(page, f"{address}book/index.html")
    assert page.evaluate(CUT) == []
    parts = [e.evaluate("e => e.outerHTML") for e in page.locator("#wide table:visible").all()]
    assert len(parts) > 1
    cells = [re.findall("<td[^>]*>(.*?)</td>", part) for part in parts]
    assert sorted(cell for part in cells for cell in part) == sorted(table.to_numpy().ravel())
    for part, found in zip(parts, cells, strict=True):
        heads = re.findall(r'<th(?: colspan="(\d+)")?[^>]*>([ABC])<', part)
        above = [name for span, name in heads for _ in range(int(span or 1))]
        assert [cell[2] for cell in found] == above * len(rows)


@pytest.mark.parametrize("name", MOVING)
def test_each_input_of_a_moving_figure_answers_the_keyboard(page, address, name):
    visit(page, f"{address}{name}.html")
    figures = page.locator(".irbl-moving:visible").all()
    assert figures
    for figure in figures:
        chart, inputs = figure.locator(".chart"), figure.locator(".vega-bind").all()
        assert inputs
        for each in inputs:
            control = each.locator("select, input:not([type=radio]), input:checked").first
            assert control.evaluate("e => e.tabIndex >= 0 && e.labels.length > 0")
            before, value = chart.inner_html(), control.evaluate(VALUE)
            for key in "ArrowDown", "ArrowUp", "Space":  # it may stand at an end, or be a checkbox
                control.press(key)
                if control.evaluate(VALUE) != value:
                    break
            changed = "([chart, before]) => chart.innerHTML != before"
            page.wait_for_function(changed, arg=[chart.element_handle(), before], timeout=10_000)
            assert chart.locator(".role-mark > *").count() > 0
    assert page.evaluate(CUT) == []


def test_each_verdict_links_to_the_section_that_shows_its_numbers(page, address):
    visit(page, f"{address}book/verdicts.html")
    links = page.locator("article li a", has_text=re.compile("^(Evidence|Proof)$"))
    links = links.evaluate_all("links => links.map(link => link.href)")
    listed = verdicts.in_order(ROOT / "notebooks/results")
    answers = [each for claim in listed for each in (claim.own, claim.beyond)]
    assert page.locator("article ol > li:visible").count() == 8
    evidence = [answer.evidence for answer in answers if answer.chapter]
    assert not_shown(page, zip([[link] for link in links], evidence, strict=True)) == {}


@pytest.mark.parametrize(("name", "items"), [("index", "ol > li"), ("guide", "td:nth-child(3)")])
def test_each_finding_links_to_the_section_that_shows_its_numbers(page, address, name, items):
    page.set_viewport_size({"width": 1280, "height": 800})  # a phone gets the table in parts
    visit(page, f"{address}book/{name}.html")
    found = page.locator(f"article {items}:visible").evaluate_all(
        "all => all.map(e => [[...e.querySelectorAll('a')].map(a => a.href), e.innerText])"
    )
    assert len(found) >= 5
    assert not_shown(page, found) == {}


def not_shown(page, links_and_texts):
    """The numbers of each text that no section at its links shows."""
    missing = {}
    for links, text in sorted(links_and_texts):
        absent = numbers(text)
        for link in links:
            assert urlsplit(link).fragment, f"no section for: {text}"
            visit(page, link)
            expect(page.locator("section:target > :is(h2, h3)")).to_be_in_viewport()
            page.add_style_tag(content=".cell_input { display: none !important }")
            absent -= numbers(page.locator("section:target").inner_text())
        if absent:
            missing[f"{links}: {text}"] = absent
    return missing


def test_the_api_examples_run_as_copied(page, address, capsys, monkeypatch):
    monkeypatch.setattr(sys, "displayhook", sys.__displayhook__)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    count = 0
    for name in (name for name in PAGES if name.startswith("book/api/")):
        visit(page, f"{address}{name}.html")
        for example in page.locator("article div.highlight", has_text=">>>").all():
            if "TorchClassifier" in example.inner_text() and not find_spec("torch"):
                continue
            example.hover()
            example.locator("button.copybtn").click()
            prompt = code.InteractiveConsole({})
            for line in [*page.evaluate("navigator.clipboard.readText()").splitlines(), ""]:
                prompt.push(line)
            printed = capsys.readouterr()
            shown = re.sub(r"(?m)^(>>>|\.\.\.).*", "", example.locator("pre").inner_text())
            assert (printed.err, printed.out.split()) == ("", shown.split())
            count += 1
    assert count >= 30


def test_the_download_runs_a_chapter_that_needs_the_stored_results(tmp_path):
    with ZipFile(SITE / "irbl-lib.zip") as archive:
        archive.extractall(tmp_path)
    project = tmp_path / "irbl-lib"
    chapter = (project / "notebooks/11_auto_biquality.py").read_text("utf-8")  # and a bundled set
    done = subprocess.run(
        [sys.executable, "-c", f"{chapter}\nimport irbl_lib; print(irbl_lib)"],
        cwd=project / "notebooks",
        env=os.environ | {"PYTHONPATH": str(project)},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert str(project) in done.stdout
    assert not list(SITE.glob("_sources/**/*.*"))


def test_the_site_has_the_licences_of_the_scripts_that_it_carries():
    licences = (SITE / "_static/licences.txt").read_text("utf-8")
    mathjax = (SITE / "_static/mathjax/tex-chtml.js").read_text("utf-8")
    carried = {
        "mathjax-full": re.search(r'VERSION="([\d.]+)', mathjax)[1],
        "vega": vl_convert.get_vega_version(),
        "vega-embed": vl_convert.get_vega_embed_version(),
        "vega-lite": vl_convert.get_vegalite_versions()[-1],
    }
    assert [name for name, version in carried.items() if f" {name}@{version}" not in licences] == []
    assert "Apache License" in licences
    assert "University of Washington Interactive Data Lab" in licences


def test_search_finds_a_chapter_and_quotes_no_tex(page, address):
    page.goto(f"{address}book/index.html")
    page.locator("button.search-button__button:visible").last.click()
    page.locator("input[type=search]:visible").fill("Nikodym")
    page.keyboard.press("Enter")
    results = page.locator("#search-results")
    expect(results).to_contain_text("From the risk to IRBL", timeout=20_000)
    expect(results.locator("p.context").first).to_contain_text("Nikodym")
    for name in PAGES:  # all that a result can quote
        html = (SITE / f"{name}.html").read_text("utf-8")
        text = page.evaluate("html => Search.htmlToText(html)", html)
        assert re.findall(r".{0,30}\\(?:[(\[]|[a-z]{3}).{0,30}", text) == [], name
    assert "\\" not in page.evaluate("Object.keys(Search._index.alltitles).join()")


def test_a_search_puts_the_chapter_first_and_opens_it_at_the_word(page, address):
    page.goto(f"{address}search.html?q=audit")
    expect(page.locator("#search-results li a").first).to_contain_text("Your own data")
    page.goto(f"{address}search.html?q=Nikodym")
    page.locator("#search-results li a").first.click()
    settle(page)
    expect(page.locator("article .highlighted", has_text="Nikodym")).to_be_in_viewport()


@pytest.mark.parametrize("words", ["which method", "AutoBiquality", "rare class", "probability"])
def test_a_search_for_advice_has_the_guide_among_its_first_results(page, address, words):
    page.goto(f"{address}search.html?q={words}")
    expect(page.locator(".search-summary")).to_contain_text("found", timeout=20_000)
    links = page.locator("#search-results li > a").evaluate_all("all => all.map(a => a.pathname)")
    assert "/book/guide.html" in links[:3]


def test_back_returns_to_the_same_place_in_the_results(page, address):
    page.goto(f"{address}search.html?q=label")
    expect(page.locator(".search-summary")).to_contain_text("found", timeout=20_000)
    page.wait_for_load_state("networkidle")
    link = page.locator("#search-results li > a").nth(25)
    link.click()
    settle(page)
    page.go_back()
    page.wait_for_load_state("networkidle")
    expect(link).to_be_in_viewport()


@pytest.mark.parametrize("name", ["book/guide", "book/api/biquality", "notebooks/02_reweighting"])
def test_no_copy_button_covers_code(page, address, name):
    visit(page, f"{address}{name}.html")
    covered = """buttons => buttons.filter(button => {
        const box = button.getBoundingClientRect();
        const code = button.parentElement.querySelector("pre");
        const texts = document.createTreeWalker(code, NodeFilter.SHOW_TEXT), range = new Range();
        while (texts.nextNode()) {
            range.selectNode(texts.currentNode);
            const meets = (r) => r.right > box.left && r.top < box.bottom && r.bottom > box.top;
            if (range.toString().trim() && [...range.getClientRects()].some(meets)) return true;
        }
    }).map(button => button.parentElement.innerText.slice(0, 60))"""
    assert page.locator("button.copybtn:visible").evaluate_all(covered) == []


def test_the_download_icon_downloads(page, address):
    visit(page, f"{address}notebooks/01_biquality.html")
    with page.expect_download() as download:
        page.locator(".btn-download-button:visible").click()
    assert "irbl-lib/pyproject.toml" in ZipFile(download.value.path()).namelist()


@pytest.mark.parametrize("name", MOVING)
def test_after_back_the_controls_and_the_chart_agree(page, address, name):
    visit(page, f"{address}{name}.html")
    figure = page.locator(".irbl-moving").first
    control = figure.locator("select, input[type=range]").first

    def state():
        return control.input_value(), figure.locator(".chart").evaluate(MARKS)

    first = state()
    control.press("End")
    page.wait_for_function(
        f"([e, was]) => ({MARKS})(e) != was",
        arg=[figure.locator(".chart").element_handle(), first[1]],
    )
    chosen = state()
    visit(page, f"{address}book/index.html")
    page.go_back()
    settle(page)
    assert state() in (first, chosen)


def test_the_copy_button_shows_on_a_phone_and_radio_buttons_stay_light(page, address):
    page.set_viewport_size({"width": 390, "height": 800})
    page.emulate_media(color_scheme="dark")
    visit(page, f"{address}notebooks/02_reweighting.html")
    expect(page.locator("button.copybtn:visible").first).to_have_css("opacity", "1")
    expect(page.locator("input[type=radio]").first).to_have_css("color-scheme", "light")
