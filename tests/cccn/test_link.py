import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import approx_fprime
from scipy.stats import binomtest

from irbl_lib import noise
from irbl_lib.cccn import fit_link, predicts_the_labels
from irbl_lib.cccn._limits import rate_limits
from irbl_lib.cccn._link import Link, _Objective

KNOWN = [[None, None], [0.0, None], [0.1, 0.3], [None] * 3, [None, 0.2, 0.0]]


@given(st.integers(0, 10**6), st.sampled_from(KNOWN))
def test_the_gradient_is_the_numerical_one_and_known_rates_stay(seed, known):
    rng, size = np.random.default_rng(seed), len(known)
    proba, given_labels = rng.dirichlet(np.ones(size), (2, 30)), rng.integers(size, size=30)
    objective = _Objective(proba, given_labels, rng.random(30), known, rng.random((size, size)))
    theta = rng.normal(size=2 + size + size**2)
    numerical = approx_fprime(theta, lambda theta: objective(theta)[0], 1e-7)
    np.testing.assert_allclose(objective(theta)[1], numerical, atol=1e-5)
    matrix = objective.link(theta).transition
    np.testing.assert_allclose(matrix.sum(axis=1), 1)
    for k, rate in enumerate(known):
        assert rate is None or matrix[k, k] == pytest.approx(1 - rate)


def test_the_posterior_is_bayes_rule():
    link = Link(np.zeros(1), np.log([0.25, 0.75]), np.array([[0.8, 0.2], [0.5, 0.5]]), np.eye(2))
    found = link.posterior(np.full((1, 3, 2), 0.5), np.array([0, 1, -1]))
    np.testing.assert_allclose(found[:, 0], [0.2 / 0.575, 0.05 / 0.425, 0.25])


def test_it_finds_the_floor_and_the_ceiling_of_a_curve():
    rng = np.random.default_rng(0)
    score = 1 / (1 + np.exp(-rng.normal(size=50_000)))
    truth = (rng.random(50_000) < score**5 / (score**5 + (1 - score) ** 5)).astype(int)
    proba, labels = np.column_stack([1 - score, score])[None], noise.cccn(truth, (0.3, 0.1), 1)
    link = fit_link(proba, labels, np.ones(50_000), [None, None])
    np.testing.assert_allclose(link.transition, [[0.7, 0.3], [0.1, 0.9]], atol=0.015)


def test_chance_passes_for_a_signal_about_once_in_twenty():
    rng = np.random.default_rng(0)
    passed = [
        predicts_the_labels(
            rng.dirichlet([1, 3], (1, 200)), rng.integers(2, size=200), np.ones(200)
        )
        for _ in range(1000)
    ]
    assert 0.03 < np.mean(passed) < 0.07


def test_a_limit_on_one_group_is_clopper_and_pearsons():
    labels, rng = np.array([0] * 7 + [1] * 3), np.random.default_rng(0)
    limits = rate_limits(np.full((10, 2), 0.5), labels, np.ones(10), rng)
    expected = [binomtest(others, 10).proportion_ci(0.95).high for others in (3, 7)]
    np.testing.assert_allclose(limits, expected)


def test_a_table_sorted_by_label_does_not_lower_the_limits():
    labels, rng = np.repeat([0, 1], 500), np.random.default_rng(0)
    assert rate_limits(np.full((1000, 2), 0.5), labels, np.ones(1000), rng).min() > 0.45


def test_the_limits_hold_where_they_are_tight():
    """Every row is sure, so nothing but the confidence level keeps a limit above its rate."""
    rng, truth = np.random.default_rng(0), np.arange(400) % 2
    proba = np.eye(2)[truth]
    limits = [
        rate_limits(proba, noise.cccn(truth, (0.3, 0.1), rng), np.ones(400), rng)
        for _ in range(200)
    ]
    assert (np.array(limits) >= [0.3, 0.1]).all(axis=1).mean() > 0.95
    assert (np.mean(limits, axis=0) < [0.42, 0.2]).all()
