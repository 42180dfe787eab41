"""No table mixes results from before and after a change."""

import json
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import ModuleType

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.pipeline import make_pipeline

import irbl_lib
from irbl_lib import TrustedOnly, datasets, noise
from irbl_lib.experiments import Dataset, Grid, Options, _output, both_papers, read_runs, run_grid
from irbl_lib.experiments.grid._pieces import run_pieces
from irbl_lib.learners import Logistic


def small(methods, data="diabetes", learner=None):
    return Grid([data], methods, {"ncar": noise.ncar}, learner or Logistic(), [0.2], [0.5])


def run(grid, out, **options):
    return run_grid(grid, out, progress=False, **options)


class Reading(TrustedOnly):
    """Uses as many columns as a file says, and logs that it has."""

    def __init__(self, estimator=None, random_state=None, folder=""):
        super().__init__(estimator, random_state)
        self.folder = folder

    def fit(self, X, y, sample_quality=None):
        width = int(Path(self.folder, "width.txt").read_text())
        with Path(self.folder, "log.txt").open("a+") as log:
            log.write("fitted\n")
        return super().fit(X * (np.arange(X.shape[1]) < width), y, sample_quality)


class TestGrid:
    def test_the_library_is_sealed(self):
        assert _output.versions()["irbl_lib"] == irbl_lib.__version__, "See `make seal`."

    def test_a_renamed_column_stops_it(self, tmp_path):
        data = datasets.load("diabetes")
        table = data.data.set_axis(list("abcdefgh"), axis=1).assign(word="text")
        learner = make_pipeline(make_column_transformer(("passthrough", ["b"])), Logistic())
        swapped = table.rename(columns={"a": "b", "b": "a"})
        first, second = (
            small({"t": TrustedOnly()}, Dataset("mine", each, data.target), learner)
            for each in (table, swapped)
        )
        run(first, tmp_path / "out")
        with pytest.raises(ValueError, match=r"another columns of mine: .'a: .*, and now .'b: "):
            run(second, tmp_path / "out")
        borrowed = run(second, None, reuse=tmp_path / "out")
        pd.testing.assert_frame_equal(borrowed, run(second, None))

    @pytest.mark.parametrize("keeps_checkpoint", [True, False])
    def test_a_changed_file_stops_it(self, tmp_path, keeps_checkpoint, capsys):
        grid, out = small({"own": Reading(folder=str(tmp_path))}), tmp_path / "out"
        (tmp_path / "width.txt").write_text("8")
        before = run(grid, out)
        (tmp_path / "log.txt").write_text("")
        if not keeps_checkpoint:
            (out / "checkpoint.sqlite").unlink()
        run(grid, out)
        assert (tmp_path / "log.txt").read_text() == ""
        (tmp_path / "width.txt").write_text("01")
        with pytest.raises(ValueError, match=r"other contents of .*width\.txt"):
            run(grid, out)
        assert not run(grid, None, reuse=out).equals(before)
        assert "Reused no fit" in capsys.readouterr().out
        pd.testing.assert_frame_equal(read_runs(out), before, check_dtype=False)

    def test_another_version_of_a_package_stops_it(self, tmp_path, monkeypatch):
        run(small({"t": TrustedOnly()}), tmp_path)
        manifest, now = (tmp_path / "manifest.json").read_text(), _output.versions()
        monkeypatch.setattr(_output, "versions", lambda: now | {"scipy": "99.0"})
        with pytest.raises(ValueError, match=r"made with scipy [\d.]+ \(you have 99.0\)"):
            run(small({"t": TrustedOnly(), "new": TrustedOnly()}), tmp_path)
        assert (tmp_path / "manifest.json").read_text() == manifest

    def test_so_does_a_package_that_only_the_method_uses(self, tmp_path, monkeypatch):
        package = ModuleType("boosters")
        package.__version__, package.__file__ = "1.0", "/site-packages/boosters.py"
        monkeypatch.setitem(sys.modules, "boosters", package)
        learner = type("Booster", (Logistic,), {"__module__": "boosters"})()
        run(small({"t": TrustedOnly()}, learner=learner), tmp_path)
        package.__version__ = "2.0"
        with pytest.raises(ValueError, match=r"boosters 1.0 \(you have 2.0\)"):
            run(small({"t": TrustedOnly()}, learner=learner), tmp_path)

    def test_an_edit_to_the_library_stops_it(self, tmp_path):
        run(Grid(["diabetes"], p=[0.1], q=[0.5]), tmp_path / "out")
        copy = shutil.copytree(Path(irbl_lib.__file__).parent, tmp_path / "irbl_lib")
        source = copy / "biquality" / "_irbl.py"
        source.write_bytes(source.read_bytes().replace(b"clip(0, self.max_weight)", b"clip(0, 1)"))
        program = (
            "from irbl_lib.experiments import *;"
            "run_grid(Grid(['diabetes'], p=[0.1], q=[0.5, 1]), 'out')"
        )
        done = subprocess.run(
            [sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True
        )
        assert "a library whose code was edited" in done.stderr


def total(values, times=1):
    return pd.DataFrame(
        {"total": [times * int(np.sum(values))], "draw": [np.random.default_rng().random()]}
    )


def from_file(path):
    return total([int(Path(path).read_text())])


def pieces(out, *calls):
    return run_pieces(calls, out, Options())


class TestPieces:
    def test_the_same_call_is_not_made_again(self, tmp_path):
        first, second = (pieces(tmp_path, partial(total, [1, 2])) for _ in range(2))
        pd.testing.assert_frame_equal(first, second)

    def test_other_data_and_keywords_are_computed_again(self, tmp_path):
        values = np.zeros(5000, dtype=int)  # so long that its repr leaves the middle out
        pieces(tmp_path, partial(total, values))
        values[2500] = 3
        found = pieces(tmp_path, partial(total, values), partial(total, values, times=2))
        assert found["total"].tolist() == [3, 6]

    def test_an_edited_function_is_computed_again(self, tmp_path):
        edits = [lambda: total([1]), lambda: total([2])]
        assert [pieces(tmp_path, partial(each))["total"].item() for each in edits] == [1, 2]

    def test_a_changed_file_is_read_again(self, tmp_path):
        for number in 1, 20:
            (tmp_path / "number.txt").write_text(str(number))
            found = pieces(tmp_path, partial(from_file, str(tmp_path / "number.txt")))
            assert found["total"].item() == number

    def test_other_versions_compute_again(self, tmp_path, monkeypatch):
        first, now = pieces(tmp_path, partial(total, [1])), _output.versions()
        monkeypatch.setattr(_output, "versions", lambda: now | {"numpy": "99"})
        assert not pieces(tmp_path, partial(total, [1])).equals(first)

    def test_a_study_follows_its_data(self, tmp_path, monkeypatch):
        monkeypatch.setattr(both_papers, "_TARGETS_A_SEED", 1)
        options, load = Options(("house_votes",), seeds=1), datasets.load

        def study():
            both_papers.reproduce(tmp_path, options)
            data = json.loads((tmp_path / "manifest.json").read_text())["data"]
            return data, (tmp_path / "runs.csv").read_text()

        def with_other_labels(name):
            data = load(name)
            data.target[:] = np.roll(data.target.to_numpy(), 1)
            return data

        before = study()
        monkeypatch.setattr(datasets, "load", with_other_labels)
        after = study()
        assert before[0] != after[0]
        assert before[1] != after[1]
