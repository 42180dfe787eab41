"""P(true class | columns, given label), learned on the rows that show both labels.

Rows chosen by their columns and their given label leave that conditional as it is, so targeted
rows teach it too. It is a conditional logit, with a bias for each class and four shared weights.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from irbl_lib._audit._input import Rows
from irbl_lib._utils.probabilities import fill_unverified, matrix_behind
from irbl_lib._utils.typing import Array

# The weights before any row is verified: of the model of the verified labels, of the model of the
# given ones, of what the given label alone says, and of being the given label.
_START = np.array([1, 0.5, 0.7, 0])
_BAYES_RULE = np.array([1, 0, 1, 0])  # the same, if the first is P(class | columns) already
_PULL = 2  # the precision of the Gaussian prior around them, and of the biases around 0
_FLOOR = 0.02  # added to each model's probabilities, so that no model has a veto
_TINY = 1e-12  # keeps logarithms and divisions finite
_IMAGINED = 10  # rows for each given label, which smooth the counts


def combine(rows: Rows, taught: Array, f_V: Array, f_G: Array, shift: Array) -> Array:
    """Fit the logit on the ``taught`` rows, and apply it to all. A gap is one more given label.

    ``f_V`` has the probabilities of a model of the verified labels, and ``f_G`` of the given ones.
    ``shift`` is each class's share of the table over its share of the trusted rows.
    """
    n_classes = len(rows.classes)
    is_given = np.eye(n_classes + 1, n_classes)  # the last row, which -1 picks, is for a gap
    of_V, of_G, start, expected = np.log(_FLOOR + f_V), np.log(_FLOOR + f_G), _START, None
    if (taught & rows.trusted).any():
        # These rows show how far to believe each model, and nothing of the given labels. What a
        # label says is then inferred, until rows that show both have something to add.
        proba = _logit(rows, taught & rows.trusted, [of_V, of_G], _START[:2]) * shift
        is_unseen = np.bincount(rows.true[taught], minlength=n_classes) == 0
        proba = np.where(is_unseen, 0, proba)  # or a mistyped label would pass for a class
        proba = fill_unverified(proba / proba.sum(axis=1, keepdims=True), f_G, is_unseen)
        of_V, start, expected = np.log(proba + _TINY), _BAYES_RULE, _inferred(proba, rows)
        taught = taught & ~rows.trusted
    by_label = np.log(_lift_by_label(rows, taught, expected))
    return _logit(rows, taught, [of_V, of_G, by_label, is_given[rows.given]], start)


def _logit(rows: Rows, taught: Array, inputs: list[Array], start: Array) -> Array:
    target = np.eye(len(rows.classes))[rows.true[taught]]
    weights, biases = _fit(np.array([each[taught] for each in inputs]), target, start)
    logits = sum(weight * each for weight, each in zip(weights, inputs, strict=True)) + biases
    return softmax(logits, axis=1)


def _inferred(proba: Array, rows: Rows) -> Array:
    """P(true class | given label), under the matrix that best explains the given labels.

    Its last row, for a gap, is P(true class).
    """
    labelled = rows.given >= 0
    prior = proba[labelled].mean(axis=0)
    joint = np.vstack([matrix_behind(proba[labelled], rows.given[labelled]).T * prior, prior])
    joint += _TINY
    return joint / joint.sum(axis=1, keepdims=True)


def _lift_by_label(rows: Rows, taught: Array, expected: Array | None) -> Array:
    """P(true class | given label) / P(true class), counted on the ``taught`` rows.

    The counts start from what is ``expected``: by default, that half of each label is right.
    """
    n_classes = len(rows.classes)
    target = np.eye(n_classes)[rows.true] * taught[:, None]
    counts = np.zeros((n_classes + 1, n_classes))
    np.add.at(counts, (rows.given[taught], rows.true[taught]), 1)
    if expected is None:
        prior = (counts.sum(axis=0) + 1) / (counts.sum() + n_classes)
        expected = np.eye(n_classes + 1, n_classes) + prior
    else:
        prior = expected[-1]
    counts += _IMAGINED * expected / expected.sum(axis=1, keepdims=True)
    others = counts[rows.given] - target  # a row's own label must not vouch for itself
    return others / others.sum(axis=1, keepdims=True) / prior


def _fit(inputs: Array, target: Array, start_weights: Array) -> list[Array]:
    """A weight for each input, and a bias for each class. The axes are input, row and class."""
    n_rows, n_classes = target.shape
    start = np.append(start_weights, np.zeros(n_classes))

    def loss(theta: Array) -> tuple[float, Array]:
        weights, biases = np.split(theta, [len(inputs)])
        log_proba = log_softmax(np.tensordot(weights, inputs, 1) + biases, axis=1)
        residual = np.exp(log_proba) - target
        moved = theta - start
        gradient = np.append(np.tensordot(inputs, residual, 2), residual.sum(axis=0))
        return _PULL * moved @ moved / 2 - (log_proba * target).sum(), gradient + _PULL * moved

    theta = minimize(loss, start, jac=True, method="L-BFGS-B").x if n_rows else start
    return np.split(theta, [len(inputs)])
