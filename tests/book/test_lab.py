"""Real JupyterLab on loopback, in headless Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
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
            "window.jupyterapp.commands.execute('notebook:run-all-cells').then(() => 0)"
        )
        self.wait_for_kernel()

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


def test_answers_given_in_the_widget_outlive_the_kernel(lab, project):
    grams = np.random.default_rng(0).normal(150, 30, 200).round(1)
    table = pd.DataFrame(
        {"grams": grams, "price": "$1 or $2", "kind": np.where(grams > 150, "pear", "fig")}
    )
    table.to_csv(project / "fruit.csv", index=False)
    code = "import irbl_lib\nirbl_lib.audit_file('fruit.csv', 'kind', batch=20)"
    cells = [nbformat.v4.new_code_cell(each) for each in (code, "irbl_lib.check_rows()")]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), project / "own.ipynb")

    lab.open("own.ipynb")
    lab.run_all()
    for n_saved, name in (1, "pear"), (2, "pear"), (1, "Undo"), (2, "fig"), (3, "Skip"):
        lab.click(name)
        lab.shows(f"{n_saved} of 20 saved")
    lab.shows("$1 or $2")
    lab.restart()
    first_cell = "window.jupyterapp.shell.currentWidget.model.cells.get(0).sharedModel"
    lab.page.evaluate(f"{first_cell}.setSource('import irbl_lib')")  # so that no round is begun
    lab.run_all()
    lab.click("pear")
    lab.shows("4 of 20 saved")

    rows = pd.read_csv(project / "audit/round-1.csv")["row"]
    corrected = audit_file(project / "fruit.csv", "kind", out=project / "audit").corrected
    answers = corrected.query("source == 'verified'")["corrected"].to_dict()
    assert answers == {rows[0]: "pear", rows[1]: "fig", rows[3]: "pear"}
