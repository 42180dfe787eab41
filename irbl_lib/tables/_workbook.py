"""Workbooks in the xlsx format."""

import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import IO, Any

from openpyxl import load_workbook

from irbl_lib._utils.text import fold, listing
from irbl_lib.tables._cells import Cells, cell_text
from irbl_lib.tables._collect import collect
from irbl_lib.tables._formatting import without_empty_cells
from irbl_lib.tables._header import HEAD_ROWS, Row, heads_with_header, is_header
from irbl_lib.tables._limits import check_size


def read_workbook(
    path: Path, wanted: list[str], sheet: str | None, notes: list[str], formulas: bool = False
) -> Cells:
    """The named sheet, or else the only one that has the wanted columns.

    With ``formulas``, a cell that has one shows it in place of its value.
    """
    try:
        with _open(path) as file, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # of styles that it cannot keep
            with closing(load_workbook(file, read_only=True, data_only=not formulas)) as book:
                return _read_sheet(_choose_sheet(book, sheet, wanted, path), path, wanted, notes)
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


def _read_sheet(sheet: Any, path: Path, wanted: list[str], notes: list[str]) -> Cells:
    """A column with no name is part of the table if the header's formatting reaches over it."""
    header = next(values for values in _values(sheet) if is_header(_texts(values), wanted))
    return collect(_rows(sheet), path, wanted, notes, header_reach=len(header))


def _rows(sheet: Any) -> Iterator[Row]:
    return map(_texts, _values(sheet))


def _values(sheet: Any) -> Iterator[Sequence[Any]]:
    """Each row up to its last stored cell, which may hold only a format."""
    sheet.reset_dimensions()  # some programs state them wrongly
    return sheet.iter_rows(values_only=True)


def _texts(values: Sequence[Any]) -> Row:
    """A row up to its last value, without a step for each of the empty cells after it."""
    to_come = len(values) - values.count(None)
    texts = []
    for value in values:
        if to_come == 0:
            break
        texts.append(cell_text(value))
        if value is not None:
            to_come -= 1
    return texts
