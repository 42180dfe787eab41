"""Which row of the record each row of the table is."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._audit._folder import _keys, _renaming
from irbl_lib._audit._folder._record import (
    RECOVER,
    MismatchError,
    OtherLabelsError,
    Record,
    Snapshot,
)
from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array
from irbl_lib.tables import parse_answers

_FEWEST_SHARED = 0.2  # of the smaller table's rows; with fewer in common, it is another table
_MOST_RELABELLED = 0.75  # of the shared rows; with more, these are other labels
_FEWEST_MOVED = 2  # rows; one may have been edited into the likeness of another
_MOSTLY_IN_ORDER = 0.5  # of the rows; if fewer follow their old order, the table was sorted


def new_record(table: Bunch, file: str, id_column: str | None) -> Record:
    """With no sheet yet. The table's rows have the serials 0, 1, and so on."""
    known_by = [id_column] if id_column else _keys.columns_that_tell_rows_apart(table)
    keys = _keys_of(table, known_by, has_id=bool(id_column))
    verified = np.flatnonzero(table.verified.notna()).tolist()
    return Record(file, table.cells.separator or ",", known_by, bool(id_column), keys, verified)


def follow(record: Record, table: Bunch, id_column: str | None, folder: Path) -> Array:
    """The serial of each row of the table. The record gains the keys of new rows."""
    lost = [name for name in record.known_by if _keys.position_of(table.cells.names, name) is None]
    if lost:
        raise MismatchError(
            f"The audit in {folder} knows the rows of {record.file} by the column {listing(lost)}, "
            "which this table lacks. For another table, use another --out. For the same one, put "
            f"the column back, or {RECOVER}"
        )
    keys = _keys_of(table, record.known_by, record.has_id)
    labels = table.target.fillna("").to_numpy(object)
    respell(record, table.target)
    last = record.snapshots[-1]
    serials = _match(record, keys, labels)
    made_for = f"The audit in {folder} was made for {record.file}"
    _check_same_rows(serials, last, made_for)

    is_new = serials < 0
    serials[is_new] = len(record.keys) + np.arange(is_new.sum())
    record.keys = np.concatenate([record.keys, keys[is_new]])
    if record.has_id:
        _check_not_renumbered(record, table, serials)
    _check_same_labels(record, Snapshot.of(serials, table.target), made_for)
    if id_column and not (record.has_id and _keys.position_of(record.known_by, id_column) == 0):
        record.keys[serials] = _keys.id_keys(table, id_column)
        record.known_by, record.has_id = [id_column], True
    return serials


def respell(record: Record, labels: pd.Series) -> None:
    """Write the record's classes as the table now writes them."""
    for snapshot in record.snapshots:
        now = parse_answers(np.array(snapshot.classes, object), labels.dropna().to_numpy())
        snapshot.classes = [new or old for new, old in zip(now, snapshot.classes, strict=True)]


def _keys_of(table: Bunch, known_by: list[str], has_id: bool) -> Array:
    return _keys.id_keys(table, *known_by) if has_id else _keys.content_keys(table, known_by)


def _match(record: Record, keys: Array, labels: Array) -> Array:
    """-1 for a new row. Rows that share a key are told apart by their order and their labels."""
    last = record.snapshots[-1]
    last_labels = np.full(len(record.keys), "", object)
    for snapshot in record.snapshots:
        last_labels[snapshot.serials] = snapshot.labels
    old = pd.DataFrame({"key": record.keys, "label": last_labels}, dtype=object)
    old = pd.concat([old.loc[last.serials], old.drop(last.serials)]).astype({"key": np.int64})
    new = pd.DataFrame({"key": keys, "label": pd.Series(labels, dtype=object)})

    serials = np.full(len(keys), -1)
    size = len(last.serials)
    if np.array_equal(keys[:size], record.keys[last.serials]):
        serials[:size] = last.serials
    elif old["key"].duplicated().any():
        serials = _in_order(old[:size], new)
    for by in ["key", "label"], ["key"]:
        found = _pair(old.drop(serials[serials >= 0]), new[serials < 0], by)
        serials[found["position"]] = found["serial"]
    return serials


def _in_order(old: pd.DataFrame, new: pd.DataFrame) -> Array:
    """The serials, if rows were only deleted: then its neighbours tell which of two twins went."""
    serials = np.full(len(new), -1)
    wanted = [*zip(new["key"], new["label"], strict=True), None]
    position = 0
    for serial, key, label in old.itertuples(name=None):
        if (key, label) == wanted[position]:
            serials[position] = serial
            position += 1
    is_in_order = position >= _MOSTLY_IN_ORDER * min(len(old), len(new))
    return serials if is_in_order else np.full(len(new), -1)


def _pair(old: pd.DataFrame, new: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The first of equal rows with the first, the second with the second."""
    old = old[by].assign(nth=old.groupby(by).cumcount(), serial=old.index)
    new = new[by].assign(nth=new.groupby(by).cumcount(), position=new.index)
    return old.merge(new)


def _check_same_rows(serials: Array, last: Snapshot, made_for: str) -> None:
    is_shared = np.isin(serials, last.serials)
    if is_shared.sum() < _FEWEST_SHARED * min(len(serials), len(last.serials)):
        raise MismatchError(
            f"{made_for}, of {len(last.serials):,} rows, and this table has {is_shared.sum():,} of "
            "them. For another table, use another --out. If it is the same one with cells "
            f"rewritten, name a column of identifiers (--id) or those rewritten (--ignore), "
            f"and {RECOVER}"
        )


def _check_not_renumbered(record: Record, table: Bunch, serials: Array) -> None:
    """An edit gives a row new cells. Renumbering puts its old cells under another identifier."""
    shown = record.cells.drop(columns=record.known_by, errors="ignore")
    positions = pd.Index(serials).get_indexer(shown.index)
    found = _keys.comparable_keys(table, shown)
    if found is None:
        return
    then, now = found
    unique = pd.Index(now).drop_duplicates(keep=False)
    has_moved = np.isin(then, unique) & (positions >= 0) & (then != now[positions])
    if has_moved.sum() >= _FEWEST_MOVED:
        raise MismatchError(
            f"Column {record.known_by[0]!r} seems to be numbered anew: {has_moved.sum():,} rows of "
            "the sheets now stand under other identifiers. An identifier must stay with its row. "
            f"Restore the column, or leave out --id and {RECOVER}"
        )


def _check_same_labels(record: Record, now: Snapshot, made_for: str) -> None:
    last = _renaming.in_todays_names(record.snapshots[-1], now, _renaming.new_names(record, now))
    before = pd.Index(last.serials).get_indexer(now.serials)
    was, labels = last.labels[before[before >= 0]], now.labels[before >= 0]
    if ((was != labels) & (was != "")).mean() > _MOST_RELABELLED:
        raise OtherLabelsError(
            f"{made_for}, and most of its rows now have another label. For another column of "
            "labels, use another --out. Otherwise restore the labels."
        )
