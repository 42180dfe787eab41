"""From probabilities of the given label to those of the true class, and the noise between them.

Let p(x) be the probabilities of the given label, from a model that never saw the row. We suppose

    P(true class | x)  = f(x) = softmax(slope · log p(x) + bias)
    P(given label | x) = f(x) T

for a transition matrix T. On rows that are surely of class k, f is 1 at k, so the share of each
label levels off at row k of T. The likelihood finds those levels. Where no row is sure, it hardly
tells them apart from overlap, and weak priors decide. They are tuned to tables of the study
``dependent``.
"""

from collections.abc import Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import softmax, xlogy

from irbl_lib._utils.typing import Array

_FLOOR = 0.01  # added to each probability, so that no model has a veto
_SLOPE_PULL = 0.1  # the precision of a Gaussian prior: f may be several times bolder than p
_START_SLOPE = 1.5
_START_RIGHT = 0.8  # the share of right labels from which the search starts
_BY_CHANCE = 1.645  # standard errors; a one-sided test at 5%
_TINY = 1e-12

KnownRates = Sequence[float | None]


class _Prior(NamedTuple):
    bias_pull: float  # a precision: in doubt, the likelier label stays the likelier class
    right_rows: float  # imagined rows of each class that have its label; one more has a wrong one


_OF_TWO_CLASSES = _Prior(bias_pull=1, right_rows=1)
# Firmer, or a class that the models cannot find takes a part of another one's rows.
_OF_MORE = _Prior(bias_pull=8, right_rows=4)


class Link(NamedTuple):
    """Its methods take probabilities of the given label, of shape (n_models, n_rows, n_classes)."""

    slopes: Array  # one for each model
    biases: Array  # one for each class
    transition: Array  # P(given label | true class), one row a true class
    mixing: Array  # a class's score is this row's mean of the labels' log-probabilities

    def proba(self, given_proba: Array) -> Array:
        """P(true class | x), of shape (n_rows, n_classes)."""
        scores = _scores(given_proba, self.mixing)
        return softmax(np.tensordot(self.slopes, scores, 1) + self.biases, axis=1)

    def posterior(self, given_proba: Array, given: Array) -> Array:
        """P(true class | x, given label), by Bayes' rule. The code -1 stands for no label."""
        likelihood = np.where(given[:, None] >= 0, self.transition.T[given], 1)
        joint = (self.proba(given_proba) + _TINY) * likelihood
        return joint / joint.sum(axis=1, keepdims=True)


def fit_link(given_proba: Array, given: Array, weight: Array, known: KnownRates) -> Link:
    """The likeliest link, with one known rate or None for each class."""
    link = _search(_Objective(given_proba, given, weight, known, mixing=np.eye(len(known))))
    if len(known) == 2:
        return link
    # Of more classes, one that often gets another's label also shows in that label's probability.
    return _search(_Objective(given_proba, given, weight, known, mixing=link.transition))


def predicts_the_labels(given_proba: Array, given: Array, weight: Array) -> bool:
    """Whether the probabilities go with the labels more than chance would. If not, any T fits."""
    proba, is_given = given_proba.mean(axis=0), np.eye(given_proba.shape[2])[given]
    centred = [each - np.average(each, axis=0, weights=weight) for each in (proba, is_given)]
    agreement = weight * (centred[0] * centred[1]).sum(axis=1)
    return bool(agreement.sum() > _BY_CHANCE * np.linalg.norm(agreement) + _TINY)


def check_known_rates(rates: Any, n_classes: int) -> list[float | None]:
    """One rate or None for each class. ``(None, None)`` suits any number of classes."""
    if np.shape(rates) == (2,) and all(rate is None for rate in rates):
        return [None] * n_classes
    if np.shape(rates) == (n_classes,):
        given = [rate for rate in rates if rate is not None]
        are_shares = all(isinstance(rate, Real) and 0 <= float(rate) < 1 for rate in given)
        if are_shares and (n_classes > 2 or sum(given) < 1):
            return list(rates)
    how_many = "a pair, with a sum below 1" if n_classes == 2 else f"{n_classes}, one a class"
    raise ValueError(f"known_rates must be {how_many}: each None or a probability, not {rates!r}.")


