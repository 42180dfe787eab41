"""An audit's rounds: what the folder knows of a table, and the next sheet."""

import zlib
from dataclasses import replace

import numpy as np
import pandas as pd

from irbl_lib._audit._batch import own_stream
from irbl_lib._audit._folder import _cohorts, _files, _notes, _writing
from irbl_lib._audit._folder._answers import in_todays_names, joined, spelled_alike
from irbl_lib._audit._folder._opening import open_folder
from irbl_lib._audit._folder._record import RECORD, Round
from irbl_lib._audit._folder._sample import Sample
from irbl_lib._audit._input import Changes, Rows, check_one_label_a_row, checked_rows
from irbl_lib._audit._reader._features import read_alike
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.files import set_aside, write_whole
from irbl_lib._utils.text import listing, position_of, rows_named
from irbl_lib._utils.typing import Array

_MOST_NEW = 0.2  # of the rows; with more, a sheet that was drawn without them is not waited for


class Rounds:
    """``data`` and ``rows`` are what to audit: the table's rows, and then deleted ones that count.

    Only ``save`` writes to the folder.
    """

    def __init__(self, table: Table, notes: list[str]) -> None:
        self.folder, self._table = table.options.out, table
        self._stored = _files.content_of(self.folder / RECORD)
        self._opened = open_folder(self._stored, table, notes)
        self.record, self._now = self._opened.record, self._opened.now
        self._by_round = in_todays_names(self.record, self._opened.by_round)
        self._take_options(notes)

        in_column = pd.Series(table.verified.to_numpy(), self._now.serials, object).dropna()
        answers = self._settled(in_column, notes)
        self._sample = Sample(self.record, self._now, in_column, self._by_round)
        deleted = np.flatnonzero(self._sample.is_kept)
        self._serials = np.concatenate([self._now.serials, deleted])
        self.data = self._with_deleted(deleted)
        self.rows = self._rows(answers, in_column, notes)
        notes += _notes.on_changes(self.record, self._now, self._sample, answers, self.rows)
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
        shown, label = _writing.cells_to_show(self._table, numbers), self._table.labels.name
        each = Round(
            snapshot=len(record.snapshots) - 1,
            asked=self._serials[positions].tolist(),
            numbers=numbers,
            columns=shown.columns.tolist(),
            cells=shown.to_numpy().tolist(),
            label=label,
            codes=_writing.codes_of(shown, label),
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
            write_whole(self.folder / self._opened.backup, self._stored)
        content = self.record.as_json()
        if content != self._stored:
            write_whole(path, content)
        if self.open_round:
            self._write_sheets(self.open_round)

    @property
    def _is_last_done(self) -> bool:
        count = len(self._by_round)
        return not count or self._by_round[-1].is_done or self.record.rounds[count - 1].is_inherited

    @property
    def _is_last_outdated(self) -> bool:
        """It stays, since someone may be filling it in. But it is not waited for."""
        then = self.record.snapshots[self.record.rounds[-1].snapshot]
        is_new = ~np.isin(self._now.serials, then.serials)
        return self._sample.was_given_up or is_new.mean() > _MOST_NEW or bool(then.renamed)

    def _take_options(self, notes: list[str]) -> None:
        record, table, options = self.record, self._table, self._table.options
        if record.verified and not options.verified:
            if not options.recover:
                raise ValueError(
                    f"The rounds in {self.folder} began with --verified. Name that column again, "
                    "or add --recover to go on with the sheets' answers alone."
                )
            record.verified = []
        known = [name for each in record.snapshots for name in each.classes]
        check_one_label_a_row(np.array(self._now.classes, object), [*options.classes, *known])
        record.options = options.to_remember()

        # A column may be ignored only now. It leaves the record, and any sheet that is still blank.
        ignored = [table.cells.names[at] for at in table.roles.ignored]
        dropped = [each.drop(ignored) for each in record.rounds]
        if dropped and dropped[-1] and not (self._is_last_done or record.rounds[-1].answered_in):
            sheets = _files.sheets_in(self.folder, options.inputs)
            self._opened.unused += sheets.get(len(dropped), [])
        if any(dropped):
            names = sorted({name for own in dropped for name in own})
            notes.append(f"Sheets that were written before now still show {listing(names)}.")

    def _settled(self, in_column: pd.Series, notes: list[str]) -> pd.Series:
        """Each row's last answer."""
        parts = [in_column, *(each.answers for each in self._by_round)]
        answers = spelled_alike(joined(parts), [*self._now.classes, *self._table.options.classes])
        counts = answers.groupby(level=0).nunique()
        asked_again = [serial for each in self.record.rounds for serial in each.again]
        is_torn = np.isin(self._now.serials, counts.index[counts > 1].difference(asked_again))
        in_both = is_torn & np.isin(self._now.serials, in_column.index)
        if in_both.any():
            where = rows_named(self._now.numbers[in_both].tolist())
            raise ValueError(
                f"There are two different answers for {where}, in column "
                f"{self._table.verified.name!r} and in a sheet. Remove one."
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

    def _rows(self, answers: pd.Series, in_column: pd.Series, notes: list[str]) -> Rows:
        serials, sample, options = self._serials, self._sample, self._table.options
        given = sample.given[serials]
        is_trusted = np.isin(serials, in_column.index) & (given == "") & bool(options.trusted)
        is_counted, is_covered, queue = self._counted(np.flatnonzero(~is_trusted))
        said = answers.reindex(serials).to_numpy(object, na_value=None)
        rows = checked_rows(
            np.where(given == "", np.array(None), given), said, ~is_counted, is_trusted, notes
        )

        # A checked row may since have got a label that no other row has, or ever had.
        has_label = self._table.labels.notna().to_numpy()
        present = pd.Index(rows.classes).get_indexer(self._table.labels)
        labels = np.full(len(serials), -1)
        labels[: len(present)] = np.where(
            has_label & (present < 0), rows.given[: len(present)], present
        )
        is_present = np.arange(len(serials)) < len(present)
        return replace(rows, changes=Changes(labels, is_present, is_covered, queue))

    def _counted(self, positions: Array) -> tuple[Array, Array, Array]:
        """If these rows may be drawn: which count, which they speak for, and which come next."""
        serials = self._serials[positions]
        cohort, is_drawn = self._sample.cohort[serials], self._sample.is_drawn[serials]
        lot = own_stream(0).random(len(self.record.keys))[serials]
        is_counted = np.zeros(len(self._serials), bool)
        is_covered = ~is_counted
        if not len(positions):
            return is_counted, is_covered, positions
        is_counted[positions], is_covered[positions] = _cohorts.balance(cohort, is_drawn, lot)
        # Other labels draw other rows, so that no audit's sheet passes for another's.
        salt = zlib.crc32(self._now.codes.astype("<i8").tobytes())
        rng = own_stream(self._table.options.seed or 0, 1 + len(self.record.rounds), salt)
        return is_counted, is_covered, positions[_cohorts.queue(cohort, is_drawn, rng)]

    def _write_sheets(self, number: int) -> None:
        each = self.record.rounds[number - 1]
        workbook, text = (_files.sheet_path(self.folder, number, end) for end in (".xlsx", ".csv"))
        if not text.exists():
            _writing.write_csv(each, text, self.record.separator)
        if not workbook.exists():
            _writing.write_workbook(each, workbook, self.rows.classes.tolist())
