"""A fit that two methods need is made once, and no other fit is taken for it."""

import functools
import time

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from irbl_lib import GLC, AutoBiquality, SGDLogistic, TrustedOnly, UntrustedOnly
from irbl_lib._utils import sharing
from irbl_lib._utils.wrapped import fit_clone
from irbl_lib.experiments import Grid, paper_methods, read_runs, run_grid
from irbl_lib.experiments.grid._dataset import Dataset
from irbl_lib.learners import Logistic
from irbl_lib.noise import ncar
from oracles import logistic

X, Y = np.eye(6), np.array([0, 0, 0, 1, 1, 1])


def fits_of(learner, methods, monkeypatch, q=(0.5,)):
    calls, targets = [], learner._targets
    monkeypatch.setattr(learner, "_targets", lambda *given: calls.append(1) or targets(*given))
    run_grid(Grid(["diabetes"], methods, {"ncar": ncar}, learner(), [0.1], q), progress=False)
    return len(calls)


def test_glc_and_untrusted_only_share_their_model(monkeypatch):
    methods = {"glc": paper_methods()["glc"], "untrusted": UntrustedOnly()}
    assert fits_of(SGDLogistic, methods, monkeypatch) == 3  # f_U, GLC's final model, and clean


def test_a_learner_without_chance_fits_the_trusted_rows_once_for_all_q(monkeypatch):
    assert fits_of(Logistic, {"trusted": TrustedOnly()}, monkeypatch, q=[0, 0.5, 1]) == 2


@pytest.mark.filterwarnings("ignore:No best-epoch score for auto")
@pytest.mark.parametrize("learner", [SGDLogistic(), Logistic()])
def test_sharing_changes_no_result(learner, monkeypatch):
    methods = paper_methods() | {"auto": AutoBiquality()}
    del methods["rll"]
    grid = Grid(["breast"], methods, learner=learner, p=[0.02, 0.1], q=[0, 0.6])
    shared = run_grid(grid, progress=False)
    monkeypatch.setattr(sharing, "_key", lambda *_: None)
    assert run_grid(grid, progress=False).equals(shared)


def fit(model=None, X=X, y=Y, seed=0, **per_row):
    model = LogisticRegression() if model is None else model
    return fit_clone(model, X, y, np.random.default_rng(seed), **per_row)


@pytest.mark.parametrize(
    "other",
    [
        {"model": logistic(C=2)},
        {"X": X[[1, 0, 2, 3, 4, 5]]},
        {"X": sparse.csr_array(X[::-1])},
        {"y": 1 - Y},
        {"seed": 1},
        {"sample_weight": np.arange(6.0)},
    ],
)
def test_a_fit_that_differs_in_anything_is_made(other):
    with sharing.SharedFits().cell():
        assert fit() is fit() is not fit(**other)
        assert fit(**other) is fit(**other)
    assert fit() is not fit()


@pytest.mark.parametrize(
    "case",
    [
        {"X": pd.DataFrame(X)},
        {"model": HistGradientBoostingClassifier(max_iter=1), "X": np.where(X, np.nan, X)},
        {"model": make_pipeline(FunctionTransformer(lambda rows: rows), LogisticRegression())},
    ],
)
def test_what_cannot_be_compared_is_fitted_anew(case):
    with sharing.SharedFits().cell():
        assert fit(**case) is not fit(**case)


def test_a_fit_is_let_go_after_a_cell_that_did_not_use_it():
    shared, models = sharing.SharedFits(), []
    for seed in (0, 0, 1, 0):
        with shared.cell():
            models.append(fit(seed=seed))
    assert models[0] is models[1] is not models[3]


def test_a_shared_fit_counts_in_the_time_of_each_method_that_uses_it(monkeypatch):
    clock, fit = [0.0], Logistic.fit

    def takes_a_second(*arguments, **keywords):
        clock[0] += 1
        return fit(*arguments, **keywords)

    monkeypatch.setattr(Logistic, "fit", functools.wraps(fit)(takes_a_second))
    monkeypatch.setattr(time, "process_time", lambda: clock[0])
    methods = {"untrusted": UntrustedOnly(), "glc": GLC(trusted_sample="random")}
    grid = Grid(["diabetes"], methods, {"ncar": ncar}, Logistic(), [0.1], [0.5])
    assert run_grid(grid, progress=False, timed=True)["fit_seconds"].tolist() == [1, 2, 1]
    assert clock == [3]


def test_a_folder_lends_the_sets_that_are_the_same_and_not_the_others(tmp_path):
    def grid(rows):
        spam = Dataset.load("spam")
        sets = ["breast", Dataset("spam", spam.X[::rows], spam.y[::rows])]
        return Grid(sets, {"trusted": TrustedOnly()}, {"ncar": ncar}, p=[0.1], q=[1])

    run_grid(grid(2), tmp_path, progress=False)
    marked = read_runs(tmp_path).assign(accuracy=-1.0)
    marked.to_csv(tmp_path / "runs.csv", index=False)
    runs = run_grid(grid(3), reuse=tmp_path, progress=False)
    assert (runs["accuracy"] < 0).tolist() == (runs["dataset"] == "breast").tolist()
