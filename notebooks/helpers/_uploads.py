"""What a reader drags into JupyterLab: a table, or work that was downloaded earlier."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from irbl_lib._audit._folder._record import RECORD
from irbl_lib._utils.files import set_aside

FOLDER_IN_ARCHIVE = "audit"
_PLACES = (Path(), Path(".."))  # beside the notebook, and the project's top folder
_UNPACKED = "unpacked-"

_Folder = Path | zipfile.Path


def find(file: Path) -> Path:
    for place in _PLACES:
        if (place / file.expanduser()).is_file():
            return place / file.expanduser()
    raise FileNotFoundError(
        f"There is no file {str(file)!r} beside this notebook, or in the folder above. Drag it "
        "into the file browser, or change FILE."
    )


def take_up(table: str, folder: Path) -> None:
    """From a download of this table under any name, or from the folder that Safari makes of one."""
    uploads = [path for path in _candidates(folder) if _is_work_on(table, path)]
    if not uploads:
        return
    upload, *others = uploads
    if others or (folder.exists() and not folder.samefile(upload)):
        rival = others[0] if others else f"the folder {folder}"
        raise FileExistsError(
            f"Both {upload} and {rival} hold an audit. In the file browser, delete the one that "
            "you do not want, or move it into a new folder."
        )
    with _opened(set_aside(upload, _UNPACKED + upload.name)) as work:  # so it is taken up only once
        folder.mkdir(parents=True)
        for path in (work / FOLDER_IN_ARCHIVE).iterdir():
            if path.is_file():
                (folder / path.name).write_bytes(path.read_bytes())
        if not any((place / table).exists() for place in _PLACES):
            Path(table).write_bytes((work / table).read_bytes())


def _candidates(folder: Path) -> Iterator[Path]:
    for path in (path for place in _PLACES for path in sorted(place.iterdir())):
        if path.name.startswith((_UNPACKED, ".")) or path.resolve() == Path.cwd():
            continue
        is_named_so = path.suffix.lower() == ".zip"
        if path.is_dir() or (is_named_so and zipfile.is_zipfile(path)):
            yield path
        elif is_named_so and path.name.startswith(folder.name):
            raise ValueError(f"{path} is damaged, or has not finished uploading.")


def _is_work_on(table: str, path: Path) -> bool:
    with _opened(path) as work:
        return (work / table).exists() and (work / FOLDER_IN_ARCHIVE / RECORD).exists()


@contextmanager
def _opened(path: Path) -> Iterator[_Folder]:
    """Safari's folder may have been zipped again, and is then inside the archive."""
    if path.is_dir():
        yield path
        return
    with zipfile.ZipFile(path) as archive:
        end = f"{FOLDER_IN_ARCHIVE}/{RECORD}"
        tops = [name.removesuffix(end) for name in archive.namelist() if name.endswith(end)]
        yield zipfile.Path(archive, min(tops, default=""))
