"""Workbooks in the xlsx format."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import islice, repeat
from operator import is_not
from pathlib import Path
from typing import IO, Any

import pandas as pd
from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL

from irbl_lib._audit._reader._cells import Cells, cell_text
from irbl_lib._audit._reader._collect import collect
from irbl_lib._audit._reader._formatting import without_empty_cells
from irbl_lib._audit._reader._header import HEAD_ROWS, Row, heads_with_header, is_header
from irbl_lib._audit._reader._limits import check_size
from irbl_lib._utils.spreadsheets import Formatted
from irbl_lib._utils.text import fold, listing

_ESCAPE = re.compile("_x(00[01][0-9A-F]|FFF[EF])_")


def read_workbook(
    path: Path, wanted: list[str], sheet: str | None, notes: list[str], formulas: bool = False
) -> Cells:
    """The named sheet, or else the only one that has the wanted columns.

    With ``formulas``, a cell that has one shows it in place of its value.
    """
    with _book(path, formulas) as book:
        chosen = _choose_sheet(book, sheet, wanted, path)
        # A column with no name is part of the table if the header's formatting reaches over it.
        header = next(row for row in _stored(chosen) if is_header(_texts(row), wanted))
        cells = collect(_rows(chosen), path, wanted, notes, header_reach=len(header))
        return replace(cells, sheet=chosen.title)


def with_numbers_and_dates(cells: Cells, path: Path) -> pd.DataFrame:
    """All cells by their rows' numbers, with the type and the format of those that are no text."""
    table = pd.concat(cells.frames())
    values, place = table.to_numpy(copy=True), {row: at for at, row in enumerate(cells.rows)}
    with _book(path, formulas=False) as book:
        for number, row in enumerate(_stored(book[cells.sheet]), start=1):
            for column, cell in enumerate(row[: table.shape[1]] if number in place else ()):
                if not isinstance(cell.value, str | None):
                    values[place[number], column] = Formatted(cell.value, cell.number_format)
    return pd.DataFrame(values, table.index, table.columns, object)


@contextmanager
def _book(path: Path, formulas: bool) -> Iterator[Any]:
    try:
        with _open(path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it cannot keep
            with closing(load_workbook(file, read_only=True, data_only=not formulas)) as book:
                yield book
    except (zipfile.BadZipFile, zlib.error, KeyError, SyntaxError) as error:
        raise ValueError(
            f"{path.name} is damaged, or is not an .xlsx workbook. Save it as CSV or as .xlsx."
        ) from error


def _open(path: Path) -> IO[bytes]:
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(part.file_size for part in archive.infolist()))
        archive.getinfo("[Content_Types].xml")  # a KeyError for any other kind of archive
        return without_empty_cells(archive, path)


def _choose_sheet(book: Any, asked: str | None, wanted: list[str], path: Path) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    titles = [title for title in sheets if asked is None or fold(title) == fold(asked)]
    if not titles:
        raise ValueError(f"{path.name} has no sheet {asked!r}, only {listing(list(sheets))}.")
    heads = {title: list(islice(_rows(sheets[title]), HEAD_ROWS)) for title in titles}
    found = heads_with_header(heads, wanted, path)
    if len(found) > 1:
        raise ValueError(f"Sheets {listing(found)} each hold such a table. Choose one (--sheet).")
    return sheets[found[0]]


def _rows(sheet: Any) -> Iterator[Row]:
    return map(_texts, _stored(sheet))


def _stored(sheet: Any) -> Iterator[Sequence[Any]]:
    """Each row up to its last stored cell, which may hold only a format."""
    sheet.reset_dimensions()  # some programs state them wrongly
    return sheet.iter_rows()


def _texts(row: Sequence[Any]) -> Row:
    """A row up to its last value, without a step for each of the empty cells after it."""
    to_come = sum(map(is_not, row, repeat(EMPTY_CELL)))
    texts, end = [], 0
    for cell in row:
        if to_come == 0:
            break
        to_come -= cell is not EMPTY_CELL
        texts.append(_text(cell))
        end = len(texts) if cell.value is not None else end
    return texts[:end]


def _text(cell: Any) -> str:
    if isinstance(cell.value, str):  # a workbook writes a carriage return as _x000D_
        return cell_text(_ESCAPE.sub(lambda found: chr(int(found[1], 16)), cell.value))
    if type(cell.value) is int and not cell.number_format.strip("0"):  # as a postcode's is 00000
        return str(cell.value).zfill(len(cell.number_format))
    return cell_text(cell.value)
