"""Columns that give the label away.

A model that sees such a column agrees with every given label, right or wrong, and finds no error.
"""

from typing import Any, NamedTuple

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


class _Cells(NamedTuple):
    """A column's text on some rows, and a number for each distinct text."""

    text: Array
    codes: Array


class _Sample(NamedTuple):
    """What is read of a column, beside the labels of the same rows."""

    on_given: _Cells
    given: Array
    on_verified: _Cells
    true: Array
    n_values: int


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
    sample = _read(column, rows, judged)
    if _marks_verified_rows(sample, rows, judged):
        return MARKS_VERIFIED
    return COPIES_LABELS if _copies_given_labels(sample, rows) else ""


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


def _read(column: pd.Series, rows: Rows, judged: Array) -> _Sample:
    """Both sets of rows are read at once, so that a value has the same number in each."""
    verified = np.flatnonzero(rows.verified)[:_MOST_ROWS]
    text = texts(column.iloc[np.concatenate([judged, verified])]).to_numpy()
    codes, distinct = pd.factorize(text)
    n_judged = len(judged)
    return _Sample(
        on_given=_Cells(text[:n_judged], codes[:n_judged]),
        given=rows.given[judged],
        on_verified=_Cells(text[n_judged:], codes[n_judged:]),
        true=rows.true[verified],
        n_values=len(distinct),
    )


def _marks_verified_rows(sample: _Sample, rows: Rows, judged: Array) -> bool:
    """Whether the column varies on verified rows alone, as the name of who checked them does."""
    if rows.doubtful.sum() < _FEWEST_ROWS:
        return False
    on_unchecked = sample.on_given.codes[rows.doubtful[judged]]
    return len(set(on_unchecked)) == 1 and sample.n_values > 1


def _copies_given_labels(sample: _Sample, rows: Rows) -> bool:
    """A column that nearly names the given labels is a copy, unless it is just a good column.

    A good column misses some given labels, is not written as they are, and names the verified
    labels about as often as it names the given ones.
    """
    counts = _labels_by_value(sample, len(rows.classes))
    misses = counts.sum() - counts.max(axis=1).sum()
    is_filled = counts.sum() >= _FILLED * len(sample.given)
    if (
        misses == 0
        and is_filled
        and sample.n_values <= min(_MOST_VOTES, counts.sum() / _FEWEST_ROWS)
    ):
        return True
    if not (_is_shaped_like_labels(counts, len(sample.given)) and _are_few(misses, sample.given)):
        return False
    if misses == 0 or _spells_labels(sample, rows):
        return True
    return not _names_verified_labels(sample, counts.argmax(axis=1), misses)


def _labels_by_value(sample: _Sample, n_classes: int) -> Array:
    """Counts, of shape (n_values, n_classes). An empty cell counts for nothing."""
    counts = np.zeros((sample.n_values, n_classes))
    np.add.at(counts, (sample.on_given.codes, sample.given), sample.on_given.text != "")
    return counts


def _is_shaped_like_labels(counts: Array, n_rows: int) -> bool:
    """Whether the column is mostly filled, and with about as many values as there are classes."""
    n_values = counts.any(axis=1).sum()
    n_classes = counts.shape[1]
    return counts.sum() >= _FILLED * n_rows and n_values <= _VALUES_PER_CLASS * n_classes


def _spells_labels(sample: _Sample, rows: Rows) -> bool:
    labels = texts(pd.Series(as_cells(pd.Series(rows.named(sample.given)))))
    return (sample.on_given.text == labels).mean() >= _SPELLED


def _names_verified_labels(sample: _Sample, label_of_value: Array, misses: float) -> bool:
    """Whether the verified labels are missed no more than ``misses`` given ones lead to expect."""
    if len(sample.true) < _FEWEST_ROWS:
        return False
    wrong = np.count_nonzero(label_of_value[sample.on_verified.codes] != sample.true)
    miss_rate = (misses + 1) / len(sample.given)
    return binom.sf(wrong - 1, len(sample.true), miss_rate) > _BY_CHANCE
