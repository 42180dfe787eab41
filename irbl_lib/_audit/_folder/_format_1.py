"""The migration from format 1, which knew a row by its number alone."""

import hashlib
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib._audit._folder._record import (
    RECOVER,
    UNDIGESTED,
    MismatchError,
    Record,
    Round,
    Snapshot,
    damaged,
    require_keys,
)
from irbl_lib._audit._folder._writing import cells_to_show
from irbl_lib._audit._reader._labels import label_key
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.text import MISSING, listing, rows_named


def migrate(path: Path, old: dict[str, Any], table: Table, record: Record) -> None:
    """Fill a new record of the table with the old rounds. Rows may have been appended since."""
    require_keys(path, old, ["size", "labels", "verified", "rounds"])
    try:
        fault = _fault(old, table)
        if not fault:
            _fill(record, old, table)
    except (KeyError, TypeError, AttributeError) as error:
        raise damaged(path, "it was edited") from error
    if fault:
        raise MismatchError(
            f"An earlier version made the sheets in {path.parent}, and knew rows by their numbers. "
            f"This is not the table that it saw: {fault}. For another table, use another --out. "
            "Otherwise run the audit once on the table as it was, after which it may change; or "
            + RECOVER
        )


def _fill(record: Record, old: dict[str, Any], table: Table) -> None:
    labels = table.labels.iloc[: old["size"]]
    serial = pd.Series(range(len(labels)), labels.index)
    record.snapshots = [Snapshot.of(serial.to_numpy(), labels)]
    record.verified = serial[old["verified"]].tolist()
    for each in old["rounds"]:
        numbers = [int(number) for number in each["rows"]]
        shown = cells_to_show(table, numbers)
        is_accepted = each is not old["rounds"][-1]
        migrated = Round(
            snapshot=0,
            asked=serial[numbers].tolist(),
            numbers=numbers,
            columns=shown.columns.tolist(),
            cells=shown.to_numpy().tolist(),
            label=labels.name,
            random=serial[each["random"]].tolist(),
            checked=serial[each["checked"]].tolist(),
            restarts=UNDIGESTED if each["restarts"] else "",
            # That version made a next sheet only after it had accepted the answers of this one.
            is_inherited=is_accepted,
            answered_in=[f"round-{len(record.rounds) + 1}.csv"] if is_accepted else [],
        )
        record.rounds.append(migrated)


def _fault(old: dict[str, Any], table: Table) -> str:
    labels = table.labels.iloc[: old["size"]]
    if len(labels) < old["size"]:
        return f"it has {len(labels):,} rows, and had {old['size']:,}"
    # That version took NA for no label even among codes, and knew no declared class.
    words = [
        each for each in labels.dropna().unique() if label_key(each) in MISSING - {"none", "-"}
    ]
    if old["labels"] not in map(_digest_of_labels, [labels, labels.mask(labels.isin(words))]):
        return "rows have moved, or labels were edited"
    for each in old["rounds"]:
        lost = [name for name in each["columns"] if name not in table.cells.names]
        if lost:
            return f"it lacks the column {listing(lost)}"
        was = {int(number): digest for number, digest in each["rows"].items()}
        cells = pd.concat(part[part.index.isin(was)] for part in table.cells.frames())
        cells = cells.loc[:, ~cells.columns.duplicated()][each["columns"]]
        other = [number for number, *row in cells.itertuples() if _digest(row) != was[number]]
        if other:
            return f"it has other content in {rows_named(other)}"
    return ""


def _digest_of_labels(labels: pd.Series) -> str:
    codes = np.array([labels.index, pd.factorize(labels)[0]], dtype="<i8")
    return hashlib.sha256(codes.tobytes()).hexdigest()


def _digest(row: list[str]) -> str:
    """Of a row's letters and its digits but 0."""
    texts = (re.sub(r"[\W_0]", "", cell.casefold()) for cell in row)
    return hashlib.sha256("|".join(texts).encode()).hexdigest()[:12]
