"""The folder's files: which are sheets, and who may write."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

READABLE = {".csv", ".tsv", ".txt", ".xlsx"}
UNREADABLE = {".ods", ".xls", ".numbers"}
UNUSED = "unused-"  # before the name of a sheet of an audit that was given up with no answer
_ROUND = re.compile(r"(?<![a-z])round[-_ ]?(\d+)", re.IGNORECASE)
_LOCK = ".lock"
_PATIENCE = 60  # seconds; a run holds the lock only while it writes


def tables_in(folder: Path, inputs: list[Path]) -> list[Path]:
    """The files that could be sheets. Spreadsheets mark their own locks with a dot or a tilde."""
    if not folder.is_dir():
        return []
    return [
        path
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in READABLE | UNREADABLE
        and not path.name.startswith((".", "~"))
        and path.is_file()
        and not any(each.exists() and path.samefile(each) for each in inputs)
    ]


def sheets_in(folder: Path, inputs: list[Path]) -> dict[int, list[Path]]:
    """By round, its sheets and their copies, such as "round-1 (2).csv" or "Done round 1.xlsx"."""
    sheets: dict[int, list[Path]] = {}
    for path in tables_in(folder, inputs):
        named = _ROUND.search(path.stem)
        if named and not path.name.startswith(UNUSED):
            sheets.setdefault(int(named[1]), []).append(path)
    return sheets


def has_a_sheets_name(path: Path) -> bool:
    return bool(re.fullmatch(r"round-\d+\.(csv|xlsx)", path.name, re.IGNORECASE))


def sheet_path(folder: Path, number: int, suffix: str) -> Path:
    return folder / f"round-{number}{suffix}"


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.exists() else None


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """One writer at a time. The system frees the lock of a run that was killed."""
    lock = FileLock(folder / _LOCK, timeout=_PATIENCE)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise TimeoutError(f"Another run is writing to {folder}. Try again when it ends.") from None
    except OSError as error:
        raise cannot_write(folder, error) from error
    try:
        yield
    finally:
        lock.release()


def cannot_write(path: Path, error: OSError) -> OSError:
    return type(error)(
        f"Cannot write {path} ({error.strerror or error}). If it is open in another program, close "
        "it, and run the audit again. No answer is lost."
    )
