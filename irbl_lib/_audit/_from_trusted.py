"""The findings when trusted rows show their true label only, so that errors must be inferred."""

import warnings

import numpy as np
import pandas as pd

from irbl_lib._audit import _suspects
from irbl_lib._audit._counted import INTERVAL, UNKNOWN, Interval
from irbl_lib._audit._findings import Findings, Problem, at_most, is_clearly_wrong
from irbl_lib._audit._held_out import held_out_proba
from irbl_lib._audit._input import Rows
from irbl_lib._audit._rates import Inferred, noise_rates
from irbl_lib._utils.class_weights import class_factors
from irbl_lib._utils.labels import BiqualityWarning, Labels
from irbl_lib._utils.probabilities import blend_weights, squared_errors
from irbl_lib._utils.random import draw_seed
from irbl_lib._utils.rows import take
from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array
from irbl_lib._utils.wrapped import proba_by_class
from irbl_lib.biquality import AutoBiquality
from irbl_lib.learners import Logistic

_DISTINCT = 0.5  # of the rows: with fewer distinct probabilities, the ranking is mostly ties
_TIE_BREAK = 1e-3  # the default learner's share of the probabilities, beside the user's classifier
_KNOWN_ROWS = 0.8  # of the untrusted rows need a known class rate, for that to speak for them all
_SHARE_SLACK = 0.05  # a class's trusted share may lie so far outside its interval, uncorrected
_LEAST_SHARE = 1e-3  # added to each class's share, so that none is ruled out


def from_trusted(problem: Problem, rng: np.random.Generator, notes: list[str]) -> Findings:
    rows = problem.rows
    labels = rows.labels
    held_out = held_out_proba(problem.learners[0], problem.X, labels, rng, problem.groups)
    inferred = noise_rates(held_out, labels, rng)
    notes += _cautions(inferred, rows)

    proba = _with_ties_broken(_with_other_learners(held_out.best, problem, rng), problem, rng)
    if _trusted_shares_differ(inferred, labels):
        proba = _at_untrusted_shares(proba, inferred, labels)
        notes.append(
            "The classes have other shares among the trusted rows than among the others. The rates "
            "and the suspects allow for that; the methods' scores are those on the trusted rows."
        )
    share = _share_of_wrong_labels(inferred)
    posterior, is_likely_wrong = _judge_labels(proba, rows, share)

    model = _fit_model(problem, rng)
    unlabelled = ~labels.labelled
    if unlabelled.any():
        posterior[unlabelled] = proba_by_class(model, take(problem.X, unlabelled), rows.classes)
    if inferred.is_atypical or _is_one_class_trusted(labels) or model.scores_.empty:
        rows = rows.without_sample()
    return Findings(
        rows=rows,
        posterior=posterior,
        is_likely_wrong=is_likely_wrong,
        rates=inferred.rates,
        error_rate=pd.DataFrame(np.array([share, share]), ["given", "unverified"], INTERVAL),
        predicted=_held_out_predictions(model, problem, rows.random),
        model=model,
    )


def _with_other_learners(first: Array, problem: Problem, rng: np.random.Generator) -> Array:
    """The blend of all learners by their errors on the trusted rows. The rates use the first."""
    labels = problem.rows.labels
    others = [
        held_out_proba(learner, problem.X, labels, rng, problem.groups).best
        for learner in problem.learners[1:]
    ]
    by_learner = np.array([first, *others])
    errors = squared_errors(by_learner[:, labels.trusted], labels.codes[labels.trusted])
    return np.tensordot(blend_weights(errors), by_learner, 1)


def _with_ties_broken(proba: Array, problem: Problem, rng: np.random.Generator) -> Array:
    """A tree gives many rows one probability. The default learner orders them, if it can read X."""
    X = problem.X
    has_ties = len(np.unique(proba[:, 0])) < _DISTINCT * len(proba)
    if not (has_ties and isinstance(X, np.ndarray) and X.dtype == float):
        return proba
    smooth = held_out_proba(None, X, problem.rows.labels, rng, problem.groups).best
    return proba + _TIE_BREAK * (smooth - proba)


def _trusted_shares(labels: Labels) -> Array:
    return labels.trusted_counts / labels.trusted.sum()


def _trusted_shares_differ(inferred: Inferred, labels: Labels) -> bool:
    """Whether some class is clearly commoner or rarer among the trusted rows than elsewhere."""
    _, low, high = inferred.shares.T
    if not high.any():  # the shares could not be inferred
        return False
    trusted = _trusted_shares(labels)
    return bool(((trusted < low - _SHARE_SLACK) | (trusted > high + _SHARE_SLACK)).any())


def _at_untrusted_shares(proba: Array, inferred: Inferred, labels: Labels) -> Array:
    """If a class is over-represented among the trusted rows, its probabilities are too high.

    Of the shares that the untrusted rows may have, those nearest to their labels' are taken.
    Both sets of shares are among the classes that have trusted rows.
    """
    _, low, high = inferred.shares.T
    n_classes = len(labels.classes)
    given_counts = np.bincount(labels.codes[labels.untrusted], minlength=n_classes)
    trusted = _trusted_shares(labels)
    given_shares = given_counts / given_counts[trusted > 0].sum()
    untrusted = given_shares.clip(low, high) + _LEAST_SHARE
    ratio = np.divide(untrusted, trusted, out=np.ones(n_classes), where=trusted > 0)
    return proba * ratio / (proba @ ratio)[:, None]


