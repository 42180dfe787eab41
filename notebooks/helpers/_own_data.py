"""The audit of a reader's own table, in the words of a notebook."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from helpers._stop import StopError
from helpers._transfer import find, unpack
from irbl_lib import AuditReport, audit_file

_USE_THE_BUTTONS = (
    "Give each row's true class with the buttons of the next cell, and then run this cell again. "
    "A round that has no answer yet keeps its rows, even if you change BATCH."
)


def audit_own(file: str, label: str, folder: str, **options: Any) -> AuditReport:
    """``audit_file``, after unpacking uploaded work. What a reader can mend takes one line."""
    try:
        unpack(Path(folder))
        report = audit_file(find(Path(file)), label, out=folder, **options)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        raise StopError(_for_a_notebook(str(error))) from None
    return _pointing_to_the_buttons(report)


def _pointing_to_the_buttons(report: AuditReport) -> AuditReport:
    """A reader on Binder has no spreadsheet in which to open the sheet."""
    files = report._details.files
    if not (files and files.sheet):
        return report
    files = files._replace(sheet="the next cell", how_to_fill=_USE_THE_BUTTONS)
    return replace(report, _details=report._details._replace(files=files))


def _for_a_notebook(message: str) -> str:
    """The command's advice names its options; the notebook has settings."""
    message = message.replace("another --out", "another FOLDER")
    if "Its header seems to be" in message:
        return f"{message} Change LABEL, or the column that you named, and run all cells again."
    if " --" in message or "(--" in message:
        return f"{message} (Here, write an option such as --id x in this cell, as id='x'.)"
    return message
