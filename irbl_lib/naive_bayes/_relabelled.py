"""Naive Bayes for dependent attributes: another classifier says which labels to believe.

Each row then counts towards each class by its probability of truly being of that class. Unlike
undoing the rates in the counts, that can make no count negative.
"""

import warnings

import numpy as np
import pandas as pd

from irbl_lib._utils.labels import BiqualityWarning
from irbl_lib._utils.probabilities import matrix_behind
from irbl_lib._utils.typing import Array
from irbl_lib.biquality import AutoBiquality
from irbl_lib.cccn import CCCNClassifier
from irbl_lib.learners import Logistic
from irbl_lib.naive_bayes._encoding import Attribute
from irbl_lib.naive_bayes._model import KnownRates, Model, from_counts
from irbl_lib.naive_bayes._rows import LABEL, Rows
from irbl_lib.naive_bayes._sample import common_indicators, unweighted_sample


def from_classifier(
    rows: Rows, attributes: list[Attribute], known: KnownRates, alpha: float
) -> Model:
    """With no trusted row. A sample shows what share of each value's labels are of class 1."""
    sample = unweighted_sample(rows)
    found = CCCNClassifier(known_rates=known).fit(_as_table(sample, attributes), sample.codes[-1])
    of_class_1 = found.posterior_[:, 1]
    counts = np.zeros(len(rows.variable))
    for label in 0, 1:
        has_label = sample.codes[-1] == label
        seen = sample.count(has_label)
        share = np.full(len(counts), of_class_1[has_label].mean())  # for a value that it lacks
        np.divide(sample.count(has_label * of_class_1), seen, out=share, where=seen > 0)
        counts += share * rows.count(rows.codes[-1] == label)
    by_class = np.array([rows.counts - counts, counts])
    model = from_counts(rows, by_class[:, LABEL].sum(axis=1), by_class, alpha)
    model.transition[:] = found.transition_matrix_
    return model


def from_trusted(rows: Rows, is_trusted: Array, known: KnownRates, alpha: float) -> Model:
    """With trusted rows, which can also show that most of the other labels are wrong."""
    given = rows.codes[-1]
    labelled, doubtful = given >= 0, (given >= 0) & ~is_trusted
    X = common_indicators(rows)
    blend = AutoBiquality(Logistic(C=min(1, 10 / X.shape[1])), random_state=0)
    with warnings.catch_warnings(action="ignore", category=BiqualityWarning):
        weight = rows.weight[labelled]
        blend.fit(X[labelled], given[labelled], is_trusted[labelled], sample_weight=weight)
    posterior = blend.predict_proba(X)

    transition = matrix_behind(posterior[doubtful], given[doubtful], rows.weight[doubtful])
    for k, rate in enumerate(known):
        if rate is not None:
            transition[k] = np.where(np.arange(2) == k, 1 - rate, rate)
    posterior[doubtful] = posterior[doubtful].clip(1e-9) * transition.T[given[doubtful]]
    posterior[is_trusted] = np.eye(2)[given[is_trusted]]
    posterior /= posterior.sum(axis=1, keepdims=True)

    counts = np.array([rows.count(share) for share in posterior.T])
    model = from_counts(rows, rows.weight @ posterior, counts, alpha)
    model.transition[:] = transition
    return model


def _as_table(rows: Rows, attributes: list[Attribute]) -> pd.DataFrame:
    """Bins and numbers keep their order, as their ranks. Other values stay categories."""
    columns = [
        np.where(codes < 0, np.nan, codes) if attribute.is_ordered else pd.Categorical(codes)
        for attribute, codes in zip(attributes, rows.codes[:-1], strict=True)
    ]
    return pd.DataFrame(dict(enumerate(columns)))
