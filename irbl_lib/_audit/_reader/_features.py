"""The columns to learn from, and the one way in which each is read."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._reader._cells import Cells
from irbl_lib._utils.columns import Column, parse_column, read_as
from irbl_lib._utils.text import MISSING, fold
from irbl_lib._utils.typing import Array


class Way(NamedTuple):
    """How a column was read, so that further rows can be read alike."""

    kind: str  # "numbers", "dates" or "text"
    reading: str  # its key in ``Column.readings``


def parse_features(
    cells: Cells, positions: list[int], kept: Array, notes: list[str]
) -> dict[str, Column]:
    """The ``kept`` rows of these columns, each under a name of its own."""
    rows = cells.rows[kept]
    columns: dict[str, Column] = {}
    for position in positions:
        name = cells.names[position]
        texts = cells.column(position)[kept]
        if not name and not any(text.strip() for text in texts):
            continue
        while not name or name in columns:
            name = f"{name} (column {position + 1})".strip()
        columns[name] = parse_column(texts, rows, name, notes)
    return columns


def choose_ways(
    columns: dict[str, Column], decimal: str | None, separator: str | None
) -> dict[str, Way]:
    """Each column's way. One that fits both decimal marks takes the others' mark."""
    evident = _evident_marks(columns)
    # Decimal commas are foreign to a comma-separated file: they say nothing of its other columns.
    if decimal is None and len(evident) == 1 and separator not in evident:
        [decimal] = evident

    ways = {}
    for name, column in columns.items():
        if not column.example:  # its readings agree, so any will do
            reading = next(iter(column.readings))
        elif decimal is not None:
            reading = decimal
        elif _is_usual_decimal_point(column, separator, evident):
            reading = "."
        else:
            raise ValueError(
                f"Column {name!r} holds {column.example}, and nothing in the file tells whether "
                "that mark is for decimals or for thousands. Name the decimal mark "
                "(--decimal . or --decimal ,)."
            )
        ways[name] = Way(column.kind, reading)
    return ways


def _evident_marks(columns: dict[str, Column]) -> set[str]:
    """The decimal marks of the columns that fit only one."""
    marks: set[str] = set()
    for column in columns.values():
        if column.kind == "numbers" and len(column.readings) == 1:
            marks.update(column.readings)
    return marks


def _is_usual_decimal_point(column: Column, separator: str | None, evident: set[str]) -> bool:
    """In a comma-separated file 1.234 has decimals, unless the only evident mark is the comma."""
    return separator == "," and "," not in column.example and evident != {","}


def read_alike(texts: Array, rows: Array, way: Way) -> Array:
    """Further numbers or dates: as their own cells show, or else as the first ones were read."""
    found = parse_column(texts, rows, name="", notes=[])
    if found.kind == way.kind and not found.example:
        return next(iter(found.readings.values()))
    return read_as(texts, way.kind, way.reading)


def unread_rows(values: Array, texts: Array, rows: Array) -> list[int]:
    """The rows whose cell holds something, and gave no value."""
    gaps = np.flatnonzero(pd.isna(values))
    return [int(rows[gap]) for gap in gaps if fold(texts[gap]) not in MISSING]
