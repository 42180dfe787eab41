"""An audit's rounds: what the folder knows of a table, and the next sheet."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._audit._folder import _cohorts, _files, _notes, _renaming, _writing
from irbl_lib._audit._folder._answers import Answered, Reader, joined
from irbl_lib._audit._folder._keys import position_of
from irbl_lib._audit._folder._opening import Request, open_folder
from irbl_lib._audit._folder._record import RECORD, Round, Snapshot
from irbl_lib._audit._folder._sample import Sample
from irbl_lib._audit._input import Changes, Rows, verified_rows
from irbl_lib._utils.files import replacing, set_aside
from irbl_lib._utils.text import rows_named
from irbl_lib._utils.typing import Array
from irbl_lib.tables import read_alike

_MOST_NEW = 0.2  # of the rows; with more, a sheet that was drawn without them is not waited for


class Rounds:
    """``data`` and ``rows`` are what to audit: the table's rows, and then deleted ones that count.

    Only ``save`` writes to the folder.
    """

    def __init__(self, request: Request, table: Bunch, notes: list[str]) -> None:
        self.folder, self._request, self._table = request.folder, request, table
        self._stored = _files.content_of(self.folder / RECORD)
        self._opened = open_folder(request, self._stored, table, notes)
        self.record = self._opened.record
        self.record.classes = list(dict.fromkeys([*self.record.classes, *request.classes]))
        self._check_verified_column()
        self._now = Snapshot.of(self._opened.serials, table.target)
        self._reader = Reader(self.record, self._now, request.encoding, notes)
        self._new_names = _renaming.new_names(self.record, self._now)
        self._by_round = [self._read(number) for number in range(1, len(self.record.rounds) + 1)]
        in_column = pd.Series(table.verified.to_numpy(), self._now.serials, object).dropna()
        self._answers = self._settled(in_column, notes)
        snapshots = [
            _renaming.in_todays_names(each, self._now, self._new_names)
            for each in self.record.snapshots
        ]
        history = replace(self.record, snapshots=snapshots)
        self._sample = Sample(history, self._now, in_column, self._by_round)

        deleted = np.flatnonzero(self._sample.is_kept)
        self._serials = np.concatenate([self._now.serials, deleted])
        self.data = self._with_deleted(deleted)
        self.rows = self._rows(notes)
        notes += _notes.on_changes(self.record, self._now, self._sample, self._answers, self.rows)
        notes += _notes.on_new_names(self._new_names)
        notes += _notes.on_column(table, self.record, self._now)

    @property
    def answered_twice(self) -> Array:
        """For each row of the table, whether a second look has settled its answer."""
        pairs = zip(self.record.rounds, self._by_round, strict=False)  # a new round has no answers
        serials = [one for each, done in pairs for one in each.again if one in done.answers.index]
        return np.isin(self._now.serials, serials)

    @property
    def open_round(self) -> int | None:
        """The number of the sheet to fill in."""
        is_done = self._is_last_done and not self.has_new_round
        return None if is_done else len(self.record.rounds)

    @property
    def has_new_round(self) -> bool:
        return len(self.record.rounds) > len(self._by_round)

    def plan(self, batch: pd.Series, again: list[int], restarts: bool) -> None:
        """Add a round to the record, unless the last one still waits for its answers.

        ``batch`` says by position whether each row is targeted, and ``again`` holds positions.
        ``restarts`` says that the sample so far was shown not to be uniform.
        """
        is_new = ~self.rows.verified[batch.index]
        positions = [*batch.index[is_new], *again]
        if not positions or not (self._is_last_done or self._is_last_outdated):
            return
        record = self.record
        if not (record.snapshots and record.snapshots[-1].equals(self._now)):
            record.snapshots.append(self._now)
        numbers = self._now.numbers[positions].tolist()
        shown = _writing.cells_to_show(self._table, numbers)
        each = Round(
            snapshot=len(record.snapshots) - 1,
            asked=self._serials[positions].tolist(),
            numbers=numbers,
            columns=shown.columns.tolist(),
            cells=shown.to_numpy().tolist(),
            label=self._table.target.name,
            random=self._serials[batch.index[~batch & is_new]].tolist(),
            checked=self._serials[batch.index[~batch & ~is_new]].tolist(),
            again=self._serials[again].tolist(),
            restarts=self._sample.digest() if restarts else "",
        )
        record.rounds.append(each)
        record.separator = self._table.cells.separator or ","

    def save(self) -> None:
        """Write the record, and the sheets that the open round lacks. Call it under the lock."""
        path = self.folder / RECORD
        if _files.content_of(path) != self._stored:
            raise ValueError(f"Another run has just changed {self.folder}. Run the audit again.")
        for sheet in self._opened.unused:
            set_aside(sheet, _files.UNUSED + sheet.name)
        if not self.record.rounds:
            return
        if self._stored is not None and self._opened.backup:
            _write(self.folder / self._opened.backup, self._stored)
        content = self.record.as_json()
        if content != self._stored:
            _write(path, content)
        if self.open_round:
            self._write_sheets(self.open_round)

    @property
    def _is_last_done(self) -> bool:
        if not self._by_round:
            return True
        return (
            self._by_round[-1].is_done or self.record.rounds[len(self._by_round) - 1].is_inherited
        )

    @property
    def _is_last_outdated(self) -> bool:
        """It stays, since someone may be filling it in. But it cannot give a rate by itself."""
        is_new = ~np.isin(self._now.serials, self.record.snapshots[-1].serials)
        return self._sample.was_given_up or is_new.mean() > _MOST_NEW

    def _check_verified_column(self) -> None:
        if not self.record.verified or self._table.trusted.name is not None:
            return
        if not self._request.recover:
            raise ValueError(
                f"The rounds in {self.folder} began with --verified. Name that column again, or "
                "add --recover to go on with the sheets' answers alone."
            )
        self.record.verified = []

    def _read(self, number: int) -> Answered:
        each, paths = self.record.rounds[number - 1], self._opened.sheets.get(number, [])
        lost = [name for name in each.answered_in if name not in [path.name for path in paths]]
        if each.is_inherited and not paths and self._opened.backup and not self._request.recover:
            lost = [f"round-{number}.csv"]
        answered = self._reader.read(each, paths)
        if lost and answered.answers.empty and not self._request.recover:
            raise ValueError(
                f"{self.folder / lost[0]} is missing, and held answers. Put it back, with "
                f"round-{number} in its name; or add --recover to go on without them."
            )
        renamed = answered.answers.replace(self._new_names).astype(object)
        return answered._replace(answers=renamed[renamed != ""])

    def _settled(self, in_column: pd.Series, notes: list[str]) -> pd.Series:
        """Each row's last answer."""
        parts = [in_column, *(each.answers for each in self._by_round)]
        answers = self._reader.spelled_alike(joined(parts))
        counts = answers.groupby(level=0).nunique()
        asked_again = [serial for each in self.record.rounds for serial in each.again]
        is_torn = np.isin(self._now.serials, counts.index[counts > 1].difference(asked_again))
        in_both = is_torn & np.isin(self._now.serials, in_column.index)
        if in_both.any():
            where = rows_named(self._now.numbers[in_both].tolist())
            raise ValueError(
                f"There are two different answers for {where}, in column "
                f"{self._table.trusted.name!r} and in a sheet. Remove one."
            )
        if is_torn.any():
            where = rows_named(self._now.numbers[is_torn].tolist())
            notes.append(f"Two sheets differ on {where}. The later round's answer stands.")
        return answers[~answers.index.duplicated(keep="last")]

    def _with_deleted(self, deleted: Array) -> pd.DataFrame:
        """Deleted rows are read from the record, and get negative numbers."""
        data = self._table.data
        if not len(deleted):
            return data
        cells = self.record.cells.loc[deleted]
        columns = {}
        for name, way in self._table.ways.items():
            position = position_of(cells.columns.tolist(), name)
            texts = np.full(len(cells), "", object) if position is None else cells.iloc[:, position]
            texts = np.asarray(texts, object)
            values = texts if way.kind == "text" else read_alike(texts, deleted, way)
            columns[name] = np.concatenate([data[name].to_numpy(), values])
        return pd.DataFrame(columns, data.index.append(pd.Index(-1 - deleted, name="row")))

    def _rows(self, notes: list[str]) -> Rows:
        serials, sample = self._serials, self._sample
        cohort, is_drawn = sample.cohort[serials], sample.is_drawn[serials]
        lot = np.random.default_rng(0).random(len(self.record.keys))[serials]
        is_counted, is_covered = _cohorts.balance(cohort, is_drawn, lot)
        answers = self._answers.reindex(serials).to_numpy()
        rows = verified_rows(self.data, sample.given[serials], answers, ~is_counted, notes)

        is_present = np.arange(len(serials)) < len(self._now.serials)
        labels = np.full(len(serials), -1)
        labels[is_present] = pd.Index(rows.classes).get_indexer(self._now.labels)
        # A checked row may since have got a label that no other row has, or ever had.
        is_strange = is_present & (labels < 0)
        is_strange[is_present] &= self._now.labels != ""
        labels[is_strange] = rows.given[is_strange]
        rng = np.random.default_rng([self._request.seed, len(self.record.rounds)])
        changes = Changes(labels, is_present, is_covered, _cohorts.queue(cohort, is_drawn, rng))
        return replace(rows, changes=changes)

    def _write_sheets(self, number: int) -> None:
        each = self.record.rounds[number - 1]
        workbook, text = (_files.sheet_path(self.folder, number, end) for end in (".xlsx", ".csv"))
        if not text.exists():
            _writing.write_csv(each, text, self.record.separator)
        if not workbook.exists():
            _writing.write_workbook(each, workbook, self.rows.classes.tolist())


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)
