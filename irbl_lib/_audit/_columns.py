"""What each column is to an audit: numbers, categories, free text, or something to leave out."""

import re
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from irbl_lib._audit._vectors import holds_vectors
from irbl_lib._utils.columns import as_cells, parse_column, read_as
from irbl_lib._utils.typing import Array

WIDTH = 40  # the most categories that one column tells apart
KINDS = ("numbers", "dates", "categories", "vectors", "text")
IDENTIFIER = "probably an identifier"
_CONSTANT = "the same in every row"
_EMPTY = "no values"

_NOT_TEXT = "biufmM"  # NumPy's kinds of dtype for booleans, numbers, durations and dates
_UNIQUE = 0.9  # distinct texts for each filled cell, above which they are not categories
_PROSE_WORDS = 3  # in a cell on average; shorter texts are taken for names or codes
_TEXTS_READ = 2000  # distinct ones, whose words are counted; this bounds the cost
_FEWEST_COUNTED = 20  # rows: fewer whole numbers may be distinct and rising by chance
_COUNTER_RANGE = 3  # times the rows: measurements in so narrow a range would repeat
_UNSPACED_LETTER = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3040-\u9fff]")
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|guid))$|[a-z](Id|ID)$|^(?i:id)[\W_]")


class Role(NamedTuple):
    kind: str  # one of KINDS, or the reason to leave the column out
    way: str = "."  # how to read numbers or dates that come as text
    stand_in: float = np.nan  # a number that means "missing"

    @classmethod
    def left_out(cls, reason: str) -> "Role":
        """The role of a column that is not used. The reason takes the place of its kind."""
        return cls(kind=reason)


def columns_of_kind(roles: dict[Any, Role], *kinds: str) -> list[Any]:
    """The names of the columns of these kinds, in the table's order."""
    return [name for name, role in roles.items() if role.kind in kinds]


def as_table(X: Any) -> pd.DataFrame:
    """A pandas table from one of pandas, polars or pyarrow, or from an array."""
    names = getattr(X, "column_names", getattr(X, "columns", None))
    if names is not None and not isinstance(X, pd.DataFrame):
        X = {name: np.asarray(X[name]) for name in names}
    table = pd.DataFrame(X, copy=False)
    if table.columns.has_duplicates:
        twice = table.columns[table.columns.duplicated()][0]
        raise ValueError(f"X has several columns named {twice!r}. Rename all but one.")
    return table


def role_of(column: pd.Series, may_identify: bool, is_kept: bool, notes: list[str]) -> Role:
    """A column that the user keeps is never an identifier, and its numbers are all meant."""
    may_identify = may_identify and not is_kept
    is_named_id = may_identify and bool(_ID_NAME.search(str(column.name)))
    if holds_vectors(column):
        return Role("vectors")
    role = _how_to_read(column, notes)
    if role.kind == "text":
        return _role_of_text(column, is_named_id, is_kept)
    values = numbers(column, role)
    known = values[~np.isnan(values)]
    if not len(known):
        return Role.left_out(_EMPTY)
    if len(known) == len(values) and np.ptp(known) == 0:
        return Role.left_out(_CONSTANT)
    if may_identify and role.kind == "numbers" and (known % 1 == 0).all():
        if is_named_id:
            return _role_of_text(column, is_named_id, is_kept)
        if _is_counter(known):
            return Role.left_out(IDENTIFIER)
    stand_in = None if is_kept else _stand_in(known)
    if stand_in is None:
        return role
    count = np.count_nonzero(known == stand_in)
    notes.append(f"Read {stand_in:.0f} as missing in column {column.name!r} ({count:,} rows).")
    return role._replace(stand_in=stand_in)


def numbers(column: pd.Series, role: Role) -> Array:
    """With NaN where there is none. A date is days since 1970, and a duration is seconds."""
    if column.dtype.kind not in _NOT_TEXT:
        column = pd.Series(read_as(as_cells(column), role.kind, role.way))
    if column.dtype.kind == "M":
        column = (column.dt.tz_localize(None) - pd.Timestamp(0).as_unit("s")) / pd.Timedelta(days=1)
    elif types.is_timedelta64_dtype(column):
        column = column.dt.total_seconds()
    values = column.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isinf(values) | (values == role.stand_in), np.nan, values)


def texts(column: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(as_cells(column))
    return pd.Series(np.array([text.strip().casefold() for text in distinct], object)[codes])


def _how_to_read(column: pd.Series, notes: list[str]) -> Role:
    """As numbers, dates or text. Whether text is prose or categories is decided later."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return Role("text")
    if column.dtype.kind == "M":
        return Role("dates", "day first")
    if column.dtype.kind in _NOT_TEXT:
        return Role("numbers")
    found = parse_column(as_cells(column), np.asarray(column.index), column.name, notes)
    if found.example:
        notes.append(f"Column {column.name!r}: took '.' as the decimal mark ({found.example}).")
    return Role(found.kind, next(iter(found.readings)))


def _role_of_text(column: pd.Series, is_named_id: bool, is_kept: bool) -> Role:
    counts = texts(column).value_counts()
    if len(counts) == 1:
        return Role.left_out(_CONSTANT if counts.index[0] else _EMPTY)
    filled = counts.drop("", errors="ignore")
    is_unique = len(filled) > _UNIQUE * filled.sum()
    if not is_unique and len(counts) <= WIDTH:
        return Role("categories")
    if not is_named_id and _is_prose(filled.index):
        return Role("text")
    if is_unique and is_kept:
        return Role("text")
    return Role.left_out(IDENTIFIER) if is_unique or is_named_id else Role("categories")


def _is_prose(distinct: pd.Index) -> bool:
    return bool(np.mean([_words(text) for text in distinct[:_TEXTS_READ]]) >= _PROSE_WORDS)


def _words(text: str) -> float:
    """Chinese, Japanese and Thai put no spaces between words of about two letters."""
    return len(text.split()) + len(_UNSPACED_LETTER.findall(text)) / 2


def _is_counter(values: Array) -> bool:
    """Whole numbers that never repeat, and either only rise or lie too close to be measured."""
    if len(values) < _FEWEST_COUNTED or len(pd.unique(values)) < len(values):
        return False
    return bool((np.diff(values) > 0).all() or np.ptp(values) < _COUNTER_RANGE * len(values))


def _stand_in(values: Array) -> float | None:
    """A number of nines, such as -9999, far from all others or alone in being negative."""
    for extreme in values.min(), values.max():
        if not re.fullmatch(r"-?99+\.0", str(extreme)):
            continue
        rest = values[values != extreme]
        if not len(rest):
            continue
        is_far = np.abs(rest - extreme).min() > np.ptp(rest) > 0
        if is_far or extreme < 0 <= rest.min():
            return float(extreme)
    return None
