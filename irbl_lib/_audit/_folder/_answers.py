"""The answers of all sheets, by serial. Of two answers for a row, the later round's stands."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._folder._reading import Expected, Sheet, read_answers
from irbl_lib._audit._folder._record import Record, Round, Snapshot
from irbl_lib._audit._folder._writing import shown_name
from irbl_lib._audit._options import Options
from irbl_lib._audit._reader._labels import parse_answers
from irbl_lib._utils.text import listing, rows_named

_NEARLY_ALL = 0.9  # of a sheet's rows; if so many are answered, none was left out for being right
_ONLY_CORRECTIONS = 0.8  # of the answers differ from the given label
_FEWEST_TO_REFUSE = 3  # answers; fewer may all be corrections by chance


class Answered(NamedTuple):
    """One round's answers."""

    answers: pd.Series  # in the class names of its time
    is_countable: bool  # whether the rows that were answered are a fair part of those asked for
    is_done: bool  # whether the next sheet is due


class Reader(NamedTuple):
    record: Record
    now: Snapshot
    options: Options
    notes: list[str]

    def read_all(self, sheets: dict[int, list[Sheet]]) -> list[Answered]:
        rounds = enumerate(self.record.rounds, start=1)
        return [self._read(each, sheets.get(number, [])) for number, each in rounds]

    def _read(self, each: Round, sheets: list[Sheet]) -> Answered:
        """The round gains the names of the files that hold its answers."""
        then = self.record.snapshots[each.snapshot]
        numbers = pd.Index(map(str, each.numbers), dtype=object)
        serials = pd.concat([pd.Series(each.asked, numbers, int), pd.Series(each.added, dtype=int)])
        labels = pd.Series(then.written, then.serials, object).reindex(serials, fill_value="")
        classes = self._classes(then)
        codes = dict(zip(numbers, each.codes, strict=False))
        expected = Expected(labels.set_axis(serials.index), codes, shown_name(each.label), classes)
        by_file = {sheet.path.name: self._read_file(sheet, each, expected) for sheet in sheets}
        said = joined(list(by_file.values()))
        lost = [name for name in each.answered_in if name not in by_file]
        if lost and said.dropna().empty and not self.options.recover:
            raise ValueError(
                f"{self.options.out / lost[0]} is missing, and held answers. Put it back, with its "
                "round in its name; or add --recover to go on without them."
            )
        each.answered_in = [name for name, own in by_file.items() if own.notna().any()]

        answers = _without_repeats(spelled_alike(said.dropna(), classes), each)
        answers = answers.set_axis(serials[answers.index].to_numpy())
        touched = serials[serials.index.isin(said.index)].tolist()
        is_countable = self._is_countable(each, answers, touched, labels)
        is_passed = set(each.asked) <= set(touched)
        return Answered(answers, is_countable, is_countable and (is_passed or not answers.empty))

    def _classes(self, then: Snapshot) -> list[str]:
        """Those that the table had or has, and those that the user has declared."""
        snapshots = [then, self.now, *self.record.snapshots]
        had = list(dict.fromkeys(name for each in snapshots for name in each.classes))
        declared = np.array(self.options.classes, object)
        return list(
            dict.fromkeys([*had, *parse_answers(declared, np.array([*had, *declared], object))])
        )

    def _read_file(self, sheet: Sheet, each: Round, expected: Expected) -> pd.Series:
        reading = read_answers(sheet, expected)
        if reading.doubts and not each.is_inherited:
            raise ValueError(reading.doubts[0])
        self.notes.extend([*reading.doubts, *reading.notes])
        return reading.answers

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


def in_todays_names(record: Record, by_round: list[Answered]) -> list[Answered]:
    """An answer whose class is gone is none."""
    found = []
    for each, answered in zip(record.rounds, by_round, strict=True):
        renamed = record.snapshots[each.snapshot].renamed
        answers = answered.answers.replace(renamed)
        found.append(answered._replace(answers=answers[answers != ""]))
    return found


def latest(record: Record, by_round: list[Answered]) -> pd.Series:
    answers = joined([each.answers for each in in_todays_names(record, by_round)])
    return answers[~answers.index.duplicated(keep="last")]


def spelled_alike(answers: pd.Series, classes: list[str]) -> pd.Series:
    """A new class may be written in several ways."""
    return pd.Series(
        parse_answers(answers.to_numpy(), np.array(classes, object)), answers.index, object
    )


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
