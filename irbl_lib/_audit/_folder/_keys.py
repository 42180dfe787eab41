"""A digest of each row that survives saving the table in another format.

Keys are stored, so a change to anything here needs a new format version.
"""

import hashlib
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import Bunch

from irbl_lib._utils.columns import parse_column
from irbl_lib._utils.spreadsheets import unguarded
from irbl_lib._utils.text import MISSING, fold, listing, rows_named
from irbl_lib._utils.typing import Array
from irbl_lib.tables import label_key, read_alike

_BITS = 32  # of a fraction that count: about nine digits, where a spreadsheet keeps fifteen
_EXACT = 1e15  # a larger whole number loses digits as a float, so as text it is kept as text
_UNCUT = 15_000  # characters; a sheet may have cut a longer text
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


def columns_that_tell_rows_apart(table: Bunch) -> list[str]:
    """The columns that are learned from; and the ignored ones too, if some rows need them.

    A column with no name is left out: it mostly numbers the rows anew each time they are saved.
    """
    named = [name for name in dict.fromkeys(table.cells.names) if name]
    others = [name for name in named if name not in (table.target.name, table.trusted.name)]
    learned = [name for name in others if name in table.data]
    return learned if pd.Index(content_keys(table, learned)).is_unique else others


def content_keys(table: Bunch, columns: list[str]) -> Array:
    keys = np.zeros(len(table.target), np.uint64)
    for name in columns:
        keys = mixed(keys, of_values(values_of(table, name)))
    return keys.view(np.int64)


def comparable_keys(table: Bunch, shown: pd.DataFrame) -> tuple[Array, Array] | None:
    """Of rows as a sheet shows them, and of the table's, from the columns that both have."""
    keys, names = np.zeros(len(shown), np.uint64), []
    for name, way in table.ways.items():
        position = position_of(shown.columns.tolist(), name)
        cells = None if position is None else shown.iloc[:, position].to_numpy(object)
        if cells is None or max(map(len, cells)) > _UNCUT:
            continue
        values = cells if way.kind == "text" else read_alike(cells, np.arange(len(cells)), way)
        keys = mixed(keys, of_values(values))
        names.append(name)
    return (keys.view(np.int64), content_keys(table, names)) if names else None


def id_keys(table: Bunch, column: str) -> Array:
    cells = cells_of(table, column)
    rows = table.target.index
    keys = of_identifiers(cells)
    is_empty = keys == of_identifiers(np.array([""], object))
    if is_empty.any():
        raise ValueError(
            f"Column {column!r} must identify each row, and is empty in "
            f"{rows_named(rows[is_empty].tolist())}. Fill it in."
        )
    is_repeat = pd.Index(keys).duplicated()
    if is_repeat.any():
        raise ValueError(
            f"Column {column!r} must identify each row, and repeats {listing(cells[is_repeat], 3)} "
            f"in {rows_named(rows[is_repeat].tolist())}. Give each row a value of its own."
        )
    return keys


def of_identifiers(cells: Array) -> Array:
    return _of_texts([label_key(cell) for cell in cells]).view(np.int64)


def of_values(values: Array) -> Array:
    """A number has one digest, whether its column was read as numbers or as text."""
    if values.dtype.kind == "f":
        return _of_numbers(values)
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    texts = [_plain(value) for value in distinct]
    numbers = np.asarray(pd.to_numeric(pd.Series(texts, dtype=object), errors="coerce"), float)
    is_number = (np.abs(numbers) < _EXACT) | (np.array(texts, object) == "")
    return np.where(is_number, _of_numbers(numbers), _of_texts(texts))[codes]


def mixed(keys: Array, more: Array) -> Array:
    both = (keys ^ more ^ (more >> np.uint64(32))) * _MULTIPLIER + np.uint64(1)
    return both ^ (both >> np.uint64(29))


def position_of(names: list[str], name: str) -> int | None:
    """Of the first column with that name."""
    return next((at for at, each in enumerate(names) if fold(each) == fold(name)), None)


def cells_of(table: Bunch, name: str) -> Array:
    """As written, on the rows that the audit has."""
    cells = table.cells.column(position_of(table.cells.names, name))
    return cells[np.isin(table.cells.rows, table.target.index)]


def values_of(table: Bunch, name: str) -> Array:
    """As read: numbers, dates or text."""
    position = position_of(list(table.data), name)
    if position is not None:
        return table.data.iloc[:, position].to_numpy()
    column = parse_column(cells_of(table, name), table.target.index.to_numpy(), name, [])
    return next(iter(column.readings.values()))


def _plain(value: Any) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, np.datetime64 | pd.Timestamp):
        return pd.Timestamp(value).isoformat(" ").removesuffix(" 00:00:00")
    text = fold(unguarded(str(value)))
    return "" if text in MISSING else text


def _of_numbers(values: Array) -> Array:
    fraction, exponent = np.frexp(values)
    rounded = np.ldexp(np.round(np.ldexp(fraction, _BITS)), exponent - _BITS)
    kept = np.where(values == np.round(values), values, rounded) + 0.0  # which makes -0 into 0
    return np.where(np.isnan(kept), np.inf, kept).view(np.uint64)


def _of_texts(texts: list[str]) -> Array:
    digests = (hashlib.blake2b(text.encode(errors="replace"), digest_size=8) for text in texts)
    return np.frombuffer(b"".join(each.digest() for each in digests), "<u8")
