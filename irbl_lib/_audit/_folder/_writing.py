"""A round's two sheets: a workbook that a spreadsheet cannot respell, and a CSV file."""

from pathlib import Path
from typing import Any

import pandas as pd
from openpyxl import Workbook
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from sklearn.utils import Bunch

from irbl_lib._audit._folder._record import Round
from irbl_lib._utils.files import replacing
from irbl_lib._utils.spreadsheets import write_sheet
from irbl_lib._utils.text import fold

ROW, VERIFIED = "row", "verified"
_INSTRUCTIONS = (
    "Choose each row's true class under 'verified', also where the given label is right. "
    "Work from the top, write ? to pass, and save this file under its name."
)
_MOST_UNITS = 32_000  # of UTF-16 in a cell; a spreadsheet takes 32,767
_CUT = " … [cut here; the table has the rest]"
_MOST_COLUMNS = 16_384  # of a worksheet
_FIRST_ROW = 3  # under the instructions and the header
_WIDTHS = (12, 80)  # of a column, in characters
_LINE, _TALLEST = 15, 300  # points
_TEXT = "@"  # the format under which a spreadsheet keeps what is typed
_TO_FILL = PatternFill("solid", fgColor="FFF2CC")


def cells_to_show(table: Bunch, numbers: list[int]) -> pd.DataFrame:
    """Those rows as the file has them, without its own column of verified labels."""
    parts = (part[part.index.isin(numbers)] for part in table.cells.frames())
    cells = pd.concat(parts).loc[numbers]
    is_shown = ~cells.columns.duplicated() & (cells.columns != table.trusted.name)
    return cells.loc[:, is_shown].map(_cut).astype(object)


def shown_name(column: str) -> str:
    """A column of the table must not be taken for one of the sheet's own."""
    return f"{column} (input)" if fold(column) in (ROW, VERIFIED) else column


def write_csv(each: Round, path: Path, separator: str) -> None:
    write_sheet([_blank_sheet(each)], path, separator)


def write_workbook(each: Round, path: Path, classes: list[str]) -> None:
    """The answers come first and stay in view, however wide the table is."""
    sheet = _blank_sheet(each)
    first = [ROW, shown_name(each.label), VERIFIED]
    sheet = pd.concat([sheet[first], sheet.drop(columns=first)], axis=1).iloc[:, :_MOST_COLUMNS]
    book = Workbook()
    page = book.active
    page.title = path.stem
    _put(page, 1, 1, _INSTRUCTIONS).font = Font(italic=True)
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
    return sheet.assign(**{VERIFIED: ""})


def _cut(text: str) -> str:
    units = text.encode("utf-16-le", "replace")
    if len(units) <= 2 * _MOST_UNITS:
        return text
    return units[: 2 * _MOST_UNITS].decode("utf-16-le", "ignore") + _CUT


def _put_table(page: Any, sheet: pd.DataFrame) -> None:
    wrapped = Alignment(wrap_text=True, vertical="top")
    texts = sheet.map(str)
    for column, (name, cells) in enumerate(texts.items(), start=1):
        _put(page, _FIRST_ROW - 1, column, str(name)).font = Font(bold=True)
        page.column_dimensions[get_column_letter(column)].width = _width([str(name), *cells])
        for row, text in enumerate(cells, start=_FIRST_ROW):
            _put(page, row, column, text).alignment = wrapped
    for row, longest in enumerate(texts.map(len).max(axis=1), start=_FIRST_ROW):
        if longest * _LINE / _WIDTHS[1] > _TALLEST:  # or one row would fill the screen
            page.row_dimensions[row].height = _TALLEST


def _put(page: Any, row: int, column: int, text: str) -> Any:
    """As text, even if it starts like a formula."""
    cell = page.cell(row, column)
    cell.number_format = _TEXT
    if text:
        cell.value = ILLEGAL_CHARACTERS_RE.sub("", text)
        cell.data_type = "s"
    return cell


def _width(texts: list[str]) -> int:
    narrowest, widest = _WIDTHS
    return min(widest, max(narrowest, 3 + max(map(len, texts))))


def _offer_classes(book: Any, cells: str, classes: list[str]) -> None:
    """A list to choose from. Other text is accepted, since it may be a new class."""
    page = book.create_sheet("classes")
    for row, name in enumerate(classes, start=1):
        _put(page, row, 1, _cut(name))
    choice = DataValidation("list", formula1=f"classes!$A$1:$A${len(classes)}", allow_blank=True)
    choice.add(cells)
    book.active.add_data_validation(choice)
