"""Which rows to check next."""

import numpy as np
import pandas as pd

from irbl_lib._audit._counted import draw_batch
from irbl_lib._audit._findings import Findings
from irbl_lib._utils.typing import Array

_OURS = tuple(b"irbl audit")
_UNCERTAINTY = 0.5  # a row whose class is also unsure teaches the model more, so it counts more


def own_stream(*keys: int) -> np.random.Generator:
    """Not that of ``default_rng(seed)``, with which a user may have chosen the rows to spoil."""
    return np.random.default_rng(np.random.SeedSequence(keys, spawn_key=_OURS))


def choose_batch(found: Findings, score: Array, size: int, seed: int) -> pd.Series:
    """Whether each row of the next batch is targeted, by position."""
    rows = found.rows
    # The seed follows the rows checked, so that a fixed random_state draws anew in each round.
    rng = own_stream(seed, rows.verified.sum())
    batch = draw_batch(rows, _worth(found, score), size, rng)
    if not found.was_refused:
        return batch
    # The rows of a refused sample come back as targeted, so that a new sample can start.
    refused = np.setdiff1d(np.flatnonzero(rows.verified), batch.index)
    return pd.concat([batch, pd.Series(True, refused)])


def _worth(found: Findings, score: Array) -> Array:
    """How much a check of each row is worth. Rows with no label come last, the least sure first."""
    unsure = 1 - np.square(found.posterior).sum(axis=1)  # Gini's impurity, from 0 to under 1
    if_labelled = np.nan_to_num(score * (1 + _UNCERTAINTY * unsure))
    return np.where(found.rows.given >= 0, if_labelled, unsure - 1)
