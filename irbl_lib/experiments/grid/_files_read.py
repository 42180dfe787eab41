"""The files that a user's own code reads while it runs, such as a list of weights.

Python reports each file that it opens. One that a compiled library opens for itself goes unseen.
"""

import hashlib
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from irbl_lib.experiments.grid._owner import is_installed

FILE = "file "  # begins the name of such a part
_CODE = (".py", ".pyc", ".nbc", ".nbi")  # which a description covers
_SYSTEM = ("/proc/", "/sys/", "/dev/")
_watches: list[dict[str, bool]] = []  # by path, whether it has only ever been read


@contextmanager
def files_read(is_watching: bool) -> Iterator[dict[str, str]]:
    """After the block: as parts, the hash of each file that it read and did not write."""
    found: dict[str, str] = {}
    if not is_watching:
        yield found
        return
    _start_listening()
    _watches.append({})
    try:
        yield found
    finally:
        opened = _watches.pop()
    inputs = [path for path, is_only_read in opened.items() if is_only_read and _is_data(path)]
    found |= {FILE + path: _digest(path) for path in inputs}


def changed_files(parts: Mapping[str, str]) -> list[str]:
    """One that is gone is not among them: whatever still needs it will fail."""
    files = {name.removeprefix(FILE): was for name, was in parts.items() if name.startswith(FILE)}
    return [path for path, was in files.items() if Path(path).is_file() and _digest(path) != was]


@cache
def _start_listening() -> None:
    sys.addaudithook(_listen)  # for good: Python cannot take a hook away


def _listen(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open" and _watches and not isinstance(arguments[0], int):
        path, is_read = os.fsdecode(arguments[0]), not arguments[2] & (os.O_WRONLY | os.O_RDWR)
        _watches[-1][path] = is_read and _watches[-1].get(path, True)


def _is_data(path: str) -> bool:
    is_other = path.endswith(_CODE) or path.startswith(_SYSTEM) or is_installed(Path(path))
    return Path(path).is_file() and not is_other


def _digest(path: str) -> str:
    status = Path(path).stat()
    return _digest_as_of(Path(path).resolve(), status.st_mtime_ns, status.st_size)


@lru_cache
def _digest_as_of(path: Path, *_: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
