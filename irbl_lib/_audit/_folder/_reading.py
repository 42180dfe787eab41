"""The answers in one sheet, however it was saved."""

import re
import zipfile
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._folder import _respelling
from irbl_lib._audit._folder._writing import CODE, ROW, VERIFIED
from irbl_lib._audit._reader._cells import Cells
from irbl_lib._audit._reader._formats import read_cells
from irbl_lib._audit._reader._labels import label_key, parse_answers
from irbl_lib._audit._reader._workbook import read_workbook
from irbl_lib._utils.text import MISSING, fold, listing, position_of, rows_named, tidy
from irbl_lib._utils.typing import Array

_MARKS = {"ok", "okay", "yes", "y", "no", "n", "x", "✓", "✔", "true", "false", "same"}
_MARKS |= {"right", "correct", "wrong", "incorrect"}
_PASSES = {"??", "???", "unsure", "not sure", "unknown", "skip", "don't know", "idk"}
_FAILED_FORMULA = re.compile(r"=.+|#[\w/]+[!?]|#N/A|#NV|Err:\d+", re.IGNORECASE)
_NUMBER_FORMAT = re.compile(r"[.,]0+$|[.,'\s](?=\d{3})")  # as in 1,234 and 12.0
_FEWEST_ANSWERS = 5  # among fewer, most may be of a new class by chance
_MOST_OVERWRITTEN = 0.1  # of a sheet's given labels; if more differ, its rows are mixed up
_CLOSE = 0.65  # difflib's likeness, from which a new class may be a slip of the pen


class Sheet(NamedTuple):
    """What was typed, by the row's number as text."""

    path: Path
    cells: Cells
    said: pd.Series
    is_workbook: bool

    @property
    def filled(self) -> pd.Series:
        return self.said[self.said != ""]

    @property
    def codes(self) -> pd.Series:
        """Of the filled lines; none if the sheet has no such column."""
        if CODE not in self.cells:
            return pd.Series(dtype=object)
        codes = pd.Series(self.cells.column(self.cells.position(CODE)), self.said.index, object)
        return codes[(self.said != "").to_numpy()].map(fold)


class Expected(NamedTuple):
    """What a sheet is read against."""

    labels: pd.Series  # the given label of each row when the sheet was written, by number as text
    codes: dict[str, str]  # likewise; none if an earlier version wrote the sheet
    label_column: str
    classes: list[str]


class Reading(NamedTuple):
    answers: pd.Series  # by number as text; None for a pass
    doubts: list[str]  # each is a reason not to go on
    notes: list[str]


def open_sheet(path: Path, encoding: str | None) -> Sheet:
    is_workbook = zipfile.is_zipfile(path)
    try:
        cells = read_cells(path, [ROW, VERIFIED], None, encoding, [])
        said = _typed(cells)
        if is_workbook:
            said = _with_bare_formulas(said, path)
    except ValueError as error:
        raise ValueError(f"Cannot read the sheet {path}. {error}") from error
    return Sheet(path, cells, said, is_workbook)


def read_answers(sheet: Sheet, expected: Expected) -> Reading:
    _check_rows(sheet, expected)
    classes = expected.classes
    position = position_of(sheet.cells.names, expected.label_column)
    written = expected.labels.reindex(sheet.said.index, fill_value="").to_numpy(object)
    shown = written if position is None else sheet.cells.column(position)
    meanings = _respelling.respellings(written, shown, classes)

    def as_classes(cells: Array) -> Array:
        return parse_answers(_respelling.undone(cells, meanings), np.array(classes, object))

    answers = pd.Series(as_classes(sheet.said.to_numpy()), sheet.said.index, object)
    is_word_for_pass = answers.map(str).map(label_key).isin(_PASSES) & ~answers.isin(classes)
    answers = answers.where(~is_word_for_pass, None)
    # Those of which the sheet cannot show what a spreadsheet makes.
    unshown = [] if sheet.is_workbook else [each for each in classes if each not in written]
    new = [label for label in answers.dropna().unique() if label not in classes]
    doubts = [
        *_formulas(sheet, answers.isin(classes).to_numpy()),
        *_merged_classes(sheet, meanings),
        *_other_labels(sheet, written, as_classes(shown), answers.to_numpy()),
        *_marks(sheet, new, classes),
        *_respelled_unseen(sheet, new, unshown),
        *_abbreviations(sheet, new, answers.dropna(), classes),
    ]
    notes = [
        *_slips_of_the_pen(sheet, new, classes),
        *_words_for_no_value(sheet, answers),
        *_numbers_that_may_have_merged(sheet, answers, unshown, classes),
    ]
    return Reading(answers[sheet.said != ""], doubts, notes)


def _check_rows(sheet: Sheet, expected: Expected) -> None:
    """Each answer must stand on a line that this audit wrote."""
    is_other = [row not in expected.labels.index for row in sheet.filled.index]
    others = sheet.filled.index[is_other].tolist()
    if expected.codes:
        others += [row for row, code in sheet.codes.items() if code != expected.codes.get(row)]
    if others:
        where = rows_named([int(row) if row.isdecimal() else row for row in dict.fromkeys(others)])
        raise ValueError(
            f"{sheet.path} has a line that this round did not write, for {where}. If it is another "
            f"audit's sheet, move it away. Otherwise restore {ROW!r} and {CODE!r} there; if you "
            "sort, sort all columns together. Answers for other rows go in a column of the table, "
            "named with --verified."
        )


def doubt_of_new_class(label: str, classes: list[str]) -> bool:
    """Whether a sheet that holds it would be refused, or read as giving no answer."""
    is_no_class = label_key(label) in _MARKS | _PASSES | MISSING or _FAILED_FORMULA.fullmatch(label)
    return bool(is_no_class) or any(_abbreviates(label, each) for each in classes)


