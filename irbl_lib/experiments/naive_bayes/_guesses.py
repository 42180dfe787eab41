"""Guesses at what the slides did, each run on the whole protocol."""

import warnings

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict

from irbl_lib.experiments.naive_bayes._methods import SUMMED
from irbl_lib.experiments.naive_bayes._uci import (
    as_numbers,
    cross_validations,
    draw,
    load_binary,
    uci_table,
)
from irbl_lib.experiments.published import denis
from irbl_lib.naive_bayes import CCCNNaiveBayes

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


def with_rates_given(name: str, repetitions: int) -> pd.DataFrame:
    """NB-CCCN's accuracy under noise, if it is told the true rates, or the slides' estimates."""
    table, y = load_binary(name)
    X, rows = as_numbers(table), []
    printed = denis.results().loc[(name, "noisy", "NB-CCCN"), ["eta0", "eta1"]]
    for source, rates in {"true": denis.RATES, "printed": tuple(printed)}.items():
        model = CCCNNaiveBayes("analytic", known_rates=rates)
        for repetition in range(repetitions):
            noisy, folds = draw(name, y, repetition)
            with warnings.catch_warnings(
                action="ignore"
            ):  # of dependence, which the study measures
                predicted = cross_val_predict(model, X, noisy, cv=folds)
            rows.append((name, source, np.mean(predicted == y)))
    runs = pd.DataFrame(rows, columns=["dataset", "rates", "accuracy"])
    return runs.groupby(["dataset", "rates"], sort=False, as_index=False).mean()


def changes(which: str, name: str) -> bool:
    """Whether a guess can make any difference to a set: bins need a measurement."""
    return which == "summed" or not load_binary(name)[0].select_dtypes(float).empty
