"""Gold loss correction (Hendrycks, Mazeika, Wilson and Gimpel), as the IRBL paper runs it."""

from typing import Any, Self

import numpy as np

from irbl_lib._utils.checks import check_positive
from irbl_lib._utils.class_weights import without_class_weights
from irbl_lib._utils.keywords import corrects_its_loss, require_proba, require_weights
from irbl_lib._utils.labels import Labels
from irbl_lib._utils.other_libraries import grows_trees, is_forest
from irbl_lib._utils.probabilities import fill_unverified, squared_errors
from irbl_lib._utils.random import draw_seed, generator
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array, Seed
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib.biquality._base import BiqualityClassifier
from irbl_lib.biquality._by_class import as_if_random, check_trusted_sample
from irbl_lib.biquality._corrected_loss import CorrectedLoss, Stopping, fit_by_em, fit_directly
from irbl_lib.biquality._evidence import link
from irbl_lib.learners import Logistic

_LEVEL = 0.01  # of the test that f_U says something of the truth
# Of the error with which the true class predicts the label, f_U leaves at least this share.
_LEAST_UNFORESEEN = 2 / 3
_MOST_GUARDED_STEPS = 5


class GLC(BiqualityClassifier):
    """Estimate how classes turn into untrusted labels, then train through that matrix.

    ``C[k]`` is the mean prediction, over the trusted rows of class ``k``, of a model of the
    untrusted labels. The final loss is ``-log f(x)[y]`` on trusted rows and
    ``-log (f(x) C)[y]`` on untrusted ones. Rows with no label are left out.

    The library's learners minimise that loss directly. Any other classifier is refitted by EM
    on rows weighted by P(class | x, given label), which has the same optimum if it minimises
    the log loss. EM starts from the trusted-only model, and cannot leave it if its
    probabilities are all 0 or 1, as those of a full-grown tree are.

    A flexible classifier learns part of each row's own label by heart, and the next step would
    count that label again. So EM also stops once the refits have, in sum, moved the rows'
    probabilities all the way to their targets. Class weights are applied in one last fit, since
    they would distort the probabilities that EM needs.

    The optimum can be far worse than either set of labels gives alone: if the trusted rows do not
    show that the untrusted labels bear on the truth, or if the columns foretell those labels much
    better than the class does, as they do a rule's. The library's learners then take at most five
    steps of EM too, which keeps them near the trusted-only model.

    With trees, GLC takes the time of under ten plain fits. A random forest, or extra trees, takes
    at most ten steps, each with a part of its trees, and is then fitted once in full. Boosting and
    other trees take one step, from a start that already holds what the untrusted labels say.

    Parameters
    ----------
    estimator : classifier with ``predict_proba`` and ``sample_weight``, optional
        By default a standardised, converged logistic regression.
    random_state : int, generator or None
        Seeds the classifier, unless it has a seed of its own.
    max_iter, tol : int, float
        EM stops after ``max_iter`` refits, or when its weights move by less than ``tol`` on
        average.
    trusted_sample : {"auto", "random", "by_class"}
        As for :class:`IRBL`.
    safeguard : bool
        If False, the library's learners always minimise the loss directly, as in the paper.

    Attributes
    ----------
    transition_matrix_ : ndarray of shape (n_classes, n_classes)
        P(untrusted label | true class); rows are true classes, in ``classes_`` order. A class
        that no trusted row has is assumed to keep its label.
    class_prior_ : ndarray of shape (n_classes,)
        As for :class:`IRBL`.
    n_iter_ : int
        How many times the final model was fitted.
    final_estimator_ : classifier
    classes_ : ndarray of shape (n_classes,)

    Examples
    --------
    >>> X, y = [[0], [9]] * 500, ["a", "b"] * 401 + ["a", "a"] * 99
    >>> GLC().fit(X, y, sample_quality=[1] * 10 + [0] * 990).transition_matrix_.round(1).tolist()
    [[1.0, 0.0], [0.2, 0.8]]
    """

    def __init__(
        self,
        estimator: Any = None,
        random_state: Seed = None,
        *,
        max_iter: int = 100,
        tol: float = 1e-4,
        trusted_sample: str = "auto",
        safeguard: bool = True,
    ) -> None:
        super().__init__(estimator, random_state)
        self.max_iter = max_iter
        self.tol = tol
        self.trusted_sample = trusted_sample
        self.safeguard = safeguard

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **params: Any) -> Self:
        """Fit to all labelled rows; ``sample_quality`` is 1 or True on the trusted ones."""
        self._check_settings()
        X, labels, rng = self._start(X, y, sample_quality, params)
        X, labels = take(X, labels.labelled), labels.on(labels.labelled)
        labels, self.class_prior_ = as_if_random(self.trusted_sample, self._learner(), X, labels)
        if not labels.untrusted.any():
            return self._fit_without_noise(X, labels, rng)

        # 1. Learn f_U from the untrusted labels.
        f_U = self._learn(X, labels, labels.untrusted, rng)
        # 2. Row k of C is the mean prediction of f_U on the trusted rows of class k.
        on_trusted = proba_by_class(f_U, take(X, labels.trusted), labels.classes)
        self.transition_matrix_ = mean_by_class(on_trusted, labels)
        # 3. Fit f to the trusted labels and f C to the untrusted ones, in one loss.
        loss = CorrectedLoss(X, labels, self.transition_matrix_)
        self.final_estimator_, self.n_iter_ = self._minimise(loss, f_U, rng)
        return self

    def _learn(self, X: Any, labels: Labels, rows: Array, rng: np.random.Generator) -> Any:
        """A model of these rows' labels, whose probabilities no class weight distorts."""
        learner = without_class_weights(self._learner())
        return fit_clone(learner, take(X, rows), labels.of(rows), rng)

    def _minimise(self, loss: CorrectedLoss, f_U: Any, rng: np.random.Generator) -> tuple[Any, int]:
        learner, by_f_U = self._learner(), proba_by_class(f_U, loss.X, loss.labels.classes)
        if corrects_its_loss(learner) and (not self.safeguard or _is_sound(loss, by_f_U)):
            return fit_directly(learner, loss, rng), 1
        seed = draw_seed(rng)
        start = self._start_of_em(loss.X, loss.labels, by_f_U, seed)
        stop = Stopping(_most_steps(learner, self.max_iter), self.tol)
        return fit_by_em(learner, loss, start, seed, stop)

    def _start_of_em(self, X: Any, labels: Labels, by_f_U: Array, seed: Seed) -> Array:
        """The trusted-only model's probabilities, with f_U's for a class that it has not seen."""
        f_T = self._learn(X, labels, labels.trusted, generator(seed))
        start = proba_by_class(f_T, X, labels.classes)
        if _takes_one_step(self._learner()) and _is_useful(by_f_U, labels):
            # About where many steps would lead.
            head = recalibration(by_f_U, labels)
            start = (start + proba_by_class(head, by_f_U, labels.classes)) / 2
        return fill_unverified(start, by_f_U, labels.unverified)

    def _fit_without_noise(self, X: Any, labels: Labels, rng: np.random.Generator) -> Self:
        self.transition_matrix_, self.n_iter_ = np.eye(len(labels.classes)), 1
        self._fit_final(X, labels, labels.trusted, rng)
        return self

    def _check_settings(self) -> None:
        require_proba(self._learner())
        check_trusted_sample(self.trusted_sample)
        if not corrects_its_loss(self._learner()):
            require_weights(self._learner())
        check_positive(self, "max_iter", integer=True)


