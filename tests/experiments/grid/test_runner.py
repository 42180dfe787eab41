import dataclasses
import json
import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, balanced_accuracy_score, log_loss, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import IRBL, RLL, Mixed, SGDLogistic, TrustedOnly, noise
from irbl_lib.experiments import Dataset, Grid, GridError, _output, read_runs, run_grid
from irbl_lib.experiments.grid import _runner, _trial
from irbl_lib.experiments.grid._protocol import Cell, paper_methods, with_learner
from irbl_lib.experiments.grid._scores import score
from irbl_lib.experiments.grid._trial import Repetition, Trial
from irbl_lib.learners import Logistic

run = partial(run_grid, progress=False)
SMALL = Grid(["diabetes"], {"mixed": Mixed()}, {"ncar": noise.ncar}, p=[0.1], q=[0.2, 0.8])
small = partial(dataclasses.replace, SMALL)


@pytest.fixture
def cells_run(monkeypatch):
    seen = []

    def spy(task, data):
        seen.append((task.cell.q, *task.methods))
        return _trial.run_task(task, data)

    monkeypatch.setattr(_runner, "run_task", spy)
    return seen


def test_a_fit_depends_only_on_its_own_cell():
    whole = run(Grid(["breast", "diabetes"], p=[0.02, 0.1], q=[0, 0.3], seeds=[0, 1]))
    methods, noises = {"irbl": paper_methods()["irbl"]}, {"nnar": noise.nnar}
    alone = run(Grid(["diabetes"], methods, noises, p=[0.1], q=[3 * 0.1], seeds=[1]))
    assert len(whole.merge(alone)) == len(alone) == 2
    assert whole.groupby("seed")["accuracy"].mean().is_unique
    assert (whole["accuracy_best_epoch"] >= whole["accuracy"]).all()


def test_a_trial_follows_the_protocol():
    data = Dataset.load("diabetes")
    shared = Repetition(data, 0, SGDLogistic())
    trial, part = Trial(shared, Cell("diabetes", "ncar", 0.25, 0.0, 0), noise.ncar), shared.split
    assert (len(part.y), len(part.y_test), trial.trusted.sum()) == (614, 154, 153)
    assert part.y_test.mean() == pytest.approx(268 / 768, abs=0.005)
    np.testing.assert_array_equal(trial.y[trial.trusted], part.y[trial.trusted])
    assert (trial.y != part.y)[~trial.trusted].mean() == pytest.approx(0.5, abs=0.07)

    model = trial.fit(with_learner(paper_methods()["irbl"], SGDLogistic()))
    assert len({fold.random_state for fold, _ in model.trusted_estimator_.folds}) == 5
    stages = [
        accuracy_score(part.y_test, p) for p in model.final_estimator_.staged_predict(part.X_test)
    ]
    balanced = balanced_accuracy_score(part.y_test, model.predict(part.X_test))
    proba = model.predict_proba(part.X_test)
    by_proba = log_loss(part.y_test, proba), roc_auc_score(part.y_test, proba[:, 1])
    scores = score(model, part.X_test, part.y_test, shared.classes, 7)
    assert scores == pytest.approx((stages[-1], balanced, max(stages), *by_proba, 7), abs=1e-6)


def test_with_many_classes_and_ties_the_auc_is_scikit_learns():
    X, y = load_iris(return_X_y=True)
    model = DecisionTreeClassifier(max_depth=2).fit(X[:, :2], y)
    expected = roc_auc_score(y, model.predict_proba(X[:, :2]), multi_class="ovr")
    assert score(model, X[:, :2], y, np.arange(3), 0).auc == pytest.approx(expected, abs=1e-6)


def test_times_are_stored_and_come_only_when_asked_for(tmp_path):
    assert "fit_seconds" not in run(SMALL, tmp_path)
    assert (read_runs(tmp_path, timed=True)["fit_seconds"] >= 0).all()
    assert run(SMALL, tmp_path, timed=True).equals(read_runs(tmp_path, timed=True))


def test_a_method_without_probabilities_has_no_log_loss():
    runs = run(small(learner=LinearSVC()))
    assert runs[["log_loss", "auc"]].isna().all(axis=None)
    assert (runs["accuracy"] > 0.5).all()