class _Objective:
    """Minus the log-posterior a row, and its gradient.

    The parameters are the slopes, the biases, and for each row of T the logits of its free cells.
    Those are all of its cells; or, if its rate is known, the wrong labels, which share that rate.
    Arrays have the classes first here, since NumPy is slow to reduce a short last axis.
    """

    def __init__(
        self, given_proba: Array, given: Array, weight: Array, known: KnownRates, mixing: Array
    ) -> None:
        self.n_models, n_rows, self.n_classes = given_proba.shape
        self.scores = np.ascontiguousarray(_scores(given_proba, mixing).transpose(0, 2, 1))
        self.given, self.weight, self.mixing = given, weight, mixing
        shape = self.n_classes, n_rows
        self.by_label = sparse.csr_array((weight, (given, np.arange(n_rows))), shape=shape)

        is_right = np.eye(self.n_classes, dtype=bool)
        is_known = np.array([[rate is not None] for rate in known])
        self.free_share = np.array([[1.0 if rate is None else rate] for rate in known])
        self.is_free = ~(is_right & is_known)
        self.prior = _OF_TWO_CLASSES if self.n_classes == 2 else _OF_MORE
        self.imagined = np.where(is_right, self.prior.right_rows, 1 / (self.n_classes - 1))

    def link(self, theta: Array) -> Link:
        slopes, biases, _ = self._split(theta)
        transition = np.where(
            self.is_free, self.free_share * self._free(theta), 1 - self.free_share
        )
        return Link(slopes, biases, transition, self.mixing)

    def __call__(self, theta: Array) -> tuple[float, Array]:
        slopes, biases, transition, _ = self.link(theta)
        free = self._free(theta)
        proba = softmax(np.tensordot(slopes, self.scores, 1) + biases[:, None], axis=0)
        joint = proba * transition[:, self.given]
        evidence = joint.sum(axis=0) + _TINY
        posterior = joint / evidence

        log_likelihood = self.weight @ np.log(evidence)
        log_prior = xlogy(self.imagined * self.is_free, free + _TINY).sum()
        log_prior -= (_SLOPE_PULL * np.mean(slopes**2) + self.prior.bias_pull * biases @ biases) / 2

        # Each gradient is what the model expects, less what the posterior counts.
        residual = self.weight * (proba - posterior)
        counts = ((self.by_label @ posterior.T).T + self.imagined) * self.is_free
        gradient = [
            np.tensordot(self.scores, residual, 2) + _SLOPE_PULL * slopes / self.n_models,
            residual.sum(axis=1) + self.prior.bias_pull * biases,
            (counts.sum(axis=1, keepdims=True) * free - counts).ravel(),
        ]
        n_rows = len(self.given)
        return -(log_likelihood + log_prior) / n_rows, np.concatenate(gradient) / n_rows

    def _split(self, theta: Array) -> list[Array]:
        return np.split(theta, [self.n_models, self.n_models + self.n_classes])

    def _free(self, theta: Array) -> Array:
        """Each free cell's part of its row's free share."""
        logits = self._split(theta)[2].reshape(self.n_classes, self.n_classes)
        return softmax(np.where(self.is_free, logits, -np.inf), axis=1)


def _search(objective: _Objective) -> Link:
    n_models, n_classes = objective.n_models, objective.n_classes
    odds = (n_classes - 1) * _START_RIGHT / (1 - _START_RIGHT)
    slopes, logits = np.full(n_models, _START_SLOPE), np.log(odds) * np.eye(n_classes)
    start = np.concatenate([slopes, np.zeros(n_classes), logits.ravel()])
    # A negative slope would exchange the classes.
    bounds = [(0, None)] * n_models + [(None, None)] * (len(start) - n_models)
    options = {"gtol": 1e-6, "ftol": 1e-11, "maxiter": 300}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return objective.link(found.x)


def _scores(given_proba: Array, mixing: Array) -> Array:
    """Divided by the number of models, so that two that agree count as one."""
    return np.log(given_proba + _FLOOR) @ mixing.T / len(given_proba)
