"""From held-out predictions to each candidate's share of AutoBiquality's blend.

Each function takes one ``HeldOut`` for each classifier, and lays their candidates end to end.
"""

import numpy as np

from irbl_lib._utils.probabilities import blend_weights, squared_errors, temper
from irbl_lib._utils.typing import Array
from irbl_lib.biquality._auto_held_out import HeldOut
from irbl_lib.biquality._evidence import distrust

_IRBL_VOTE = 0.5  # it rests on the trusted-only model, which has votes of its own
# "relabelled" copies the trusted-only model if the labels are random, and so deserves that model's
# votes. But a rule that fits ten trusted rows by chance misleads it, so they stay in this range.
_RELABELLED_VOTES = (1, 10)
_OUTLIER = 1e-3  # added to each probability, so that one sure miss cannot decide the blend
_DROPPED_BELOW = 1 / 20  # of the largest weight: such a candidate is not worth a final fit


def errors_of(held_out: list[HeldOut], factors: Array, *, by_log_loss: bool = False) -> Array:
    """Candidates x rows: squared errors or log losses. Each class counts as ``factors`` says."""
    truth, weight = held_out[0].truth, held_out[0].weight
    proba = np.concatenate([each.proba for each in held_out])
    proba = proba * factors / (proba @ factors)[:, :, None].clip(1e-300)
    if not all(each.is_calibrated for each in held_out):
        # Or a timid model that is right would lose to a bold one that is wrong.
        every_row = np.ones(len(truth), dtype=bool)
        proba = np.array([temper(each, every_row, truth, weight) for each in proba])
    importance = factors[truth] * weight
    of_truth = proba[:, np.arange(len(truth)), truth]
    errors = -np.log(of_truth + _OUTLIER) if by_log_loss else squared_errors(proba, truth)
    return errors * importance / importance.mean()


def votes_of(held_out: list[HeldOut], rows: Array | slice = slice(None)) -> Array:
    """Each classifier has the same total, however many candidates it has."""
    by_classifier = [_votes(each, rows) for each in held_out]
    return np.concatenate([votes / votes.sum() for votes in by_classifier])


def _votes(held_out: HeldOut, rows: Array | slice) -> Array:
    """One vote each, but for the candidates that rest on the trusted rows."""
    trusted_votes = distrust(held_out.f_U[rows], held_out.truth[rows], held_out.is_learnable)
    special = {
        "trusted": trusted_votes / 2,
        "cautious": trusted_votes / 2,
        "relabelled": float(np.clip(trusted_votes / 2, *_RELABELLED_VOTES)),
        "irbl": _IRBL_VOTE,
    }
    return np.array([special.get(name, 1) for name in held_out.names])


def weigh(errors: Array, votes: Array) -> Array:
    """Vote times ``exp(-S / 2)``, for a summed error ``S``; 0 where that is slight. Sums to 1."""
    weights = blend_weights(errors, votes)
    weights[weights < weights.max() * _DROPPED_BELOW] = 0
    return weights / weights.sum()


def blend_out_of_fold(held_out: list[HeldOut], errors: Array) -> Array:
    """The blend's own held-out probabilities: in each fold, with weights from the other folds."""
    proba, fold = np.concatenate([each.proba for each in held_out]), held_out[0].fold
    blend = np.empty_like(proba[0])
    for k in np.unique(fold):
        test = fold == k
        weights = weigh(errors[:, ~test], votes_of(held_out, ~test))
        blend[test] = np.tensordot(weights, proba[:, test], 1)
    return blend
