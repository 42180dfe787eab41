"""The files that a study leaves. Each appears whole or not at all."""

import hashlib
import json
import platform
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from irbl_lib._utils.files import replacing, write_whole
from irbl_lib.experiments._edition import edition

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMAT_VERSION = 1


def write_text(text: str, path: Path) -> None:
    write_whole(path, text.encode())


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """Write the columns, without the index, to six significant digits."""
    write_text(frame.to_csv(index=False, float_format="%.6g", lineterminator="\n"), path)


def write_table(table: pd.DataFrame, stem: Path, caption: str, digits: int = 2) -> None:
    """Write a table, with its named index, as CSV, Markdown and LaTeX."""
    flat = table.reset_index()
    write_csv(flat, stem.with_suffix(".csv"))
    markdown = flat.to_markdown(index=False, floatfmt=f".{digits}f")
    write_text(f"{caption}\n\n{markdown}\n", stem.with_suffix(".md"))
    latex = flat.to_latex(index=False, float_format=f"%.{digits}f", escape=True, na_rep="--")
    write_text(f"% {caption}\n{latex}", stem.with_suffix(".tex"))


def write_figure(figure: "Figure", stem: Path) -> None:
    """Write a figure as PNG and PDF."""
    for kind, metadata in {"png": None, "pdf": {"CreationDate": None}}.items():
        with replacing(stem.with_suffix(f".{kind}")) as partial:
            figure.savefig(partial, format=kind, dpi=150, metadata=metadata)


def write_manifest(out: Path, settings: Mapping[str, Any], data: Mapping[str, str]) -> None:
    """Record what made the folder: settings, a hash of each data set, and package versions."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "settings": settings,
        "data": data,
        "versions": versions(),
    }
    write_text(json.dumps(manifest, indent=1, ensure_ascii=False) + "\n", out / "manifest.json")


def read_manifest(folder: Path) -> dict[str, Any]:
    path = folder / "manifest.json"
    try:
        manifest = json.loads(path.read_text(encoding="utf-8"))
        found = manifest["format_version"]
    except FileNotFoundError as error:
        raise ValueError(f"{folder} is not a result folder: it has no manifest.json.") from error
    except (ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} is not a manifest of irbl_lib's results.") from error
    check_format(found, folder)
    return manifest


def check_format(found: int, folder: Path) -> None:
    if found != FORMAT_VERSION:
        raise ValueError(
            f"{folder} holds results in format version {found}, and this irbl_lib reads version "
            f"{FORMAT_VERSION}. Upgrade irbl_lib, or choose another folder."
        )


def versions() -> dict[str, str]:
    packages = {
        name: version(name) for name in ("numpy", "scipy", "pandas", "scikit-learn", "numba")
    }
    return {"irbl_lib": edition(), "python": platform.python_version(), **packages}


def frame_hash(*frames: pd.DataFrame | pd.Series) -> str:
    """A hash of the values of small tables, for a manifest."""
    text = "".join(frame.to_csv(index=False, lineterminator="\n") for frame in frames)
    return hashlib.sha256(text.encode()).hexdigest()
