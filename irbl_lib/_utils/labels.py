"""Checks of the labels and of the mask that says which are trusted."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils import assert_all_finite, column_or_1d
from sklearn.utils.multiclass import check_classification_targets

from irbl_lib._utils.text import listing
from irbl_lib._utils.typing import Array
from irbl_lib._utils.warnings import warn_user

FEW = 5  # a class with fewer trusted rows cannot appear in each of five folds
_MANY = 50  # classes; of fewer, most may well have a single row


class BiqualityWarning(UserWarning):
    """The fit went on, but some labels are missing or a class has few trusted rows."""


@dataclass(frozen=True)
class Labels:
    """Checked labels. ``trusted`` and ``untrusted`` are masks.

    A row that has no label, or a weight of 0, is in neither.
    """

    classes: Array
    codes: Array  # positions in ``classes``, and -1 for no label
    trusted: Array
    untrusted: Array
    sample_weight: Array | None = None  # the user's

    @property
    def labelled(self) -> Array:
        return self.trusted | self.untrusted

    @property
    def trusted_counts(self) -> Array:
        return np.bincount(self.codes[self.trusted], minlength=len(self.classes))

    @property
    def unverified(self) -> Array:
        """Which classes no trusted row has."""
        return self.trusted_counts == 0

    @property
    def weight(self) -> Array:
        """The user's weight of each row; 1 if there is none."""
        return np.ones(len(self.codes)) if self.sample_weight is None else self.sample_weight

    def relative_weight(self, rows: Array) -> Array:
        """The weights of some rows, with a mean of 1: as evidence, ten heavy rows are still ten."""
        weight = self.weight[rows]
        return weight / weight.mean() if len(weight) else weight

    def shares(self, rows: Array) -> Array:
        """Each label's share of the weight of some labelled rows."""
        totals = np.bincount(self.codes[rows], self.weight[rows], len(self.classes))
        return totals / totals.sum()

    def on(self, rows: Array) -> "Labels":
        """The same for some of the rows, with every class kept."""
        weight = None if self.sample_weight is None else self.sample_weight[rows]
        return Labels(
            self.classes, self.codes[rows], self.trusted[rows], self.untrusted[rows], weight
        )

    def of(self, rows: Array) -> Array:
        """The labels of some labelled rows."""
        return self.classes[self.codes[rows]]


def check_mask(
    sample_quality: Any, n_rows: int | None = None, name: str = "sample_quality"
) -> Array:
    """``sample_quality`` as booleans."""
    if sample_quality is None:
        raise ValueError(
            "sample_quality is missing. Say which rows are trusted: "
            "fit(X, y, sample_quality=mask), with 1 or True for a trusted row."
        )
    mask = np.asarray(sample_quality)
    if mask.ndim != 1 or n_rows not in (None, len(mask)):
        raise ValueError(
            "sample_quality must have one value for each row"
            f"{'' if n_rows is None else f' (length {n_rows})'}; its shape is {mask.shape}."
        )
    if mask.dtype != bool:
        valid = pd.Series(mask, dtype=object if mask.dtype.kind in "US" else None).isin([0, 1])
        if not valid.all():
            row = int(valid.argmin())
            raise ValueError(
                f"{name} must hold only 0 and 1, or False and True; "
                f"at position {row} it holds {mask[row : row + 1].tolist()[0]!r}."
            )
    return mask.astype(bool)


def check_order(X: Any, **columns: Any) -> None:
    """Rows are matched by position, which is surely a mistake if the indexes say otherwise."""
    for name, values in columns.items():
        comparable = hasattr(X, "iloc") and isinstance(values, pd.Series) and len(values) == len(X)
        if comparable and not values.index.equals(X.index) and values.index.isin(X.index).all():
            raise ValueError(
                f"{name} and X have their rows in different orders. Pass {name}.loc[X.index], "
                "or an array in the order of X."
            )


def check_labels(
    y: Any, sample_quality: Any, n_rows: int, sample_weight: Array | None = None
) -> Labels:
    """Check ``y`` and the mask against each other, and warn of what the user should know.

    A row of weight 0 is taken to be absent, whatever its label.
    """
    y = _one_label_a_row(y, n_rows)
    present = np.ones(n_rows, dtype=bool) if sample_weight is None else sample_weight > 0
    trusted = check_mask(sample_quality, n_rows)
    if not trusted.any():
        raise ValueError("sample_quality marks no trusted rows; at least one is needed.")
    trusted &= present
    if not trusted.any():
        raise ValueError("Every trusted row has a sample_weight of 0; at least one must count.")
    missing = pd.isna(y) & present
    if (trusted & missing).any():
        raise ValueError(
            f"The trusted row at position {(trusted & missing).argmax()} has no label. "
            "Label it, or mark it untrusted."
        )
    classes, codes = _encode_some(y, present & ~missing)
    labels = Labels(classes, codes, trusted, (codes >= 0) & ~trusted, sample_weight)
    _warn(labels, int(missing.sum()))
    return labels


