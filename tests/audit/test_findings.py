"""What is made of the probabilities: labels to condemn, an overall rate, and rows to check."""

import numpy as np
import pytest

from irbl_lib._audit import _judging
from irbl_lib._audit._batch import choose_batch
from irbl_lib._audit._findings import Findings
from irbl_lib._audit._input import Rows


@pytest.mark.parametrize(("doubt", "is_first"), [(0.75, True), (0.65, False)])
def test_a_row_of_unsure_class_goes_before_a_likelier_error_but_not_a_far_likelier(doubt, is_first):
    # All are labelled 0. Row 0 is wrong nine times in ten, and then of class 1. Row 1 is wrong
    # less often, and then of any class.
    posterior = np.tile([1.0, 0, 0, 0, 0], (100, 1))
    posterior[0] = [0.1, 0.9, 0, 0, 0]
    posterior[1] = [1 - doubt, *[doubt / 4] * 4]
    checked = np.arange(100) >= 90
    rows = Rows(
        np.arange(5), np.zeros(100, int), np.where(checked, 0, -1), checked, np.zeros(100, bool)
    )
    found = Findings(rows, posterior, None, None, None, {}, None, False, None, None, False)
    targeted = choose_batch(found, 1 - posterior[:, 0], size=2, seed=0)
    assert targeted.index[targeted].tolist() == [1 if is_first else 0]


def is_condemned(doubt, mends):
    """A label beside verified rows on which the model found an error, and broke nothing."""
    true = np.array([-1] + [1] * mends)
    rows = Rows(np.arange(2), np.zeros(len(true), int), true, true >= 0, np.zeros(len(true), bool))
    posterior = np.tile([1 - doubt, doubt], (len(true), 1))
    may_be = _judging._may_be_condemned(posterior, rows)
    return may_be[0] and _judging._is_contradicted(posterior, rows)[0]


def test_suggestions_are_followed_once_luck_hardly_explains_their_record():
    # A coin is right twice running one time in four, and three times running one time in eight.
    assert not is_condemned(0.9, mends=2)
    assert is_condemned(0.9, mends=3)


def test_a_label_is_condemned_only_on_clearly_more_than_even_odds():
    assert not is_condemned(0.55, mends=10)
    assert is_condemned(0.65, mends=10)
