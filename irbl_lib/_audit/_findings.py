"""What an audit starts from, and what it finds.

"The sample" is the verified rows that are taken to be drawn uniformly at random, and not targeted
as suspects. ``rows.random`` is its mask. Errors are counted, and methods are scored, on it alone.
"""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._counted import Interval
from irbl_lib._audit._input import Rows
from irbl_lib._utils.typing import Array

CLEAR = 0.6  # an error, or a class, must be this likely: at a half, we would break as much as mend


class Problem(NamedTuple):
    learners: list[Any]  # one; or the linear model, and then trees
    X: Any  # encoded
    rows: Rows
    groups: Array  # rows with the same number are held out together
    scoring: str


class Findings(NamedTuple):
    rows: Rows  # with no sample, if the one given was shown not to be uniform
    posterior: Array  # P(true class | columns, given label), of shape (n_rows, n_classes)
    is_likely_wrong: Array
    rates: Array  # each class's noise rate and its interval, of shape (n_classes, 3)
    error_rate: pd.DataFrame
    predicted: dict[str, Array]  # by method, on the rows of the sample
    model: Any
    # Whether the verified rows that were said to be random failed the test of being so. They are
    # then no sample, and the next batch starts a new one.
    was_refused: bool
    corrected_error: Interval
    # On each verified row, the probability of its answer, from models that never saw the row.
    belief_in_answer: Array
    is_guess: bool  # no row is verified, and the posterior rests on the given labels alone

    @property
    def chance_of_error(self) -> Array:
        """Of each unchecked label."""
        unchecked = np.flatnonzero(self.rows.doubtful)
        return 1 - self.posterior[unchecked, self.rows.given[unchecked]]

    @property
    def n_likely_wrong(self) -> int:
        """Among the unchecked labels."""
        return int(np.count_nonzero(self.is_likely_wrong & self.rows.doubtful))


def is_clearly_wrong(posterior: Array, given: Array) -> Array:
    return posterior[np.arange(len(given)), given] < 1 - CLEAR


def corrections(rows: Rows, posterior: Array, is_likely_wrong: Array) -> Array:
    """Each row's label if no one checks it: a gap is filled, and a clear error is replaced."""
    is_replaced = is_likely_wrong & (posterior.max(axis=1) > CLEAR)
    return np.where(is_replaced | (rows.given < 0), posterior.argmax(axis=1), rows.given)
