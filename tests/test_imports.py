"""Imports point one way, and no package reaches into another's private modules."""

import ast
import subprocess
import sys
from pathlib import Path

import irbl_lib

ROOT = Path(irbl_lib.__file__).parent
LAYERS = [
    {"_utils"},
    {"noise", "biquality", "cccn", "naive_bayes", "learners", "stats"},
    {"_audit", "tables"},
    {"datasets", "experiments", "plots"},
    {"cli"},
]
LEVEL = {package: level for level, layer in enumerate(LAYERS) for package in layer}


def imports():
    """(importing package, path of what it imports), wherever the two packages differ."""
    for path in set(ROOT.rglob("*.py")) - {ROOT / "__init__.py"}:
        package = path.relative_to(ROOT).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path} has a relative import"
                for alias in node.names:
                    top, *parts = ".".join(
                        [*filter(None, [getattr(node, "module", "")]), alias.name]
                    ).split(".")
                    if top == "irbl_lib" and parts and parts[0] not in (package, "__version__"):
                        yield package, parts


def home(name):
    return name if name in LEVEL else getattr(irbl_lib, name).__module__.split(".")[1]


def test_imports_point_one_way():
    assert [(a, b) for a, b in imports() if LEVEL[home(b[0])] > LEVEL[a]] == []


def test_no_package_imports_what_is_private_to_another():
    found = [(a, b) for a, b in imports() if b[0] != "_utils" and any(n[0] == "_" for n in b[1:])]
    assert found == []


FIT_THE_METHODS = """
import sys

import numpy as np
from irbl_lib import GLC, IRBL, AutoBiquality, CCCNNaiveBayes, noise

rng = np.random.default_rng(0)
truth = np.arange(600) % 2
X = rng.random((600, 4)) < np.where(truth, 0.9, 0.1)[:, None]
trusted = noise.trusted_split(truth, 0.2, 0)
y = np.where(trusted, truth, noise.cccn(truth, (0.1, 0.3), 0))
for model in IRBL(), GLC(), AutoBiquality(), CCCNNaiveBayes("em"):
    model.fit(X, y, sample_quality=trusted).predict(X)
print(*sys.modules)
"""


def printed_by(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, check=True)
    return done.stdout.decode().split()


def test_fitting_the_methods_loads_nothing_else():
    loaded = set(printed_by(FIT_THE_METHODS))
    assert {"irbl_lib.biquality", "irbl_lib.naive_bayes"} <= loaded
    ours = {f"irbl_lib.{package}" for layer in LAYERS[2:] for package in layer}
    others = {"chardet", "pooch", "jinja2", "typer", "matplotlib", "numba", "torch"}
    assert loaded & (ours | others) == set()


def test_a_package_is_reached_without_importing_it_by_name():
    program = "import irbl_lib; print(irbl_lib.tables.MAX_ROWS, irbl_lib.learners.Logistic())"
    assert printed_by(program) == ["5000000", "Logistic()"]


def test_editors_see_every_name():
    assert set(irbl_lib.__all__) <= set(dir(irbl_lib))  # which lists what the stub does
