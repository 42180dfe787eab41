"""The random sample, followed through every round and every change of the table.

Rows that entered the table together are a *cohort*. Within one, every row has had the same chance
of being drawn. An unchecked row whose label is edited leaves its cohort, and enters anew.
"""

import hashlib

import numpy as np
import pandas as pd
from scipy.stats import hypergeom

from irbl_lib._audit._folder._answers import Answered
from irbl_lib._audit._folder._record import UNDIGESTED, Record, Round, Snapshot
from irbl_lib._utils.typing import Array

_ABSENT = -1
_FEW = 0.01  # of the rows; if no more unchecked ones leave, they hardly move a rate
# P-values under which the rows that left are taken to be chosen by their checks.
_ERRORS_LEFT_P = 0.05
_SAMPLE_LEFT_P = 0.05
_MOST_ERRORS = 0.8  # of those found; when a bad part of the table is deleted, some others stay


class Sample:
    """Arrays are by serial.

    Attributes
    ----------
    given : ndarray
        Each row's label; of a checked row, the one that it had when it was checked.
    cohort : ndarray
    is_drawn : ndarray
        Whether the row was drawn at random, and answered.
    is_kept : ndarray
        Whether it was deleted after its check, and still counts. Without such rows the sample
        would be emptied of its errors, and the unchecked rows would seem clean.
    was_given_up : bool
        Whether the last change of the table left the sample unfit to speak for it.
    """

    def __init__(
        self, record: Record, now: Snapshot, in_column: pd.Series, by_round: list[Answered]
    ) -> None:
        size = len(record.keys)
        self.given = np.full(size, "", object)
        self.cohort = np.full(size, _ABSENT)
        self.is_drawn, self.is_kept, self._has_cells = np.zeros((3, size), bool)
        self.was_given_up = False
        self._answer = np.full(size, "", object)
        self._answer[in_column.index] = in_column
        self._asked_at_random = list(record.verified)

        self._move_to(record.snapshots[0] if record.rounds else now)
        self.is_drawn[record.verified] = True
        for each, answered in zip(record.rounds, by_round, strict=True):
            self._move_to(record.snapshots[each.snapshot])
            self._add(each, answered)
        self._move_to(now)
        self.is_drawn &= self._answer != ""

    def digest(self) -> str:
        """Of the answers on which a sample is judged. Mending one lifts the judgement."""
        answers = "\0".join(self._answer[self._asked_at_random]).casefold()
        return hashlib.sha256(answers.encode()).hexdigest()[:16]

    def _add(self, each: Round, answered: Answered) -> None:
        if each.restarts == UNDIGESTED:
            each.restarts = self.digest()
        if each.restarts == self.digest():
            self._give_up()
        self._answer[answered.answers.index] = answered.answers
        self._has_cells[each.asked] = True
        self._asked_at_random += each.random
        if not answered.is_countable:
            return
        drawn = answered.answers.index.intersection(each.random)
        # Rows that were checked before cost nothing. All of them, beside a part of the others,
        # would tilt the sample towards wrong labels.
        share = len(drawn) / len(each.random) if each.random else 1
        self.is_drawn[drawn] = True
        self.is_drawn[each.checked[: round(share * len(each.checked))]] = True
        self.is_drawn &= self.cohort != _ABSENT

    def _move_to(self, table: Snapshot) -> None:
        is_present = np.zeros_like(self.is_drawn)
        is_present[table.serials] = True
        labels = self.given.copy()
        labels[table.serials] = table.labels
        is_checked = (self._answer != "") | self.is_drawn
        was_present = (self.cohort != _ABSENT) & ~self.is_kept
        leaves = was_present & (~is_present | (~is_checked & (labels != self.given)))
        self.is_kept &= ~is_present
        self.was_given_up = False
        if leaves.any():
            self._judge(leaves, was_present, is_checked, relabelled=leaves & is_present)
        self.cohort[leaves & ~self.is_kept] = _ABSENT
        self.is_drawn &= self.cohort != _ABSENT
        enters = is_present & (self.cohort == _ABSENT)
        self.cohort[enters] = self.cohort.max() + 1
        self.given[enters] = labels[enters]

    def _judge(
        self, leaves: Array, was_present: Array, is_checked: Array, relabelled: Array
    ) -> None:
        """Rows that leave whatever their checks said take their part of the sample along.

        Relabelled rows never do, since only an unchecked row leaves for that.
        """
        if not self.is_drawn.any():
            return
        is_wrong = was_present & (self._answer != "") & (self.given != "")
        is_wrong &= self._answer != self.given
        errors_left = _chance_of_so_many(leaves, is_wrong, was_present) < _ERRORS_LEFT_P
        sample = was_present & self.is_drawn
        tails = [_chance_of_so_many(each, sample, was_present) for each in (leaves, ~leaves)]
        sample_left = 2 * min(tails) < _SAMPLE_LEFT_P

        checked = leaves & is_checked
        if (leaves & ~is_checked).sum() > _FEW * was_present.sum():
            most_errors_left = errors_left and leaves[is_wrong].mean() > _MOST_ERRORS
            is_one_sided = self.is_kept.any() or relabelled.sum() > _FEW * was_present.sum()
            self.was_given_up = bool(sample_left or most_errors_left or is_one_sided)
        elif errors_left or sample_left:
            self.is_kept |= checked
            self.was_given_up = not (self._has_cells & (self._answer != ""))[checked].all()
        if self.was_given_up:
            self._give_up()

    def _give_up(self) -> None:
        self.is_drawn[:] = False
        self.cohort = np.where((self.cohort == _ABSENT) | self.is_kept, _ABSENT, 0)
        self.is_kept[:] = False


def _chance_of_so_many(hits: Array, part: Array, whole: Array) -> float:
    """That a part of the rows has at least as many hits as it does, if hits fall at random."""
    if not part.any():
        return 1.0
    n_hits = (hits & whole).sum()
    return hypergeom.sf((hits & part).sum() - 1, whole.sum(), n_hits, part.sum())
