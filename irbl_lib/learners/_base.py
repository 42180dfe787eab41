"""What the learners share: their input, their predictions and, for SGD, their settings."""

from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets

from irbl_lib._utils.checks import check_positive
from irbl_lib._utils.typing import Array, Seed

DIVERGED = "SGD diverged. Lower learning_rate or the sample weights, or rescale the input."


class Learner(ClassifierMixin, BaseEstimator):
    """A classifier whose probabilities are the softmax of its ``decision_function``."""

    def decision_function(self, X: Any) -> Array:
        raise NotImplementedError

    def predict(self, X: Any) -> Array:
        """The most probable class of each row."""
        return self._labels(self.decision_function(X))

    def predict_proba(self, X: Any) -> Array:
        """Class probabilities, of shape (n_rows, n_classes)."""
        logits = self.decision_function(X).astype(float)
        if logits.ndim == 1:
            return np.column_stack([expit(-logits), expit(logits)])
        return softmax(logits, axis=1)

    def _labels(self, logits: Array) -> Array:
        return self.classes_.take(logits > 0 if logits.ndim == 1 else logits.argmax(axis=1))

    def _targets(
        self, y: Array, sample_weight: ArrayLike | None, label_likelihood: ArrayLike | None
    ) -> tuple[Array, Array]:
        """Set ``classes_``. Return the weights, and the likelihoods as classes x rows.

        Each row's likelihoods are scaled to sum to 1, which only shifts its loss.
        """
        if y.dtype.kind not in "biu":
            check_classification_targets(y)
        self.classes_ = np.unique(y, return_counts=True)[0]  # with counts NumPy sorts: 10x faster
        if len(self.classes_) < 2:
            raise ValueError(f"y holds only one class, {self.classes_[0]}; two are needed.")
        weight = np.ones(len(y))
        if sample_weight is not None:
            weight = _non_negative("sample_weight", sample_weight, (len(y),))
            if not weight.any():
                raise ValueError("sample_weight is zero on every row.")
        if label_likelihood is None:
            return weight, (y == self.classes_[:, None]).astype(float)
        shape = (len(y), len(self.classes_))
        likelihood = _non_negative("label_likelihood", label_likelihood, shape).T.copy()
        total = likelihood.sum(axis=0)
        if not total.all():
            raise ValueError(f"label_likelihood is zero for every class in row {total.argmin()}.")
        return weight, likelihood / total


class SGDLearner(Learner):
    """The paper's optimiser. Both of its implementations draw their randomness alike."""

    def __init__(
        self,
        *,
        loss: str = "log",
        learning_rate: float = 0.005,
        weight_decay: float = 1e-6,
        epochs: int = 20,
        batch_size: int = 24,
        standardise: bool = True,
        random_state: Seed = None,
    ) -> None:
        self.loss = loss
        self.learning_rate = learning_rate
        self.weight_decay = weight_decay
        self.epochs = epochs
        self.batch_size = batch_size
        self.standardise = standardise
        self.random_state = random_state

    def _check_settings(self, label_likelihood: ArrayLike | None) -> None:
        if self.loss not in ("log", "unhinged"):
            raise ValueError(f"loss must be 'log' or 'unhinged', not {self.loss!r}.")
        if self.loss == "unhinged" and label_likelihood is not None:
            raise ValueError("label_likelihood corrects the 'log' loss, not the 'unhinged' one.")
        if self.loss == "unhinged" and len(self.classes_) > 2:
            raise ValueError("Only binary classification is supported by the 'unhinged' loss.")
        check_positive(self, "learning_rate")
        check_positive(self, "epochs", "batch_size", integer=True)
        if not (isinstance(self.weight_decay, Real) and self.weight_decay >= 0):
            raise ValueError(f"weight_decay must be 0 or more, not {self.weight_decay!r}.")

    def _initial_layer(self, rng: np.random.Generator) -> Array:
        """PyTorch's default start for a linear layer: one row a class, the bias last."""
        bound = 1 / np.sqrt(self.n_features_in_)
        shape = (len(self.classes_), self.n_features_in_ + 1)
        return rng.uniform(-bound, bound, shape).astype(np.float32)

    def _epoch_seeds(self, rng: np.random.Generator) -> Array:
        return rng.integers(2**63, size=self.epochs)


def _non_negative(name: str, values: ArrayLike, shape: tuple[int, ...]) -> Array:
    array = np.asarray(values, dtype=float)
    if array.shape != shape:
        raise ValueError(f"{name} must have shape {shape}, not {array.shape}.")
    if not (array.min() >= 0 and np.isfinite(array.max())):
        raise ValueError(f"{name} must be finite and not negative.")
    return array
