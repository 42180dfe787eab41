"""The likeliest true label of each row, from two models that have not seen its given one.

Trees learn their own rows' labels by heart. So GLC's refits, which judge each label by a model of
that very label, soon stop correcting anything; and a judge that was held out does better.
Trees are also unsteady on few rows or on noisy ones, so a linear model shares in each opinion.
"""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from irbl_lib._utils.labels import Labels
from irbl_lib._utils.probabilities import blend_weights, likeliest_matrix, squared_errors
from irbl_lib._utils.typing import Array

_SMOOTHING = 0.04  # of each probability goes to all classes alike, so that no model has a veto
_USUAL_POWER = 0.7  # under 1, since the two models partly know the same
_PULL = 2  # towards that power, so that few trusted rows move it little
_ROUNDS = 3  # of EM steps for the matrix, which starts from knowing nothing
_LINEAR_SHARES = np.linspace(0, 1, 11)


def steadied(own: Array, linear: Array, labels: Labels, rows: Array) -> Array:
    """A mixture of two held-out opinions, in the shares that best predict these rows' labels.

    The shares are weighed as the candidates are, so that few rows leave them near a half.
    """
    mixtures = (own[rows] + share * (linear - own)[rows] for share in _LINEAR_SHARES)
    errors = np.array([squared_errors(each, labels.codes[rows]) for each in mixtures])
    share = blend_weights(errors * labels.relative_weight(rows)) @ _LINEAR_SHARES
    return own + share * (linear - own)


def pooled(opinions: list[Array], labels: Labels) -> Array:
    """P(class | x) from several models' probabilities, each held out on the trusted rows.

    Each multiplies the prior by ``(its probability / prior) ** power``. The powers are fitted on
    the trusted rows, so an overconfident model is tamed and a useless one ignored.
    """
    rows = labels.trusted
    truth, weight = labels.codes[rows], labels.relative_weight(rows)
    prior = np.bincount(truth, weight, len(labels.classes)) / len(truth)
    log_prior = _smooth_log(prior)
    evidence = np.stack([_smooth_log(each) - log_prior for each in opinions], axis=-1)
    on_trusted = evidence[rows]

    def loss(powers: Array) -> float:
        log_proba = log_softmax(log_prior + on_trusted @ powers, axis=1)
        misfit = -weight @ log_proba[np.arange(len(truth)), truth]
        return misfit + _PULL * np.square(powers - _USUAL_POWER).sum()

    powers = minimize(loss, np.full(len(opinions), _USUAL_POWER)).x
    return softmax(log_prior + evidence @ powers, axis=1)


def transition_matrix(proba: Array, labels: Labels) -> Array:
    """The one under which ``proba`` best explains the untrusted labels."""
    rows, n_classes = labels.untrusted, len(labels.classes)
    matrix = np.full((n_classes, n_classes), 1 / n_classes)
    for _ in range(_ROUNDS):
        matrix = likeliest_matrix(
            proba[rows], labels.codes[rows], matrix, labels.relative_weight(rows)
        )
    return matrix


def say_of_labels(f_U: Array, labels: Labels) -> float:
    """How much an untrusted label adds to its row's columns: from 0 for a rule's, to 1.

    Errors that depend on the class alone make the labels harder to predict than the truth. If the
    held-out ``f_U`` predicts them better than the truth, they partly repeat what it has said.
    """
    if not (labels.untrusted.any() and labels.trusted.any()):  # as in a fold of a few groups
        return 1.0
    errors = squared_errors(f_U, labels.codes)
    on_labels, on_truth = (
        np.average(errors[rows], weights=labels.weight[rows])
        for rows in (labels.untrusted, labels.trusted)
    )
    return 1.0 if on_labels >= on_truth else float(on_labels / on_truth)


def margin(posterior: Array) -> Array:
    """How much likelier each row's first class is than its second: 0 for a toss-up, 1 if sure."""
    second, first = np.sort(posterior, axis=1)[:, -2:].T
    return first - second


def _smooth_log(proba: Array) -> Array:
    return np.log((1 - _SMOOTHING) * proba + _SMOOTHING / proba.shape[-1])
