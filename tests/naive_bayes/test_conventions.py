"""What every naive Bayes estimator owes to scikit-learn's users."""

import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_array_equal
from pandas.testing import assert_frame_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

from irbl_lib import CCCNNaiveBayes, NaiveBayes, UnlabeledNaiveBayes, datasets

ESTIMATORS = [
    NaiveBayes(),
    CCCNNaiveBayes(),
    CCCNNaiveBayes("analytic"),
    CCCNNaiveBayes("pairs"),
    CCCNNaiveBayes("em"),
    UnlabeledNaiveBayes(),
]
pytestmark = pytest.mark.filterwarnings("ignore::irbl_lib.naive_bayes.IndependenceWarning")
each = pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)


@pytest.fixture(scope="module")
def votes():
    bunch = datasets.load("house_votes")
    return bunch.data, bunch.target


@pytest.mark.filterwarnings("ignore::irbl_lib.naive_bayes.IdentifiabilityWarning")
@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_checks(estimator, check):
    binary = not get_tags(estimator).classifier_tags.multi_class
    if binary and sklearn.__version__.startswith("1.6") and "weight_equivalence" in repr(check):
        pytest.skip("This version makes the labels binary in two different ways for its two fits.")
    check(estimator)


@each
def test_a_weight_is_a_number_of_copies(estimator):
    bunch = datasets.load("hepatitis")
    X, y, weight = bunch.data, bunch.target, np.arange(155) % 4
    copies = np.repeat(np.arange(155), weight)
    weighted, repeated = clone(estimator).fit(X, y, weight), clone(estimator)
    repeated.fit(X.iloc[copies], y.iloc[copies])
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-9)


@each
def test_takes_strings_and_survives_a_pickle(estimator, votes):
    model = pickle.loads(pickle.dumps(clone(estimator).fit(*votes)))
    assert model.score(*votes) > 0.85
    assert list(model.conditionals_) == list(votes[0])


@each
def test_a_row_with_nothing_known_gets_the_prior(estimator, votes):
    model = clone(estimator).fit(*votes)
    blank = pd.DataFrame([[None] * 16, ["unheard of"] * 16], columns=votes[0].columns)
    np.testing.assert_allclose(model.predict_proba(blank), [model.class_prior_] * 2)


@each
def test_refuses_reordered_or_missing_columns(estimator, votes):
    model, X = clone(estimator).fit(*votes), votes[0]
    with pytest.raises(ValueError, match="same order"):
        model.predict(X.iloc[:, ::-1])
    with pytest.raises(ValueError, match="now missing"):
        model.predict(X.iloc[:, 1:])


@each
def test_refits_as_if_fresh_and_changes_nothing_else(estimator, votes):
    X, y = votes
    before, state = X.copy(), np.random.get_state()[1].copy()  # noqa: NPY002
    used = clone(estimator).fit(X.iloc[:200, :8].to_numpy(), y[:200] == "democrat").fit(X, y)
    assert_array_equal(used.predict_proba(X), clone(estimator).fit(X, y).predict_proba(X))
    assert_frame_equal(X, before)
    assert_array_equal(np.random.get_state()[1], state)  # noqa: NPY002


@each
def test_a_failed_refit_leaves_no_half_model(estimator, votes):
    model = clone(estimator).fit(*votes)
    with pytest.raises(ValueError, match="labels, but X has"):
        model.fit(votes[0].iloc[:, :3], votes[1][:5])
    with pytest.raises(NotFittedError):
        model.predict(votes[0].iloc[:, :3])


@each
@pytest.mark.parametrize(
    ("then", "now"),
    [
        ([0, 1], ["0", "1"]),
        (["0", "1"], [0.0, 1.0]),
        ([False, True], ["FALSE", "TRUE"]),
        (["no", "yes"], ["No ", "YES"]),
    ],
)
def test_another_spelling_of_the_values_gives_the_same_result(estimator, votes, then, now):
    is_yes, y = (votes[0] == votes[0].iloc[0]).to_numpy(dtype=int), votes[1]
    seen, asked = (pd.DataFrame(np.array(values)[is_yes]) for values in (then, now))
    model = clone(estimator).fit(seen, y)
    assert_array_equal(model.predict_proba(asked), model.predict_proba(seen))


@pytest.mark.parametrize(("then", "now"), [([0, 1], ["no", "yes"]), (["no", "yes"], [0, 1])])
def test_a_column_that_was_coded_anew_is_named(then, now):
    model = NaiveBayes().fit(pd.DataFrame({"smokes": then}), [0, 1])
    with pytest.raises(ValueError, match="Column 'smokes' held values such as"):
        model.predict(pd.DataFrame({"smokes": now}))
