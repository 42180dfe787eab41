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

from irbl_lib import audit
from irbl_lib._audit import _folds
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
    assert np.abs(suspects["score"] - best).mean() < 0.04
    assert auroc(report, y != truth) > roc_auc_score((y != truth)[suspects.index], best) - 0.01
    assert (suspects["suggested"] == joint.argmax(axis=1)[suspects.index]).mean() > 0.95


def test_trusted_rows_give_no_rate_until_the_first_batch_is_checked(data, report):
    X, y, trusted, truth = data
    assert report.noise_rates["estimate"].isna().all()
    assert report.error_rate["estimate"].isna().all()
    assert (report.corrected["corrected"] == y).all()
    batch = report.next_batch(200)
    assert len(batch) == 200
    assert not trusted[batch.index].any()
    assert not batch["targeted"].any()
    answers = np.where(np.isin(range(1000), batch.index), truth, None)
    later = audit(X, y, trusted, "linear", 0, verified=answers)
    counted = pd.Series(y != truth)[batch.index].groupby(truth[batch.index]).mean()
    assert later.noise_rates["estimate"].tolist() == pytest.approx(counted.tolist())
    assert later.error_rate.loc["unverified", "low"] < (y != truth)[later.suspects.index].mean()
    assert (later.corrected["corrected"] != truth).sum() < (y != truth)[
        later.suspects.index
    ].sum() * 0.6
    assert (later.corrected["source"][trusted] == "verified").all()


def test_a_memorising_classifier_gets_no_credit_on_random_labels():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 3)), rng.integers(2, size=400)
    answers = np.where(np.arange(400) < 200, y, None)
    report = audit(X, y, None, DecisionTreeClassifier(), 0, verified=answers)
    assert report.comparison["score"].max() < 0.62


def test_trusted_rows_drawn_by_class_do_not_make_a_rare_class_common():
    rng = np.random.default_rng(0)
    truth = (rng.random(5000) < 0.03).astype(int)
    X = rng.normal(size=(5000, 3)) + 1.5 * truth[:, None]
    trusted = pd.Series(truth).groupby(truth).cumcount().to_numpy() < 30
    y = np.where(trusted, truth, truth ^ (rng.random(5000) < 0.1))
    assert audit(X, y, trusted, "linear", 0).model.score(X, truth) > 0.97


def test_a_large_table_is_learned_from_a_sample_that_has_every_class():
    codes = np.repeat([0, 1, 2], [1500, 499, 1])
    rows = _folds.enough(codes >= 0, codes, np.random.default_rng(0), most=100)
    assert np.bincount(codes[np.unique(rows)]).tolist() == [75, 25, 1]


class Stepped(Logistic):
    """Has few distinct probabilities, 0 and 1 among them, as after isotonic calibration."""

    def predict_proba(self, X):
        return (2 * super().predict_proba(X)).round() / 2


def test_tied_probabilities_still_rank_the_labels(biquality_data):
    X, y, trusted, truth = biquality_data(n=300, share=0.4)
    report = audit(X, y, trusted, Stepped(), random_state=0)
    assert auroc(report, y != truth) > 0.9


def test_a_seed_fixes_the_result_and_sparse_input_changes_nothing(data, report):
    X, y, trusted, _ = data
    state = np.random.get_state()[1].copy()  # noqa: NPY002
    again = audit(sparse.csr_array(X), y, trusted, random_state=0)
    assert (np.random.get_state()[1] == state).all()  # noqa: NPY002
    assert (again.suspects["score"] - report.suspects["score"]).abs().mean() < 0.01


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
    report = audit(X, y, trusted, random_state=0)
    pd.testing.assert_frame_equal(X, before)
    assert len(report.suspects) == 799
    assert report.notes[:3] == [
        "Left out column 'name': probably an identifier.",
        "Left out column 'first label': a copy of the untrusted labels.",
        "Left out column 'vet': the same in every untrusted row.",
    ]
    assert 500 in report.suspects["position"].iloc[:5].tolist()
    model = pickle.loads(pickle.dumps(report)).model
    assert model.score(X[["age", "size"]], np.array(["cat", "dog"])[truth]) > 0.85


def test_a_class_with_no_trusted_row_is_not_condemned():
    rng = np.random.default_rng(0)
    y = np.arange(300) % 3
    X = 5 * np.eye(3)[y] + rng.normal(size=(300, 3))
    suspects = audit(X, y, (y < 2) & (np.arange(300) < 60), random_state=0).suspects
    assert suspects.loc[suspects["given"] == 2, "score"].mean() < 0.1


def test_two_trusted_rows_are_enough_to_run():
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
