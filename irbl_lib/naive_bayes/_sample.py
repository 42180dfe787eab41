"""Encoded rows in the form that an ordinary classifier takes."""

import numpy as np
from scipy import sparse

from irbl_lib.naive_bayes._rows import LABEL, Rows
from irbl_lib.naive_bayes._scores import FEW, PILOT, arbitrary_numbers


def unweighted_sample(rows: Rows) -> Rows:
    """Each row as often as its weight says; of a large table, evenly spaced ones of each label.

    The rows are sorted first. So neither their order matters, nor whether a weight stands for
    copies. The rarer label keeps at least one row.
    """
    step = rows.weight.sum() / min(max(round(rows.weight.sum()), len(rows.weight)), PILOT)
    order = np.argsort(rows.total(arbitrary_numbers(len(rows.variable))), kind="stable")
    chosen = []
    for label in np.unique(rows.codes[-1]):
        with_label = order[rows.codes[-1, order] == label]
        ends = np.cumsum(rows.weight[with_label])
        size = max(round(ends[-1] / step), 1)
        chosen.append(with_label[ends.searchsorted((np.arange(size) + 0.5) * ends[-1] / size)])
    codes = rows.codes[:, np.concatenate(chosen)]
    return Rows(codes, rows.sizes, np.ones(codes.shape[1]))


def common_indicators(rows: Rows) -> sparse.csr_array:
    """A column for each value of an attribute, but for rare ones; and a constant one."""
    is_kept = rows.counts >= FEW
    is_kept[LABEL] = False
    constant = sparse.csr_array(np.ones((len(rows.weight), 1)))  # so that there is always a column
    return sparse.hstack([rows.indicators[:, np.flatnonzero(is_kept)], constant], format="csr")
