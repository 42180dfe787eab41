"""A data set as the runner holds it, and its split into training and test rows."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.model_selection import train_test_split

from irbl_lib import datasets
from irbl_lib._utils.rows import n_rows, take
from irbl_lib._utils.typing import Array

TEST_SHARE = 0.2


class Dataset:
    """Data with correct labels, for a :class:`Grid`.

    Parameters
    ----------
    name : str
    X : array, DataFrame, sparse matrix or list of texts
        Dense numbers are kept in single precision; for each split, their gaps get the training
        median and their columns are standardised. Anything else reaches the learner as it is.
    y : array-like of shape (n_rows,)
        The methods and the noise functions see the classes as 0, 1, …, in sorted order.
    test : array-like of bool, optional
        A fixed test set, in place of a stratified fifth drawn for each seed.
    given : array-like, optional
        Real untrusted labels, for a noise function that asks for ``given``.

    Examples
    --------
    >>> Dataset("mine", [[0.5], [1.5], [2.5]], ["b", "a", "b"]).y.tolist()
    [1, 0, 1]
    """

    def __init__(self, name: str, X: Any, y: Any, test: Any = None, given: Any = None) -> None:
        self.name, self.X = name, _held(X)
        self.y, classes = pd.factorize(pd.Series(y), sort=True)
        self.test = None if test is None else _test_mask(test)
        self.given = None if given is None else classes.get_indexer(given)
        lengths = {n_rows(part) for part in (self.X, self.y, test, given) if part is not None}
        if len(lengths) > 1:
            raise ValueError(f"The parts of {name!r} differ in length: {sorted(lengths)}.")
        if self.y.min() < 0:
            raise ValueError(f"{name!r} has no label at position {self.y.argmin()}.")
        if self.given is not None:
            used = self.given if self.test is None else self.given[~self.test]
            if used.min() < 0:
                raise ValueError(f"Some given labels of {name!r} are missing or not classes of y.")
        if self.is_numeric and np.isinf(self.X).any():
            raise ValueError(f"{name!r} holds infinite values.")
        self.digest = _digest(self.X, self.y, self.test, self.given)

    @classmethod
    def load(cls, name: str) -> "Dataset":
        """A set of the catalogue."""
        bunch = datasets.load(name)
        return cls(name, bunch.data, bunch.target, bunch.get("test"), bunch.get("given"))

    @property
    def is_numeric(self) -> bool:
        return isinstance(self.X, np.ndarray) and self.X.dtype == np.float32

    @property
    def columns(self) -> list[str]:
        """The names and types by which a learner may pick columns, if it gets a data frame."""
        is_table = isinstance(self.X, pd.DataFrame)
        return [f"{name}: {kind}" for name, kind in self.X.dtypes.items()] if is_table else []

    def __repr__(self) -> str:
        return f"<Dataset {self.name!r}, {len(self.y)} rows>"


@dataclass(frozen=True)
class Split:
    X: Any
    y: Array
    given: Array | None
    X_test: Any
    y_test: Array


def split(data: Dataset, seed: int) -> Split:
    rows = np.arange(len(data.y))
    if data.test is None:
        train, test = train_test_split(
            rows, test_size=TEST_SHARE, stratify=data.y, random_state=seed
        )
    else:
        train, test = rows[~data.test], rows[data.test]
    X, X_test = take(data.X, train), take(data.X, test)
    if data.is_numeric:
        X, X_test = np.asarray(X), np.asarray(X_test)  # no longer memory maps
        _standardise(X, X_test)
    given = None if data.given is None else data.given[train]
    return Split(X, np.asarray(data.y[train]), given, X_test, np.asarray(data.y[test]))


def _standardise(X: Array, X_test: Array) -> None:
    """In place: scikit-learn's imputer and scaler would hold several copies of a large set."""
    for column in np.flatnonzero(np.isnan(X.sum(axis=0) + X_test.sum(axis=0))):
        known = X[:, column][~np.isnan(X[:, column])]
        for part in (X, X_test):
            part[np.isnan(part[:, column]), column] = np.median(known) if len(known) else 0
    mean = X.mean(axis=0, dtype=float).astype(np.float32)
    X -= mean
    X_test -= mean
    deviation = np.sqrt(np.einsum("ij,ij->j", X, X, dtype=float) / len(X)).astype(np.float32)
    for part in (X, X_test):
        part /= np.where(deviation > 0, deviation, 1)
        part.flags.writeable = False  # many cells share it


def _held(X: Any) -> Any:
    if sparse.issparse(X):
        return X.tocsr()
    if isinstance(X, pd.DataFrame):
        is_numeric = all(map(pd.api.types.is_numeric_dtype, X.dtypes))
        return _single(X.to_numpy(na_value=np.nan, dtype=_widest(X))) if is_numeric else X
    X = np.asarray(X)
    if X.dtype.kind not in "biuf":
        return X.astype(object)
    if X.ndim != 2:
        raise ValueError(f"X must have rows and columns; its shape is {X.shape}.")
    return _single(X)


def _widest(table: pd.DataFrame) -> type:
    return np.float32 if (table.dtypes == np.float32).all() else float


def _single(X: Array) -> Array:
    """Single precision. A column far from 0, such as a timestamp, is first moved to start there."""
    low, high = np.fmin.reduce(X).astype(float), np.fmax.reduce(X).astype(float)
    single = np.ascontiguousarray(X, dtype=np.float32)
    far = np.flatnonzero((high > low) & (np.abs(low) > 1e3 * (high - low)))
    if len(far) and X.dtype != np.float32:
        single[:, far] = X[:, far] - low[far]
    return single


def _test_mask(test: Any) -> Array:
    if set(np.asarray(test, dtype=object).ravel()) != {0, 1}:
        raise ValueError("test must be True or 1 on the test rows, and False or 0 on the others.")
    return np.asarray(test, dtype=bool)


def _digest(X: Any, *labels: Array | None) -> str:
    if sparse.issparse(X):
        parts = [X.data, X.indices, X.indptr]
    elif isinstance(X, pd.DataFrame) or X.dtype == object:
        parts = [pd.util.hash_pandas_object(pd.DataFrame(X), index=False).to_numpy()]
    else:
        parts = [X]
    digest = hashlib.sha256(repr(X.shape).encode())
    for part in parts + [part.astype(np.int64) for part in labels if part is not None]:
        digest.update(np.ascontiguousarray(part).data)
    return digest.hexdigest()
