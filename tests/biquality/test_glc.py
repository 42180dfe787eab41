import numpy as np
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_blobs
from sklearn.ensemble import ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from irbl_lib import GLC, Mixed, SGDLogistic, TrustedOnly
from irbl_lib.learners import Logistic
from oracles import logistic

MATRIX = np.array([[0.4, 0.6, 0.0], [0.1, 0.8, 0.1], [0.0, 0.3, 0.7]])


@pytest.mark.parametrize("base", [None, LogisticRegression()])
def test_rows_of_the_matrix_are_true_classes_and_the_model_undoes_them(base):
    X, truth = make_blobs(6000, centers=[[-9, 0], [0, 9], [9, 0]], random_state=0)
    rng, trusted = np.random.default_rng(0), np.arange(6000) < 60
    y = np.where(trusted, truth, rng.multinomial(1, MATRIX[truth]).argmax(axis=1))
    model = GLC(base).fit(X, y, trusted)
    np.testing.assert_allclose(model.transition_matrix_, MATRIX, atol=0.04)
    assert model.predict_proba(X)[range(6000), truth].mean() > 0.95
    assert Mixed().fit(X, y, trusted).score(X, truth) < 0.8


def test_em_reaches_the_optimum_of_the_direct_loss(biquality_data):
    X, y, trusted, _ = biquality_data()
    direct = GLC(Logistic(C=1e6, tol=1e-8)).fit(X, y, trusted)
    em = GLC(logistic(C=1e6, tol=1e-8), tol=1e-7, max_iter=500).fit(X, y, trusted)
    assert direct.n_iter_ == 1 < em.n_iter_ < 500
    np.testing.assert_allclose(em.predict_proba(X), direct.predict_proba(X), atol=1e-3)


def test_the_papers_learner_gets_the_corrected_loss_through_a_pipeline(biquality_data):
    X, y, trusted, _ = biquality_data()
    learner = make_pipeline(StandardScaler(), SGDLogistic(random_state=0))
    model = GLC(learner).fit(X, y, trusted)
    likelihood = np.where(trusted[:, None], np.eye(2)[y], model.transition_matrix_[:, y].T)
    learner.fit(X, y, sgdlogistic__label_likelihood=likelihood)
    np.testing.assert_allclose(model.predict_proba(X), learner.predict_proba(X))


def test_a_wrapper_around_our_learner_is_not_tuned_to_the_wrong_labels(biquality_data):
    X, y, trusted, truth = biquality_data(rates=(0.8, 0.8))
    wrapped = CalibratedClassifierCV(Logistic(), cv=2)
    assert GLC(wrapped, max_iter=3).fit(X, y, trusted).score(X, truth) > 0.8


@pytest.mark.parametrize("forest", [RandomForestClassifier, ExtraTreesClassifier])
@pytest.mark.parametrize("size", [5, 19, 20, 120])
def test_a_forests_em_grows_at_most_twice_its_trees(forest, size, biquality_data, monkeypatch):
    grown, fit = [], forest.fit

    def counted(self, X, y, sample_weight=None):
        grown.append(0 if sample_weight is None else self.n_estimators)
        return fit(self, X, y, sample_weight)

    monkeypatch.setattr(forest, "fit", counted)
    X, y, trusted, truth = biquality_data(rates=(0.3, 0.3))
    model = GLC(make_pipeline(forest(size, min_samples_leaf=10)), 0).fit(X, y, trusted)
    assert grown[-1] == size < sum(grown) <= 2 * size
    assert model.score(X, truth) > 0.75


@pytest.mark.parametrize("seed", range(4))
def test_a_rule_that_misses_the_trusted_rare_rows_does_not_make_every_row_rare(seed):
    X = np.random.default_rng(seed).normal(size=(30_000, 5))
    truth, rule = X[:, 0] > 1.3, X[:, 1] > 1
    trusted = (np.arange(len(X)) < 150) & ~(truth & rule)
    y = np.where(trusted, truth, rule)
    assert GLC(safeguard=False).fit(X, y, trusted).score(X, truth) < 0.5
    assert GLC().fit(X, y, trusted).score(X, truth) > (~truth).mean()


def test_a_rule_that_bears_on_the_truth_is_not_copied():
    rng = np.random.default_rng(0)
    X, trusted = rng.normal(size=(4000, 5)), np.arange(4000) < 200
    truth = (X[:, 0] + X[:, 1] > 1).astype(int)
    y = np.where(trusted, truth, X[:, 0] > 0)
    assert Mixed().fit(X, y, trusted).score(X, truth) < 0.75
    assert GLC().fit(X, y, trusted).score(X, truth) > 0.9


def test_coin_tosses_leave_the_trusted_only_model_much_as_it_is():
    for seed in range(5):
        rng = np.random.default_rng(seed)
        X, trusted = rng.normal(size=(3000, 60)), np.arange(3000) < 30
        truth = (rng.random(3000) < 0.5).astype(int)
        X[:, :10] += truth[:, None]
        y = np.where(trusted, truth, rng.integers(2, size=3000))
        glc, alone = (each().fit(X, y, trusted).score(X, truth) for each in (GLC, TrustedOnly))
        assert glc > alone - 0.01
