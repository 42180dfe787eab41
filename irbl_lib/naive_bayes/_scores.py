"""A number for each value, so that a variable with many values acts as one numerical column.

Any scores give a consistent estimate, so the choices here trade only precision against time.
"""

import numpy as np

from irbl_lib._utils.typing import Array
from irbl_lib.naive_bayes._rows import Rows, ratio

PILOT = 20_000  # rows that choose the scores, to about 1/√n < 1%; all rows enter the estimate
FEW = 5  # rows; the usual least count for which a cell's frequency is near normal
_RARE = 0.005  # of the rows: so at most 200 values a variable have scores of their own
_NUDGE = 1e-7  # breaks the tie at zero; far below any loading that a sample can show
_NO_VARIANCE = 1e-20  # under _NUDGE², and over the square of a rounding error


def standard_score(rows: Rows, loading: Array) -> Array:
    """Scores that follow the loadings, with mean 0 and variance 1 in each variable that varies."""
    frequency = rows.frequency
    # A variable with no loading yet gets an arbitrary score, from which the next round can start.
    score = ratio(loading + _NUDGE * arbitrary_numbers(len(loading)), frequency)
    # Rare values share one score: an identifier would otherwise learn the others by heart.
    score[(rows.counts < FEW) | (frequency < _RARE)] = 0
    score = rows.centre(score, frequency)
    variance = rows.by_variable(frequency * score**2)
    variance[variance <= _NO_VARIANCE] = 0
    return ratio(score, np.sqrt(variance)[rows.variable])


def arbitrary_numbers(size: int) -> Array:
    """Numbers between -1 and 1 with no pattern that a table would share, the same every time."""
    return np.sin(np.arange(1, size + 1) ** 2)


def pilot_of(rows: Rows) -> Rows:
    """Enough rows, from all over the table. An irrational step cannot fall in with a period."""
    n_rows = len(rows.weight)
    if n_rows <= PILOT:
        return rows
    places = np.arange(PILOT) * np.sqrt(2) % 1
    return rows.select(np.sort((places * n_rows).astype(int)))
