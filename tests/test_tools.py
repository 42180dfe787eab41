"""The scripts that `make` runs."""

import os
import re
import shutil
import subprocess
import venv
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

import pytest

import readme
from irbl_lib.experiments import Grid, read_runs, run_grid

ROOT = Path(__file__).parents[1]


def tool(name):
    spec = spec_from_file_location(name, ROOT / f"tools/{name}.py")
    spec.loader.exec_module(module := module_from_spec(spec))
    return module


def installer(system="linux", python=(3, 11), machine="x86_64", macos=""):
    install = tool("install")
    install.sys = SimpleNamespace(platform=system, version_info=(*python, 0))
    install.platform = SimpleNamespace(machine=lambda: machine, mac_ver=lambda: (macos,))
    return install


@pytest.mark.parametrize(
    ("computer", "advice"),
    [
        (("linux", (3, 10)), "This is Python 3.10, .* PYTHON=python3.14"),
        (("linux", (3, 15)), "This is Python 3.15, and the book needs 3.11 to 3.14.*"),
        (("darwin", (3, 12), "x86_64", "15.1"), ".*Apple silicon.*"),
        (("darwin", (3, 12), "arm64", "13.7.1"), ".*macOS 14.*"),
        (("darwin", (3, 11), "arm64", "14.0"), ""),
        (("linux", (3, 14)), ""),
    ],
)
def test_a_computer_that_the_pins_do_not_support_is_told_what_to_do(computer, advice):
    assert re.fullmatch(advice, installer(*computer).obstacle())


@pytest.mark.parametrize("answers", [True, False])
def test_linux_gets_pytorch_for_cpus_or_none(answers, tmp_path, capsys):
    install, calls = installer(), []

    def pip(command, **_):
        calls.append(" ".join(command))
        return subprocess.CompletedProcess(command, "--index-url" in command and not answers)

    install.subprocess = SimpleNamespace(run=pip)
    install.venv = SimpleNamespace(create=lambda *_, **__: None)
    assert install.install(tmp_path, ["-r", "requirements.txt"]) == 0
    (pin,) = re.findall("(?m)^torch==.*", (ROOT / ".binder/requirements.txt").read_text())
    assert re.search(rf"--no-deps --index-url \S+/cpu .*{pin}\+cpu$", calls[0])
    assert calls[1].endswith(f"-r requirements.txt {pin}+cpu" if answers else "requirements.txt")
    assert ("without it" in capsys.readouterr().out) != answers
    assert f'{pin}; sys_platform == "darwin"' in (ROOT / "requirements.txt").read_text()


@pytest.mark.parametrize(("made_with", "is_kept"), [("3.10.13", False), ("3.11.2", True)])
def test_an_environment_of_another_python_is_made_again(made_with, is_kept, tmp_path):
    (tmp_path / "pyvenv.cfg").write_text(f"home = /usr/bin\nversion = {made_with}\n")
    (tmp_path / "old").touch()
    install = installer("darwin")
    install.subprocess = SimpleNamespace(run=lambda command: SimpleNamespace(returncode=0))
    install.venv = SimpleNamespace(create=lambda path, clear, **_: venv.create(path, clear=clear))
    install.install(tmp_path, [])
    assert (tmp_path / "old").exists() == is_kept


@pytest.mark.parametrize(("system", "folder"), [("win32", "Scripts"), ("darwin", "bin")])
def test_an_environment_that_exists_is_used_as_it_is(system, folder, tmp_path):
    (tmp_path / folder).mkdir()
    (tmp_path / folder / "pip.exe").touch()
    install, calls = installer(system), []
    install.subprocess = SimpleNamespace(
        run=lambda call: calls.append(call) or SimpleNamespace(returncode=0)
    )
    install.venv = SimpleNamespace(create=lambda *_, **__: pytest.fail("it was made again"))
    install.install(tmp_path, ["numpy"])
    assert [call[0] for call in calls] == [str(tmp_path / folder / "python")]


@pytest.mark.parametrize(
    ("newest", "named", "installs"),
    [
        (".venv/.installed", False, False),
        (".venv/.installed", True, True),
        ("requirements.txt", False, True),
    ],
)
def test_packages_are_installed_again_only_for_new_pins_or_a_python_that_was_named(
    newest, named, installs, tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {"PYTHON": "python3.14"} if named else {})
    Path(".venv").mkdir()
    Path(".venv/pyvenv.cfg").write_text("version = 3.11.2\n")
    for name in "requirements.txt", "pyproject.toml", ".venv/.installed":
        Path(name).touch()
        os.utime(name, (0, 2 if name == newest else 1))
    run, calls = tool("run"), []
    run.install = installer(python=(3, 14))
    run.install.install = lambda *arguments: calls.append(arguments)
    run.environment()
    assert bool(calls) == installs


@pytest.fixture
def stored(tmp_path):
    """The script, at work on a copy of the project's results."""
    module = tool("stored")
    module.RESULTS = shutil.copytree(module.RESULTS, tmp_path / "notebooks/results")
    return module


def test_a_study_needs_the_sets_that_it_was_stored_with(stored, capsys):
    stored.sets("figure1", "many-classes")
    assert capsys.readouterr().out == "ad satimage vehicle irbl-results\n"


@pytest.mark.filterwarnings("ignore:.* holds results made with irbl_lib")  # as on another Python
def test_work_starts_from_the_stored_fits_and_is_not_reset_by_a_second_start(stored, tmp_path):
    work = tmp_path / "work"
    stored.copy(work, "table2")
    marked = read_runs(work / "table2").assign(accuracy=-1.0)
    marked.to_csv(work / "table2/runs.csv", index=False)
    for _ in range(2):
        runs = run_grid(Grid(["breast"], p=[0.1], q=[0.5, 0.55]), work / "table2", progress=False)
        assert (runs["accuracy"] < 0).tolist() == (runs["q"] == 0.5).tolist()
        stored.copy(work, "table2")
        assert read_runs(work / "table2").equals(runs)


def test_the_readmes_findings_are_those_of_the_stored_runs(tmp_path):
    right, copy = (ROOT / "README.md").read_text("utf-8"), tmp_path / "README.md"
    copy.write_text(re.sub(r"within [\d.]+ points", "within 9 points", right), "utf-8")
    assert copy.read_text("utf-8") != right
    readme.update(copy, ROOT / "notebooks/results")
    assert copy.read_text("utf-8") == right


def test_storing_spares_a_part_that_did_not_run(stored, tmp_path):
    work = tmp_path / "work"
    stored.copy(work, "many-classes")
    shutil.rmtree(work / "many-classes/network")
    for name in ("new.csv", "stale-0.1.0.csv", "checkpoint.sqlite", "figure.pdf"):
        (work / "many-classes" / name).touch()
    stored.keep(work, "many-classes")
    found = {path.name for path in (stored.RESULTS / "many-classes").iterdir()}
    assert found == {"logistic", "network", "new.csv"}
    assert not (work / "many-classes").exists()
