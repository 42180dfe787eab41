"""The methods of the race, and their scores."""

import warnings
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from irbl_lib import CCCNClassifier, CCCNNaiveBayes, NaiveBayes
from irbl_lib._utils.extras import require
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.cccn import default_encoder, default_learners
from irbl_lib.experiments.dependent._problems import Problem
from irbl_lib.naive_bayes import IdentifiabilityWarning

TITLES = {
    "nb": "plain naive Bayes",
    "analytic": "the paper's formulas",
    "em": "the paper's EM",
    "auto": "CCCNNaiveBayes",
    "plain": "uncorrected",
    "cleanlab": "cleanlab",
    "elkan-noto": "Elkan and Noto",
    "cccn": "CCCNClassifier",
}
_LEAST = 1e-3  # probability, in the log loss


class Fit(NamedTuple):
    proba: Array  # on the test rows, with a column for each true class
    transition: Array | None = None  # if the method estimates it
    limits: Array | None = None


class _Vote(ClassifierMixin, BaseEstimator):
    """CCCNClassifier's two default learners as one classifier, for the rivals: their mean."""

    def fit(self, X: Any, y: Array, sample_weight: Array | None = None) -> Self:
        rng, self.classes_ = np.random.default_rng(0), np.unique(y)
        weight = {} if sample_weight is None else {"sample_weight": sample_weight}
        self.models_ = [fit_clone(each, X, y, rng, **weight) for each in default_learners(*X.shape)]
        return self

    def predict_proba(self, X: Any) -> Array:
        return np.mean([proba_by_class(model, X, self.classes_) for model in self.models_], axis=0)

    def predict(self, X: Any) -> Array:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def race(problem: Problem, is_pu: bool) -> Iterator[tuple[str, Fit]]:
    """Ours get the raw table. The others get it as CCCNClassifier encodes it."""
    known = (0.0 if is_pu else None, None)
    words = problem.for_naive_bayes()
    yield "nb", Fit(fitted(NaiveBayes(), words).proba)
    if len(problem.transition) == 2:
        for method in ("analytic", "em", "auto"):
            yield method, fitted(CCCNNaiveBayes(method, known_rates=known), words)

    encoder = default_encoder(problem.X).fit(problem.X)
    X, X_test = encoder.transform(problem.X), encoder.transform(problem.X_test)
    encoded = problem._replace(X=X, X_test=X_test)
    yield "plain", fitted(_Vote(), encoded)
    if is_pu:
        yield "elkan-noto", elkan_noto(_Vote(), encoded)
    else:
        yield "cleanlab", cleanlab(_Vote(), encoded)
    yield "cccn", fitted(CCCNClassifier(known_rates=known), problem)


def fitted(model: Any, problem: Problem) -> Fit:
    with warnings.catch_warnings(action="ignore", category=IdentifiabilityWarning):
        model.fit(problem.X, problem.given)  # the scores show what the doubts cost
    proba = proba_by_class(model, problem.X_test, np.arange(len(problem.transition)))
    found = [getattr(model, name, None) for name in ("transition_matrix_", "noise_rate_limits_")]
    return Fit(proba, *found)


def cleanlab(learner: Any, problem: Problem) -> Fit:
    """Its ``CleanLearning``, as it comes. Its matrix has a column for each true class."""
    cleaner = require("cleanlab.classification", "cleanlab").CleanLearning
    model = cleaner(clone(learner), seed=0, find_label_issues_kwargs={"n_jobs": 1})
    with warnings.catch_warnings(action="ignore"):
        # Its own folds break a sparse matrix if some class is very rare.
        held_out = _held_out(learner, problem) if sparse.issparse(problem.X) else None
        model.fit(problem.X, problem.given, pred_probs=held_out)
    proba = proba_by_class(model.clf, problem.X_test, np.arange(len(problem.transition)))
    return Fit(proba, model.noise_matrix.T)


def elkan_noto(learner: Any, problem: Problem) -> Fit:
    """Divide the probability of a label by its mean on held-out labelled rows."""
    labelled = _held_out(learner, problem)[problem.given == 1, 1].mean()
    positive = (fitted(clone(learner), problem).proba[:, 1] / labelled).clip(0, 1)
    return Fit(
        np.column_stack([1 - positive, positive]), np.array([[1, 0], [1 - labelled, labelled]])
    )


def _held_out(learner: Any, problem: Problem) -> Array:
    folds = StratifiedKFold(shuffle=True, random_state=0)
    return cross_val_predict(learner, problem.X, problem.given, cv=folds, method="predict_proba")


def score(problem: Problem, fit: Fit) -> dict[str, float]:
    """``rate_error`` is half the distance between a true row of the matrix and its estimate.

    It is a mean over the rows; for two classes, the mean error of the two rates.
    """
    truth = problem.y_test
    scores = {
        "accuracy": np.mean(fit.proba.argmax(axis=1) == truth),
        "log_loss": -np.log(fit.proba[np.arange(len(truth)), truth].clip(_LEAST)).mean(),
        "wrong": np.mean(1 - problem.transition.diagonal()),
    }
    if fit.transition is not None:
        scores["found_wrong"] = np.mean(1 - fit.transition.diagonal())
        scores["rate_error"] = np.abs(fit.transition - problem.transition).sum(axis=1).mean() / 2
    if fit.limits is not None:
        scores["limits_hold"] = np.all(fit.limits >= 1 - problem.transition.diagonal())
    return {name: float(value) for name, value in scores.items()}
