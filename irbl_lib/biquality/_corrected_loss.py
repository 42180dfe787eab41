"""The loss of gold loss correction (GLC), and how an ordinary classifier is made to minimise it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from irbl_lib._utils.class_weights import balancing_power, without_class_weights
from irbl_lib._utils.keywords import corrects_its_loss, last_step
from irbl_lib._utils.labels import Labels
from irbl_lib._utils.other_libraries import is_forest, with_settings
from irbl_lib._utils.random import generator
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array, Seed
from irbl_lib._utils.wrapped import fit_clone, proba_by_class

_FLOOR = 1e-9  # no label and no class is ever quite impossible
_NEGLIGIBLE = 1e-6  # a class that is less likely than this gets no copy of the row
_MOST_FOREST_STEPS = 10
_FEWEST_TREES = 10  # with fewer, probabilities are too coarse for a step of EM


@dataclass(frozen=True)
class CorrectedLoss:
    """``-log f(x)[y]`` on the trusted rows, and ``-log (f(x) C)[y]`` on the untrusted ones.

    ``f(x)`` holds the probabilities of the true classes, and ``C[k, j]`` is P(label j | true k).
    A user's own weights reach each fit with ``X``, and can be read in ``labels.weight``.
    """

    X: Any
    labels: Labels  # every row has one
    matrix: Array  # C
    weight: Array | float = 1.0  # the method's own, by which the user's are multiplied

    @cached_property
    def likelihood(self) -> Array:
        """Rows x classes: P(the row's label | true class)."""
        if_trusted = np.eye(len(self.matrix))[self.labels.codes]
        if_untrusted = self.matrix.T.clip(_FLOOR)[self.labels.codes]
        return np.where(self.labels.trusted[:, None], if_trusted, if_untrusted)

    @property
    def row_weight(self) -> Array:
        return self.weight * np.ones(len(self.labels.codes))

    def posterior(self, proba: Array) -> Array:
        """By Bayes' rule, from P(true class | x) to P(true class | x, the row's label)."""
        joint = proba.clip(_FLOOR) * self.likelihood
        return joint / joint.sum(axis=1, keepdims=True)


class Stopping(NamedTuple):
    """When expectation-maximisation (EM) ends: at the first of these three."""

    max_iter: int  # refits
    tol: float = 1e-4  # the mean change of the posterior
    most_absorbed: float = 1.0  # summed over refits; at 1, each label has counted once in full


class Fitted(NamedTuple):
    model: Any
    n_fits: int


def fit_corrected(
    learner: Any, loss: CorrectedLoss, start: Callable[[], Array], seed: Seed, stop: Stopping
) -> Fitted:
    """Minimise the loss: directly if the learner can, and else by EM."""
    if corrects_its_loss(learner):
        return Fitted(fit_directly(learner, loss, seed), 1)
    return fit_by_em(learner, loss, start(), seed, stop)


def fit_by_em(
    learner: Any, loss: CorrectedLoss, start: Array, seed: Seed, stop: Stopping
) -> Fitted:
    """From the probabilities ``start``. With one seed for all refits, a random learner settles."""
    plain = without_class_weights(learner)  # they would distort the probabilities that EM needs
    stand_in, stop = _cheaper_if_forest(plain, stop)
    fitted, posterior = _run_em(stand_in, loss, start, seed, stop)
    if stand_in is learner:  # no class weights and no trees were left out
        return fitted
    return Fitted(_fit_in_full(learner, loss, posterior, seed), fitted.n_fits + 1)


def _cheaper_if_forest(learner: Any, stop: Stopping) -> tuple[Any, Stopping]:
    """A forest's EM takes its steps with a few of the trees, and grows no more in all than it has.

    With large leaves it would take dozens of steps, each as slow as two or three plain fits.
    """
    if not is_forest(learner):
        return learner, stop
    prefix, step = last_step(learner)
    n_steps = min(_MOST_FOREST_STEPS, step.n_estimators // _FEWEST_TREES)
    if n_steps < 2:  # so small a forest is simply fitted twice
        return learner, stop._replace(max_iter=min(stop.max_iter, 2))
    smaller = with_settings(learner, {f"{prefix}n_estimators": step.n_estimators // n_steps})
    return smaller, stop._replace(max_iter=min(stop.max_iter, n_steps))


def fit_directly(learner: Any, loss: CorrectedLoss, seed: Seed) -> Any:
    classes, codes = loss.labels.classes, loss.labels.codes
    is_present = np.bincount(codes, minlength=len(classes)) > 0  # a fold may lack a class
    per_row = {"sample_weight": loss.row_weight, "label_likelihood": loss.likelihood[:, is_present]}
    return fit_clone(learner, loss.X, classes[codes], generator(seed), **per_row)


def _run_em(
    learner: Any, loss: CorrectedLoss, proba: Array, seed: Seed, stop: Stopping
) -> tuple[Fitted, Array]:
    """The last model, and the posterior to which it was fitted."""
    posterior = loss.posterior(proba)
    model = _fit_to_soft_labels(learner, loss, posterior, seed)
    n_fits, absorbed = 1, 0.0
    while n_fits < stop.max_iter:
        old_proba, proba = proba, proba_by_class(model, loss.X, loss.labels.classes)
        absorbed += _absorbed(loss.labels, asked=posterior - old_proba, moved=proba - old_proba)
        if absorbed >= stop.most_absorbed:
            break
        old_posterior, posterior = posterior, loss.posterior(proba)
        change = np.abs(posterior - old_posterior).mean(axis=1)
        if np.average(change, weights=loss.labels.weight) < stop.tol:
            break
        model = _fit_to_soft_labels(learner, loss, posterior, seed)
        n_fits += 1
    return Fitted(model, n_fits), posterior


def _absorbed(labels: Labels, *, asked: Array, moved: Array) -> float:
    """How far a refit moved the untrusted rows' probabilities towards their targets: 1 is all.

    A rigid model hardly follows single rows, so this is near 0. A flexible one learns part of each
    row's own label by heart, and the next step would count that label again.
    """
    rows = labels.untrusted
    if not rows.any():
        return 0.0
    weighted = asked[rows] * labels.relative_weight(rows)[:, None]
    return np.vdot(weighted, moved[rows]) / max(np.vdot(weighted, asked[rows]), _FLOOR)


def _fit_to_soft_labels(
    learner: Any, loss: CorrectedLoss, posterior: Array, seed: Seed, by_class: Array | float = 1.0
) -> Any:
    """Each row appears once for each class that it may have, weighted by that probability."""
    rows, codes = np.nonzero(posterior > _NEGLIGIBLE)
    weight = (posterior * by_class)[rows, codes] * loss.row_weight[rows]
    X, y = take(loss.X, rows), loss.labels.classes[codes]
    return fit_clone(learner, X, y, generator(seed), sample_weight=weight)


def _fit_in_full(learner: Any, loss: CorrectedLoss, posterior: Array, seed: Seed) -> Any:
    """The last fit: with the classifier's own class weights, and all of a forest's trees."""
    power = balancing_power(learner)
    if not power:
        return _fit_to_soft_labels(learner, loss, posterior, seed)
    # Left to balance for itself, it would count each class's copies, and not its rows.
    sizes = (loss.row_weight * loss.labels.weight) @ posterior
    by_class = (sizes.mean() / sizes.clip(_NEGLIGIBLE)) ** power
    return _fit_to_soft_labels(without_class_weights(learner), loss, posterior, seed, by_class)
