"""Naive Bayes that believes its labels."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from irbl_lib.naive_bayes._base import BaseNaiveBayes
from irbl_lib.naive_bayes._model import from_transition


class NaiveBayes(BaseNaiveBayes):
    """Naive Bayes for categorical data: ``P(x, y) = P(y) ∏ P(xⁱ | y)``.

    It takes strings, categories and numbers as they come. A missing value, or one that training
    never saw, is left out of the product, so a row with nothing known gets the prior. A value
    that is only spelled differently, as "1" for 1, is recognised; words in a column of numbers, or
    numbers in a column of words, are an error. On complete data it equals
    scikit-learn's ``CategoricalNB``.

    Parameters
    ----------
    alpha : float, default=1.0
        Added to every count in the tables.
    n_bins : int or None, default=10
        A numeric column is continuous if it has more than ``n_bins`` distinct values, and either
        one of them is not a whole number or there are more than 32. It is then cut at its
        training quantiles into at most ``n_bins`` bins. A pandas category is never cut, and
        ``None`` cuts nothing. Decimal numbers stored as text are refused.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    class_prior_ : ndarray of shape (n_classes,)
    conditionals_ : dict of DataFrame
        For each column, P(value | class): values by classes.
    noise_rates_ : ndarray of shape (n_classes,)
        Zeros: this model assumes that no label is wrong.
    transition_matrix_ : ndarray of shape (n_classes, n_classes)
        The identity.
    log_likelihood_ : float
        The sum of log P(x, y) over the training rows.

    Examples
    --------
    >>> import pandas as pd
    >>> X = pd.DataFrame({"sky": ["sun", "sun", "rain", None], "wind": ["no", "yes", "yes", "no"]})
    >>> model = NaiveBayes().fit(X, ["out", "out", "in", "out"])
    >>> model.conditionals_["sky"].round(2)
            in   out
    rain  0.67  0.25
    sun   0.33  0.75
    >>> model.predict_proba(pd.DataFrame({"sky": ["snow"], "wind": [None]})).round(2).tolist()
    [[0.25, 0.75]]
    """

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Count. A weight is the number of times that its row was seen."""
        rows, _ = self._read(X, y, sample_weight)
        model = from_transition(rows, np.eye(len(self.classes_)), self.alpha)
        self._keep(model, model.log_likelihood(rows))
        return self
