"""Every row's true class, as far as models that never saw the row can tell; and the last model."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from irbl_lib._audit._folds import enough
from irbl_lib._audit._input import Rows
from irbl_lib._audit._learners import cheaper
from irbl_lib._audit._logit import combine
from irbl_lib._utils.probabilities import blend_weights, fill_unverified, squared_errors
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.biquality import as_if_random
from irbl_lib.cccn import fit_link, predicts_the_labels

_UNLIKELY = 0.05  # a class under this probability gets no copy of the row in the final fit
# Until rows are verified, only the given labels can tell which learner suits the table. But the
# learner that fits a labelling rule best has learned its mistakes. So each learner's vote is its
# share by the given labels, and a part that is the same for all and grows with the verified rows.
_EQUAL_VOTE = 0.2
_EQUAL_VOTE_A_ROW = 0.02


class Truth(NamedTuple):
    posterior: Array  # rows x classes; on a verified row, no model of the columns has seen it
    unseen: Array  # the same; but on a verified row, nor has the logit that combines those models
    held_out: dict[str, Array]  # by method, probabilities from models that never saw the row
    models: list[Any]  # one for each learner
    weights: Array  # of those
    is_guess: bool = False  # whether the level of the posterior comes from the given labels alone


class _Opinions(NamedTuple):
    """Held-out probabilities, of shape (n_learners, n_rows, n_classes)."""

    f_V: Array  # learned from the verified labels
    f_G: Array  # learned from the given labels
    votes: Array  # how far each learner is believed before any row is verified
    shift: Array  # by class, for trusted rows that were drawn by class


class _Fitter(NamedTuple):
    """Fits copies of the learners to some of the rows. Results have a first axis of learners."""

    learners: list[Any]
    X: Any
    rows: Rows
    rng: np.random.Generator

    def predict(self, codes: Array, train: Array, test: Array) -> Array:
        """Learn ``codes`` on one mask of rows, and give the probabilities on another."""
        classes = self.rows.classes
        used = enough(train & (codes >= 0), codes, self.rng)
        if not len(used):
            shape = len(self.learners), np.count_nonzero(test), len(classes)
            return np.full(shape, 1 / len(classes))
        X, y = take(self.X, used), classes[codes[used]]
        return self.ask([fit_clone(each, X, y, self.rng) for each in self.learners], test)

    def ask(self, models: list[Any], test: Array) -> Array:
        X = take(self.X, test)
        return np.array([proba_by_class(model, X, self.rows.classes) for model in models])

    def fit_soft(self, learner: Any, posterior: Array, positions: Array) -> Any:
        """Learn from a weighted copy of each row for each of its likely classes."""
        rows = self.rows
        certain = np.eye(len(rows.classes))[rows.true]
        soft = np.where(rows.verified[:, None], certain, posterior)[positions]
        soft[soft < np.minimum(_UNLIKELY, soft.max(axis=1, keepdims=True))] = 0
        copies, codes = np.nonzero(soft)
        weight = soft[copies, codes] / soft.sum(axis=1)[copies]
        X = take(self.X, positions[copies])
        return fit_clone(learner, X, rows.classes[codes], self.rng, sample_weight=weight)


def learn_truth(
    learners: list[Any], X: Any, rows: Rows, fold: Array, rng: np.random.Generator
) -> Truth:
    """In each fold, a fit to the verified, the given and the soft labels; then two to all rows."""
    fitter, everything = _Fitter(learners, X, rows, rng), np.ones(len(fold), bool)
    held_out, f_V_by_fold = _first_opinions(fitter, fold)
    unseen, ours = _without_each_fold(fitter, held_out, f_V_by_fold, fold)
    f_V, f_G = held_out.f_V, held_out.f_G
    by_given = _shares(f_G, rows.given, rows.given >= 0)

    guess = None if rows.verified.any() else _guess(f_G, rows)
    f_V_of_all = fitter.predict(rows.true, everything, everything)
    soft = _posterior(held_out, f_V_of_all, rows, everything) if guess is None else guess
    return Truth(
        posterior=soft,
        unseen=np.where(rows.verified[:, None], unseen, soft),
        held_out={
            "trusted": _blend_out_of_fold(f_V, rows, fold),
            "untrusted": np.tensordot(by_given, f_G, 1),
            "auto": _blend_out_of_fold(ours, rows, fold),
        },
        models=[fitter.fit_soft(each, soft, np.arange(len(fold))) for each in learners],
        weights=_shares(ours, rows.true, rows.random) if rows.random.any() else by_given,
        is_guess=guess is not None,
    )


def _first_opinions(fitter: _Fitter, fold: Array) -> tuple[_Opinions, dict[int, Array]]:
    """And for each fold, what its models of the verified labels say of all rows."""
    rows, everything = fitter.rows, np.ones(len(fold), bool)
    f_V, f_G = np.zeros((2, len(fitter.learners), len(fold), len(rows.classes)))
    f_V_by_fold = {}
    for k in np.unique(fold):
        test = fold == k
        f_G[:, test] = fitter.predict(rows.given, ~test, test)
        f_V_by_fold[k] = fitter.predict(rows.true, ~test, everything).astype(np.float32)
        f_V[:, test] = f_V_by_fold[k][:, test]
    by_given = _shares(f_G, rows.given, rows.given >= 0)
    votes = by_given + _EQUAL_VOTE + _EQUAL_VOTE_A_ROW * rows.verified.sum()
    return _Opinions(f_V, f_G, votes, _shift_of_trusted(fitter)), f_V_by_fold


def _shift_of_trusted(fitter: _Fitter) -> Array:
    """Each class's share of the table over its share of the trusted rows: 1 if those are random."""
    rows = fitter.rows
    others = rows.labels.labelled & ~rows.trusted
    labels = replace(rows.labels, trusted=rows.trusted, untrusted=others)
    if labels.unverified.any():
        return np.ones(len(rows.classes))
    sample = as_if_random("auto", fitter.learners[0], fitter.X, labels)
    return sample.class_prior / labels.shares(rows.trusted)


