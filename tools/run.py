"""Build or test the book with Python alone: ``python tools/run.py book``, or ``test``.

Each first sets up ``.venv``, if need be. ``make`` calls this too. The steps ``environment``,
``data``, ``checks``, ``variants``, ``notebooks`` and ``html`` can be named alone. Like
``install.py``, this file must start on any Python 3.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import install

ROOT = Path(__file__).absolute().parents[1]
VENV = Path(".venv")
STAGE = Path(".stage")  # not under _build, where nbmake collects nothing
JOBS = os.environ.get("JOBS", "2")
SITE_TESTS = ["tests/book/test_conclusions.py", "tests/book/test_site.py", "tests/book/test_lab.py"]
VARIANTS = "tests/book/test_variants.py"


def book() -> None:
    data()
    html()
    print("Open _build/html/index.html")


def test() -> None:
    os.environ["IRBL_OFFLINE"] = "1"
    checks()
    variants()
    html()
    run("pytest", "-n", JOBS, *SITE_TESTS, IRBL_SITE="_build/html")


def environment() -> None:
    """Install the pinned packages, unless that has been done since they last changed."""
    stamp = VENV / ".installed"
    changed = max(Path(name).stat().st_mtime for name in ("requirements.txt", "pyproject.toml"))
    if stamp.exists() and stamp.stat().st_mtime >= changed and not _wants_another_python():
        return
    failure = install.obstacle() or install.install(VENV, ["-r", "requirements.txt"])
    if failure:
        sys.exit(failure)
    stamp.touch()


def data() -> None:
    command = [str(install.programs(VENV) / "irbl"), "data"]
    if subprocess.run([*command, "ad", "irbl-results", "trec"], capture_output=True).returncode:
        print("Not all data could be downloaded ({} says why): going on.".format(" ".join(command)))


def checks() -> None:
    run("ruff", "check", ".")
    run("ruff", "format", "--check", ".")
    run("mypy")
    later = ["--ignore=" + path for path in [*SITE_TESTS, VARIANTS]]
    run("pytest", "-n", JOBS, "--dist", "loadfile", *later)


def variants() -> None:
    """The chapters again, with other settings. SWEEP=20 draws twenty for each."""
    run("pytest", "-n", JOBS, VARIANTS, IRBL_SWEEP=os.environ.get("SWEEP", "1"))


def notebooks() -> None:
    """In a copy, so that git stays clean; from nothing, since Sphinx's caches hide faults."""
    shutil.rmtree(STAGE, ignore_errors=True)
    for folder in "book", "notebooks":
        shutil.copytree(folder, STAGE / folder)
    shutil.copy("_toc.yml", STAGE)
    config = Path("_config.yml").read_text("utf-8")
    executed_once = config.replace("execute_notebooks: force", 'execute_notebooks: "off"')
    (STAGE / "_config.yml").write_text(executed_once, "utf-8")
    plain = ["-o", "addopts=", "-o", "filterwarnings=", "-n", JOBS]
    nbmake = ["--nbmake", "--nbmake-timeout=600", "--overwrite"]
    times = "--junitxml={}".format(STAGE / "notebooks.xml")
    chapters = sorted(map(str, STAGE.glob("notebooks/*.ipynb")))
    run("pytest", *plain, *nbmake, times, *chapters, IRBL_OFFLINE="1", IRBL_BOOK="1")


def html() -> None:
    notebooks()
    for folder in "html", ".doctrees", "jupyter_execute":
        shutil.rmtree(Path("_build", folder), ignore_errors=True)
    strict = ["--warningiserror", "--keep-going", "-q"]
    run("jupyter-book", "build", str(STAGE), "--path-output", ".", *strict)


def run(program: str, *arguments: str, **variables: str) -> None:
    """Run a program of ``.venv``, as if that were activated. Stop if it fails."""
    programs = install.programs(VENV).absolute()
    settings = {
        "PATH": str(programs) + os.pathsep + os.environ.get("PATH", ""),
        "PYTHONUTF8": "1",
        # The work is spread over processes, so threads inside them would only compete.
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }
    print(program, *arguments, flush=True)
    command = [str(programs / program), *arguments]
    status = subprocess.run(command, env={**os.environ, **settings, **variables}).returncode
    if status:
        sys.exit(status)


def _wants_another_python() -> bool:
    """Only one that was named, as in ``make book PYTHON=python3.14``, replaces a good ``.venv``."""
    return "PYTHON" in os.environ and install.is_of_another_python(VENV)


STEPS = [book, test, environment, data, checks, variants, notebooks, html]

if __name__ == "__main__":
    asked = [step for step in STEPS if [step.__name__] == sys.argv[1:]]
    if not asked:
        sys.exit("Name one of: " + ", ".join(step.__name__ for step in STEPS))
    os.chdir(ROOT)
    environment()
    asked[0]()
