"""AutoBiquality with trees, and with a list of classifiers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import AutoBiquality, Mixed, TrustedOnly, noise
from irbl_lib._utils.labels import check_labels
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.biquality._auto_relabelling import margin, pooled, say_of_labels, steadied
from irbl_lib.learners import Logistic

TREES = ExtraTreesClassifier(10)


def problem(boundary, n_columns=2, n_trusted=80, rates=(0.2, 0.2)):
    """Training rows with their mask, and test rows."""
    rng = np.random.default_rng(0)
    X, trusted = rng.normal(size=(2000, n_columns)), np.arange(1000) < n_trusted
    truth = boundary(X).astype(int)
    y = np.where(trusted, truth[:1000], noise.cccn(truth[:1000], rates, rng))
    return (X[:1000], y, trusted), (X[1000:], truth[1000:])


def chessboard(X):
    return X[:, 0] * X[:, 1] > 0


def plane(X):
    return X.sum(axis=1) > 0


@pytest.mark.parametrize(
    ("boundary", "n_columns", "suited"),
    [(chessboard, 2, "ExtraTreesClassifier"), (plane, 15, "Logistic")],
)
def test_a_list_gives_its_weight_to_the_classifier_that_suits(boundary, n_columns, suited):
    train, test = problem(boundary, n_columns)
    both = AutoBiquality([Logistic(), TREES], 0).fit(*train)
    alone = [AutoBiquality(each, 0).fit(*train).score(*test) for each in (Logistic(), TREES)]
    assert np.ptp(alone) > 0.05
    assert both.weights_[suited].sum() > 0.9
    assert both.score(*test) > max(alone) - 0.01


@pytest.mark.parametrize("learner", [Logistic(), TREES])
def test_a_list_of_one_or_of_twins_is_that_classifier(learner):
    train, (X, _) = problem(plane)
    alone = AutoBiquality(learner, 0).fit(*train).predict_proba(X)
    np.testing.assert_allclose(AutoBiquality([learner], 0).fit(*train).predict_proba(X), alone)
    twins = clone(AutoBiquality((learner, learner), 0)).fit(*train)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(twins)).predict_proba(X), alone, atol=1e-6)
    name = type(learner).__name__
    halves = twins.weights_.groupby("classifier").sum().to_dict()
    assert halves == pytest.approx({name: 0.5, f"{name} 2": 0.5})


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_every_classifier_of_a_list(routing):
    (X, y, trusted), _ = problem(plane)
    kept = np.arange(1000) % 2 == 0
    with config_context(enable_metadata_routing=routing):
        learners = [LogisticRegression(), DecisionTreeClassifier(max_depth=2)]
        if routing:
            learners = [each.set_fit_request(sample_weight=True) for each in learners]
        weighted = AutoBiquality(learners, 0).fit(X, y, trusted, sample_weight=kept)
        without = AutoBiquality(learners, 0).fit(X[kept], y[kept], trusted[kept])
    np.testing.assert_allclose(weighted.predict_proba(X), without.predict_proba(X))


@pytest.mark.parametrize(
    ("learners", "message"),
    [
        ([], "empty list"),
        ([Logistic(), LinearSVC()], "LinearSVC has no predict_proba"),
        ([Logistic(), ExtraTreesClassifier], "not the class ExtraTreesClassifier"),
    ],
)
def test_a_bad_list_is_named(learners, message):
    with pytest.raises(ValueError, match=message):
        AutoBiquality(learners).fit(*problem(plane)[0])


def relabelled(learner, train, test):
    return AutoBiquality(learner, 0, candidates=["relabelled"]).fit(*train).score(*test)


@pytest.mark.parametrize("rates", [(0.25, 0.25), (0.05, 0.5), (0.8, 0.8)])
def test_relabelling_lets_trees_gain_from_noisy_labels(rates):
    train, test = problem(chessboard, n_columns=4, n_trusted=100, rates=rates)
    learner = make_pipeline(ExtraTreesClassifier(20))
    plain = [method(learner, 0).fit(*train).score(*test) for method in (TrustedOnly, Mixed)]
    assert relabelled(learner, train, test) > max(plain) + 0.02


@pytest.mark.parametrize("seed", range(3))
def test_relabelling_does_not_follow_a_rule_that_overstates_a_class(seed):
    rng = np.random.default_rng(seed)
    X, trusted = rng.normal(size=(4000, 3)), np.arange(1000) < 100
    truth = (rng.random(4000) < expit(2 * X[:, 0] + 2 * X[:, 1] - 1.5)).astype(int)
    y = np.where(trusted, truth[:1000], X[:1000, 0] > 0)
    train, test = (X[:1000], y, trusted), (X[1000:], truth[1000:])
    boosting = HistGradientBoostingClassifier(max_iter=10, learning_rate=0.5, min_samples_leaf=5)
    alone, mixed = (each(boosting, 0).fit(*train).score(*test) for each in (TrustedOnly, Mixed))
    assert mixed < alone - 0.05
    assert relabelled(boosting, train, test) > alone - 0.01


@pytest.mark.parametrize(
    ("copied", "share", "say"), [("truth", 0.8, 1), ("rule", 1, 0), ("rule", 0.9, 0.18 / 0.82)]
)
def test_labels_have_less_say_the_better_they_are_foretold(copied, share, say):
    """A share of the labels copy the truth or an unrelated rule, and the rest are its opposite.

    In the last case, the best model's squared error is 0.18 on them, and 0.82 on the truth.
    """
    rng = np.random.default_rng(0)
    truth, rule = rng.integers(2, size=(2, 40_000))
    source = truth if copied == "truth" else rule
    f_U = np.where(np.eye(2)[source], share, 1 - share)
    trusted = np.arange(40_000) < 20_000
    y = np.where(trusted, truth, source ^ (rng.random(40_000) > share))
    assert say_of_labels(f_U, check_labels(y, trusted, 40_000)) == pytest.approx(say, abs=0.01)


def test_a_linear_opinion_helps_a_tree_wherever_the_columns_end_as_numbers():
    (X, y, trusted), (X_test, y_test) = problem(plane, n_columns=4, rates=(0.3, 0.3))
    tree = DecisionTreeClassifier()
    clean = clone(tree).set_params(random_state=0).fit(X, plane(X)).score(X_test, y_test)
    gaps = np.where(np.arange(X.size).reshape(X.shape) % 97 == 0, np.nan, X)
    from_words = make_pipeline(FunctionTransformer(np.float64), tree)
    for learner, rows, tests in [
        (tree, X, X_test),
        (tree, gaps, X_test),
        (from_words, X.astype(str), X_test.astype(str)),
    ]:
        assert relabelled(learner, (rows, y, trusted), (tests, y_test)) > clean - 0.08


def test_trees_that_read_words_relabel_without_a_linear_opinion():
    (X, y, trusted), (X_test, y_test) = problem(chessboard)
    X, X_test = (
        pd.DataFrame(np.where(each > 0, "high", "low"), dtype="category") for each in (X, X_test)
    )
    boosting = HistGradientBoostingClassifier(max_iter=10, categorical_features=[0, 1])
    assert relabelled(boosting, (X, y, trusted), (X_test, y_test)) == 1


@pytest.mark.parametrize("share", [0, 0.3, 1])
def test_two_opinions_are_mixed_in_the_shares_that_made_the_labels(share):
    rng = np.random.default_rng(0)
    own, linear = rng.dirichlet([0.5, 0.5], size=(2, 20_000))
    truth = (1 - share) * own + share * linear
    labels = check_labels(rng.random(20_000) < truth[:, 1], np.ones(20_000), 20_000)
    np.testing.assert_allclose(steadied(own, linear, labels, labels.trusted), truth, atol=0.02)


def test_pooling_tames_a_bold_opinion_and_ignores_a_useless_one():
    rng = np.random.default_rng(0)
    truth = expit(rng.normal(size=20_000))
    labels = check_labels(rng.random(20_000) < truth, np.ones(20_000), 20_000)
    bold, useless = expit(1.5 * logit(truth)), rng.random(20_000)
    found = pooled([np.c_[1 - each, each] for each in (bold, useless)], labels)[:, 1]
    assert np.abs(found - truth).mean() < 0.015 < 0.05 < np.abs(bold - truth).mean()


def test_the_margin_is_between_the_two_likeliest_classes():
    assert margin(np.array([[0.2, 0.7, 0.1], [0.5, 0, 0.5]])) == pytest.approx([0.5, 0])


@pytest.mark.parametrize("learner", [TREES, [Logistic(), TREES]])
def test_trees_keep_a_class_that_no_trusted_row_has(learner):
    X, y = make_blobs(300, centers=[[-9, 0], [0, 9], [9, 0]], random_state=0)
    with pytest.warns(BiqualityWarning, match="No trusted row has class 1"):
        model = AutoBiquality(learner, 0).fit(X, y, (np.arange(300) < 90) & (y != 1))
    assert model.score(X, y) == 1


@pytest.mark.parametrize(("n_trusted", "n_untrusted"), [(1, 1), (2, 1), (3, 2), (2, 40)])
def test_the_smallest_sets_give_probabilities(n_trusted, n_untrusted):
    y = np.arange(n_trusted + n_untrusted) % 2
    auto = AutoBiquality([DecisionTreeClassifier(), Logistic()], 0)
    with pytest.warns(BiqualityWarning):
        auto.fit(y[:, None], y, np.arange(len(y)) < n_trusted)
    assert auto.weights_.sum() == pytest.approx(1)
    np.testing.assert_allclose(auto.predict_proba([[0], [1]]).sum(axis=1), 1)
