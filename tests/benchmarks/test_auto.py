import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from benchmarks import auto
from benchmarks._auto_rivals import Rival, Tuned
from irbl_lib import IRBL, AutoBiquality
from irbl_lib.experiments import Options
from irbl_lib.stats import half_width
from oracles import ScoresOnly


def test_a_rival_is_the_estimator_whatever_was_fitted_before(biquality_data):
    for seed, name, names in [(0, "auto", None), (1, "auto", None), (1, "refined", ["refined"])]:
        X, y, trusted, _ = biquality_data(n=200, seed=seed)
        expected = AutoBiquality(None, 0, candidates=names).fit(X, y, trusted)
        rival = Rival(None, 0, name).fit(X, y, trusted)
        assert (rival.predict(X) == expected.predict(X)).all()
        if name == "auto":  # a lone candidate is not calibrated
            np.testing.assert_allclose(rival.predict_proba(X), expected.predict_proba(X))


def test_the_tuned_baseline_is_penalised_more_on_labels_of_pure_noise():
    X, trusted = np.random.default_rng(0).normal(size=(100, 20)), np.ones(100, bool)
    assert Tuned(None, 0).fit(X, np.arange(100) % 2, trusted).final_estimator_.C < 0.1
    assert Tuned(None, 0).fit(X[:, :2], X[:, 0] > 0, trusted).final_estimator_.C > 1


def test_the_fits_by_hand_are_irbls(biquality_data):
    X, y, trusted, _ = biquality_data()
    ours = IRBL(LogisticRegression()).fit(X, y, trusted).final_estimator_
    by_hand = auto.irbl_by_hand(ScoresOnly(), X, y, trusted)
    np.testing.assert_allclose(by_hand.coef_, ours.coef_, atol=1e-3)


def test_shares_by_hand():
    by_seed = pd.DataFrame({"trusted": [0.5, 0.7], "auto": [0.6, 0.9], "clean": [0.9, 1.1]})
    row = auto.shares(by_seed).loc["auto"]
    assert row["share"] == pytest.approx(0.375)
    assert row["share_half_width"] == pytest.approx(half_width([0.25, 0.5]))
    assert auto.shares(by_seed).loc["trusted", "lead"] == pytest.approx(0.15)


def test_a_small_run_writes_every_table(tmp_path, monkeypatch):
    monkeypatch.setattr(auto, "TIMED_SHAPE", (500, 2))
    monkeypatch.setattr(auto, "_COSTED", auto._COSTED[:1])
    monkeypatch.setattr(auto, "_TREES", DecisionTreeClassifier(max_depth=2))
    auto.run(tmp_path, Options(datasets=("diabetes",), seeds=1))
    by_set = pd.read_csv(tmp_path / "by_set.csv", index_col="part")
    shares = pd.read_csv(tmp_path / "shares.csv", index_col="method")
    assert shares.loc["auto", "accuracy"] == pytest.approx(by_set.loc["main", "auto"])
    assert by_set.loc["inverted", "mixed"] < 0.5 < by_set.loc["inverted", "auto"]
    assert pd.read_csv(tmp_path / "harm.csv")["rows"].tolist() == [10, 20, 100] * 6
    assert (pd.read_csv(tmp_path / "timing.csv")["ratio"] > 0).all()
