"""Whether probabilities can be taken at their word."""

import numpy as np
from numpy.typing import ArrayLike


def calibration_error(y: ArrayLike, proba: ArrayLike, n_bins: int = 10) -> float:
    """The mean gap between a stated probability and how often it comes true.

    Rows are grouped by that probability, in bins of equal width. With two classes it is the second
    class's; with more, the likeliest class's. Chance alone gives about ``1 / √rows``.

    Parameters
    ----------
    y : array-like of shape (n_rows,)
        The true classes, as numbers of the columns of ``proba``.
    proba : array-like of shape (n_rows, n_classes)

    Examples
    --------
    >>> round(calibration_error([1, 1, 1, 0], [[0.05, 0.95]] * 4), 2)
    0.2
    """
    y, proba = np.asarray(y), np.asarray(proba, dtype=float)
    if proba.ndim != 2 or y.shape != proba.shape[:1] or not np.isin(y, range(proba.shape[1])).all():
        raise ValueError("y must give, for each row of proba, the number of a column: 0, 1, ….")
    claimed = np.ones(len(y), dtype=int) if proba.shape[1] == 2 else proba.argmax(axis=1)
    stated = proba[np.arange(len(y)), claimed]
    bins = np.minimum((stated * n_bins).astype(int), n_bins - 1)
    return float(np.abs(np.bincount(bins, stated - (y == claimed))).sum() / len(y))
