"""Encoded rows, and the sums over them that every estimator needs.

The *variables* are the attributes, and last the observed label. A *slot* is one value of one
variable. Tables and scores are flat vectors over all slots, and no matrix of slots by slots is ever
formed, so the cost does not depend on the number of values.
"""

from functools import cached_property

import numpy as np
from scipy import sparse

from irbl_lib._utils.typing import Array

LABEL = slice(-2, None)  # the observed label's slots, where there are two classes
_BLOCK = 4096  # rows; a block of scores stays in the processor's cache


class Rows:
    """Weighted rows of categorical variables.

    Parameters
    ----------
    codes : ndarray of int32, of shape (n_variables, n_rows)
        The number of each value within its variable, or -1 where it is unknown.
    sizes : list of int
        How many values each variable takes.
    weight : ndarray of shape (n_rows,)
    """

    def __init__(self, codes: Array, sizes: list[int], weight: Array) -> None:
        self.codes, self.sizes, self.weight = codes, sizes, weight
        self.variable = np.repeat(np.arange(len(sizes)), sizes)  # of each slot
        self.complete = bool(codes.min(initial=0) >= 0)
        self._slots = self._find_slots()
        self.indicators = self._build_indicators()
        self._transposed = self.indicators.T

    def _find_slots(self) -> Array:
        """Rows by variables: the slot of each value, or -1 where it is unknown."""
        index = np.int32 if self.codes.size <= np.iinfo(np.int32).max else np.int64
        first = np.cumsum([0, *self.sizes[:-1]], dtype=index)
        slots = np.add(self.codes.T, first, order="C")
        if not self.complete:
            slots[self.codes.T < 0] = -1
        return slots

    def _build_indicators(self) -> sparse.csr_array:
        """Rows by slots: 1 where the row has that value."""
        index = self._slots.dtype
        if self.complete:
            slots = self._slots.ravel()
            ends = np.arange(0, len(slots) + 1, len(self.sizes), dtype=index)
        else:
            known = self._slots >= 0
            slots = self._slots[known]
            ends = np.append(0, known.sum(axis=1)).cumsum(dtype=index)
        shape = (len(self.weight), len(self.variable))
        return sparse.csr_array((np.ones(len(slots)), slots, ends), shape=shape)

    def total(self, score: Array) -> Array:
        """For each row, the sum of the scores of its known values."""
        return self.indicators @ score

    def count(self, share: Array | float = 1.0) -> Array:
        """For each slot, the weight of its rows, each taken ``share`` times."""
        return self._transposed @ (self.weight * share)

    def by_variable(self, values: Array) -> Array:
        """Sum a vector over the slots of each variable."""
        return np.bincount(self.variable, values, len(self.sizes))

    def normalise(self, counts: Array) -> Array:
        """Make each variable's counts sum to one; uniform where they are all zero."""
        sums = self.by_variable(counts)[self.variable]
        if not sums.all():
            return self.normalise(np.where(sums == 0, counts + 1, counts))
        return counts / sums

    def centre(self, score: Array, frequency: Array) -> Array:
        """Give each variable's score a mean of zero."""
        return score - self.by_variable(score * frequency)[self.variable]

    def products(self, score: Array, share: Array | float = 1.0) -> Array:
        """Variables by variables: the sum over rows of the product of two different scores."""
        padded = np.append(score, 0.0)  # the slot -1, an unknown value, scores 0
        root = np.sqrt(self.weight * share)
        sums = np.zeros((len(self.sizes),) * 2)
        for start in range(0, len(root), _BLOCK):
            block = padded.take(self._slots[start : start + _BLOCK])
            block *= root[start : start + _BLOCK, None]
            sums += block.T @ block
        np.fill_diagonal(sums, 0)
        return sums

    def pairs_among(self, share: Array | float) -> Array:
        """As :attr:`pairs`, with each row taken ``share`` times."""
        if not self.complete:
            return self.products(np.ones(len(self.variable)), share)
        weights = np.full((len(self.sizes),) * 2, (self.weight * share).sum())
        np.fill_diagonal(weights, 0)
        return weights

    def triples(self, score: Array) -> float:
        """The mean over rows of the sum of all products of three scores (Newton's identities)."""
        first, second = self.total(score), self.total(score**2)
        total = self.weight @ (first * (first**2 - 3 * second)) + 2 * self.counts @ score**3
        return float(total / (6 * self.weight.sum()))

    def select(self, rows: Array | slice) -> "Rows":
        return Rows(self.codes[:, rows], self.sizes, self.weight[rows])

    def without_labels(self, rows: Array | slice) -> "Rows":
        """The same rows, in which the label of some is unknown."""
        codes = self.codes.copy()
        codes[-1, rows] = -1
        return Rows(codes, self.sizes, self.weight)

    @cached_property
    def counts(self) -> Array:
        return self.count()

    @cached_property
    def frequency(self) -> Array:
        return self.normalise(self.counts)

    @cached_property
    def pairs(self) -> Array:
        """Variables by variables: the weight of the rows in which both are known."""
        return self.pairs_among(1.0)


def ratio(top: Array | float, bottom: Array | float) -> Array:
    """Divide by a positive quantity; zero where there is none."""
    return top / np.where(bottom > 0, bottom, np.inf)
