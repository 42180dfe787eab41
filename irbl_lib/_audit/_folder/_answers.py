"""The answers of all sheets, by serial. Of two answers for a row, the later round's stands."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._folder._files import UNREADABLE
from irbl_lib._audit._folder._reading import Expected, open_sheet, read_answers
from irbl_lib._audit._folder._record import Record, Round, Snapshot
from irbl_lib._audit._folder._writing import shown_name
from irbl_lib._utils.text import listing, rows_named
from irbl_lib.tables import parse_answers

_NEARLY_ALL = 0.9  # of a sheet's rows; if so many are answered, none was left out for being right
_ONLY_CORRECTIONS = 0.8  # of the answers differ from the given label
_FEWEST_TO_REFUSE = 3  # answers; fewer may all be corrections by chance


class Answered(NamedTuple):
    """One round's answers."""

    answers: pd.Series
    is_countable: bool  # whether the rows that were answered are a fair part of those asked for
    is_done: bool  # whether the next sheet is due


class Reader(NamedTuple):
    record: Record
    now: Snapshot
    encoding: str | None
    notes: list[str]

    @property
    def classes(self) -> list[str]:
        """Those that the table has or had, and those that the user has declared."""
        snapshots = [self.now, *self.record.snapshots]
        had = list(dict.fromkeys(name for each in snapshots for name in each.classes))
        declared = np.array(self.record.classes, object)
        spelled = parse_answers(declared, np.array([*declared, *had], object))
        return list(dict.fromkeys([*had, *spelled]))

    def read(self, each: Round, paths: list[Path]) -> Answered:
        """The round gains the names of the files that hold its answers."""
        rows = self._rows(each)
        expected = Expected(rows["label"], shown_name(each.label), self.classes)
        readable = [path for path in paths if path.suffix.lower() not in UNREADABLE]
        by_file = {path: self._read_file(path, each, expected) for path in readable}
        each.answered_in = [path.name for path, said in by_file.items() if said.notna().any()]
        self._name_unreadable([path for path in paths if path not in readable], each)

        for path, said in by_file.items():
            self._check_numbers(path, said.dropna().index, rows["serial"], each)
        said = joined(list(by_file.values()))
        answers = _without_repeats(self.spelled_alike(said.dropna()), each)
        answers = answers.set_axis(rows.loc[answers.index, "serial"].to_numpy())
        touched = rows["serial"][rows.index.isin(said.index)].tolist()
        labels = rows.set_index("serial")["label"]
        is_countable = self._is_countable(
            each, answers, touched, labels[~labels.index.duplicated()]
        )
        is_passed = set(each.asked) <= set(touched)
        return Answered(answers, is_countable, is_countable and (is_passed or not answers.empty))

    def spelled_alike(self, answers: pd.Series) -> pd.Series:
        """A new class may be written in several ways."""
        spelled = parse_answers(answers.to_numpy(), np.array(self.classes, object))
        return pd.Series(spelled, answers.index, object)

    def _rows(self, each: Round) -> pd.DataFrame:
        """The serial and the given label of each row, by its number then, as text."""
        then = self.record.snapshots[each.snapshot]
        serials = pd.concat(
            [pd.Series(each.asked, each.numbers, int), pd.Series(then.serials, then.numbers)]
        )
        serials = serials[~serials.index.duplicated()]
        labels = pd.Series(then.labels, then.serials, object).reindex(serials, fill_value="")
        numbers = pd.Index(serials.index.astype(str), object)
        return pd.DataFrame({"serial": serials.to_numpy(), "label": labels.to_numpy()}, numbers)

    def _read_file(self, path: Path, each: Round, expected: Expected) -> pd.Series:
        reading = read_answers(open_sheet(path, self.encoding), expected)
        if reading.doubts and not each.is_inherited:
            raise ValueError(reading.doubts[0])
        self.notes.extend([*reading.doubts, *reading.notes])
        return reading.answers

    def _name_unreadable(self, paths: list[Path], each: Round) -> None:
        for path in paths:
            message = f"{path} cannot be read. Save it as CSV or as .xlsx."
            if not each.answered_in:
                raise ValueError(message)
            self.notes.append(f"{message} Only {listing(each.answered_in)} counts.")

    def _check_numbers(
        self, path: Path, numbers: pd.Index, serials: pd.Series, each: Round
    ) -> None:
        """A user may add rows to a sheet, as long as their numbers can mean only one row."""
        unknown = numbers[~numbers.isin(serials.index)].tolist()
        if unknown:
            raise ValueError(
                f"{path} answers for {listing(unknown)}, which is no row of the table."
            )
        added = serials.loc[numbers][lambda found: ~found.isin([*each.asked, *each.added])]
        now = pd.Series(self.now.serials, self.now.numbers).reindex(added.index.astype(int))
        moved = now.index[now.to_numpy() != added.to_numpy()].tolist()
        if moved:
            raise ValueError(
                f"{path} did not ask for {rows_named(moved)}, and the table's rows have moved "
                "since it was written. Take that out of the sheet. Give the answer in a column of "
                "the table, and name the column with --verified."
            )
        each.added += added.unique().tolist()

    def _is_countable(
        self, each: Round, answers: pd.Series, touched: list[int], labels: pd.Series
    ) -> bool:
        """Blanks that mean "right" would be read as "not checked", and all else as wrong."""
        given = labels[answers.index.intersection(each.random)][lambda label: label != ""]
        is_from_top = set(touched) == set(each.asked[: len(touched)])
        if given.empty or is_from_top or len(touched) >= _NEARLY_ALL * len(each.asked):
            return True
        if (answers[given.index] != given).mean() < _ONLY_CORRECTIONS:
            return True
        message = (
            f"The sheet {listing(each.answered_in)} seems to hold only corrections. A blank means "
            "'not checked', so write the class also where the given label is right."
        )
        if len(given) >= _FEWEST_TO_REFUSE:
            raise ValueError(message)
        self.notes.append(f"{message} Until then, its answers count in no rate.")
        return False


def joined(parts: list[pd.Series]) -> pd.Series:
    filled = [part for part in parts if len(part)]
    return pd.concat(filled) if filled else pd.Series(index=pd.Index([], int), dtype=object)


def _without_repeats(answers: pd.Series, each: Round) -> pd.Series:
    counts = answers.groupby(level=0).nunique()
    torn = counts.index[counts > 1].astype(int).tolist()
    if torn:
        raise ValueError(
            f"There are two different answers for {rows_named(torn)}, in "
            f"{listing(each.answered_in)}. Remove one."
        )
    return answers[~answers.index.duplicated()]
