"""Answering a round's rows one by one. Each answer is in the folder before the next row shows."""

from pathlib import Path

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _files, _record
from irbl_lib._audit._folder._reading import open_sheet
from irbl_lib._audit._folder._record import RECORD, Record
from irbl_lib._audit._folder._writing import ROW, VERIFIED
from irbl_lib._utils.spreadsheets import unguarded, write_sheet
from irbl_lib.tables import parse_answers

PASS = "?"


class Desk:
    """The folder's last round. Answers go to a file of their own, so no sheet is written to."""

    def __init__(self, folder: Path, encoding: str | None) -> None:
        self.folder, self._encoding = folder, encoding
        record = self._record()
        self.number, self.round = len(record.rounds), record.rounds[-1]
        self._file = record.file
        self._known = [*record.snapshots[-1].classes, *record.classes]
        self.path = _files.sheet_path(folder, self.number, " (notebook).csv")

    @property
    def classes(self) -> list[str]:
        return sorted({*self._known, *self.own()} - {PASS})

    def spelled(self, typed: str) -> str:
        """As the class is written, if it is a known one."""
        [known] = parse_answers(np.array([typed], object), np.array(self.classes, object))
        return known or typed

    def own(self) -> pd.Series:
        """What was answered here, in that order, by the row's number as text."""
        if not self.path.exists():
            return pd.Series(dtype=object)
        return open_sheet(self.path, self._encoding).filled.map(unguarded)

    def waiting(self) -> list[int]:
        """The numbers of the rows that no file of the round has an answer for."""
        paths = _files.sheets_in(self.folder, [self.folder / self._file]).get(self.number, [])
        readable = [path for path in paths if path.suffix.lower() in _files.READABLE]
        done = {row for path in readable for row in open_sheet(path, self._encoding).filled.index}
        return [number for number in self.round.numbers if str(number) not in done]

    def answer(self, number: int, label: str) -> None:
        with _files.locked(self.folder):
            if number not in self.waiting():
                raise ValueError(
                    f"Row {number} has just been answered elsewhere. That answer stays."
                )
            own = self.own()
            self._save([*own.index, str(number)], [*own, label])

    def undo(self) -> None:
        with _files.locked(self.folder):
            own = self.own()[:-1]
            self._save(own.index.tolist(), own.tolist())

    def _save(self, numbers: list[str], labels: list[str]) -> None:
        record = self._record()
        if [each.asked for each in record.rounds[self.number - 1 :]][:1] != [self.round.asked]:
            raise ValueError(f"{self.folder} now holds another audit. Run this cell again.")
        # With no answer left, a blank one stays: a file that held answers must not go missing.
        rows = {ROW: numbers or self.round.numbers[:1], VERIFIED: labels or [""]}
        try:
            write_sheet([pd.DataFrame(rows, dtype=object)], self.path)
        except OSError as error:
            raise _files.cannot_write(self.path, error) from error

    def _record(self) -> Record:
        path = self.folder / RECORD
        stored = _files.content_of(path)
        content = {} if stored is None else _record.parse(path, stored)
        if content.get("format_version") != _record.FORMAT_VERSION:
            raise ValueError(f"{self.folder} has no round to check yet. Run audit_file first.")
        return _record.from_content(path, content)