def _without_each_fold(
    fitter: _Fitter, held_out: _Opinions, f_V_by_fold: dict[int, Array], fold: Array
) -> tuple[Array, Array]:
    """The whole method's posterior and its models' probabilities, on rows that it never saw."""
    rows = fitter.rows
    unseen, ours = np.zeros_like(held_out.f_V[0]), np.zeros_like(held_out.f_V)
    for k in np.unique(fold[rows.verified]):
        train = fold != k
        soft = _posterior(held_out, f_V_by_fold[k], rows, train)
        unseen[~train] = soft[~train]
        test = rows.random & ~train
        if test.any():
            used = enough(train, soft.argmax(axis=1), fitter.rng)
            models = [fitter.fit_soft(cheaper(each), soft, used) for each in fitter.learners]
            ours[:, test] = fitter.ask(models, test)
    return unseen, ours


def _guess(f_G: Array, rows: Rows) -> Array | None:
    """The posterior as ``CCCNClassifier`` finds it; None if the columns predict no label."""
    labelled = rows.given >= 0
    evidence = f_G[:, labelled], rows.given[labelled], np.ones(labelled.sum())
    if not predicts_the_labels(*evidence):
        return None
    return fit_link(*evidence, known=[None] * len(rows.classes)).posterior(f_G, rows.given)


def _posterior(held_out: _Opinions, f_V: Array, rows: Rows, train: Array) -> Array:
    """A logit for each learner, and then their blend by the errors on the verified rows.

    Those rows keep their held-out predictions, or the logit would trust ``f_V`` too much.
    """
    taught = rows.verified & train
    is_unseen = np.bincount(rows.true[taught], minlength=len(rows.classes)) == 0
    honest = np.where(rows.verified[:, None], held_out.f_V, f_V)
    by_learner = np.array(
        [
            combine(rows, taught, fill_unverified(of_V, of_G, is_unseen), of_G, held_out.shift)
            for of_V, of_G in zip(honest, held_out.f_G, strict=True)
        ]
    )
    return np.tensordot(_shares(by_learner, rows.true, taught, held_out.votes), by_learner, 1)


def _shares(proba: Array, codes: Array, judges: Array, votes: Any = 1) -> Array:
    """Each learner's share of a blend, by its errors on a mask of rows."""
    return blend_weights(squared_errors(proba[:, judges], codes[judges]), votes)


def _blend_out_of_fold(proba: Array, rows: Rows, fold: Array) -> Array:
    """A fold's blend is chosen on the others' random rows, so that its score stays honest."""
    blend = np.zeros_like(proba[0])
    for k in np.unique(fold):
        test = fold == k
        shares = _shares(proba, rows.true, rows.random & ~test)
        blend[test] = np.tensordot(shares, proba[:, test], 1)
    return blend
