"""The odds that a label is wrong, and how they are held to what the count allows."""

from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from irbl_lib._utils.typing import Array

_TINY = 1e-300  # keeps logarithms and divisions finite
_FEWEST_ERRORS = 0.5  # labels: no finite shift brings the mean doubt down to 0
_LARGEST_SHIFT = 1000  # of the log-odds; with _TINY, none of them is as large


def doubt(proba: Array, given: Array) -> Array:
    """The log-odds that each label is wrong. 1 - P(right) would round small doubts to 0."""
    is_given = given[:, None] == np.arange(proba.shape[1])
    return np.log(proba.sum(axis=1, where=~is_given) + _TINY) - np.log(proba[is_given] + _TINY)


def lowered(proba: Array, given: Array, share: float, among: Any = slice(None)) -> Array:
    """The same order of doubt, with at most ``share`` of the labels wrong on average.

    If that share is unknown, no label is left likelier wrong than right.
    The average is over the rows ``among``, and all rows are lowered alike.
    """
    shift = _shift(doubt(proba[among], given[among]), share)
    is_given = given[:, None] == np.arange(proba.shape[1])
    joint = np.where(is_given, proba, proba * np.exp(-shift))
    return joint / joint.sum(axis=1, keepdims=True)


def _shift(log_odds: Array, share: float) -> float:
    """How much to take from every label's log-odds of being wrong."""
    if np.isnan(share):
        return max(log_odds.max() + 1e-6, 0)  # the worst ends just under even odds
    share = max(share, _FEWEST_ERRORS / len(log_odds))
    if expit(log_odds).mean() > share:
        return brentq(lambda shift: expit(log_odds - shift).mean() - share, 0, _LARGEST_SHIFT)
    return 0.0
