"""A digest of each row that survives saving the table in another format.

Keys are stored, so a change to anything here needs a new format version.
"""

import hashlib
from typing import Any

import numpy as np
import pandas as pd

from irbl_lib._audit._reader._features import read_alike
from irbl_lib._audit._reader._labels import label_key
from irbl_lib._audit._reader._read import Table
from irbl_lib._utils.columns import parse_column
from irbl_lib._utils.spreadsheets import cut, unguarded
from irbl_lib._utils.text import MISSING, fold, listing, position_of, rows_named
from irbl_lib._utils.typing import Array

_BITS = 32  # of a fraction that count: about nine digits, where a spreadsheet keeps fifteen
_EXACT = 1e15  # a larger whole number loses digits as a float, so as text it is kept as text
_TIES = 2**16
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying by it loses nothing


def learned_columns(table: Table) -> list[str]:
    """A column with no name is left out: it mostly numbers the rows anew at each saving."""
    return [name for name in dict.fromkeys(table.cells.names) if name in table.data]


def keys_of(table: Table, known_by: list[str], has_id: bool) -> Array:
    if has_id:
        return _id_keys(table, *known_by)
    return combined([of_values(_values_of(table, name)) for name in known_by], len(table.labels))


def ties_of(table: Table) -> Array:
    """So few bits of the ignored cells and the group that they give none of them away."""
    names = [table.cells.names[at] for at in table.roles.ignored] + [table.options.group or ""]
    digests = [of_values(table.written(name)) for name in names if name and not table.options.id]
    return combined(digests, len(table.labels)) % _TIES


def combined(digests: list[Array], n_rows: int) -> Array:
    keys = np.zeros(n_rows, np.uint64)
    for more in digests:
        both = (keys ^ more ^ (more >> np.uint64(32))) * _MULTIPLIER + np.uint64(1)
        keys = both ^ (both >> np.uint64(29))
    return keys.view(np.int64)


def shown_and_present(shown: pd.Series, table: Table, name: str) -> tuple[Array, Array]:
    """Digests of a column's cells as a sheet shows them, and of all that the table has."""
    cells, way = shown.to_numpy(object), table.ways[name]
    if way.kind == "text":
        present = np.array([cut(cell) for cell in table.written(name)], object)
        return of_values(cells), of_values(present)
    read = read_alike(cells, np.arange(len(cells)), way)
    return of_values(read), of_values(_values_of(table, name))


def _id_keys(table: Table, column: str) -> Array:
    cells = table.written(column)
    rows = table.labels.index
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


def _values_of(table: Table, name: str) -> Array:
    """As read: numbers, dates or text."""
    position = position_of(list(table.data), name)
    if position is not None:
        return table.data.iloc[:, position].to_numpy()
    column = parse_column(table.written(name), table.labels.index.to_numpy(), name, [])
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
