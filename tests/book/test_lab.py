"""Real JupyterLab on loopback, in headless Chromium."""

import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from irbl_lib import audit_file

ROOT = Path(__file__).parents[2]
NAMES = (os.environ.get("IRBL_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, NAMES)), None)
MOVING = [
    script.stem
    for script in sorted(ROOT.glob("notebooks/*.py"))
    if "show_moving(" in script.read_text("utf-8")
]
# Every cell is in the page, so that a test of what is not on it can fail.
ALL_CELLS = {"windowingMode": "none"}
PATIENCE = 180_000  # milliseconds
pytestmark = pytest.mark.skipif(
    BROWSER is None and "CI" not in os.environ,
    reason="JUPYTERLAB WAS NOT TESTED: install Chromium, or set IRBL_CHROMIUM to its path",
)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("project")
    for name in "notebooks", "book":
        shutil.copytree(ROOT / name, folder / name, copy_function=shutil.copyfile)
    for script in folder.glob("notebooks/*.py"):
        script.touch()  # jupytext refuses a notebook that is newer than its script
    shutil.copy(ROOT / "pyproject.toml", folder)
    return folder


@pytest.fixture(scope="module")
def address(project, tmp_path_factory):
    """Of a server that has settings of its own, and asks no other host for news or updates."""
    home, token = tmp_path_factory.mktemp("jupyter"), secrets.token_hex()
    folders = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    settings = home / "CONFIG/lab/user-settings/@jupyterlab"
    for name, values in (
        ("notebook-extension/tracker", ALL_CELLS),
        ("apputils-extension/notification", {"fetchNews": "false"}),
    ):
        (settings / name).parent.mkdir(parents=True)
        (settings / f"{name}.jupyterlab-settings").write_text(json.dumps(values))
    options = [
        *("--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--log-level=ERROR"),
        f"--IdentityProvider.token={token}",
        "--LabApp.news_url=None",
        "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        "--LabApp.extension_manager=readonly",
        "--LabApp.expose_app_in_browser=True",
    ]
    command = [sys.executable, "-m", "jupyterlab", *options]
    with subprocess.Popen(command, cwd=project, env=os.environ | folders) as server:
        while not list(home.glob("RUNTIME/jpserver-*-open.html")):
            assert server.poll() is None
            time.sleep(0.2)
        port = json.loads(next(home.glob("RUNTIME/jpserver-*.json")).read_text())["port"]
        yield f"http://127.0.0.1:{port}/lab/tree/{{}}?reset&token={token}"
        server.terminate()


class Lab:
    def __init__(self, page, address):
        self.page, self.address = page, address

    def open(self, path):
        self.page.goto(self.address.format(path))
        self.page.wait_for_selector(".jp-Notebook .jp-Cell")
        self.wait_for_kernel()

    def wait_for_kernel(self):
        session = "window.jupyterapp.shell.currentWidget?.sessionContext?.session"
        self.page.wait_for_function(f"{session}?.kernel?.status == 'idle'")

    def run_all(self):
        self.page.evaluate(
            "window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0, () => 0)"
        )
        self.wait_for_kernel()

    def rewrite_and_run(self, part, source):
        """The first code cell that holds that text."""
        self.page.evaluate(
            """async ([part, source]) => {
                const notebook = window.jupyterapp.shell.currentWidget.content;
                const at = notebook.widgets.findIndex(
                    ({ model }) => model.type == "code" && model.sharedModel.source.includes(part)
                );
                notebook.deselectAll();
                notebook.activeCellIndex = at;
                notebook.activeCell.model.sharedModel.setSource(source);
                await window.jupyterapp.commands.execute("notebook:run-cell");
            }""",
            [part, source],
        )

    def restart(self):
        self.page.evaluate("window.jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        self.wait_for_kernel()

    def click(self, name):
        self.page.locator(".jp-Notebook").get_by_role("button", name=name, exact=True).click()

    def shows(self, text):
        expect(self.page.locator(".jp-Notebook:visible")).to_contain_text(text, timeout=PATIENCE)


@pytest.fixture
def lab(address):
    no_other_host = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=[no_other_host])
        page = browser.new_page(viewport={"width": 1280, "height": 900})
        page.set_default_timeout(PATIENCE)
        yield Lab(page, address)


def fruit(size=200):
    grams = np.random.default_rng(0).normal(150, 30, size).round(1)
    kinds = np.where(grams > 150, "pear", "fig")
    return pd.DataFrame({"grams": grams, "price": "$1 or $2", "kind": kinds})


def write_notebook(path, *sources):
    cells = [nbformat.v4.new_code_cell(each) for each in sources]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), path)


