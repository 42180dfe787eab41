import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from irbl_lib.learners import Logistic
from oracles import logistic


@pytest.mark.parametrize("load", [load_breast_cancer, load_wine])
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_it_is_a_scaler_and_scikit_learns_logistic_regression(load, container):
    X, y = load(return_X_y=True)
    X = np.column_stack([X, np.full(len(y), 0.1)])
    weight = np.random.default_rng(0).exponential(size=len(y))
    scaled = StandardScaler().fit_transform(X, sample_weight=weight)
    oracle = logistic(C=0.5, tol=1e-10, max_iter=5000).fit(scaled, y, weight)
    ours = Logistic(C=0.5, tol=1e-8).fit(container(X), y, weight)
    np.testing.assert_allclose(
        ours.predict_proba(container(X)), oracle.predict_proba(scaled), atol=1e-4
    )


def test_the_true_likelihood_recovers_the_true_coefficients(biquality_data):
    X, y, _, _ = biquality_data(n=40_000, rates=(0.1, 0.4), share=0)
    likelihood = np.array([[0.9, 0.1], [0.4, 0.6]]).T[y]
    model = Logistic().fit(X, y, label_likelihood=likelihood)
    np.testing.assert_allclose(model.coef_[0], [4, -2, 0], atol=0.3)


def test_stopping_early_warns():
    with pytest.warns(ConvergenceWarning, match="raise max_iter"):
        Logistic(max_iter=1).fit(*load_wine(return_X_y=True))


@parametrize_with_checks([Logistic(tol=1e-10)])
def test_estimator_checks(estimator, check):
    check(estimator)
