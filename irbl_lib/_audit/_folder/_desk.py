"""Answering a round's rows one by one. Each answer is in the folder before the next row shows."""

from pathlib import Path

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _files, _migration, _record
from irbl_lib._audit._folder._reading import doubt_of_new_class, open_sheet
from irbl_lib._audit._folder._record import RECORD, Record
from irbl_lib._audit._folder._writing import CODE, ROW, VERIFIED
from irbl_lib._audit._reader._labels import parse_answers
from irbl_lib._utils.spreadsheets import unguarded, write_guarded

PASS = "?"


class Desk:
    """The folder's last round. Answers go to a file of their own, so no sheet is written to."""

    def __init__(self, folder: Path, encoding: str | None) -> None:
        self.folder = folder
        record = self._record()
        self._encoding = encoding or record.options.get("encoding")
        self.number, self.round = len(record.rounds), record.rounds[-1]
        self._file = record.options["file"]
        self._known = [
            *record.snapshots[self.round.snapshot].classes,
            *record.options.get("classes", ()),
        ]
        self.path = _files.sheet_path(folder, self.number, " (notebook).csv")

    @property
    def classes(self) -> list[str]:
        return sorted({*self._known, *self.new_classes})

    @property
    def new_classes(self) -> list[str]:
        return sorted({*self.own()} - {*self._known, PASS})

    def spelled(self, typed: str) -> str:
        """As the class is written, if it is a known one."""
        [known] = parse_answers(np.array([typed], object), np.array(self.classes, object))
        if known not in self.classes and doubt_of_new_class(typed, self.classes):
            raise ValueError(
                f"{typed!r} looks like a mark or an abbreviation. Press a class's button; or, if "
                "it is a class, name it to audit_file with classes=."
            )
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
            self._save(pd.Series([*own, label], [*own.index, str(number)], object))

    def undo(self) -> None:
        with _files.locked(self.folder):
            self._save(self.own()[:-1])

    def take_back(self, label: str) -> None:
        """Each row that was given that answer is asked for again."""
        with _files.locked(self.folder):
            own = self.own()
            self._save(own[own != label])

    def _save(self, answers: pd.Series) -> None:
        record = self._record()
        rounds = [(each.asked, each.codes) for each in record.rounds]
        if (self.round.asked, self.round.codes) not in rounds[self.number - 1 : self.number]:
            raise ValueError(f"{self.folder} now holds another audit. Run this cell again.")
        # With no answer left, a blank one stays: a file that held answers must not go missing.
        if answers.empty:
            answers = pd.Series([""], [str(self.round.numbers[0])])
        codes = dict(zip(map(str, self.round.numbers), self.round.codes, strict=False))
        rows = {
            ROW: answers.index,
            CODE: [codes.get(row, "") for row in answers.index],
            VERIFIED: answers,
        }
        try:
            write_guarded(pd.DataFrame(rows, dtype=object), self.path)
        except OSError as error:
            raise _files.cannot_write(self.path, error) from error

    def _record(self) -> Record:
        path = self.folder / RECORD
        stored = _files.content_of(path)
        content = {} if stored is None else _record.parse(path, stored)
        if content.get("format_version", 1) == 1:
            raise ValueError(f"{self.folder} has no round to check yet. Run audit_file first.")
        return _record.from_fields(_migration.fields_in(path, content))
