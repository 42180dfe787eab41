"""The audit of a reader's own table, in the words of a notebook."""

from pathlib import Path
from typing import Any

from helpers._stop import StopError
from helpers._uploads import find, take_up
from irbl_lib import AuditReport, audit_file


def audit_own(file: str, label: str, folder: str, **options: Any) -> AuditReport:
    """``audit_file``, after unpacking uploaded work. What a reader can mend takes one line."""
    try:
        take_up(Path(file).name, Path(folder))
        return audit_file(find(Path(file)), label, out=folder, **options)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        raise StopError(_for_a_notebook(str(error))) from None


def _for_a_notebook(message: str) -> str:
    """The command's advice names its options; the notebook has settings."""
    message = message.replace("another --out", "another FOLDER")
    if "Its header seems to be" in message:
        return f"{message} Change LABEL, or the column that you named, and run all cells again."
    if " --" in message or "(--" in message:
        return f"{message} (Here, write an option such as --id x in this cell, as id='x'.)"
    return message
