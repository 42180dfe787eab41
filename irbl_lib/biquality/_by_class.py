"""Trusted rows that were drawn class by class, and how they are made to stand for the table.

People who check a rare class take, say, 30 rows of each. A model of those rows takes the classes
to be equally common. Weights would mend that only in part: 30 common rows cannot show where the
few that look rare end. So the sample is topped up, with untrusted rows that are likely to be of
the common classes, until it has the table's shares.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc

from irbl_lib._utils.class_weights import without_class_weights
from irbl_lib._utils.labels import Labels
from irbl_lib._utils.probabilities import matrix_behind
from irbl_lib._utils.typing import Array
from irbl_lib.biquality._corrected_loss import CorrectedLoss
from irbl_lib.biquality._look import Look
from irbl_lib.learners import Logistic

_FEWEST_ROWS = 5  # trusted ones of each class; fewer do not show what it looks like
_LEVEL = 0.01  # of the tests that the trusted rows have the shares of the others
_WORTH_MENDING = 1.5  # times a class's true share, among the trusted rows
_CLEAR_MAJORITY = 0.55
_EVEN = 0.9  # the least count over the largest, in a sample that looks planned
_BENEFIT_OF_DOUBT = 9  # that such a sample gets, in χ²: three standard errors


class Sample(NamedTuple):
    labels: Labels  # in which some more rows may be trusted
    class_prior: Array  # the classes' shares of the table


def check_trusted_sample(setting: Any) -> None:
    if setting not in ("auto", "random", "by_class"):
        raise ValueError(f"trusted_sample must be 'auto', 'random' or 'by_class', not {setting!r}.")


def as_if_random(setting: str, learner: Any, X: Any, labels: Labels) -> Sample:
    """These very labels, unless the trusted rows were drawn by class."""
    unchanged = Sample(labels, labels.shares(labels.trusted))
    counts = labels.trusted_counts
    if setting == "random" or counts.min() < _FEWEST_ROWS or labels.untrusted.sum() < counts.sum():
        return unchanged
    # Its own generator, so that looking changes none of the method's draws.
    look = Look(without_class_weights(learner), X, labels, np.random.default_rng(0))
    shares = look.shares if setting == "by_class" else _shares_if_by_class(look)
    if shares is None:
        return unchanged
    totals = [labels.weight[part].sum() for part in (labels.trusted, labels.untrusted)]
    prior = np.average([unchanged.class_prior, shares], axis=0, weights=totals)
    others = look.labels.untrusted
    drawn = _draw_classes(look.probas, look.labels, shares, look.rng)
    return Sample(_topped_up(labels, prior, look.rows[others], drawn[others]), prior)


def _shares_if_by_class(look: Look) -> Array | None:
    """The untrusted rows' true shares; None if the trusted rows may stand for them as they are."""
    own, mixture = look.labels.shares(look.labels.trusted), look.mixture
    is_shown = mixture.p_of_random_sample(look.shares) < _LEVEL
    is_planned = _looks_planned(look.labels)
    is_possible = mixture.misfit(look.shares) < mixture.misfit(own) + _BENEFIT_OF_DOUBT
    if not (is_shown or is_planned):
        return None
    if look.are_typical():
        shares = look.shares if is_shown or is_possible else own
    elif is_planned:  # neither estimate can be relied on, so the more even one serves
        shares = min(look.guess, look.shares, key=np.linalg.norm)
    else:
        return None
    return shares if _favours_the_rare(look.labels, shares) else None


def _favours_the_rare(labels: Labels, shares: Array) -> bool:
    """People draw by class to get more of the rare ones. Any other shift has another cause."""
    own, given = labels.shares(labels.trusted), labels.shares(labels.untrusted)
    commonest = shares.argmax()
    is_known_as_such = own[commonest] >= _EVEN * own.max() or given[commonest] > _CLEAR_MAJORITY
    is_evened = shares @ shares > own @ own and (own / shares).max() >= _WORTH_MENDING
    return bool(is_known_as_such and is_evened)


def _looks_planned(labels: Labels) -> bool:
    """Equal counts beside unequal labels seldom come about by chance."""
    own, given = labels.shares(labels.trusted), labels.shares(labels.untrusted)
    chi2 = labels.trusted.sum() * np.sum((own - given) ** 2 / own)
    return own.min() >= _EVEN * own.max() and chdtrc(len(own) - 1, chi2) < _LEVEL


def _draw_classes(
    probas: list[Array], labels: Labels, shares: Array, rng: np.random.Generator
) -> Array:
    """For each row, a class drawn from P(class | the models' opinions, its label)."""
    opinions, trusted, untrusted = np.hstack(probas), labels.trusted, labels.untrusted
    proba = Logistic().fit(opinions[trusted], labels.codes[trusted]).predict_proba(opinions)
    proba *= shares / labels.trusted_counts
    proba /= proba.sum(axis=1, keepdims=True)
    matrix = matrix_behind(proba[untrusted], labels.codes[untrusted])
    posterior = CorrectedLoss(None, labels, matrix).posterior(proba)
    return rng.multinomial(1, posterior).argmax(axis=1)


def _topped_up(labels: Labels, prior: Array, rows: Array, drawn: Array) -> Labels:
    """Trust as many of these rows, with their drawn classes, as each class lacks."""
    counts = labels.trusted_counts
    lacking = np.round(prior * (counts / prior).max() - counts).astype(int)
    codes, trusted = labels.codes.copy(), labels.trusted.copy()
    for code, count in enumerate(lacking):
        added = rows[drawn == code][:count]
        codes[added], trusted[added] = code, True
    return replace(labels, codes=codes, trusted=trusted, untrusted=labels.untrusted & ~trusted)
