"""A result folder's checkpoint: an SQLite file, to which each cell is committed as it ends."""

import os
import sqlite3
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from irbl_lib.experiments import _output
from irbl_lib.experiments._output import FORMAT_VERSION, check_format, read_manifest, write_csv
from irbl_lib.experiments.grid._comparison import changed, other_conditions, stale
from irbl_lib.experiments.grid._files_read import FILE, changed_files
from irbl_lib.experiments.grid._fingerprint import CODE_HASH, describe, fits
from irbl_lib.experiments.grid._runs import KEY, MEASURES, SCORES, whole_rows

_KEY = ", ".join(KEY)
# The measures have a table of their own, so that a checkpoint which lacks them opens as it is.
_SCHEMA = f"""
    BEGIN EXCLUSIVE;
    CREATE TABLE IF NOT EXISTS parts (name TEXT PRIMARY KEY, description TEXT);
    CREATE TABLE IF NOT EXISTS fits ({_KEY}, {", ".join(SCORES)}, PRIMARY KEY ({_KEY}));
    CREATE TABLE IF NOT EXISTS measures ({_KEY}, {", ".join(MEASURES)}, PRIMARY KEY ({_KEY}));
    CREATE TABLE IF NOT EXISTS pieces (name TEXT PRIMARY KEY, version TEXT, content TEXT);
    PRAGMA user_version = {FORMAT_VERSION};
    COMMIT;
"""


class Store:
    """Every fit ever finished in a folder, and a description of each part that made them."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self._connection, self._folder = connection, folder

    def claim(self, parts: Mapping[str, Any]) -> None:
        """Record the parts; or refuse, if the folder's fits were made in another way."""
        known, now = self._parts_in_use(), _output.versions()
        before = dict(each.split() for each in known.pop("versions", _text(now)).split(", "))
        conditions = other_conditions(before, known, parts)
        if conditions:
            raise ValueError(
                f"{self._folder} holds results made with {conditions}. Fits made now might not "
                "compare with those. Go back to what you had, or choose another folder; read_runs "
                "still opens this one."
            )
        for name in changed(known, parts):
            self._check_unchanged(name, known[name], parts[name])
        reasons = stale(known, parts, before["irbl_lib"])
        if reasons:
            self._set_aside(reasons, before["irbl_lib"])
        self.record({name: describe(part) for name, part in parts.items()})
        self.record({"versions": _text(now)})  # what is left, this version computes alike

    def record(self, described: Mapping[str, str]) -> None:
        with self._connection:
            self._connection.executemany("REPLACE INTO parts VALUES (?, ?)", described.items())

    def files(self) -> dict[str, str]:
        """As parts, those that the fits have read."""
        query = "SELECT * FROM parts WHERE name LIKE ? ORDER BY name"
        return dict(self._connection.execute(query, [f"{FILE}%"]))

    def adopt(self, folder: Path) -> None:
        """Take over the folder's own ``runs.csv``."""
        manifest, (runs, fault) = read_manifest(folder), whole_rows(folder)
        if fault:
            warnings.warn(f"{fault} The lost fits are computed again.", stacklevel=4)
        self.record(manifest["settings"].get("parts", {}))
        self.record({"versions": _text(manifest["versions"])})
        self.save_runs(runs)

    def save(self, rows: Iterable[tuple[Any, ...]]) -> None:
        """Commit all of the rows or none. Each holds a key, its scores and its measures."""
        end_of_key, end_of_scores = len(KEY), len(KEY + SCORES)
        with self._connection:
            for row in rows:
                fit, measures = row[:end_of_scores], row[:end_of_key] + row[end_of_scores:]
                self._connection.execute("REPLACE INTO fits VALUES (?,?,?,?,?,?,?,?,?)", fit)
                self._connection.execute(
                    "REPLACE INTO measures VALUES (?,?,?,?,?,?,?,?,?)", measures
                )

    def save_runs(self, runs: pd.DataFrame) -> None:
        rows = runs.reindex(columns=KEY + SCORES + MEASURES).astype(object)
        self.save(rows.where(rows.notna(), None).itertuples(index=False))

    def fits(self) -> dict[tuple[Any, ...], tuple[Any, ...]]:
        rows = self._connection.execute(f"SELECT * FROM fits LEFT JOIN measures USING ({_KEY})")
        return {row[: len(KEY)]: row[len(KEY) :] for row in rows}

    def pieces(self, versions: str) -> dict[str, str]:
        """The tables, by name, that were made with these versions and the files as they are."""
        if changed_files(self.files()):
            with self._connection:
                self._connection.execute("DELETE FROM pieces")
                self._connection.execute("DELETE FROM parts")
        query = "SELECT name, content FROM pieces WHERE version = ?"
        return dict(self._connection.execute(query, [versions]))

    def save_piece(self, name: str, versions: str, table: str) -> None:
        with self._connection:
            self._connection.execute("REPLACE INTO pieces VALUES (?,?,?)", (name, versions, table))

    def _check_unchanged(self, name: str, stored: str, part: Any) -> None:
        """Refuse a part that its stored description does not fit, unless that is just older."""
        if fits(stored, part, follows_helpers=False):
            warnings.warn(
                f"The {name} calls helpers in your other modules, and {self._folder} is too old to "
                "have recorded them. Its fits are reused: if you have edited a helper since they "
                "were made, choose another folder.",
                stacklevel=5,
            )
            return
        now = describe(part)
        is_code_alone = CODE_HASH.sub("", stored) == CODE_HASH.sub("", now)
        cause = " Its code has changed, or a helper or a global value that it uses."
        raise ValueError(
            f"{self._folder} holds results made with another {name}: {stored}, and now {now}."
            f"{cause if is_code_alone else ''} Choose another folder or another "
            "name, or delete that folder."
        )

    def _set_aside(self, why: Mapping[str, str], version: str) -> None:
        runs = pd.read_sql("SELECT rowid, * FROM fits", self._connection, index_col="rowid")
        runs, path = runs[made_with(runs, why)], self._folder / f"stale-{version}.csv"
        reasons = "; ".join(f"{name}: {reason}" for name, reason in why.items())
        warnings.warn(
            f"{len(runs):,} fits of irbl_lib {version} in {self._folder} are stale ({reasons}). "
            f"They are moved to {path.name}, and computed again when a grid needs them.",
            stacklevel=5,
        )
        write_csv(pd.concat([pd.read_csv(path), runs]) if path.exists() else runs, path)
        with self._connection:
            self._connection.executemany("DELETE FROM fits WHERE rowid = ?", zip(runs.index))

    def _parts_in_use(self) -> dict[str, str]:
        """A method that has only ever failed may be mended under the same name."""
        query = """
            SELECT * FROM parts WHERE name IN (
                SELECT 'method ' || method FROM fits UNION SELECT 'noise ' || noise FROM fits
                UNION SELECT 'data set ' || dataset FROM fits
                UNION SELECT 'columns of ' || dataset FROM fits
                UNION SELECT 'learner' FROM fits UNION SELECT 'versions' FROM fits)
            OR (name LIKE 'package %' OR name LIKE 'file %') AND EXISTS (SELECT * FROM fits)
        """
        return dict(self._connection.execute(query))


