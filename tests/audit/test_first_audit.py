"""An audit with no verified row."""

import numpy as np
import pandas as pd
import pytest

from irbl_lib import audit, datasets, noise


@pytest.mark.parametrize("name", ["spam", "satimage"])
def test_scores_are_chances_and_suggestions_are_right(name):
    bunch = datasets.load(name)
    X, truth = bunch.data.sample(2000, random_state=0), bunch.target.sample(2000, random_state=0)
    size = truth.nunique()
    flips = 0.7 * np.eye(size) + 0.3 * np.roll(np.eye(size), 1, axis=1)
    given = pd.Series(noise.transition(truth, flips, 1), X.index)
    report = audit(X, given, random_state=0)
    worst = report.suspects[:200]
    true = truth[worst.index].to_numpy()
    assert worst["score"].mean() == pytest.approx((worst["given"] != true).mean(), abs=0.15)
    assert (worst["suggested"] == true).mean() > 0.8
    assert report.suspects.eval("(suggested != given) == (score > 0.5)").all()
    # Nothing is counted or replaced, and the estimate says what it is.
    assert report.error_rate["estimate"].isna().all()
    assert (report.corrected["corrected"] == given).all()
    assert f"put it at {report.suspects['score'].mean():.1%}. That is an unverified" in str(report)


def test_columns_that_predict_nothing_give_no_estimate():
    report = audit(np.arange(300)[:, None] % 2, np.arange(300) // 2 % 2, random_state=0)
    assert "unverified estimate" not in str(report)
    assert report.suspects["score"].max() < 0.5
