"""A new record from the sheets alone. How their rows were chosen is lost, so none is counted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _keys, _rule
from irbl_lib._audit._folder._reading import Sheet
from irbl_lib._audit._folder._record import Record, Round, Snapshot
from irbl_lib._audit._folder._writing import (
    CODE,
    ROW,
    VERIFIED,
    cells_to_show,
    code_of_column,
    shown_name,
)
from irbl_lib._audit._reader._labels import parse_answers
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.text import listing, position_of, rows_named
from irbl_lib._utils.typing import Array

_FEWEST_FOUND = 0.5  # of the answered rows; with fewer, the sheets are another table's


def recover(record: Record, table: Table, sheets: dict[int, list[Sheet]], notes: list[str]) -> None:
    """Fill a new record of the table with a round for each number up to the last sheet's."""
    record.snapshots = [Snapshot.of(np.arange(len(table.labels)), table.first_labels)]
    record.verified = []
    n_answered, n_lost = 0, 0
    for number in range(1, max(sheets, default=0) + 1):
        own = sheets.get(number, [])
        serials = _find_all(own, table, record)
        _check_labels(own, serials, table)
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
            f"The table lacks {n_lost:,} of the {n_answered:,} rows that the sheets in "
            f"{table.options.out} answer for. For another table, use another --out. If cells were "
            "rewritten, name their columns with --ignore."
        )
    notes.append(
        f"Recovered {n_answered - n_lost:,} answers from the sheets. Which of their rows were "
        "drawn at random is not known, so a new random sample starts."
    )


def _round(record: Record, table: Table, serials: pd.Series, lost: list[int]) -> Round:
    """A row that is lost gets a serial that no row of the table has."""
    shown = cells_to_show(table, table.labels.index[serials].tolist())
    unused = len(record.keys) + np.arange(len(lost))
    record.keys = np.append(record.keys, np.zeros(len(lost), np.int64))
    return Round(
        snapshot=0,
        asked=[*serials.tolist(), *unused.tolist()],
        numbers=[*serials.index.tolist(), *lost],
        columns=shown.columns.tolist(),
        cells=shown.to_numpy().tolist() + [[""] * shown.shape[1] for _ in lost],
        label=table.labels.name,
        is_inherited=True,
    )


def _find_all(sheets: list[Sheet], table: Table, record: Record) -> pd.Series:
    """The serial for each number. An untouched copy of a sheet finds rows that were respelled."""
    found: dict[int, int] = {}
    for sheet in sheets:
        for theirs, ours in _ways_to_compare(sheet, table, record):
            is_candidate = np.isin(ours, theirs)
            rows = pd.Series(np.flatnonzero(is_candidate), table.labels.index[is_candidate])
            for row, key in zip(sheet.said.index, theirs, strict=True):
                same = rows[(ours[rows] == key) & ~rows.isin(found.values())]
                if row.isdecimal() and int(row) not in found and len(same):
                    found[int(row)] = same.get(int(row), same.iloc[0])
    return pd.Series(found, dtype=int)


def _ways_to_compare(sheet: Sheet, table: Table, record: Record) -> Iterator[tuple[Array, Array]]:
    """Keys of the sheet's rows and of the table's. Identifiers may have been given out anew."""
    own_names = {shown_name(name): name for name in table.cells.names}
    shown = pd.concat(sheet.cells.frames()).drop(columns=[ROW, CODE, VERIFIED], errors="ignore")
    shown = shown.loc[:, ~shown.columns.duplicated()].rename(columns=own_names)
    shared = [name for name in _keys.learned_columns(table) if name in shown]
    lost = [name for name in shown if name not in table.cells]
    pairs = [_keys.shown_and_present(shown[name], table, name) for name in shared]
    theirs = _keys.combined([pair[0] for pair in pairs], len(shown))
    ours = _keys.combined([pair[1] for pair in pairs], len(table.labels))
    is_whole = not (lost or record.has_id)  # rows with one key are then alike in all that shows
    if len(shared) > len(lost) and (is_whole or pd.Index(ours).is_unique):
        yield theirs, ours
    place = position_of(shown.columns.tolist(), record.known_by[0])
    if record.has_id and place is not None:
        theirs = _keys.of_identifiers(shown.iloc[:, place].to_numpy()).copy()
        ours = record.keys[: len(ours)]
        positions = pd.Index(ours).get_indexer(theirs)
        found = np.flatnonzero(positions >= 0)
        theirs[found[_rule.replaced_rows(shown.iloc[found], table, positions[found])]] = 0
        yield theirs, ours


def _check_labels(sheets: list[Sheet], serials: pd.Series, table: Table) -> None:
    """A round's sheets must be about the same column of labels, with the same classes."""
    label, numbers = table.labels.name, serials.index.astype(str)
    showing = [sheet for sheet in sheets if shown_name(label) in sheet.cells]
    for sheet in sheets:
        has_its_code = sheet.codes.str.startswith(code_of_column(label)).all()
        if not (has_its_code and (showing or serials.empty)):
            raise ValueError(f"{sheet.path} is not about the column {label!r}. Use another --out.")
    if not showing:
        return

    def as_classes(cells: pd.Series) -> Array:
        texts = cells[~cells.index.duplicated()].reindex(numbers, fill_value="").to_numpy(object)
        read = parse_answers(texts, table.labels.dropna().to_numpy())
        return np.array([each or "" for each in read], object)

    sheet = max(showing, key=lambda each: each.is_workbook)  # which no spreadsheet has respelled
    shown = sheet.cells.column(sheet.cells.position(shown_name(label)))
    before = as_classes(pd.Series(shown, sheet.said.index))
    after = table.labels.fillna("").to_numpy(object)[serials]
    answers = as_classes(pd.concat([each.filled for each in sheets]))
    changed = list(_rule.changed_classes(before, after, answers))
    if changed:
        raise ValueError(
            f"The rows that {sheet.path} shows as {listing(changed)} now have other labels, so its "
            "answers may mean other classes. Restore the labels, or use another --out."
        )
