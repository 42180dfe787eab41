"""Whether the table still has the label column, the cells and the classes that were asked about."""

from difflib import SequenceMatcher

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _keys
from irbl_lib._audit._folder._record import MismatchError, OtherLabelsError, Record, Snapshot
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.text import fold, listing, rows_named
from irbl_lib._utils.typing import Array

_PROSE = 20  # characters: a longer text can be told from another by its likeness
_COMPARED = 500  # characters of it
_ALIKE = 0.6  # difflib's ratio, from which a text is the same one mended
_MOVED = 1 / 3  # of a class's rows; if more have another label, the class may be another
_FEWEST_ROWS = 3  # fewer may have been corrected one by one
_NEARLY_ALL = 0.9


def check_label_column(record: Record, table: Table, now: Snapshot) -> None:
    was, name, out = record.options["label"], table.labels.name, table.options.out
    if fold(was) == fold(name):
        return
    before, after = _labels_of_shared_rows(record.snapshots[-1], now)
    said = f"The answers in {out} are about the column {was!r}, and not {name!r}."
    if was in table.cells or (before == after).mean() < _NEARLY_ALL:
        raise OtherLabelsError(f"{said} For another column of labels, use another --out.")
    if not table.options.recover:
        raise OtherLabelsError(f"{said} If you have renamed that column, add --recover.")


def check_case(record: Record, table: Table) -> None:
    if (record.options.get("case"), table.options.case) == ("ignore", "keep"):
        raise OtherLabelsError(
            f"The answers in {table.options.out} were given with labels joined whatever their "
            "letter case. To tell those apart, use another --out; or go on with --case ignore."
        )


def check_no_swap(record: Record, table: Table) -> None:
    """Another column may have changed names with that of the labels."""
    labels = record.snapshots[-1].written
    for name in record.known_by:
        if np.array_equal(table.written(name), labels) and any(table.labels != labels):
            raise OtherLabelsError(f"The audited labels are now in {name!r}. Use another --out.")


def replaced_rows(shown: pd.DataFrame, table: Table, positions: Array) -> Array:
    """Which of these rows of the table are not the ones shown, with at most some cells mended."""
    differs, is_other_text = {}, np.zeros(len(shown), bool)
    for name in shown:
        if name in table.ways and name in table.cells:
            then, now = _keys.shown_and_present(shown[name], table, name)
            differs[name] = then != now[positions]
            if table.ways[name].kind == "text":
                is_prose, is_alike = _compare(
                    shown[name], table.written(name)[positions], differs[name]
                )
                differs[name] &= ~is_alike
                is_other_text |= is_prose & differs[name]
        elif name not in table.cells:
            differs[name] = np.ones(len(shown), bool)
    # A column that is the same in every row would vouch for any table.
    telling = [name for name in differs if differs[name].any() or shown[name].nunique() > 1]
    changes = pd.DataFrame(differs, range(len(shown)))[telling]
    if changes.any(axis=1).mean() > 0.5 and changes.any().mean() > 0.5:
        return np.ones(len(shown), bool)  # other rows, though few values make many cells agree
    return is_other_text | (changes.mean(axis=1) > 0.5).to_numpy()


def _compare(shown: pd.Series, present: Array, differs: Array) -> tuple[Array, Array]:
    is_prose, is_alike = shown.str.len().to_numpy() > _PROSE, np.zeros(len(shown), bool)
    for row in np.flatnonzero(differs & is_prose):
        then, now = fold(shown.iloc[row][:_COMPARED]), fold(present[row][:_COMPARED])
        is_alike[row] = SequenceMatcher(None, then, now, autojunk=False).ratio() > _ALIKE
    return is_prose, is_alike


