"""The estimator for when the noise is unknown."""

from collections import Counter
from collections.abc import Sequence
from numbers import Integral
from typing import Any, Self

import numpy as np
import pandas as pd

from irbl_lib._utils.checks import check_positive
from irbl_lib._utils.class_weights import class_factors, without_class_weights
from irbl_lib._utils.keywords import (
    classifier_name,
    require_instance,
    require_proba,
    require_weights,
)
from irbl_lib._utils.labels import Labels
from irbl_lib._utils.probabilities import Blend
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.rows import take
from irbl_lib._utils.scores import check_scoring
from irbl_lib._utils.typing import Array, Seed
from irbl_lib.biquality._auto_candidates import ALL_NAMES, NAMES, Candidates, default_names
from irbl_lib.biquality._auto_confidence import fit_confidence
from irbl_lib.biquality._auto_held_out import (
    HeldOut,
    can_hold_out,
    deal_folds,
    group_numbers,
    hold_out,
)
from irbl_lib.biquality._auto_weights import blend_out_of_fold, errors_of, votes_of, weigh
from irbl_lib.biquality._base import BiqualityClassifier
from irbl_lib.biquality._by_class import as_if_random, check_trusted_sample

_SCORES_OF_PROBABILITIES = ("neg_log_loss", "neg_brier_score")


