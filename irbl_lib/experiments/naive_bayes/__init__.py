"""The experiments of Denis, Magnan and Ralaivola: artificial data, and the UCI tables."""

from irbl_lib.experiments.naive_bayes._artificial import artificial_runs, artificial_table
from irbl_lib.experiments.naive_bayes._diagnosis import hepatitis_bins, independence, readings
from irbl_lib.experiments.naive_bayes._methods import PAIRS
from irbl_lib.experiments.naive_bayes._study import reproduce
from irbl_lib.experiments.naive_bayes._target import Target
from irbl_lib.experiments.naive_bayes._uci import (
    KEYS,
    TITLES,
    UCI_SETS,
    load_binary,
    published,
    side_by_side,
    uci_runs,
    uci_table,
)

__all__ = [
    "KEYS",
    "PAIRS",
    "TITLES",
    "UCI_SETS",
    "Target",
    "artificial_runs",
    "artificial_table",
    "hepatitis_bins",
    "independence",
    "load_binary",
    "published",
    "readings",
    "reproduce",
    "side_by_side",
    "uci_runs",
    "uci_table",
]
