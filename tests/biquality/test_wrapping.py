"""Class weights, calibration and further keywords, with scikit-learn's own classifiers."""

import numpy as np
import pytest
import sklearn
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.exceptions import UnsetMetadataPassedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from irbl_lib import GLC, IRBL, AutoBiquality, Mixed, TrustedOnly, UntrustedOnly, noise

ALL = [TrustedOnly, UntrustedOnly, Mixed, IRBL, GLC, AutoBiquality]


class Spy(LogisticRegression):
    """Checks that a keyword by row has followed its rows, and that another has come whole."""

    def fit(self, X, y, sample_weight=None, first=None, tag=None):
        assert tag == "whole"
        assert len(first) == len(X) and (first == X[:, 0]).all()  # noqa: PT018
        self.weight_ = sample_weight
        return super().fit(X, y, sample_weight)


@pytest.mark.parametrize("method", ALL)
@pytest.mark.parametrize("routing", [False, True])
@pytest.mark.parametrize("piped", [False, True])
def test_further_keywords_reach_every_inner_fit(method, routing, piped, biquality_data):
    X, y, trusted, truth = biquality_data(n=200, rates=(0.1, 0.1))
    with sklearn.config_context(enable_metadata_routing=routing):
        spy = Spy().set_fit_request(first=True, tag=True) if routing else Spy()
        prefix = "spy__" * (piped and not routing)
        model = method(make_pipeline("passthrough", spy) if piped else spy)
        model.fit(X, y, trusted, **{f"{prefix}first": X[:, 0], f"{prefix}tag": "whole"})
    assert model.score(X, truth) > 0.8


def test_a_keyword_that_nothing_takes_or_has_requested_is_an_error(biquality_data):
    X, y, trusted, _ = biquality_data(n=200)
    with pytest.raises(TypeError, match="colour"):
        GLC().fit(X, y, trusted, colour=1)
    with (
        sklearn.config_context(enable_metadata_routing=True),
        pytest.raises(UnsetMetadataPassedError),
    ):
        Mixed(Spy()).fit(X, y, trusted, tag="whole")


def test_a_keyword_goes_only_to_the_one_of_two_classifiers_that_takes_it(biquality_data):
    X, y, trusted, _ = biquality_data(n=200)
    weight = np.linspace(1, 2, 200)
    model = IRBL(final_estimator=Spy()).fit(
        X, y, trusted, first=X[:, 0], tag="whole", sample_weight=weight
    )
    np.testing.assert_allclose(model.final_estimator_.weight_, weight * model.sample_weight_)


@pytest.mark.parametrize("method", ALL)
def test_an_identifier_as_the_label_is_refused_before_any_fit(method):
    with pytest.raises(ValueError, match="5,000 different values in 5,000 rows"):
        method(Spy()).fit(np.zeros((5000, 1)), np.arange(5000), np.arange(5000) < 99)


def test_weights_reach_the_regression_inside_a_calibrated_pipeline(biquality_data):
    X, y, trusted, _ = biquality_data(rates=(0.8, 0.8))
    final = CalibratedClassifierCV(
        make_pipeline(StandardScaler(), LogisticRegression()), ensemble=False
    )
    model = IRBL(final_estimator=final).fit(X, y, trusted)
    by_hand = LogisticRegression().fit(StandardScaler().fit_transform(X), y, model.sample_weight_)
    inside = model.final_estimator_.calibrated_classifiers_[0].estimator[-1]
    np.testing.assert_allclose(inside.coef_, by_hand.coef_)
    with pytest.raises(ValueError, match=r"KNeighborsClassifier\.fit takes no sample_weight"):
        IRBL(final_estimator=CalibratedClassifierCV(KNeighborsClassifier())).fit(X, y, trusted)


@pytest.mark.parametrize("class_weight", ["balanced", {0: 1, 1: 13}])
@pytest.mark.parametrize("weighted", [GLC, AutoBiquality])
def test_with_class_weights_it_is_not_below_trusted_only(weighted, class_weight):
    gaps = []
    for rng in map(np.random.default_rng, range(5)):
        truth, trusted = (rng.random(8000) < 0.07).astype(int), np.arange(3000) < 250
        X = rng.normal(size=(8000, 10)) + truth[:, None]
        y = np.where(trusted, truth[:3000], noise.cccn(truth[:3000], (0.2, 0.2), rng))
        learner = LogisticRegression(class_weight=class_weight)
        models = (
            method(learner, 0).fit(X[:3000], y, trusted) for method in (weighted, TrustedOnly)
        )
        glc, alone = (balanced_accuracy_score(truth[3000:], m.predict(X[3000:])) for m in models)
        gaps.append(glc - alone)
    assert np.mean(gaps) > 0


def test_a_flexible_learner_stops_before_it_has_learned_the_noise_by_heart(biquality_data):
    X, y, trusted, truth = biquality_data(n=1000, rates=(0.3, 0.3))
    model = GLC(HistGradientBoostingClassifier(max_iter=40, min_samples_leaf=5)).fit(X, y, trusted)
    assert model.n_iter_ <= 5
    assert (model.predict(X) == truth)[y != truth].mean() > 0.65


@pytest.mark.filterwarnings("ignore::irbl_lib.biquality.BiqualityWarning")
@pytest.mark.parametrize("method", [TrustedOnly, IRBL, GLC, AutoBiquality])
def test_boosting_that_stops_early_takes_a_class_with_one_trusted_row(method):
    X, y = np.random.default_rng(0).normal(size=(300, 2)), np.arange(300) > 28
    boosting = HistGradientBoostingClassifier(max_iter=5, early_stopping=True)
    model = method(boosting).fit(X, y, sample_quality=np.arange(300) < 30)
    assert model.predict_proba(X).shape == (300, 2)
