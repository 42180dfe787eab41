"""Which columns are left out and which rows are grouped, on either side of each boundary."""

import numpy as np
import pandas as pd
import pytest

from irbl_lib._audit._columns import Role
from irbl_lib._audit._groups import group_rows
from irbl_lib._audit._input import Rows
from irbl_lib._audit._leaks import COPIES_LABELS, FOLLOWS_ORDER, MARKS_VERIFIED, leaks
from irbl_lib._audit._table import Settings, features

CLASSES = np.array(["cat", "dog"], dtype=object)
CODES = np.array(["p", "q"], dtype=object)
ROW = np.arange(1000)
GIVEN = ROW % 2


def rows_of(given, true=None):
    true = np.full(len(given), -1) if true is None else true
    return Rows(CLASSES, given, true, true >= 0, np.zeros(len(true), bool))


def reason(cells, given, true=None, kind="categories"):
    found = leaks(pd.DataFrame({"x": cells}), {"x": Role(kind)}, rows_of(given, true))
    return found.get("x", "")


@pytest.mark.parametrize(("n_rows", "expected"), [(14, ""), (28, COPIES_LABELS)])
def test_a_handful_of_rows_cannot_show_a_copy(n_rows, expected):
    assert reason(CODES[GIVEN[:n_rows]], GIVEN[:n_rows]) == expected


@pytest.mark.parametrize(("misses", "expected"), [(36, COPIES_LABELS), (70, "")])
def test_a_copy_misses_far_fewer_labels_than_the_500_that_guessing_does(misses, expected):
    assert reason(CODES[GIVEN ^ (misses > ROW)], GIVEN) == expected


@pytest.mark.parametrize(
    ("spellings", "expected"), [(2, COPIES_LABELS), (6, COPIES_LABELS), (7, "")]
)
def test_an_exact_copy_may_have_a_dozen_values(spellings, expected):
    assert reason(ROW % (2 * spellings), GIVEN, kind="numbers") == expected
    assert reason(ROW % (2 * spellings), GIVEN, kind="categories") == expected


@pytest.mark.parametrize(("filled", "expected"), [(600, COPIES_LABELS), (400, "")])
def test_a_mostly_empty_column_is_no_copy(filled, expected):
    assert reason(np.where(filled > ROW, CODES[GIVEN], None), GIVEN) == expected


@pytest.mark.parametrize(("swaps", "expected"), [(35, FOLLOWS_ORDER), (70, "")])
def test_a_column_follows_the_order_though_a_few_rows_are_out_of_place(swaps, expected):
    time = ROW.astype(float)
    time[1 : 10 * swaps : 10] -= 1.5  # each makes one step of the 999 go down
    assert reason(time, np.sort(GIVEN), kind="numbers") == expected
    assert reason(-time, np.sort(GIVEN), kind="numbers") == expected
    assert reason(time, GIVEN, kind="numbers") == ""


def test_a_column_that_only_verified_rows_fill_is_left_out():
    checked = ROW < 100
    assert reason(np.where(checked, "Ann", None), GIVEN, np.where(checked, GIVEN, -1)) == (
        MARKS_VERIFIED
    )


@pytest.mark.parametrize(("n_unchecked", "expected"), [(19, ""), (20, MARKS_VERIFIED)])
def test_twenty_unchecked_rows_can_show_that_only_verified_rows_are_filled(n_unchecked, expected):
    checked = n_unchecked <= ROW
    assert reason(np.where(checked, "Ann", None), GIVEN, np.where(checked, GIVEN, -1)) == expected


def good_column(missed_verified):
    """It misses 19 of 1,000 unchecked labels, 60% of them cats, and some of 100 verified ones."""
    position = np.arange(1100)
    labels = (position % 5 >= 3).astype(int)
    is_missed = (position < 19) | (position >= 1100 - missed_verified)
    return labels ^ is_missed, labels, np.where(position >= 1000, labels, -1)


@pytest.mark.parametrize(("missed_verified", "expected"), [(6, ""), (7, COPIES_LABELS)])
def test_a_good_column_may_miss_as_many_verified_labels_as_chance_allows(missed_verified, expected):
    # At a rate of 2%, six misses or more in 100 have the probability 0.015, and seven 0.004.
    values, given, true = good_column(missed_verified)
    assert reason(CODES[values], given, true) == expected


@pytest.mark.parametrize(("words", "expected"), [(["cat", "q"], COPIES_LABELS), (["p", "dog"], "")])
def test_a_column_that_mostly_spells_the_label_is_a_copy_however_good(words, expected):
    values, given, true = good_column(missed_verified=0)
    assert reason(np.array(words)[values], given, true) == expected


@pytest.mark.parametrize(("n_rare", "is_noted"), [(70, False), (140, True)])
def test_merged_categories_are_noted_if_they_hold_many_rows(n_rare, is_noted):
    towns = [f"rare{row}" if row < n_rare else f"common{row % 40}" for row in ROW]
    notes = []
    features(
        pd.DataFrame({"town": towns}),
        rows_of(GIVEN),
        Settings(None, 0, "accuracy", None, []),
        notes,
    )
    assert any("40 commonest" in note for note in notes) == is_noted


def test_each_of_five_folds_needs_a_group():
    X = ROW[:, None]
    assert len(set(group_rows(X, {}, None, ROW % 5, []))) == 5
    with pytest.raises(ValueError, match="only 4 groups"):
        group_rows(X, {}, None, ROW % 4, [])


@pytest.mark.parametrize(("n_copies", "n_notes"), [(7, 0), (14, 1)])
def test_repeats_are_always_grouped_and_noted_unless_rare(n_copies, n_notes):
    notes = []
    groups = group_rows(ROW[:, None] % (1000 - n_copies), {}, None, np.full(1000, None), notes)
    assert len(set(groups)) == 1000 - n_copies
    assert len(notes) == n_notes


@pytest.mark.parametrize(("n_distinct", "n_groups"), [(100, 100), (180, 3600)])
def test_equal_rows_are_grouped_only_if_chance_does_not_explain_them(n_distinct, n_groups):
    # Two independent columns of 20 values would spread the rows over 400 pairs.
    pair = np.arange(3600) % n_distinct
    X = np.column_stack([pair % 20, (pair + pair // 20) % 20])
    assert len(set(group_rows(X, {}, None, np.full(3600, None), []))) == n_groups
