"""A round's two sheets: a workbook that a spreadsheet cannot respell, and a CSV file."""

import hashlib
import json
from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from irbl_lib._audit._folder._record import Round
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.files import replacing
from irbl_lib._utils.spreadsheets import MOST_COLUMNS, cut, fill, write_guarded
from irbl_lib._utils.text import fold

ROW, CODE, VERIFIED = "row", "row code", "verified"
_INSTRUCTIONS = (
    "Choose each row's true class under 'verified', also where the given label is right. "
    "Work from the top, write ? to pass, and save this file under its name."
)
_CONSONANTS = "bcdfghjklmnpqrstvwxz"  # of which no spreadsheet makes a number or a date
_FIRST_ROW = 3  # under the instructions and the header
_WIDTHS = (12, 80)  # of a column, in characters
_LINE, _TALLEST = 15, 300  # points
_TO_FILL = PatternFill("solid", fgColor="FFF2CC")


def cells_to_show(table: Table, numbers: list[int]) -> pd.DataFrame:
    """Those rows as the file has them, without its own checks and its ignored columns."""
    cells = pd.concat(part[part.index.isin(numbers)] for part in table.cells.frames()).loc[numbers]
    is_shown = ~cells.columns.duplicated()
    is_shown[[at for at in (table.roles.checks, *table.roles.ignored) if at is not None]] = False
    return cells.loc[:, is_shown].map(cut).astype(object)


def shown_name(column: str) -> str:
    """A column of the table must not be taken for one of the sheet's own."""
    return f"{column} (input)" if fold(column) in (ROW, CODE, VERIFIED) else column


def codes_of(shown: pd.DataFrame, label: str) -> list[str]:
    """For each line: three letters for the column of labels, and five for its number and cells."""
    return [code_of_column(label) + _letters(json.dumps(row), 5) for row in shown.itertuples()]


def code_of_column(label: str) -> str:
    return _letters(fold(label), 3)


def _letters(text: str, count: int) -> str:
    digest = hashlib.sha256(text.encode(errors="replace")).digest()
    return "".join(_CONSONANTS[byte % len(_CONSONANTS)] for byte in digest[:count])


def write_csv(each: Round, path: Path, separator: str) -> None:
    write_guarded(_blank_sheet(each), path, separator)


def write_workbook(each: Round, path: Path, classes: list[str]) -> None:
    """The answers come first and stay in view, however wide the table is."""
    sheet = _blank_sheet(each)
    first = [ROW, shown_name(each.label), VERIFIED]
    sheet = pd.concat([sheet[first], sheet.drop(columns=first)], axis=1).iloc[:, :MOST_COLUMNS]
    book = Workbook()
    page = book.active
    page.title = path.stem
    fill(page.cell(1, 1), _INSTRUCTIONS).font = Font(italic=True)
    _put_table(page, sheet)
    page.freeze_panes = page.cell(_FIRST_ROW, len(first) + 1)
    answers = [page.cell(_FIRST_ROW + row, len(first)) for row in range(len(sheet))]
    for cell in answers:
        cell.fill = _TO_FILL
    page.column_dimensions[answers[0].column_letter].width = _width(classes)
    _offer_classes(book, f"{answers[0].coordinate}:{answers[-1].coordinate}", classes)
    with replacing(path) as partial:
        book.save(partial)


def _blank_sheet(each: Round) -> pd.DataFrame:
    sheet = each.table.rename(columns=shown_name)
    sheet.insert(0, ROW, each.numbers)
    return sheet.assign(**{CODE: each.codes} if each.codes else {}).assign(**{VERIFIED: ""})


def _put_table(page: Any, sheet: pd.DataFrame) -> None:
    wrapped = Alignment(wrap_text=True, vertical="top")
    texts = sheet.map(str)
    for column, (name, cells) in enumerate(texts.items(), start=1):
        fill(page.cell(_FIRST_ROW - 1, column), str(name)).font = Font(bold=True)
        page.column_dimensions[get_column_letter(column)].width = _width([str(name), *cells])
        for row, text in enumerate(cells, start=_FIRST_ROW):
            fill(page.cell(row, column), text).alignment = wrapped
    for row, longest in enumerate(texts.map(len).max(axis=1), start=_FIRST_ROW):
        if longest * _LINE / _WIDTHS[1] > _TALLEST:  # or one row would fill the screen
            page.row_dimensions[row].height = _TALLEST


def _width(texts: list[str]) -> int:
    narrowest, widest = _WIDTHS
    return min(widest, max(narrowest, 3 + max(map(len, texts))))


def _offer_classes(book: Any, cells: str, classes: list[str]) -> None:
    """A list to choose from. Other text is accepted, since it may be a new class."""
    page = book.create_sheet("classes")
    for row, name in enumerate(classes, start=1):
        fill(page.cell(row, 1), name)
    choice = DataValidation("list", formula1=f"classes!$A$1:$A${len(classes)}", allow_blank=True)
    choice.add(cells)
    book.active.add_data_validation(choice)
