"""What an audit needs of its labels."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from irbl_lib._utils.labels import Labels, check_order, encode_labels
from irbl_lib._utils.rows import n_rows
from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array

POSITION = "position"  # of a row in X, by which it is known if the index repeats
MAX_CLASSES = 100  # with more, the column is likely not the labels
_MOSTLY = 0.5  # of the rows: a new label on more of them stands for "unchecked"
_PART = re.compile(r"""[^\s#|;,+&/'"\[\]](?:[^#|;,+&/'"\[\]]*[^\s#|;,+&/'"\[\]])?""")
_DECIMAL = re.compile(r"[-+]?\d+,\d+")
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
    trusted: Array  # the verified rows whose first label is lost; no sample draws or counts them
    changes: Changes | None = None

    @property
    def now(self) -> Changes:
        everything = np.ones(len(self.given), bool)
        labels = np.where(self.trusted, self.true, self.given)
        return self.changes or Changes(labels, everything, everything, None)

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


def checked_rows(
    given: Array, answers: Array, is_targeted: Array, is_trusted: Array, notes: list[str]
) -> Rows:
    """From each row's two labels, with None where one is not known."""
    if (is_trusted & pd.isna(answers)).any():
        raise ValueError(
            f"The trusted row at position {(is_trusted & pd.isna(answers)).argmax()} has no label. "
            "Label it, or mark it untrusted."
        )
    if is_trusted.any() and pd.isna(given).all():
        raise ValueError("Every labelled row is trusted, so there is nothing to audit.")
    classes, given, true = _encode_both(given, answers)
    rows = Rows(classes, given, true, (true >= 0) & ~is_targeted & ~is_trusted, is_trusted)
    _check_classes(rows.labels)
    _check_new_classes(rows, notes)
    _note_minus_one(rows, notes)
    return rows


def check_one_label_a_row(labels: Array, declared: Iterable[str] = ()) -> None:
    """Such as a#b, beside a and b or beside b#a. ``declared`` classes are taken as they are."""
    if any(isinstance(label, list | tuple | set | np.ndarray) for label in labels):
        raise ValueError("Some rows have a list of labels. An audit takes one label a row.")
    texts = [label for label in pd.unique(labels) if isinstance(label, str)]
    parts = {text: frozenset(_PART.findall(text.casefold())) for text in texts}
    orders = Counter(parts.values())
    joined = [
        text
        for text, own in parts.items()
        if len(own) > 1 and text not in declared and not _DECIMAL.fullmatch(text)
        if orders[own] > 1 or _are_classes(own, orders, text)
    ]
    if joined:
        raise ValueError(
            f"Some cells hold several labels, such as {listing(joined, 3)}, and an audit takes one "
            "label a row. Audit each label by itself, as a column of yes and no. If those are "
            "classes of their own, rename them, or name each with --class."
        )


def _are_classes(parts: frozenset[str], labels: Counter[frozenset[str]], text: str) -> bool:
    """A comma or a slash may be part of a name, so there each part must also stand alone."""
    stand_alone = [frozenset([part]) in labels for part in parts]
    return any(stand_alone) if set(text) & set("#|;") else all(stand_alone)


def column(X: Any, values: Any, name: str) -> Array:
    """One object for each row of X, and None for a gap. A Series may cover only some rows."""
    if values is None:
        return np.full(n_rows(X), None)
    if name != "y" and isinstance(values, pd.Series) and len(values) < n_rows(X):
        values = _on_all_rows(values.astype(object), X, name)
    check_order(X, **{name: values})
    array = np.asarray(values.to_pylist() if hasattr(values, "to_pylist") else values, dtype=object)
    if array.shape not in ((n_rows(X),), (n_rows(X), 1)):
        raise ValueError(f"X has {n_rows(X)} rows, but {name} has the shape {array.shape}.")
    array = np.where(pd.isna(array), np.array(None), array).ravel()
    return np.where(array == "", np.array(None), array)


def _on_all_rows(values: pd.Series, X: Any, name: str) -> pd.Series:
    if values.index.name == POSITION and values.index.isin(range(n_rows(X))).all():
        return values.reindex(range(n_rows(X))).set_axis(getattr(X, "axes", [range(n_rows(X))])[0])
    if hasattr(X, "iloc") and X.index.has_duplicates:
        raise ValueError(
            f"The index of X repeats, so it cannot say which rows {name} is about. Index {name} by "
            f"the column {POSITION!r} of the batch."
        )
    is_part = hasattr(X, "iloc") and values.index.is_unique and values.index.isin(X.index).all()
    return values.reindex(X.index) if is_part else values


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
    is_verified = is_minus_one[rows.true[rows.verified]].any()
    if len(rows.classes) > 2 and is_minus_one.any() and not is_verified:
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
