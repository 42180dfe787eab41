"""Files come to JupyterLab and leave it only through the browser: finding, packing, unpacking."""

import base64
import io
import json
import zipfile
from glob import escape as escape_pattern
from pathlib import Path
from typing import Any

from irbl_lib._utils.extras import require
from irbl_lib._utils.files import set_aside

_PLACES = (Path(), Path(".."))  # beside the notebook, and the project's top folder
_LARGEST_SENT = 20_000_000  # bytes; a larger file is not put into the page
_FOLDER_IN_ARCHIVE = "audit"


def find(file: Path) -> Path:
    for place in _PLACES:
        if (place / file.expanduser()).is_file():
            return place / file.expanduser()
    raise FileNotFoundError(
        f"There is no file {str(file)!r} beside this notebook, or in the folder above. Drag it "
        "into the file browser, or change FILE."
    )


def download_button(file: str, folder: str) -> Any:
    """A button that downloads the table and the folder as they are at that moment."""
    widgets = require("ipywidgets", "widget")
    button, place = widgets.Button(description="Download my work"), widgets.Output()

    def download(_: Any) -> None:
        place.clear_output()
        with place:
            try:
                _send(_packed(find(Path(file)), Path(folder)), f"{Path(folder).name}.zip")
            except OSError as error:
                print(f"Not downloaded. {error}")

    button.on_click(download)
    return widgets.VBox([button, place])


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


def unpack(folder: Path) -> None:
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
