"""Which row of the record each row of the table is."""

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _keys, _rule
from irbl_lib._audit._folder._record import RECOVER, MismatchError, Record
from irbl_lib._audit._reader._labels import label_key, parse_answers
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.text import MISSING, listing, position_of
from irbl_lib._utils.typing import Array

_FEWEST_SHARED = 0.2  # of the smaller table's rows; with fewer in common, it is another table


def new_record(table: Table) -> Record:
    """With no sheet yet. The table's rows have the serials 0, 1, and so on."""
    options = table.options
    known_by = [options.id] if options.id else _keys.learned_columns(table)
    is_random = table.verified.notna() & (not options.trusted)
    return Record(
        options=options.to_remember(),
        separator=table.cells.separator or ",",
        known_by=known_by,
        has_id=bool(options.id),
        keys=_keys.keys_of(table, known_by, bool(options.id)),
        ties=_keys.ties_of(table),
        verified=np.flatnonzero(is_random).tolist(),
    )


def follow(record: Record, table: Table) -> Array:
    """The serial of each row of the table. The record gains the keys of new rows."""
    made_for = f"The audit in {table.options.out} was made for {record.options['file']}"
    lost = [name for name in record.known_by if name not in table.cells]
    if lost:
        raise MismatchError(
            f"{made_for}, and knows rows by the column {listing(lost)}, which this table lacks. "
            f"For another table, use another --out. Otherwise put the column back, or {RECOVER}"
        )
    _respell(record, table)
    keys, ties = _keys.keys_of(table, record.known_by, record.has_id), _keys.ties_of(table)
    serials = _match(record, keys, ties, table.first_labels.fillna("").to_numpy(object))
    last = record.snapshots[-1].serials
    n_shared = np.isin(serials, last).sum()
    if n_shared < _FEWEST_SHARED * min(len(serials), len(last)):
        raise MismatchError(
            f"{made_for}, of {len(last):,} rows, and this table has {n_shared:,} of them. For "
            "another table, use another --out. If it is the same one with a column rewritten, name "
            f"that column with --ignore, and {RECOVER}"
        )
    if n_shared < len(last):
        _rule.check_no_swap(record, table)
    if record.has_id:
        serials = _rule.without_replaced_rows(record, table, serials)

    is_new = serials < 0
    serials[is_new] = len(record.keys) + np.arange(is_new.sum())
    record.keys = np.append(record.keys, keys[is_new])
    record.ties = np.append(record.ties, ties[is_new])
    record.ties[serials] = ties
    _know_by_what_is_asked(record, table, serials)
    _fill_declared_classes(record, table, serials)
    return serials


def _respell(record: Record, table: Table) -> None:
    """Write the record's classes as the table now writes them: in another letter case, say."""
    labels = table.labels.dropna().to_numpy()
    for snapshot in record.snapshots:
        now = parse_answers(np.array(snapshot.classes, object), labels)
        if not snapshot.renamed:
            snapshot.classes = [new or old for new, old in zip(now, snapshot.classes, strict=True)]


def _match(record: Record, keys: Array, ties: Array, labels: Array) -> Array:
    """-1 for a new row. Rows with one key are told apart by their ties, labels and order."""
    last = record.snapshots[-1].serials
    last_labels = np.full(len(record.keys), "", object)
    for snapshot in record.snapshots:
        last_labels[snapshot.serials] = snapshot.labels
    old = pd.DataFrame({"key": record.keys, "tie": record.ties, "label": last_labels})
    old = pd.concat([old.loc[last], old.drop(last)])
    new = pd.DataFrame({"key": keys, "tie": ties, "label": labels})

    serials = np.full(len(keys), -1)
    is_in_order = np.array_equal(keys[: len(last)], record.keys[last])
    if is_in_order and np.array_equal(ties[: len(last)], record.ties[last]):
        serials[: len(last)] = last

    def pair(among: Array, *by: str) -> None:
        found = _pair(old.drop(serials[serials >= 0]), new[among & (serials < 0)], ["key", *by])
        serials[found["position"]] = found["serial"]

    may_pair = np.ones(len(keys), bool)
    pair(may_pair, "tie", "label")
    pair(may_pair, "tie")
    # Among twins, other ignored cells mean another row; unless the table has just the same rows.
    is_same = np.array_equal(np.sort(keys), np.sort(record.keys[last]))
    if not (is_in_order or (is_same and (serials < 0).mean() > 0.5)):
        repeated = [each["key"][each["key"].duplicated()] for each in (old, new)]
        may_pair = ~np.isin(keys, pd.concat(repeated))
    pair(may_pair, "label")
    pair(may_pair)
    return serials


def _pair(old: pd.DataFrame, new: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """The first of equal rows with the first, the second with the second."""
    old = old[by].assign(nth=old.groupby(by).cumcount(), serial=old.index)
    new = new[by].assign(nth=new.groupby(by).cumcount(), position=new.index)
    return old.merge(new)


def _know_by_what_is_asked(record: Record, table: Table, serials: Array) -> None:
    """From now on by the identifier, if one is named; and never by an ignored column."""
    column, learned = table.options.id, _keys.learned_columns(table)
    still_learned = [name for name in record.known_by if position_of(learned, name) is not None]
    known_by = [column] if column else still_learned
    if record.has_id and not column:
        known_by = learned
    if (known_by, bool(column)) != (record.known_by, record.has_id):
        record.known_by, record.has_id = known_by or learned, bool(column)
        record.keys[serials] = _keys.keys_of(table, record.known_by, record.has_id)


def _fill_declared_classes(record: Record, table: Table, serials: Array) -> None:
    """A word such as NA was read as a gap, until the user declared it a class."""
    labels = pd.Series(table.first_labels.to_numpy(), serials)
    for name in (each for each in labels.dropna().unique() if label_key(each) in MISSING):
        for snapshot in (each for each in record.snapshots if name not in each.classes):
            was_it = (snapshot.codes < 0) & (labels.reindex(snapshot.serials) == name).to_numpy()
            snapshot.codes = np.where(was_it, len(snapshot.classes), snapshot.codes)
            snapshot.classes.append(name)