def without_replaced_rows(record: Record, table: Table, serials: Array) -> Array:
    """The serials, with -1 where an identifier has passed to another row."""
    is_replaced = np.zeros(len(serials), bool)
    seen, position_of_serial = pd.Index([], dtype=int), np.zeros(len(record.keys), int)
    position_of_serial[serials[serials >= 0]] = np.flatnonzero(serials >= 0)
    for each in reversed(record.rounds):  # a row is compared with what was last shown of it
        shown = each.table.set_axis(each.asked).drop(columns=each.label)
        shown = shown[shown.index.isin(serials) & ~shown.index.isin(seen)]
        positions = position_of_serial[shown.index]
        is_replaced[positions] = replaced_rows(shown, table, positions)
        seen = seen.append(shown.index)
    if is_replaced.any() and not (table.options.recover and is_replaced.sum() < len(seen) / 2):
        where = rows_named(table.labels.index[is_replaced].tolist())
        raise MismatchError(
            f"Under the same {record.known_by[0]!r}, the sheets in {table.options.out} showed "
            f"other cells than the table has in {where}. "
            "For another table, use another --out. Otherwise add --recover: it keeps each answer "
            "whose row it finds as it was."
        )
    record.keys[serials[is_replaced]] = 0  # so that no row is taken for one of them again
    return np.where(is_replaced, -1, serials)


def follow_classes(
    record: Record, now: Snapshot, answers: pd.Series, table: Table, notes: list[str]
) -> None:
    """Stop if a class has become another; or, on the user's word, let its answers follow it."""
    last = record.snapshots[-1]
    said = answers.reindex(now.serials[np.isin(now.serials, last.serials)], fill_value="")
    became = changed_classes(*_labels_of_shared_rows(last, now), said.to_numpy())
    if not became:
        return
    changes = "; ".join(_what_became(old, new) for old, new in list(became.items())[:8])
    if None in became.values() or not table.options.recover:
        way = (
            "restore the labels"
            if None in became.values()
            else "add --recover, and the answers will follow their classes"
        )
        raise OtherLabelsError(
            f"The table's classes are not those that the answers in {table.options.out} were given "
            f"for: {changes}. For other labels, use another --out. If you changed these, {way}."
        )
    for snapshot in record.snapshots:
        snapshot.rename({old: new for old, new in became.items() if new not in (None, old)})
    record.snapshots.append(now)
    notes.append(f"The sheets' answers follow their classes: {changes}.")


def changed_classes(before: Array, after: Array, answers: Array) -> dict[str, str | None]:
    """For each class whose name may now mean something else, the label that its rows have.

    That is "" if the class is gone, and None if it is not and they have scattered.
    """
    is_answered = answers != ""
    is_explained = is_answered & (before != after) & ((after == answers) | (after == ""))
    is_new_class = ~pd.Index(after).isin([*pd.unique(before), *pd.unique(answers), ""])
    became: dict[str, str | None] = {}
    for name in pd.unique(before[(before != after) & (before != "") & ~is_explained]):
        rows = (before == name) & ~is_explained
        moved, named = after[rows] != name, after[answers == name]
        has_moved = moved.mean() > _MOVED and (moved.sum() >= _FEWEST_ROWS or len(named) > 0)
        is_borne_out = len(named) >= _FEWEST_ROWS and (named == name).mean() >= _NEARLY_ALL
        if (has_moved and not is_borne_out) or is_new_class[rows].sum() >= _FEWEST_ROWS:
            became[name] = _successor(name, after[rows], is_gone=not (after == name).any())
    return became


def _successor(name: str, labels: Array, is_gone: bool) -> str | None:
    shares = pd.Series(labels).value_counts(normalize=True)
    if shares.iloc[0] >= _NEARLY_ALL:
        return shares.index[0]
    if is_gone:
        return ""
    return name if shares.get(name, 0) > 0.5 else None


def _what_became(old: str, new: str | None) -> str:
    if new in (old, None):
        return f"many rows of {listing([old])} have another label"
    return f"{listing([old])} is now {listing([new])}" if new else f"{listing([old])} is gone"


def _labels_of_shared_rows(then: Snapshot, now: Snapshot) -> tuple[Array, Array]:
    """In the order of the table as it is."""
    before = pd.Index(then.serials).get_indexer(now.serials)
    return then.labels[before[before >= 0]], now.labels[before >= 0]
