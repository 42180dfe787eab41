"""What an audit needs of its labels."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from irbl_lib._utils.labels import (
    BiqualityWarning,
    Labels,
    check_labels,
    check_mask,
    check_order,
    encode_labels,
)
from irbl_lib._utils.rows import n_rows
from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array

MAX_CLASSES = 100  # with more, the column is likely not the labels
_MOSTLY = 0.5  # of the rows: a new label on more of them stands for "unchecked"
_MINUS_ONE = {"-1", "-1.0", "−1"}


class Changes(NamedTuple):
    """What became of a table after its sample was drawn. A folder of sheets knows this."""

    labels: Array  # as the table has them now; those of ``Rows.given`` are from before each check
    is_present: Array  # False on checked rows that were deleted, and still count; they come last
    is_covered: Array  # False on rows that came too late for the sample to speak for them
    queue: Array | None  # the positions outside the sample, in the order in which to draw them


@dataclass(frozen=True)
class Rows:
    """Both labels of each row, as positions in ``classes``; -1 where one is not known."""

    classes: Array
    given: Array
    true: Array
    random: Array  # the verified rows that are a uniform sample
    changes: Changes | None = None

    @property
    def now(self) -> Changes:
        everything = np.ones(len(self.given), bool)
        return self.changes or Changes(self.given, everything, everything, None)

    @property
    def verified(self) -> Array:
        return self.true >= 0

    @property
    def doubtful(self) -> Array:
        """The rows that have a given label and no true one. It does not mean that they look wrong.

        These same rows are "unchecked" in the report's sentences, "unverified" in its error rate,
        and "untrusted" to the estimators.
        """
        return (self.given >= 0) & (self.true < 0)

    @property
    def counted(self) -> Array:
        """The rows of the sample that show both labels."""
        return self.random & (self.given >= 0)

    @property
    def wrong(self) -> Array:
        """Found to be so."""
        return self.verified & (self.given >= 0) & (self.given != self.true)

    @property
    def labels(self) -> Labels:
        """As the biquality estimators see them: one label a row."""
        codes = np.where(self.verified, self.true, self.given)
        return Labels(self.classes, codes, self.verified, self.doubtful)

    def named(self, codes: Array) -> Array:
        """The classes that the codes stand for, and None for -1."""
        if codes.min(initial=0) >= 0:
            return self.classes[codes]
        return np.append(self.classes.astype(object), np.array([None]))[codes]

    def without_sample(self) -> "Rows":
        return replace(self, random=np.zeros_like(self.random))

    def starting_anew(self) -> "Rows":
        """With no sample, and the next one to be drawn from all rows alike."""
        changes = self.now._replace(is_covered=np.ones_like(self.random), queue=None)
        return replace(self.without_sample(), changes=changes)


def trusted_rows(X: Any, y: Any, sample_quality: Any, notes: list[str]) -> Rows:
    """From the call in which a trusted row shows its true label only."""
    check_order(X, y=y, sample_quality=sample_quality)
    with warnings.catch_warnings(record=True, action="always") as caught:
        labels = check_labels(y, sample_quality, n_rows(X))
    _check_classes(labels)
    if not labels.untrusted.any():
        raise ValueError("Every labelled row is trusted, so there is nothing to audit.")
    if labels.trusted.sum() < 2:
        raise ValueError("Only one row is trusted. Verify more: 20 of each class is a fair start.")
    for warning in caught:
        warnings.warn(warning.message, stacklevel=3)
    notes += [str(each.message) for each in caught if each.category is BiqualityWarning]
    given = np.where(labels.untrusted, labels.codes, -1)
    true = np.where(labels.trusted, labels.codes, -1)
    rows = Rows(labels.classes, given, true, labels.trusted)
    _note_minus_one(rows, notes)
    return rows


def verified_rows(X: Any, y: Any, verified: Any, targeted: Any, notes: list[str]) -> Rows:
    """From the call in which every row keeps its given label."""
    if y is None:
        raise ValueError("An audit needs the given labels, and y is None.")
    classes, given, true = _encode_both(column(X, y, "y"), column(X, verified, "verified"))
    chosen = column(X, targeted, "targeted")
    is_targeted = check_mask(np.where(pd.isna(chosen), False, chosen), name="targeted")
    rows = Rows(classes, given, true, (true >= 0) & ~is_targeted)
    _check_classes(rows.labels)
    _check_new_classes(rows, notes)
    _note_minus_one(rows, notes)
    return rows


def column(X: Any, values: Any, name: str) -> Array:
    """One object for each row of X, and None for a gap. A Series may cover only some rows."""
    if values is None:
        return np.full(n_rows(X), None)
    if name != "y" and _covers_some_rows(values, X):
        values = values.astype(object).reindex(X.index)
    check_order(X, **{name: values})
    array = np.asarray(values.to_pylist() if hasattr(values, "to_pylist") else values, dtype=object)
    if array.shape not in ((n_rows(X),), (n_rows(X), 1)):
        raise ValueError(f"X has {n_rows(X)} rows, but {name} has the shape {array.shape}.")
    array = np.where(pd.isna(array), np.array(None), array).ravel()
    return np.where(array == "", np.array(None), array)


def _covers_some_rows(values: Any, X: Any) -> bool:
    if not (isinstance(values, pd.Series) and hasattr(X, "iloc") and len(values) < len(X)):
        return False
    return X.index.is_unique and values.index.is_unique and values.index.isin(X.index).all()


def _encode_both(y: Array, verified: Array) -> tuple[Array, Array, Array]:
    """The classes of the two together, and then the codes of each."""
    if infer_dtype(verified) == "boolean" and infer_dtype(y) != "boolean":
        raise ValueError("verified must hold true labels, and not a mask: try truth.where(mask).")
    both = np.concatenate([y, verified])
    known = ~pd.isna(both)
    if not known.any():
        raise ValueError("No row has a label.")
    codes = np.full(len(both), -1)
    classes, codes[known] = encode_labels(both[known], "y with verified")
    return classes, codes[: len(y)], codes[len(y) :]


def _check_new_classes(rows: Rows, notes: list[str]) -> None:
    """A label that is verified but never given is a new class, or a word for "unchecked"."""
    new = rows.classes[np.setdiff1d(rows.true[rows.verified], rows.given)].tolist()
    if not new:
        return
    if rows.verified.all() and np.isin(rows.classes[rows.true], new).mean() > _MOSTLY:
        raise ValueError(f"verified is mostly {listing(new)}. An unchecked row needs None or NaN.")
    notes.append(
        f"Some answers say {listing(new)}, which no given label does. Each is taken as a new "
        "class; if it is a slip, mend it."
    )


def _note_minus_one(rows: Rows, notes: list[str]) -> None:
    """Many programs write -1 for "no label". It is a class beside +1 alone, or once verified."""
    is_minus_one = np.array([label_text in _MINUS_ONE for label_text in map(str, rows.classes)])
    if (
        len(rows.classes) > 2
        and is_minus_one.any()
        and not is_minus_one[rows.true[rows.verified]].any()
    ):
        notes.append(
            "Took -1 for a class. If it means that a row has no label, empty those cells "
            "(in Python, use None or NaN)."
        )


def _check_classes(labels: Labels) -> None:
    if len(labels.classes) > MAX_CLASSES:
        raise ValueError(
            f"The labels have {len(labels.classes):,} different values, such as "
            f"{listing(labels.classes[:3].tolist())}, and an audit takes at most {MAX_CLASSES} "
            "classes. Is this the column of labels?"
        )
    if np.count_nonzero(np.bincount(labels.codes[labels.labelled]) > 1) < 2:
        raise ValueError(
            "An audit needs two classes with more than one row each. "
            f"The labels are {listing(labels.classes.tolist())}."
        )
