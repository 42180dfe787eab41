"""The scores that a user may choose, and the decision rule that suits each."""

import numpy as np

from irbl_lib._utils.typing import Array

# Deciding by P(class | x) / P(class) ** power is best for the first two. Macro F1 lies between.
POWERS = {"accuracy": 0.0, "balanced_accuracy": 1.0, "f1_macro": 0.5}


def check_scoring(scoring: str, also: tuple[str, ...] = ()) -> None:
    choices = [*POWERS, *also]
    if scoring not in choices:
        raise ValueError(f"The score must be one of {', '.join(choices)}; not {scoring!r}.")


def tilt(counts: Array, scoring: str) -> Array:
    """What each class's probability is multiplied by before the largest is picked."""
    return (counts + 1.0) ** -POWERS[scoring]


def score_of(tables: Array, scoring: str) -> Array:
    """From counts of shape (..., 3, n_classes): right, true and predicted rows of each class."""
    right, true, predicted = np.moveaxis(tables, -2, 0)
    if scoring == "accuracy":
        return right.sum(axis=-1) / true.sum(axis=-1)
    each = right / true if scoring == "balanced_accuracy" else 2 * right / (true + predicted)
    return each.mean(axis=-1)
