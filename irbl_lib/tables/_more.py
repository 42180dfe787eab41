"""Further rows, with no labels, for a model that was fitted to a table."""

from pathlib import Path

import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._utils.text import rows_named
from irbl_lib.tables._features import Way, read_alike, unread_rows
from irbl_lib.tables._formats import read_cells


def read_more(path: Path, ways: dict[str, tuple[str, str]], encoding: str | None) -> Bunch:
    """Further rows with these columns. Where their own cells do not tell, they are read alike."""
    notes: list[str] = []
    cells = read_cells(path, list(ways), None, encoding, notes)
    data = {}
    for name, (kind, reading) in ways.items():
        position = cells.position(name)
        cells.check_lengths(position)
        texts = cells.column(position)
        if kind == "text":
            data[name] = texts
            continue
        data[name] = read_alike(texts, cells.rows, Way(kind, reading))
        unread = unread_rows(data[name], texts, cells.rows)
        if unread:
            where = rows_named(unread)
            notes.append(f"In {path.name}, column {name!r} was read as missing in {where}.")
    return Bunch(data=pd.DataFrame(data, cells.rows), notes=notes, cells=cells)
