"""What AutoBiquality's candidates predict for trusted rows that they have not seen."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._utils.keywords import corrects_its_loss
from irbl_lib._utils.labels import Labels, deal_groups
from irbl_lib._utils.probabilities import squared_errors
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import proba_by_class
from irbl_lib.biquality._auto_candidates import Candidates


@dataclass(frozen=True)
class HeldOut:
    """Predictions for the trusted rows, each by models that were fitted without its fold."""

    names: tuple[str, ...]
    proba: Array  # candidates x rows x classes
    f_U: Array  # rows x classes
    truth: Array
    weight: Array  # the user's, with a mean of 1
    fold: Array
    is_learnable: bool  # whether the columns predict the untrusted labels at all
    is_calibrated: bool  # whether the classifier is one of ours, whose confidence can be believed

    def on(self, rows: Array) -> "HeldOut":
        by_row = {name: getattr(self, name)[rows] for name in ("f_U", "truth", "weight", "fold")}
        return replace(self, proba=self.proba[:, rows], **by_row)

    def scores(self) -> pd.DataFrame:
        by_row = {
            "accuracy": self.proba.argmax(axis=2) == self.truth,
            "brier": squared_errors(self.proba, self.truth),
        }
        means = {name: np.average(values, 1, self.weight) for name, values in by_row.items()}
        return pd.DataFrame(means)


def group_numbers(groups: Any, labels: Labels) -> Array:
    """A number for each labelled row's group. A row with none is a group of its own."""
    rows = np.flatnonzero(labels.labelled)
    if groups is None:
        return rows
    if np.shape(groups) != labels.codes.shape:
        raise ValueError(f"groups has the shape {np.shape(groups)}, for {len(labels.codes)} rows.")
    codes = pd.factorize(np.asarray(groups))[0][rows]
    return np.where(codes < 0, -1 - rows, codes)


def can_hold_out(labels: Labels, groups: Array) -> bool:
    """Comparing candidates takes some untrusted labels, and two groups of trusted rows."""
    return bool(labels.untrusted.any()) and len(np.unique(groups[labels.trusted])) > 1


class Folds(NamedTuple):
    """Which rows are held out together. Every classifier meets the same ones."""

    of_trusted: Array  # each trusted row's fold
    sample: Array  # positions of the untrusted rows that the held-out fits learn from
    groups: Array  # each row's


def deal_folds(
    labels: Labels, groups: Array, n_folds: int, max_samples: int | None, rng: np.random.Generator
) -> Folds:
    rows = labels.trusted
    fold = deal_groups(labels.codes[rows], pd.factorize(groups[rows])[0], n_folds, rng)
    return Folds(fold, _sample_of_untrusted(labels, max_samples, rng), groups)


def hold_out(candidates: Candidates, folds: Folds) -> HeldOut:
    """Predict each fold of the trusted rows from the other folds and the untrusted rows."""
    labels, names, fold = candidates.labels, candidates.names, folds.of_trusted
    trusted = np.flatnonzero(labels.trusted)
    proba = np.empty((len(names), len(trusted), len(labels.classes)))
    f_U = np.empty_like(proba[0])
    for k in np.unique(fold):
        test = trusted[fold == k]
        training = _without(candidates, test, folds)
        X_test = take(candidates.X, test)
        for place, name in enumerate(names):
            model = training.model(name, labels.unverified)
            proba[place, fold == k] = proba_by_class(model, X_test, labels.classes)
        f_U[fold == k] = proba_by_class(training.untrusted_model, X_test, labels.classes)
    return HeldOut(
        names,
        proba,
        f_U,
        truth=labels.codes[trusted],
        weight=labels.relative_weight(trusted),
        fold=fold,
        is_learnable=candidates.is_learnable(folds.sample),
        is_calibrated=corrects_its_loss(candidates.learner),
    )


def _sample_of_untrusted(labels: Labels, size: int | None, rng: np.random.Generator) -> Array:
    """Positions of untrusted rows, shuffled, with every label among them."""
    rows = rng.permutation(np.flatnonzero(labels.untrusted))
    first_of_each_label = np.unique(labels.codes[rows], return_index=True)[1]
    return rows[np.union1d(np.arange(len(rows))[:size], first_of_each_label)]


def _without(candidates: Candidates, test: Array, folds: Folds) -> Candidates:
    """The candidates of the trusted rows and the sample, less the groups of the test rows."""
    labels, sample, groups = candidates.labels, folds.sample, folds.groups
    is_apart = ~np.isin(groups, groups[test])
    is_used = labels.trusted.copy()
    is_used[sample] = True
    stands_for = np.where(labels.trusted, 1, labels.untrusted.sum() / len(sample))
    # f_U sees no trusted row, so one fit serves each fold whose groups it has not seen either.
    shares_f_U = bool(is_apart[labels.untrusted].all())
    return candidates.on(np.flatnonzero(is_used & is_apart), stands_for, shares_f_U)
