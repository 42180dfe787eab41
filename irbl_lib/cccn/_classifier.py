"""Any classifier, corrected for noise that it finds with no trusted label."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.model_selection import check_cv
from sklearn.utils import Tags

from irbl_lib._utils.class_weights import class_factors, without_class_weights
from irbl_lib._utils.keywords import require_proba
from irbl_lib._utils.labels import Labels, check_untrusted_labels, deal
from irbl_lib._utils.random import generator
from irbl_lib._utils.rows import n_rows, take
from irbl_lib._utils.typing import Array, Seed
from irbl_lib._utils.warnings import IdentifiabilityWarning, warn_user
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib._utils.wrapper import Wrapper
from irbl_lib.cccn._default import default_encoder, default_learners
from irbl_lib.cccn._limits import rate_limits
from irbl_lib.cccn._link import KnownRates, Link, check_known_rates, fit_link, predicts_the_labels

_NO_SIGNAL = (
    "The classifier predicts held-out labels no better than chance, so these rows do not show the "
    "noise rates. Unknown rates are set to 0."
)


class CCCNClassifier(Wrapper):
    """Find how often each class is mislabelled, with no trusted label, and predict the true class.

    Among rows that are surely of one class, every other label is an error, so their share is that
    class's noise rate. A classifier finds such rows. Each row is scored by a copy of it that never
    saw the row, and the rates are the levels at which the labels flatten out.

    It assumes three things. The chance of a wrong label depends on the true class alone, and not
    on the columns. Each label is given more often to its own class than to any other. And the
    classifier can find some rows that are surely of each class. Where the classes overlap
    everywhere, the last fails: overlap then looks like noise, and the rates come out too high.
    ``noise_rate_limits_`` needs only the first two.

    ``fit(X, y)`` leaves out rows with no label (None or NaN). Further keywords go to the
    classifier, and a ``sample_weight`` weights the rates too.

    Parameters
    ----------
    estimator : classifier, optional
        It needs ``predict_proba``, and gets ``X`` as it is. By default, a logistic regression and
        extremely randomised trees together, which take numbers, categories and missing values.
    known_rates : sequence of float or None, default=(None, None)
        For each class, in sorted order, its noise rate where you know it. For positive and
        unlabelled rows, give the unlabelled ones the first class and pass ``(0.0, None)``.
    cv : int, splitter or list of splits, default=5
        The folds. Each row must be held out once. If rows were copied together with their labels,
        keep the copies in one fold, as with ``list(GroupKFold().split(X, y, groups))``.
    random_state : int, generator or None, default=0

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transition_matrix_ : ndarray of shape (n_classes, n_classes)
        P(given label | true class), one row a true class.
    noise_rates_ : ndarray of shape (n_classes,)
        For each true class, the probability of a wrong label.
    noise_rate_limits_ : ndarray of shape (n_classes,)
        Upper limits on those rates, which hold together with 95% confidence. There are no lower
        limits: the same table could always come from right labels and classes that overlap.
    class_prior_ : ndarray of shape (n_classes,)
        The shares of the true classes.
    wrong_label_proba_ : ndarray of shape (n_rows,)
        Each training row's chance of a wrong label; NaN if it has no label, or a weight of 0.
    posterior_ : ndarray of shape (n_rows, n_classes)
        Each training row's P(true class | columns, given label).
    estimators_ : list of list of classifier
        For each fold, the fitted classifiers. Predictions use them all.

    Warns
    -----
    IdentifiabilityWarning
        If the classifier predicts held-out labels no better than chance. Nothing then shows the
        rates, and the unknown ones are set to 0.

    Examples
    --------
    >>> from irbl_lib import datasets, noise
    >>> spam = datasets.load("spam")
    >>> X, truth = spam.data, spam.target
    >>> y = noise.cccn(truth, (0.1, 0.4), random_state=0)
    >>> model = CCCNClassifier().fit(X[::2], y[::2])
    >>> model.noise_rates_.round(1).tolist()
    [0.1, 0.4]
    >>> model.score(X[1::2], truth[1::2]) > 0.9
    True
    """

    def __init__(
        self,
        estimator: Any = None,
        *,
        known_rates: KnownRates = (None, None),
        cv: Any = 5,
        random_state: Seed = 0,
    ) -> None:
        self.estimator = estimator
        self.known_rates = known_rates
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, **fit_params: Any) -> Self:
        """Estimate the noise, and the model of the true class."""
        X, weight = self._read_rows(X, y, fit_params)
        require_proba(self._classifiers()[0])
        labels = check_untrusted_labels(y, n_rows(X), weight)
        self._keep_columns(X, y, labels.classes)
        known = check_known_rates(self.known_rates, len(self.classes_))
        rng = generator(self.random_state)
        held_out = self._fit_folds(X, labels, fit_params, rng)

        rows = labels.labelled
        proba, given, weight = held_out[:, rows], labels.codes[rows], labels.relative_weight(rows)
        limits = rate_limits(proba.mean(axis=0), given, weight, rng)
        limits = np.where([rate is None for rate in known], limits, 0)
        self._link = _choose_link(proba, given, weight, known)

        self.transition_matrix_ = self._link.transition.copy()
        self.noise_rates_ = 1 - self.transition_matrix_.diagonal()
        self.noise_rate_limits_ = np.maximum(limits, self.noise_rates_)
        self.posterior_ = self._link.posterior(held_out, labels.codes)
        self.class_prior_ = np.average(self.posterior_[rows], axis=0, weights=weight)
        is_given = labels.codes[:, None] == np.arange(len(self.classes_))
        of_other_classes = self.posterior_.sum(axis=1, where=~is_given)
        self.wrong_label_proba_ = np.where(rows, of_other_classes, np.nan)
        # Class weights would bend the probabilities, so they enter only the decision.
        sizes = self.class_prior_ * len(given)
        self._factors = class_factors(self.estimator, self.classes_, sizes, "accuracy")
        return self

    def predict(self, X: Any) -> Array:
        """The most probable true class of each row, after the classifier's class weights if any."""
        best = (self.predict_proba(X) * self._factors).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Array:
        """P(true class | x), of shape (n_rows, n_classes)."""
        self._check_columns(X)
        X = self._encoder.transform(X) if self._encoder else X
        total = sum(self._ask(models, X) for models in self.estimators_)
        return self._link.proba(np.divide(total, len(self.estimators_)))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "transition_matrix_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan |= self.estimator is None
        return tags

    def _classifiers(self, shape: tuple[int, int] = (1, 1)) -> list[Any]:
        return default_learners(*shape) if self.estimator is None else [self.estimator]

    def _fit_folds(
        self, X: Any, labels: Labels, params: dict[str, Any], rng: np.random.Generator
    ) -> Array:
        """Held-out probabilities of the given label, of shape (n_models, n_rows, n_classes)."""
        splits = self._splits(X, labels, rng)
        self._encoder = default_encoder(X).fit(X) if self.estimator is None else None
        if self._encoder:
            X = self._encoder.transform(X)
            learners = self._classifiers(X.shape)
        else:
            learners = [without_class_weights(self.estimator)]
        carrying = self._carrying(X, params, labels.sample_weight)
        held_out = np.zeros((len(learners), len(labels.codes), len(self.classes_)))
        self.estimators_ = []
        for train, test in splits:
            train = train[labels.labelled[train]]
            X_train, y_train = take(carrying, train), labels.of(train)
            self.estimators_.append([fit_clone(each, X_train, y_train, rng) for each in learners])
            held_out[:, test] = self._ask(self.estimators_[-1], take(X, test))
        return held_out

    def _splits(
        self, X: Any, labels: Labels, rng: np.random.Generator
    ) -> list[tuple[Array, Array]]:
        if isinstance(self.cv, Integral):
            if self.cv < 2:
                raise ValueError(f"cv must be 2 or more folds, not {self.cv}.")
            fold = deal(labels.codes, int(self.cv), rng)
            return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
        found = check_cv(self.cv, labels.codes, classifier=True).split(X, labels.codes)
        splits = [(np.asarray(train), np.asarray(test)) for train, test in found]
        tested = np.sort(np.concatenate([test for _, test in splits]))
        if not np.array_equal(tested, np.arange(len(labels.codes))):
            raise ValueError("cv must hold out each row exactly once, as KFold does.")
        return splits

    def _ask(self, models: list[Any], X: Any) -> Array:
        return np.array([proba_by_class(model, X, self.classes_) for model in models])


def _choose_link(proba: Array, given: Array, weight: Array, known: KnownRates) -> Link:
    if None not in known or predicts_the_labels(proba, given, weight):
        return fit_link(proba, given, weight, known)
    warn_user(_NO_SIGNAL, IdentifiabilityWarning)
    if any(known):
        return fit_link(proba, given, weight, [rate or 0.0 for rate in known])
    identity = np.eye(len(known))  # the classifier's probabilities, as they are
    return Link(np.ones(len(proba)), np.zeros(len(known)), identity, identity)