def test_each_noise_may_have_its_own_qualities_and_trusted_rows():
    def class_one(y, X, share, seed):
        return (y == 1) & (np.arange(len(y)) % 2 == 0)

    noises, q = {"fair": noise.ncar, "picked": noise.ncar}, {"fair": [0, 1], "picked": [0.5]}
    grid = small(methods={"trusted": TrustedOnly()}, noises=noises, q=q, learner=Logistic())
    runs = run(dataclasses.replace(grid, trusted_rows={"picked": class_one}))
    alone = runs.query("method == 'trusted'")
    assert alone[["noise", "q"]].to_numpy().tolist() == [["fair", 0], ["fair", 1], ["picked", 0.5]]
    assert (alone["balanced_accuracy"] == 0.5).tolist() == [False, False, True]
    with pytest.raises(ValueError, match="no sequence of qualities for the noise 'picked'"):
        dataclasses.replace(grid, q={"fair": [0]})


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"methods": {"rll": RLL()}, "learner": DecisionTreeClassifier()}, "'rll'.*only SGDLog"),
        ({"methods": {"irbl": IRBL()}, "learner": LinearSVC()}, "'irbl'.*no predict_proba"),
        ({"methods": {"bad": IRBL(cv=1)}}, "'bad'.*cv must be"),
        ({"datasets": ["diabetes", "vehicle"]}, "only two classes.*vehicle has more"),
    ],
)
def test_a_pairing_that_cannot_work_is_refused_before_any_fit(change, cause, cells_run, tmp_path):
    with pytest.raises(ValueError, match=cause):
        run(small(**change), tmp_path / "out")
    assert not cells_run
    assert not (tmp_path / "out").exists()


def test_a_method_without_the_best_epoch_score_is_told_so():
    with pytest.warns(UserWarning, match="No best-epoch score for plain: .*final_estimator_"):
        run(small(methods={"mixed": Mixed(), "plain": LogisticRegression()}))


def test_the_run_says_how_many_fits_it_reused_or_why_not(tmp_path, capsys, monkeypatch):
    def said(grid, folder=tmp_path):
        run(grid, reuse=folder)
        return capsys.readouterr().out

    run(SMALL, tmp_path)
    more = said(small(methods={"mixed": Mixed(), "mine": TrustedOnly()}))
    assert f"Reused 4 fits from {tmp_path}; 2 are left to make" in more
    assert "Not in that folder: 'method mine'" in more
    other = said(small(methods={"mixed": Mixed(equal_weight=True)}))
    assert "Reused 2 fits" in other
    assert "(other settings, code or data): 'method mixed'" in other
    assert "is no finished result folder" in said(SMALL, tmp_path / "typo")
    versions = _output.versions()
    monkeypatch.setattr(_output, "versions", lambda: versions | {"python": "3.99"})
    assert "Reused 4 fits" in said(SMALL)
    monkeypatch.setattr(_output, "versions", lambda: versions | {"numpy": "99"})
    assert f"made with numpy {versions['numpy']} (you have 99)" in said(SMALL)


def test_a_method_that_misnames_the_mask_is_told_so():
    class Misnamed(TrustedOnly):
        def fit(self, X, y, trusted):
            return super().fit(X, y, trusted)

    with pytest.raises(GridError, match="Its fit takes no sample_quality"):
        run(small(methods={"mine": Misnamed()}))


def test_other_trusted_rows_are_another_noise(tmp_path):
    run(SMALL, tmp_path)
    with pytest.raises(ValueError, match="another noise ncar"):
        run(small(trusted_rows={"ncar": lambda y, *_: np.arange(len(y)) < 50}), tmp_path)


def test_gaps_and_scales_come_from_the_training_rows_alone():
    X = [[1, 7], [np.nan, 7], [3, 7], [np.nan, 7], [100, 8]]
    part = Repetition(Dataset("tiny", X, [0, 1, 0, 1, 0], test=[0, 0, 0, 1, 1]), 0, None).split
    unit = np.std([1, 2, 3])
    np.testing.assert_allclose(part.X, [[-1 / unit, 0], [0, 0], [1 / unit, 0]], rtol=1e-6)
    np.testing.assert_allclose(part.X_test, [[0, 0], [98 / unit, 1]], rtol=1e-6)


