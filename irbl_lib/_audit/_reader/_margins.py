"""Rows under the header that are not data: units, comments, a footer, totals."""

import numpy as np

from irbl_lib._audit._reader._cells import Cells
from irbl_lib._utils.text import fold
from irbl_lib._utils.typing import Array

_TOTALS = {"total", "totals", "grand total", "sum", "summe", "gesamt", "totale"}


def ends_with_totals(cells: Cells, labels: Array) -> bool:
    """Whether the last row sums up the others. ``labels`` has the cells of the label column."""
    if len(labels) == 1:
        return False
    folded = (fold(cell) for cell in cells.last_row())
    first_filled = next((cell for cell in folded if cell), "")
    if first_filled.rstrip(":") not in _TOTALS:
        return False
    # Where "total" is an ordinary value of the first column, the label is an ordinary one too.
    return labels[-1] not in labels[:-1]


def are_no_data(cells: Cells, other_columns: list[int], is_unlabelled: Array) -> Array:
    """Rows with no label that hold a comment, or the columns' units."""
    is_out = np.zeros_like(is_unlabelled)
    # With one other column, a comment looks like any row.
    if len(other_columns) > 1 and is_unlabelled.any():
        is_out[is_unlabelled] = _are_comments(cells, np.flatnonzero(is_unlabelled), other_columns)
        is_out[0] |= is_unlabelled[0] and len(is_out) > 1 and _starts_with_units(cells)
    return is_out


def _are_comments(cells: Cells, positions: Array, other_columns: list[int]) -> Array:
    """Which of these unlabelled rows fill only the first of the other columns, as a footer does."""
    is_comment = np.ones(len(positions), dtype=bool)
    for column in other_columns[1:]:
        is_comment &= cells.column(column)[positions] == ""
    return is_comment


def _starts_with_units(cells: Cells) -> bool:
    """Whether all that the first row holds is words above numbers, such as "kg" above "1.5"."""
    first_rows = next(cells.frames()).head(2)
    pairs = zip(first_rows.iloc[0], first_rows.iloc[-1], strict=True)
    return all(not _has_digit(top) and _has_digit(under) for top, under in pairs if top)


def _has_digit(cell: str) -> bool:
    return any(character.isdigit() for character in cell)
