"""What every biquality estimator shares."""

from typing import Any, ClassVar

import numpy as np
import pandas as pd
from sklearn.utils import check_array
from sklearn.utils.metaestimators import available_if

from irbl_lib._utils.labels import Labels, check_labels
from irbl_lib._utils.random import generator
from irbl_lib._utils.rows import n_rows, take
from irbl_lib._utils.typing import Array, Seed
from irbl_lib._utils.wrapped import fit_clone, proba_by_class
from irbl_lib._utils.wrapper import Wrapper
from irbl_lib.learners import Logistic


class BiqualityClassifier(Wrapper):
    """``fit(X, y, sample_quality)`` leaves a ``final_estimator_``, which makes the predictions."""

    __metadata_request__fit: ClassVar = {"sample_quality": True}
    final_estimator_: Any

    def __init__(self, estimator: Any = None, random_state: Seed = None) -> None:
        self.estimator = estimator
        self.random_state = random_state

    def predict(self, X: Any) -> Array:
        """The most probable true class of each row."""
        self._check_columns(X)
        return np.ravel(self.final_estimator_.predict(X))  # CatBoost answers in a column

    @available_if(lambda self: hasattr(self._final_learner(), "predict_proba"))
    def predict_proba(self, X: Any) -> Array:
        """Probabilities of the true classes, of shape (n_rows, n_classes)."""
        self._check_columns(X)
        return proba_by_class(self.final_estimator_, X, self.classes_)

    @available_if(lambda self: _has_only_scores(self._final_learner()))
    def decision_function(self, X: Any) -> Array:
        """The final classifier's scores, if it gives no probabilities."""
        self._check_columns(X)
        return self.final_estimator_.decision_function(X)

    def _learner(self) -> Any:
        return Logistic() if self.estimator is None else self.estimator

    def _final_learner(self) -> Any:
        return self._learner()

    def _check_settings(self) -> None:
        """Refuse what cannot work with any data. A grid asks this before it runs."""

    def _start(
        self, X: Any, y: Any, sample_quality: Any, params: dict[str, Any] | None = None
    ) -> tuple[Any, Labels, np.random.Generator]:
        """Forget any earlier fit, check the input, and set ``classes_``."""
        params = params or {}
        X, weight = self._read_rows(X, y, params, sample_quality=sample_quality)
        labels = check_labels(y, sample_quality, n_rows(X), weight)
        if self.estimator is None:
            _check_numeric(X if weight is None else take(X, weight > 0))
        self._keep_columns(X, y, labels.classes)
        return self._carrying(X, params, weight), labels, generator(self.random_state)

    def _classifiers(self) -> list[Any]:
        return [self._final_learner(), self._learner()]

    def _fit_final(
        self, X: Any, labels: Labels, rows: Array, rng: np.random.Generator, **per_row: Array
    ) -> None:
        per_row = {name: take(values, rows) for name, values in per_row.items()}
        learner = self._final_learner()
        self.final_estimator_ = fit_clone(learner, take(X, rows), labels.of(rows), rng, **per_row)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "final_estimator_")


def _has_only_scores(learner: Any) -> bool:
    return hasattr(learner, "decision_function") and not hasattr(learner, "predict_proba")


def _check_numeric(X: Any) -> None:
    """For the default learner; on all rows, although a method may use only some."""
    if isinstance(X, pd.DataFrame):
        unusable = [
            name
            for name, column in X.items()
            if column.dtype.kind in "mM" or pd.to_numeric(column, errors="coerce").isna().any()
        ]
        if unusable:
            raise ValueError(
                f"The default classifier needs numbers, and columns {unusable[:10]} hold text, "
                "dates or missing values (NaN). Pass as estimator a Pipeline that prepares them."
            )
    check_array(X, accept_sparse="csr", input_name="X")
