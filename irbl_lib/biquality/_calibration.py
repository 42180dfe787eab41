"""Calibrated probabilities, for IRBL's two models.

A grid makes ten calibrations for every IRBL, so they call SciPy directly, without the overhead of
scikit-learn's ``CalibratedClassifierCV``. A test checks that the two agree.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit
from sklearn.model_selection import StratifiedKFold

from irbl_lib._utils.labels import Labels
from irbl_lib._utils.rows import bare, take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.learners import Logistic

Curve = Callable[[Array], Any]


@dataclass(frozen=True)
class CalibratedFolds:
    """The mean of fold models, each calibrated on the rows that it did not see.

    It predicts what ``CalibratedClassifierCV`` does, which cannot take a fold with one class
    and costs more than the fits themselves when the learner is ``SGDLogistic``.
    """

    classes_: Array
    folds: list[tuple[Any, list[Curve]]]

    def predict_proba(self, X: Any) -> Array:
        total: Any = 0
        for model, curves in self.folds:
            scores = _scores(model, X, self.classes_)
            proba = np.array([curve(row) for curve, row in zip(curves, scores, strict=True)])
            if len(proba) > 1:
                proba[:, ~proba.any(axis=0)] = 1
                proba /= proba.sum(axis=0)
            total = total + proba
        mean = total / len(self.folds)
        return (np.vstack([1 - mean, mean]) if len(mean) == 1 else mean).T


def fit_calibrated(
    estimator: Any, X: Any, labels: Labels, method: str | None, cv: Any, rng: np.random.Generator
) -> Any:
    """A calibrated model; or a plain one, if some class has fewer rows than ``cv`` folds."""
    y = labels.of(labels.labelled)
    classes, counts = np.unique(y, return_counts=True)
    has_splitter = hasattr(cv, "split")
    if method is None or len(classes) == 1 or (not has_splitter and counts.min() < cv):
        return fit_clone(estimator, X, y, rng)
    folds = []
    for train, test in (cv if has_splitter else StratifiedKFold(cv)).split(bare(X), y):
        model = fit_clone(estimator, take(X, train), y[train], rng)
        scores = _scores(model, take(X, test), classes)
        curves = [
            CURVES[method](row, y[test] == label, labels.relative_weight(test))
            for row, label in zip(scores, classes[-len(scores) :], strict=True)
        ]
        folds.append((model, curves))
    return CalibratedFolds(classes, folds)


def _scores(model: Any, X: Any, classes: Array) -> Array:
    """One row of scores a class; for two classes, those of the second alone."""
    if hasattr(model, "decision_function") and len(model.classes_) == len(classes):
        scores = np.atleast_2d(np.asarray(model.decision_function(bare(X)), dtype=float).T)
        return scores if np.isfinite(scores).all() else np.nan_to_num(scores).clip(-1e30, 1e30)
    scores = proba_by_class(model, X, classes).T
    return scores[1:] if len(classes) == 2 else scores


def _isotonic(scores: Array, hits: Array, weight: Array) -> Curve:
    knots, position = np.unique(scores, return_inverse=True)
    mass = np.bincount(position, weight)
    steps = isotonic_regression(np.bincount(position, hits * weight) / mass, weights=mass)
    ends = np.union1d(steps.blocks[:-1], steps.blocks[1:] - 1)  # the rest lie on flat stretches
    return partial(np.interp, xp=knots[ends], fp=steps.x[ends])


def _sigmoid(scores: Array, hits: Array, weight: Array) -> Curve:
    """Platt scaling: logistic regression on targets pulled slightly away from 0 and 1."""
    n_hits, n_misses = weight[hits].sum(), weight[~hits].sum()
    target = np.where(hits, (n_hits + 1) / (n_hits + 2), 1 / (n_misses + 2))
    X, y = np.tile(scores, 2)[:, None], np.repeat([0, 1], len(scores))  # each row with both labels
    shares = np.concatenate([(1 - target) * weight, target * weight])
    fit = Logistic(C=1e8).fit(X, y, sample_weight=shares)
    return partial(_logistic_curve, fit.coef_.item(), fit.intercept_.item())


def _logistic_curve(slope: float, intercept: float, scores: Array) -> Array:
    return expit(slope * scores + intercept)


CURVES = {"isotonic": _isotonic, "sigmoid": _sigmoid}
