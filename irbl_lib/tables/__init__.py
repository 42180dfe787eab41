"""Reading a table of labelled rows, as people save them."""

from irbl_lib.tables._features import read_alike as read_alike
from irbl_lib.tables._formats import read_cells as read_cells
from irbl_lib.tables._labels import as_number as as_number
from irbl_lib.tables._labels import label_key as label_key
from irbl_lib.tables._labels import parse_answers as parse_answers
from irbl_lib.tables._limits import MAX_BYTES, MAX_ROWS
from irbl_lib.tables._read import read_more as read_more
from irbl_lib.tables._read import read_table
from irbl_lib.tables._read import read_whole as read_whole
from irbl_lib.tables._workbook import read_workbook as read_workbook

__all__ = ["MAX_BYTES", "MAX_ROWS", "read_table"]
