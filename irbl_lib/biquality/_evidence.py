"""Whether the untrusted labels are shown to bear on the truth."""

import numpy as np
from scipy.linalg import orth
from scipy.special import chdtrc

from irbl_lib._utils.typing import Array

# Set on simulations with ten trusted rows. With less, a rule that has nothing to do with the
# classes costs over a point; with more, useful labels are wasted.
_VOTES = 1500
_LEAST = 0.5  # votes, however useful the untrusted labels are
_UNUSUAL = 20  # times as much evidence is asked of labels that do not agree with the truth
_HARMLESS = 20  # labels that no model can learn pull it nowhere, so they need little distrust


def distrust(f_U: Array, truth: Array, is_learnable: bool) -> float:
    """The votes that the trusted-only models share: the more, the less the labels seem to help.

    ``f_U`` holds what a model of the untrusted labels says of trusted rows, whose classes are
    ``truth``. The votes are in proportion to the p-value for "it says nothing of the truth".
    """
    p_value = min(agreement(f_U, truth), _UNUSUAL * link(f_U, truth))
    most = np.inf if is_learnable else _HARMLESS
    return float(np.clip(_VOTES * p_value, _LEAST, most))


def agreement(f_U: Array, truth: Array) -> float:
    """The p-value of the correlation between f_U and the truth; infinite if it is not positive."""
    centred = f_U - f_U.mean(axis=0)
    hits = np.eye(f_U.shape[1])[truth]
    hits -= hits.mean(axis=0)
    correlation = np.vdot(centred, hits) / (np.linalg.norm(centred) * np.linalg.norm(hits) + 1e-12)
    if correlation <= 0:
        return np.inf
    return chdtrc(1, -len(truth) * np.log1p(-(correlation**2)))  # the likelihood-ratio test


def link(proba: Array, labels: Array) -> float:
    """The p-value for "labels are independent of a model that never saw them".

    It is a χ² test of the canonical correlations. For weak ones and predictions of 0 or 1, that is
    Pearson's test of a contingency table; the logarithm gives a strong one its due on few rows.
    """
    tables = proba, np.eye(proba.shape[1])[labels]
    predicted, seen = (orth(table - table.mean(axis=0), rcond=1e-6) for table in tables)
    correlations = predicted.T @ seen
    count = min(correlations.shape)
    if count == 0:  # the predictions, or the labels, are constant
        return 1.0
    shared = min(np.square(correlations).sum() / count, 1 - 1e-9)
    return float(chdtrc(correlations.size, -len(labels) * count * np.log1p(-shared)))
