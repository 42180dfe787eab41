"""Trusted rows that were drawn class by class."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from irbl_lib import GLC, IRBL, AutoBiquality, noise

METHODS = [IRBL(random_state=0), GLC(random_state=0), AutoBiquality(random_state=0)]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda each: type(each).__name__)


def world(shares, n_rows=6000, seed=0, gap=2.0):
    """Gaussian classes, and the true P(class | x)."""
    rng = np.random.default_rng(seed)
    y = rng.choice(len(shares), n_rows, p=shares)
    means = gap * np.eye(len(shares), 5) / np.sqrt(2)
    X = means[y] + rng.normal(size=(n_rows, 5))
    return X, y, softmax(X @ means.T + np.log(shares), axis=1)


def first_of_each(y, counts):
    trusted = np.zeros(len(y), dtype=bool)
    for code, count in enumerate(counts):
        trusted[np.flatnonzero(y == code)[:count]] = True
    return trusted


def fitted(method, X, y, trusted):
    given = np.where(trusted, y, noise.ncar(y, 0.7, random_state=7))
    return clone(method).fit(X, given, sample_quality=trusted)


@each_method
@pytest.mark.parametrize("shares", [(0.98, 0.02), (0.1, 0.9), (0.85, 0.1, 0.05)])
def test_thirty_of_each_class_do_nearly_as_well_as_a_random_sample(method, shares):
    X_test, y_test, _ = world(shares, seed=100)
    at_random = np.round(np.array(shares) * 30 / min(shares)).astype(int)
    losses, priors = [], []
    for seed in range(3):
        X, y, _ = world(shares, seed=seed)
        random = fitted(method, X, y, first_of_each(y, at_random))
        by_class = fitted(method, X, y, first_of_each(y, [30] * len(shares)))
        losses.append(random.score(X_test, y_test) - by_class.score(X_test, y_test))
        priors.append(by_class.class_prior_)
    assert np.mean(losses) < (0.015 if len(shares) == 2 else 0.02)
    np.testing.assert_allclose(np.mean(priors, axis=0), shares, atol=0.06)


@each_method
def test_the_papers_assumption_takes_the_classes_to_be_even(method):
    X, y, _ = world((0.98, 0.02))
    model = fitted(
        clone(method).set_params(trusted_sample="random"), X, y, first_of_each(y, [30, 30])
    )
    assert model.class_prior_.tolist() == [0.5, 0.5]


def test_unequal_counts_are_recognised_too_and_around_a_forest():
    X, y, _ = world((0.98, 0.02), gap=3)
    model = fitted(
        IRBL(RandomForestClassifier(10), random_state=0), X, y, first_of_each(y, [90, 40])
    )
    assert model.class_prior_[1] < 0.06


@each_method
@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.8, 0.2), (0.5, 0.3, 0.2)])
def test_a_random_sample_is_fitted_as_in_the_paper(method, shares):
    X, y, _ = world(shares, 1500)
    trusted = np.arange(len(y)) < 100
    papers = clone(method).set_params(trusted_sample="random")
    found, expected = (fitted(each, X, y, trusted).predict_proba(X) for each in (method, papers))
    np.testing.assert_array_equal(found, expected)


@pytest.mark.parametrize("kind", ["easy", "hard", "region"])
def test_untypical_rows_are_not_taken_for_a_sample_by_class(kind):
    X, y, bayes = world((0.8, 0.2))
    belief = bayes[np.arange(len(y)), y]
    order = {"easy": -belief, "hard": belief, "region": X[:, 1] + X[:, 4]}[kind]
    trusted = np.zeros(len(y), dtype=bool)
    trusted[np.sort(order.argsort()[:3000])[:200]] = True
    model = fitted(GLC(), X, y, trusted)
    assert model.class_prior_[1] == pytest.approx(y[trusted].mean())


def test_the_attributes_by_row_keep_to_the_rows_that_were_really_trusted():
    X, y, _ = world((0.95, 0.05), 2000)
    trusted = first_of_each(y, [30, 30])
    blend = fitted(AutoBiquality(random_state=0), X, y, trusted)
    assert blend.class_prior_[1] < 0.2
    assert {len(each) for each in [blend.folds_, *blend.held_out_proba_.values()]} == {60}
    assert np.array_equal(fitted(IRBL(), X, y, trusted).sample_weight_ == 1, trusted)


@each_method
def test_an_unknown_design_is_refused(method):
    X, y, _ = world((0.5, 0.5), 100)
    with pytest.raises(ValueError, match="trusted_sample must be 'auto', 'random' or 'by_class'"):
        fitted(clone(method).set_params(trusted_sample="even"), X, y, np.arange(100) < 20)


@pytest.mark.parametrize("seed", range(3))
def test_even_classes_under_uneven_noise_stay_even_where_no_line_parts_them(seed):
    X = np.random.default_rng(seed).normal(size=(600, 2))
    y = (X[:, 0] * X[:, 1] > 0).astype(int)
    trusted = first_of_each(y, [60, 60])
    given = np.where(trusted, y, noise.cccn(y, (0.1, 0.85), seed + 1))
    model = GLC(RandomForestClassifier(10), 0).fit(X, given, trusted)
    assert model.class_prior_.tolist() == [0.5, 0.5]
