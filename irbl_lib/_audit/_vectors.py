"""Columns whose cells each hold a list of numbers, such as an embedding."""

import re
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib._utils.typing import Array

_LIST = re.compile(r"\s*[\[({]\s*[-+]?\.?\d[-+\d.eE]*([\s,;]+([-+\d.eE]+|nan))+[\s,]*[\])}]\s*")
_LOOKED_AT = 20  # cells


def holds_vectors(column: pd.Series) -> bool:
    cells = column.dropna()[:_LOOKED_AT]
    first = [cell for cell in cells if not (isinstance(cell, str) and not cell)]
    return column.dtype.kind == "O" and bool(first) and all(map(_is_vector, first))


def vectors(column: pd.Series, width: int | None = None) -> Array:
    """A row of numbers for each cell, all NaN for an empty one. By default as wide as the first."""
    try:
        rows = [_numbers(cell) for cell in column]
    except ValueError as error:
        cause = f"not all are whole ({error})"  # NumPy prints a long one with dots in its middle
    else:
        widths = sorted({len(row) for row in rows if len(row)} | ({width} if width else set()))
        if len(widths) == 1:
            return np.array([row if len(row) else np.full(widths[0], np.nan) for row in rows])
        cause = f"their lengths differ, from {widths[0]} to {widths[-1]}"
    raise ValueError(
        f"Column {column.name!r} holds lists of numbers, and {cause}. Mend them, or leave the "
        "column out (--ignore)."
    )


def _is_vector(cell: Any) -> bool:
    if isinstance(cell, str):
        return _LIST.fullmatch(cell) is not None
    return np.ndim(cell) == 1 and np.asarray(cell).dtype.kind in "iuf"


def _numbers(cell: Any) -> Array:
    if isinstance(cell, str):
        return np.array(re.findall(r"[^\s,;\[\](){}]+", cell), dtype=float)
    return np.asarray(cell, dtype=float) if np.ndim(cell) else np.empty(0)
