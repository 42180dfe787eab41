"""Tests of whether the rows show two classes at all, and which of them is which."""

from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, chdtri

from irbl_lib._utils.typing import Array
from irbl_lib._utils.warnings import IdentifiabilityWarning, warn_user
from irbl_lib.naive_bayes._model import Model
from irbl_lib.naive_bayes._pooled import Loadings
from irbl_lib.naive_bayes._rows import LABEL, Rows, ratio

_LEVEL = 0.05  # the customary one; the tests only warn, and choose the fallback
_GAIN_BY_CHANCE = 0.5  # in log-likelihood, for each free value: half the mean of its χ²


class Evidence(NamedTuple):
    informative: int  # how many attributes are shown to depend on another variable
    oriented: bool  # whether the observed label is shown to depend on the class


def weigh_evidence(rows: Rows, loadings: Loadings) -> Evidence:
    return Evidence(_informative(rows, loadings.correlation), _oriented(rows, loadings.score))


def warn_of_label_swap() -> None:
    warn_user(
        "The labels are not shown to depend on the two classes that the attributes reveal, so the "
        "classes may be swapped.",
        IdentifiabilityWarning,
    )


def beats_chance(rows: Rows, model: Model, simpler: Model) -> bool:
    """Whether the model gains more on the simpler one than splitting rows at random would."""
    free_values = sum(max(size - 1, 0) for size in rows.sizes[:-1])
    gain = model.log_likelihood(rows) - simpler.log_likelihood(rows)
    return gain > _GAIN_BY_CHANCE * free_values


def _informative(rows: Rows, correlation: Array) -> int:
    """How many attributes depend on another variable, by χ² tests with Bonferroni's correction."""
    n_pairs = len(rows.sizes) * (len(rows.sizes) - 1) / 2
    statistic = rows.pairs * correlation**2
    is_dependent = statistic > _critical_values(rows.sizes, _LEVEL / n_pairs)
    return int(is_dependent[:-1].any(axis=1).sum())  # the last variable is the label


def _critical_values(sizes: list[int], level: float) -> Array:
    """Variables by variables: the χ² that chance exceeds with the probability ``level``.

    Each is slow to find, but a wide table has few distinct sizes, and so few distinct values.
    """
    freedom, place = np.unique(np.maximum(np.array(sizes) - 1, 1), return_inverse=True)
    critical = chdtri(np.outer(freedom, freedom), level)
    return critical[np.ix_(place, place)]


def _oriented(rows: Rows, score: Array) -> bool:
    """Whether the label is correlated with the attributes' total score, by a χ² test."""
    label = rows.codes[-1]
    weight = np.where(label >= 0, rows.weight, 0)
    if not weight.any():
        return False
    attribute_score = score.copy()
    attribute_score[LABEL] = 0
    c = np.cov(rows.total(attribute_score), label, aweights=weight, ddof=0)
    squared_correlation = ratio(c[0, 1] ** 2, c[0, 0] * c[1, 1])
    return bool(chdtrc(1, weight.sum() * squared_correlation) < _LEVEL)
