"""The classifiers that an audit knows by name."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from irbl_lib._audit._folds import enough
from irbl_lib._utils.random import generator
from irbl_lib._utils.rows import take
from irbl_lib._utils.typing import Array

NAMES = ("both", "linear", "trees", "boosting")
_NUMBERS_A_TREE = 1_000_000  # which keeps a forest to about 300 MB
_NUMBERS_A_NODE = 8  # beside one for each class; a tree has nearly a node for each row
_MOST_DENSE = 100  # columns beside a text: trees read them faster when dense, if memory allows


class Trees(ExtraTreesClassifier):
    """Of a large table, they learn from a sample: 100,000 rows, or fewer with many classes."""

    def fit(self, X: Any, y: Array, sample_weight: Array | None = None) -> Self:
        classes, codes = np.unique(y, return_inverse=True)
        most = _NUMBERS_A_TREE // (_NUMBERS_A_NODE + len(classes))
        used = enough(np.ones(len(y), bool), codes, generator(self.random_state), most)
        weight = None if sample_weight is None else sample_weight[used]
        return super().fit(take(X, used), y[used], weight)


def check_name(name: str) -> None:
    if name not in NAMES:
        raise ValueError(f"The estimator must be one of {', '.join(NAMES)}; not {name!r}.")


def by_name(estimator: Any) -> Any:
    """The first classifier; None for the linear model, which depends on the table."""
    if not isinstance(estimator, str):
        return estimator
    if estimator == "trees":
        return trees()
    if estimator == "boosting":
        # Leaves of 20 rows, the default, could not split a few dozen verified rows at all.
        return HistGradientBoostingClassifier(min_samples_leaf=5, early_stopping=False)
    return None


def linear() -> LogisticRegression:
    """For rows of about unit length, which let one penalty suit any table."""
    model = LogisticRegression(solver="newton-cg", tol=3e-4, max_iter=200)
    has_alpha = "alpha" in model.get_params()  # from scikit-learn 1.10 on, in place of 1 / C
    return model.set_params(alpha=0.1) if has_alpha else model.set_params(C=10)


def trees() -> Trees:
    return Trees(50, min_samples_leaf=2, max_features=0.3)


def cheaper(learner: Any) -> Any:
    """For the fits that only score the last model. Half the trees score it a little too low."""
    if not isinstance(learner, Trees):
        return learner
    return clone(learner).set_params(n_estimators=learner.n_estimators // 2)


def trees_beside_text(n_columns: int) -> Pipeline:
    """Trees on the leading columns alone, since on n-grams they would take most of the time."""
    leading = FunctionTransformer(_leading, kw_args={"n_columns": n_columns})
    return Pipeline([("leading", leading), ("trees", trees())])


def _leading(X: Any, n_columns: int) -> Any:
    leading = X[:, :n_columns]
    return leading.toarray() if sparse.issparse(leading) and n_columns <= _MOST_DENSE else leading
