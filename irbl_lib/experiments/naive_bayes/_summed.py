"""A guess at the slides' NB-CCCN: another way to pool the pairs of attributes."""

import numpy as np
import pandas as pd

from irbl_lib._utils.typing import Array
from irbl_lib.naive_bayes import CCCNNaiveBayes


class SummedPairs:
    """Naive Bayes with the rates of :func:`summed_rates`, and nothing added to its counts."""

    def fit(self, X: Array, given: Array) -> CCCNNaiveBayes:
        return CCCNNaiveBayes("analytic", known_rates=summed_rates(X, given), alpha=0).fit(X, given)


def summed_rates(X: Array, given: Array) -> tuple[float, float]:
    """η⁰ and η¹, from columns of categories.

    For two values of different attributes, let C be the product of their gaps in frequency between
    the labels, and D and E their covariances under label 1 and label 0. Then
    α(1 − α) = CD / ((C + D + E)² − 4DE), and β(1 − β) has CE in place of CD. We sum the top and the
    bottom over all such pairs.
    """
    indicators, attribute = _indicators(X)
    is_pair = attribute[:, None] < attribute
    mean0, covariance0 = _moments(indicators[given == 0])
    mean1, covariance1 = _moments(indicators[given == 1])
    C = np.outer(mean1 - mean0, mean1 - mean0)[is_pair]
    D, E = covariance1[is_pair], covariance0[is_pair]
    bottom = ((C + D + E) ** 2 - 4 * D * E).sum()

    # A product w(1 − w) has two roots. These sums have the signs of 2α − 1 and of 1 − 2β.
    alpha = 1 / 2 + np.sign(C @ (C - D + E)) * _distance_from_half(C @ D / bottom)
    beta = 1 / 2 - np.sign(C @ (C + D - E)) * _distance_from_half(C @ E / bottom)
    if alpha <= beta:  # no mixture fits
        return 0.0, 0.0
    s = given.mean()
    p = alpha * s + beta * (1 - s)
    return (1 - alpha) * s / (1 - p), beta * (1 - s) / p


def _indicators(X: Array) -> tuple[Array, Array]:
    """A column for each value, missing where its attribute is; and the attribute of each."""
    blocks = []
    for column in X.T:
        block = pd.get_dummies(column).to_numpy(dtype=float, copy=True)
        block[np.isnan(column)] = np.nan
        blocks.append(block)
    widths = [block.shape[1] for block in blocks]
    return np.hstack(blocks), np.repeat(range(len(blocks)), widths)


def _moments(indicators: Array) -> tuple[Array, Array]:
    """The means and covariances, each over the rows in which its values are known."""
    known, values = np.isfinite(indicators).astype(float), np.nan_to_num(indicators)
    mean = values.sum(axis=0) / np.maximum(known.sum(axis=0), 1)
    return mean, values.T @ values / np.maximum(known.T @ known, 1) - np.outer(mean, mean)


def _distance_from_half(product: float) -> float:
    return float(np.sqrt(1 / 4 - np.clip(product, 0, 1 / 4)))
