"""The methods that train one classifier on the labels as they are."""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils import Tags

from irbl_lib._utils.keywords import last_step, require_weights
from irbl_lib._utils.labels import BiqualityWarning, Labels
from irbl_lib._utils.typing import Array, Seed
from irbl_lib.biquality._base import BiqualityClassifier
from irbl_lib.learners import SGDLogistic, TorchClassifier


class TrustedOnly(BiqualityClassifier):
    """Train on the trusted rows alone.

    Parameters
    ----------
    estimator : classifier, optional
        By default a standardised, converged logistic regression.
    random_state : int, generator or None
        Seeds the classifier, unless it has a seed of its own.

    Examples
    --------
    >>> X, y = [[0], [9]] * 20, ["a", "b"] * 5 + ["b", "a"] * 15
    >>> TrustedOnly().fit(X, y, sample_quality=[1] * 10 + [0] * 30).predict([[0]]).tolist()
    ['a']
    """

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **params: Any) -> Self:
        """Fit to the rows where ``sample_quality`` is 1 or True."""
        X, labels, rng = self._start(X, y, sample_quality, params)
        self._fit_final(X, labels, labels.trusted, rng)
        return self


class UntrustedOnly(BiqualityClassifier):
    """Train on the untrusted rows alone. The parameters are those of :class:`TrustedOnly`.

    Examples
    --------
    >>> X, y = [[0], [9]] * 20, ["a", "b"] * 15 + ["b", "a"] * 5
    >>> UntrustedOnly().fit(X, y, sample_quality=[1] * 30 + [0] * 10).predict([[0]]).tolist()
    ['b']
    """

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **params: Any) -> Self:
        """Fit to the labelled untrusted rows or, if there are none, to the trusted ones."""
        X, labels, rng = self._start(X, y, sample_quality, params)
        rows = labels.untrusted
        if not rows.any():
            message = "There are no untrusted labels, so UntrustedOnly learns from the trusted."
            warnings.warn(message, BiqualityWarning, stacklevel=2)
            rows = labels.trusted
        self._fit_final(X, labels, rows, rng)
        return self


class Mixed(BiqualityClassifier):
    """Train on all rows, trusted or not.

    Parameters
    ----------
    estimator, random_state
        As for :class:`TrustedOnly`.
    equal_weight : bool
        Give the untrusted rows, together, the same weight as the trusted rows, which weigh 1
        each. The classifier must then take ``sample_weight``.

    Examples
    --------
    >>> X, y = [[0], [9]] * 20, ["a", "b"] * 5 + ["b", "a"] * 15
    >>> Mixed().fit(X, y, sample_quality=[1] * 10 + [0] * 30).predict([[0]]).tolist()
    ['b']
    """

    def __init__(
        self, estimator: Any = None, random_state: Seed = None, *, equal_weight: bool = False
    ) -> None:
        super().__init__(estimator, random_state)
        self.equal_weight = equal_weight

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **params: Any) -> Self:
        """Fit to every row that has a label."""
        self._check_settings()
        X, labels, rng = self._start(X, y, sample_quality, params)
        per_row = {"sample_weight": equal_weights(labels)} if self.equal_weight else {}
        self._fit_final(X, labels, labels.labelled, rng, **per_row)
        return self

    def _check_settings(self) -> None:
        if self.equal_weight:
            require_weights(self._learner())


def equal_weights(labels: Labels) -> Array:
    """1 for a trusted row; for the others, what gives both sets the same total weight."""
    trusted, untrusted = labels.weight[labels.trusted].sum(), labels.weight[labels.untrusted].sum()
    return np.where(labels.trusted, 1, trusted / (untrusted or 1))


class RLL(BiqualityClassifier):
    """Robust learning to label noise: train on all rows with the unhinged loss. Binary only.

    The loss ``1 - (2y - 1) z`` sums to a constant over the two labels, so flipping labels
    uniformly at random does not change which classifier minimises it. Its probabilities are not
    calibrated.

    Parameters
    ----------
    estimator : SGDLogistic or TorchClassifier, optional
        Alone or at the end of a Pipeline. By default ``SGDLogistic()``.
    random_state : int, generator or None

    Examples
    --------
    >>> X, y = [[-1], [1]] * 500, ["a", "b"] * 400 + ["b", "a"] * 100
    >>> model = RLL(random_state=0).fit(X, y, sample_quality=[1] * 10 + [0] * 990)
    >>> model.predict([[-1], [1]]).tolist()
    ['a', 'b']
    """

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **params: Any) -> Self:
        """Fit to every row that has a label."""
        self._check_settings()
        X, labels, rng = self._start(X, y, sample_quality, params)
        self._fit_final(X, labels, labels.labelled, rng)
        return self

    def _check_settings(self) -> None:
        step = last_step(self._learner())[1]
        if not isinstance(step, SGDLogistic | TorchClassifier):
            raise ValueError(
                "RLL changes the loss, so it takes only SGDLogistic or TorchClassifier, "
                f"not {type(step).__name__}."
            )

    def _learner(self) -> Any:
        return SGDLogistic() if self.estimator is None else self.estimator

    def _final_learner(self) -> Any:
        learner = clone(self._learner())
        last_step(learner)[1].loss = "unhinged"
        return learner

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.classifier_tags.poor_score = True  # half the step of the log loss: slow on few rows
        return tags
