"""Which reader a file needs, told by its first bytes and not by its name."""

import re
from pathlib import Path

from irbl_lib._audit._reader._cells import Cells
from irbl_lib._audit._reader._delimited import read_delimited
from irbl_lib._audit._reader._limits import check_size
from irbl_lib._audit._reader._parquet import read_parquet
from irbl_lib._audit._reader._workbook import read_workbook

_SIGNATURE_BYTES = 64  # enough for each of those below
_WORKBOOK = b"PK\x03\x04"  # a zip archive
_PARQUET = b"PAR1"
_JSON = re.compile(rb'(\xef\xbb\xbf)?[\s\[]*\{\s*"')
_OTHER_FORMATS = {
    b"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    b"\x1f\x8b": "compressed",
    b"\xfd7zXZ": "compressed",
    b"%PDF": "a PDF file",
}


def read_cells(
    path: Path, wanted: list[str], sheet: str | None, encoding: str | None, notes: list[str]
) -> Cells:
    """The cells of a workbook, a Parquet file or a text file, under the ``wanted`` names' row."""
    if not path.is_file():
        raise FileNotFoundError(f"There is no file {path}.")
    check_size(path, path.stat().st_size)
    with path.open("rb") as file:
        start = file.read(_SIGNATURE_BYTES)
    if not start:
        raise ValueError(f"{path.name} is empty.")
    for signature, kind in _OTHER_FORMATS.items():
        if start.startswith(signature):
            raise ValueError(f"{path.name} is {kind}. Save it as CSV or as a plain .xlsx workbook.")
    if _JSON.match(start):
        raise ValueError(
            f"{path.name} is JSON or JSON Lines. Save it as CSV: in pandas, with "
            "read_json(file, lines=True).to_csv(new_file, index=False)."
        )
    if start.startswith(_WORKBOOK):
        return read_workbook(path, wanted, sheet, notes)
    if sheet is not None:
        raise ValueError(f"{path.name} is no workbook, so it has no sheet {sheet!r}.")
    if start.startswith(_PARQUET):
        return read_parquet(path, wanted, notes)
    return read_delimited(path, wanted, encoding, notes)