def start_checking(lab, project, name):
    """A table, its audit's folder and a notebook with the widget, all under that name."""
    fruit().to_csv(project / f"{name}.csv", index=False)
    code = f"import irbl_lib\nirbl_lib.audit_file('{name}.csv', 'kind', batch=20, out='{name}')"
    write_notebook(project / f"{name}.ipynb", code, f"irbl_lib.check_rows('{name}')")
    lab.open(f"{name}.ipynb")
    lab.run_all()


def test_answers_given_in_the_widget_outlive_the_kernel(lab, project):
    start_checking(lab, project, "fruit")
    for n_saved, name in (1, "pear"), (2, "pear"), (1, "Undo"), (2, "fig"), (3, "Skip"):
        lab.click(name)
        lab.shows(f"{n_saved} of 20 saved")
    lab.shows("$1 or $2")
    lab.restart()
    lab.rewrite_and_run("audit_file", "import irbl_lib")  # so that no round is begun
    lab.run_all()
    lab.click("pear")
    lab.shows("4 of 20 saved")

    rows = pd.read_csv(project / "fruit/round-1.csv")["row"]
    corrected = audit_file(project / "fruit.csv", "kind", out=project / "fruit").corrected
    answers = corrected.query("source == 'verified'")["corrected"].to_dict()
    assert answers == {rows[0]: "pear", rows[1]: "fig", rows[3]: "pear"}


def test_a_checker_who_clicks_twice_or_types_a_class_by_mistake(lab, project):
    start_checking(lab, project, "twice")
    lab.shows("with the buttons of check_rows('twice')")
    notebook = lab.page.locator(".jp-Notebook:visible")
    expect(notebook).not_to_contain_text("round-1.xlsx")

    pear = notebook.get_by_role("button", name="pear", exact=True)
    for n_saved, pause in enumerate([0, 150, 350], start=1):  # milliseconds between the clicks
        pear.click(trial=True)
        lab.page.mouse.down()
        lab.page.mouse.up()
        lab.page.wait_for_timeout(pause)
        lab.page.mouse.down(click_count=2)
        lab.page.mouse.up(click_count=2)
        lab.shows(f"{n_saved} of 20 saved")
    notebook.get_by_placeholder("Another class").fill("quince")
    lab.click("Use this class")
    lab.shows("4 of 20 saved")
    lab.click("Take back quince")
    lab.shows("3 of 20 saved")
    expect(notebook.get_by_role("button", name="quince")).to_have_count(0)
    assert (
        pd.read_csv(project / "twice/round-1 (notebook).csv")["verified"].tolist() == ["pear"] * 3
    )


def test_a_large_download_arrives_whole_and_the_kernel_stays(lab, project):
    notes = [secrets.token_hex(25_000) for _ in range(200)]  # 5 MB in each of two zipped files
    fruit().assign(note=notes).to_csv(project / "notebooks/large.csv", index=False)
    write_notebook(
        project / "notebooks/large.ipynb",
        "from helpers import *\nreport = audit_own('large.csv', 'kind', 'large', ignore=['note'])",
        "download_button('large.csv', 'kind', 'large')",
        "None",
    )
    lab.open("notebooks/large.ipynb")
    lab.run_all()
    with lab.page.expect_download() as download:
        lab.click("Download my work")
    assert Path(download.value.path()).stat().st_size > 10_000_000
    with zipfile.ZipFile(download.value.path()) as archive:
        assert pd.read_csv(archive.open("audit/corrected.csv"))["note"].tolist() == notes
    lab.rewrite_and_run("None", "print(6 * 7, 'is the answer')")
    lab.shows("42 is the answer")


