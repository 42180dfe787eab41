"""Columns without their units."""

from typing import Any

import numpy as np
from scipy import sparse

from irbl_lib._utils.typing import Array


def centred(X: Any, share: Array) -> tuple[Any, Array, Array]:
    """X, centred if it is dense, with each column's mean and deviation. ``share`` sums to 1.

    A constant column's deviation is infinite, so that dividing by it leaves the column out.
    """
    mean = share @ X
    if sparse.issparse(X):
        X = X.astype(float)
        variance = share @ X.multiply(X) - mean**2
        rounding = 1e-12 * mean**2
    else:
        X = X - mean
        variance = np.einsum("i,ij,ij->j", share, X, X)
        rounding = (1e-11 * mean) ** 2
    return X, mean, np.sqrt(np.where(variance > rounding, variance, np.inf))
