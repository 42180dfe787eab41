"""The IRBL paper's learner for two classes, compiled."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils import Tags, assert_all_finite
from sklearn.utils.validation import check_is_fitted, validate_data

from irbl_lib._utils.random import generator
from irbl_lib._utils.typing import Array
from irbl_lib.learners._base import DIVERGED, SGDLearner
from irbl_lib.learners._standardising import centred


class SGDLogistic(SGDLearner):
    """Binary logistic regression by mini-batch SGD: the compiled twin of ``TorchClassifier()``.

    The paper's layer has two outputs. Only their difference decides anything, so only the
    difference is trained: the log loss moves both outputs, which doubles its step, and the
    unhinged loss moves one. Given the same ``random_state``, the twins reach the same weights.

    The settings of SGD are the paper's, and are far from converged on a few dozen rows.

    Parameters
    ----------
    loss : {"log", "unhinged"}
        Cross-entropy, or ``1 - (2y - 1) z₁``, where ``z₁`` is the second output.
    learning_rate, weight_decay : float
        As in ``torch.optim.SGD``. The bias decays too.
    epochs, batch_size : int
        Rows are shuffled in every epoch, and the last, short batch is kept.
    standardise : bool
        Whether each fit first standardises its columns, so that their units do not matter. The
        paper standardises a whole table once, and then fits with ``standardise=False``.
    random_state : int, generator or None
        Decides the starting weights and the order of the rows.

    Attributes
    ----------
    coef_ : ndarray of shape (1, n_features)
        In the units of ``X``.
    intercept_ : ndarray of shape (1,)
    classes_ : ndarray of shape (2,)

    Examples
    --------
    >>> X = np.linspace(-2, 2, 2000)[:, None]
    >>> SGDLogistic(random_state=0).fit(X, X[:, 0] > 0).predict([[-1], [1]]).tolist()
    [False, True]
    """

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        label_likelihood: ArrayLike | None = None,
    ) -> Self:
        """Minimise the batch mean of weight × loss.

        ``label_likelihood``, of shape (n_rows, 2), is P(given label | true class). It turns the
        log loss into GLC's, ``-log Σₖ P(k | x) label_likelihood[k]``.
        """
        from irbl_lib.learners._kernel import descend

        # Unless X is standardised, a NaN or an infinity shows in the result: a cheaper search.
        dtype = np.float64 if self.standardise else np.float32
        X, labels = validate_data(self, X, y, dtype=dtype, ensure_all_finite=self.standardise)
        weight, likelihood = self._targets(labels, sample_weight, label_likelihood)
        self._check_settings(label_likelihood)
        if len(self.classes_) > 2:
            raise ValueError(
                f"Only binary classification is supported, and y has {len(self.classes_)} "
                "classes. TorchClassifier is the same learner for any number."
            )
        rng = generator(self.random_state)
        layer = self._initial_layer(rng)
        targets = np.empty((len(X), 2), dtype=np.float32)  # side by side: one memory access a row
        targets[:, 0], targets[:, 1] = likelihood[1], weight
        if self.standardise:
            X, mean, deviation = centred(X, weight / weight.sum())
            X /= deviation
        rows = np.ascontiguousarray(X, dtype=np.float32).view()
        rows.flags.writeable = False  # so that read-only input needs no second compilation
        self._path = descend(
            rows,
            targets,
            layer[1] - layer[0],
            self._epoch_seeds(rng),
            int(min(self.batch_size, len(X))),
            float(self.learning_rate),
            float(self.weight_decay),
            self.loss == "unhinged",
        )
        if not np.isfinite(self._path).all():
            assert_all_finite(X, input_name="X")
            raise ValueError(DIVERGED)
        if self.standardise:
            slopes = self._path[:, :-1] / deviation
            self._path = np.column_stack([slopes, self._path[:, -1] - slopes @ mean])
        self.coef_, self.intercept_ = self._path[-1:, :-1], self._path[-1:, -1]
        return self

    def decision_function(self, X: Any) -> Array:
        """The log-odds of ``classes_[1]``."""
        return self._logits(X, slice(-1, None))[0]

    def staged_predict(self, X: Any) -> Iterator[Array]:
        """The predictions after each epoch."""
        return map(self._labels, self._logits(X, slice(None)))

    def _logits(self, X: Any, epochs: slice) -> Array:
        check_is_fitted(self)
        X = validate_data(
            self, X, dtype=[np.float32, np.float64], ensure_all_finite=False, reset=False
        )
        with np.errstate(invalid="ignore"):
            logits = self._path[epochs, :-1] @ X.T + self._path[epochs, -1:]
        if not np.isfinite(logits[-1]).all():
            assert_all_finite(X, input_name="X")
        return logits

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
