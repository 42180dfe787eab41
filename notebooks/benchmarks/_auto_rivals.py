"""AutoBiquality's candidates one by one, and a tuned baseline, as methods for a grid."""

from typing import Any, Self

import joblib
import numpy as np
from sklearn.base import clone

from irbl_lib import AutoBiquality, TrustedOnly
from irbl_lib._utils.labels import deal
from irbl_lib._utils.probabilities import Blend, squared_errors
from irbl_lib._utils.typing import Seed
from irbl_lib._utils.wrapped import fit_clone, proba_by_class

_latest: dict[str, "_Open"] = {}  # one at most: a cell's methods run one after another


class Rival(TrustedOnly):
    """``"auto"`` or one candidate, from an AutoBiquality fit that they all share."""

    def __init__(
        self, estimator: Any = None, random_state: Seed = None, name: str = "auto"
    ) -> None:
        super().__init__(estimator, random_state)
        self.name = name

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **_: Any) -> Self:
        self._start(X, y, sample_quality)
        key = joblib.hash((self.estimator, self.random_state, X, y, sample_quality))
        if key not in _latest:
            _latest.clear()
            _latest[key] = _Open(self.estimator, self.random_state).fit(X, y, sample_quality)
        self.final_estimator_ = _latest[key].final_estimator_
        if self.name != "auto":
            alone, ones = getattr(_latest[key].pool, self.name), np.ones(len(self.classes_))
            self.final_estimator_ = Blend([alone], ones[:1], self.classes_, ones)
        return self


class _Open(AutoBiquality):
    """AutoBiquality, keeping its candidates."""

    def _pool(self, *arguments: Any) -> Any:
        self.pool = super()._pool(*arguments)
        return self.pool


class Tuned(TrustedOnly):
    """Trusted-only, with the ``C`` of least squared error over three folds of the trusted rows."""

    def fit(self, X: Any, y: Any, sample_quality: Any = None, **_: Any) -> Self:
        X, labels, rng = self._start(X, y, sample_quality)
        X, y, truth = X[labels.trusted], labels.of(labels.trusted), labels.codes[labels.trusted]
        fold, errors = deal(truth, 3, rng), dict.fromkeys((0.01, 0.04, 0.2, 1, 5, 25), 0.0)
        learners = {C: clone(self._learner()).set_params(C=C) for C in errors}
        for C, test in ((C, fold == k) for C in learners for k in range(3)):
            model = fit_clone(learners[C], X[~test], y[~test], rng)
            errors[C] += squared_errors(
                proba_by_class(model, X[test], self.classes_), truth[test]
            ).sum()
        self.final_estimator_ = fit_clone(learners[min(errors, key=errors.__getitem__)], X, y, rng)
        return self