def test_your_own_data_noise_and_classifier_join_in():
    X = np.linspace(-1, 1, 200)[:, None]
    grid = Grid(
        [Dataset("line", X, np.where(X[:, 0] > 0, "up", "down"))],
        {"plain": LogisticRegression(), "irbl": IRBL(), "own": TrustedOnly(DummyClassifier())},
        {"invert": lambda y: 1 - y},
        learner=LogisticRegression(),
        p=[0.2],
        q=[0],
    )
    runs = run(grid).set_index("method")
    assert runs["accuracy"].round(0).to_dict() == {"plain": 0, "irbl": 1, "own": 0, "clean": 1}
    assert runs["accuracy_best_epoch"].isna().all()


def test_only_what_is_lacking_is_run(tmp_path, cells_run):
    run(small(q=[0.2]), tmp_path)
    larger = small(methods={"mixed": Mixed(), "trusted": TrustedOnly()})
    runs = run(larger, tmp_path)
    run(SMALL, tmp_path)
    run(larger, tmp_path)
    assert cells_run == [
        (0.2, "mixed", "clean"),
        (0.2, "trusted"),
        (0.8, "mixed", "trusted", "clean"),
    ]
    pd.testing.assert_frame_equal(runs, run(larger))
    pd.testing.assert_frame_equal(runs, read_runs(tmp_path))


def test_a_finished_folder_needs_no_checkpoint_and_lends_only_like_results(tmp_path, cells_run):
    runs = run(SMALL, tmp_path / "a")
    (tmp_path / "a/checkpoint.sqlite").unlink()
    pd.testing.assert_frame_equal(run(SMALL, tmp_path / "a"), runs)
    pd.testing.assert_frame_equal(run(SMALL, tmp_path / "b", reuse=tmp_path / "a"), runs)
    assert len(cells_run) == 2
    run(small(learner=SGDLogistic(epochs=1)), tmp_path / "c", reuse=tmp_path / "a")
    assert len(cells_run) == 4


@pytest.mark.parametrize("keep_checkpoint", [True, False])
@pytest.mark.parametrize(
    ("change", "name"),
    [
        ({"learner": SGDLogistic(epochs=3)}, "learner"),
        ({"methods": {"mixed": TrustedOnly()}}, "method mixed"),
        ({"noises": {"ncar": noise.nnar}}, "noise ncar"),
        ({"datasets": [Dataset("diabetes", np.eye(100), np.arange(100) % 2)]}, "data set diabetes"),
    ],
)
def test_other_settings_are_refused_and_nothing_is_lost(tmp_path, change, name, keep_checkpoint):
    runs = run(SMALL, tmp_path)
    if not keep_checkpoint:
        (tmp_path / "checkpoint.sqlite").unlink()
    with pytest.raises(ValueError, match=f"made with another {name}"):
        run(small(**change), tmp_path)
    pd.testing.assert_frame_equal(read_runs(tmp_path), runs)


