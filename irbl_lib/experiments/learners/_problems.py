"""The rows, the trusted rows and the noisy labels, which are the same for every learner."""

from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from irbl_lib import noise
from irbl_lib._utils.typing import Array
from irbl_lib.experiments._noises import class_conditional
from irbl_lib.experiments.grid._dataset import TEST_SHARE, Dataset
from irbl_lib.learners import Logistic

MOST_TRAINING_ROWS = 20_000
MOST_TEST_ROWS = 5000
MOST_COLUMNS = 200
TRUSTED = 100  # rows


def prepared(data: Dataset) -> Dataset:
    """A set whole. Of a very large one, a stratified sample with fixed test rows."""
    X, y = data.X[:, _commonest_columns(data.X)], data.y
    if (1 - TEST_SHARE) * len(y) <= MOST_TRAINING_ROWS:
        return Dataset(data.name, X, y)
    kept = _sample(y, MOST_TRAINING_ROWS + MOST_TEST_ROWS)
    return Dataset(data.name, X[kept], y[kept], test=~_sample(y[kept], MOST_TRAINING_ROWS))


def _commonest_columns(X: Array) -> Array:
    """Those that are least often 0. No label is looked at."""
    return np.sort(np.argsort(-np.count_nonzero(X, axis=0), kind="stable")[:MOST_COLUMNS])


def _sample(y: Array, size: int) -> Array:
    return noise.trusted_split(y, min(1, size / len(y)), random_state=0)  # any stratified sample


def _reference_proba(X: Array, y: Array) -> Array:
    """A model of the clean labels that does not follow the learner, or the noise would too."""
    return Logistic().fit(X, y).predict_proba(X)


def _near_the_boundary(y: Array, X: Array, quality: float, random_state: int) -> Array:
    return noise.nnar(y, _reference_proba(X, y), quality, random_state)


def _by_a_rule(y: Array, X: Array) -> Array:
    """What two questions about the columns say, as a rule written by a person might."""
    rule = DecisionTreeClassifier(max_depth=2, class_weight="balanced", random_state=0)
    return rule.fit(X, y).predict(X)


def _easy_rows(y: Array, X: Array, share: float, random_state: int) -> Array:
    """Trust only rows from the half of each class that the reference model finds easiest."""
    belief = _reference_proba(X, y)[np.arange(len(y)), y]
    quotas = np.bincount(y[noise.trusted_split(y, share, random_state)], minlength=y.max() + 1)
    rng, trusted = np.random.default_rng(random_state), np.zeros(len(y), dtype=bool)
    for code, quota in enumerate(quotas):
        rows = np.flatnonzero(y == code)
        easiest_first = rows[np.argsort(-belief[rows], kind="stable")]
        easy = easiest_first[: max(quota, len(rows) // 2)]
        trusted[rng.choice(easy, quota, replace=False)] = True
    return trusted


NOISES: dict[str, Any] = {
    "ncar": noise.ncar,
    "nnar": _near_the_boundary,
    "uneven": class_conditional,
    "rule": _by_a_rule,
    "easy trusted": noise.ncar,
}
QUALITIES = {
    "ncar": (0.0, 0.6, 0.9),
    "nnar": (0.6,),
    "uneven": (0.3,),
    "rule": (0.0,),  # a rule has no quality to set
    "easy trusted": (0.6,),
}
TRUSTED_ROWS: dict[str, Any] = {"easy trusted": _easy_rows}
