"""Upper limits on the noise rates, which hold however much the classes overlap.

Take any rows, chosen by their columns alone. They are a mixture of the true classes, and no class
gets the label k more often than class k does. So at least class k's noise rate of them have another
label. The rows that look most like class k give the lowest such limit.
"""

import numpy as np
from scipy.stats import beta

from irbl_lib._utils.typing import Array

_RISK = 0.05  # that any of a fit's limits is too low
_FEWEST = 10  # rows in the smallest group; each further group is twice as large


def rate_limits(proba: Array, given: Array, weight: Array, rng: np.random.Generator) -> Array:
    """A limit for each class. ``proba`` is of the given label, and is held out."""
    n_rows, n_classes = proba.shape
    sizes = np.unique(np.minimum(_FEWEST * 2 ** np.arange(n_rows.bit_length()), n_rows))
    level = 1 - _RISK / (n_classes * len(sizes))  # Bonferroni's correction, as we take the lowest
    shuffled = rng.permutation(n_rows)  # or a table sorted by label would break the ties
    limits = np.empty(n_classes)
    for k in range(n_classes):
        order = shuffled[np.argsort(-proba[shuffled, k], kind="stable")]
        right = np.cumsum(weight[order] * (given[order] == k))[sizes - 1]
        other = np.cumsum(weight[order] * (given[order] != k))[sizes - 1]
        # Clopper and Pearson's limit. It is 1 for a group with no label k.
        limits[k] = np.nan_to_num(beta.ppf(level, other + 1, right), nan=1).min()
    return limits
