"""From whatever a folder holds to a record that fits the table, and each round's answers."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from irbl_lib._audit._folder import _files, _matching, _migration, _record, _recovery, _rule
from irbl_lib._audit._folder._answers import Answered, Reader, latest
from irbl_lib._audit._folder._reading import Sheet, open_sheet
from irbl_lib._audit._folder._record import (
    RECORD,
    RECOVER,
    MismatchError,
    OtherLabelsError,
    Record,
    Snapshot,
)
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.text import fold

Sheets = dict[int, list[Sheet]]  # by round


@dataclass
class Opened:
    record: Record
    now: Snapshot
    by_round: list[Answered] = field(default_factory=list)
    backup: str = ""  # the name under which to keep the stored record, if this one is not its like
    unused: list[Path] = field(default_factory=list)  # blank sheets that are given up


def with_remembered(options: Options) -> Options:
    """The table is read with these, before the folder is opened."""
    path = options.out / RECORD
    try:
        earlier = _migration.options_in(path, _record.parse(path, path.read_bytes()))
    except (OSError, ValueError):  # opening the folder names the cause, if there is one
        return options
    if fold(earlier.get("label", "")) != fold(options.label) and not options.recover:
        earlier |= {"verified": None, "trusted": None}  # they are about that other column
    return options.after(earlier)


def open_folder(stored: bytes | None, table: Table, notes: list[str]) -> Opened:
    """Nothing is written here."""
    options = table.options
    paths = _files.sheets_in(options.out, options.inputs)
    sheets = {number: _read(own, options, notes) for number, own in paths.items()}
    try:
        return _as_recorded(stored, table, sheets, notes)
    except MismatchError as error:
        opened = _new(table, backup="rounds.replaced.json")
        is_blank = all(sheet.filled.empty for own in sheets.values() for sheet in own)
        if is_blank and (options.verified or options.trusted) not in options.recalled:
            opened.unused = [path for own in paths.values() for path in own]  # they may hold notes
            return opened
        if not options.recover or isinstance(error, OtherLabelsError):
            raise
        _recovery.recover(opened.record, table, sheets, notes)
        opened.by_round = Reader(opened.record, opened.now, options, notes).read_all(sheets)
        return opened


def _read(paths: list[Path], options: Options, notes: list[str]) -> list[Sheet]:
    """The files of one round."""
    readable = [path for path in paths if path.suffix.lower() in _files.READABLE]
    sheets = [open_sheet(path, options.encoding) for path in readable]
    for path in sorted(set(paths) - set(readable)):
        message = f"{path} cannot be read. Save it as CSV or as .xlsx."
        if all(sheet.filled.empty for sheet in sheets):
            raise ValueError(message)
        notes.append(f"{message} Only the round's other files count.")
    return sheets


def _as_recorded(stored: bytes | None, table: Table, sheets: Sheets, notes: list[str]) -> Opened:
    path = table.options.out / RECORD
    if stored is None and sheets:
        raise MismatchError(
            f"{path} is missing. It says which rows the sheets are about, and how they were "
            f"chosen. Restore it from a copy, or {RECOVER}"
        )
    if stored is None:
        return _new(table)
    content = _record.parse(path, stored)
    record = _migration.record_in(path, content, table)
    for number, own in sheets.items():
        if not 1 <= number <= len(record.rounds):
            raise MismatchError(
                f"{path} has no record of how the rows of {own[0].path.name} were chosen. If that "
                "is a copy of another round's sheet, rename it; if it is no sheet, move it away. "
                f"Otherwise restore the newest {RECORD}, or {RECOVER}"
            )
    _rule.check_case(record, table)
    opened = Opened(record, Snapshot.of(_matching.follow(record, table), table.first_labels))
    _rule.check_label_column(record, table, opened.now)
    if content["format_version"] != _record.FORMAT_VERSION:
        opened.backup = f"rounds.format-{content['format_version']}.json"
        _migration.admit_added_rows(record, opened.now, sheets)
    opened.by_round = Reader(record, opened.now, table.options, notes).read_all(sheets)
    _rule.follow_classes(record, opened.now, latest(record, opened.by_round), table, notes)
    return opened


def _new(table: Table, backup: str = "") -> Opened:
    now = Snapshot.of(np.arange(len(table.labels)), table.first_labels)
    return Opened(_matching.new_record(table), now, backup=backup)
