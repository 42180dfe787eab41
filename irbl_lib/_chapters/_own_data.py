"""A reader's own table in JupyterLab, where files come and go only through the browser."""

import base64
import io
import json
import zipfile
from dataclasses import replace
from glob import escape as escape_pattern
from pathlib import Path
from typing import Any

from irbl_lib._audit import AuditReport, audit_file
from irbl_lib._chapters._stop import StopError
from irbl_lib._utils.extras import require
from irbl_lib._utils.files import set_aside

_PLACES = (Path(), Path(".."))  # beside the notebook, and the project's top folder
_LARGEST_SENT = 20_000_000  # bytes; a larger file is not put into the page
_USE_THE_BUTTONS = (
    "Give each row's true class with the buttons of the next cell, and then run this cell again. "
    "A round that has no answer yet keeps its rows, even if you change BATCH."
)
_FOLDER_IN_ARCHIVE = "audit"


def audit_own(file: str, label: str, folder: str, **options: Any) -> AuditReport:
    """``audit_file``, after unpacking uploaded work. What a reader can mend takes one line."""
    try:
        _unpack(Path(folder))
        report = audit_file(_find(Path(file)), label, out=folder, **options)
    except (ValueError, OSError, ModuleNotFoundError) as error:
        raise StopError(_for_a_notebook(str(error))) from None
    return _pointing_to_the_buttons(report)


def download_button(file: str, folder: str) -> Any:
    """A button that downloads the table and the folder as they are at that moment."""
    widgets = require("ipywidgets", "widget")
    button, place = widgets.Button(description="Download my work"), widgets.Output()

    def download(_: Any) -> None:
        place.clear_output()
        with place:
            try:
                _send(_packed(_find(Path(file)), Path(folder)), f"{Path(folder).name}.zip")
            except OSError as error:
                print(f"Not downloaded. {error}")

    button.on_click(download)
    return widgets.VBox([button, place])


def _pointing_to_the_buttons(report: AuditReport) -> AuditReport:
    """A reader on Binder has no spreadsheet in which to open the sheet."""
    files = report._details.files
    if not (files and files.sheet):
        return report
    files = files._replace(sheet="the next cell", how_to_fill=_USE_THE_BUTTONS)
    return replace(report, _details=report._details._replace(files=files))


def _find(file: Path) -> Path:
    for place in _PLACES:
        if (place / file.expanduser()).is_file():
            return place / file.expanduser()
    raise FileNotFoundError(
        f"There is no file {str(file)!r} beside this notebook, or in the folder above. Drag it "
        "into the file browser, or change FILE."
    )


def _for_a_notebook(message: str) -> str:
    """The command's advice names its options; the notebook has settings."""
    message = message.replace("another --out", "another FOLDER")
    if "Its header seems to be" in message:
        return f"{message} Change LABEL, or the column that you named, and run all cells again."
    if " --" in message or "(--" in message:
        return f"{message} (Here, write an option such as --id x in this cell, as id='x'.)"
    return message


def _packed(table: Path, folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(table, table.name)
        for path in sorted(folder.iterdir()):
            if path.is_file():
                archive.write(path, f"{_FOLDER_IN_ARCHIVE}/{path.name}")
    return buffer.getvalue()


def _send(content: bytes, name: str) -> None:
    """No link stays in the page: after the next answer, it would download too little."""
    from IPython.display import Javascript, clear_output, display

    if len(content) > _LARGEST_SENT:
        Path("downloads").mkdir(exist_ok=True)
        Path("downloads", name).write_bytes(content)
        print(f"In the file browser, right-click downloads/{name}, and choose Download.")
    else:
        data = base64.b64encode(content).decode()
        link = json.dumps({"download": name, "href": f"data:application/zip;base64,{data}"})
        display(Javascript(f"Object.assign(document.createElement('a'), {link}).click()"))
        clear_output()
        print(f"Your browser is saving {name}.")
    print("After more answers, press the button again.")


def _unpack(folder: Path) -> None:
    """A browser may have named it "audit (1).zip". It is renamed, to be unpacked only once."""
    patterns = [f"{escape_pattern(folder.name)}{end}.zip" for end in ("", " (*)", "(*)")]
    uploads = [path for place in _PLACES for pattern in patterns for path in place.glob(pattern)]
    if not uploads:
        return
    upload, *others = uploads
    if others or folder.exists():
        rival = others[0] if others else f"the folder {folder}"
        raise FileExistsError(
            f"Both {upload} and {rival} hold an audit. In the file browser, rename or delete the "
            "one that you do not want."
        )
    try:
        with zipfile.ZipFile(upload) as archive:
            files = {Path(name): archive.read(name) for name in archive.namelist()}
    except zipfile.BadZipFile:
        raise ValueError(f"{upload} is damaged, or has not finished uploading.") from None
    folder.mkdir(parents=True)
    for path, content in files.items():
        if path.parent.name == _FOLDER_IN_ARCHIVE:
            (folder / path.name).write_bytes(content)
        elif not any((place / path.name).exists() for place in _PLACES):
            Path(path.name).write_bytes(content)
    set_aside(upload, f"unpacked-{upload.name}")
