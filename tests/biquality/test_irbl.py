import numpy as np
import pytest
from sklearn import config_context
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_classification
from sklearn.ensemble import VotingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import get_scorer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import IRBL, Mixed, noise
from oracles import ScoresOnly


def counted_by_hand():
    """At x = 0, P_T(1) = 1/5 and P_U(1) = 1/2; at x = 1, P_T(1) = 4/5 and P_U(1) = 1/4."""
    x = [0] * 5 + [1] * 5 + [0, 0, 1, 1, 1, 1]
    y = [0, 0, 0, 0, 1, 1, 1, 1, 1, 0, 0, 1, 0, 0, 0, 1]
    return np.array(x)[:, None], y, np.arange(16) < 10


def test_beta_is_the_ratio_of_the_two_concepts():
    model = IRBL(DecisionTreeClassifier(), calibration=None).fit(*counted_by_hand())
    beta = np.array([1] * 10 + [8 / 5, 2 / 5] + [4 / 15] * 3 + [16 / 5])
    np.testing.assert_allclose(model.sample_weight_, beta)
    np.testing.assert_allclose(model.predict_proba([[0], [1]])[:, 1], [1 / 5, 4 / 5])
    assert model.effective_sample_size_ == pytest.approx(16**2 / (beta**2).sum())


def test_the_cap_spares_trusted_rows():
    model = IRBL(DecisionTreeClassifier(), calibration=None, max_weight=0.5)
    beta = model.fit(*counted_by_hand()).sample_weight_
    np.testing.assert_allclose(beta, [1] * 10 + [0.5, 2 / 5] + [4 / 15] * 3 + [0.5])


@pytest.mark.parametrize(
    ("base", "calibration", "n_classes"),
    [
        (LogisticRegression(), "isotonic", 2),
        (LogisticRegression(), "isotonic", 3),
        (LogisticRegression(), "sigmoid", 2),
        (LogisticRegression(), "sigmoid", 3),
        (GaussianNB(), "isotonic", 2),
        (KNeighborsClassifier(), "isotonic", 3),
    ],
)
def test_it_is_the_algorithm_written_with_scikit_learn(base, calibration, n_classes):
    X, y = make_classification(600, 6, n_informative=3, n_classes=n_classes, random_state=0)
    trusted = np.arange(600) < 150
    y[~trusted] = noise.ncar(y[~trusted], 0.5, random_state=0)
    oracle = ScoresOnly() if isinstance(base, LogisticRegression) else base
    f_T, f_U = (
        CalibratedClassifierCV(oracle, method=calibration)
        .fit(X[rows], y[rows])
        .predict_proba(X)[range(600), y]
        for rows in (trusted, ~trusted)
    )
    beta = np.where(trusted, 1, f_T / f_U)
    model = IRBL(base, LogisticRegression(), calibration).fit(X, y, trusted)
    np.testing.assert_allclose(model.sample_weight_, beta, atol=2e-3)
    final = LogisticRegression().fit(X, y, sample_weight=beta)
    np.testing.assert_allclose(model.predict_proba(X), final.predict_proba(X), atol=2e-3)


def test_it_undoes_inverted_labels(biquality_data):
    X, y, trusted, truth = biquality_data(n=2000, rates=(0.8, 0.8), share=0.1)
    assert Mixed().fit(X, y, trusted).score(X, truth) < 0.3
    assert IRBL().fit(X, y, trusted).score(X, truth) > 0.85


@pytest.mark.parametrize("value", [0, 1e-320, np.nan, np.inf, -1])
@pytest.mark.parametrize("calibration", [None, "isotonic", "sigmoid"])
def test_weights_stay_finite_whatever_the_classifier_returns(value, calibration, biquality_data):
    class Broken(GaussianNB):
        def predict_proba(self, X):
            proba = super().predict_proba(X)
            proba[::3] = value
            return proba

    model = IRBL(Broken(), LogisticRegression(), calibration).fit(*biquality_data()[:3])
    assert np.isfinite(model.sample_weight_).all()
    assert model.sample_weight_.min() >= 0


@pytest.mark.filterwarnings("ignore:Few trusted rows")
def test_a_splitter_is_used_even_when_a_fold_has_one_class():
    X, y = np.arange(40.0)[:, None] % 10, np.tile([0] * 9 + [1], 4)
    model = IRBL(cv=KFold(2)).fit(X, y, np.arange(40) < 10)
    # The first fold calibrates on class 0 alone; the second, a constant model, on one 1 in five.
    np.testing.assert_allclose(model.trusted_estimator_.predict_proba(X)[:, 1], (0 + 1 / 5) / 2)


@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize(
    "wrapper",
    [
        GridSearchCV(LogisticRegression(), {}, cv=2),
        pytest.param(
            GridSearchCV(make_pipeline(LogisticRegression()), {}, cv=2),
            marks=pytest.mark.filterwarnings("ignore:The scoring"),
        ),
        VotingClassifier([("only", LogisticRegression())], voting="soft"),
    ],
)
def test_weights_pass_through_a_wrapper(wrapper, routing, biquality_data):
    X, y, trusted, _ = biquality_data()
    with config_context(enable_metadata_routing=routing):
        wrapped = IRBL(None, wrapper).fit(X, y, trusted)
    plain = IRBL(None, LogisticRegression()).fit(X, y, trusted)
    np.testing.assert_allclose(wrapped.predict_proba(X), plain.predict_proba(X))


def test_a_final_classifier_without_probabilities_can_be_scored(biquality_data):
    X, y, trusted, truth = biquality_data()
    assert get_scorer("roc_auc")(IRBL(None, RidgeClassifier()).fit(X, y, trusted), X, truth) > 0.9


@pytest.mark.parametrize("setting", [{"calibration": "platt"}, {"cv": 1}, {"max_weight": 0}])
def test_a_bad_setting_is_named(setting):
    with pytest.raises(ValueError, match=f"{next(iter(setting))} must be"):
        IRBL(**setting).fit(*counted_by_hand())
