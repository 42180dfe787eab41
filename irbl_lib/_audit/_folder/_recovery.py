"""A new record from the sheets alone. How their rows were chosen is lost, so none is counted."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._audit._folder import _keys
from irbl_lib._audit._folder._reading import Sheet
from irbl_lib._audit._folder._record import Record, Round, Snapshot
from irbl_lib._audit._folder._writing import ROW, VERIFIED, cells_to_show, shown_name
from irbl_lib._utils.text import rows_named
from irbl_lib._utils.typing import Array

_FEWEST_FOUND = 0.5  # of the answered rows; with fewer, the sheets are another table's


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
            f"The table lacks {n_lost:,} of the {n_answered:,} rows that the "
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
        for theirs, ours in _ways_to_compare(sheet, table, record):
            is_candidate = np.isin(ours, theirs)
            rows = pd.Series(np.flatnonzero(is_candidate), table.target.index[is_candidate])
            for row, key in zip(sheet.said.index, theirs, strict=True):
                same = rows[(ours[rows] == key) & ~rows.isin(found.values())]
                if row.isdecimal() and int(row) not in found and len(same):
                    found[int(row)] = same.get(int(row), same.iloc[0])
    return pd.Series(found, dtype=int)


def _ways_to_compare(sheet: Sheet, table: Bunch, record: Record) -> Iterator[tuple[Array, Array]]:
    """Keys of the sheet's rows and of the table's. Identifiers may have been given out anew."""
    own_names = {shown_name(name): name for name in table.cells.names}
    shown = pd.concat(sheet.cells.frames()).drop(columns=[ROW, VERIFIED], errors="ignore")
    shown = shown.rename(columns=own_names)
    by_content = _keys.comparable_keys(table, shown)
    if by_content and (not record.has_id or pd.Index(by_content[1]).is_unique):
        yield by_content
    position = _keys.position_of(shown.columns.tolist(), record.known_by[0])
    if record.has_id and position is not None:
        identifiers = shown.iloc[:, position].to_numpy()
        yield _keys.of_identifiers(identifiers), record.keys[: len(table.target)]