def test_another_format_version_is_refused(tmp_path):
    run(SMALL, tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps({**manifest, "format_version": 99}))
    for attempt in (partial(run, SMALL), read_runs):
        with pytest.raises(ValueError, match="format version 99"):
            attempt(tmp_path)
    with closing(sqlite3.connect(tmp_path / "checkpoint.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 98")
    with pytest.raises(ValueError, match="format version 98"):
        run(SMALL, tmp_path)


@pytest.mark.parametrize(
    ("lines", "more", "kept"), [(3, 0, 2), (3, 20, 2), (4, -3, 3), (0, 9, 0), (0, 0, 0)]
)
def test_a_cut_file_is_named_and_only_its_lost_fits_are_repeated(
    tmp_path, cells_run, lines, more, kept
):
    runs, path = run(SMALL, tmp_path), tmp_path / "runs.csv"
    (tmp_path / "checkpoint.sqlite").unlink()
    text = path.read_text().splitlines(keepends=True)
    path.write_text("".join(text[:lines]) + text[lines][:more])
    with pytest.raises(ValueError, match=f"is cut off after {kept} whole rows"):
        read_runs(tmp_path)
    cells_run.clear()
    with pytest.warns(UserWarning, match="is cut off"):
        pd.testing.assert_frame_equal(run(SMALL, tmp_path), runs)
    assert sum(len(cell) - 1 for cell in cells_run) == 4 - kept


def test_a_short_file_of_the_first_release_draws_a_warning(tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "release/0.1.0/paper", tmp_path, dirs_exist_ok=True)
    read_runs(tmp_path).head(9).to_csv(tmp_path / "runs.csv", index=False)
    with pytest.warns(UserWarning, match="9 of 28 fits: it is cut off"):
        read_runs(tmp_path)


def test_a_strangers_runs_file_is_not_overwritten(tmp_path):
    (tmp_path / "runs.csv").write_text("mine")
    with pytest.raises(ValueError, match="not a result folder"):
        run(SMALL, tmp_path)
    assert (tmp_path / "runs.csv").read_text() == "mine"


def test_failures_are_reported_and_the_rest_is_kept(tmp_path, cells_run):
    def fragile(y, quality):
        return y if quality < 0.5 else y[:3]

    grid = small(
        methods={"mixed": Mixed(), "bad": Mixed(SGDLogistic(epochs=0))}, noises={"fragile": fragile}
    )
    with pytest.raises(
        GridError, match=r"bad on diabetes, fragile, p=0.1, q=0.2.*epochs must"
    ) as caught:
        run(grid, tmp_path)
    assert "labels of shape (3,)" in str(caught.value)
    assert len(caught.value.failures) == 4
    assert read_runs(tmp_path)["method"].tolist() == ["mixed", "clean"]
    run(dataclasses.replace(grid, methods={"mixed": Mixed(), "bad": IRBL()}, q=[0.2]), tmp_path)
    assert cells_run[-1] == (0.2, "bad")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"datasets": "spam"}, "datasets must be a sequence"),
        ({"q": [0.1, 0.1]}, "distinct values of q"),
        ({"seeds": []}, "distinct values of seed"),
        ({"p": [0.1, 5]}, "or else counts of rows"),
        ({"p": [2.5]}, "or else counts of rows"),
        ({"methods": {"clean": Mixed()}}, "'clean' is taken"),
        ({"methods": [Mixed()]}, "must have names"),
        ({"methods": {"=1+1": Mixed()}}, "would not stay text"),
        ({"methods": {"m": Mixed}}, "not the class Mixed"),
        ({"datasets": [(np.eye(2), [0, 1])]}, "a name, or a Dataset"),
        ({"noises": {"n": lambda y, q=1: y}}, "is given quality, not q"),
    ],
)
def test_a_bad_grid_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        small(**change)


def test_noise_keeps_what_was_bound_to_it_and_may_not_invent_a_class():
    untouched = run(small(noises={"n": partial(noise.ncar, quality=1)}))
    pd.testing.assert_frame_equal(untouched, run(small(noises={"n": lambda y: y})))
    with pytest.raises(GridError, match="made the label 2"):
        run(small(noises={"n": lambda y: y + 1}))


def test_a_pipeline_gets_the_grids_learner_and_the_best_epoch_score():
    learner = SGDLogistic(random_state=0)
    methods = {"bare": Mixed(), "piped": make_pipeline("passthrough", Mixed())}
    runs = run(small(methods=methods, learner=make_pipeline("passthrough", learner)))
    scores = runs.set_index("method")[["accuracy", "accuracy_best_epoch"]]
    assert scores.loc["bare"].to_numpy().tolist() == scores.loc["piped"].to_numpy().tolist()
    assert scores.notna().all(axis=None)


def test_a_column_far_from_zero_keeps_its_digits():
    np.testing.assert_array_equal(
        Dataset("d", 1.7e9 + np.c_[[0, 1, 2]], [0, 1, 0]).X.ravel(), [0, 1, 2]
    )


@pytest.mark.parametrize("test", [[-1, 0, 0], ["train", "test", "test"], [1, 1, 1]])
def test_a_doubtful_test_mask_is_refused(test):
    with pytest.raises(ValueError, match="True or 1 on the test rows"):
        Dataset("d", np.eye(3), [0, 1, 0], test=test)
