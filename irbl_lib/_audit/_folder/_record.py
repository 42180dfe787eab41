"""``rounds.json``, format 3. It is written before its sheet, so no sheet lacks its record."""

import base64
import hashlib
import json
import zlib
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from irbl_lib._utils.text import listing, position_of
from irbl_lib._utils.typing import Array

RECORD = "rounds.json"
FORMAT_VERSION = 3
UNDIGESTED = "?"  # a restart in format 1, until the answers that it rests on are read
RECOVER = (
    "add --recover: it finds the sheets' rows in the table by their content, keeps every answer, "
    "and starts a new random sample."
)


class MismatchError(ValueError):
    """The record cannot tie the sheets to the table. ``--recover`` can mend that."""


class OtherLabelsError(MismatchError):
    """The answers may be about another column or other classes, so no row is looked for."""


@dataclass
class Snapshot:
    """The table when a sheet was drawn from it, in the order of its rows."""

    serials: Array
    numbers: Array
    codes: Array  # of the labels, as positions in ``classes``; -1 for none
    classes: list[str]
    renamed: dict[str, str] = field(default_factory=dict)  # today's names; "" for one that is gone

    @classmethod
    def of(cls, serials: Array, labels: pd.Series) -> Self:
        codes, classes = pd.factorize(labels)
        return cls(serials, labels.index.to_numpy(), codes, classes.tolist())

    @property
    def written(self) -> Array:
        """The labels of its time, with "" for none."""
        return np.array([*self.classes, ""], object)[self.codes]

    @property
    def labels(self) -> Array:
        """The same under today's names."""
        names = [self.renamed.get(name, name) for name in self.classes]
        return np.array([*names, ""], object)[self.codes]

    def rename(self, names: dict[str, str]) -> None:
        self.renamed = names | {old: names.get(new, new) for old, new in self.renamed.items()}

    def equals(self, other: "Snapshot") -> bool:
        parts = "serials", "numbers", "written"
        return all(np.array_equal(getattr(self, part), getattr(other, part)) for part in parts)


@dataclass
class Round:
    """One sheet. Lists of rows hold serials."""

    snapshot: int  # its position in the record's list
    asked: list[int]  # in the sheet's order
    numbers: list[int]  # that the sheet shows for those
    columns: list[str]  # as the table named them
    cells: list[list[str]]  # of the rows asked for, so that a deleted row can still teach
    label: str  # the column of labels
    codes: list[str] = field(default_factory=list)  # that tie each line of the sheet to its row
    random: list[int] = field(default_factory=list)  # asked for, and drawn at random
    checked: list[int] = field(default_factory=list)  # drawn at random, and answered before
    again: list[int] = field(default_factory=list)  # asked for a second time
    added: dict[str, int] = field(default_factory=dict)  # by number: answered, and not asked for
    # If the sample before this round was found not to be uniform: a digest of its answers.
    restarts: str = ""
    answered_in: list[str] = field(default_factory=list)  # the files that held answers
    is_inherited: bool = False  # from format 1 or a recovery: what is doubtful in it is only noted

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, self.numbers, self.columns, object)

    def drop(self, columns: list[str]) -> list[str]:
        """Forget these columns' cells. Returns those that it had."""
        had = [name for name in self.columns if position_of(columns, name) is not None]
        kept = self.table.drop(columns=had)
        self.columns, self.cells = kept.columns.tolist(), kept.to_numpy().tolist()
        return had


@dataclass
class Record:
    options: dict[str, Any]  # of the last run, with the table's name
    separator: str  # of its cells, and so of the sheets'
    known_by: list[str]  # the columns of which the keys are made
    has_id: bool  # whether those are the one column that the user named
    keys: Array  # by serial
    ties: Array  # by serial: a few bits of its ignored cells, which tell rows with one key apart
    verified: list[int]  # the rows that the table's own column had verified at the start
    snapshots: list[Snapshot] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)

    @property
    def cells(self) -> pd.DataFrame:
        """Of every row that a sheet has asked for, by serial, as it was last shown."""
        parts = [each.table.set_axis(each.asked) for each in self.rounds if each.asked]
        return pd.concat(parts).groupby(level=0).last().fillna("")

    def as_json(self) -> bytes:
        content = json.loads(json.dumps(asdict(self), default=_packed))
        whole = {"format_version": FORMAT_VERSION, **content, "checksum": _checksum(content)}
        return json.dumps(whole).encode()


def parse(path: Path, stored: bytes) -> dict[str, Any]:
    """The content of a record of any format that this version knows."""
    try:
        content = json.loads(stored)
    except ValueError:
        raise damaged(path, "it is not whole JSON") from None
    require_keys(path, content, ["format_version"])
    if content["format_version"] not in (1, 2, FORMAT_VERSION):
        version = content["format_version"]
        raise ValueError(f"{path} has format version {version}. Upgrade irbl_lib.")
    return content


def checked(path: Path, content: dict[str, Any]) -> dict[str, Any]:
    """The fields of a record of format 2 or later, if they are as they were written."""
    parts = {
        name: part for name, part in content.items() if name not in ("format_version", "checksum")
    }
    if _checksum(parts) != content.get("checksum"):
        raise damaged(path, "it was edited")
    return parts


def from_fields(parts: dict[str, Any]) -> Record:
    parts = parts | {
        "keys": _unpacked(parts["keys"]),
        "ties": _unpacked(parts["ties"]),
        "snapshots": [_snapshot(**each) for each in parts["snapshots"]],
        "rounds": [Round(**each) for each in parts["rounds"]],
    }
    return Record(**parts)


def require_keys(path: Path, content: Any, keys: list[str]) -> None:
    lacking = [key for key in keys if not isinstance(content, dict) or key not in content]
    if lacking:
        raise damaged(path, f"it lacks {listing(lacking)}")


def damaged(path: Path, how: str) -> MismatchError:
    return MismatchError(f"{path} is damaged: {how}. Restore it from a copy, or {RECOVER}")


def _snapshot(serials: str, numbers: str, codes: str, **names: Any) -> Snapshot:
    return Snapshot(_unpacked(serials), _unpacked(numbers), _unpacked(codes), **names)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _packed(values: Array) -> str:
    """Whole numbers as text. Their steps are stored, so that a million row numbers take little."""
    steps = np.diff(values.astype(np.int64), prepend=0).astype("<i8")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def _unpacked(text: str) -> Array:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i8").cumsum()
