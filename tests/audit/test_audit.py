import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import AutoBiquality, audit
from irbl_lib._audit import _held_out
from irbl_lib._utils.labels import check_labels
from irbl_lib.biquality import BiqualityWarning
from irbl_lib.learners import Logistic


def auroc(report, wrong):
    return roc_auc_score(wrong[report.suspects.index], report.suspects["score"])


@pytest.fixture(scope="module")
def data(biquality_data):
    return biquality_data(n=1000)


@pytest.fixture(scope="module")
def report(data):
    return audit(*data[:3], "linear", random_state=0)


def test_suspects_are_the_untrusted_rows_worst_first(data, report):
    X, y, trusted, truth = data
    suspects = report.suspects
    assert suspects.columns.tolist() == ["given", "suggested", "score"]
    assert sorted(suspects.index) == np.flatnonzero(~trusted).tolist()
    assert (suspects["given"] == y[suspects.index]).all()
    assert suspects["score"].is_monotonic_decreasing
    # The fixture's own model and rates give the best possible answers, by Bayes' rule.
    one = expit(X @ [4, -2, 0])
    joint = np.c_[1 - one, one] * np.array([[0.9, 0.1], [0.4, 0.6]]).T[y]
    best = (joint[range(1000), 1 - y] / joint.sum(axis=1))[suspects.index]
    assert np.abs(suspects["score"] - best).mean() < 0.03
    assert auroc(report, y != truth) > roc_auc_score((y != truth)[suspects.index], best) - 0.01
    assert (suspects["suggested"] == joint.argmax(axis=1)[suspects.index]).mean() > 0.95


def test_the_planted_rates_are_found(report):
    assert report.noise_rates["estimate"].tolist() == pytest.approx([0.1, 0.4], abs=0.06)


def test_a_memorising_classifier_gets_no_credit_on_random_labels():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 3)), rng.integers(2, size=400)
    report = audit(X, y, np.arange(400) < 200, DecisionTreeClassifier(), random_state=0)
    assert report.comparison["score"].max() < 0.62
    assert (report.noise_rates[["low", "high"]] == [0, 1]).all(axis=None)
    assert "is unknown" in report.notes[0]


def test_no_row_is_predicted_by_a_model_that_saw_it():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 3)), rng.integers(2, size=400)
    labels = check_labels(y, np.arange(400) < 100, 400)
    for proba in _held_out.held_out_proba(DecisionTreeClassifier(), X, labels, rng):
        assert (proba.argmax(axis=1) == y).mean() < 0.6


def test_a_large_table_is_learned_from_a_sample_that_has_every_class():
    codes = np.repeat([0, 1, 2], [1500, 499, 1])
    rows = _held_out.enough(codes >= 0, codes, np.random.default_rng(0), most=100)
    assert np.bincount(codes[np.unique(rows)]).tolist() == [75, 25, 1]


class Bold(Logistic):
    def decision_function(self, X):
        return 3 * super().decision_function(X)


def test_an_overconfident_classifier_is_calibrated_on_the_trusted_rows(biquality_data):
    X, y, trusted, _ = biquality_data(n=3000, rates=(0, 0), share=0.5)
    labels, rng = check_labels(y, trusted, 3000), np.random.default_rng(0)
    best = _held_out.held_out_proba(Bold(), X, labels, rng).best
    assert np.abs(best[:, 1] - expit(X @ [4, -2, 0])).mean() < 0.025


class Stepped(Logistic):
    """Has few distinct probabilities, 0 and 1 among them, as after isotonic calibration."""

    def predict_proba(self, X):
        return (2 * super().predict_proba(X)).round() / 2


def test_tied_probabilities_leave_no_ties_in_the_ranking(biquality_data):
    X, y, trusted, truth = biquality_data(n=300, share=0.4)
    report = audit(X, y, trusted, Stepped(), random_state=0)
    assert report.suspects["score"].is_unique
    assert auroc(report, y != truth) > 0.9


