"""One sample for cohorts of rows that were sampled at different rates.

A sample that has the same share of each cohort varies no more than a simple random one, so the
same interval holds for it. A cohort that is ahead gives only a part of its drawn rows to the count.
One that is far behind is left uncovered, and the interval allows for anything in it.
"""

import numpy as np
import pandas as pd

from irbl_lib._utils.typing import Array

_WIDTH = 1.4  # of a 95% interval, times the root of its sample's size, at a rate of 15%
_NEARLY_HALF = 0.499


def balance(cohort: Array, is_drawn: Array, lot: Array) -> tuple[Array, Array]:
    """Which rows are counted, and which they speak for. ``lot`` is a random number for each row.

    The choice gives the narrowest interval. It rests on the cohorts' sizes, and on no answer.
    """
    codes = pd.factorize(cohort)[0]
    sizes, drawn = np.bincount(codes), np.bincount(codes, is_drawn)
    if not is_drawn.any():
        return is_drawn, np.ones_like(is_drawn)

    def width(share: float) -> float:
        quota = np.round(share * sizes)
        is_covered = drawn >= quota
        counted = max(quota[is_covered].sum(), 1e-9)
        return _WIDTH * sizes[is_covered].sum() / np.sqrt(counted) + sizes[~is_covered].sum()

    quota = np.round(min((drawn + _NEARLY_HALF) / sizes, key=width) * sizes)
    is_covered = (drawn >= quota)[codes]
    return is_drawn & is_covered & (_ranks(codes, is_drawn, lot) < quota[codes]), is_covered


def queue(cohort: Array, is_drawn: Array, rng: np.random.Generator) -> Array:
    """The positions of the rows not drawn, so ordered that a cohort that is behind comes first."""
    codes = pd.factorize(cohort)[0]
    place = (_ranks(codes, is_drawn, rng.random(len(codes))) + 0.5) / np.bincount(codes)[codes]
    order = np.argsort(place, kind="stable")
    return order[~is_drawn[order]]


def _ranks(codes: Array, is_drawn: Array, lot: Array) -> Array:
    """From 0 within each cohort: first its drawn rows and then the others, each by lot."""
    return pd.Series(lot + ~is_drawn).groupby(codes).rank(method="first").to_numpy() - 1
