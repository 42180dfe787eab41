"""Class probabilities for every row, from models that never saw it."""

import warnings
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from irbl_lib._utils.labels import BiqualityWarning, Labels, deal_groups
from irbl_lib._utils.probabilities import blend_weights, fill_unverified, squared_errors, temper
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import proba_by_class
from irbl_lib.biquality import GLC, Mixed, TrustedOnly
from irbl_lib.learners import Logistic

FOLDS = 5
_COSTLY_FOLDS = 3
_ENOUGH = 30_000  # a fold's models learn from at most so many rows of each kind
_EM_REFITS = 2  # the first ones move a classifier most, and each is paid in every fold


class HeldOut(NamedTuple):
    """Probabilities, of shape (n_rows, n_classes)."""

    best: Array
    trusted: Array  # learned from the trusted rows alone
    mixed: Array  # learned from the labels as they are


def n_folds(learner: Any) -> int:
    """A linear model is cheap. Any other gets fewer folds: weights alone double boosting's time."""
    is_linear = learner is None or isinstance(learner, Logistic | LogisticRegression)
    return FOLDS if is_linear else _COSTLY_FOLDS


def held_out_proba(
    estimator: Any, X: Any, labels: Labels, rng: np.random.Generator, groups: Array | None = None
) -> HeldOut:
    """The best guess blends trusted-only, mixed and GLC, by their errors on the trusted rows.

    ``AutoBiquality`` holds out trusted rows alone, and would cost five times as much in each fold.
    """
    seed = draw_seed(rng)
    methods = [
        TrustedOnly(estimator, seed),
        Mixed(estimator, seed),
        GLC(estimator, seed, max_iter=_EM_REFITS),
    ]
    if groups is None:
        groups = np.arange(len(labels.codes))
    strata = labels.codes + len(labels.classes) * labels.trusted
    fold = deal_groups(strata, groups, n_folds(estimator), rng)
    trusted, mixed, glc = _cross_predict(methods, X, labels, fold, rng)
    trusted = fill_unverified(trusted, mixed, labels.trusted_counts == 0)
    return HeldOut(_blend(np.array([trusted, mixed, glc]), labels), trusted, mixed)


def _cross_predict(
    methods: list[Any], X: Any, labels: Labels, fold: Array, rng: np.random.Generator
) -> Array:
    """Of shape (n_methods, n_rows, n_classes)."""
    n_classes = len(labels.classes)
    proba = np.zeros((len(methods), len(fold), n_classes))
    for k in np.unique(fold):
        test = fold == k
        kinds = labels.trusted, labels.untrusted
        train = np.concatenate([enough(kind & ~test, labels.codes, rng) for kind in kinds])
        if not labels.trusted[train].any() or np.ptp(labels.codes[train]) == 0:
            proba[:, test] = 1 / n_classes  # one group holds all that could be learned from
            continue
        X_train = take(X, train)
        X_test = take(X, test)
        with warnings.catch_warnings(action="ignore", category=BiqualityWarning):
            for i, method in enumerate(methods):
                method.fit(X_train, labels.of(train), labels.trusted[train])
                proba[i, test] = proba_by_class(method, X_test, labels.classes)
    return proba


def _blend(by_method: Array, labels: Labels) -> Array:
    """Weighted, and then calibrated, on the trusted rows."""
    truth = labels.codes[labels.trusted]
    weights = blend_weights(squared_errors(by_method[:, labels.trusted], truth))
    return temper(np.tensordot(weights, by_method, 1), labels.trusted, truth)


def enough(mask: Array, codes: Array, rng: np.random.Generator, most: int = _ENOUGH) -> Array:
    """Positions of enough of the rows, in which every class keeps its share and at least a row."""
    rows = np.flatnonzero(mask)
    if len(rows) <= most:
        return rows
    quota = np.ceil(np.bincount(codes[rows]) * most / len(rows)).astype(int)
    drawn = [rng.choice(rows[codes[rows] == k], n, replace=False) for k, n in enumerate(quota)]
    return np.sort(np.concatenate(drawn))
