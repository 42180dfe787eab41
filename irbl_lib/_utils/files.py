"""Files that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path, which replaces ``path`` if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_whole(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def set_aside(path: Path, name: str) -> Path:
    """Rename a file within its folder. If the name is taken, a number is added to it."""
    target = path.with_name(name)
    for number in count(2):
        if not target.exists():
            break
        target = path.with_name(f"{Path(name).stem} {number}{Path(name).suffix}")
    return path.rename(target)
