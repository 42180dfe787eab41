"""Groups of columns from which the label was worked out, though none of them is a copy of it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from irbl_lib._audit._columns import Role, numbers, texts
from irbl_lib._utils.typing import Array

VOTES = "the label is the vote of these"
COUNTS = "one for each class, and the label is that of the largest"

_AGREED = 0.99  # of the rows must have a label that the columns put first; a few were mended since
_DECIDED = 0.5  # and so many must have no other class beside it
_MOST_RATERS = 15
_NUMBERING = re.compile(r"\d+|(?<=[\W_])[a-z]$", re.IGNORECASE)  # as in rater_1 and Rater B


class _Fit(NamedTuple):
    """How well a tally gives the labels. Of two that do, the greater is the better."""

    decides: bool
    agreed: float  # the share of labels that it puts first
    alone: float  # the share of rows on which it has no tie


def voted_from(
    table: pd.DataFrame, roles: dict[Any, Role], given: Array, classes: Array
) -> dict[Any, str]:
    """The reason for each such column. ``given`` has the label of each of the table's rows."""
    votes = _votes(table, given, classes)
    groups = _possible_raters(votes, given)
    fits = {tuple(group): _fit(_tally(votes[group], len(classes)), given) for group in groups}
    best = max(fits, key=fits.__getitem__, default=None)
    if best and fits[best].decides:
        return dict.fromkeys(best, VOTES)
    return dict.fromkeys(_counts_by_class(table, roles, given, len(classes)), COUNTS)


def _votes(table: pd.DataFrame, given: Array, classes: Array) -> pd.DataFrame:
    """The columns that hold mostly names or codes of classes, as positions among those; else -1."""
    names = texts(pd.Series(classes))
    position = pd.Series(names.index, names)[~names.duplicated().to_numpy()]
    votes = {}
    for name, column in table.items():
        cells = texts(column)
        said = cells.map(position)
        if not said.count() and cells[cells != ""].nunique() == len(classes):
            coded = pd.crosstab(cells.to_numpy(), given).drop("", errors="ignore").idxmax(axis=1)
            said = cells.map(coded) if coded.is_unique else said
        if said.count() > _DECIDED * (cells != "").sum():
            votes[name] = said.fillna(-1)
    return pd.DataFrame(votes)


def _possible_raters(votes: pd.DataFrame, given: Array) -> Iterator[list[Any]]:
    """Those that are named alike; then the three or more that agree most with the label."""
    if votes.shape[1] < 2:
        return
    stems = [_NUMBERING.sub("", str(name)) for name in votes]
    yield from (list(group) for group in votes.columns.groupby(stems).values() if len(group) > 1)
    agreement = votes.eq(given, axis=0).sum() / (votes >= 0).sum()
    best = agreement.sort_values(ascending=False, kind="stable").index.tolist()[:_MOST_RATERS]
    yield from (best[:count] for count in range(len(best), 2, -1))


def _counts_by_class(
    table: pd.DataFrame, roles: dict[Any, Role], given: Array, n_classes: int
) -> list[Any]:
    """Counts of votes, their shares, or marks of 0 and 1; of which one class may have none."""
    numeric = {
        name: numbers(column, roles[name]) if roles[name].kind == "numbers" else _marks(column)
        for name, column in table.items()
    }
    values = pd.DataFrame(numeric).fillna(0)
    values = values.loc[:, (values.min() >= 0) & (values.std() > 0)]
    if values.shape[1] < 2:
        return []
    lift = (values.groupby(given).mean() - values.mean()) / values.std()
    best = lift.idxmax(axis=1)
    weakest_first = lift.max(axis=1).sort_values().index
    for names in best, best.drop(weakest_first[0]):
        chosen = values[names.unique()]
        is_whole = (chosen % 1 == 0).all(axis=None)
        if names.is_unique and len(names) > 1 and (is_whole or np.ptp(chosen.sum(axis=1)) < 0.05):
            tally = np.zeros((len(given), n_classes))
            tally[:, best.index] = 0.5  # that class wins where no other has a mark
            tally[:, names.index] = chosen
            if _fit(tally, given).decides:
                return names.tolist()
    return []


def _marks(column: pd.Series) -> Array:
    return texts(column).isin(["true", "yes", "y", "x"]).to_numpy(float)


def _tally(votes: pd.DataFrame, n_classes: int) -> Array:
    return (votes.to_numpy()[:, :, None] == np.arange(n_classes)).sum(axis=1)


def _fit(tally: Array, given: Array) -> _Fit:
    is_first = tally == tally.max(axis=1, keepdims=True)
    is_agreed = is_first[np.arange(len(given)), given]
    agreed = pd.Series(is_agreed).groupby(given).mean().mean()  # or a rare class could be missed
    alone = (is_first.sum(axis=1) == 1).mean()
    return _Fit(agreed >= _AGREED and alone > _DECIDED, agreed, alone)
