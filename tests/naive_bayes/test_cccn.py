"""NB-CCCN and its EM on samples."""

import warnings

import numpy as np
import pandas as pd
import pytest
import sklearn
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import make_pipeline

from irbl_lib import CCCNNaiveBayes, NaiveBayes, UnlabeledNaiveBayes, datasets, noise
from irbl_lib.experiments.naive_bayes import Target
from irbl_lib.naive_bayes import IdentifiabilityWarning, IndependenceWarning
from irbl_lib.noise import cccn

doubtful = pytest.mark.filterwarnings(
    "ignore::irbl_lib.naive_bayes.IdentifiabilityWarning",
    "ignore::sklearn.exceptions.ConvergenceWarning",
    "ignore:No trusted row has",
)
KNOWN = st.sampled_from([(None, None), (0.0, None), (None, 0.4), (0.1, 0.3)])


def sample(n=4000, rates=(0.2, 0.5), gaps=(0.6,) * 5, seed=0):
    """Rows, noisy labels and true labels. An attribute with a gap of 0 is uninformative."""
    rng = np.random.default_rng(seed)
    y = (rng.random(n) < 0.6).astype(int)
    X = rng.random((n, len(gaps))) < 0.2 + np.outer(y, gaps)
    return X.astype(int), cccn(y, rates, rng), y


def ragged(seed, n, width):
    """Any small table, with holes, and both labels."""
    rng = np.random.default_rng(seed)
    X = rng.integers(rng.integers(1, 5, width), size=(n, width)).astype(float)
    X[rng.random(X.shape) < rng.random() / 2] = np.nan
    return X, np.r_[0, 1, rng.random(n - 2) < rng.random()]


@doubtful
@given(st.integers(0, 10**6), st.integers(2, 60), st.integers(1, 6), KNOWN, st.sampled_from([0, 1]))
def test_every_probability_is_one_at_any_sample_size(seed, n, width, known, alpha):
    X, y = ragged(seed, n, width)
    models = [
        CCCNNaiveBayes(method, known_rates=known, alpha=alpha, max_iter=20)
        for method in ("auto", "analytic", "pairs", "em")
    ]
    for model in [*models, UnlabeledNaiveBayes(alpha=alpha), NaiveBayes(alpha=alpha)]:
        model.fit(X, y)
        tables = [table.to_numpy().T for table in model.conditionals_.values() if len(table)]
        shares = getattr(model, "label_shares_", model.transition_matrix_)
        for rows in [model.predict_proba(X), model.class_prior_, shares, *tables]:
            assert ((rows >= 0) & (rows <= 1)).all()
            assert_allclose(rows.sum(axis=-1), 1)
        assert shares[0, 1] + shares[1, 0] <= 1 + 1e-12
        assert -np.inf < model.log_likelihood_ <= 1e-9


@doubtful
@given(
    st.integers(0, 10**6), st.integers(20, 200), KNOWN, st.sampled_from([0, 0.3, 1]), st.booleans()
)
def test_em_never_lowers_its_objective(seed, n, known, alpha, some_trusted):
    X, y = ragged(seed, n, 4)
    X[:, 0] = X[:, 1] = np.arange(n) % 2  # so that the model of EM is kept
    model = CCCNNaiveBayes("em", known_rates=known, alpha=alpha, tol=0, max_iter=30)
    model.fit(X, y, np.full(n, 5), sample_quality=np.arange(n) < 5 * some_trusted)
    assert len(model.objective_) >= 2
    assert np.diff(model.objective_).min() > -1e-8


def test_the_objective_is_the_likelihood_plus_the_smoothing_term():
    X, noisy, _ = sample()
    model = CCCNNaiveBayes("em", alpha=2).fit(X, noisy)
    tables = np.vstack([*model.conditionals_.values(), model.transition_matrix_])
    joint = np.exp(model.predict_joint_log_proba(X)) @ model.transition_matrix_
    assert model.log_likelihood_ == pytest.approx(np.log(joint[np.arange(len(X)), noisy]).sum())
    assert model.objective_[-1] == pytest.approx(model.log_likelihood_ + 2 * np.log(tables).sum())
    assert model.log_likelihood_ > CCCNNaiveBayes("analytic", alpha=2).fit(X, noisy).log_likelihood_


@pytest.mark.parametrize("method", ["analytic", "pairs", "em"])
def test_positive_and_unlabelled(method):
    X, labelled, y = sample(20_000, rates=(0.0, 0.7))
    model = CCCNNaiveBayes(method, known_rates=(0.0, None)).fit(X, labelled)
    assert model.noise_rates_[0] == 0
    assert model.noise_rates_[1] == pytest.approx(0.7, abs=0.02)
    assert model.score(X, y) > 0.92 > NaiveBayes().fit(X, labelled).score(X, y) + 0.2