def _share_of_wrong_labels(inferred: Inferred) -> Interval:
    """The mean of the classes' rates. An unknown one widens the interval, and moves no estimate.

    The rows whose label no trusted row has are one more share with an unknown rate.
    """
    is_known = ~np.isnan(inferred.rates[:, 0])
    class_shares = inferred.shares[:, 0] * (1 - inferred.left_out)
    known_share = class_shares[is_known].sum()
    if known_share > _KNOWN_ROWS:
        rates = np.where(is_known[:, None], inferred.rates, Interval(estimate=0, low=0, high=1))
        estimate, low, high = class_shares @ rates
        return Interval(estimate / known_share, low, high + inferred.left_out)
    return UNKNOWN


def _judge_labels(proba: Array, rows: Rows, share: Interval) -> tuple[Array, Array]:
    """The posterior, and which labels are likely wrong.

    The scores may reach the top of the share's interval. But a label is condemned only if it would
    be at the bottom too; so none is, if there may be no error at all.
    """
    unchecked = rows.doubtful
    given = rows.given[unchecked]
    uncapped = _suspects.posterior(proba[unchecked], given)
    posterior = proba.copy()
    posterior[unchecked] = _suspects.lowered(uncapped, given, at_most(share))
    # To ``lowered``, NaN means "condemn nothing": it leaves every label likelier right than wrong.
    at_least = np.nan if share.low == 0 else share.low
    cautious = _suspects.lowered(uncapped, given, at_least)
    is_likely_wrong = np.zeros_like(unchecked)
    is_likely_wrong[unchecked] = is_clearly_wrong(cautious, given)
    return posterior, is_likely_wrong


def _fit_model(problem: Problem, rng: np.random.Generator) -> AutoBiquality:
    labels = problem.rows.labels
    y = problem.rows.named(labels.codes)
    first, *others = problem.learners
    estimator = [first or Logistic(), *others] if others else first
    model = AutoBiquality(estimator, draw_seed(rng), scoring=problem.scoring)
    with warnings.catch_warnings(action="ignore", category=BiqualityWarning):  # given once already
        model.fit(problem.X, y, labels.trusted, groups=problem.groups)
    if others:
        _merge_classifiers(model, labels.codes[labels.trusted])
    return model


def _merge_classifiers(model: AutoBiquality, truth: Array) -> None:
    """Describe each candidate once, under its plain name, as for a single classifier."""
    model.weights_ = model.weights_.groupby("candidate", sort=False).sum().rename_axis(None)
    by_pair = model.held_out_proba_
    if not by_pair:
        return
    merged, scores = {}, {}
    for name in model.weights_.index:
        proba = np.array([by_pair[pair] for pair in model.scores_.index if pair[1] == name])
        merged[name] = np.tensordot(blend_weights(squared_errors(proba, truth)), proba, 1)
        scores[name] = {
            "accuracy": (merged[name].argmax(axis=1) == truth).mean(),
            "brier": squared_errors(merged[name], truth).mean(),
        }
    model.held_out_proba_ = merged | {"auto": by_pair["auto"]}
    model.scores_ = pd.DataFrame(scores).T


def _held_out_predictions(
    model: AutoBiquality, problem: Problem, sample: Array
) -> dict[str, Array]:
    """By method, the classes predicted for the rows of the sample."""
    labels = problem.rows.labels
    counts = labels.trusted_counts
    factors = class_factors(problem.learners[0], labels.classes, counts, problem.scoring)
    if not model.held_out_proba_:
        return {"trusted": np.empty(0, int), "auto": np.empty(0, int)}
    return {
        method: (proba * factors).argmax(axis=1)[sample[labels.trusted]]
        for method, proba in model.held_out_proba_.items()
    }


def _is_one_class_trusted(labels: Labels) -> bool:
    return bool(np.count_nonzero(labels.trusted_counts) < 2)


def _cautions(inferred: Inferred, rows: Rows) -> list[str]:
    labels = rows.labels
    if inferred.is_atypical:
        return [
            "The trusted rows are unlike the others, as they are if they were picked from the "
            "suspects. So no rate or score can be known from them."
        ]
    if _is_one_class_trusted(labels):
        return ["Only one class is trusted, so no rate or score can be known. Verify the others."]
    notes = []
    if 1 - inferred.left_out <= _KNOWN_ROWS:
        notes.append(
            f"{inferred.left_out:.0%} of the untrusted rows have a label that no trusted row has, "
            "so the number of wrong labels is unknown. Verify some rows of every class."
        )
    if inferred.is_predictable:
        notes.append(
            "The errors seem to depend on the columns, as those of a labelling rule do. The noise "
            "rates are then less sure, and their intervals were widened upwards."
        )
    unknown = rows.classes[np.isnan(inferred.rates[:, 0]) & (labels.trusted_counts > 0)].tolist()
    if unknown:
        notes.append(
            f"The noise rate of class {listing(unknown)} is unknown: on the trusted rows, the "
            "columns do not tell the classes apart well enough. The suspects are less sure too. "
            "Verify more rows, or add columns."
        )
    return notes
