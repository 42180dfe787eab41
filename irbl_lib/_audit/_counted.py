"""Rates counted on the uniform sample, and the draws that keep that sample uniform."""

from bisect import bisect_left
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import hypergeom, norm

from irbl_lib._audit._input import Rows
from irbl_lib._utils.typing import Array

Z = norm.ppf(0.975)
INTERVAL = ["estimate", "low", "high"]
_FALSE_ALARMS = 0.002  # the share of truly uniform samples that are turned down
_TAIL = 0.025  # on each side of a 95% interval
_DOUBT_LEVELS = [0.5, 0.8, 0.95]  # quantiles: rows picked from the suspects crowd above them
_ONLY_CORRECTIONS = 0.9  # of a sample: if more is wrong, its right labels were likely left out
_FEWEST_CORRECTIONS = 4  # rows: a smaller sample may be all wrong by chance
_MOST_UNCOVERED = 0.2  # of the rows
FEWEST_COUNTED = 10  # random rows; fewer give no rate


class Interval(NamedTuple):
    """An estimate and its 95% interval: three numbers, or three arrays."""

    estimate: Any
    low: Any
    high: Any


UNKNOWN = Interval(np.nan, 0.0, 1.0)


def wilson(share: Array, count: Array | float) -> tuple[Array, Array]:
    """Wilson's 95% interval for a share of ``count`` trials."""
    centre = (share * count + Z**2 / 2) / (count + Z**2)
    half = Z * np.sqrt(share * (1 - share) * count + Z**2 / 4) / (count + Z**2)
    return (centre - half).clip(0, share), (centre + half).clip(share, 1)


def shares(hits: Array, count: Array) -> Array:
    """Estimates and intervals along a new last axis; unknown where nothing was counted."""
    share = hits / np.maximum(count, 1)
    return np.where(count[..., None] > 0, np.stack([share, *wilson(share, count)], -1), UNKNOWN)


def confusion(rows: Rows) -> Array:
    """True class x given label, on the uniform sample."""
    n_classes = len(rows.classes)
    counts = np.zeros((n_classes, n_classes), int)
    np.add.at(counts, (rows.true[rows.counted], rows.given[rows.counted]), 1)
    return counts


def wrong_labels(hits: int, sample: int, total: int) -> Array:
    """How many of ``total`` labels are wrong, if ``hits`` are in a sample drawn from them.

    The exact hypergeometric interval: it holds at any count, and closes as the sample grows to all.
    """
    counts = range(total + 1)
    low = bisect_left(counts, True, key=lambda n: hypergeom.sf(hits - 1, total, n, sample) > _TAIL)
    high = bisect_left(counts, True, key=lambda n: hypergeom.cdf(hits, total, n, sample) <= _TAIL)
    return np.array([total * hits / sample, low, high - 1])


def left_among_unchecked(rows: Rows, is_wrong: Array, among: Array) -> Array | None:
    """How many unverified rows of ``among`` are wrong: what the sample implies, less those found.

    ``is_wrong`` is read on verified rows only. Of the rows that the sample does not cover, any
    number may be wrong. None if there are unverified rows and no sample.
    """
    is_open = among & ~rows.verified
    if not is_open.any():
        return np.zeros(3)
    sample = among & rows.random
    if not sample.any():
        return None
    covered = among & rows.now.is_covered
    hits = _count(is_wrong & sample)
    implied = wrong_labels(hits, _count(sample), _count(covered))
    left = (implied - _count(is_wrong & covered & rows.verified)).clip(0, _count(is_open & covered))
    return left + _count(is_open & ~covered) * np.array([hits / _count(sample), 0, 1])


def covers_too_little(rows: Rows) -> bool:
    """Whether so many rows are unknown to the sample that an estimate would be a guess."""
    return bool((~rows.now.is_covered & ~rows.verified).mean() > _MOST_UNCOVERED)


def error_rate(rows: Rows) -> pd.DataFrame:
    """Among all labels as the table now has them, and among the unverified ones."""
    is_labelled = rows.now.labels >= 0
    left = left_among_unchecked(rows, rows.wrong, rows.given >= 0)
    rates = np.array([UNKNOWN, UNKNOWN])
    if is_labelled.any() and left is not None and not covers_too_little(rows):
        found = _count(rows.verified & is_labelled & (rows.now.labels != rows.true))
        rates[0] = (left + found) / _count(is_labelled)
        rates[1] = left / max(_count(rows.doubtful), 1)
    return pd.DataFrame(rates, ["given", "unverified"], INTERVAL)


def corrected_error(rows: Rows, unaided: Array) -> Interval:
    """The share of all rows that are wrong after the corrections.

    ``unaided`` is each row's corrected label, had that row not been verified.
    """
    left = left_among_unchecked(rows, unaided != rows.true, ~rows.trusted)
    if left is None or covers_too_little(rows):
        return UNKNOWN
    return Interval(*left / _count(rows.now.is_present))


def looks_uniform(rows: Rows, doubts: list[Array]) -> bool:
    """Whether the sample has its due share of each given label, and of the suspicious rows.

    No doubt may depend on the row's own verified label.
    """
    if not rows.counted.any():
        return True
    if _holds_only_corrections(rows):
        return False
    labelled = (rows.given >= 0) & rows.now.is_covered
    given = rows.given[labelled]
    parts = [given == label for label in np.unique(given)]
    for each in doubts:
        doubt = each[labelled]
        parts += [doubt > level for level in np.quantile(doubt, _DOUBT_LEVELS)]
    return _has_due_share(rows.random[labelled], parts)


def _holds_only_corrections(rows: Rows) -> bool:
    wrong = rows.wrong[rows.counted]
    return len(wrong) >= _FEWEST_CORRECTIONS and wrong.mean() > _ONLY_CORRECTIONS


def _has_due_share(sample: Array, parts: list[Array]) -> bool:
    """An exact two-sided test for each part of the rows, with Bonferroni's correction."""
    sizes = np.array([part.sum() for part in parts])
    seen = np.array([part[sample].sum() for part in parts])
    law = hypergeom(len(sample), sizes, sample.sum())
    smallest_tail = np.minimum(law.cdf(seen), law.sf(seen - 1)).min()
    return 2 * len(parts) * smallest_tail > _FALSE_ALARMS


def draw_batch(rows: Rows, worth: Array, size: int, rng: np.random.Generator) -> pd.Series:
    """Whether each row of the next batch is targeted, by position, in random order.

    The random part is drawn from all rows outside the sample, checked or not. Leaving out those
    that were targeted before would leave the sample short of wrong labels.
    """
    size = min(size, _count(~rows.verified))
    outside = rows.now.queue
    if outside is None:
        outside = rng.permutation(np.flatnonzero(~rows.random & ~rows.trusted))
    n_random = min(size, max((size + 1) // 2, _owed(rows))) if rows.random.any() else size
    drawn = outside[:n_random]
    free = ~rows.verified
    free[drawn] = False
    ranked = np.flatnonzero(free)[np.argsort(-worth[free], kind="stable")]
    chosen = ranked[: size - _count(~rows.verified[drawn])]
    is_targeted = np.repeat([False, True], [len(drawn), len(chosen)])
    batch = pd.Series(is_targeted, np.concatenate([drawn, chosen]))
    return batch.iloc[rng.permutation(len(batch))]


def _owed(rows: Rows) -> int:
    """How many of the rows that the sample does not cover would be their due share of it."""
    covered = rows.now.is_covered
    return round(_count(~covered) * _count(rows.random) / _count(covered & ~rows.trusted))


def _count(mask: Array) -> int:
    return int(np.count_nonzero(mask))
