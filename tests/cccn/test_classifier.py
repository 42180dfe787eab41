import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits, make_blobs
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold, ShuffleSplit
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.utils.estimator_checks import parametrize_with_checks

from irbl_lib import CCCNClassifier, datasets, noise
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.naive_bayes import IdentifiabilityWarning

RATES = (0.3, 0.1)


@pytest.fixture(scope="module")
def blobs():
    X, truth = make_blobs(1500, centers=[[0, 0], [3, 3]], random_state=0)
    return X, noise.cccn(truth, RATES, 1), truth


@pytest.fixture(scope="module")
def spam():
    bunch = datasets.load("spam")
    return bunch.data, np.unique(bunch.target, return_inverse=True)[1]


@pytest.mark.filterwarnings("ignore::irbl_lib.naive_bayes.IdentifiabilityWarning")
@parametrize_with_checks([CCCNClassifier(), CCCNClassifier(LogisticRegression())])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("rates", [(0, 0), (0.2, 0.5), (0.3, 0.1)])
def test_on_a_raw_real_table_it_finds_the_rates_the_prior_and_the_wrong_labels(spam, rates):
    X, truth = spam
    y = noise.cccn(truth, rates, 1)
    model = CCCNClassifier().fit(X[::2], y[::2])
    np.testing.assert_allclose(model.noise_rates_, rates, atol=0.06)
    assert (model.noise_rate_limits_ >= rates).all()
    assert model.class_prior_[1] == pytest.approx(truth.mean(), abs=0.07)
    assert model.score(X[1::2], truth[1::2]) > 0.87
    worst = np.argsort(-model.wrong_label_proba_)[:200]
    is_wrong = (y != truth)[::2]
    assert model.wrong_label_proba_[worst].mean() == pytest.approx(is_wrong[worst].mean(), abs=0.15)


def test_positive_and_unlabelled_rows(spam):
    X, truth = spam
    y = noise.cccn(truth, (0, 0.6), 1)
    model = CCCNClassifier(known_rates=(0.0, None)).fit(X[::2], y[::2])
    assert model.noise_rates_[0] == model.noise_rate_limits_[0] == 0
    assert model.wrong_label_proba_[y[::2] == 1].max() == 0
    assert model.score(X[1::2], truth[1::2]) > 0.9


def test_many_classes_give_the_matrix_with_a_row_for_each_true_class():
    X, truth = load_digits(return_X_y=True)
    flips = 0.7 * np.eye(10) + 0.3 * np.roll(np.eye(10), 1, axis=1)
    model = CCCNClassifier().fit(X, noise.transition(truth, flips, 0))
    assert np.abs(model.transition_matrix_ - flips).sum(axis=1).mean() / 2 < 0.07


def test_a_class_with_no_sure_rows_does_not_take_over_another():
    bunch = datasets.load("balance_scale")
    X, truth = bunch.data, np.unique(bunch.target, return_inverse=True)[1]
    y = noise.transition(truth, 0.75 * np.eye(3) + 0.25 * np.roll(np.eye(3), 1, axis=1), 0)
    assert CCCNClassifier().fit(X, y).score(X, truth) > 0.75


def test_clean_labels_of_a_rare_class_that_overlaps_cost_little():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(8000, 4))
    y = rng.random(8000) < 1 / (1 + np.exp(2.6 - X[:, 0]))
    ours, plain = (
        model.fit(X[:4000], y[:4000]).score(X[4000:], y[4000:])
        for model in (CCCNClassifier(), LogisticRegression())
    )
    assert ours > plain - 0.025  # the overlap is taken for noise, but the decisions mostly stay


def test_with_no_signal_it_says_so_and_claims_no_noise():
    X, y = np.ones((300, 2)), np.arange(300) % 3 > 0
    with pytest.warns(IdentifiabilityWarning, match="no better than chance") as caught:
        model = CCCNClassifier().fit(X, y)
    assert caught[0].filename == __file__
    assert model.noise_rates_.tolist() == [0, 0]
    assert model.noise_rate_limits_.min() > 0.3
    assert model.predict(X).all()


def test_a_frame_may_hold_categories_and_gaps_and_labels_may_be_words():
    bunch = datasets.load("house_votes")
    X = bunch.data.assign(age=pd.array([None, *range(434)], "Int64"), state=["a", None, "b"] * 145)
    model = pickle.loads(pickle.dumps(CCCNClassifier().fit(X, bunch.target)))
    assert model.score(X.assign(state="unheard of"), bunch.target) > 0.95
    with pytest.raises(ValueError, match="same order"):
        model.predict(X.iloc[:, ::-1])


