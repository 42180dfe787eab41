"""The study across learners: its rivals, its tuned learner, and its shared noise."""

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.semi_supervised import SelfTrainingClassifier

from irbl_lib.experiments import Dataset, study_grid
from irbl_lib.experiments.grid._trial import Repetition, Trial
from irbl_lib.experiments.learners import _problems
from irbl_lib.experiments.learners._learners import _Bins, _Logistic, _TunedLogistic, learners
from irbl_lib.experiments.learners._rivals import _IRBL2, _KPDR, _SelfTraining
from oracles import logistic


@pytest.mark.parametrize("method", [_IRBL2, _KPDR])
@pytest.mark.parametrize("calibration", [None, "isotonic"])
def test_a_successor_recovers_the_ratio_of_two_known_densities(method, calibration):
    """Each side is two Gaussians, with other means and other class shares than the other side's."""
    rng, trusted = np.random.default_rng(0), np.arange(60_000) < 20_000
    means, share_of_ones = np.array([[-0.2, 0.6], [-0.5, 0.5]]), np.array([0.5, 0.4])
    side = trusted.astype(int)
    y = (rng.random(60_000) < share_of_ones[side]).astype(int)
    x = rng.normal(means[side, y])

    def density(side):
        prior = np.where(y, share_of_ones[side], 1 - share_of_ones[side])
        return prior * norm.pdf(x, means[side, y])

    model = method(calibration=calibration).fit(x[:, None], y, trusted)
    usual = ~trusted & (np.abs(x) < 2)
    ratio = (density(1) / density(0))[usual]
    assert np.ptp(ratio) > 1  # so that no constant weight would pass
    assert (
        np.abs(model.sample_weight_[usual] / ratio - 1).mean() < 0.06
    )  # isotonic steps are coarse
    assert (model.sample_weight_[trusted] == 1).all()


def test_self_training_is_scikit_learns_and_reads_no_untrusted_label(biquality_data):
    X, y, trusted, _ = biquality_data()
    theirs = SelfTrainingClassifier(LogisticRegression()).fit(X, np.where(trusted, y, -1))
    for labels in y, np.where(trusted, y, 1 - y):
        ours = _SelfTraining(LogisticRegression()).fit(X, labels, trusted)
        np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(X))


def test_the_tuned_penalty_is_strong_on_noise_and_weak_on_a_sharp_boundary():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 20))
    assert _TunedLogistic().fit(X, rng.integers(2, size=200)).C == 0.01
    assert _TunedLogistic().fit(X[:, :2], rng.random(200) < expit(30 * X[:, 0])).C >= 10


def test_on_words_the_penalty_is_scikit_learns_at_a_hundred_times_the_c():
    X = sparse.random(80, 30, density=0.2, format="csr", random_state=0)
    y = np.arange(80) % 2
    theirs = logistic(C=10, tol=1e-8).fit(X, y)
    np.testing.assert_allclose(_Logistic(0.1, tol=1e-8).fit(X, y).coef_, theirs.coef_, atol=1e-3)


def test_bins_keep_few_values_apart_and_hold_equal_shares_of_many():
    X = np.column_stack([np.arange(100) == 7, np.arange(100) ** 2]).astype(float)
    binned = _Bins(4).fit_transform(X)
    assert (binned[:, 0] == X[:, 0]).all()
    assert np.bincount(binned[:, 1].astype(int)).tolist() == [25] * 4


def test_every_learner_gets_the_same_trusted_rows_and_the_same_labels():
    def problems(name):
        grid = study_grid(f"learners/{name}", ["diabetes"])
        shared = Repetition(grid.datasets[0], 0, grid.learner)
        trials = [
            Trial(shared, cell, grid.noises[cell.noise], grid.trusted_rows.get(cell.noise))
            for cell in grid.cells()
        ]
        return np.array([[trial.y, trial.trusted] for trial in trials])

    first, *others = map(problems, learners())
    assert all((each == first[: len(each)]).all() for each in others)
    assert (first[:, 1].sum(axis=1) == 100).all()


def test_easy_rows_are_far_from_the_boundary_in_each_class():
    rng = np.random.default_rng(0)
    y = (np.arange(1000) < 300).astype(int)
    X = rng.normal(y)[:, None]
    trusted = _problems._easy_rows(y, X, 0.1, 0)
    assert np.bincount(y[trusted]).tolist() == [70, 30]
    assert X[trusted & (y == 1)].min() >= np.median(X[y == 1])
    assert X[trusted & (y == 0)].max() <= np.median(X[y == 0])


def test_a_set_is_whole_unless_it_is_very_large():
    assert len(_problems.prepared(Dataset.load("musk")).y) == 6598
    y = np.arange(40_000) % 10 == 0
    data = _problems.prepared(Dataset("large", np.ones((40_000, 1)), y))
    assert (np.count_nonzero(~data.test), np.count_nonzero(data.test)) == (20_000, 5000)
    assert data.y[~data.test].mean() == pytest.approx(0.1, abs=0.001)


def test_more_untrusted_rows_only_add_rows_and_both_counts_are_exact():
    def labels(others):
        grid = study_grid(f"sizes/logistic-{others}", ["spam"])
        shared = Repetition(grid.datasets[0], 0, grid.learner)
        trials = [Trial(shared, cell, grid.noises[cell.noise]) for cell in grid.cells()]
        assert all(trial.trusted.sum() == trial.cell.p for trial in trials)
        return np.array([np.where(trial.trusted, np.nan, trial.y) for trial in trials])

    few, more, every = map(labels, ["500", "2500", "all"])
    assert set(np.isfinite(few).sum(axis=1)) == {500}
    assert set(np.isfinite(more).sum(axis=1)) == {2500}
    for part, whole in (few, more), (more, every):
        assert (part == whole)[np.isfinite(part)].all()


@pytest.mark.parametrize(
    ("name", "message"),
    [("learners", "Choose from: learners/sgd, learners/log"), ("table1", "no study with a grid")],
)
def test_an_unknown_grid_gets_the_choices(name, message):
    with pytest.raises(ValueError, match=message):
        study_grid(name, ["diabetes"])
