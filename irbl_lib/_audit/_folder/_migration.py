"""A stored record of any format, as one of today's."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _format_1, _keys, _matching, _record, _rule
from irbl_lib._audit._folder._reading import Sheet
from irbl_lib._audit._folder._record import Record, Snapshot
from irbl_lib._audit._reader._read import Table

_AS_BEFORE = {"case": "ignore"}  # formats 1 and 2 joined labels that differ in letter case


def options_in(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    if content["format_version"] == 1:
        return dict(_AS_BEFORE)
    return fields_in(path, content)["options"]


def fields_in(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    """Of a record of format 2 or 3."""
    parts = _record.checked(path, content)
    if content["format_version"] == 2:
        parts["ties"] = parts["keys"]  # it has none, and these match no row's
        parts["options"] = _AS_BEFORE | {
            "file": parts.pop("file"),
            "label": parts["rounds"][-1]["label"],
            "classes": parts.pop("classes"),
            "id": parts["known_by"][0] if parts["has_id"] else None,
        }
    return parts


def record_in(path: Path, content: dict[str, Any], table: Table) -> Record:
    if content["format_version"] == 1:
        record = _matching.new_record(table)
        _format_1.migrate(path, content, table, record)
        return record
    record = _record.from_fields(fields_in(path, content))
    if content["format_version"] == 2:
        _from_format_2(record, table)
    return record


def _from_format_2(record: Record, table: Table) -> None:
    for each in record.rounds:  # it listed the rows that a user added to a sheet by serial alone
        then = record.snapshots[each.snapshot]
        numbers = pd.Series(then.numbers, then.serials)
        each.added = {str(numbers[serial]): int(serial) for serial in each.added}
    # It let answers follow a renamed class, and worked that out anew on each run.
    last = pd.Series(record.snapshots[-1].labels, record.snapshots[-1].serials, object)
    for then in record.snapshots[:-1]:
        after = last.reindex(then.serials).to_numpy()
        shared = then.labels[pd.notna(after)], after[pd.notna(after)]
        became = _rule.changed_classes(*shared, np.full(len(shared[0]), "", object))
        then.rename(
            {old: new for old, new in became.items() if new is not None and old not in set(last)}
        )
    if table.cells.sheet and all(name in table.cells for name in record.known_by):
        _renew_workbook_keys(record, table)


def _renew_workbook_keys(record: Record, table: Table) -> None:
    """Format 2 read a carriage return as _x000D_, and a number without the zeros of its format."""
    keys = _keys.keys_of(table, record.known_by, record.has_id)
    chunks = [[column.replace("\r", "_x000D_") for column in chunk] for chunk in table.cells.chunks]
    cells = replace(table.cells, chunks=chunks)
    as_before = replace(table, cells=cells, data=table.data.select_dtypes(["number", "datetime"]))
    if record.has_id:
        bare = [cell.lstrip("0") or cell for cell in table.written(*record.known_by)]
        old_keys = _keys.of_identifiers(np.array(bare, object))
    else:
        old_keys = _keys.keys_of(as_before, record.known_by, has_id=False)
    is_lost = ~np.isin(keys, record.keys) & ~np.isin(old_keys, keys)
    renewed = dict(zip(old_keys[is_lost].tolist(), keys[is_lost].tolist(), strict=True))
    record.keys = np.array([renewed.get(key, key) for key in record.keys.tolist()], np.int64)
    for each in record.rounds:
        each.cells = [[cell.replace("_x000D_", "\r") for cell in row] for row in each.cells]


def admit_added_rows(record: Record, now: Snapshot, sheets: dict[int, list[Sheet]]) -> None:
    """The older formats let a sheet answer for rows not asked for, if those had not moved."""
    today = dict(zip(map(str, now.numbers), now.serials.tolist(), strict=True))
    for number, own in sheets.items():
        each = record.rounds[number - 1]
        then = record.snapshots[each.snapshot]
        before = dict(zip(map(str, then.numbers), then.serials.tolist(), strict=True))
        answered = {row for sheet in own for row in sheet.filled.index}
        for row in answered - set(map(str, each.numbers)):
            if row in before and before[row] == today.get(row):
                each.added[row] = before[row]
