"""``rounds.json``, format 2. It is written before its sheet, so no sheet lacks its record."""

import base64
import hashlib
import json
import zlib
from dataclasses import asdict, dataclass, field, fields
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array

RECORD = "rounds.json"
FORMAT_VERSION = 2
UNDIGESTED = "?"  # a restart in format 1, until the answers that it rests on are read
RECOVER = (
    "add --recover: it finds the sheets' rows in the table by their content, keeps every answer, "
    "and starts a new random sample."
)


class MismatchError(ValueError):
    """The record cannot tie the sheets to the table. ``--recover`` can mend that."""


class OtherLabelsError(MismatchError):
    """The answers may be about another column, so they are not recovered."""


@dataclass
class Snapshot:
    """The table when a sheet was drawn from it, in the order of its rows."""

    serials: Array
    numbers: Array
    codes: Array  # of the labels, as positions in ``classes``; -1 for none
    classes: list[str]

    @classmethod
    def of(cls, serials: Array, labels: pd.Series) -> Self:
        codes, classes = pd.factorize(labels)
        return cls(serials, labels.index.to_numpy(), codes, classes.tolist())

    @property
    def labels(self) -> Array:
        """With "" for none."""
        return np.array([*self.classes, ""], object)[self.codes]

    def equals(self, other: "Snapshot") -> bool:
        parts = "serials", "numbers", "labels"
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
    random: list[int] = field(default_factory=list)  # asked for, and drawn at random
    checked: list[int] = field(default_factory=list)  # drawn at random, and answered before
    again: list[int] = field(default_factory=list)  # asked for a second time
    added: list[int] = field(default_factory=list)  # not asked for, and yet answered
    # If the sample before this round was found not to be uniform: a digest of its answers.
    restarts: str = ""
    answered_in: list[str] = field(default_factory=list)  # the files that held answers
    is_inherited: bool = False  # from format 1 or a recovery: what is doubtful in it is only noted

    @property
    def table(self) -> pd.DataFrame:
        return pd.DataFrame(self.cells, self.numbers, self.columns, object)


@dataclass
class Record:
    file: str  # the table's name
    separator: str  # of its cells, and so of the sheets'
    known_by: list[str]  # the columns of which the keys are made
    has_id: bool  # whether those are the one column that the user named
    keys: Array  # by serial
    verified: list[int]  # the rows that the table's own column had verified at the start
    classes: list[str] = field(default_factory=list)  # that the user has declared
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
    if content["format_version"] not in (1, FORMAT_VERSION):
        version = content["format_version"]
        raise ValueError(f"{path} has format version {version}. Upgrade irbl_lib.")
    return content


def from_content(path: Path, content: dict[str, Any]) -> Record:
    require_keys(path, content, [*_names(Record), "checksum"])
    parts = {name: content[name] for name in _names(Record)}
    if _checksum(parts) != content["checksum"]:
        for each in parts["rounds"] if isinstance(parts["rounds"], list) else []:
            require_keys(path, each, _names(Round))
        raise damaged(path, "it was edited")
    parts["keys"] = _unpacked(parts["keys"])
    parts["snapshots"] = [_snapshot(**each) for each in parts["snapshots"]]
    parts["rounds"] = [Round(**each) for each in parts["rounds"]]
    return Record(**parts)


def require_keys(path: Path, content: Any, keys: list[str]) -> None:
    lacking = [key for key in keys if not isinstance(content, dict) or key not in content]
    if lacking:
        raise damaged(path, f"it lacks {listing(lacking)}")


def damaged(path: Path, how: str) -> MismatchError:
    return MismatchError(f"{path} is damaged: {how}. Restore it from a copy, or {RECOVER}")


def _names(kind: Any) -> list[str]:
    return [each.name for each in fields(kind)]


def _snapshot(serials: str, numbers: str, codes: str, classes: list[str]) -> Snapshot:
    return Snapshot(_unpacked(serials), _unpacked(numbers), _unpacked(codes), classes)


def _checksum(content: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def _packed(values: Array) -> str:
    """Whole numbers as text. Their steps are stored, so that a million row numbers take little."""
    steps = np.diff(values.astype(np.int64), prepend=0).astype("<i8")
    return base64.b64encode(zlib.compress(steps.tobytes())).decode()


def _unpacked(text: str) -> Array:
    return np.frombuffer(zlib.decompress(base64.b64decode(text)), "<i8").cumsum()