def check_untrusted_labels(y: Any, n_rows: int, sample_weight: Array | None) -> Labels:
    """The same where no row is trusted."""
    y = _one_label_a_row(y, n_rows)
    present = np.ones(n_rows, dtype=bool) if sample_weight is None else sample_weight > 0
    missing = pd.isna(y) & present
    if not (present & ~missing).any():
        raise ValueError("No row has a label: y holds only None or NaN.")
    classes, codes = _encode_some(y, present & ~missing)
    if missing.any() and len(classes) == 1:
        raise ValueError(
            f"y holds only one class, {classes[0]}, and rows with no label. For positive and "
            "unlabelled rows, write 1 and 0, and pass known_rates=(0.0, None)."
        )
    if len(classes) == 1 and not present.all():
        raise ValueError("The rows with a sample_weight above 0 hold only one class.")
    if missing.any():
        message = f"{missing.sum()} rows have no label, and are left out of the fit."
        warn_user(message, BiqualityWarning)
    return Labels(classes, codes, np.zeros(n_rows, dtype=bool), codes >= 0, sample_weight)


def _encode_some(y: Array, labelled: Array) -> tuple[Array, Array]:
    n_rows = len(y)
    codes = np.full(n_rows, -1)
    classes, codes[labelled] = encode_labels(y[labelled])
    if len(classes) > max(_MANY, np.count_nonzero(labelled) / 2):
        raise ValueError(
            f"y has {len(classes):,} different values in {n_rows:,} rows, such as "
            f"{listing(classes[:3].tolist())}. Is it an identifier, and not the labels?"
        )
    return classes, codes


def _one_label_a_row(y: Any, n_rows: int) -> Array:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None.")
    # Without dtype=object, NumPy would read a NaN among strings as the label "nan".
    y = np.asarray(y, dtype=object if isinstance(y, list | tuple) else None)
    y = y if y.ndim == 1 else column_or_1d(y, warn=True)
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(y)} labels.")
    return y


def deal(strata: Array, n_folds: int, rng: np.random.Generator | None) -> Array:
    """Each row's fold: the rows are dealt like cards, one class after another.

    Unlike ``StratifiedKFold``, this takes classes of any size.
    """
    order = np.arange(len(strata)) if rng is None else rng.permutation(len(strata))
    fold = np.empty(len(strata), dtype=int)
    fold[order[strata[order].argsort(kind="stable")]] = np.arange(len(strata)) % n_folds
    return fold


def deal_groups(strata: Array, groups: Array, n_folds: int, rng: np.random.Generator) -> Array:
    """As :func:`deal`, with each group in one fold. Its stratum is the highest of its rows'."""
    return deal(pd.Series(strata).groupby(groups).max().to_numpy(), n_folds, rng)[groups]


def encode_labels(y: Array, name: str = "y") -> tuple[Array, Array]:
    if y.dtype.kind in "biu":
        classes = np.unique(y, return_counts=True)[0]  # with counts NumPy sorts: 10x faster
        return classes, classes.searchsorted(y)
    codes, found = pd.factorize(y)
    if found.dtype == object:
        if len({isinstance(label, str) for label in found}) > 1:
            raise ValueError(f"{name} mixes strings and numbers: {found[:10].tolist()}.")
        found = pd.Series(found, dtype=object).infer_objects().to_numpy()
    if found.dtype.kind == "f":
        assert_all_finite(found, input_name="y")
    check_classification_targets(found.repeat(3))  # repeated, lest it be taken for a regression
    classes, order = np.unique(found, return_inverse=True)
    return classes, order[codes]


def _warn(labels: Labels, n_unlabelled: int) -> None:
    notes = []
    if n_unlabelled:
        notes.append(f"{n_unlabelled} untrusted rows have no label, and are left out of the fit.")
    if labels.untrusted.any():
        notes += _thinly_trusted(labels)
    if notes:
        warnings.warn(" ".join(notes), BiqualityWarning, stacklevel=5)


def _thinly_trusted(labels: Labels) -> list[str]:
    """Sentences on the classes that have no trusted row, and on those that have few."""
    notes = []
    absent = labels.classes[labels.unverified].tolist()
    if absent:
        notes.append(
            f"No trusted row has class {listing(absent, 20)}, so those labels go "
            "unchecked: a model that uses untrusted labels takes them as they are, and a "
            "trusted-only model never predicts them."
        )
    counts = zip(labels.classes.tolist(), labels.trusted_counts, strict=True)
    scarce = [f"{name!r} has {count}" for name, count in counts if 0 < count < FEW]
    if scarce:
        notes.append(
            f"Few trusted rows: class {', '.join(scarce)}. What is learned from fewer than "
            f"{FEW} is unreliable."
        )
    return notes