def _typed(cells: Cells) -> pd.Series:
    rows, said = (cells.column(cells.position(name)) for name in (ROW, VERIFIED))
    numbers = [_NUMBER_FORMAT.sub("", row.strip()) for row in rows]
    return pd.Series([tidy(cell) for cell in said], pd.Index(numbers, object), object)


def _with_bare_formulas(said: pd.Series, path: Path) -> pd.Series:
    """A program that is no spreadsheet saves a formula with no value, which reads as a blank."""
    typed = _typed(read_workbook(path, [ROW, VERIFIED], None, [], formulas=True))
    formulas = typed[typed.str.startswith("=") & ~typed.index.duplicated()]
    is_formula = said.index.isin(formulas.index)
    if (said[is_formula] != "").any():  # they were calculated, and some just give a blank
        return said
    return said.mask(is_formula, formulas.reindex(said.index).to_numpy())


def _where(sheet: Sheet, mask: Array) -> str:
    return rows_named([int(row) if row.isdecimal() else row for row in sheet.said.index[mask]])


def _formulas(sheet: Sheet, is_class: Array) -> Iterator[str]:
    has_failed = ~is_class & [bool(_FAILED_FORMULA.fullmatch(cell)) for cell in sheet.said]
    if has_failed.any():
        yield (
            f"{sheet.path} has a formula with no value under 'verified', in "
            f"{_where(sheet, has_failed)}: {listing(sheet.said[has_failed].tolist(), 1)}. Open "
            "it in a spreadsheet and save it, or type the classes. If a class itself starts with "
            "= or +, type an apostrophe before it."
        )


def _merged_classes(sheet: Sheet, meanings: dict[str, list[str]]) -> Iterator[str]:
    for cell in sheet.filled.unique():
        classes = meanings.get(label_key(cell), [])
        if len(classes) > 1:
            yield (
                f"In {sheet.path}, a spreadsheet has made the classes {listing(sorted(classes))} "
                f"into one, {cell!r}. Give this round's answers in its workbook (.xlsx), which "
                "keeps them apart, and then move this file out of the folder."
            )


def _other_labels(sheet: Sheet, written: Array, shown: Array, answers: Array) -> Iterator[str]:
    """A sheet repeats each row's given label, which shows whether it still fits its number."""
    differs = (written != "") & (shown != written)
    if (shown == answers)[differs].all():  # the answers were written in both columns
        return
    if differs.sum() > max(1, _MOST_OVERWRITTEN * len(differs)) or pd.isna(answers).all():
        yield (
            f"{sheet.path} shows other labels than it was given, in {_where(sheet, differs)}. "
            "Answers belong under 'verified'; and if you sort, sort all columns together."
        )


def _marks(sheet: Sheet, new: list[str], classes: list[str]) -> Iterator[str]:
    marks = [label for label in new if label_key(label) in _MARKS]
    if marks:
        yield (
            f"{sheet.path} says {listing(marks)} under 'verified'. Write the true class there, "
            f"such as {listing(classes, 3)}, also where the given label is right."
        )


def _respelled_unseen(sheet: Sheet, new: list[str], unshown: list[str]) -> Iterator[str]:
    fragile = [each for each in unshown if _respelling.is_fragile(each)]
    if new and fragile:
        yield (
            f"{sheet.path} says {listing(new)}, which is no class of the table. Has a spreadsheet "
            f"made it of {listing(fragile)}? Then type an apostrophe before that class, or use the "
            "round's workbook (.xlsx). If it is a new class, name it with --class."
        )


def _abbreviations(
    sheet: Sheet, new: list[str], answers: pd.Series, classes: list[str]
) -> Iterator[str]:
    are_most = len(answers) >= _FEWEST_ANSWERS and answers.isin(new).mean() > 0.5
    doubted = [
        label for label in new if are_most or any(_abbreviates(label, each) for each in classes)
    ]
    if doubted:
        yield (
            f"{sheet.path} says {listing(doubted)}, and the table's classes are "
            f"{listing(classes)}. Are those new classes? If so, name each with --class. If they "
            "are abbreviated or misspelt, write them as the table does."
        )


def _abbreviates(short: str, label: str) -> bool:
    short, label = label_key(short), label_key(label)
    initials = "".join(word[0] for word in re.findall(r"[^\W_]+", label))
    return not short.isdecimal() and (label.startswith(short) or short == initials)


def _slips_of_the_pen(sheet: Sheet, new: list[str], classes: list[str]) -> Iterator[str]:
    for label in new:
        for close in get_close_matches(label, classes, 1, _CLOSE):
            yield f"{sheet.path.name} says {label!r}. If that means {close!r}, mend it."


def _words_for_no_value(sheet: Sheet, answers: pd.Series) -> Iterator[str]:
    unread = sheet.said[answers.isna()].unique()
    words = [cell for cell in unread if cell.isalpha() and label_key(cell) not in _PASSES]
    if words:
        yield (
            f"In {sheet.path.name}, read {listing(words)} as no answer. If it is a class, name it "
            "with --class."
        )


def _numbers_that_may_have_merged(
    sheet: Sheet, answers: pd.Series, unshown: list[str], classes: list[str]
) -> Iterator[str]:
    for label in unshown:
        alike = _respelling.same_number(label, classes)
        if len(alike) > 1 and answers.isin(alike).any() and not (answers == label).any():
            yield (
                f"A spreadsheet makes the classes {listing(alike)} into one in a CSV file. If "
                f"{sheet.path.name} went through one, use the round's workbook (.xlsx) instead."
            )
