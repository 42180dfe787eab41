"""Columns that give the label away.

A model that sees such a column agrees with every given label, right or wrong, and finds no error.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binom

from irbl_lib._audit._columns import Role, numbers, texts
from irbl_lib._audit._input import Rows
from irbl_lib._audit._voting import COUNTS, VOTES, voted_from
from irbl_lib._utils.columns import as_cells
from irbl_lib._utils.typing import Array

FOLLOWS_ORDER = "it follows the rows' order, and so do the labels"
MARKS_VERIFIED = "the same in every untrusted row"
COPIES_LABELS = "a copy of the untrusted labels"
GUESSES = (FOLLOWS_ORDER, COPIES_LABELS, VOTES, COUNTS)  # that the user may overrule

_FEWEST_ROWS = 20  # on fewer, a column can match the labels by chance
_MOST_ROWS = 20_000  # of each kind are read, which bounds the cost of a column
_FEWER_MISSES = 10  # a leak misses so many times fewer labels than guessing the commonest does
_SORTED = 0.95  # of the steps from row to row go one way; a few rows may be out of place
_VALUES_PER_CLASS = 2  # a copy may write a class in two ways; more values make it a measurement
_MOST_VOTES = 12  # values, in a count of the votes for one of two classes
_FILLED = 0.5  # of the rows: a column that is emptier cannot vouch for most labels
_SPELLED = 0.5  # of the rows: a column that holds the label's own text so often is a copy
_BY_CHANCE = 0.01  # p-value under which a column misses too many verified labels to be honest


def leaks(table: pd.DataFrame, roles: dict[Any, Role], rows: Rows) -> dict[Any, str]:
    """The columns that would vouch for every given label, or only mark the verified rows."""
    judged = _rows_to_judge(rows)
    names = [name for name, role in roles.items() if role.kind != "vectors"]
    if len(judged) < _FEWEST_ROWS:
        return {}
    alone = {name: _leak(table[name], roles[name], rows, judged) for name in names}
    together = voted_from(table[names].iloc[judged], roles, rows.given[judged], rows.classes)
    return {name: why for name, why in (alone | together).items() if why}


def _leak(column: pd.Series, role: Role, rows: Rows, judged: Array) -> str:
    if role.kind in ("numbers", "dates"):
        values = numbers(column.iloc[judged], role)
        if _is_measurement(values, len(rows.classes)):
            follows_order = _is_sorted(values) and _come_in_runs(rows.given[judged])
            return FOLLOWS_ORDER if follows_order else ""
    verified = np.flatnonzero(rows.verified)[:_MOST_ROWS]
    text = texts(column.iloc[np.concatenate([judged, verified])])
    cells, on_verified = text[: len(judged)], text[len(judged) :]
    # Such a column varies on verified rows alone, as the name of who checked them does.
    if rows.doubtful.sum() >= _FEWEST_ROWS and cells.nunique() == 1 < text.nunique():
        return MARKS_VERIFIED
    is_copy = _copies(cells, rows.given[judged], on_verified, rows.true[verified], rows)
    return COPIES_LABELS if is_copy else ""


def _rows_to_judge(rows: Rows) -> Array:
    """Evenly spaced positions of unchecked labels; of any given labels, if few are unchecked."""
    if rows.doubtful.sum() >= _FEWEST_ROWS:
        positions = np.flatnonzero(rows.doubtful)
    else:
        positions = np.flatnonzero(rows.given >= 0)
    step = 1 + len(positions) // _MOST_ROWS
    return positions[::step]


def _is_measurement(values: Array, n_classes: int) -> bool:
    """Whether there are too many values for a copy of the labels, which may also have gaps."""
    most = _VALUES_PER_CLASS * n_classes + 1
    return len(pd.unique(values)) > (max(most, _MOST_VOTES) if n_classes == 2 else most)


def _is_sorted(values: Array) -> bool:
    steps = np.diff(values)
    return max((steps >= 0).mean(), (steps <= 0).mean()) > _SORTED


def _come_in_runs(given: Array) -> bool:
    """Whether a row's label is nearly always that of the row before."""
    return _are_few(int(np.count_nonzero(np.diff(given))), given)


def _are_few(misses: float, given: Array) -> bool:
    """Measured against always guessing the commonest label, which suits rare classes too."""
    misses_by_guessing = len(given) - np.bincount(given).max()
    return misses < misses_by_guessing / _FEWER_MISSES


def _copies(
    cells: pd.Series, given: Array, on_verified: pd.Series, true: Array, rows: Rows
) -> bool:
    """A column that nearly names the given labels is a copy, unless it is just a good column.

    A good column misses some given labels, is not written as they are, and names the verified
    labels about as often as it names the given ones.
    """
    is_filled, n_values = (cells != "").to_numpy(), cells[cells != ""].nunique()
    is_shaped_like_labels = n_values <= _VALUES_PER_CLASS * len(rows.classes)
    has_few_values = n_values <= min(_MOST_VOTES, is_filled.sum() / _FEWEST_ROWS)
    if is_filled.mean() < _FILLED or not (is_shaped_like_labels or has_few_values):
        return False
    label_of_value = pd.crosstab(cells[is_filled].to_numpy(), given[is_filled]).idxmax(axis=1)
    misses = (cells.map(label_of_value) != given)[is_filled].sum()
    if misses == 0 or not (is_shaped_like_labels and _are_few(misses, given)):
        return misses == 0 and len(set(given)) > 1
    is_spelled = (cells == texts(pd.Series(as_cells(pd.Series(rows.named(given)))))).mean()
    if is_spelled >= _SPELLED or len(true) < _FEWEST_ROWS:
        return True
    wrong = np.count_nonzero(on_verified.map(label_of_value) != true)
    return binom.sf(wrong - 1, len(true), (misses + 1) / len(given)) <= _BY_CHANCE
