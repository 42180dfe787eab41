"""The learners of the study. Their settings were fixed before any method was compared."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.pipeline import Pipeline

from irbl_lib._utils.labels import deal
from irbl_lib._utils.typing import Array
from irbl_lib.experiments.grid._protocol import paper_learner
from irbl_lib.learners import Logistic

_WORD_SCALE = 0.1  # with it, the penalties tried are scikit-learn's C = 1 to 10,000
_BINS = 32
_FOLDS = 3
_ENOUGH = 300  # rows to test on: once the folds so far hold that many, the others are spared


def learners() -> dict[str, Any]:
    """By the name of its folder. A fixed seed lets the methods share a fit to the same rows."""
    # Leaves of 20 rows, the default, could not split a few dozen trusted rows at all.
    boosting = HistGradientBoostingClassifier(
        max_iter=100, max_leaf_nodes=8, min_samples_leaf=5, max_bins=_BINS, random_state=0
    )
    return {
        "sgd": paper_learner(),
        "logistic": _TunedLogistic(),
        "forest": RandomForestClassifier(50, random_state=0),
        "boosting": Pipeline([("bin", _Bins()), ("boost", boosting)]),
    }


class _Bins(TransformerMixin, BaseEstimator):
    """Number each column's quantiles, as histogram boosting itself does first.

    Given weights, its own binning takes several times as long as all of its trees.
    """

    def __init__(self, n_bins: int = _BINS) -> None:
        self.n_bins = n_bins

    def fit(self, X: Array, y: Any = None) -> Self:
        self.edges_ = [self._edges(column) for column in X.T]
        return self

    def transform(self, X: Array) -> Array:
        numbers = [
            edges.searchsorted(column) for edges, column in zip(self.edges_, X.T, strict=True)
        ]
        return np.column_stack(numbers).astype(float)

    def _edges(self, column: Array) -> Array:
        values = np.unique(column)
        if len(values) <= self.n_bins:
            return (values[:-1] + values[1:]) / 2
        return np.unique(np.quantile(column, np.arange(1, self.n_bins) / self.n_bins))


class _Logistic(Logistic):
    """Sparse columns are words' weights. Standardised, the rarest would count as the commonest."""

    def _standardised(self, X: Any, share: Array) -> tuple[Any, Array, Array]:
        X, mean, deviation = super()._standardised(X, share)
        return X, mean, np.full_like(deviation, _WORD_SCALE) if sparse.issparse(X) else deviation


class _TunedLogistic(_Logistic):
    """In every fit, the penalty is chosen by that fit's own loss on held-out rows.

    So each baseline is tuned exactly as each method is. The search starts at the strongest
    penalty, and stops at the first one that is worse than the last.
    """

    def __init__(
        self, Cs: tuple[float, ...] = (0.01, 0.1, 1, 10, 100), *, tol: float = 1e-4
    ) -> None:
        super().__init__(tol=tol)
        self.Cs = Cs

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        label_likelihood: ArrayLike | None = None,
    ) -> Self:
        y = np.asarray(y)
        weight, likelihood = self._targets(y, sample_weight, label_likelihood)
        tests = _test_folds(y, weight)
        self.C, least = 1.0, np.inf  # it stays 1 if no row can be held out
        for C in self.Cs if tests else ():
            loss = sum(self._held_out_loss(C, X, y, weight, likelihood.T, test) for test in tests)
            if loss >= least:
                break
            self.C, least = C, loss
        return super().fit(X, y, sample_weight, label_likelihood)

    def _held_out_loss(
        self, C: float, X: Any, y: Array, weight: Array, likelihood: Array, test: Array
    ) -> float:
        is_plain = (likelihood.max(axis=1) == 1).all()
        model = _Logistic(C, tol=10 * self.tol)  # a rough fit is enough to compare
        model.fit(X[~test], y[~test], weight[~test], None if is_plain else likelihood[~test])
        of_label = (model.predict_proba(X[test]) * likelihood[test]).sum(axis=1)
        return -weight[test] @ np.log(of_label + 1e-12)


def _test_folds(y: Array, weight: Array) -> list[Array]:
    """Masks of the rows to hold out. A class's only row never is, so every fit has every class."""
    _, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
    fold = np.where(counts[codes] > 1, deal(codes, _FOLDS, np.random.default_rng(0)), -1)
    needed = min(_FOLDS, int(np.ceil(_ENOUGH * _FOLDS / len(y))))
    tests = [fold == k for k in range(needed)]
    return [test for test in tests if weight[test].any() and weight[~test].any()]
