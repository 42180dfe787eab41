"""A column's unit changes nothing."""

from importlib.util import find_spec

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import irbl_lib as lib
from irbl_lib import datasets
from irbl_lib._utils.keywords import accepts

DATA = datasets.load("diabetes")
X, Y = DATA.data.to_numpy(float), DATA.target.to_numpy()
TRUSTED = np.arange(len(Y)) < 100
SEEDED = [lib.SGDLogistic, lib.RLL, lib.IRBL, lib.GLC, lib.AutoBiquality, lib.Mixed]
SEEDED += [lib.CCCNClassifier, *([lib.TorchClassifier] if find_spec("torch") else [])]


def predicted(model, rows):
    mask = {"sample_quality": TRUSTED} if accepts(model, "sample_quality") else {}
    return clone(model).fit(rows, Y, **mask).predict(rows)


@pytest.mark.parametrize("kind", SEEDED)
@pytest.mark.parametrize(("times", "plus"), [(1000, 0), (1e-3, 1000), (1, 1.7e9)])
def test_the_default_predicts_the_same(kind, times, plus):
    model, is_changed = kind(random_state=0), np.arange(X.shape[1]) % 2 == 1
    plain = predicted(model, X)
    assert np.mean(plain == Y) > 0.7  # the commoner class has 0.65
    assert np.mean(plain == predicted(model, np.where(is_changed, X * times + plus, X))) > 0.995


def test_sgd_standardises_as_scikit_learn_does():
    ours = lib.SGDLogistic(random_state=0).fit(X, Y)
    by_hand = make_pipeline(StandardScaler(), lib.SGDLogistic(standardise=False, random_state=0))
    np.testing.assert_allclose(ours.predict_proba(X), by_hand.fit(X, Y).predict_proba(X), atol=1e-4)
    np.testing.assert_allclose(ours.decision_function(X), X @ ours.coef_[0] + ours.intercept_)


@pytest.mark.parametrize("kind", [each for each in SEEDED if "standardise" in each().get_params()])
def test_a_column_that_was_constant_in_training_is_left_out(kind):
    model = kind(random_state=0).fit(np.column_stack([X, np.full(len(X), 0.1)]), Y)
    low, high = (model.predict_proba(np.column_stack([X, np.full(len(X), v)])) for v in (0, 1e6))
    np.testing.assert_array_equal(low, high)
