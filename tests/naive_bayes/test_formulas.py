"""From a distribution itself, the formulas return its parameters."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from irbl_lib import CCCNNaiveBayes, UnlabeledNaiveBayes


@st.composite
def problems(draw, least=2):
    """(p, rates, a table for each attribute), with every attribute informative."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    tables = []
    for size in draw(st.lists(st.integers(2, 4), min_size=least, max_size=5)):
        table = np.zeros((2, size))
        while np.abs(table[1] - table[0]).max() < 0.1 or table.min() < 0.01:
            table = rng.dirichlet(np.ones(size), 2)
        tables.append(table)
    rate0 = draw(st.floats(0, 0.8))
    return draw(st.floats(0.05, 0.95)), (rate0, draw(st.floats(0, 0.9 - rate0))), tables


def exact(p, rates, tables):
    """Every row with each observed label, weighted by its probability in a vast sample."""
    X = np.array(list(itertools.product(*(range(table.shape[1]) for table in tables))))
    given_class = np.prod([table[:, X[:, j]] for j, table in enumerate(tables)], axis=0)
    negative, positive = (1 - p) * given_class[0], p * given_class[1]
    zero = (1 - rates[0]) * negative + rates[1] * positive
    one = rates[0] * negative + (1 - rates[1]) * positive
    return np.vstack([X, X]), np.repeat([0, 1], len(X)), 1e15 * np.append(zero, one)


def assert_recovered(model, p, rates, tables, atol=1e-9):
    assert_allclose(model.class_prior_, [1 - p, p], atol=atol, rtol=0)
    assert_allclose(model.noise_rates_, rates, atol=atol, rtol=0)
    for found, table in zip(model.conditionals_.values(), tables, strict=False):
        assert_allclose(found.T, table, atol=atol, rtol=0)


@pytest.mark.parametrize("method", ["analytic", "pairs", "em"])
@given(problems())
def test_cccn_recovers_the_parameters(method, problem):
    assert_recovered(CCCNNaiveBayes(method).fit(*exact(*problem)), *problem)


@given(problems(least=3))
def test_unl_recovers_the_parameters(problem):
    assert_recovered(UnlabeledNaiveBayes().fit(*exact(*problem)), *problem)


@given(problems(least=3))
def test_with_no_labels_the_larger_class_is_called_one(problem):
    X, _, weight = exact(*problem)
    model = UnlabeledNaiveBayes().fit(X, sample_weight=weight)
    assert model.class_prior_[1] == pytest.approx(max(problem[0], 1 - problem[0]), abs=1e-9)
    assert np.isnan(model.noise_rates_).all()


@pytest.mark.parametrize("method", ["analytic", "pairs", "em"])
@given(problems(), st.sampled_from([(True, False), (False, True), (True, True)]))
def test_known_rates_give_the_rest(method, problem, which):
    known = tuple(rate if keep else None for rate, keep in zip(problem[1], which, strict=True))
    assert_recovered(CCCNNaiveBayes(method, known_rates=known).fit(*exact(*problem)), *problem)


TABLES = [np.array([[a, 1 - a], [b, 1 - b]]) for a, b in [(0.2, 0.7), (0.9, 0.4), (0.5, 0.1)]]
ESTIMATORS = [CCCNNaiveBayes("analytic"), CCCNNaiveBayes("pairs"), UnlabeledNaiveBayes()]


@pytest.mark.parametrize("model", ESTIMATORS, ids=repr)
def test_values_missing_together_bias_nothing(model):
    X, y, weight = exact(0.3, (0.2, 0.5), TABLES)
    holes = np.where([True, True, False], np.nan, X)
    model.fit(np.vstack([X, holes]), np.tile(y, 2), np.append(weight, 3 * weight))
    assert_recovered(model, 0.3, (0.2, 0.5), TABLES)


@pytest.mark.parametrize("model", ESTIMATORS, ids=repr)
def test_uninformative_attributes_bias_nothing(model):
    tables = [*TABLES, np.full((2, 3), 1 / 3), np.ones((2, 1))]
    assert_recovered(model.fit(*exact(0.3, (0.2, 0.5), tables)), 0.3, (0.2, 0.5), tables)


def test_rates_that_sum_to_more_than_one_give_the_label_swap():
    model = CCCNNaiveBayes("analytic").fit(*exact(0.3, (0.5, 0.8), TABLES))
    assert_recovered(model, 0.7, (0.2, 0.5), [table[::-1] for table in TABLES])


def test_a_table_longer_than_the_pilot_is_still_exact():
    tables = [np.array([[0.2, 0.3, 0.5], [0.6, 0.3, 0.1]]), *TABLES]
    X, y, weight = exact(0.3, (0.2, 0.5), tables)
    model = CCCNNaiveBayes("analytic").fit(
        np.tile(X, (500, 1)), np.tile(y, 500), np.tile(weight, 500)
    )
    assert_recovered(model, 0.3, (0.2, 0.5), tables)


def test_the_likelihood_of_the_true_model_is_minus_the_entropy():
    X, y, weight = exact(0.3, (0.2, 0.5), TABLES)
    found = CCCNNaiveBayes("analytic").fit(X, y, weight).log_likelihood_
    assert found == pytest.approx(weight @ np.log(weight / weight.sum()), rel=1e-12)
