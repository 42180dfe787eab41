"""Importance reweighting for biquality learning (Nodet, Lemaire, Bondu and Cornuéjols)."""

from numbers import Integral
from typing import Any, Self

import numpy as np

from irbl_lib._utils.checks import check_positive
from irbl_lib._utils.keywords import require_proba, require_weights
from irbl_lib._utils.labels import Labels
from irbl_lib._utils.probabilities import fill_unverified
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array, Seed
from irbl_lib._utils.wrapped import proba_by_class
from irbl_lib.biquality._base import BiqualityClassifier
from irbl_lib.biquality._by_class import as_if_random, check_trusted_sample
from irbl_lib.biquality._calibration import CURVES, fit_calibrated


class IRBL(BiqualityClassifier):
    """Weight each untrusted row by ``β = f_T(x)[y] / f_U(x)[y]``, then train on all rows.

    ``f_T`` is learned from the trusted rows and ``f_U`` from the untrusted ones. Trusted rows
    weigh 1. β is 0 where ``f_U`` is 0 and for a row with no label, and 1 for a class that no
    trusted row has.

    Parameters
    ----------
    estimator : classifier with ``predict_proba``, optional
        For ``f_T`` and ``f_U``. By default a standardised, converged logistic regression.
    final_estimator : classifier that takes ``sample_weight``, optional
        By default the same as ``estimator``.
    calibration : {"isotonic", "sigmoid"} or None
        ``f_T`` and ``f_U`` are each the mean of fold models calibrated in this way.
    random_state : int, generator or None
        Seeds the classifiers, unless they have seeds of their own.
    cv : int or splitter
        The number of stratified folds, not shuffled. A model is left uncalibrated if one of its
        classes has fewer rows than that. A splitter is used as it is, whatever the counts.
    max_weight : float, optional
        A cap on the weights of untrusted rows. The paper has none.
    trusted_sample : {"auto", "random", "by_class"}
        How the trusted rows were drawn. Drawn by class, such as 30 of each, they do not show how
        common the classes are. That is then estimated from the other rows, and enough of those
        join the trusted ones, under their likely classes, to give them the table's shares.
        ``"auto"`` finds out, at the cost of a few fits to at most 4,000 rows. ``"random"`` is the
        paper's assumption.

    Attributes
    ----------
    sample_weight_ : ndarray of shape (n_rows,)
        β for every training row. The final fit multiplies it by any ``sample_weight``.
    effective_sample_size_ : float
        ``(Σβ)² / Σβ²``: how many equally weighted rows the weighted ones are worth.
    class_prior_ : ndarray of shape (n_classes,)
        The classes' shares of the table: the trusted rows', unless those were drawn by class.
    trusted_estimator_, untrusted_estimator_
        ``f_T`` and ``f_U``, with ``predict_proba``; None if there are no untrusted labels.
    final_estimator_ : classifier
    classes_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> X, y = [[0], [9]] * 30, ["a", "b"] * 5 + (["a", "b"] * 4 + ["b", "a"]) * 5
    >>> model = IRBL().fit(X, y, sample_quality=[1] * 10 + [0] * 50)
    >>> model.sample_weight_[[0, 10, 59]].round(2).tolist()  # trusted, right, wrong
    [1.0, 1.25, 0.0]
    """

    def __init__(
        self,
        estimator: Any = None,
        final_estimator: Any = None,
        calibration: str | None = "isotonic",
        random_state: Seed = None,
        *,
        cv: Any = 5,
        max_weight: float | None = None,
        trusted_sample: str = "auto",
    ) -> None:
        super().__init__(estimator, random_state)
        self.final_estimator = final_estimator
        self.calibration = calibration
        self.cv = cv
        self.max_weight = max_weight
        self.trusted_sample = trusted_sample

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **params: Any) -> Self:
        """Fit to all labelled rows; ``sample_quality`` is 1 or True on the trusted ones."""
        self._check_settings()
        X, labels, rng = self._start(X, y, sample_quality, params)
        sample, self.class_prior_ = as_if_random(self.trusted_sample, self._learner(), X, labels)
        beta = labels.trusted.astype(float)
        self.trusted_estimator_ = self.untrusted_estimator_ = None
        if labels.untrusted.any():
            beta[labels.untrusted] = self._untrusted_weights(X, labels, sample, rng)
        self._fit_final(X, labels, labels.labelled, rng, sample_weight=beta.copy())
        self.sample_weight_ = beta
        self.effective_sample_size_ = _effective_size(beta * labels.weight)
        return self

    def _untrusted_weights(
        self, X: Any, labels: Labels, sample: Labels, rng: np.random.Generator
    ) -> Array:
        def learn(source: Labels, rows: Array) -> Any:
            X_part, labels_part = take(X, rows), source.on(rows)
            return fit_calibrated(
                self._learner(), X_part, labels_part, self.calibration, self.cv, rng
            )

        self.untrusted_estimator_ = learn(labels, labels.untrusted)
        self.trusted_estimator_ = learn(sample, sample.trusted)
        X_U = take(X, labels.untrusted)
        f_U = proba_by_class(self.untrusted_estimator_, X_U, labels.classes)
        f_T = proba_by_class(self.trusted_estimator_, X_U, labels.classes)
        return density_ratio(f_T, f_U, labels).clip(0, self.max_weight)

    def _final_learner(self) -> Any:
        return self._learner() if self.final_estimator is None else self.final_estimator

    def _check_settings(self) -> None:
        require_proba(self._learner())
        check_trusted_sample(self.trusted_sample)
        require_weights(self._final_learner())
        if self.calibration not in (*CURVES, None):
            raise ValueError(
                f"calibration must be 'isotonic', 'sigmoid' or None, not {self.calibration!r}."
            )
        is_splitter = hasattr(self.cv, "get_n_splits")
        if not (is_splitter or (isinstance(self.cv, Integral) and int(self.cv) >= 2)):
            raise ValueError(f"cv must be 2 or more folds, or a splitter, not {self.cv!r}.")
        if self.max_weight is not None:
            check_positive(self, "max_weight")


def _effective_size(weight: Array) -> float:
    return float(weight.sum() ** 2 / (weight @ weight))


def density_ratio(f_T: Array, f_U: Array, labels: Labels) -> Array:
    """β on the untrusted rows, from both models' probabilities there; 0 where ``f_U`` vanishes."""
    given = np.arange(len(f_U)), labels.codes[labels.untrusted]
    top, bottom = fill_unverified(f_T, f_U, labels.unverified)[given], f_U[given]
    return np.divide(top, bottom, out=np.zeros_like(top), where=bottom > np.finfo(float).eps)
