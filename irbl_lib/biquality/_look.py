"""A first look at the rows, to tell how the trusted ones were drawn."""

from typing import Any

import numpy as np

from irbl_lib._utils.labels import Labels, deal
from irbl_lib._utils.rows import bare, take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.biquality._evidence import agreement
from irbl_lib.biquality._linear_twin import linear_twin
from irbl_lib.biquality._mixture import Mixture

_MOST_ROWS = 4000  # untrusted ones to learn from, and as many to judge by and to top up from
_FOLDS = 3
_LEVEL_OF_MIXTURE = 0.001  # of the test that they are typical of their classes
_LEVEL_OF_LEARNING = 0.01  # of the test that a model of the trusted rows beats chance
_UNLIKELY = 0.3  # the part of the rows in which a label is taken to be mere noise
_LEAST_REAL = 0.05  # the part of a label's rows that is guessed to be right, at the least


class Look:
    """The trusted rows and some others, and what models that have not seen them say of them."""

    def __init__(self, learner: Any, X: Any, labels: Labels, rng: np.random.Generator) -> None:
        untrusted = rng.permutation(np.flatnonzero(labels.untrusted))
        train, others = untrusted[::2][:_MOST_ROWS], untrusted[1::2][:_MOST_ROWS]
        self.rows = np.concatenate([np.flatnonzero(labels.trusted), others])
        self.X, self.labels = take(bare(X), self.rows), labels.on(self.rows)
        self.learner, self.rng = learner, rng

        f_U = fit_clone(learner, take(X, train), labels.of(train), rng)
        self.probas = [proba_by_class(f_U, self.X, labels.classes)]
        for each in linear_twin(learner), learner:
            f_T = self._opinion(each, self.labels.codes, self.labels.trusted)
            if f_T is not None and self._has_learned(f_T):
                self.probas.append(f_T)
                break
        self.guess = _guess_from_labels(self.probas[0], self.labels)
        self.mixture = Mixture(self.probas, self.labels)
        self.shares = self.mixture.likeliest_shares(self.guess)

    def are_typical(self) -> bool:
        """No mixture fits if the trusted rows are easy ones, hard ones, or those of one region."""
        origins, every_row = self.labels.trusted.astype(int), self.labels.labelled
        is_trusted = self._opinion(linear_twin(self.learner), origins, every_row)
        probas = self.probas if is_trusted is None else [*self.probas, is_trusted]
        return Mixture(probas, self.labels).p_of_mixture(self.shares) > _LEVEL_OF_MIXTURE

    def _has_learned(self, f_T: Array) -> bool:
        """If not, the folds make it worse than chance, which would mislead."""
        rows = self.labels.trusted
        return agreement(f_T[rows], self.labels.codes[rows]) < _LEVEL_OF_LEARNING

    def _opinion(self, learner: Any, codes: Array, teaching: Array) -> Array | None:
        """For every row, from the teaching rows of other folds."""
        fold = deal(np.where(teaching, codes, -1), _FOLDS, self.rng)
        classes = np.arange(codes.max() + 1)
        proba = np.empty((len(fold), len(classes)))
        for k in range(_FOLDS):
            train, test = teaching & (fold != k), fold == k
            try:
                model = fit_clone(learner, take(self.X, train), codes[train], self.rng)
                proba[test] = proba_by_class(model, take(self.X, test), classes)
            except (ValueError, TypeError):  # as from a linear model that meets words or images
                return None
        return proba


def _guess_from_labels(f_U: Array, labels: Labels) -> Array:
    """Between each label's share, and what is left of it above its share where it is least likely.

    The first holds if no label is wrong, and the second if all of those are. The commonest label
    gets the rest.
    """
    rows = labels.untrusted
    given, codes = labels.shares(rows).clip(1 / rows.sum()), labels.codes[rows]
    unlikeliest = f_U[rows].argsort(axis=0, kind="stable")[: int(np.ceil(_UNLIKELY * len(codes)))]
    noise = (codes[unlikeliest] == np.arange(len(given))).mean(axis=0)
    guess = np.sqrt(given * (given - noise).clip(_LEAST_REAL * given))
    guess[given.argmax()] += 1 - guess.sum()
    return guess
