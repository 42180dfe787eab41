"""From the models' opinions and the sample's count to what the audit dares to say."""

import numpy as np
from scipy.stats import binom

from irbl_lib._audit import _counted, _suspects
from irbl_lib._audit._findings import Findings, Problem, corrections, is_clearly_wrong
from irbl_lib._audit._folds import n_folds
from irbl_lib._audit._input import Rows
from irbl_lib._audit._truth import Truth, learn_truth
from irbl_lib._utils.class_weights import class_factors, without_class_weights
from irbl_lib._utils.labels import deal_groups
from irbl_lib._utils.probabilities import Blend
from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array
from irbl_lib.cccn import predicts_the_labels

_BY_LUCK = 0.15  # p-value of a sign test: three mends and no break pass it, and two do not
_REFUSED = (
    "The verified rows that were said to be random are not: they hold too many or too few "
    "of some label, of the doubtful rows, or of errors. They still teach the model, but "
    "give no rate and no score. The next batch starts a new random sample."
)


def find(problem: Problem, rng: np.random.Generator, notes: list[str]) -> Findings:
    rows = problem.rows
    truth = _learn(problem, rng)
    was_refused = not _sample_looks_uniform(rows, truth)
    if was_refused:
        rows = rows.starting_anew()
        notes.append(_REFUSED)
    elif 0 < rows.random.sum() < _counted.FEWEST_COUNTED and not rows.verified.all():
        notes.append(
            f"A rate takes {_counted.FEWEST_COUNTED} verified rows that were drawn at random, and "
            f"there are only {rows.random.sum()}."
        )
        rows = rows.without_sample()
    is_inferred = truth.is_guess or (not rows.random.any() and _predicts_the_trusted(truth, rows))
    posterior = truth.posterior if is_inferred else _capped(truth.posterior, rows)
    may_be_condemned = _may_be_condemned(truth.posterior, rows)
    unseen = _capped(truth.unseen, rows)
    unaided = corrections(rows, unseen, may_be_condemned & _is_contradicted(unseen, rows))
    rates = _noise_rates(rows, notes)

    class_sizes = truth.posterior.sum(axis=0)
    factors = class_factors(problem.learners[0], rows.classes, class_sizes, problem.scoring)
    predicted = {
        method: (proba[rows.random] * factors).argmax(axis=1)
        for method, proba in truth.held_out.items()
    }
    return Findings(
        rows=rows,
        posterior=posterior,
        is_likely_wrong=may_be_condemned & _is_contradicted(posterior, rows),
        rates=rates,
        error_rate=_counted.error_rate(rows),
        predicted=predicted,
        model=Blend(truth.models, truth.weights, rows.classes, factors),
        was_refused=was_refused,
        corrected_error=_counted.corrected_error(rows, unaided),
        is_guess=truth.is_guess,
        belief_in_answer=truth.unseen[np.arange(len(rows.true)), rows.true],
    )


def _learn(problem: Problem, rng: np.random.Generator) -> Truth:
    """Class weights would bend the probabilities, so they are applied only to the predictions."""
    rows = problem.rows
    unweighted = [without_class_weights(learner) for learner in problem.learners]
    # Each label makes two strata, unverified and verified, so that every fold gets some of both.
    strata = rows.labels.codes + len(rows.classes) * rows.verified
    fold = deal_groups(strata, problem.groups, n_folds(problem.learners[0]), rng)
    return learn_truth(unweighted, problem.X, rows, fold, rng)


def _sample_looks_uniform(rows: Rows, truth: Truth) -> bool:
    positions = np.arange(len(rows.given))
    # The lower a model's probability of the given label, the higher the doubt. Only the order of
    # the rows is used, so a minus sign is enough.
    doubts = [-truth.held_out[method][positions, rows.given] for method in ("trusted", "untrusted")]
    return _counted.looks_uniform(rows, doubts)


def _predicts_the_trusted(truth: Truth, rows: Rows) -> bool:
    """If no model does, nothing shows how often the other labels are wrong."""
    proba = np.array([truth.held_out[method][rows.trusted] for method in ("trusted", "untrusted")])
    true = rows.true[rows.trusted]
    return len(true) > 0 and predicts_the_labels(proba, true, np.ones(len(true)))


def _capped(posterior: Array, rows: Rows) -> Array:
    """The posterior, lowered so that it expects no more wrong labels than the count allows.

    Without a sample there is no count, and every unchecked label is left likelier right than wrong.
    The verified rows may then have been picked by their true label, which would mislead the model
    in ``_truth`` that gave the posterior.
    """
    if not rows.doubtful.any():
        return posterior
    labelled = rows.given >= 0
    left = _counted.left_among_unchecked(rows, rows.wrong, labelled)
    most = np.nan if left is None else left[-1] / rows.doubtful.sum()
    capped = posterior.copy()
    capped[labelled] = _suspects.lowered(
        posterior[labelled], rows.given[labelled], most, among=rows.doubtful[labelled]
    )
    return capped


def _is_contradicted(posterior: Array, rows: Rows) -> Array:
    differs = (rows.given >= 0) & (posterior.argmax(axis=1) != rows.given)
    return differs & is_clearly_wrong(posterior, rows.given)


def _may_be_condemned(posterior: Array, rows: Rows) -> Array:
    """A label may be only if the same label was checked on some row, and suggestions did well."""
    suggested = posterior.argmax(axis=1)
    differs = (rows.given >= 0) & (suggested != rows.given)
    is_tested = np.isin(rows.given, rows.given[rows.verified])
    return is_tested & _mend_more_than_they_break(suggested, differs, rows)


def _mend_more_than_they_break(suggested: Array, differs: Array, rows: Rows) -> bool:
    """Whether the suggestions would, on the verified rows."""
    mends = (differs & (rows.true == suggested)).sum()
    breaks = (differs & (rows.true == rows.given)).sum()
    return binom.sf(mends - 1, mends + breaks, 0.5) < _BY_LUCK


def _noise_rates(rows: Rows, notes: list[str]) -> Array:
    counts = _counted.confusion(rows)
    totals = counts.sum(axis=1)
    rates = _counted.shares(totals - counts.diagonal(), totals)
    unknown = rows.classes[totals == 0].tolist()
    if unknown and rows.random.any():
        notes.append(f"The rate of class {listing(unknown)} is unknown: no random row shows it.")
    return rates
