import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from sklearn import config_context
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from irbl_lib import GLC, BiqualityKFold, Mixed

routings = pytest.mark.parametrize("routing", [False, True])


@given(st.lists(st.tuples(st.booleans(), st.integers(0, 3))), st.integers(2, 5), st.booleans())
def test_each_trusted_row_is_tested_once_in_even_folds(rows, n_splits, shuffle):
    trusted, y = map(np.array, zip(*rows, *[(True, 0)] * n_splits, strict=True))
    splitter = BiqualityKFold(trusted, n_splits, shuffle=shuffle)
    folds = list(splitter.split(np.zeros(len(y)), y))
    assert len(folds) == splitter.get_n_splits() == n_splits
    tests = [test for _, test in folds]
    assert sorted(np.concatenate(tests)) == np.flatnonzero(trusted).tolist()
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in folds)
    counts = np.array([np.bincount(y[test], minlength=4) for test in tests])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@routings
def test_cross_val_score_is_the_loop_by_hand(routing, biquality_data):
    X, y, trusted, _ = biquality_data()
    cv = BiqualityKFold(trusted, 3)
    with config_context(enable_metadata_routing=routing):
        scores = cross_val_score(GLC(), X, y, cv=cv, params={"sample_quality": trusted})
    by_hand = [GLC().fit(X[a], y[a], trusted[a]).score(X[b], y[b]) for a, b in cv.split(X, y)]
    assert scores.tolist() == by_hand


@routings
def test_a_search_is_not_misled_by_inverted_labels(routing, biquality_data):
    X, y, trusted, truth = biquality_data(rates=(0.9, 0.9))
    pipeline = make_pipeline(StandardScaler(), Mixed())
    keyword = "sample_quality" if routing else "mixed__sample_quality"

    def accuracy(cv):
        search = GridSearchCV(pipeline, {"mixed": [Mixed(), GLC()]}, cv=cv)
        with config_context(enable_metadata_routing=routing):
            return search.fit(X, y, **{keyword: trusted}).score(X, truth)

    assert accuracy(BiqualityKFold(trusted)) > 0.8
    assert accuracy(KFold(shuffle=True, random_state=0)) < 0.3


@routings
def test_nested_inside_another_split_it_is_an_error(routing, biquality_data):
    X, y, trusted, _ = biquality_data()
    search = GridSearchCV(LogisticRegression(), {"tol": [1e-4]}, cv=BiqualityKFold(trusted))
    with (
        config_context(enable_metadata_routing=routing),
        pytest.raises(ValueError, match=r"one value for each row \(length 300\)"),
    ):
        cross_val_score(search, X, y, cv=2)


def test_a_seed_repeats_the_shuffle():
    def folds(**settings):
        splitter = BiqualityKFold(np.ones(30), **settings)
        return [[test.tolist() for _, test in splitter.split(range(30))] for _ in range(2)]

    first, second = folds(shuffle=True, random_state=0)
    assert first == second != folds()[0]


def test_it_takes_sparse_rows_and_unlabelled_untrusted_ones():
    splits = BiqualityKFold([1, 1, 0, 1, 1], 2).split(sparse.eye(5), ["a", "a", None, "b", "b"])
    assert [test.tolist() for _, test in splits] == [[0, 3], [1, 4]]


@pytest.mark.parametrize(
    ("splitter", "arguments", "message"),
    [
        (BiqualityKFold(None), {}, "sample_quality is missing"),
        (BiqualityKFold([1, 1, 1], 2), {}, r"one value for each row \(length 4\)"),
        (BiqualityKFold([0, 1, 2, 3], 2), {}, "only 0 and 1"),
        (BiqualityKFold([0, 0, 0, 0], 2), {}, "no trusted rows"),
        (BiqualityKFold([1, 1, 0, 0], 3), {}, r"number of trusted rows \(2\), not 3"),
        (BiqualityKFold([1, 1, 0, 0], 1), {}, "from 2"),
        (BiqualityKFold([1, 1, 0, 0], 2, random_state=0), {}, "unless shuffle"),
        (BiqualityKFold([1, 1, 0, 0], 2), {"groups": [0, 0, 1, 1]}, "groups"),
        (BiqualityKFold([1, 1, 0, 0], 2), {"y": [0, 1]}, "one label for each of 4 rows"),
        (BiqualityKFold([0, 1, 1, 0], 2), {"y": ["a", "b", np.nan, "a"]}, "position 2 has no"),
        (BiqualityKFold(pd.Series([1, 1, 0, 0], [3, 2, 1, 0]), 2), {}, "different indexes"),
    ],
)
def test_a_mask_or_setting_that_does_not_fit_is_named(splitter, arguments, message):
    with pytest.raises(ValueError, match=message):
        splitter.split(pd.DataFrame(np.eye(4)), **arguments)
