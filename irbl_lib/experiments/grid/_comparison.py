"""Whether what a folder holds is what this run would compute."""

from collections.abc import Mapping
from typing import Any

from irbl_lib.experiments import _output
from irbl_lib.experiments.grid._files_read import changed_files
from irbl_lib.experiments.grid._fingerprint import describe, fits, has_own_code, reached
from irbl_lib.experiments.grid._owner import module_of, package_of
from irbl_lib.experiments.grid._stale import is_older, stale_parts, with_new_defaults

PACKAGE = "package "  # begins the name of a part that is a version


def changed(known: Mapping[str, str], parts: Mapping[str, Any]) -> list[str]:
    """The parts whose names meant something else."""
    return [name for name, part in parts.items() if name in known and not fits(known[name], part)]


def stale(known: Mapping[str, str], parts: Mapping[str, Any], made_with: str) -> dict[str, str]:
    """The parts that this version of the library computes otherwise, and why."""
    now = {name: describe(part) for name, part in parts.items()}
    with_calls = {
        name: f"{text}; calls {_library_names(parts.get(name))}" if has_own_code(text) else text
        for name, text in known.items()
    }
    return with_new_defaults(known, now) | stale_parts(made_with, with_calls)


def other_conditions(
    versions: Mapping[str, str], known: Mapping[str, str], parts: Mapping[str, Any]
) -> str:
    """The packages and files that differ, in words; any of the fits may rest on them.

    Python's version changes no fit, and this library's older ones are judged by :func:`stale`.
    """
    now = _output.versions()
    pairs = {name: (versions.get(name), now[name]) for name in now if name != "python"}
    if is_older(versions["irbl_lib"], now["irbl_lib"]):
        del pairs["irbl_lib"]
    for name in changed(known, parts):
        if name.startswith(PACKAGE):
            pairs[name.removeprefix(PACKAGE)] = (known[name].strip("'"), parts[name])
    found = [f"{name} {was} (you have {new})" for name, (was, new) in pairs.items() if was != new]
    if versions["irbl_lib"] != now["irbl_lib"] and "+" in versions["irbl_lib"] + now["irbl_lib"]:
        found[0] += ", where a plus marks a library whose code was edited"
    return ", ".join(found + [f"other contents of {path}" for path in changed_files(known)])


def _library_names(part: Any) -> str:
    ours = [each for each in reached(part) if package_of(module_of(each)) == "irbl_lib"]
    return " ".join(each.__name__ for each in ours)
