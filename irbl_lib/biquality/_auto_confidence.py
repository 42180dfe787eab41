"""How sure AutoBiquality's blend should be, as its held-out predictions show.

A candidate that was fitted to each row's likeliest label is too sure where the classes overlap,
and one that was fitted to wrong labels is too timid.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from irbl_lib._utils.typing import Array

_SMOOTHING = 1e-3  # of each probability goes to all classes alike: a forest's may be exactly 0
_PULL = 0.5  # towards no change, so that few rows move it little
_LEAST_POWER = 0.05


@dataclass(frozen=True)
class Confidence:
    """``p`` becomes ``p ** power × exp(slope × p)``, normalised. The classes keep their order."""

    power: float
    slope: float

    def __call__(self, proba: Array) -> Array:
        return softmax(self.logits(proba), axis=1)

    def logits(self, proba: Array) -> Array:
        smooth = (1 - _SMOOTHING) * proba + _SMOOTHING / proba.shape[1]
        return self.power * np.log(smooth) + self.slope * proba


def fit_confidence(held_out: Array, truth: Array, weight: Array) -> Confidence:
    """The curve of least log loss."""

    def loss(settings: Array) -> float:
        curve = Confidence(*settings)
        log_proba = log_softmax(curve.logits(held_out), axis=1)[np.arange(len(truth)), truth]
        return _PULL * ((curve.power - 1) ** 2 + curve.slope**2) - weight @ log_proba

    return Confidence(*minimize(loss, (1, 0), bounds=[(_LEAST_POWER, None), (0, None)]).x)