def made_with(runs: pd.DataFrame, parts: Collection[str]) -> pd.Series:
    kinds = {"method": "method ", "noise": "noise ", "dataset": "data set "}
    named = pd.DataFrame({column: kind + runs[column] for column, kind in kinds.items()})
    named["columns"] = "columns of " + runs["dataset"]
    return named.isin(list(parts)).any(axis=1) | ("learner" in parts)


def _text(versions: Mapping[str, str]) -> str:
    return ", ".join(f"{name} {number}" for name, number in versions.items())


@contextmanager
def open_store(folder: Path | None) -> Iterator[Store]:
    """Lock a folder's checkpoint, which the system unlocks however the process ends."""
    path = Path(":memory:") if folder is None else folder / "checkpoint.sqlite"
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=1)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            (found,) = connection.execute("PRAGMA user_version").fetchone()
            check_format(found or FORMAT_VERSION, path.parent)
            connection.executescript(_SCHEMA)
            yield Store(connection, path.parent)
    except sqlite3.Error as error:
        if error.sqlite_errorname == "SQLITE_BUSY":
            advice = "Another run is using this folder: wait for it, or choose another."
        elif error.sqlite_errorname in ("SQLITE_NOTADB", "SQLITE_CORRUPT"):
            advice = "Delete that file: the run will go on from runs.csv, if there is one."
        elif not all(os.access(each, os.W_OK) for each in (path.parent, path) if each.exists()):
            advice = "The folder or that file is read-only: make it writable, or work in a copy."
        else:
            advice = "Is the disk full? Finished cells are kept, and the same command goes on."
        raise OSError(f"Could not use {path}: {error}. {advice}") from error