class AutoBiquality(BiqualityClassifier):
    """Fit several biquality methods, and blend them by how they do on held-out trusted rows.

    Each candidate predicts every trusted row from a fit to the other folds and the untrusted rows.
    Its weight is its vote times ``exp(-S / 2)``, where ``S`` is the summed squared error of those
    probabilities; for a classifier that is not one of ours, after each candidate's are calibrated
    by one temperature. Those with at least a twentieth of the largest weight are refitted to all
    rows, and their probabilities averaged. So few trusted rows give a broad blend, and many pick a
    winner. Last, the blend is made as sure as its held-out predictions deserve, by a curve that
    keeps the classes' order.

    Each has one vote, but for those that rest on the trusted rows. ``"irbl"`` has half a vote.
    ``"trusted"`` and ``"cautious"`` have a quarter each; and up to thousands, as long as the
    trusted rows have not shown that the untrusted labels bear on the truth. ``"relabelled"`` has
    as many as they have, but from one to ten.

    Given a list of classifiers, it blends the candidates of them all. Each classifier has the same
    total of votes, so the trusted rows also decide which classifier suits the table.

    The candidates, with ``f_T`` learned from the trusted rows and ``f_U`` from the untrusted:

    - ``"trusted"``, ``"mixed"``, ``"equal"``: :class:`TrustedOnly`, :class:`Mixed`, and
      ``Mixed(equal_weight=True)``.
    - ``"cautious"``: ``f_T`` with every row's weight cut to a fifth, which makes the classifier's
      penalty, if it has one, five times as strong.
    - ``"irbl"``, ``"glc"``: ``IRBL(calibration=None)`` and :class:`GLC`.
    - ``"anchored"``: GLC's loss, with the transition matrix under which ``f_T`` best explains the
      untrusted labels.
    - ``"refined"``, ``"smooth"``: the same again from the anchored model, with weights of a fifth,
      and once more with a twentieth.
    - ``"recalibrated"``: a logistic regression from ``f_U``'s probabilities to the trusted labels.
    - ``"relabelled"``: a fit to each row's likeliest true label, weighted by how sure that is. The
      label is judged from ``f_T`` and ``f_U``, both fitted without the row, and from its given one.
      That one counts for less where ``f_U`` foretells the given labels, as it does a rule's.
      If the columns that reach the classifier are numbers, a logistic regression shares in those
      two opinions, as far as it predicts held-out labels better.
      The last fit is the classifier's.

    Rows with no label are left out. A class that no trusted row has gets its probability from
    ``f_U`` in the candidates that would otherwise never predict it.

    Parameters
    ----------
    estimator : classifier with ``predict_proba`` and ``sample_weight``, or a list of them, optional
        By default a standardised, converged logistic regression. If you do not know which suits
        your table, pass ``[Logistic(), RandomForestClassifier()]``.
    random_state : int, generator or None
        Seeds the folds, and the classifier unless it has a seed of its own.
    candidates : list of str, optional
        The names of those to try. By default, the library's learners try all but the last. Trees,
        forests and boosting try ``"trusted"``, ``"mixed"`` and ``"relabelled"``. Any other
        classifier tries ``"trusted"``, ``"cautious"``, ``"mixed"``, ``"glc"`` and
        ``"recalibrated"``.
    cv : int
        The number of stratified folds of the trusted rows; at most one fold a row is used.
    em_steps : int
        The most refits in each EM, as :class:`GLC`'s ``max_iter``. A flexible classifier stops
        a refit or so sooner than it does there.
    max_samples : int or None
        The held-out fits draw at most this many untrusted rows, weighted to stand for all.
        ``f_U`` and the final fits use every row. With about as many trusted rows, raise it, or the
        folds will understate what the untrusted rows are worth.
    scoring : {"accuracy", "balanced_accuracy", "f1_macro", "neg_log_loss", "neg_brier_score"}
        Balanced accuracy and F1 give rare classes more weight in ``S``, and in ``predict``. Under
        accuracy, the classifier's own class weights are applied in those two places; of a list,
        the first one's. The last two ignore class weights, and under ``"neg_log_loss"``, ``S`` is
        the summed log loss.
    trusted_sample : {"auto", "random", "by_class"}
        As for :class:`IRBL`.

    Attributes
    ----------
    weights_ : Series
        Each candidate's share of the blend, by name; 0 if it was dropped or never tried. With a
        list of classifiers, a name is a pair: the classifier's, and the candidate's.
    scores_ : DataFrame
        For each candidate tried: its ``accuracy`` and its ``brier`` score (the mean squared error,
        from 0 to 2) on held-out trusted rows. They are taken before any temperature or class
        weight, and before the last curve. The best of these scores is too hopeful an estimate for
        new rows.
    held_out_proba_ : dict of ndarray of shape (n_trusted, n_classes)
        By candidate, the prediction for each trusted row by a model that did not see it. Under
        ``"auto"`` is the blend, with weights chosen on the other folds. This and ``scores_`` are
        empty if nothing can be compared: with no untrusted label the model is ``"trusted"``,
        and with one trusted row it is ``"mixed"``.
    folds_ : ndarray of shape (n_trusted,)
        The fold in which each trusted row was held out; empty in the same cases.
    class_prior_ : ndarray of shape (n_classes,)
        As for :class:`IRBL`.
    final_estimator_ : classifier
    classes_ : ndarray of shape (n_classes,)

    Examples
    --------
    The untrusted labels are inverted, so the mixed model gets no weight.

    >>> X, y = [[0], [9]] * 100, ["a", "b"] * 10 + ["b", "a"] * 90
    >>> model = AutoBiquality(random_state=0).fit(X, y, sample_quality=[1] * 20 + [0] * 180)
    >>> model.predict([[0], [9]]).tolist(), float(model.weights_["mixed"])
    (['a', 'b'], 0.0)

    No straight line separates these classes, so the weight goes to the forest.

    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from irbl_lib.learners import Logistic
    >>> X, y = [[0], [5], [9]] * 100, ["a", "b", "a"] * 100
    >>> model = AutoBiquality([Logistic(), RandomForestClassifier(10)], random_state=0)
    >>> weights = model.fit(X, y, sample_quality=[1] * 60 + [0] * 240).weights_
    >>> weights.groupby("classifier").sum().round(1).to_dict()
    {'Logistic': 0.0, 'RandomForestClassifier': 1.0}
    """

    def __init__(
        self,
        estimator: Any = None,
        random_state: Seed = None,
        *,
        candidates: Sequence[str] | None = None,
        cv: int = 3,
        em_steps: int = 5,
        max_samples: int | None = 50_000,
        scoring: str = "accuracy",
        trusted_sample: str = "auto",
    ) -> None:
        super().__init__(estimator, random_state)
        self.candidates = candidates
        self.cv = cv
        self.em_steps = em_steps
        self.max_samples = max_samples
        self.scoring = scoring
        self.trusted_sample = trusted_sample

    def fit(
        self, X: Any, y: Any, sample_quality: Any = None, *, groups: Any = None, **params: Any
    ) -> Self:
        """Fit to all labelled rows; ``sample_quality`` is 1 or True on the trusted ones.

        Rows that share a value of ``groups`` are held out together when candidates are scored.
        """
        self._check_settings()
        X, labels, rng = self._start(X, y, sample_quality, params)
        groups = group_numbers(groups, labels)
        X, labels = take(X, labels.labelled), labels.on(labels.labelled)
        checked = labels.trusted
        labels, self.class_prior_ = as_if_random(self.trusted_sample, self._learner(), X, labels)
        if not can_hold_out(labels, groups):
            return self._fit_without_choice(X, labels, rng)
        factors = self._class_factors(labels)  # how much each class counts; all 1 by default
        seed = draw_seed(rng)
        pools = [self._pool(classifier, X, labels, seed) for classifier in self._classifiers()]

        # 1. Each candidate predicts every trusted row without having seen it.
        folds = deal_folds(labels, groups, self.cv, self.max_samples, rng)
        held_out = [hold_out(pool, folds) for pool in pools]
        # 2. Its weight is its vote times exp(-S / 2), where S is the sum of its squared errors.
        errors = errors_of(held_out, factors, by_log_loss=self.scoring == "neg_log_loss")
        weights = weigh(errors, votes_of(held_out))
        # 3. Those that keep a weight are fitted to all rows, and their probabilities averaged.
        models = _fit_those_kept(pools, weights)
        # 4. The blend is made as sure as its own held-out predictions deserve.
        blended = np.tensordot(weights, np.concatenate([each.proba for each in held_out]), 1)
        curve = fit_confidence(blended, held_out[0].truth, held_out[0].weight)
        self.final_estimator_ = Blend(models, weights[weights > 0], labels.classes, factors, curve)

        shown = checked[labels.trusted]  # not the rows that topped up a sample drawn by class
        out_of_fold = blend_out_of_fold(held_out, errors)
        self._record([each.on(shown) for each in held_out], out_of_fold[shown], weights)
        return self

    def _classifiers(self) -> list[Any]:
        return list(self.estimator) if self._has_list() else [super()._learner()]

    def _learner(self) -> Any:
        """The first classifier, which serves alone if there is nothing to choose by."""
        classifiers = self._classifiers()
        return classifiers[0] if classifiers else None

    def _has_list(self) -> bool:
        return isinstance(self.estimator, list | tuple)

    def _pool(self, classifier: Any, X: Any, labels: Labels, seed: int) -> Candidates:
        asked = default_names(classifier) if self.candidates is None else self.candidates
        learner, names = without_class_weights(classifier), tuple(dict.fromkeys(asked))
        weight = np.ones(len(labels.codes))
        return Candidates(learner, names, seed, self.em_steps, X, labels, weight)

    def _class_factors(self, labels: Labels) -> Array:
        if self.scoring in _SCORES_OF_PROBABILITIES:
            return np.ones(len(labels.classes))
        rows = labels.trusted
        sizes = np.bincount(labels.codes[rows], labels.relative_weight(rows), len(labels.classes))
        return class_factors(self._learner(), labels.classes, sizes, self.scoring)

    def _record(self, held_out: list[HeldOut], blended: Array, weights: Array) -> None:
        """Set the attributes that show how the blend came about."""
        names = self._index([each.names for each in held_out])
        self.folds_ = held_out[0].fold
        self.scores_ = pd.concat([each.scores() for each in held_out]).set_axis(names)
        proba = np.concatenate([each.proba for each in held_out])
        self.held_out_proba_ = dict(zip(names, proba, strict=True))
        self.held_out_proba_["auto"] = blended
        self.weights_ = pd.Series(weights, names)
        if self.candidates is None and not self._has_list():
            with_untried = list(dict.fromkeys([*NAMES, *names]))
            self.weights_ = self.weights_.reindex(with_untried, fill_value=0)

    def _index(self, names: Sequence[Sequence[str]]) -> pd.Index:
        """From each classifier's candidates: their names, or with a list, pairs of names."""
        if not self._has_list():
            return pd.Index(names[0])
        titles = _titles(self._classifiers())
        pairs = [(titles[place], name) for place, own in enumerate(names) for name in own]
        return pd.MultiIndex.from_tuples(pairs, names=["classifier", "candidate"])

    def _fit_without_choice(self, X: Any, labels: Labels, rng: np.random.Generator) -> Self:
        only = "mixed" if labels.untrusted.any() else "trusted"
        self.held_out_proba_ = {}
        self.scores_ = pd.DataFrame(columns=["accuracy", "brier"], dtype=float)
        self.folds_ = np.empty(0, dtype=int)
        self.weights_ = pd.Series(1.0, self._index([[only]]))
        self._fit_final(X, labels, labels.labelled, rng)
        return self

    def _check_settings(self) -> None:
        check_scoring(self.scoring, also=_SCORES_OF_PROBABILITIES)
        check_trusted_sample(self.trusted_sample)
        if not self._classifiers():
            raise ValueError("estimator is an empty list. Give it one classifier or more.")
        for classifier in self._classifiers():
            require_instance(classifier)
            require_proba(classifier)
            require_weights(classifier)
        check_positive(self, "em_steps", integer=True)
        if self.max_samples is not None:
            check_positive(self, "max_samples", integer=True)
        if not (isinstance(self.cv, Integral) and int(self.cv) >= 2):
            raise ValueError(f"cv must be a number of folds, 2 or more, not {self.cv!r}.")
        names = ALL_NAMES if self.candidates is None else self.candidates
        if not (np.iterable(names) and len(names) and all(name in ALL_NAMES for name in names)):
            raise ValueError(f"candidates must be a list of names from {ALL_NAMES}, not {names!r}.")


def _fit_those_kept(pools: list[Candidates], weights: Array) -> list[Any]:
    candidates = [(pool, name) for pool in pools for name in pool.names]
    return [
        pool.model(name, pool.labels.unverified)
        for (pool, name), weight in zip(candidates, weights, strict=True)
        if weight > 0
    ]


def _titles(classifiers: list[Any]) -> list[str]:
    """Their class names; a second of one class is numbered."""
    titles, seen = [], Counter[str]()
    for name in map(classifier_name, classifiers):
        seen[name] += 1
        titles.append(name if seen[name] == 1 else f"{name} {seen[name]}")
    return titles
