"""How many folds an audit holds out, and how many rows their models learn from."""

from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression

from irbl_lib._utils.typing import Array
from irbl_lib.learners import Logistic

FOLDS = 5
_COSTLY_FOLDS = 3
_ENOUGH = 30_000  # a fold's models learn from at most so many rows of each kind


def n_folds(learner: Any) -> int:
    """A linear model is cheap. Any other gets fewer folds: weights alone double boosting's time."""
    is_linear = isinstance(learner, Logistic | LogisticRegression)
    return FOLDS if is_linear else _COSTLY_FOLDS


def enough(mask: Array, codes: Array, rng: np.random.Generator, most: int = _ENOUGH) -> Array:
    """Positions of enough of the rows, in which every class keeps its share and at least a row."""
    rows = np.flatnonzero(mask)
    if len(rows) <= most:
        return rows
    quota = np.ceil(np.bincount(codes[rows]) * most / len(rows)).astype(int)
    drawn = [rng.choice(rows[codes[rows] == k], n, replace=False) for k, n in enumerate(quota)]
    return np.sort(np.concatenate(drawn))
