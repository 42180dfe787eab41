"""Further rows, with no labels, for a model that was fitted to a table."""

from pathlib import Path

import pandas as pd

from irbl_lib._audit._reader._cells import Cells
from irbl_lib._audit._reader._features import Way, read_alike, unread_rows
from irbl_lib._audit._reader._formats import read_cells
from irbl_lib._utils.text import rows_named


def read_more(
    path: Path, ways: dict[str, Way], encoding: str | None, notes: list[str]
) -> tuple[Cells, pd.DataFrame]:
    """Further rows with these columns. Where their own cells do not tell, they are read alike."""
    cells = read_cells(path, list(ways), None, encoding, notes)
    data = {}
    for name, way in ways.items():
        position = cells.position(name)
        cells.check_lengths(position)
        texts = cells.column(position)
        if way.kind == "text":
            data[name] = texts
            continue
        data[name] = read_alike(texts, cells.rows, way)
        unread = unread_rows(data[name], texts, cells.rows)
        if unread:
            where = rows_named(unread)
            notes.append(f"In {path.name}, column {name!r} was read as missing in {where}.")
    return cells, pd.DataFrame(data, cells.rows)
