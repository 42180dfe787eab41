"""The audit of a table's labels. Users reach its names at the top of ``irbl_lib``."""

from irbl_lib._audit._file import audit_file
from irbl_lib._audit._folder._widget import check_rows
from irbl_lib._audit._learners import NAMES as LEARNERS
from irbl_lib._audit._reader._limits import MAX_BYTES, MAX_ROWS
from irbl_lib._audit._reader._read import read_table
from irbl_lib._audit._report import AuditReport
from irbl_lib._audit._run import audit

__all__ = [
    "LEARNERS",
    "MAX_BYTES",
    "MAX_ROWS",
    "AuditReport",
    "audit",
    "audit_file",
    "check_rows",
    "read_table",
]
