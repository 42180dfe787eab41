"""A reader's work leaves JupyterLab through the browser, as one file."""

import base64
import io
import json
import uuid
import zipfile
from pathlib import Path
from typing import Any

from helpers._uploads import FOLDER_IN_ARCHIVE, find
from irbl_lib._audit._file import run
from irbl_lib._audit._options import Options
from irbl_lib._utils.extras import require

_PART = 2_000_000  # bytes. A message of over 10 MB would drop the connection to the kernel.
_RECEIVE = """{
    const { key, place, count, data, name } = %s;
    const parts = (window[key] ??= []);
    parts[place] = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
    if (Object.keys(parts).length == count) {
        const href = URL.createObjectURL(new Blob(parts, { type: "application/zip" }));
        Object.assign(document.createElement("a"), { download: name, href }).click();
        delete window[key];
    }
}"""


def download_button(file: str, label: str, folder: str) -> Any:
    """A button that downloads the table and the folder, with every answer so far in the results."""
    widgets = require("ipywidgets", "widget")
    button, place = widgets.Button(description="Download my work"), widgets.Output()

    def download(_: Any) -> None:
        place.clear_output()
        with place:
            print("Adding your latest answers to the results…")
            try:
                table, name = find(Path(file)), f"{Path(folder).name}.zip"
                outcome = _renew(table, label, Path(folder))
                _send(_packed(table, Path(folder)), name)
                print(f"Your browser is saving {name}. {outcome}")
            except OSError as error:
                print(f"Not downloaded. {error}")

    button.on_click(download)
    return widgets.VBox([button, place])


def _renew(table: Path, label: str, folder: Path) -> str:
    """The answers must get out even if the audit cannot run."""
    try:
        run(Options(table, label, folder), begins_a_round=False)
    except (ValueError, OSError) as error:
        return f"It has all of your answers, but its corrected table lacks the latest. {error}"
    return "After more answers, press the button again."


def _packed(table: Path, folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(table, table.name)
        for path in sorted(folder.iterdir()):
            if path.is_file():
                archive.write(path, f"{FOLDER_IN_ARCHIVE}/{path.name}")
    return buffer.getvalue()


def _send(content: bytes, name: str) -> None:
    """No link stays in the page: after the next answer, it would download too little."""
    from IPython.display import Javascript, clear_output, display

    starts = range(0, len(content), _PART)
    whole = {"key": str(uuid.uuid4()), "count": len(starts), "name": name}
    for place, start in enumerate(starts):
        data = base64.b64encode(content[start : start + _PART]).decode()
        display(Javascript(_RECEIVE % json.dumps(whole | {"place": place, "data": data})))
        clear_output()
