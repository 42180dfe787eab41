"""P(true class | columns, given label), learned on the rows that show both labels.

Rows chosen by their columns and their given label leave that conditional as it is, so targeted
rows teach it too. It is a conditional logit, with a bias for each class and four shared weights.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from irbl_lib._audit._input import Rows
from irbl_lib._utils.typing import Array

# The weights before any row is verified: of the model of the verified labels, of the model of the
# given ones, of what the given label alone says, and of being the given label.
_START = np.array([1, 0.5, 0.7, 0])
_PULL = 2  # the precision of the Gaussian prior around them, and of the biases around 0
_FLOOR = 0.02  # added to each model's probabilities, so that no model has a veto
_IMAGINED = 10  # rows for each given label, half of them right, which smooth the counts


def combine(rows: Rows, taught: Array, f_V: Array, f_G: Array) -> Array:
    """Fit the logit on the ``taught`` rows, and apply it to all. A gap is one more given label.

    ``f_V`` has the probabilities of a model of the verified labels, and ``f_G`` of the given ones.
    """
    n_classes = len(rows.classes)
    is_given = np.eye(n_classes + 1, n_classes)  # the last row, which -1 picks, is for a gap
    target = np.eye(n_classes)[rows.true] * taught[:, None]
    by_label = _lift_by_label(rows, taught, target)
    inputs = [np.log(_FLOOR + f_V), np.log(_FLOOR + f_G), np.log(by_label), is_given[rows.given]]
    weights, biases = _fit(np.array([each[taught] for each in inputs]), target[taught])
    logits = sum(weight * each for weight, each in zip(weights, inputs, strict=True)) + biases
    return softmax(logits, axis=1)


def _lift_by_label(rows: Rows, taught: Array, target: Array) -> Array:
    """P(true class | given label) / P(true class), counted on the ``taught`` rows."""
    n_classes = len(rows.classes)
    counts = np.zeros((n_classes + 1, n_classes))
    np.add.at(counts, (rows.given[taught], rows.true[taught]), 1)
    prior = (counts.sum(axis=0) + 1) / (counts.sum() + n_classes)
    imagined = np.eye(n_classes + 1, n_classes) + prior
    counts += _IMAGINED * imagined / imagined.sum(axis=1, keepdims=True)
    others = counts[rows.given] - target  # a row's own label must not vouch for itself
    return others / others.sum(axis=1, keepdims=True) / prior


def _fit(inputs: Array, target: Array) -> list[Array]:
    """A weight for each input, and a bias for each class. The axes are input, row and class."""
    n_rows, n_classes = target.shape
    start = np.append(_START, np.zeros(n_classes))

    def loss(theta: Array) -> tuple[float, Array]:
        weights, biases = np.split(theta, [len(_START)])
        log_proba = log_softmax(np.tensordot(weights, inputs, 1) + biases, axis=1)
        residual = np.exp(log_proba) - target
        moved = theta - start
        gradient = np.append(np.tensordot(inputs, residual, 2), residual.sum(axis=0))
        return _PULL * moved @ moved / 2 - (log_proba * target).sum(), gradient + _PULL * moved

    theta = minimize(loss, start, jac=True, method="L-BFGS-B").x if n_rows else start
    return np.split(theta, [len(_START)])
