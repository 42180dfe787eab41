"""The report's files. They are replaced all together or not at all, and never after an edit."""

import hashlib
import json
import shutil
from contextlib import suppress
from pathlib import Path

from irbl_lib._audit._folder._files import cannot_write
from irbl_lib._utils.files import set_aside, write_whole
from irbl_lib._utils.spreadsheets import Writers

_DIGESTS = ".outputs.json"  # of the files as they were written, by name
_STAGE = ".outputs.partial"


def free_names(folder: Path, names: list[str], is_new_audit: bool) -> dict[str, str]:
    """The name under which to write each. A file that was there before the audit keeps its own."""
    digests, chosen = _stored_digests(folder), {}
    for name in names:
        other = f"{Path(name).stem} (audit){Path(name).suffix}"
        is_taken = is_new_audit and name not in digests and (folder / name).exists()
        chosen[name] = other if is_taken or other in digests else name
    return chosen


def keep_edited(folder: Path, names: list[str], notes: list[str]) -> None:
    """Copy each file that is not as it was written, since it may hold answers or notes."""
    digests = _stored_digests(folder)
    for path in (folder / name for name in names):
        if not path.exists() or _digest(path) in digests.get(path.name, []):
            continue
        copy = path.with_name(f".{path.name}.partial")
        try:
            shutil.copyfile(path, copy)
        except OSError as error:
            copy.unlink(missing_ok=True)
            raise cannot_write(path, error) from error
        kept = set_aside(copy, f"{path.stem} (kept){path.suffix}")
        edited = "was edited" if path.name in digests else "may have been edited"
        notes.append(
            f"{path.name} {edited}, and is kept as {kept.name!r}. Answers typed there do not "
            "count: copy them to a column of the table, and name it with --verified."
        )


def write_all(folder: Path, writers: Writers) -> None:
    """Call it under the lock, after ``keep_edited``."""
    stage = folder / _STAGE
    for leftover in folder.glob(".*.partial"):  # of a run that was killed
        if leftover.is_file():
            leftover.unlink()
    try:
        _stage(stage, folder, writers)
        _note_digests(folder, stage, list(writers))
        _replace_all(folder, stage, list(writers))
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _stage(stage: Path, folder: Path, writers: Writers) -> None:
    shutil.rmtree(stage, ignore_errors=True)
    for name, write in writers.items():
        try:
            write(stage / f"{name}.new")
            if (folder / name).exists():
                shutil.copyfile(folder / name, stage / f"{name}.old")
        except OSError as error:
            raise cannot_write(folder / name, error) from error


def _note_digests(folder: Path, stage: Path, names: list[str]) -> None:
    """Of the old file and the new, so that neither seems edited if the run ends between them."""
    digests = _stored_digests(folder)
    for name in names:
        digests[name] = [_digest(path) for path in stage.glob(f"{name}.*")]
    write_whole(folder / _DIGESTS, json.dumps(digests).encode())


def _replace_all(folder: Path, stage: Path, names: list[str]) -> None:
    for n_replaced, name in enumerate(names):
        try:
            (stage / f"{name}.new").replace(folder / name)
        except OSError as error:
            for earlier in names[:n_replaced]:
                _put_back(stage / f"{earlier}.old", folder / earlier)
            raise cannot_write(folder / name, error) from error


def _put_back(old: Path, path: Path) -> None:
    if old.exists():
        old.replace(path)
    else:
        path.unlink()


def _stored_digests(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _DIGESTS).read_bytes()))
    return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