def test_a_student_runs_a_chapter_and_does_its_exercise(lab):
    lab.open("notebooks/07_identifiability.ipynb")
    lab.run_all()
    lab.shows("Put your answers in place of the dots")
    notebook = lab.page.locator(".jp-Notebook:visible")
    for answer in "0.56", "is at most", "anchor points", "four unknowns", "largest =":
        expect(notebook).not_to_contain_text(answer)
    expect(notebook.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)

    lab.rewrite_and_run("exercise_1.check(", "exercise_1.check(eta0=0.5, eta1=...)")
    lab.shows("eta0 is not right yet. Suppose that nobody")
    lab.rewrite_and_run("exercise_1.check(", "exercise_1.check(eta0=130 / 500, eta1=0.56)")
    lab.shows("eta1 is right")
    expect(notebook).not_to_contain_text("not right yet")
    expect(notebook).not_to_contain_text("is at most")
    notebook.get_by_role("button", name="Show the solution").first.click()
    lab.shows("η⁰ is at most 0.26")
    lab.shows("largest =")
    expect(notebook).not_to_contain_text("Answer(")
    expect(notebook).not_to_contain_text("four unknowns")

    lab.rewrite_and_run("RATES = (0.2, 0.5)", "PRIOR, RATES = 0.5, 0.2")
    lab.run_all()
    lab.shows("RATES must be two numbers")
    expect(notebook).not_to_contain_text("Traceback")


@pytest.mark.parametrize("chapter", MOVING)
def test_every_figure_moves(lab, chapter):
    lab.open(f"notebooks/{chapter}.ipynb")
    lab.run_all()
    figures = lab.page.locator(".jp-Notebook:visible .vega-embed")
    expect(figures).to_have_count(
        (ROOT / f"notebooks/{chapter}.py").read_text("utf-8").count("show_moving(")
    )
    for figure in figures.all():
        control, chart = figure.locator("select, input[type=range]").first, figure.locator("svg")
        before = chart.inner_html()
        control.press("End")
        changed = "([chart, before]) => chart.innerHTML != before"
        lab.page.wait_for_function(changed, arg=[chart.element_handle(), before])
        assert chart.locator(".role-mark > *").count() > 0


def test_a_link_leads_to_its_section_in_another_chapter(lab):
    lab.open("notebooks/13_when_labels_help.ipynb")
    lab.page.get_by_role("link", name="its 95% interval over data sets").click()
    heading = lab.page.locator(".jp-Notebook:visible h2", has_text="Is the lead real?")
    expect(heading).to_be_in_viewport(timeout=PATIENCE)


def test_a_readers_work_goes_home_in_one_file_and_comes_back(lab, project, tmp_path):
    fruit().to_csv(project / "mine.csv", index=False)  # where an upload lands first
    lab.open("notebooks/10_own_data.ipynb")
    settings = "FILE, LABEL, FOLDER, BATCH, SEED = 'mine.csv', 'kind', 'mine', 30, 0"
    lab.rewrite_and_run("FILE = None", settings)
    lab.run_all()
    lab.click("pear")
    lab.shows("1 of 30 saved")
    lab.shows("with the buttons of check_rows")
    with lab.page.expect_download():
        lab.click("Download my work")
    lab.click("fig")
    lab.shows("2 of 30 saved")
    with lab.page.expect_download() as download:
        lab.click("Download my work")
    assert download.value.suggested_filename == "mine.zip"
    renamed = tmp_path / "Tuesday's work.zip"
    download.value.save_as(renamed)
    with zipfile.ZipFile(renamed) as archive:
        corrected = pd.read_csv(archive.open("audit/corrected.csv"))
    assert sorted(corrected.query("source == 'verified'")["corrected"]) == ["fig", "pear"]

    def lose_the_files():
        shutil.rmtree(project / "notebooks/mine")
        next(project.rglob("mine.csv")).unlink()

    lose_the_files()
    with lab.page.expect_file_chooser() as chooser:
        lab.page.get_by_role("button", name="Upload Files").click()
    chooser.value.set_files(renamed)
    lab.page.locator(".jp-DirListing-item", has_text=renamed.name).wait_for()
    lab.rewrite_and_run("audit_own(file", "audit_own(file, label, folder, batch=BATCH)")
    lab.shows("of which 2 are verified")

    lose_the_files()
    shutil.unpack_archive(renamed, project / "notebooks/mine")  # as Safari does
    again = "print(str(audit_own(file, label, folder)).replace('verified', 'back again'))"
    lab.rewrite_and_run("audit_own(file", again)
    lab.shows("of which 2 are back again")


