"""What ``estimator=None`` means: a linear model and trees, on a table made numeric."""

from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.compose import make_column_transformer
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from irbl_lib.learners import Logistic

_MOST_CATEGORIES = 40  # of a column; the rarer ones are merged
_LEAST_LEAF = 4  # rows; a smaller leaf would repeat single wrong labels
_FAR = 100  # times the column's range
_MOST_LEAVES = 5000  # of a tree, which bounds the memory


def default_learners(n_rows: int, n_columns: int) -> list[Any]:
    """The linear model's penalty grows with the columns, so that one setting suits any table."""
    leaf = max(_LEAST_LEAF, n_rows // _MOST_LEAVES)
    return [
        Logistic(C=min(1, 3 / n_columns), tol=1e-4),
        ExtraTreesClassifier(40, min_samples_leaf=leaf),
    ]


def default_encoder(X: Any) -> Any:
    """A missing number becomes its column's median, and each category a column of its own."""
    imputer = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    if sparse.issparse(X):
        return imputer
    if not hasattr(X, "columns"):
        if any(isinstance(cell, str) for cell in np.asarray(X[:1], dtype=object).ravel()):
            raise ValueError(
                "X holds text. The default classifier takes categories only in a data frame; for "
                "free text, pass as estimator a Pipeline that prepares it."
            )
        return make_pipeline(imputer, _Clip())
    is_category = np.array([_is_category(name, column) for name, column in _as_pandas(X).items()])
    one_hot = OneHotEncoder(
        handle_unknown="infrequent_if_exist", max_categories=_MOST_CATEGORIES, sparse_output=False
    )
    return make_pipeline(
        FunctionTransformer(_by_position),
        make_column_transformer(
            (make_pipeline(FunctionTransformer(_as_numbers), imputer, _Clip()), ~is_category),
            (make_pipeline(FunctionTransformer(_as_names), one_hot), is_category),
        ),
    )


class _Clip(TransformerMixin, BaseEstimator):
    """Pulls in far outliers: both learners scale a column, and one spike would flatten the rest.

    A column far from 0, such as a timestamp, is moved there: trees work in single precision.
    """

    def fit(self, X: np.ndarray, y: Any = None) -> Self:
        low, high = np.quantile(X, [0.01, 0.99], axis=0)
        margin = np.where(high > low, (high - low) / 2, np.inf)  # a rare indicator stays as it is
        self.low_, self.high_ = low - margin, high + margin
        self.origin_ = np.where(np.abs(low) > _FAR * np.ptp(X, axis=0), low, 0)
        return self

    def transform(self, X: Any) -> Any:
        dense = X.toarray() if sparse.issparse(X) else X
        return dense.clip(self.low_, self.high_) - self.origin_


def _is_category(name: Any, column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return True
    if column.dtype.kind in "biuf":
        return False
    is_time = column.dtype.kind in "mM"
    if not is_time and pd.to_numeric(column, errors="coerce").count() == column.count():
        return False
    if is_time or column.nunique() > max(_MOST_CATEGORIES, len(column) / 2):
        raise ValueError(
            f"The default classifier needs numbers or categories, and column {name!r} looks like "
            "dates, free text or an identifier. Drop it, or pass as estimator a Pipeline that "
            "prepares it."
        )
    return True


def _as_pandas(X: Any) -> pd.DataFrame:
    if isinstance(X, pd.DataFrame) or not hasattr(X, "columns"):
        return pd.DataFrame(X)
    return pd.DataFrame({name: X[name].to_numpy() for name in X.columns})  # as of polars


def _by_position(X: Any) -> pd.DataFrame:
    table = _as_pandas(X)
    return table.set_axis(range(table.shape[1]), axis=1)


def _as_numbers(table: pd.DataFrame) -> np.ndarray:
    return table.to_numpy(dtype=float, na_value=np.nan)


def _as_names(table: pd.DataFrame) -> np.ndarray:
    return table.astype("string").fillna("").to_numpy(dtype=object)
