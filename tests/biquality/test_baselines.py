import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from irbl_lib import RLL, Mixed, SGDLogistic, TorchClassifier, TrustedOnly, UntrustedOnly


@pytest.mark.parametrize(
    ("method", "rows"),
    [(TrustedOnly, slice(120)), (UntrustedOnly, slice(120, None)), (Mixed, slice(None))],
)
def test_a_baseline_is_the_classifier_on_its_rows(method, rows, biquality_data):
    X, y, trusted, _ = biquality_data()
    ours = method(LogisticRegression()).fit(X, y, trusted).final_estimator_
    np.testing.assert_array_equal(ours.coef_, LogisticRegression().fit(X[rows], y[rows]).coef_)


@pytest.mark.parametrize("learner", [SGDLogistic, TorchClassifier])
def test_rll_is_the_unhinged_loss_on_all_rows(learner, biquality_data):
    X, y, trusted, _ = biquality_data(n=100)
    base = learner(random_state=0)
    expected = learner(loss="unhinged", random_state=0).fit(X, y).predict_proba(X)
    np.testing.assert_array_equal(RLL(base).fit(X, y, trusted).predict_proba(X), expected)
    assert base.loss == "log"


@pytest.mark.parametrize("learner", [SGDLogistic, TorchClassifier])
def test_rll_refuses_other_learners_and_many_classes(learner, biquality_data):
    X, y, trusted, _ = biquality_data()
    with pytest.raises(ValueError, match="only SGDLogistic or TorchClassifier, not LogisticReg"):
        RLL(LogisticRegression()).fit(X, y, trusted)
    with pytest.raises(ValueError, match="Only binary"):
        RLL(learner()).fit(X, np.arange(len(y)) % 3, trusted)


def test_equal_weight_gives_both_sets_the_same_total(biquality_data):
    X, y, trusted, _ = biquality_data()  # 120 trusted rows, 480 untrusted
    ours = Mixed(LogisticRegression(), equal_weight=True).fit(X, y, trusted).final_estimator_
    expected = LogisticRegression().fit(X, y, sample_weight=np.where(trusted, 1, 0.25))
    np.testing.assert_array_equal(ours.coef_, expected.coef_)