def _is_sound(loss: CorrectedLoss, by_f_U: Array) -> bool:
    """Whether the optimum of the loss can be taken for a model of the true classes.

    It cannot if the rows of C differ by chance alone. Nor if the columns foretell which labels are
    wrong, as with a rule's labels or ones learned by heart: each row then goes to the class that
    most often gets its label, however rare that class is.
    """
    labels, rows = loss.labels, loss.labels.untrusted
    errors = squared_errors(by_f_U[rows], labels.codes[rows])
    from_columns = np.average(errors, weights=labels.weight[rows])
    from_class = 1 - labels.shares(labels.trusted) @ np.square(loss.matrix).sum(axis=1)
    return _is_useful(by_f_U, labels) and from_columns >= _LEAST_UNFORESEEN * from_class


def _is_useful(by_f_U: Array, labels: Labels) -> bool:
    return link(by_f_U[labels.trusted], labels.codes[labels.trusted]) < _LEVEL


def _most_steps(learner: Any, max_iter: int) -> int:
    if corrects_its_loss(learner):
        return min(max_iter, _MOST_GUARDED_STEPS)
    return 1 if _takes_one_step(learner) else max_iter


def _takes_one_step(learner: Any) -> bool:
    """A step of boosting takes as long as three or four plain fits, and cannot be made smaller."""
    return grows_trees(learner) and not is_forest(learner)


def recalibration(f_U: Array, labels: Labels) -> Any:
    """A model of the trusted labels whose inputs are ``f_U``'s probabilities."""
    rows = labels.trusted
    y, weight = labels.of(rows), labels.relative_weight(rows)
    return fit_clone(Logistic(), f_U[rows], y, generator(0), sample_weight=weight)


def mean_by_class(on_trusted: Array, labels: Labels) -> Array:
    """GLC's transition matrix, from f_U's probabilities on the trusted rows.

    A class with no trusted row keeps its label.
    """
    identity = np.eye(len(labels.classes))
    members = identity[labels.codes[labels.trusted]] * labels.weight[labels.trusted, None]
    sums = members.T @ on_trusted
    totals = sums.sum(axis=1, keepdims=True)
    return np.divide(sums, totals, out=identity, where=totals > 0)
