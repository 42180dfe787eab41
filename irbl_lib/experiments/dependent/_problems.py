"""The study's tables, and their wrong labels."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.model_selection import train_test_split

from irbl_lib import datasets, noise
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._output import frame_hash
from irbl_lib.experiments.grid._dataset import split
from irbl_lib.experiments.real_noise import REAL_SETS, real_dataset

MOST_ROWS = 3000  # to train on, and as many to test on
_TEST_SHARE = 0.3
_COMMON_WORDS = 300  # whose presence naive Bayes sees

# CCCNClassifier's priors and CCCNNaiveBayes's tests are tuned to these, with other draws of noise.
DESIGN_SETS = (
    *("ad", "adult", "australian", "banknote", "breast", "breast_cancer_ljubljana", "diabetes"),
    *("eeg", "fourclass", "german", "hepatitis", "house_votes", "ijcnn1", "musk", "phishing"),
    *("spam", "svmguide1", "svmguide3", "tic_tac_toe", "web"),
)
_FROM_SCIKIT_LEARN = {"wdbc": load_breast_cancer, "digits": load_digits, "wine": load_wine}
# Two classes, with no part in that tuning. "halves" sets the first half of a set's classes against
# the second.
OTHER_SETS = ("wdbc", "digits halves", "satimage halves", "vehicle halves")
_MANY_CLASSES = ("balance_scale", "digits", "satimage", "vehicle", "wine")

PU = "positive and unlabelled"
# The rates of wrong labels in the rarer class and in the commoner, as in the slides' protocol.
NOISES = {
    "none": (0, 0),
    "0.2 and 0.5": (0.2, 0.5),
    "0.5 and 0.2": (0.5, 0.2),
    "0.3 and 0.1": (0.3, 0.1),
}
_UNLABELLED = 0.5  # of the positive rows, which are the rarer class
_EVEN, _PAIRS = 0.3, 0.25  # the share of wrong labels among many classes


def _source(name: str) -> str:
    """The set of the catalogue that it is made from; none for one of scikit-learn's."""
    base = name.removesuffix(" halves")
    return "" if base in _FROM_SCIKIT_LEARN else base


SETS = {name: _source(name) for name in (*DESIGN_SETS, *OTHER_SETS, *_MANY_CLASSES, *REAL_SETS)}


class Problem(NamedTuple):
    X: Any
    given: Array
    X_test: Any
    y_test: Array  # the true classes
    transition: Array  # that made the labels; or, if they are real, as counted on the training rows

    def for_naive_bayes(self) -> "Problem":
        """A text becomes the presence of each of the commonest words."""
        if not sparse.issparse(self.X):
            return self
        common = np.argsort(-np.ravel((self.X > 0).sum(axis=0)), kind="stable")[:_COMMON_WORDS]
        X, X_test = (part[:, common].toarray() > 0 for part in (self.X, self.X_test))
        return self._replace(X=X, X_test=X_test)


def noises_of(name: str) -> list[str]:
    if name in REAL_SETS:
        return ["real"]
    return ["none, many classes", "even", "pairs"] if name in _MANY_CLASSES else [*NOISES, PU]


def size(name: str) -> int:
    return len(_table(name)[1])


def digest(name: str) -> str:
    X, y = _table(name)
    return frame_hash(pd.util.hash_pandas_object(X), pd.Series(y))


def draw(name: str, kind: str, seed: int, most_rows: int = MOST_ROWS) -> Problem:
    """A stratified split of the raw table. The training labels are noisy."""
    if kind == "real":
        return _with_real_noise(name, seed)
    X, y = _table(name)
    if kind == PU:
        y = 1 - y
    train, test = train_test_split(
        np.arange(len(y)), test_size=_TEST_SHARE, stratify=y, random_state=seed
    )
    train, test, matrix = train[:most_rows], test[:most_rows], _matrix(kind, y.max() + 1)
    rng = np.random.default_rng([seed, len(y)])
    given = noise.transition(y[train], matrix, rng, classes=range(len(matrix)))
    return Problem(X.iloc[train], given, X.iloc[test], y[test], matrix)


def _matrix(kind: str, n_classes: int) -> Array:
    identity = np.eye(n_classes)
    if kind == "even":
        return (1 - _EVEN) * identity + _EVEN * (1 - identity) / (n_classes - 1)
    if kind == "pairs":
        return (1 - _PAIRS) * identity + _PAIRS * np.roll(identity, 1, axis=1)
    if n_classes > 2:
        return identity
    first, second = (0, _UNLABELLED) if kind == PU else NOISES[kind]
    return np.array([[1 - first, first], [second, 1 - second]], dtype=float)


def _with_real_noise(name: str, seed: int) -> Problem:
    parts = split(real_dataset(name), seed)
    assert parts.given is not None
    counts = np.zeros((parts.y.max() + 1,) * 2)
    np.add.at(counts, (parts.y, parts.given), 1)
    shares = counts / counts.sum(axis=1, keepdims=True)
    return Problem(parts.X, parts.given, parts.X_test, parts.y_test, shares)


@lru_cache(maxsize=1)
def _table(name: str) -> tuple[pd.DataFrame, Array]:
    """Of two classes, 1 is the commoner."""
    base = name.removesuffix(" halves")
    bunch = datasets.load(base) if SETS[name] else _FROM_SCIKIT_LEARN[base](as_frame=True)
    classes, y = np.unique(bunch.target, return_inverse=True)
    if base != name:
        y = (y >= len(classes) / 2).astype(int)
    return bunch.data, 1 - y if y.max() == 1 and y.mean() < 0.5 else y