@pytest.mark.parametrize("chapter", ["04_figure1", "05_table2", "06_nemenyi", "09_uci_tables"])
def test_run_all_regenerates_a_result_of_the_papers(lab, chapter):
    lab.open(f"notebooks/{chapter}.ipynb")
    lab.run_all()
    expect(lab.page.get_by_role("button", name="Show the solution")).to_have_count(1)
    outputs = lab.page.locator(".jp-OutputArea-output")
    expect(outputs.filter(has_text=re.compile("just computed", re.I))).not_to_have_count(0)
    expect(outputs.filter(has_text="Traceback")).to_have_count(0)
    if chapter == "04_figure1":
        assert_that_a_slip_in_the_settings_shows_no_old_result(lab)


def assert_that_a_slip_in_the_settings_shows_no_old_result(lab):
    figures = lab.page.locator(".jp-OutputArea-output img")
    lab.rewrite_and_run("P = 0.25", "DATASET = 'breast'\nP = 0,05\nSEEDS = 1")
    lab.run_all()
    lab.shows("SyntaxError")
    expect(figures).to_have_count(0)
    lab.rewrite_and_run("run_grid(grid", "print('the old', P)")
    lab.shows("The settings at the top were not taken")
    lab.rewrite_and_run("P = 0,05", "DATASET = 'breast'\nP = 0.05\nSEEDS = 1")
    lab.rewrite_and_run("the old", "print('the new', P)")
    lab.shows("the new 0.05")


def test_a_researchers_own_method_takes_the_examples_place(lab, project):
    lab.open("notebooks/12_own_method.ipynb")
    stored = (project / "notebooks/results/learners/sgd/runs.csv").read_bytes()
    settings = "SETS, LEARNERS, OUT = ['breast', 'diabetes'], ['sgd'], "
    lab.rewrite_and_run("OUT = None", settings + "'results/learners'")
    lab.run_all()
    lab.shows("outside results, which holds the book's stored runs")
    assert (project / "notebooks/results/learners/sgd/runs.csv").read_bytes() == stored

    lab.rewrite_and_run("SETS, LEARNERS, OUT", settings + "None")
    own = """class Contrary(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, sample_quality):
        self.model_ = Logistic().fit(X[sample_quality], 1 - y[sample_quality])
        return self

    def predict(self, X):
        return self.model_.predict(X)

method = Contrary()
name = "Contrary"
"""
    lab.rewrite_and_run("class Relabel", own)  # it fails until the imports have run
    lab.run_all()
    lab.shows("Contrary clearly wins 0")
    lab.click("Show the solution")
    lab.shows("The gain over Relabel")
    expect(lab.page.locator(".jp-Notebook:visible")).not_to_contain_text("Traceback")


def test_an_exercise_needs_no_variable_of_its_chapter(lab):
    lab.open("notebooks/13_when_labels_help.ipynb")
    lab.run_all()
    lab.rewrite_and_run("exercise.check(", "stored = runs = None\nexercise.check()")
    lab.click("Show the solution")
    lab.shows("The correlation is 0.")


def test_a_chapter_finds_its_helpers_and_its_stored_runs(lab):
    lab.open("notebooks/09b_dependent.ipynb")
    lab.run_all()
    expect(lab.page.get_by_role("button", name="Show the solution")).to_have_count(1)
    expect(lab.page.locator("[data-mime-type='application/vnd.jupyter.stderr']")).to_have_count(0)
    race = lab.page.locator(".jp-OutputArea").get_by_text("Mean accuracy (%), by noise.")
    expect(race).to_have_count(1)
