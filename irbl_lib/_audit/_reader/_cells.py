"""A table's cells as text, whatever the format that they came from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, time
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib._audit._reader._header import LISTED_NAMES, Row
from irbl_lib._audit._reader._limits import MAX_CELL_CHARACTERS, check_cell
from irbl_lib._utils.text import fold, listing, tidy
from irbl_lib._utils.typing import Array

JOIN = "\0"  # stands between a column's cells, so the readers remove it from each cell
_THREE_DECIMALS = slice(-4, -3)  # where the point is, in a number such as 1.234
_ADDED_EXPONENT = re.compile(r"(?<=\.\d{3})e0(?=\0|$)")  # as cell_text adds it


@dataclass(frozen=True)
class Cells:
    """The rows under the header. Cells are kept joined: apart, they take ten times the memory."""

    header: list[str]  # as written
    rows: Array  # numbered as in the file, from 1
    chunks: list[list[str]]  # each has some rows, as one joined string for each column
    separator: str | None = None  # None unless the file is text
    has_row_names: bool = False  # in a first column that the header left out, as R's does
    sheet: str | None = None  # its title, if the file is a workbook

    @cached_property
    def names(self) -> list[str]:
        return [tidy(name) for name in self.header]

    def __contains__(self, name: str) -> bool:
        return fold(name) in map(fold, self.names)

    def column(self, position: int) -> Array:
        cells = JOIN.join(chunk[position] for chunk in self.chunks).split(JOIN)
        return np.array(cells, dtype=object)

    def frames(self) -> Iterator[pd.DataFrame]:
        """All cells as the file has them, some rows at a time, by their numbers."""
        start = 0
        for chunk in self.chunks:
            if self.separator is None:
                chunk = [_ADDED_EXPONENT.sub("", joined) for joined in chunk]
            columns = {position: joined.split(JOIN) for position, joined in enumerate(chunk)}
            frame = pd.DataFrame(columns, dtype=object)
            stop = start + len(frame)
            yield frame.set_axis(self.names, axis=1).set_axis(self.rows[start:stop])
            start = stop

    def position(self, name: str, *, may_repeat: bool = False) -> int:
        found = [position for position, each in enumerate(self.names) if fold(each) == fold(name)]
        if not found:
            names = listing(self.names, LISTED_NAMES)
            raise ValueError(f"There is no column {name!r}, only {names}.")
        if len(found) > 1 and not may_repeat:
            raise ValueError(f"{len(found)} columns are named {name!r}. Rename all but one.")
        return found[0]

    def check_lengths(self, position: int) -> None:
        """Refuse a column that has a cell over the limit."""
        if all(len(chunk[position]) <= MAX_CELL_CHARACTERS for chunk in self.chunks):
            return  # even joined, its cells are within it
        cells = self.column(position)
        longest = np.argmax([len(cell) for cell in cells])
        where = f"Column {self.names[position]!r}, in row {self.rows[longest]},"
        check_cell(cells[longest], where, "Shorten it, or leave out such a column (--ignore).")

    def last_row(self) -> Row:
        return [joined.rpartition(JOIN)[2] for joined in self.chunks[-1]]


def cell_text(value: Any) -> str:
    """A value stored in a workbook or a Parquet file, as text."""
    if value is None:
        return ""
    if isinstance(value, datetime) and value.time() == time() and value.tzinfo is None:
        return str(value.date())
    text = str(value).replace(JOIN, "")
    # A stored 1.234 is not ambiguous, as the typed one is: the exponent keeps it so.
    if isinstance(value, float) and text[_THREE_DECIMALS] == ".":
        return f"{text}e0"
    return text
