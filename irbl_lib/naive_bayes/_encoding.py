"""From a user's table to numbered values."""

from collections import Counter
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.utils import check_array

from irbl_lib._utils.columns import as_cells, parse_column
from irbl_lib._utils.typing import Array

MOST_WHOLE_NUMBERS = 32  # a numeric column with more distinct values is a measurement
_ROUNDING = 1e-12  # a share of rows that is this close to a quantile has reached it
_NUMERIC = {"integer", "floating", "mixed-integer-float", "decimal"}
_TIMES = {"datetime64", "datetime", "date", "timedelta64", "timedelta", "time"}


@dataclass(frozen=True)
class Attribute:
    """The values that one column took in training, or the edges of its bins."""

    name: Any
    values: list[Any]
    edges: Array | None = None

    @property
    def is_ordered(self) -> bool:
        return self.edges is not None or all(isinstance(value, Real) for value in self.values)

    def encode(self, column: Any) -> Array:
        """The number of each value; -1 where it is missing or was never seen."""
        codes, found = _factorize(column, self.name)
        numbers = self._numbers(found)
        unseen = np.flatnonzero(numbers[:-1] < 0)
        if len(unseen):
            numbers[unseen] = self._by_meaning(found[unseen].tolist())
        return numbers.take(codes)

    def _by_meaning(self, unseen: list[Any]) -> list[int]:
        """The numbers of values that were seen in another spelling, as "1" for 1; or else -1."""
        meanings, asked = [_meaning(each) for each in self.values], list(map(_meaning, unseen))
        kinds = {type(each) for each in meanings}
        for value, meaning in zip(unseen, asked, strict=True):
            # A number among words may be a new category, but not if it is no text at all.
            is_recoded = kinds == {str} and not isinstance(value, str)
            if is_recoded or (kinds == {float} and isinstance(meaning, str)):
                raise ValueError(
                    f"Column {self.name!r} held values such as {self.values[0]!r} in training, and "
                    f"now holds {value!r}. Code it as it was coded then."
                )
        times = Counter(meanings)
        known = {each: number for number, each in enumerate(meanings) if times[each] == 1}
        return [known.get(each, -1) for each in asked]

    def _numbers(self, found: Array) -> Array:
        if self.edges is None:
            known = {value: number for number, value in enumerate(self.values)}
            numbers: Any = [known.get(value, -1) for value in found.tolist()]
        else:
            try:
                numbers = np.searchsorted(self.edges, found.astype(float))
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"Column {self.name!r} held numbers in training, and now does not: {error}."
                ) from error
        return np.append(numbers, -1).astype(np.int32)  # the last entry serves the code -1


def learn(name: Any, column: Any, weight: Array, n_bins: int | None) -> tuple[Attribute, Array]:
    """Decide whether a column is categorical or continuous, and encode it."""
    codes, found = _factorize(column, name)
    kind = None if isinstance(column, pd.Categorical) else pd.api.types.infer_dtype(found)
    if kind in _TIMES:
        raise ValueError(
            f"Column {name!r} holds dates or times. Turn it into numbers or categories, or drop it."
        )
    if n_bins and kind not in (None, *_NUMERIC) and _is_measurement_as_text(found):
        raise ValueError(
            f"Column {name!r} looks like a measurement, but holds text. Convert it with "
            "pandas.to_numeric(column, errors='coerce'), or make it a pandas category."
        )
    if n_bins and kind in _NUMERIC and _is_continuous(found.astype(float), n_bins):
        attribute = _cut_into_bins(name, codes, found, weight, n_bins)
    else:
        key = str if kind not in _NUMERIC and found.dtype == object else None
        attribute = Attribute(name, sorted(found.tolist(), key=key))
    return attribute, attribute._numbers(found).take(codes)


def as_table(X: Any) -> pd.DataFrame | Array:
    """Check the shape, and convert no value."""
    if sparse.issparse(X):
        raise TypeError("Sparse input is not supported: pass X.toarray(), where 0 is a value.")
    if isinstance(X, pd.DataFrame):
        if X.empty:
            raise ValueError(f"X needs at least one row and one column; its shape is {X.shape}.")
        if X.columns.has_duplicates:
            raise ValueError(f"X has two columns named {X.columns[X.columns.duplicated()][0]!r}.")
        return X
    if isinstance(X, list | tuple):  # NumPy would turn NaN beside a string into "nan"
        X = np.array(X, dtype=object)
    return check_array(X, dtype=None, ensure_all_finite=False)


def columns(table: pd.DataFrame | Array) -> list[tuple[Any, Any]]:
    """The name and the values of each column."""
    if not isinstance(table, pd.DataFrame):
        return list(enumerate(table.T))
    return [
        (name, column.to_numpy() if isinstance(column.dtype, np.dtype) else column.array)
        for name, column in table.items()
    ]


def _meaning(value: Any) -> float | str:
    """What stays of a value when a file turns it into text, or changes its case or its spaces."""
    text = str(value).strip().casefold()
    try:
        return float({"true": "1", "false": "0"}.get(text, text))
    except ValueError:
        return text


def _factorize(column: Any, name: Any) -> tuple[Array, Array]:
    try:
        codes, found = pd.factorize(column)
    except TypeError as error:
        raise TypeError(
            f"Column {name!r}: each value of the argument must be a string or a number ({error})."
        ) from error
    return codes, np.asarray(found)


def _cut_into_bins(name: Any, codes: Array, found: Array, weight: Array, n_bins: int) -> Attribute:
    mass = np.bincount(codes + 1, weight, len(found) + 1)[1:]  # of each value; missing ones aside
    edges = _quantiles(found.astype(float), mass, n_bins)
    bins = pd.IntervalIndex.from_breaks([-np.inf, *edges, np.inf])
    return Attribute(name, list(bins), edges)


def _is_continuous(values: Array, n_bins: int) -> bool:
    fractional = bool((values != np.round(values)).any())
    return len(values) > n_bins and (fractional or len(values) > MOST_WHOLE_NUMBERS)


def _is_measurement_as_text(values: Array) -> bool:
    """Many values, nearly all numbers, some fractional. Whole numbers alone may be codes."""
    if len(values) <= MOST_WHOLE_NUMBERS:
        return False
    column = parse_column(as_cells(pd.Series(values)), np.arange(len(values)), "", [])
    return column.kind == "numbers" and all(
        (each % 1 > 0).any() for each in column.readings.values()
    )


def _quantiles(values: Array, mass: Array, n_bins: int) -> Array:
    """The upper edges of all bins but the last. Ties merge bins, and no bin is empty."""
    order = np.argsort(values)
    below = np.cumsum(mass[order]) / mass.sum()
    cuts = np.searchsorted(below, np.arange(1, n_bins) / n_bins - _ROUNDING)
    cuts = np.minimum(cuts, len(values) - 2)  # the last bin keeps the largest value
    edges = values[order][np.unique(cuts)]
    return edges[np.isfinite(edges)]
