"""An edit to a helper in the user's own module is noticed, however the helper is reached."""

import importlib
import json
import sys

import pytest

from irbl_lib import noise
from irbl_lib.experiments import Grid, run_grid
from irbl_lib.experiments.grid._fingerprint import _Describer, describe

HELPERS = """
import functools
import logging
from mine import deeper

log = logging.getLogger(__name__)
RATE = {n}
def shift(x): log.debug("shifted"); return x + {n}
def indirect(x): return deeper.shift(x)
@functools.cache
def cached(x): return x + {n}
class Shifter:
    @functools.cached_property
    def size(self): return {n}
def unused(): return {unused}
"""
METHOD = """
from irbl_lib import TrustedOnly
from mine.helpers import shift

class Shifted(TrustedOnly):
    def fit(self, X, y, sample_quality=None):
        return super().fit(shift(X), y, sample_quality)
it = Shifted()
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Write the user's package, and import `it` from its module `main` as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "mine").mkdir()

    def forget():
        for name in [name for name in sys.modules if name.partition(".")[0] == "mine"]:
            del sys.modules[name]

    def write_and_import(main, n=1, unused=1):
        files = {"__init__": "", "main": main, "deeper": f"def shift(x): return x + {n}"}
        for name, text in (files | {"helpers": HELPERS.format(n=n, unused=unused)}).items():
            (tmp_path / f"mine/{name}.py").write_text(text)
        forget()
        importlib.invalidate_caches()
        return importlib.import_module("mine.main").it

    yield write_and_import
    forget()


@pytest.mark.parametrize(
    "main",
    [
        METHOD,
        "from mine.helpers import shift\ndef it(x): return shift(x)",
        "from mine import helpers\ndef it(x): return helpers.shift(x)",
        "import mine.helpers\ndef it(x): return mine.helpers.shift(x)",
        "from mine import helpers\ndef it(x): return x + helpers.RATE",
        "from mine.helpers import indirect\ndef it(x): return [indirect(v) for v in x]",
        "from mine.helpers import cached\ndef it(x): return cached(x)",
        "from mine.helpers import Shifter\ndef it(x): return Shifter().size",
        "def it(x):\n  from mine.helpers import shift\n  return shift(x)",
        "def it(x):\n  from . import helpers\n  return helpers.shift(x)",
        "def it(x):\n  import mine.helpers\n  return mine.helpers.shift(x)",
    ],
)
def test_the_description_follows_the_helpers_that_are_used_and_no_others(main, load):
    first = describe(load(main))
    assert describe(load(main, unused=2)) == first
    assert describe(load(main, n=2)) != first


def grid(method):
    return Grid(["diabetes"], {"mine": method}, {"ncar": noise.ncar}, p=[0.1], q=[0.5])


def test_a_grid_refuses_the_old_fits_and_names_the_cause(load, tmp_path):
    first = run_grid(grid(load(METHOD)), tmp_path / "out", progress=False)
    assert run_grid(grid(load(METHOD)), tmp_path / "out", progress=False).equals(first)
    with pytest.raises(ValueError, match=r"another method mine.*code has changed, or a helper"):
        run_grid(grid(load(METHOD, n=9)), tmp_path / "out", progress=False)
    borrowed = run_grid(grid(load(METHOD, n=9)), progress=False, reuse=tmp_path / "out")
    assert borrowed["accuracy"][0] != first["accuracy"][0]


def test_a_folder_with_no_record_of_helpers_goes_on_with_one_warning(load, tmp_path):
    out, experiment = tmp_path / "out", grid(load(METHOD))
    first = run_grid(experiment, out, progress=False)
    manifest = json.loads((out / "manifest.json").read_text())
    method = experiment.methods["mine"].set_params(estimator=experiment.learner)
    manifest["settings"]["parts"]["method mine"] = _Describer(False).describe(method)
    (out / "manifest.json").write_text(json.dumps(manifest))
    (out / "checkpoint.sqlite").unlink()
    with pytest.warns(UserWarning, match="too old to have recorded them"):
        assert run_grid(experiment, out, progress=False).equals(first)
    assert run_grid(experiment, out, progress=False).equals(first)
