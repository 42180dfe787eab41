"""How many of the remaining errors the next round would meet."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import norm

from irbl_lib._audit._counted import Interval
from irbl_lib._utils.typing import Array

_SUREST = 1e-9  # no probability is nearer to 0 or 1, so that its odds can be scaled
_LARGEST_SHIFT = 100  # of log-odds; enough to bring any such probability to 0 or to 1


def errors_among(is_next: Array, doubt: Array, still_wrong: Interval) -> Interval:
    """The models' ``doubt`` of each row says where the errors are, and the count says how many.

    The range allows for the count's own, and for the luck of how many fall among the next rows.
    """
    log_odds = logit(doubt.clip(_SUREST, 1 - _SUREST))
    chances = np.array([_scaled_to(total, log_odds) for total in still_wrong])
    estimate, low, high = chances[:, is_next].sum(axis=1)
    variances = chances[0] * (1 - chances[0])
    # Given their total, errors can only move between the next rows and the others.
    inside, outside = variances[is_next].sum(), variances[~is_next].sum()
    luck = norm.ppf(0.975) * np.sqrt(inside * outside / max(inside + outside, _SUREST))
    return Interval(
        estimate,
        max(estimate - np.hypot(estimate - low, luck), 0),
        min(estimate + np.hypot(high - estimate, luck), is_next.sum(), still_wrong.high),
    )


def _scaled_to(total: float, log_odds: Array) -> Array:
    """Probabilities that add up to ``total``, with all odds multiplied alike."""
    total = np.clip(total, _SUREST, len(log_odds) * (1 - _SUREST))
    shift = brentq(lambda by: expit(log_odds + by).sum() - total, -_LARGEST_SHIFT, _LARGEST_SHIFT)
    return expit(log_odds + shift)