def test_a_seed_fixes_the_result_and_sparse_input_changes_nothing(data, report):
    X, y, trusted, _ = data
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    again = audit(sparse.csr_array(X), y, trusted, random_state=0)
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    pd.testing.assert_frame_equal(again.noise_rates, report.noise_rates, atol=1e-3)
    assert again.suspects.index[:10].tolist() == report.suspects.index[:10].tolist()


def test_a_pipeline_gets_the_input_as_it_is():
    texts, y = ["good day", "bad day"] * 30, ["up", "down"] * 29 + ["down", "down"]
    learner = make_pipeline(CountVectorizer(), MultinomialNB())
    report = audit(texts, y, np.arange(60) < 20, learner, random_state=0)
    assert report.suspects.index[0] == 58
    assert report.model.predict(["good"]).tolist() == ["up"]


def test_a_raw_table_with_a_typo_a_gap_and_leaks(data):
    numbers, codes, trusted, truth = data
    y = np.array(["cat", "dog"], dtype=object)[codes]
    y[[500, 501]] = "dgo", None
    X = pd.DataFrame(
        {
            "name": [f"pet-{row}" for row in range(1000)],
            "size": pd.cut(numbers[:, 0], [-9, -1, -0.3, 0, 0.3, 1, 9]),
            "age": np.where(numbers[:, 2] > 1, np.nan, numbers[:, 1]),
            "first label": np.where(trusted, "cat", y),
            "vet": np.where(trusted, "on duty", None),
        }
    ).set_axis(np.arange(1000) // 2)
    before = X.copy()
    with pytest.warns(BiqualityWarning, match="No trusted row has class 'dgo'") as caught:
        report = audit(X, y, trusted, random_state=0)
    assert len(caught) == 1
    pd.testing.assert_frame_equal(X, before)
    assert len(report.suspects) == 799
    assert (report.suspects.index[0], report.suspects["given"].iloc[0]) == (250, "dgo")
    assert report.noise_rates["estimate"].isna().to_dict() == {"cat": 0, "dgo": 1, "dog": 0}
    assert report.notes[1:4] == [
        "Left out column 'name': probably an identifier.",
        "Left out column 'first label': a copy of the untrusted labels.",
        "Left out column 'vet': the same in every untrusted row.",
    ]
    assert report.suspects["position"].iloc[0] == 500
    model = pickle.loads(pickle.dumps(report)).model
    assert isinstance(model[-1], AutoBiquality)
    assert model.score(X[["age", "size"]], np.array(["cat", "dog"])[truth]) > 0.85


def test_a_class_with_no_trusted_row_is_not_condemned():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    X = 5 * np.eye(3)[y] + rng.normal(size=(300, 3))
    with pytest.warns(BiqualityWarning, match="class 2"):
        suspects = audit(X, y, (y < 2) & (np.arange(300) < 60), random_state=0).suspects
    assert suspects.loc[suspects["given"] == 2, "score"].mean() < 0.1


def test_two_trusted_rows_are_enough_to_run():
    with pytest.warns(BiqualityWarning, match="Few trusted rows"):
        report = audit([[0], [9]] * 10, ["a", "b"] * 10, [1, 1] + [0] * 18, random_state=0)
    assert len(report.suspects) == 18
    assert report.noise_rates["estimate"].isna().all()


TABLE = pd.DataFrame({"x": np.sin(np.arange(202))})
Y, MASK = pd.Series(np.arange(202) % 2), np.arange(202) < 20


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((TABLE, Y, MASK[1:]), "one value for each row"),
        ((TABLE, Y, MASK | True), "nothing to audit"),
        ((TABLE, Y, np.arange(202) < 1), "Only one row is trusted"),
        ((TABLE, Y * 0, MASK), "two classes"),
        ((TABLE, np.arange(202) // 2, MASK), "101 different values"),
        ((TABLE, Y[::-1], MASK), "different orders"),
        ((TABLE * 0, Y, MASK), "No column is left.*'x': the same in every row"),
        ((TABLE[["x", "x"]], Y, MASK), "several columns named 'x'"),
        ((TABLE, Y, MASK, LinearSVC()), "no predict_proba"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        audit(*arguments)
