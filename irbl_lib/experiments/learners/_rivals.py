"""IRBL's two successors, and two methods that use the untrusted rows without their labels.

IRBL2 and K-PDR are from Nodet, Lemaire, Bondu and Cornuéjols, arXiv 2308.15132.
"""

import warnings
from typing import Any, Self

import numpy as np
from sklearn.semi_supervised import SelfTrainingClassifier

from irbl_lib._utils.keywords import require_proba
from irbl_lib._utils.labels import Labels
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.biquality import IRBL, TrustedOnly, fit_calibrated

_FOLDS = 3  # that calibrate the classifier of "is this row trusted?"
_UNLABELLED = -1  # as scikit-learn marks such a row


class _IRBL2(IRBL):
    """IRBL's weight, times an estimate of ``P_T(x) / P_U(x)``."""

    def _untrusted_weights(
        self, X: Any, labels: Labels, sample: Labels, rng: np.random.Generator
    ) -> Array:
        beta = super()._untrusted_weights(X, labels, sample, rng)
        odds = _odds_of_trust(self, X, labels, labels.labelled, rng)
        return beta * odds * _untrusted_for_each_trusted(labels)


class _KPDR(IRBL):
    """An estimate of ``P_T(x, y) / P_U(x, y)``, from one classifier for each label."""

    def _untrusted_weights(
        self, X: Any, labels: Labels, sample: Labels, rng: np.random.Generator
    ) -> Array:
        odds = np.zeros(len(labels.codes))
        for code in np.unique(labels.codes[labels.untrusted]):
            rows = labels.codes == code
            odds[rows & labels.untrusted] = _odds_of_trust(self, X, labels, rows, rng)
        return odds[labels.untrusted] * _untrusted_for_each_trusted(labels)


def _odds_of_trust(
    method: IRBL, X: Any, labels: Labels, rows: Array, rng: np.random.Generator
) -> Array:
    """``s / (1 - s)`` on the untrusted of these rows, where ``s(x)`` is P(trusted | x) in them."""
    kinds, is_trusted = np.arange(2), labels.trusted[rows]
    origins = Labels(kinds, is_trusted.astype(int), is_trusted, ~is_trusted)
    model = fit_calibrated(
        method._learner(), take(X, rows), origins, method.calibration, _FOLDS, rng
    )
    s = proba_by_class(model, take(X, rows & labels.untrusted), kinds)[:, 1]
    return np.divide(s, 1 - s, out=np.zeros_like(s), where=s < 1)  # as IRBL does where f_U is 0


def _untrusted_for_each_trusted(labels: Labels) -> float:
    return labels.untrusted.sum() / labels.trusted.sum()


class _SelfTraining(TrustedOnly):
    """Throw the untrusted labels away, and let the trusted-only model label their rows in steps."""

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **_: Any) -> Self:
        self._check_settings()
        X, labels, rng = self._start(X, y, sample_quality)
        y = np.where(labels.trusted, y, _UNLABELLED).astype(int)  # a grid's classes are 0, 1, …
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "y contains no unlabeled samples")
            model = fit_clone(SelfTrainingClassifier(self._learner()), X, y, rng)
        self.final_estimator_ = model.estimator_
        return self

    def _check_settings(self) -> None:
        require_proba(self._learner())


class _Distilled(IRBL):
    """IRBL with the untrusted labels thrown away: their rows get ``f_T``'s probabilities."""

    def _fit_final(
        self, X: Any, labels: Labels, rows: Array, rng: np.random.Generator, **_: Array
    ) -> None:
        soft = proba_by_class(self.trusted_estimator_, X, labels.classes)
        soft[labels.trusted] = np.eye(len(labels.classes))[labels.codes[labels.trusted]]
        # One label drawn from f_T for each row has the same expected loss, and as many SGD steps.
        drawn = rng.multinomial(1, soft / soft.sum(axis=1, keepdims=True)).argmax(axis=1)
        self.final_estimator_ = fit_clone(self._final_learner(), X, labels.classes[drawn], rng)
