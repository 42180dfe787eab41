"""Guesses at what the slides did, each run on the whole protocol."""

import pandas as pd

from irbl_lib.experiments.naive_bayes._methods import SUMMED
from irbl_lib.experiments.naive_bayes._uci import cross_validations, load_binary, uci_table

# For each guess: the number of equal-width bins of a measurement, and the methods that it bears on.
GUESSES = {
    "8 bins": (8, ("NB", "NB-CCCN", "NB-CCCN-EM")),
    "9 bins": (9, ("NB", "NB-CCCN", "NB-CCCN-EM")),
    "summed": (10, (SUMMED,)),
}


def guess(which: str, name: str, repetitions: int) -> pd.DataFrame:
    """One set's rows of ``uci_table`` under a guess. The summed formula stands as NB-CCCN."""
    bins, methods = GUESSES[which]
    table, y = load_binary(name)
    measurements = table.select_dtypes(float)
    binned = table.assign(**{key: pd.cut(column, bins) for key, column in measurements.items()})
    runs = cross_validations(name, binned, y, repetitions, methods)
    return uci_table(runs.replace({SUMMED: "NB-CCCN"})).reset_index().assign(guess=which)


def changes(which: str, name: str) -> bool:
    """Whether a guess can make any difference to a set: bins need a measurement."""
    return which == "summed" or not load_binary(name)[0].select_dtypes(float).empty
