"""Result folders that a release wrote open, resume and grow."""

import shutil
import sys
import warnings
from dataclasses import replace
from pathlib import Path
from runpy import run_path

import pandas as pd
import pytest
import sklearn

from irbl_lib import IRBL, TrustedOnly
from irbl_lib.experiments import _output, read_runs, run_grid
from irbl_lib.experiments.grid import _comparison, _runner, _stale, _trial
from irbl_lib.experiments.grid._fingerprint import describe

HERE = Path(__file__).parent
GRIDS = run_path(str(HERE / "grids.py"))["GRIDS"]
FOLDERS = sorted(path.parent for path in HERE.glob("*/*/runs.csv"))


@pytest.fixture(autouse=True)
def with_the_releases_packages(monkeypatch):
    """Under others, the runner would rightly refuse to go on."""
    theirs, ours = _output.read_manifest(FOLDERS[0])["versions"], _output.versions()["irbl_lib"]
    monkeypatch.setattr(_output, "versions", lambda: theirs | {"irbl_lib": ours})


@pytest.fixture(params=[True, False], ids=["checkpoint", "no checkpoint"])
def copy(request, tmp_path):
    def copy_folder(folder):
        left_out = () if request.param else ["checkpoint.sqlite"]
        return shutil.copytree(folder, tmp_path / "copy", ignore=lambda *_: left_out)

    return copy_folder


@pytest.fixture
def fitted(monkeypatch):
    seen = set()

    def spy(task, data):
        seen.update((task.cell.q, method) for method in task.methods)
        return _trial.run_task(task, data)

    monkeypatch.setattr(_runner, "run_task", spy)
    return seen


def has_other_defaults(folder):
    """Versions of scikit-learn before and after the releases' give its learner other settings."""
    return folder.name == "scikit-learn" and not sklearn.__version__.startswith(("1.8.", "1.9."))


def current(folder):
    """The stored fits that no later version has declared stale."""
    grid, runs = GRIDS[folder.name], pd.read_csv(folder / "runs.csv")
    parts = _runner._parts(grid, _runner._methods(grid), {})
    stored = _output.read_manifest(folder)["settings"]["parts"]
    stale = _comparison.stale(stored, parts, folder.parent.name)
    return runs[~("method " + runs["method"]).isin(stale)]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda path: f"{path.parent.name}/{path.name}")
class TestStoredFolder:
    def test_it_opens_whole(self, folder):
        pd.testing.assert_frame_equal(
            read_runs(folder, timed=True), pd.read_csv(folder / "runs.csv")
        )

    def test_it_is_extended_with_no_fit_repeated(self, folder, copy, fitted):
        if folder.name == "own" and sys.version_info[:2] != (3, 11):
            pytest.skip("the hash of a reader's code is of the bytecode of one version of Python")
        grid, kept = GRIDS[folder.name], current(folder)
        larger = replace(grid, q=[*grid.q, 1], methods={**grid.methods, "new": TrustedOnly()})
        if has_other_defaults(folder):
            with pytest.raises(ValueError, match="made with another learner"):
                run_grid(larger, copy(folder), progress=False)
            return
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*are stale")
            runs = run_grid(larger, copy(folder), progress=False, timed=True)
        old = set(zip(kept["q"], kept["method"], strict=True))
        assert fitted == set(zip(runs["q"], runs["method"], strict=True)) - old
        assert runs.columns[: kept.shape[1]].tolist() == kept.columns.tolist()
        assert len(runs.merge(kept)) == len(kept) > 0

    def test_its_fits_are_what_the_library_computes_unless_declared_stale(self, folder):
        kept = current(folder)
        both = kept.merge(run_grid(GRIDS[folder.name], progress=False), on=list(kept.columns[:7]))
        assert len(both) == len(kept)
        # Another processor may round one of the 154 test rows the other way.
        assert (both["accuracy_x"] - both["accuracy_y"]).abs().max() < 1.5 / 154


def test_a_new_parameter_orphans_nothing_until_it_is_used(copy, fitted, monkeypatch):
    released = IRBL.__init__

    def init(self, estimator=None, calibration="isotonic", *, cv=5, tol=0, **others):
        released(self, estimator, calibration=calibration, cv=cv, **others)
        self.tol = tol

    names = sorted([*IRBL._get_param_names(), "tol"])
    monkeypatch.setattr(IRBL, "_get_param_names", classmethod(lambda cls: names))
    monkeypatch.setattr(IRBL, "__init__", init)
    out, cv = copy(HERE / "0.1.0/paper"), GRIDS["paper"].methods["irbl"].cv
    as_before = IRBL(cv=cv, trusted_sample="random")
    run_grid(replace(GRIDS["paper"], methods={"irbl": as_before}), out, progress=False)
    assert fitted == set()
    with pytest.raises(ValueError, match="another method irbl"):
        run_grid(replace(GRIDS["paper"], methods={"irbl": IRBL(cv=cv, tol=1)}), out)


def test_stale_fits_are_named_set_aside_and_computed_again(copy, fitted, monkeypatch):
    change = _stale.Change("0.2.0", r"RLL\(", "RLL's loss was mended")
    monkeypatch.setattr(_stale, "CHANGES", [change])
    out, before = copy(HERE / "0.1.0/paper"), read_runs(HERE / "0.1.0/paper")
    with pytest.warns(UserWarning, match=r"4 fits .* are stale.*method rll.*loss was mended"):
        run_grid(GRIDS["paper"], out, progress=False)
    assert fitted == {(0.3, "rll"), (0.8, "rll")}
    aside = pd.read_csv(out / "stale-0.1.0.csv")
    assert len(aside) == len(aside.merge(before.query("method == 'rll'"))) == 4
    fitted.clear()
    run_grid(GRIDS["paper"], out, progress=False)
    assert fitted == set()


def test_stale_fits_are_not_borrowed(tmp_path, fitted, monkeypatch):
    monkeypatch.setattr(_stale, "CHANGES", [_stale.Change("0.2.0", r"RLL\(", "mended")])
    run_grid(GRIDS["paper"], tmp_path, progress=False, reuse=HERE / "0.1.0/paper")
    assert (0.3, "rll") in fitted


@pytest.mark.parametrize(
    ("name", "stale"), [("paper", set()), ("own", set()), ("logistic", {"irbl", "glc", "auto"})]
)
def test_of_the_last_release_only_the_changed_defaults_are_stale(name, stale):
    folder = HERE / "0.3.0" / name
    assert set(read_runs(folder)["method"]) - set(current(folder)["method"]) == stale


def test_own_code_that_calls_a_changed_default_is_stale():
    class Inside(TrustedOnly):
        def fit(self, X, y, sample_quality=None):
            return IRBL().fit(X, y, sample_quality)

    parts = {"method mine": Inside()}
    stored = {"method mine": describe(Inside())}
    assert list(_comparison.stale(stored, parts, "0.3.0")) == ["method mine"]
    assert not _comparison.stale(stored, parts, "0.4.0")
