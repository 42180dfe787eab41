"""Checks of the assumption that attributes are independent within each true class."""

from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from scipy.stats import norm

from irbl_lib._utils.labels import deal
from irbl_lib._utils.typing import Array
from irbl_lib.learners import Logistic
from irbl_lib.naive_bayes._model import KnownRates, Model
from irbl_lib.naive_bayes._moments import to_model
from irbl_lib.naive_bayes._pooled import pooled_formulas
from irbl_lib.naive_bayes._rows import LABEL, Rows, ratio
from irbl_lib.naive_bayes._sample import common_indicators, unweighted_sample
from irbl_lib.naive_bayes._scores import pilot_of, standard_score

_LEVEL = 0.001  # over all pairs
_HARMLESS = 0.1  # a misfit in correlation; in a large table, any real data would fail without it
_FOLDS = 5
_CLEARLY = 1.645  # standard errors; a one-sided test at 5%


class DependentPair(NamedTuple):
    first: int  # the places of the two attributes
    second: int
    seen: float  # their correlation in the rows
    implied: float  # and in the model


def bears_out_independence(rows: Rows, known: KnownRates, alpha: float) -> bool:
    """Whether the formulas' model fits each pair of attributes, and predicts the labels well."""
    if dependent_pair(rows, to_model(rows, pooled_formulas(rows), alpha, known)):
        return False
    labelled = rows.codes[-1] >= 0
    if not labelled.any():
        return True
    return not _loses_to_logistic(unweighted_sample(rows.select(labelled)), known)


def dependent_pair(rows: Rows, model: Model, *, use_label: bool = False) -> DependentPair | None:
    """The two attributes whose correlation the model misses most, if it clearly misses any.

    Each is scored along the difference between the classes, as it is there that dependence passes
    for noise. The model implies the covariance ``p (1 - p) Δᵢ Δⱼ`` between two such scores.
    With ``use_label``, the label is one more attribute.
    """
    pilot = pilot_of(rows)
    difference = model.tables[1] - model.tables[0]
    score = standard_score(pilot, difference)
    if not use_label:
        score[LABEL] = 0
    gaps = pilot.by_variable(score * difference)
    seen = ratio(pilot.products(score), pilot.pairs)
    implied = model.prior.prod() * np.outer(gaps, gaps)

    misfit = np.where(pilot.pairs > 0, np.abs(seen - implied), 0)
    is_clear = misfit > np.maximum(_HARMLESS, _misfit_by_chance(pilot, score))
    if not is_clear.any():
        return None
    worst = np.unravel_index(np.where(is_clear, misfit, 0).argmax(), misfit.shape)
    return DependentPair(int(worst[0]), int(worst[1]), float(seen[worst]), float(implied[worst]))


def _loses_to_logistic(rows: Rows, known: KnownRates) -> bool:
    """Whether the formulas predict held-out labels clearly worse than a logistic regression.

    With independent attributes theirs is the true model, so nothing should beat it.
    """
    given, X, blind = rows.codes[-1], common_indicators(rows), rows.without_labels(slice(None))
    if np.bincount(given, minlength=2).min() < _FOLDS:
        return False
    fold = deal(given, _FOLDS, np.random.default_rng(0))
    excess = np.empty(len(given))  # of the formulas' squared error
    for k in range(_FOLDS):
        test = fold == k
        train = rows.select(~test)
        model = to_model(train, pooled_formulas(train), alpha=1, known=known)
        ours = softmax(model.log_joint(blind.select(test)), axis=1) @ model.transition[:, 1]
        rival = Logistic(C=min(1, 3 / X.shape[1]), tol=1e-3).fit(X[~test], given[~test])
        theirs = rival.predict_proba(X[test])[:, 1]
        excess[test] = (ours - given[test]) ** 2 - (theirs - given[test]) ** 2
    return bool(excess.mean() > _CLEARLY * excess.std() / np.sqrt(len(excess)))


def _misfit_by_chance(rows: Rows, score: Array) -> Array:
    """For each pair, the most that sampling explains, with Bonferroni's correction."""
    # The product of two independent standard scores has the variance 1. Never count on less.
    variance = np.maximum(ratio(rows.products(score**2), rows.pairs), 1)
    standard_error = np.sqrt(ratio(variance, rows.pairs))
    return norm.isf(_LEVEL / rows.pairs.size) * standard_error
