"""A program that follows the last release's user docs still works, or the changelog says why."""

import doctest
import pkgutil
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from runpy import run_path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
COMMANDS = (HERE / "docs/commands.txt").read_text("utf-8").splitlines()
EXAMPLES = dict(
    re.findall(r"(?ms)^# (\S+)$(.*?)(?=^# |\Z)", (HERE / "docs/api.txt").read_text("utf-8"))
)
# What no longer works: words of the command, and those by which the changelog names the break.
BREAKS = {
    "irbl benchmark": "`irbl benchmark`",
    "irbl reproduce converged": "`irbl reproduce converged`",
    "irbl_lib.biquality import audit": "`irbl_lib.biquality.audit`",
    ".[xlsx]": "`xlsx`",
}
# The examples of which one line prints something else, and the changelog's words for that.
OTHER_OUTPUT = {"irbl_lib.experiments.study_grid": "the grids of `learners`"}


@pytest.fixture
def readers_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table, truth = run_path(str(HERE / "sheets.py"))["fruit"]()
    is_seen = table.index < 60
    table = table.assign(
        truth=truth.where(is_seen).to_numpy(), seen=is_seen, batch=table.index // 3
    )
    table.to_csv("labels.csv", index=False)
    table.to_excel("labels.xlsx", sheet_name="fruit", index=False)
    shutil.copytree(HERE / "0.3.0/paper", "stored")


def fault_of(command):
    """Why it fails, or nothing. An install or a build is only planned: this test runs in one."""
    program, *arguments = shlex.split(command)
    if program == "pip":
        project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
        return set(arguments[1].strip(".[]").split(",")) - set(project["optional-dependencies"])
    if program == "make" and not shutil.which("make"):
        pytest.skip("this computer has no make")
    start = {
        "irbl": [sys.executable, "-m", "irbl_lib.cli"],
        "python": [sys.executable],
        "make": ["make", "--dry-run", "-C", ROOT],
    }
    done = subprocess.run([*start[program], *arguments], capture_output=True, text=True)
    return done.returncode and done.stderr


@pytest.mark.usefixtures("readers_folder")
@pytest.mark.parametrize("command", COMMANDS)
def test_a_command_runs_or_has_its_line_in_the_changelog(command):
    named = [words for part, words in BREAKS.items() if part in command]
    if named:
        assert fault_of(command), "it works, so it needs no exception"
        assert named[0] in (ROOT / "CHANGELOG.md").read_text("utf-8")
    else:
        assert not fault_of(command)


@pytest.mark.filterwarnings("ignore::irbl_lib.naive_bayes.IndependenceWarning")  # as the guide said
@pytest.mark.parametrize("page", ["README", "guide"])
def test_a_pages_program_runs_and_its_last_model_is_good(page):
    names = {}
    exec((HERE / f"docs/{page}.txt").read_text("utf-8"), names)
    model = names["model"].fit(names["X"], names.get("given", names["y"]), names["trusted"])
    assert model.score(names["X"], names.get("truth", names["y"])) > 0.85


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_name_is_there_and_its_example_prints_what_it_did(name):
    pkgutil.resolve_name(name)
    example = doctest.DocTestParser().get_doctest(EXAMPLES[name], {}, name, None, 0)
    results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert results.failed == (name in OTHER_OUTPUT)
    assert OTHER_OUTPUT.get(name, "") in (ROOT / "CHANGELOG.md").read_text("utf-8")