def test_rates_follow_the_order_of_the_classes():
    X, noisy, _ = sample()
    model = CCCNNaiveBayes("analytic").fit(X, np.take(["spam", "ham"], noisy))
    assert model.classes_.tolist() == ["ham", "spam"]
    assert_allclose(model.noise_rates_, [0.5, 0.2], atol=0.03)


def test_rates_known_to_be_zero_give_naive_bayes():
    X, noisy, _ = sample(200, gaps=[0.6])
    found = CCCNNaiveBayes("analytic", known_rates=(0, 0)).fit(X, noisy).predict_proba(X)
    assert_allclose(found, NaiveBayes().fit(X, noisy).predict_proba(X))


@pytest.mark.parametrize("method", ["analytic", "em"])
@pytest.mark.parametrize("gaps", [[0.6], [0.6, 0, 0, 0]])
def test_one_informative_attribute_is_too_few(method, gaps):
    X, noisy, _ = sample(gaps=gaps)
    with pytest.warns(IdentifiabilityWarning, match="two informative.*show 1.*set to 0"):
        model = CCCNNaiveBayes(method).fit(X, noisy)
    assert_allclose(model.predict_proba(X), NaiveBayes().fit(X, noisy).predict_proba(X))


def test_nothing_of_em_is_reported_once_its_model_is_dropped():
    X, noisy, _ = sample(gaps=[0.6, 0, 0, 0])
    with pytest.warns(IdentifiabilityWarning, match="set to 0"):
        model = CCCNNaiveBayes("em").fit(X, noisy)
    assert (len(model.objective_), model.n_iter_) == (0, 1)


def test_two_informative_attributes_need_the_labels():
    X, noisy, _ = sample(20_000, gaps=[0.6, 0.6, 0, 0])
    assert_allclose(CCCNNaiveBayes("analytic").fit(X, noisy).noise_rates_, [0.2, 0.5], atol=0.05)
    with pytest.warns(IdentifiabilityWarning, match="three informative.*show 2"):
        UnlabeledNaiveBayes().fit(X)


@pytest.mark.parametrize(
    "model", [CCCNNaiveBayes("analytic"), CCCNNaiveBayes("em"), UnlabeledNaiveBayes()]
)
def test_labels_that_say_nothing_cannot_name_the_classes(model):
    X, noisy, _ = sample(rates=(0.5, 0.5))
    with pytest.warns(IdentifiabilityWarning, match="may be swapped"):
        model.fit(X, noisy)


@pytest.mark.parametrize("model", [CCCNNaiveBayes("analytic"), UnlabeledNaiveBayes()])
def test_two_classes_are_needed(model):
    X, *_ = sample(30)
    with pytest.raises(ValueError, match=r"only one class: \['a'\]"):
        model.fit(X, ["a"] * 30)
    with pytest.raises(ValueError, match="two classes, and y has 3"):
        model.fit(X, np.arange(30) % 3)


def test_a_few_labels_name_the_classes_of_unl():
    X, _, y = sample()
    names = np.take(["z", "a"], y)
    few = np.where(np.arange(len(y)) < 40, names, None)
    assert UnlabeledNaiveBayes().fit(X, few).score(X, names) > 0.9


def test_em_says_when_it_stops_early():
    with pytest.warns(ConvergenceWarning, match="max_iter=1"):
        CCCNNaiveBayes("em", max_iter=1, tol=0).fit(*sample()[:2])


@pytest.mark.parametrize(
    "settings",
    [
        {"method": "EM"},
        {"known_rates": 0.2},
        {"known_rates": (0.5, 0.5)},
        {"known_rates": (-0.1, None)},
        {"known_rates": (np.nan, None)},
        {"alpha": -1},
        {"n_bins": 1},
        {"max_iter": 0},
        {"tol": -1},
    ],
)
def test_a_bad_setting_is_named(settings):
    with pytest.raises(ValueError, match=f"{next(iter(settings))} must be"):
        CCCNNaiveBayes(**settings).fit(*sample(30)[:2])


def with_trusted(n_trusted, **settings):
    X, noisy, y = sample(**settings)
    trusted = np.arange(len(y)) < n_trusted
    return X, np.where(trusted, y, noisy), trusted


def test_trusted_rows_overrule_the_label_swap():
    X, given_labels, trusted = with_trusted(20, rates=(0.7, 0.9))
    model = CCCNNaiveBayes("em").fit(X, given_labels, sample_quality=trusted)
    assert_allclose(model.noise_rates_, [0.7, 0.9], atol=0.03)


