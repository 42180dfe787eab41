"""Classes that were renamed, merged or emptied in the table. The answers follow them."""

import numpy as np
import pandas as pd

from irbl_lib._audit._folder._record import Record, Snapshot
from irbl_lib._utils.text import MISSING
from irbl_lib._utils.typing import Array
from irbl_lib.tables import label_key

_FEWEST_ROWS = 3  # that no sheet asked for; fewer may have been corrected one by one
_NEARLY_ALL = 0.9


def new_names(record: Record, now: Snapshot) -> dict[str, str]:
    """For each class that the table has lost, the label that its rows now have; "" for none."""
    asked = [serial for each in record.rounds for serial in each.asked]
    names = {}
    for then in record.snapshots:
        lost = [name for name in then.classes if name not in now.classes]
        if not lost:
            continue
        labels = _labels_now(then, now)
        is_evidence = pd.notna(labels) & ~np.isin(then.serials, asked)
        for name in lost:
            became = pd.Series(labels[is_evidence & (then.labels == name)]).value_counts()
            if became.sum() >= _FEWEST_ROWS and became.iloc[0] >= _NEARLY_ALL * became.sum():
                names[name] = became.index[0]
    return names


def in_todays_names(then: Snapshot, now: Snapshot, names: dict[str, str]) -> Snapshot:
    """A word such as NA may also have been a gap then, and be declared a class now."""
    labels = np.array([names.get(name, name) for name in [*then.classes, ""]], object)[then.codes]
    declared = [name for name in now.classes if label_key(name) in MISSING]
    for name in set(declared) - set(then.classes):
        labels[(labels == "") & (_labels_now(then, now) == name)] = name
    return Snapshot.of(then.serials, pd.Series(labels, then.numbers, object).mask(labels == ""))


def _labels_now(then: Snapshot, now: Snapshot) -> Array:
    """Of the rows that the table had then; NaN for those that are gone."""
    return pd.Series(now.labels, now.serials, object).reindex(then.serials).to_numpy()
