"""The models that AutoBiquality weighs, which share what they can."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from irbl_lib._utils.keywords import corrects_its_loss
from irbl_lib._utils.labels import Labels, deal
from irbl_lib._utils.other_libraries import grows_trees
from irbl_lib._utils.probabilities import fill_unverified, likeliest_matrix
from irbl_lib._utils.random import generator
from irbl_lib._utils.rows import Carrying, bare, take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.biquality._auto_relabelling import (
    margin,
    pooled,
    say_of_labels,
    steadied,
    transition_matrix,
)
from irbl_lib.biquality._baselines import equal_weights
from irbl_lib.biquality._corrected_loss import CorrectedLoss, Stopping, fit_corrected
from irbl_lib.biquality._evidence import link
from irbl_lib.biquality._glc import mean_by_class, recalibration
from irbl_lib.biquality._irbl import density_ratio
from irbl_lib.biquality._linear_twin import linear_twin

NAMES = (
    "trusted",
    "cautious",
    "mixed",
    "equal",
    "irbl",
    "glc",
    "anchored",
    "refined",
    "smooth",
    "recalibrated",
)
ALL_NAMES = (*NAMES, "relabelled")
_FOR_TREES = ("trusted", "mixed", "relabelled")
# Another library's classifier needs an EM of several refits for each variant of GLC.
_FOR_OTHERS = ("trusted", "cautious", "mixed", "glc", "recalibrated")
_INNER_FOLDS = 3
# Dividing every row's weight by a number makes a classifier's penalty that many times as strong.
_STRONGER = 5
_MUCH_STRONGER = 20
_MOST_ABSORBED = 0.5  # half of GLC's own, which spares a flexible classifier a refit in every fold
_LEVEL = 0.05  # the customary one, for the test that the untrusted labels can be learned


def default_names(learner: Any) -> tuple[str, ...]:
    """The candidates that are worth their time with this classifier."""
    if corrects_its_loss(learner):
        return NAMES
    return _FOR_TREES if grows_trees(learner) else _FOR_OTHERS


class _Whole(NamedTuple):
    candidates: "Candidates"
    rows: Array  # of the part, within the whole


@dataclass
class Candidates:
    """One classifier and one training set, all labelled. A model is fitted when first read."""

    learner: Any
    names: tuple[str, ...]  # those to try; each of ALL_NAMES is an attribute
    seed: int
    em_steps: int
    X: Any
    labels: Labels
    weight: Array  # how many rows each row stands for
    whole: _Whole | None = None  # in a fold: the candidates of all rows, whose f_U is reused

    def on(self, rows: Array, weight: Array, shares_f_U: bool) -> "Candidates":
        """The same candidates for some of the rows."""
        whole = _Whole(self, rows) if shares_f_U else None
        X, labels = take(self.X, rows), self.labels.on(rows)
        return replace(self, X=X, labels=labels, weight=weight[rows], whole=whole)

    def model(self, name: str, unverified: Array) -> Any:
        """A candidate; completed, if it lacks a class that no trusted row has."""
        model, classes = getattr(self, name), self.labels.classes
        if unverified.any() and len(model.classes_) < len(classes):
            return Filled(model, self.untrusted_model, unverified, classes)
        return model

    def is_learnable(self, rows: Array) -> bool:
        """Whether a model of half of these rows says anything about the other half's labels."""
        train, test = rows[::2], rows[1::2]
        if not len(test):
            return False
        proba = proba_by_class(self._fit(train), take(self.X, test), self.labels.classes)
        return link(proba, self.labels.codes[test]) < _LEVEL

    @cached_property
    def untrusted_model(self) -> Any:
        if self.whole:
            return self.whole.candidates.untrusted_model
        rows = self.labels.untrusted if self.labels.untrusted.any() else self.labels.trusted
        return self._fit(rows)

    @cached_property
    def proba_U(self) -> Array:
        if self.whole:
            return self.whole.candidates.proba_U[self.whole.rows]
        return proba_by_class(self.untrusted_model, self.X, self.labels.classes)

    @cached_property
    def trusted(self) -> Any:
        return self._fit(self.labels.trusted)

    @cached_property
    def cautious(self) -> Any:
        return self._fit(self.labels.trusted, self.weight / _STRONGER)

    @cached_property
    def mixed(self) -> Any:
        return self._fit(weight=self.weight)

    @cached_property
    def equal(self) -> Any:
        return self._fit(weight=equal_weights(self.labels))

    @cached_property
    def irbl(self) -> Any:
        rows, weight = self.labels.untrusted, self.weight.copy()
        if not rows.any():  # the groups of one fold may hold them all
            return self.trusted
        f_T = proba_by_class(self.trusted, take(self.X, rows), self.labels.classes)
        weight[rows] *= density_ratio(f_T, self.proba_U[rows], self.labels)
        return self._fit(weight=weight)

    @cached_property
    def glc(self) -> Any:
        return self._corrected(self.glc_matrix, self._proba_T, self.weight)

    @cached_property
    def anchored(self) -> Any:
        return self._corrected(self._likeliest_matrix(self._proba_T), self._proba_T, self.weight)

    @cached_property
    def refined(self) -> Any:
        return self._once_more(self.anchored, self.weight / _STRONGER)

    @cached_property
    def smooth(self) -> Any:
        return self._once_more(self.refined, self.weight / _MUCH_STRONGER)

    @cached_property
    def recalibrated(self) -> Any:
        return Stack(
            self.untrusted_model, self.labels.classes, recalibration(self.proba_U, self.labels)
        )

    @cached_property
    def relabelled(self) -> Any:
        labels = self.labels
        # Two opinions of each row's class, from fits that left the row out.
        f_T, f_U = self._opinions()
        say = say_of_labels(f_U, labels)
        with suppress(ValueError, TypeError):  # a linear model cannot read columns of words
            linear_T, linear_U = self._linear._opinions()
            f_T = steadied(f_T, linear_T, labels, labels.trusted)
            f_U = steadied(f_U, linear_U, labels, labels.untrusted)
        proba = pooled(
            [f_T, proba_by_class(recalibration(f_U, labels), f_U, labels.classes)], labels
        )
        proba = fill_unverified(proba, f_U, labels.unverified)
        # Then its label has a say: as far as such labels have been right, and are not foretold.
        matrix = transition_matrix(proba, labels) ** say
        posterior = CorrectedLoss(self.X, labels, matrix).posterior(proba)
        y, weight = labels.classes[posterior.argmax(axis=1)], self.weight * margin(posterior)
        return fit_clone(self.learner, self.X, y, generator(self.seed), sample_weight=weight)

    def _opinions(self) -> tuple[Array, Array]:
        return self._held_out(self.labels.trusted, self.trusted), self._held_out_proba_U

    @cached_property
    def _linear(self) -> "Candidates":
        """The same rows under a linear model. Of the user's keywords, it takes only the weights."""
        X = Carrying(bare(self.X), {"sample_weight": self.labels.weight})
        whole = self.whole and _Whole(self.whole.candidates._linear, self.whole.rows)
        return replace(self, learner=linear_twin(self.learner), X=X, whole=whole)

    @cached_property
    def _held_out_proba_U(self) -> Array:
        if self.whole:
            return self.whole.candidates._held_out_proba_U[self.whole.rows]
        return self._held_out(self.labels.untrusted, self.untrusted_model)

    def _held_out(self, rows: Array, model: Any) -> Array:
        """What a model of these rows says of every row; on its own, from fits to other folds."""
        classes, positions = self.labels.classes, np.flatnonzero(rows)
        proba = np.full((len(rows), len(classes)), 1 / len(classes))
        if not rows.all():
            proba[~rows] = proba_by_class(model, take(self.X, ~rows), classes)
        if len(positions) < 2:  # nothing would be left to fit
            return proba
        fold = deal(self.labels.codes[rows], _INNER_FOLDS, generator(self.seed))
        for k in np.unique(fold):
            train, test = positions[fold != k], positions[fold == k]
            proba[test] = proba_by_class(self._fit(train), take(self.X, test), classes)
        return proba

    @cached_property
    def glc_matrix(self) -> Array:
        return mean_by_class(self.proba_U[self.labels.trusted], self.labels)

    @cached_property
    def _proba_T(self) -> Array:
        f_T = proba_by_class(self.trusted, self.X, self.labels.classes)
        return fill_unverified(f_T, self.proba_U, self.labels.unverified)

    def _likeliest_matrix(self, proba: Array) -> Array:
        rows = self.labels.untrusted
        given, weight = self.labels.codes[rows], self.labels.relative_weight(rows)
        matrix = likeliest_matrix(take(proba, rows), given, self.glc_matrix, weight)
        return np.where(self.labels.unverified[:, None], self.glc_matrix, matrix)

    def _corrected(self, matrix: Array, start: Array, weight: Array) -> Any:
        loss = CorrectedLoss(self.X, self.labels, matrix, weight)
        stop = Stopping(self.em_steps, most_absorbed=_MOST_ABSORBED)
        return fit_corrected(self.learner, loss, lambda: start, self.seed, stop).model

    def _once_more(self, model: Any, weight: Array) -> Any:
        proba = proba_by_class(model, self.X, self.labels.classes)
        return self._corrected(self._likeliest_matrix(proba), proba, weight)

    def _fit(self, rows: Array | None = None, weight: Array | None = None) -> Any:
        rows = self.labels.labelled if rows is None else rows
        per_row = {} if weight is None or (weight == 1).all() else {"sample_weight": weight[rows]}
        X, y = take(self.X, rows), self.labels.of(rows)
        return fit_clone(self.learner, X, y, generator(self.seed), **per_row)


@dataclass
class Stack:
    """A classifier whose inputs are another's probabilities."""

    model: Any
    columns: Array
    head: Any

    @property
    def classes_(self) -> Array:
        return self.head.classes_

    def predict_proba(self, X: Any) -> Array:
        return self.head.predict_proba(proba_by_class(self.model, X, self.columns))


@dataclass
class Filled:
    """A model of the verified classes, with ``f_U``'s probabilities for the others."""

    model: Any
    untrusted_model: Any
    unverified: Array
    classes_: Array

    def predict_proba(self, X: Any) -> Array:
        f_T, f_U = (proba_by_class(f, X, self.classes_) for f in (self.model, self.untrusted_model))
        return fill_unverified(f_T, f_U, self.unverified)