def test_trusted_rows_identify_the_rates_from_one_attribute():
    X, given_labels, trusted = with_trusted(10_000, n=20_000, gaps=[0.6])
    model = CCCNNaiveBayes("em", tol=1e-9).fit(X, given_labels, sample_quality=trusted)
    assert_allclose(model.noise_rates_, [0.2, 0.5], atol=0.03)


@pytest.mark.parametrize(("share", "same"), [(1, NaiveBayes()), (0, CCCNNaiveBayes("em"))])
def test_all_rows_trusted_or_none(share, same):
    X, noisy, _ = sample(500)
    model = CCCNNaiveBayes("em").fit(X, noisy, sample_quality=np.full(500, share))
    assert_allclose(model.predict_proba(X), same.fit(X, noisy).predict_proba(X))
    assert model.log_likelihood_ == pytest.approx(same.log_likelihood_)
    assert_allclose(model.noise_rates_, same.noise_rates_)


@pytest.mark.parametrize("hole", [None, np.nan])
def test_untrusted_rows_with_no_label_still_count(hole):
    X, given_labels, trusted = with_trusted(10)
    labels = [
        int(label) if keep else hole for label, keep in zip(given_labels, trusted, strict=True)
    ]
    model = CCCNNaiveBayes("em").fit(X, labels, sample_quality=trusted)
    assert_allclose(model.conditionals_[0].loc[1], [0.2, 0.8], atol=0.03)


def test_a_class_with_no_trusted_row_is_named_and_kept():
    X, noisy, y = sample()
    trusted = (np.arange(len(y)) < 20) & (y == 1)
    labels = np.take(["no", "yes"], np.where(trusted, y, noisy))
    with pytest.warns(UserWarning, match="No trusted row has the class 'no'"):
        model = CCCNNaiveBayes("em").fit(X, labels, sample_quality=trusted)
    assert model.class_prior_[0] == pytest.approx(0.4, abs=0.03)


def test_a_bad_mask_is_refused():
    X, labels, trusted = with_trusted(10, n=50)
    model = CCCNNaiveBayes("em")
    with pytest.raises(ValueError, match="needs method='auto' or 'em'"):
        CCCNNaiveBayes("analytic").fit(X, labels, sample_quality=trusted)
    with pytest.raises(ValueError, match="one value for each row"):
        model.fit(X, labels, sample_quality=trusted[1:])
    with pytest.raises(ValueError, match="only 0 and 1"):
        model.fit(X, labels, sample_quality=trusted / 2)
    with pytest.raises(ValueError, match="trusted row has no label"):
        model.fit(X, [None, *labels[1:]], sample_quality=trusted)
    with pytest.raises(ValueError, match="have no label"):
        model.fit(X, [None, *labels[1:]])


@pytest.mark.parametrize("routing", [True, False])
def test_the_mask_passes_through_a_pipeline(routing):
    X, labels, trusted = with_trusted(20, rates=(0.7, 0.9))
    keyword = "sample_quality" if routing else "cccnnaivebayes__sample_quality"
    with sklearn.config_context(enable_metadata_routing=routing):
        pipeline = make_pipeline("passthrough", CCCNNaiveBayes("em"))
        pipeline.fit(pd.DataFrame(X), labels, **{keyword: trusted})
    assert pipeline[-1].noise_rates_.sum() > 1


@pytest.mark.parametrize("method", ["analytic", "em", "pairs"])
def test_dependent_attributes_draw_a_warning_and_independent_ones_none(method):
    german = datasets.load("german")
    with pytest.warns(IndependenceWarning, match=r"'x\d+' and 'x\d+' are not independent"):
        CCCNNaiveBayes(method).fit(german.data, german.target)
    for seed in range(10):
        X, y = Target.draw(seed).sample(1000, seed + 100)
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", IndependenceWarning)
            CCCNNaiveBayes(method).fit(X, noise.cccn(y, (0.2, 0.5), seed, classes=[0, 1]))


@pytest.mark.parametrize(
    ("settings", "gaps", "n_trusted", "text"),
    [
        ({}, [0.6], 0, "set to 0"),
        ({"max_iter": 1}, [0.6] * 5, 0, "not converged"),
        ({"max_iter": 1, "known_rates": (0.2, 0.5)}, [0.6] * 5, 0, "not converged"),
        ({"max_iter": 1}, [0.6] * 5, 20, "not converged"),
        ({}, [0.6] * 5, 1, "No trusted row"),
    ],
)
def test_a_warning_points_at_the_call_of_fit(settings, gaps, n_trusted, text):
    X, labels, trusted = with_trusted(n_trusted, gaps=gaps)
    with pytest.warns(UserWarning, match=text) as caught:
        CCCNNaiveBayes("em", **settings).fit(X, labels, sample_quality=trusted)
    assert {warning.filename for warning in caught} == {__file__}
