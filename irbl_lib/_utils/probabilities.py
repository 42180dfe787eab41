"""What the estimators and the audit both do with tables of class probabilities."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import minimize_scalar
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin

from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import proba_by_class

_MATRIX_STEPS = 20  # of EM; callers start it near its end, or repeat it
_ROUNDS_FROM_UNIFORM = 3
_TEMPERATURE_RANGE = (-2, 2)  # of its logarithm: up to about seven times bolder or more timid
_TEMPERATURE_PULL = 2  # towards no change, so that few rows move it little
_OUTLIER = 1e-3  # added to each probability, so that one sure miss cannot set the temperature


def squared_errors(proba: Array, truth: Array) -> Array:
    """From (n_models, n_rows, n_classes) to each model's squared error on each row."""
    return np.square(proba - np.eye(proba.shape[-1])[truth]).sum(axis=-1)


def blend_weights(errors: Array, votes: ArrayLike = 1) -> Array:
    """Each model's share of a blend: its vote times ``exp(-S / 2)``, for a summed error ``S``."""
    return softmax(np.log(votes) - errors.sum(axis=-1) / 2)


def temper(proba: Array, trusted: Array, truth: Array, weight: Array | float = 1.0) -> Array:
    """Calibrate by one temperature, which unlike isotonic regression makes no ties.

    It is fitted on the ``trusted`` rows, whose classes are ``truth``, and applied to all.
    """
    logits = np.log(proba + 1e-300)
    checked, own = logits[trusted], (np.arange(len(truth)), truth)

    def loss(log_scale: float) -> float:
        right = softmax(np.exp(log_scale) * checked, axis=1)[own]
        return -(weight * np.log(right + _OUTLIER)).sum() + _TEMPERATURE_PULL * log_scale**2

    best = minimize_scalar(loss, bounds=_TEMPERATURE_RANGE).x
    return softmax(np.exp(best) * logits, axis=1)


def fill_unverified(f_trusted: Array, f_untrusted: Array, unverified: Array) -> Array:
    """f_T, with f_U's probabilities for the classes that no trusted row has.

    f_T alone gives those classes probability 0, which would erase them.
    """
    if not unverified.any():
        return f_trusted
    rest = (1 - f_untrusted[:, unverified].sum(axis=1, keepdims=True)).clip(0)
    return np.where(unverified, f_untrusted, f_trusted * rest)


def likeliest_matrix(
    proba: Array, given: Array, start: Array, weight: Array | None = None
) -> Array:
    """EM steps towards the ``C`` that maximises ``Σ weight × log (proba C)[given]``.

    Half a row is added to each cell, so that no confusion is ruled out.
    """
    weight = np.ones(len(given)) if weight is None else weight
    by_label = [
        (proba.compress(given == label, axis=0).clip(1e-9), weight[given == label])
        for label in range(len(start))
    ]
    matrix = start.clip(1e-9)
    for _ in range(_MATRIX_STEPS):
        pulls = [
            weights / (rows @ column) @ rows
            for (rows, weights), column in zip(by_label, matrix.T, strict=True)
        ]
        counts = matrix * np.transpose(pulls) + 0.5
        matrix = counts / counts.sum(axis=1, keepdims=True)
    return matrix


def matrix_behind(proba: Array, given: Array, weight: Array | None = None) -> Array:
    """:func:`likeliest_matrix`, for a caller that has no start."""
    n_classes = proba.shape[1]
    matrix = np.full((n_classes, n_classes), 1 / n_classes)
    for _ in range(_ROUNDS_FROM_UNIFORM):
        matrix = likeliest_matrix(proba, given, matrix, weight)
    return matrix


class Blend(ClassifierMixin, BaseEstimator):
    """The weighted mean of fitted classifiers' probabilities, passed through any ``curve``.

    ``tilt`` enters only the decision.
    """

    def __init__(
        self,
        models: list[Any],
        weights: Array,
        classes: Array,
        tilt: Array,
        curve: Callable[[Array], Array] | None = None,
    ) -> None:
        self.models, self.weights, self.classes, self.tilt = models, weights, classes, tilt
        self.curve = curve
        self.classes_ = classes

    def fit(self, X: Any, y: Any) -> Self:
        raise TypeError("This model cannot be fitted again: repeat the call that made it.")

    def predict_proba(self, X: Any) -> Array:
        each = [proba_by_class(model, X, self.classes_) for model in self.models]
        mean = np.average(each, axis=0, weights=self.weights)
        return mean if self.curve is None else self.curve(mean)

    def predict(self, X: Any) -> Array:
        return self.classes_[(self.predict_proba(X) * self.tilt).argmax(axis=1)]
