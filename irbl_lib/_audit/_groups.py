"""The rows that belong together, and must not be split between training and testing."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from irbl_lib._audit._columns import IDENTIFIER, KINDS, Role, columns_of_kind
from irbl_lib._audit._input import Rows
from irbl_lib._utils.typing import Array

_FEWEST_GROUPS = 5  # one for each fold
_NOTED_REPEATS = 0.01  # of the rows: fewer repeats are grouped too, but are not worth a note
_OVER_CHANCE = 3  # rows are copies if they meet so many times as often as chance would have it
# A table with no more distinct rows than this is a handful of categories, whose rows repeat without
# being copies. Holding all rows of a category out together would leave nothing to learn it from.
_FEW_DISTINCT = 40
# When the rows are annotations of fewer items.
_MOSTLY_REPEATED = 0.8  # of the rows
_MOST_LABELS = 20  # of a typical item
_SAME_CELL = 1.05  # values of a column for each item, on average
_MOST_COLUMNS = 100  # that are looked at


def group_rows(
    X: Any, roles: dict[Any, Role], rows: Rows, groups: Array, notes: list[str]
) -> Array:
    """A number for each row, shared by the rows of a user's group, of one item, and by repeats."""
    groupings = [_users_groups(groups)]
    item = _item_column(X, roles, rows.given) if isinstance(X, pd.DataFrame) and roles else None
    if item is not None:
        groupings.append(_users_groups(_hashable(X[item]).to_numpy()))
        notes.append(
            f"The table seems to have a row for each annotation: rows with the same {item!r} are "
            "one item, with several labels. They are held out together, and every count is of "
            "annotations. To audit the items, keep one row for each, with its commonest label."
        )
    repeats = _repeats(X, roles)
    if repeats is not None:
        groupings.append(repeats)
        n_copies = len(repeats) - (repeats.max() + 1)
        if n_copies / len(repeats) > _NOTED_REPEATS:
            notes.append(f"{n_copies:,} rows repeat another, and are held out together with it.")
    count, joined = _join(groupings)
    if count < _FEWEST_GROUPS:
        raise ValueError(f"The rows form only {count} groups, and holding some out takes five.")
    return joined


def _item_column(table: pd.DataFrame, roles: dict[Any, Role], given: Array) -> Any:
    """The column whose every value comes a few times, with most other cells but not one label."""
    sizes = {name: _hashable(table[name]).value_counts() for name in table.columns[:_MOST_COLUMNS]}
    keys = [name for name, counts in sizes.items() if _come_a_few_times(counts, len(table))]
    if not keys:
        return None
    key = max(keys, key=lambda name: len(sizes[name]))
    codes = pd.factorize(_hashable(table[key]))[0]
    varying = [name for name, counts in sizes.items() if 1 < len(counts) < len(table)]
    values_an_item = table[varying].apply(_hashable).groupby(codes).nunique().mean()
    shared = values_an_item.index[values_an_item < _SAME_CELL]
    # A lone number may repeat by chance, as an age does.
    names_an_item = len(shared) > 1 or roles[key].kind in (IDENTIFIER, "text", "vectors")
    has_two_labels = (pd.Series(given)[given >= 0].groupby(codes[given >= 0]).nunique() > 1).any()
    is_item = names_an_item and has_two_labels and len(varying) - len(shared) <= min(len(shared), 2)
    return key if is_item else None


def _come_a_few_times(counts: pd.Series, n_rows: int) -> bool:
    is_mostly_repeated = counts[counts > 1].sum() > _MOSTLY_REPEATED * n_rows
    return len(counts) > _FEW_DISTINCT and is_mostly_repeated and counts.median() <= _MOST_LABELS


def _users_groups(groups: Array) -> Array:
    """A number for each group. A row that has none gets a number of its own."""
    codes = pd.factorize(groups)[0]
    unused = len(codes) + np.arange(len(codes))
    return np.where(codes < 0, unused, codes)


def _join(groupings: list[Array]) -> tuple[int, Array]:
    """How many groups there are, and each row's, if rows that any grouping joins stay together."""
    n_rows = len(groupings[0])
    positions = np.arange(n_rows)
    # A graph in which each grouping links every row to the first row of its group.
    starts = np.tile(positions, len(groupings))
    ends = np.concatenate(
        [pd.Series(positions).groupby(grouping).transform("first") for grouping in groupings]
    )
    graph = sparse.coo_array((np.ones(len(starts), bool), (starts, ends)), shape=(n_rows, n_rows))
    return connected_components(graph, directed=False)


def _repeats(X: Any, roles: dict[Any, Role]) -> Array | None:
    """Equal rows share a number; unless the columns have so few values that rows meet by chance."""
    table = _comparable(X, roles)
    if table is None:
        return None
    hashes = pd.util.hash_pandas_object(table.apply(_hashable), index=False)
    codes, distinct = pd.factorize(hashes)
    if len(distinct) == len(codes) or len(distinct) <= _FEW_DISTINCT:
        return None
    # Chance is reckoned from how the columns combine, which a lone text or number cannot show.
    if table.shape[1] <= 1 and not columns_of_kind(roles, "categories"):
        return codes
    return codes if _meet_more_than_by_chance(table, codes) else None


def _comparable(X: Any, roles: dict[Any, Role]) -> pd.DataFrame | None:
    """A table whose rows are equal where the model's are; None if X has more than two axes."""
    if sparse.issparse(X):
        # One random projection tells rows apart, and needs no dense copy.
        table = pd.DataFrame(X @ np.random.default_rng(0).random(X.shape[1]))
    elif isinstance(X, list | tuple | pd.Series | pd.DataFrame) or np.ndim(X) <= 2:
        table = pd.DataFrame(X, copy=False)
    else:
        return None
    return table[columns_of_kind(roles, *KINDS) or list(table)]


def _meet_more_than_by_chance(table: pd.DataFrame, codes: Array) -> bool:
    """Compare how often two rows are equal with how often independent columns would make them."""
    by_chance = np.prod([_chance_of_equal_cells(column) for _, column in table.items()])
    with_itself = 1 / len(codes)
    seen = np.square(np.bincount(codes) / len(codes)).sum() - with_itself
    return seen > _OVER_CHANCE * by_chance


def _chance_of_equal_cells(column: pd.Series) -> float:
    shares = _hashable(column).value_counts(normalize=True, dropna=False)
    return np.square(shares).sum()


def _hashable(column: pd.Series) -> pd.Series:
    return column.astype(str) if column.dtype == object else column
