"""Reading a table of labelled rows, as people save them. ``read_table`` is for users."""

from irbl_lib.tables._features import read_alike
from irbl_lib.tables._formats import read_cells
from irbl_lib.tables._labels import as_number, label_key, parse_answers
from irbl_lib.tables._limits import MAX_BYTES, MAX_ROWS
from irbl_lib.tables._more import read_more
from irbl_lib.tables._read import read_table, read_whole
from irbl_lib.tables._workbook import read_workbook

__all__ = [
    "MAX_BYTES",
    "MAX_ROWS",
    "as_number",
    "label_key",
    "parse_answers",
    "read_alike",
    "read_cells",
    "read_more",
    "read_table",
    "read_whole",
    "read_workbook",
]
