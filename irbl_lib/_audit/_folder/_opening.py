"""From whatever a folder holds to a record that fits the table."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.utils import Bunch

from irbl_lib._audit._folder import _files, _format_1, _matching, _record, _recovery
from irbl_lib._audit._folder._reading import open_sheet
from irbl_lib._audit._folder._record import RECORD, RECOVER, MismatchError, OtherLabelsError, Record
from irbl_lib._utils.typing import Array


class Request(NamedTuple):
    """What the call says about the folder."""

    folder: Path
    inputs: list[Path]  # the table first; they are no sheets, wherever they lie
    id_column: str | None = None
    classes: tuple[str, ...] = ()
    encoding: str | None = None
    recover: bool = False
    seed: int = 0


@dataclass
class Opened:
    record: Record
    serials: Array  # of the table's rows
    sheets: dict[int, list[Path]]
    backup: str = ""  # the name under which to keep the stored record, if this one is not its like
    unused: list[Path] = field(default_factory=list)  # blank sheets of an audit that is given up


def declared_classes(folder: Path) -> list[str]:
    """Those of earlier runs. The table is read with them, before the folder is opened."""
    path = folder / RECORD
    try:
        return _record.from_content(path, _record.parse(path, path.read_bytes())).classes
    except (OSError, ValueError):  # opening the folder names the cause, if there is one
        return []


def open_folder(request: Request, stored: bytes | None, table: Bunch, notes: list[str]) -> Opened:
    """Nothing is written here."""
    paths = _files.sheets_in(request.folder, request.inputs)
    try:
        return _as_recorded(request, stored, table, paths)
    except MismatchError as error:
        sheets = {
            number: [open_sheet(path, request.encoding) for path in own if _is_readable(path)]
            for number, own in paths.items()
        }
        all_paths = [path for own in paths.values() for path in own]
        is_blank = all(sheet.filled.empty for own in sheets.values() for sheet in own)
        opened = _new(request, table)
        opened.backup = "rounds.replaced.json"
        if is_blank and all(map(_is_readable, all_paths)):
            opened.unused = all_paths  # they may hold a user's notes
            return opened
        if not request.recover or isinstance(error, OtherLabelsError):
            raise
        _recovery.recover(opened.record, table, sheets, request.folder, notes)
        opened.sheets = paths
        return opened


def _as_recorded(
    request: Request, stored: bytes | None, table: Bunch, sheets: dict[int, list[Path]]
) -> Opened:
    path = request.folder / RECORD
    if stored is None:
        if sheets:
            raise MismatchError(
                f"{path} is missing. It says which rows the sheets are about, and how they were "
                f"chosen. Restore it from a copy, or {RECOVER}"
            )
        return _new(request, table)
    content = _record.parse(path, stored)
    if content["format_version"] == 1:
        opened = _new(request, table)
        opened.backup = _format_1.BACKUP
        _format_1.migrate(path, content, table, opened.record)
    else:
        record = _record.from_content(path, content)
        serials = _matching.follow(record, table, request.id_column, request.folder)
        opened = Opened(record, serials, {})
    for number, own in sheets.items():
        if not 1 <= number <= len(opened.record.rounds):
            raise MismatchError(
                f"{path} has no record of how the rows of {own[0].name} were chosen. If that is a "
                "copy of another round's sheet, rename it; if it is no sheet, move it away. "
                f"Otherwise restore the newest {RECORD}, or {RECOVER}"
            )
    opened.sheets = sheets
    return opened


def _new(request: Request, table: Bunch) -> Opened:
    record = _matching.new_record(table, request.inputs[0].name, request.id_column)
    return Opened(record, np.arange(len(table.target)), {})


def _is_readable(path: Path) -> bool:
    return path.suffix.lower() in _files.READABLE
