"""A new record from the sheets alone. How their rows were chosen is lost, so none is counted."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._audit._folder import _keys
from irbl_lib._audit._folder._reading import Sheet
from irbl_lib._audit._folder._record import Record, Round, Snapshot
from irbl_lib._audit._folder._writing import cells_to_show, shown_name
from irbl_lib._utils.text import rows_named
from irbl_lib._utils.typing import Array
from irbl_lib.tables import read_alike

_FEWEST_FOUND = 0.5  # of the answered rows; with fewer, the sheets are another table's
_MOST_CHARACTERS = 30_000  # a sheet cuts a longer text, so its column cannot be compared


def recover(
    record: Record, table: Bunch, sheets: dict[int, list[Sheet]], folder: Path, notes: list[str]
) -> None:
    """Fill a new record of the table with a round for each number up to the last sheet's."""
    record.snapshots = [Snapshot.of(np.arange(len(table.target)), table.target)]
    record.verified = []
    n_answered, n_lost = 0, 0
    for number in range(1, max(sheets) + 1):
        own = sheets.get(number, [])
        serials = _find_all(own, table, record)
        answered = {int(row) for sheet in own for row in sheet.filled.index if row.isdecimal()}
        lost = sorted(answered - set(serials.index))
        if lost:
            notes.append(
                f"The table no longer has {rows_named(lost)} of round {number} as the sheet shows "
                "it. Those answers are not used."
            )
        n_answered += len(answered)
        n_lost += len(lost)
        record.rounds.append(_round(record, table, serials, lost))
    if n_answered - n_lost < _FEWEST_FOUND * n_answered:
        raise ValueError(
            f"The table has only {n_answered - n_lost:,} of the {n_answered:,} rows that the "
            f"sheets in {folder} answer for. For another table, use another --out. If cells were "
            "rewritten, name a column of identifiers (--id) or those rewritten (--ignore)."
        )
    notes.append(
        f"Recovered {n_answered - n_lost:,} answers from the sheets. Which of their rows were "
        "drawn at random is not known, so a new random sample starts."
    )


def _round(record: Record, table: Bunch, serials: pd.Series, lost: list[int]) -> Round:
    """A row that is lost gets a serial that no row of the table has."""
    shown = cells_to_show(table, table.target.index[serials].tolist())
    unused = len(record.keys) + np.arange(len(lost))
    record.keys = np.append(record.keys, np.zeros(len(lost), np.int64))
    return Round(
        snapshot=0,
        asked=[*serials.tolist(), *unused.tolist()],
        numbers=[*serials.index.tolist(), *lost],
        columns=shown.columns.tolist(),
        cells=shown.to_numpy().tolist() + [[""] * shown.shape[1] for _ in lost],
        label=table.target.name,
        is_inherited=True,
    )


def _find_all(sheets: list[Sheet], table: Bunch, record: Record) -> pd.Series:
    """The serial for each number. An untouched copy of a sheet finds rows that were respelled."""
    found: dict[int, int] = {}
    for sheet in sheets:
        theirs, ours = _comparable_keys(sheet, table, record)
        is_candidate = np.isin(ours, theirs)
        rows = pd.Series(np.flatnonzero(is_candidate), table.target.index[is_candidate])
        for row, key in zip(sheet.said.index, theirs, strict=True):
            same = rows[(ours[rows] == key) & ~rows.isin(found.values())]
            if row.isdecimal() and int(row) not in found and len(same):
                found[int(row)] = same.get(int(row), same.iloc[0])
    return pd.Series(found, dtype=int)


def _comparable_keys(sheet: Sheet, table: Bunch, record: Record) -> tuple[Array, Array]:
    """Of the sheet's rows and the table's, from the columns that both have."""
    shown = {}
    for name in record.known_by if record.has_id else table.data:
        position = _keys.position_of(sheet.cells.names, shown_name(name))
        if position is not None and max(map(len, sheet.cells.column(position))) < _MOST_CHARACTERS:
            shown[name] = sheet.cells.column(position)
    if not shown:  # as in the widget's file. These keys differ from all of the table's.
        return np.zeros(len(sheet.said), np.int64), np.ones(len(table.target), np.int64)
    if record.has_id:
        return _keys.of_identifiers(*shown.values()), record.keys[: len(table.target)]
    keys = np.zeros(len(sheet.said), np.uint64)
    for name, cells in shown.items():
        way = table.ways[name]
        values = cells if way.kind == "text" else read_alike(cells, sheet.cells.rows, way)
        keys = _keys.mixed(keys, _keys.of_values(values))
    return keys.view(np.int64), _keys.content_keys(table, list(shown))
