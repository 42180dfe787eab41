"""The default, a linear model and trees together; and what the report says of its own result."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import average_precision_score

from irbl_lib import audit
from irbl_lib._audit import _learners

N = 900
CHECKED = np.arange(N) < 150


def world(shape, seed=0):
    """A plane across twenty columns, which trees learn badly; or a ring, which a line cannot."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(N, 20 if shape == "plane" else 2))
    truth = (X.sum(axis=1) > 0 if shape == "plane" else np.hypot(*X.T) > 1.2).astype(int)
    return X, truth, truth ^ (rng.random(N) < 0.15)


@pytest.mark.parametrize("call", ["verified", "sample_quality", "nothing"])
@pytest.mark.parametrize(
    ("shape", "better", "worse"), [("plane", "linear", "trees"), ("ring", "trees", "linear")]
)
def test_the_default_finds_errors_as_well_as_the_learner_that_suits(shape, better, worse, call):
    X, truth, given = world(shape)

    def precision(estimator):
        if call == "sample_quality":
            report = audit(X, np.where(CHECKED, truth, given), CHECKED, estimator, 0)
        else:
            verified = np.where(CHECKED, truth, np.nan) if call == "verified" else None
            report = audit(X, given, None, estimator, 0, verified=verified)
        suspects = report.suspects
        return average_precision_score((given != truth)[suspects.index], suspects["score"])

    assert precision(None) > precision(better) - 0.03 > precision(worse)


def test_the_model_has_trees():
    X, truth, given = world("ring")
    new, new_truth, _ = world("ring", seed=1)
    counted = audit(X, given, verified=np.where(CHECKED, truth, np.nan), random_state=0)
    inferred = audit(X, np.where(CHECKED, truth, given), CHECKED, random_state=0)
    assert min(counted.model.score(new, new_truth), inferred.model.score(new, new_truth)) > 0.93


def test_trees_read_the_numbers_beside_a_text_and_never_the_text():
    X, truth, given = world("ring")
    text = pd.Series(np.arange(N)).map("nothing but words, number {}".format)
    known = {"verified": np.where(CHECKED, truth, np.nan), "random_state": 0}
    both = audit(pd.DataFrame(X).assign(text=text), given, **known)
    assert both.comparison.loc["auto", "score"] > 0.9
    assert both.model[-1].models[1][-1].n_features_in_ == 2
    alone, linear = (
        audit(text.to_frame(), given, None, name, **known) for name in (None, "linear")
    )
    assert alone.corrected.equals(linear.corrected)


def test_trees_learn_from_a_sample_of_a_large_table(monkeypatch):
    monkeypatch.setattr(_learners, "_NUMBERS_A_TREE", 1000)
    X, truth, _ = world("ring")
    assert _learners.trees().fit(X, truth)[0].tree_.n_node_samples[0] in (100, 101)


def test_the_result_is_scored_on_rows_that_did_not_teach_it_and_gaps_count():
    """Trees that saw an answer would get its row right, though the columns say nothing."""
    rng = np.random.default_rng(0)
    X, truth = rng.normal(size=(N, 5)), rng.integers(2, size=N)
    is_gap = rng.random(N) < 0.5
    verified = np.where(np.arange(N) < 300, truth, np.nan)
    report = audit(X, np.where(is_gap, np.nan, truth), None, "trees", 0, verified=verified)
    actual = (report.corrected["corrected"] != truth).mean()
    _, low, high = report.corrected_error
    assert 0.1 < low < actual < high < 0.25
    assert report.error_rate.loc["given", "estimate"] == 0
    assert report.corrected["score"][is_gap & np.isnan(verified)].between(0.2, 0.5).mean() > 0.95


def test_the_corrections_leave_fewer_errors_than_the_labels_had_and_the_report_knows():
    X, truth, given = world("ring")
    report = audit(X, given, verified=np.where(np.arange(N) < 300, truth, np.nan), random_state=0)
    _, low, high = report.corrected_error
    assert low <= (report.corrected["corrected"] != truth).mean() <= high
    assert high < report.error_rate.loc["unverified", "low"] * 600 / N


@pytest.mark.parametrize("n_classes", [2, 12])
def test_most_slips_are_in_a_short_list(n_classes):
    rng = np.random.default_rng(0)
    truth = rng.integers(n_classes, size=2000)
    X = pd.DataFrame(rng.normal(size=(2000, 12)) + 3 * np.eye(12)[truth], np.arange(2000) * 3)

    def flipped(share):
        return (truth + rng.integers(1, n_classes, 2000) * (rng.random(2000) < share)) % n_classes

    answers = pd.Series(flipped(0.04), X.index)[:600]
    recheck = audit(X, flipped(0.15), verified=answers, random_state=0).recheck
    slips = answers.index[answers != truth[:600]]
    assert slips.isin(recheck.index).mean() >= 0.7
    assert len(recheck) <= 2.5 * len(slips)
    assert recheck["score"].is_monotonic_decreasing
    assert recheck["verified"].equals(answers[recheck.index])
