"""AutoBiquality's probabilities, and what boosting costs inside a method."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from irbl_lib import GLC, IRBL, AutoBiquality, Mixed, TrustedOnly, noise
from irbl_lib._utils.wrapped import fit_clone
from irbl_lib.biquality._auto_confidence import Confidence

BOOSTING = HistGradientBoostingClassifier(max_iter=60, max_leaf_nodes=8)


def overlapping(n_rows, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 4))
    truth = expit(1.5 * X[:, 0] + X[:, 1] * X[:, 2] - 1)
    return X, (rng.random(n_rows) < truth).astype(int), truth


X, TRUE, _ = overlapping(3000, 0)
TRUSTED = np.arange(len(X)) < 300
GIVEN = np.where(TRUSTED, TRUE, noise.cccn(TRUE, (0.1, 0.52), 5))
X_TEST, Y_TEST, P_TEST = overlapping(5000, 1)


@pytest.mark.parametrize("scoring", ["accuracy", "neg_log_loss"])
@pytest.mark.parametrize("learner", [BOOSTING, RandomForestClassifier(20)], ids=["boost", "forest"])
def test_the_probabilities_come_true_and_beat_mixing(learner, scoring):
    errors = []
    for seed in range(3):
        X, true, _ = overlapping(3000, 10 * seed)
        given = np.where(TRUSTED, true, noise.cccn(true, (0.1, 0.52), 5))
        model = AutoBiquality(learner, 0, scoring=scoring).fit(X, given, TRUSTED)
        proba = model.predict_proba(X_TEST)[:, 1]
        mixed = Mixed(learner, 0).fit(X, given, TRUSTED).predict_proba(X_TEST)
        assert log_loss(Y_TEST, proba) < log_loss(Y_TEST, mixed)
        gaps = pd.Series(proba - P_TEST).groupby(np.ceil(5 * proba)).transform("mean")
        errors.append(gaps.abs().mean())
    assert np.mean(errors) < 0.06  # 300 rows tell a probability to about 0.04


def test_log_loss_weighs_the_candidates_otherwise():
    first, second = (
        AutoBiquality(random_state=0, scoring=each).fit(X, GIVEN, TRUSTED).weights_
        for each in ("neg_log_loss", "neg_brier_score")
    )
    assert not np.allclose(first, second)


def test_the_last_curve_changes_no_class():
    rng = np.random.default_rng(0)
    proba = rng.dirichlet(np.full(4, 0.5), 500)
    for power, slope in rng.uniform((0.05, 0), (3, 5), (20, 2)):
        assert np.array_equal(Confidence(power, slope)(proba).argmax(axis=1), proba.argmax(axis=1))


class Counting(HistGradientBoostingClassifier):
    """Records each fit's rows, and the most values in a column if the fit has weights."""

    fits = []  # noqa: RUF012

    def fit(self, X, y, sample_weight=None):
        values = 0 if sample_weight is None else pd.DataFrame(X).nunique().max()
        self.fits.append((len(y), values))
        return super().fit(X, y, sample_weight)


@pytest.fixture
def fits():
    Counting.fits.clear()
    return Counting.fits


def test_glc_refits_boosting_once_and_gains_by_it(fits):
    model = GLC(Counting(max_iter=30, max_leaf_nodes=8), 0).fit(X, GIVEN, TRUSTED)
    assert sum(rows for rows, _ in fits) <= 4 * len(X)
    for plain in TrustedOnly, Mixed:
        rival = plain(model.estimator, 0).fit(X, GIVEN, TRUSTED)
        assert model.score(X_TEST, Y_TEST) > rival.score(X_TEST, Y_TEST)


@pytest.mark.parametrize(
    "table", [X, pd.DataFrame(X, columns=list("abcd"))], ids=["array", "frame"]
)
@pytest.mark.parametrize("steps", [0, 1, 2])
def test_boosting_is_spared_its_weighted_quantiles(fits, table, steps):
    learner = Counting(max_iter=5)
    for _ in range(steps):
        learner = make_pipeline(StandardScaler(), learner)
    model = IRBL(learner, calibration=None).fit(table, GIVEN, TRUSTED)
    assert max(values for _, values in fits) == learner.get_params().get("max_bins", 255)
    assert model.final_estimator_.get_params().keys() == learner.get_params().keys()


def test_rounding_to_the_bins_leaves_boosting_its_model_its_gaps_and_its_categories():
    table = pd.DataFrame(X[:1000], columns=list("abcd")).assign(
        d=lambda t: t["d"].where(TRUE[:1000] == 0), e=pd.Categorical(list("xy") * 500)
    )
    weight, learner = np.linspace(0.5, 1.5, 1000), HistGradientBoostingClassifier(max_iter=10)
    ours = fit_clone(learner, table, GIVEN[:1000], np.random.default_rng(0), sample_weight=weight)
    theirs = learner.fit(table, GIVEN[:1000], weight)
    assert np.abs(ours.predict_proba(table) - theirs.predict_proba(table)).mean() < 0.03
    assert ours.is_categorical_.tolist() == [False] * 4 + [True]