@pytest.mark.parametrize(
    "column", [pd.date_range("2020", periods=99), [f"r{n}" for n in range(99)]]
)
def test_a_column_that_the_default_cannot_use_is_named(column):
    with pytest.raises(ValueError, match=r"column 'odd' looks like.*Pipeline"):
        CCCNClassifier().fit(pd.DataFrame({"x": range(99), "odd": column}), np.arange(99) % 2)


@pytest.mark.parametrize("form", [sparse.coo_matrix, np.ndarray.tolist, lambda X: 1000 * X + 1000])
def test_other_forms_and_units_give_the_same_rates(blobs, form):
    X, y, _ = blobs
    np.testing.assert_allclose(CCCNClassifier().fit(form(X), y).noise_rates_, RATES, atol=0.04)


def test_a_polars_frame_gives_the_result_of_a_pandas_one(blobs):
    X, y, _ = blobs
    columns = {"size": X[:, 0], "side": np.where(X[:, 1] > 1.5, "left", "right")}
    frames = pd.DataFrame(columns), pytest.importorskip("polars").DataFrame(columns)
    first, second = (CCCNClassifier().fit(each, y).predict_proba(each) for each in frames)
    np.testing.assert_array_equal(first, second)


def test_bare_text_is_told_to_bring_a_pipeline():
    with pytest.raises(ValueError, match=r"X holds text.*Pipeline"):
        CCCNClassifier().fit(["good film", "dull film"] * 5, [1, 0] * 5)


def test_a_spike_in_a_column_changes_little(blobs):
    X, y, truth = blobs
    spiked = X.copy()
    spiked[:6] = 1e9
    model = CCCNClassifier().fit(spiked, y)
    np.testing.assert_allclose(model.noise_rates_, RATES, atol=0.04)
    assert model.score(X, truth) > 0.97


def test_text_goes_through_a_pipeline(blobs):
    _, y, truth = blobs
    texts = [f"{['poor dull', 'good fine'][k]} film{n % 20}" for n, k in enumerate(truth)]
    model = CCCNClassifier(make_pipeline(CountVectorizer(), LogisticRegression())).fit(texts, y)
    np.testing.assert_allclose(model.noise_rates_, RATES, atol=0.04)
    assert model.predict(["dull", "good"]).tolist() == [0, 1]


def test_rows_with_no_label_or_no_weight_are_left_out(blobs):
    X, y, truth = blobs
    is_out = np.arange(1500) % 3 == 0
    with pytest.warns(BiqualityWarning, match="500 rows have no label"):
        gaps = CCCNClassifier().fit(X, np.where(is_out, np.nan, y))
    unweighted = CCCNClassifier().fit(X, np.where(is_out, 1 - truth, y), sample_weight=~is_out)
    np.testing.assert_allclose(gaps.transition_matrix_, unweighted.transition_matrix_)
    assert np.array_equal(np.isnan(gaps.wrong_label_proba_), is_out)


def test_weights_move_the_rates(blobs):
    X, y, truth = blobs
    model = CCCNClassifier().fit(X, y, sample_weight=np.where(y == truth, 1, 1e-3))
    assert model.noise_rates_.max() < 0.02


def test_class_weights_change_the_decision_and_not_the_rates(blobs):
    X, y, _ = blobs
    plain, tilted = (
        CCCNClassifier(LogisticRegression(class_weight=weight)).fit(X, y)
        for weight in (None, {0: 1, 1: 50})
    )
    np.testing.assert_allclose(plain.noise_rates_, tilted.noise_rates_)
    assert tilted.predict(X).sum() > plain.predict(X).sum()


def test_folds_by_group_keep_copied_labels_from_vouching_for_themselves(blobs):
    X, y, groups = (np.repeat(each, 8, axis=0) for each in (*blobs[:2], np.arange(1500)))
    folds = list(GroupKFold().split(X, y, groups))
    learner = KNeighborsClassifier(120, weights="distance")
    assert CCCNClassifier(learner).fit(X, y).noise_rates_[0] < 0.05
    assert CCCNClassifier(learner, cv=folds).fit(X, y).noise_rates_[0] > 0.2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"known_rates": (0.6, 0.6)}, "sum below 1"),
        ({"known_rates": (0.1, None, None)}, "must be a pair"),
        ({"known_rates": 0.1}, "must be a pair"),
        ({"cv": 1}, "2 or more"),
        ({"cv": ShuffleSplit(random_state=0)}, "exactly once"),
        ({"estimator": LinearSVC()}, "no predict_proba"),
    ],
)
def test_a_bad_setting_is_named(blobs, settings, message):
    with pytest.raises(ValueError, match=message):
        CCCNClassifier(**settings).fit(*blobs[:2])


def test_positives_among_gaps_are_told_how_to_ask():
    with pytest.raises(ValueError, match=r"write 1 and 0.*known_rates"):
        CCCNClassifier().fit([[0], [1], [2]], [1, None, None])
