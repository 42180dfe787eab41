"""Fits copied from another result folder, and the reason for each that is not."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from irbl_lib._utils.text import listing
from irbl_lib.experiments import _output
from irbl_lib.experiments.grid._comparison import PACKAGE, changed, other_conditions, stale
from irbl_lib.experiments.grid._files_read import FILE
from irbl_lib.experiments.grid._runs import KEY, whole_rows
from irbl_lib.experiments.grid._store import Store, made_with


def borrow(
    store: Store, folder: Path, parts: Mapping[str, Any], keys: Collection[tuple[Any, ...]]
) -> str:
    """Copy those of the grid's fits that this run would compute alike. Returns what to say."""
    lacking = set(keys) - set(store.fits())
    if not lacking:
        return f"All {len(keys):,} fits are done already, so none was needed from {folder}."
    if not all((folder / name).exists() for name in ("runs.csv", "manifest.json")):
        return (
            f"Reused no fit: {folder.absolute()} is no finished result folder, with a runs.csv. "
            f"All {len(lacking):,} fits will be made. If the path is wrong, interrupt the run."
        )
    manifest = _output.read_manifest(folder)
    theirs = manifest["settings"].get("parts", {})
    conditions = other_conditions(manifest["versions"], theirs, parts)
    if conditions:
        return (
            f"Reused no fit from {folder}: it was made with {conditions}, which may give other "
            "results."
        )
    unlike = _unlike(theirs, parts, manifest["versions"]["irbl_lib"])
    runs, _ = whole_rows(folder)
    is_needed = pd.MultiIndex.from_frame(runs[KEY]).isin(lacking)
    copied = runs[~made_with(runs, [*unlike, *(set(theirs) - set(parts))]) & is_needed]
    store.record({name: digest for name, digest in theirs.items() if name.startswith(FILE)})
    store.save_runs(copied)
    n_left = len(lacking) - len(copied)
    count = f"Reused {len(copied):,} fits from {folder}; {n_left:,} are left to make."
    absent = [name for name in parts if name not in theirs and not name.startswith(PACKAGE)]
    return " ".join([count, *_reasons(unlike, absent)])


def _unlike(theirs: Mapping[str, str], parts: Mapping[str, Any], version: str) -> dict[str, str]:
    """For each part that both have, and whose stored fits do not serve: why not."""
    outdated = {name: why for name, why in stale(theirs, parts, version).items() if name in parts}
    return outdated | dict.fromkeys(changed(theirs, parts), "other settings, code or data")


def _reasons(unlike: Mapping[str, str], absent: list[str]) -> list[str]:
    sentences = []
    for reason in dict.fromkeys(unlike.values()):
        names = [name for name in unlike if unlike[name] == reason]
        sentences.append(f"Not reused ({reason}): {listing(names)}.")
    if absent:
        sentences.append(f"Not in that folder: {listing(absent)}.")
    return sentences
