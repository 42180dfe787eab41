"""The default keeps the paper's formulas where they hold, and does no harm elsewhere."""

import numpy as np
import pytest

from irbl_lib import CCCNNaiveBayes, NaiveBayes, UnlabeledNaiveBayes, datasets, noise
from irbl_lib.experiments.naive_bayes import Target
from irbl_lib.naive_bayes import IdentifiabilityWarning, IndependenceWarning, _sample


@pytest.fixture(scope="module")
def spam():
    bunch = datasets.load("spam")
    return bunch.data, np.unique(bunch.target, return_inverse=True)[1]


@pytest.mark.parametrize("seed", range(5))
def test_on_independent_attributes_it_is_the_formulas(seed):
    X, truth = Target.draw(seed).sample(3000, seed)
    y = noise.cccn(truth, (0.2, 0.5), seed + 1)
    ours, formulas = CCCNNaiveBayes().fit(X, y), CCCNNaiveBayes("analytic").fit(X, y)
    assert ours.method_ == "analytic"
    np.testing.assert_array_equal(ours.predict_proba(X), formulas.predict_proba(X))


@pytest.mark.parametrize("name", ["spam", "tic_tac_toe", "diabetes", "german"])
def test_on_clean_real_labels_it_is_as_good_as_plain_naive_bayes(name):
    bunch = datasets.load(name)
    ours, plain = (
        model.fit(bunch.data[::2], bunch.target[::2]).score(bunch.data[1::2], bunch.target[1::2])
        for model in (CCCNNaiveBayes(), NaiveBayes())
    )
    assert ours > plain - 0.025


def test_dependence_that_no_pair_shows_is_found_by_the_labels():
    """The scale's four attributes take every combination of values, so they are uncorrelated."""
    bunch = datasets.load("balance_scale")
    y = bunch.target == "L"
    model = CCCNNaiveBayes().fit(bunch.data, y)
    assert model.method_ == "classifier"
    assert model.score(bunch.data, y) > 0.9


@pytest.mark.parametrize(("rates", "known"), [((0.2, 0.5), (None, None)), ((0, 0.5), (0.0, None))])
@pytest.mark.parametrize("most_rows", [20_000, 2000])
def test_on_dependent_attributes_it_finds_the_rates(spam, rates, known, most_rows, monkeypatch):
    monkeypatch.setattr(_sample, "PILOT", most_rows)
    X, truth = spam
    model = CCCNNaiveBayes(known_rates=known).fit(X, noise.cccn(truth, rates, 1))
    np.testing.assert_allclose(model.noise_rates_, rates, atol=0.07)
    assert model.score(X, truth) > 0.87


def test_neither_the_order_of_rows_nor_a_weight_in_place_of_copies_matters():
    bunch = datasets.load("tic_tac_toe")
    X, y, weight = bunch.data, noise.cccn(bunch.target, (0.3, 0.1), 0), np.arange(958) % 3
    copies = np.random.default_rng(0).permutation(np.repeat(np.arange(958), weight))
    weighted = CCCNNaiveBayes().fit(X, y, weight)
    assert weighted.method_ == "classifier"
    repeated = CCCNNaiveBayes().fit(X.iloc[copies], y[copies])
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X))


@pytest.mark.parametrize("rates", [(0, 0), (0.5, 0.5), (0.7, 0.8)])
def test_trusted_rows_are_not_outvoted_by_a_clustering(spam, rates):
    X, truth = spam
    trusted = noise.trusted_split(truth, 0.03, 0)
    y = np.where(trusted, truth, noise.cccn(truth, rates, 1))
    y = np.where(~trusted & (np.arange(len(y)) % 10 == 0), np.nan, y)
    model = CCCNNaiveBayes().fit(X, y, sample_quality=trusted)
    np.testing.assert_allclose(model.noise_rates_, rates, atol=0.1)
    assert model.score(X, truth) > 0.87


def test_with_trusted_rows_and_independent_attributes_it_is_em():
    X, truth = Target.draw(0).sample(3000, 0)
    trusted = np.arange(3000) < 100
    y = np.where(trusted, truth, noise.cccn(truth, (0.7, 0.8), 1))
    ours, em = (CCCNNaiveBayes(m).fit(X, y, sample_quality=trusted) for m in ("auto", "em"))
    np.testing.assert_array_equal(ours.predict_proba(X), em.predict_proba(X))


def test_a_clustering_gives_no_noise_rates(spam):
    with pytest.warns(IndependenceWarning, match="only a clustering"):
        model = UnlabeledNaiveBayes().fit(*spam)
    assert np.isnan([*model.noise_rates_, *model.transition_matrix_.ravel()]).all()
    np.testing.assert_allclose(model.label_shares_.sum(axis=1), 1)


def test_nor_do_true_groups_that_are_not_the_labels_classes():
    X, _ = Target(0.5, np.array([[0.2] * 5, [0.8] * 5])).sample(3000, 0)
    with pytest.warns(IndependenceWarning):
        assert np.isnan(UnlabeledNaiveBayes().fit(X, X[:, 0]).noise_rates_).all()
    with pytest.warns(IdentifiabilityWarning, match="three informative"):
        assert np.isnan(UnlabeledNaiveBayes().fit(X[:, :2], X[:, 2]).noise_rates_).all()
