"""The audit of a table's labels. Users reach it as ``irbl_lib.audit`` and ``audit_file``.

The other names serve the command, and the benchmark, which runs some steps thousands of times.
"""

from irbl_lib._audit import _counted as counted
from irbl_lib._audit import _suspects as suspects
from irbl_lib._audit._file import audit_file
from irbl_lib._audit._folder._opening import Request
from irbl_lib._audit._folder._rounds import Rounds
from irbl_lib._audit._folder._widget import check_rows
from irbl_lib._audit._held_out import FOLDS, HeldOut, held_out_proba
from irbl_lib._audit._input import Rows
from irbl_lib._audit._learners import NAMES as LEARNERS
from irbl_lib._audit._rates import noise_rates
from irbl_lib._audit._report import AuditReport
from irbl_lib._audit._run import audit

__all__ = [
    "FOLDS",
    "LEARNERS",
    "AuditReport",
    "HeldOut",
    "Request",
    "Rounds",
    "Rows",
    "audit",
    "audit_file",
    "check_rows",
    "counted",
    "held_out_proba",
    "noise_rates",
    "suspects",
]
