"""A workbook without the cells that hold only a format.

Colouring whole rows or columns can store millions of empty cells, and openpyxl builds each one.
Cutting them from the XML first takes a small part of that time.
"""

import io
import re
import shutil
import zipfile
from pathlib import Path
from typing import IO

from irbl_lib._audit._reader._limits import check_rows

_BLOCK_BYTES = 1 << 22  # a cell that lies across two blocks just stays
# A cell or a row goes only if the next one states its own place (r="B7"), so nothing shifts.
# A filled row thus keeps its last cell, which says how far a header reaches.
_EMPTY_CELL = rb'<c r="[^>/]*(?:/>|></c>)'
_INNER_EMPTY_CELL = re.compile(_EMPTY_CELL + rb'(?=<c r=")')
_EMPTY_ROW = re.compile(rb'<row r="[^>/]*(?:/>|>(?:' + _EMPTY_CELL + rb')?</row>)(?=<row r=")')
# A row whose last cell has a value, or whose last but one has, before an empty one that stayed.
_FILLED_ROW_END = re.compile(rb"</(?:v|is)></c>(?:" + _EMPTY_CELL + rb")?</row>")


def without_empty_cells(archive: zipfile.ZipFile, path: Path) -> IO[bytes]:
    """A copy in memory. A sheet with too many rows is refused on the way, before it is parsed."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
        for name in set(archive.namelist()):
            with archive.open(name) as source, copy.open(name, "w") as target:
                if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                    _copy_sheet(source, target, path)
                else:
                    shutil.copyfileobj(source, target)
    return buffer


def _copy_sheet(source: IO[bytes], target: IO[bytes], path: Path) -> None:
    filled_rows = 0
    while block := source.read(_BLOCK_BYTES):
        block = _INNER_EMPTY_CELL.sub(b"", block)
        block = _EMPTY_ROW.sub(b"", block)
        filled_rows += len(_FILLED_ROW_END.findall(block))
        check_rows(path, filled_rows - 1)  # one is the header
        target.write(block)
